#include "adapter/slurm/dry_run.h"

#include "adapter/slurm/common/command.h"
#include "base/patience.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* Past the 10 s after which sbatch gives up by default. */
enum { DEADLINE_MS = 15000 };

static const char *const never_sent[] = {"connect failure", NULL};
static const char *const lost_replies[] = {
	"Socket timed out",   "Zero Bytes were transmitted",
	"receive failure",    "send failure",
	"shutdown failure",   "Connection reset",
	"Unexpected message", NULL,
};
const struct failure_signs slurm_failure_signs = {never_sent, lost_replies};

static const char *const other_outages[] = {
	"Unable to contact slurm controller",
	"Resource temporarily unavailable",
	"authentication error",
	"configuration source",
	"Unable to process configuration file",
	"backup in standby",
	"RPC rate exceeded",
	NULL,
};

/* What job_start_data gives, 22.05 to 26.05, for a job that a real submission may queue. */
static const char *const no_place[] = {
	"Requested node configuration is not available",
	"Requested partition configuration not available now",
	"Required node not available",
	"Requested nodes are busy",
	"Requested reservation is not usable now",
	"Requested reservation is in use",
	"Requested reservation is not available",
	"Licenses currently unavailable",
	"Job is in held state",
	"Requested operation is presently disabled",
	NULL,
};

void slurm_plan_dry_run(const struct action *action, struct arena *arena, struct command_spec *spec)
{
	struct words command = action->command;

	spec->deadline_ms = patience_scale(DEADLINE_MS);
	command_add_words(spec, arena, command.count ? "srun --test-only" : "sbatch --test-only");
	slurm_add_setting(spec, arena, "--job-name", action->name);
	/* It is tested after the filter, against the time that this leaves (_valid_job_part). */
	if (action->within_s) {
		words_printf(&spec->argv, arena, "--deadline=now+%" PRId64,
			     action->within_s + MINUTE_S - 1);
	}
	/* A filter may tell a batch job from one without a script. */
	for (size_t i = 1; i < command.count && text_after(command.items[i], "--") &&
			   !text_equal(command.items[i], "--pty");
	     i++) {
		words_add(&spec->argv, arena, command.items[i]);
	}
	if (command.count) {
		words_add(&spec->argv, arena, "true");
	}
}

const char *slurm_tidy_error(struct words lines, struct arena *arena)
{
	static const char *const prefixes[] = {
		"sbatch: ", "srun: ", "error: ", "Batch job submission failed: ",
		"allocation failure: "};
	struct buf text = {0};

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i];

		for (size_t k = 0; k < COUNT_OF(prefixes); k++) {
			line = text_or(text_after(line, prefixes[k]), line);
		}
		/* A submit filter's refusal ends with this, which adds nothing to its message. */
		if (!text.length || !text_equal(line, "Unspecified error")) {
			buf_separate(&text,
				     text.length && strchr(".!?:", text.data[text.length - 1])
					     ? " "
					     : "; ");
			buf_add(&text, line);
		}
	}
	return text_or(buf_finish(&text, arena), NULL);
}

static const char *word_after(const char *line, const char *mark, struct arena *arena)
{
	const char *found = strstr(line, mark);

	return found ? arena_strcut(arena, found + strlen(mark), " ") : NULL;
}

/*
 * "Job 7 to start at T using 4 processors on nodes n[1-2] in partition p". That of a heterogeneous
 * job has no partition, and sums its parts.
 */
static bool read_placement(const char *line, struct dry_run *answer, struct arena *arena)
{
	if (!strstr(line, " to start at ") || !strstr(line, " processors on ")) {
		return false;
	}
	answer->queue = word_after(line, " in partition ", arena);
	if (answer->queue) {
		answer->nodes = word_after(line, " on nodes ", arena);
	}
	answer->cpus = max64(amount_parse(word_after(line, " using ", arena)), 0);
	return true;
}

struct dry_run slurm_finish_dry_run(const char *output, const struct command_end *end,
				    struct arena *arena)
{
	struct words lines =
		words_split(arena, arena_printf(arena, "%s\n%s", end->error_text, output), "\r\n");
	struct words said = {0};
	struct dry_run answer = {0};
	struct error err;

	for (size_t i = 0; i < lines.count; i++) {
		if (!read_placement(lines.items[i], &answer, arena) &&
		    !strstr(lines.items[i], "  Preempts: ")) {
			words_add(&said, arena, lines.items[i]);
		}
	}
	answer.message = slurm_tidy_error(said, arena);
	if (end->how != ENDED_EXITED || (end->status && !answer.message)) {
		command_outcome(arena, end, &err);
		return (struct dry_run){.message = arena_strdup(arena, err.text)};
	}
	if (!end->status) {
		answer.outcome = DRY_RUN_ACCEPTED;
	} else if (!failure_shows_any(answer.message, never_sent) &&
		   !failure_shows_any(answer.message, lost_replies) &&
		   !failure_shows_any(answer.message, other_outages)) {
		answer.outcome = failure_shows_any(answer.message, no_place) ? DRY_RUN_UNPLACED
									     : DRY_RUN_REFUSED;
	}
	return answer;
}
