/* sbatch. */
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <string.h>

enum { DEADLINE_MS = 45000 };

/* After any of these the controller may have queued the job all the same. */
static const char *const lost_replies[] = {
	"Socket timed out", "Zero Bytes were transmitted", "receive failure",  "send failure",
	"shutdown failure", "Message receive failure",	   "Connection reset", "Unexpected message",
};

void slurm_plan_action(const struct action *action, struct arena *arena, struct step *step)
{
	step_add_words(step, arena, "sbatch --parsable");
	if (action->path) { /* so that a name like "-x" or ":" is not read as an option */
		words_add(&step->argv, arena,
			  strchr("-:", action->path[0]) ? arena_printf(arena, "./%s", action->path)
							: action->path);
	}
	for (size_t i = 0; action->path && i < action->arguments.count; i++) {
		words_add(&step->argv, arena, action->arguments.items[i]);
	}
	step->deadline_ms = DEADLINE_MS;
}

/* "4107" or "4107;cluster", on a line of its own among whatever a site's filter prints. */
static const char *find_job_id(struct arena *arena, const char *output)
{
	struct words lines = words_split(arena, output, "\n");

	for (size_t i = lines.count; i-- > 0;) {
		const char *line =
			text_or(text_after(lines.items[i], "Submitted batch job "), lines.items[i]);
		size_t digits = strspn(line, "0123456789");

		if (digits && (!line[digits] || line[digits] == ';')) {
			return arena_strndup(arena, line, digits);
		}
	}
	return NULL;
}

static const char *tidy_complaint(struct arena *arena, const char *complaint)
{
	static const char *const prefixes[] = {
		"sbatch: ", "error: ", "Batch job submission failed: "};
	struct words lines = words_split(arena, complaint, "\r\n");

	for (size_t i = 0; i < lines.count; i++) {
		for (size_t j = 0; j < COUNT_OF(prefixes); j++) {
			lines.items[i] =
				text_or(text_after(lines.items[i], prefixes[j]), lines.items[i]);
		}
	}
	return lines.count ? words_join(arena, lines, "; ") : NULL;
}

static enum action_outcome failure_outcome(const struct step_end *end)
{
	if (end->how == ENDED_UNSTARTED) {
		return ACTION_NOT_SENT;
	}
	if (end->how != ENDED_EXITED || end->status == 0) {
		return ACTION_UNKNOWN;
	}
	for (size_t i = 0; i < COUNT_OF(lost_replies); i++) {
		if (strstr(end->complaint, lost_replies[i])) {
			return ACTION_UNKNOWN;
		}
	}
	return strstr(end->complaint, "connect failure") ? ACTION_NOT_SENT : ACTION_REFUSED;
}

struct action_result slurm_finish_action(const struct action *action, const char *output,
					 const struct step_end *end, struct arena *arena)
{
	struct action_result result = {
		.job_id = find_job_id(arena, output),
		.message = tidy_complaint(arena, end->complaint),
	};
	struct error err;

	(void)action;
	if (result.job_id) {
		return result;
	}
	result.outcome = failure_outcome(end);
	if (end->how != ENDED_EXITED || !result.message) {
		bool failed = step_outcome(arena, end, &err) != OUTCOME_COMPLETE;

		result.message =
			failed ? arena_strdup(arena, err.text) : "sbatch printed no job id";
	}
	return result;
}
