/* The text of a job's details. */
#include "ui/view/jobs/pane.h"

#include "advice/wording.h"
#include "base/text.h"
#include "budget/charge.h"
#include "jobs/history.h"
#include "submit/kept.h"

static void add_failure(struct app *app, const struct diagnosis *diagnosis, bool of_task,
			struct sheet *sheet)
{
	const struct failure *failure = &diagnosis->failure;

	sheet_add(sheet, NULL, TONE_BAD, "%s%s",
		  of_task ? arena_printf(&app->frame, "Task %s: ", diagnosis->job.id) : "",
		  failure->summary);
	for (size_t i = 0; i < failure->lines.count; i++) {
		sheet_add(sheet, i ? "" : "Log", TONE_PLAIN, "%s", failure->lines.items[i]);
	}
	if (diagnosis->is_reading) {
		sheet_add(sheet, "Log", TONE_MUTED, "reading%s", glyph(GLYPH_ELLIPSIS));
	} else if (diagnosis->note) {
		sheet_add(sheet, "Log", TONE_MUTED, "%s", diagnosis->note);
	}
	sheet_add(sheet, "Fix", TONE_GOOD, "%s", text_or(failure->advice, ""));
}

void pane_add_ended(struct app *app, const struct job_pane *pane, const struct job_row *row,
		    struct sheet *sheet)
{
	const struct job *failed = failure_latest(row->jobs);

	if (failed && text_equal(failed->id, pane->diagnosis.job.id)) {
		add_failure(app, &pane->diagnosis, row->jobs.count > 1, sheet);
	}
	if (job_has_ended(row->job) || job_is_only_kept(row->job)) {
		sheet_add_facts(sheet, history_describe(app->cluster, row->jobs, &app->frame));
	}
}

static void add_state(struct sheet *sheet, const struct job_row *row, bool explained)
{
	const struct job *job = row->job;
	struct buf counts = {0};

	if (row->is_array) {
		job_counts_describe(job_row_counts(row), &counts);
		sheet_add(sheet, "Array", TONE_PLAIN, "%s; below is %s",
			  buf_finish(&counts, sheet->arena), job->id);
	}
	if (!explained || !job_is_waiting(job)) {
		sheet_add(sheet, "State", job_tone(job), "%s%s%s",
			  state_label(job_state_word(job), job->native_state).text,
			  job->reason_words ? ": " : "", text_or(job->reason_words, ""));
	}
}

static void add_times(struct sheet *sheet, const struct job_rows *rows, const struct job *job,
		      int64_t now_s)
{
	bool unlimited = job->wall_s.kind == LIMIT_NONE;
	struct label limit =
		unlimited ? label_printf("no limit") : limit_format(job->wall_s, format_duration);

	if (job_is_active(job)) {
		sheet_add(sheet, "Time", TONE_PLAIN, "%s %s %s, since %s",
			  format_duration(job_elapsed_s(rows, job)).text, unlimited ? "with" : "of",
			  limit.text, format_time(job->start_s, now_s).text);
		return;
	}
	sheet_add(sheet, "Time", TONE_PLAIN, "asks for %s; submitted %s", limit.text,
		  format_time(job->submit_s, now_s).text);
}

static void add_why(struct sheet *sheet, const struct why *why)
{
	sheet_add(sheet, NULL, why->tone, "%s", why->headline);
	for (size_t i = 0; i < why->finding_count; i++) {
		const struct finding *finding = &why->findings[i];
		const char *advice = why_advice(why, finding);

		sheet_add(sheet, i ? "" : "Why", TONE_PLAIN, "%s%s%s", finding->message,
			  advice ? " " : "", text_or(advice, ""));
	}
	for (size_t i = 0; i < why->fix_count; i++) {
		const char *title = why->fixes[i].is_sooner ? "Sooner" : "Fix";

		sheet_add(sheet,
			  i && why->fixes[i].is_sooner == why->fixes[i - 1].is_sooner ? "" : title,
			  TONE_GOOD, "%s", job_fix_describe(&why->fixes[i], sheet->arena));
	}
}

static void add_queued(struct sheet *sheet, struct app *app, const struct job_rows *rows,
		       const struct job_row *row, bool explained)
{
	const struct job *job = row->job;
	const char *cost = charge_so_far(app->cluster, job, job_elapsed_s(rows, job), sheet->arena);

	sheet_add(sheet, "Name", TONE_STRONG, "%s", text_or(job->name, ""));
	add_state(sheet, row, explained);
	sheet_add(sheet, "Owner", TONE_PLAIN, "%s%s%s%s%s", text_or(job->user, "?"),
		  job->account ? ", account " : "", text_or(job->account, ""),
		  job->qos ? ", QOS " : "", text_or(job->qos, ""));
	sheet_add(sheet, "Where", TONE_PLAIN, "%s%s%s%s%s", job->queue ? rows->queue_word : "",
		  job->queue ? " " : "", text_or(job->queue, ""),
		  job->queue && job->nodes ? ", on " : "", text_or(job->nodes, ""));
	sheet_add(sheet, "Size", TONE_PLAIN, "%s, %s, %s%s%s",
		  format_counted(job->node_count, "node").text,
		  format_counted(job->cpus, "CPU").text, format_bytes(job->mem_bytes).text,
		  job->gpus || job->gpu_shards ? ", " : "", job_gpus(job).text);
	add_times(sheet, rows, job, cluster_facts(app->cluster).now_s);
	sheet_add_field(sheet, "Cost", cost);
	sheet_add_field(sheet, "Work dir", job->directory);
}

struct sheet job_details(struct app *app, const struct job_pane *pane, const struct job_rows *rows,
			 const struct job_row *row, const struct why *why)
{
	struct sheet sheet = {.arena = &app->frame};

	if (why) {
		add_why(&sheet, why);
	}
	pane_add_ended(app, pane, row, &sheet);
	if (!job_has_ended(row->job)) {
		add_queued(&sheet, app, rows, row, why != NULL);
	}
	return sheet;
}
