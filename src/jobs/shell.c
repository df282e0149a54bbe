#include "jobs/shell.h"

#include "base/text.h"
#include "session/job_ops.h"

#include <stdlib.h>

struct words shell_command_for(const struct cluster *cluster, struct job_set jobs,
			       struct arena *arena, struct error *err)
{
	const struct job_ops *ops = cluster_job_ops(cluster);
	/* Another machine's shell need not be on the node. */
	const char *shell = cluster_is_here(cluster) ? getenv("SHELL") : NULL;

	if (cluster_mode(cluster) != CLUSTER_LIVE) {
		error_format(err, "a recording has no nodes to connect to");
		return (struct words){0};
	}
	if (!ops->shell) {
		error_format(err, "berth cannot open a shell in a job of %s",
			     cluster_adapter(cluster)->title);
		return (struct words){0};
	}
	for (size_t i = 0; i < jobs.count; i++) {
		if (jobs.items[i]->state == JOB_RUNNING) {
			return ops->shell(jobs.items[i], text_or(shell, "/bin/bash"), arena);
		}
	}
	error_format(err, "job %s is %s, not running", jobs.items[0]->id,
		     job_state_word(jobs.items[0]));
	return (struct words){0};
}
