/* What earlier jobs of a script's name used, as a note among its findings. */
#include "base/text.h"
#include "jobs/history.h"

#include <string.h>

static void describe_use(struct buf *out, struct job_set completed)
{
	struct job_use use = job_use_of(NULL, completed);

	buf_printf(out, "%s that completed took %s%s", format_counted(use.jobs, "run").text,
		   use.jobs > 1 ? "up to " : "", format_duration(use.elapsed_s).text);
	if (known(use.peak_mem_bytes)) {
		buf_printf(out, ", %s%s of memory", use.memory_is_estimate ? "about " : "",
			   format_bytes(use.peak_mem_bytes).text);
	}
	if (use.cpu >= 0) {
		buf_printf(out, ", and %s CPUs", format_busy_cpus(use.busy_cpus).text);
	}
	buf_add(out, ".");
}

/* A sentence on what the user's earlier jobs of this NAME used, or NULL. */
static const char *describe_previous_runs(const struct facts *facts, const char *name,
					  struct arena *arena)
{
	const struct job_list *jobs = facts->recent_jobs ? facts->recent_jobs : facts->history;
	struct job_set completed = {0};
	const struct job *last = NULL;
	struct buf out = {0};

	for (size_t i = 0; name && jobs && i < jobs->count; i++) {
		const struct job *job = jobs->items[i];

		if (!text_equal(job->name, name) || !known(job->start_s) || !job_has_ended(job)) {
			continue;
		}
		if (!last || job_detail_of(job)->end_s >= job_detail_of(last)->end_s) {
			last = job;
		}
		if (job->state == JOB_COMPLETED) {
			job_set_add(&completed, arena, job);
		}
	}
	enum job_end end = last ? job_detail_of(last)->end : END_UNKNOWN;

	if (end == END_OUT_OF_TIME || end == END_OUT_OF_MEMORY) {
		buf_printf(&out, "the last, job %s, ran %s with %s.", last->id,
			   job_outcome(last).text,
			   (end == END_OUT_OF_TIME ? limit_format(last->wall_s, format_duration)
						   : format_bytes(last->mem_bytes))
				   .text);
	}
	if (completed.count) {
		buf_separate(&out, " ");
		describe_use(&out, completed);
	}
	const char *told = buf_finish(&out, arena);

	return *told ? arena_printf(arena, "Earlier runs of %s: %s", name, told) : NULL;
}

void history_note_previous_runs(const struct facts *facts, struct review *review, const char *path,
				struct arena *arena)
{
	struct check_result *result = &review->result;
	const char *note = describe_previous_runs(
		facts, text_or(review->request.name, path ? basename(path) : NULL), arena);

	if (note) {
		*ARENA_PUSH(arena, result->findings, result->finding_count) =
			(struct finding){.rule = "earlier-runs", .message = note};
	}
}
