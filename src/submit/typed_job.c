#include "submit/typed_job.h"

#include "base/diff.h"

#include <string.h>

bool typed_job_is_command(const char *program)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct typed_command command;
	bool is_known = false;

	for (size_t i = 0; adapters[i] && !is_known; i++) {
		const struct rules *rules = adapters[i]->rules;

		is_known = rules->read_command &&
			   rules->read_command(NULL, (struct words){&program, 1}, &arena, &command);
	}
	return is_known;
}

bool typed_job_make(const struct cluster *cluster, const struct typed_command *command,
		    const char *text, size_t length, struct outgoing *job, struct arena *arena,
		    struct error *err)
{
	if (command->doubt) {
		return error_set(err, "%s", command->doubt);
	}
	struct restated restated =
		command->restate(command, text, cluster_environment(cluster), arena);
	bool is_text = strlen(text) == length;

	if (restated.doubt) {
		return error_set(err, "an option's value has a line break");
	}
	*job = (struct outgoing){.job = {.script = is_text ? restated.script : text,
					 .path = command->path,
					 .variables = restated.variables},
				 .length = is_text ? strlen(restated.script) : length,
				 .is_rerun = true,
				 .command = command->interactive};
	return true;
}

static size_t original_line(struct diff diff, size_t line)
{
	size_t kept = line;

	for (size_t i = 0; i < diff.count; i++) {
		if (diff.lines[i].is_added && diff.lines[i].number == line) {
			return 0;
		}
		kept -= diff.lines[i].is_added && diff.lines[i].number < line;
	}
	for (size_t i = 0; i < diff.count; i++) {
		kept += !diff.lines[i].is_added && diff.lines[i].number <= kept;
	}
	return kept;
}

void typed_job_restore_lines(const struct outgoing *job, const char *original,
			     struct check_result *result, struct arena *arena)
{
	struct diff diff = diff_texts(original, job->job.script, arena);

	for (size_t i = 0; i < result->finding_count; i++) {
		result->findings[i].line = original_line(diff, result->findings[i].line);
	}
}
