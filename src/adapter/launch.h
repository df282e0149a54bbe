/* How the commands of a new script start a job's tasks. */
#ifndef BERTH_ADAPTER_LAUNCH_H
#define BERTH_ADAPTER_LAUNCH_H

struct launch {
	const char *setup;	  /* a line of bash that any launcher needs first; or NULL */
	const char *prefix;	  /* put before a program, it starts that once for each task */
	const char *prefix_setup; /* a line that only PREFIX needs; or NULL */
	/* In place of PREFIX and both lines, where it cannot start an MPI program; or NULL. */
	const char *mpi_prefix, *mpi_setup;
	const char *cpus; /* of each task, where the scheduler's variable is wrong; or NULL */
};

#endif
