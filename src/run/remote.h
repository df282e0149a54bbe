/* The transport to a cluster's scheduler. Every command that is meant for a cluster starts here. */
#ifndef BERTH_RUN_REMOTE_H
#define BERTH_RUN_REMOTE_H

#include "run/rest.h"
#include "run/ssh.h"

/* Zeroed, it is this machine. */
struct remote {
	struct ssh *ssh;
	struct rest *rest;
	/* Another of the scheduler's clusters, and how to name it to a command. */
	const char *other_cluster;
	struct words (*add_cluster_flag)(struct words argv, const char *other_cluster,
					 struct arena *arena);
};

/* As child_start and child_run_in_front. REMOTE may be NULL. */
struct child *remote_start(const struct remote *remote, const struct command_spec *command,
			   const char *input, child_sink *sink, void *context);
bool remote_run_in_front(const struct remote *remote, struct words argv, struct error *err);

#endif
