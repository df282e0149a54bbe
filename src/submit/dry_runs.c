#include "submit/confirm.h"

#include "session/multi_cluster.h"

#include <inttypes.h>

/* Everything that the answer depends on. */
static const char *key_of(const struct outgoing *job, struct arena *arena)
{
	struct words directory = {(const char *[]){job->job.directory}, job->job.directory != NULL};

	return arena_printf(arena, "%d %" PRId64 " (%s) (%s) (%s) %s", job->is_rerun, job->within_s,
			    words_quote_shell(arena, directory),
			    words_quote_shell(arena, job->job.variables),
			    words_quote_shell(arena, job->command), job->job.script);
}

const struct dry_run *dry_runs_find(struct cluster *cluster, const struct outgoing *job,
				    struct arena *arena)
{
	SCOPED(arena_fini) struct arena scratch = {0};

	return dry_runs_answer(cluster, key_of(job, &scratch), arena);
}

void dry_runs_start(struct cluster *cluster, const struct outgoing *job, const char *name)
{
	struct arena *arena = dry_runs_prepare(cluster);

	if (!arena) {
		return;
	}
	struct outgoing copy = outgoing_copy(job, arena);
	struct action action = {.name = name, .command = copy.command, .within_s = copy.within_s};
	struct command_spec command = {.as_login = true};

	cluster_adapter(cluster)->plan_dry_run(&action, arena, &command);
	command.argv = cluster_add_cluster_flag(cluster, command.argv, arena);
	outgoing_prepare_step(cluster, &copy, &command, arena);
	dry_runs_ask(cluster, key_of(job, arena), &command,
		     copy.command.count ? NULL : copy.job.script);
}
