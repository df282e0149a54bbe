#include "submit/outgoing.h"

#include "base/text.h"
#include "session/job_ops.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool is_option_variable(const struct job_ops *ops, const char *entry)
{
	for (const char *const *prefix = ops->option_variables; prefix && *prefix; prefix++) {
		if (text_after(entry, *prefix)) {
			return true;
		}
	}
	return false;
}

char *const *outgoing_environment(const struct cluster *cluster, const struct outgoing *job,
				  struct arena *arena)
{
	struct words entries = words_copy(arena, job->job.variables), names = {0};

	if (!job->is_rerun) {
		return cluster_environment(cluster);
	}
	for (size_t i = 0; i < entries.count; i++) {
		words_add(&names, arena, arena_strcut(arena, entries.items[i], "="));
	}
	for (char *const *entry = cluster_environment(cluster); entry && *entry; entry++) {
		if (!is_option_variable(cluster_job_ops(cluster), *entry) &&
		    !words_contain(names, arena_strcut(arena, *entry, "="))) {
			words_add(&entries, arena, *entry);
		}
	}
	return words_null_ended(arena, entries);
}

static bool is_present_directory(const char *path)
{
	char here[PATH_MAX];

	return text_equal(path, getcwd(here, sizeof here));
}

struct checker outgoing_checker(const struct cluster *cluster, const struct outgoing *job,
				struct arena *arena)
{
	struct checker checker = cluster_checker(cluster, arena);

	checker.environment = outgoing_environment(cluster, job, arena);
	checker.path = job->job.path;
	checker.directory = job->job.directory;
	checker.is_interactive = job->command.count > 0;
	return checker;
}

struct review outgoing_review(const struct cluster *cluster, const struct outgoing *job,
			      const struct dry_run *dry_run, struct arena *arena)
{
	struct checker checker = outgoing_checker(cluster, job, arena);
	const struct job_ops *ops = cluster_job_ops(cluster);
	const char *text = job->job.script;
	size_t length = job->length ? job->length : strlen(text);

	/* Its paths start from its own directory. */
	if (job->job.directory && ops->embed) {
		text = text_or(ops->embed(text, (struct words){0}, job->job.directory, arena),
			       text);
		length = strlen(text);
	} else if (job->job.directory) {
		checker.local_files =
			checker.local_files && is_present_directory(job->job.directory);
	}
	checker.dry_run = dry_run;
	return advice_check(&checker, text, length);
}

static void replace_variables(struct command_spec *command, const struct job_ops *ops,
			      struct words variables, struct arena *arena)
{
	struct words prefixes = {0};
	const char *const *lists[] = {command->unset_prefixes, ops->option_variables};

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		for (const char *const *prefix = lists[i]; prefix && *prefix; prefix++) {
			words_add(&prefixes, arena, *prefix);
		}
	}
	words_add(&prefixes, arena, NULL);
	command->unset_prefixes = prefixes.items;
	words_add_all(&command->set_variables, arena, variables);
}

void outgoing_prepare_step(const struct cluster *cluster, const struct outgoing *job,
			   struct command_spec *command, struct arena *arena)
{
	command->directory = command->is_request ? NULL : job->job.directory;
	if (job->is_rerun) {
		replace_variables(command, cluster_job_ops(cluster), job->job.variables, arena);
	}
}

struct outgoing outgoing_copy(const struct outgoing *job, struct arena *arena)
{
	struct outgoing copy = *job;

	copy.length = job->length ? job->length : strlen(job->job.script);
	copy.form = arena_strdup(arena, job->form);
	copy.command = words_copy(arena, job->command);
	copy.job = (struct sent_job){
		.script = arena_copy(arena, job->job.script, copy.length + 1),
		.path = arena_strdup(arena, job->job.path),
		.directory = arena_strdup(arena, job->job.directory),
		.arguments = words_copy(arena, job->job.arguments),
		.variables = words_copy(arena, job->job.variables),
	};
	return copy;
}
