/* How the commands of a new script start a job's tasks. */
#ifndef BERTH_ADAPTER_LAUNCH_H
#define BERTH_ADAPTER_LAUNCH_H

struct launch {
	const char *setup;	  /* a line of bash that any launcher needs first; or NULL */
	const char *prefix;	  /* put before a program, it starts that once for each task */
	const char *prefix_setup; /* a line that only PREFIX needs; or NULL */
	const char *cpus; /* of each task, where the scheduler's variable is wrong; or NULL */
};

#endif
