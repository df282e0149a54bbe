#include "jobs/diagnosis.h"

#include "base/text.h"

#include <string.h>

enum {
	TAIL_BYTES = 64 << 10,
	/* The scheduler may still write to the log or copy it back, and clocks may differ. */
	LATE_WRITE_S = 60
};

void diagnosis_start(struct diagnosis *diagnosis, const struct job *job)
{
	diagnosis_fini(diagnosis);
	diagnosis->job = job_copy(job, &diagnosis->arena);
	diagnosis->failure = failure_explain(job, (struct log_lines){0}, &diagnosis->arena);
	diagnosis->is_reading = true;
}

/* With one name for the logs of many jobs, a later job writes over the file. */
static bool may_be_anothers(struct diagnosis *diagnosis)
{
	const struct job *job = &diagnosis->job;
	const char *name = basename(buf_text(&diagnosis->log.path));

	return known(job->detail->end_s) &&
	       diagnosis->log.written_s > job->detail->end_s + LATE_WRITE_S &&
	       !strstr(name, job_id_number(job->id, &diagnosis->arena)) &&
	       !strstr(name, text_or(job->detail->number, job->id));
}

/* Standard output counts only where it tells more than standard error did. */
static void take_log(struct diagnosis *diagnosis)
{
	const struct log *log = &diagnosis->log;
	struct arena *arena = &diagnosis->arena;
	SCOPED(arena_fini) struct arena scratch = {0};
	const char *note = "Its log is empty.";
	struct log_lines lines = {0};

	if (log->trouble.text[0]) {
		note = arena_printf(arena, "Its log was not read: %s.", log->trouble.text);
	} else if (may_be_anothers(diagnosis)) {
		note = arena_printf(arena, "%s has changed since it ended, perhaps by another job.",
				    buf_text(&log->path));
	} else {
		lines = log_split(buf_text(&log->piece), log->piece.length, log->from, &scratch);
	}
	struct failure failure = failure_explain(&diagnosis->job, lines, arena);

	if (failure.lines.count &&
	    (!diagnosis->path || (failure.cause && !diagnosis->failure.cause))) {
		diagnosis->failure = failure;
		diagnosis->path = arena_strdup(arena, buf_text(&log->path));
	}
	diagnosis->note = diagnosis->path ? NULL : text_or(diagnosis->note, note);
}

bool diagnosis_advance(struct diagnosis *diagnosis, struct cluster *cluster)
{
	struct log *log = &diagnosis->log;

	while (diagnosis->is_reading) {
		if (!log->cluster) {
			log_open(log, cluster, &diagnosis->job, !diagnosis->errors_path);
			log->wants_time = true;
		}
		if (!log_locate(log, &diagnosis->job)) {
			return false;
		}
		if (text_equal(buf_text(&log->path), diagnosis->errors_path)) {
			break;
		}
		if (!diagnosis->has_asked) {
			diagnosis->has_asked = true;
			log_ask(log, LOG_END, TAIL_BYTES);
		}
		if (!log_collect(log)) {
			return false;
		}
		take_log(diagnosis);
		if (diagnosis->errors_path || (diagnosis->path && diagnosis->failure.cause)) {
			break;
		}
		diagnosis->errors_path = arena_strdup(&diagnosis->arena, buf_text(&log->path));
		log_switch_to_output(log);
		diagnosis->has_asked = false;
	}
	diagnosis->is_reading = false;
	log_close(log);
	return true;
}

void diagnosis_fini(struct diagnosis *diagnosis)
{
	log_close(&diagnosis->log);
	arena_fini(&diagnosis->arena);
	*diagnosis = (struct diagnosis){0};
}
