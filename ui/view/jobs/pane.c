#include "ui/view/jobs/pane.h"

#include "base/chart.h"
#include "base/clock.h"
#include "base/text.h"
#include "jobs/rerun.h"
#include "session/polling_floor.h"

#include <inttypes.h>

enum {
	PASSING_MS = 250,
	MIN_GAP_MS = 2000, /* between two measurements, however often they are asked for */
	TURN_MS = 62000,   /* just over a turn among the polls, so that two dashboards alternate */
	AFTER_KEY_MS = 10000, /* see app_keep_active */
	LABEL_WIDTH = 8,
	GAUGE_WIDTH = 12,
	MIN_HISTORY_WIDTH = 4
};

/* Of an array, the task that has most to tell. */
static const struct job *subject_of(const struct job_row *row)
{
	const struct job *failed = job_has_ended(row->job) ? failure_latest(row->jobs) : NULL;

	for (size_t i = 0; i < row->jobs.count; i++) {
		if (row->jobs.items[i]->state == JOB_RUNNING) {
			return row->jobs.items[i];
		}
	}
	if (failed) {
		return failed;
	}
	return job_has_ended(row->job) ? rerun_lead(row->jobs) : row->job;
}

static void move_to(struct job_pane *pane, const char *subject)
{
	bool is_passing = clock_steady_ms() - pane->moved_ms < PASSING_MS;

	pane_fini(pane);
	buf_add(&pane->subject, subject);
	pane->moved_ms = clock_steady_ms();
	pane->is_passing = is_passing;
	pane->asks_left = 2; /* the second tells how busy the CPUs are now */
}

/* A log whose path is not listed is found by asking the scheduler. */
static bool may_read_log(const struct app *app, const struct job_pane *pane, const struct job *job)
{
	return cluster_is_recorded(app->cluster) ||
	       clock_steady_ms() - pane->moved_ms >= SETTLE_MS ||
	       (!pane->is_passing && job_detail_of(job)->output);
}

static void update_failure(struct app *app, struct job_pane *pane, const struct job *failed,
			   bool is_mine)
{
	const struct job *known_as = &pane->diagnosis.job;

	/* Accounting may come later, and know better. */
	if (!text_equal(known_as->id, failed->id) ||
	    known_as->detail->end != job_detail_of(failed)->end) {
		diagnosis_start(&pane->diagnosis, failed);
	}
	if (!is_mine) {
		pane->diagnosis.is_reading = false;
	} else if (may_read_log(app, pane, failed)) {
		diagnosis_advance(&pane->diagnosis, app->cluster);
	}
}

static bool is_due(struct app *app, struct job_pane *pane, const struct job *job)
{
	int64_t now_ms = clock_steady_ms(), since_ms = now_ms - pane->metered_ms;

	if (!meter_asks_scheduler(app->cluster)) {
		return !pane->metered_ms || pane->meter.job.elapsed_s != max64(job->elapsed_s, 0);
	}
	if (pane->meter.capture.child || now_ms - pane->moved_ms < SETTLE_MS) {
		return false;
	}
	if (now_ms >= app->active_until_ms + AFTER_KEY_MS) {
		pane->asks_left = 0;
	}
	int64_t gap_ms = pane->asks_left == 1 ? METER_INTERVAL_MS : MIN_GAP_MS;

	return (!pane->metered_ms || since_ms >= (pane->asks_left ? gap_ms : TURN_MS)) &&
	       cluster_claim_sample(app->cluster, pane->asks_left > 0);
}

static void update_use(struct app *app, struct job_pane *pane, const struct job_rows *rows,
		       const struct job *job)
{
	if (is_due(app, pane, job)) {
		meter_ask(&pane->meter, app->cluster, job, job_elapsed_s(rows, job));
		pane->metered_ms = clock_steady_ms();
		pane->asks_left = max_int(pane->asks_left - 1, 0);
	}
	if (pane->wants_gpus && pane->metered_ms) {
		pane->wants_gpus = false;
		meter_ask_gpus(&pane->meter, app->cluster);
	}
	meter_advance(&pane->meter, app->cluster);
}

void pane_update(struct app *app, struct job_pane *pane, const struct job_rows *rows,
		 const struct job_row *row, unsigned parts)
{
	const struct job *job = row ? subject_of(row) : NULL;
	const char *subject = job ? arena_printf(&app->frame, "%s %d %" PRId64, job->id, job->state,
						 job_is_waiting(job) ? 0 : job->start_s)
				  : "";

	if (!text_equal(subject, buf_text(&pane->subject))) {
		move_to(pane, subject);
	}
	if (!job) {
		return;
	}
	const struct job *failed = failure_latest(row->jobs);
	bool is_mine = text_equal(job->user, cluster_facts(app->cluster).user->name);

	if (parts & PANE_FAILURE && failed) {
		update_failure(app, pane, failed, is_mine);
	}
	pane->shows_use = parts & PANE_USE && is_mine && job->state == JOB_RUNNING;
	if (pane->shows_use) {
		update_use(app, pane, rows, job);
	}
	/* A log that is still on its node is fetched through the scheduler, so only on a key. */
	bool is_on_node = job_detail_of(job)->logs_at_end && !job_has_ended(job);

	pane->shows_log = !is_on_node && parts & PANE_LOG && is_mine && !job_is_waiting(job) &&
			  known(job->start_s) && !job_detail_of(job)->interactive;
	if (pane->shows_log && may_read_log(app, pane, job)) {
		if (!pane->log.log.cluster) {
			pager_open_log(&pane->log, app->cluster, job, false);
			pane->log.is_at_rest = job_has_ended(job);
		}
		pager_update(&pane->log, job);
	}
}

void pane_measure_now(struct job_pane *pane, bool with_gpus)
{
	pane->wants_gpus = pane->wants_gpus || (with_gpus && pane->shows_use);
	if (!with_gpus) {
		pane->asks_left = max_int(pane->asks_left, 1);
	}
}

static struct sheet remarks_of(struct app *app, const struct job_pane *pane,
			       const struct meter_report *report)
{
	struct sheet sheet = {.arena = &app->frame};

	sheet_add_text(&sheet, TONE_WARNING, report->warning);
	sheet_add_each(&sheet, TONE_MUTED, report->notes);
	if (pane->meter.gpu_capture.child) {
		sheet_add(&sheet, NULL, TONE_MUTED, "Running nvidia-smi in the job%s",
			  glyph(GLYPH_ELLIPSIS));
	} else if (!sheet.count && !report->gauge_count) {
		sheet_add(&sheet, NULL, TONE_MUTED, "Measuring%s", glyph(GLYPH_ELLIPSIS));
	}
	return sheet;
}

int pane_use_height(struct app *app, const struct job_pane *pane, int width)
{
	if (!pane->shows_use) {
		return 0;
	}
	struct meter_report report = meter_report(&pane->meter, app->cluster, &app->frame);
	struct sheet remarks = remarks_of(app, pane, &report);

	return max_int((int)report.gauge_count + sheet_height(&remarks, width - 4), 2) + 2;
}

/* The latest is at the right. */
static void draw_history(struct pen pen, const struct meter *meter, enum meter_kind kind)
{
	size_t count = min_size(meter->point_count, (size_t)max_int(pen.right - pen.x, 0));

	pen.x = pen.right - (int)count;
	for (size_t i = meter->point_count - count; i < meter->point_count; i++) {
		const struct meter_point *point = &meter->points[i];
		double shares[] = {point->cpu, point->memory, point->gpu};
		int64_t percent = max64(amount_from_real(shares[kind] * 100), 1);

		pen_put(&pen, TONE_ACCENT, shares[kind] < 0 ? " " : chart_cell(percent, 100, 0, 1));
	}
}

void pane_draw_use(struct app *app, const struct job_pane *pane, struct rect panel)
{
	const struct meter *meter = &pane->meter;
	struct meter_report report = meter_report(meter, app->cluster, &app->frame);
	struct sheet remarks = remarks_of(app, pane, &report);
	const char *title =
		meter->job.group ? arena_printf(&app->frame, "Use of %s", meter->job.id) : "Use";
	struct rect rect = draw_panel(panel, TONE_STRONG, title);
	int text_width = 0;

	if (meter->point_count && meter_asks_scheduler(app->cluster)) {
		draw_top_note(panel, title, "%s ago",
			      format_age((clock_steady_ms() - meter->last.taken_ms) / 1000).text);
	}
	for (size_t i = 0; i < report.gauge_count; i++) {
		text_width = max_int(text_width, draw_width(report.gauges[i].text));
	}
	/* Where room is short, the remarks matter more than the last of many GPUs. */
	int lines = max_int(rect.h - sheet_height(&remarks, rect.w), 2);

	for (size_t i = 0; i < report.gauge_count && (int)i < lines; i++) {
		const struct meter_gauge *gauge = &report.gauges[i];
		struct pen pen = pen_at(take_top(&rect, 1), 0);
		int history_x = pen.x + LABEL_WIDTH + GAUGE_WIDTH + text_width + 2;

		pen_field(&pen, TONE_MUTED, gauge->label, LABEL_WIDTH, false);
		if (gauge->share >= 0) {
			pen_gauge(&pen, gauge->tone, gauge->share, GAUGE_WIDTH);
			pen.x++;
		}
		pen_put(&pen, gauge->share < 0 ? TONE_MUTED : TONE_PLAIN, gauge->text);
		pen.x = history_x;
		if (gauge->kind != METER_ONE_GPU && meter->point_count > 1 &&
		    pen.right - pen.x >= MIN_HISTORY_WIDTH) {
			draw_history(pen, meter, gauge->kind);
		}
	}
	sheet_draw_bare(&remarks, rect);
}

void pane_fini(struct job_pane *pane)
{
	buf_fini(&pane->subject);
	diagnosis_fini(&pane->diagnosis);
	meter_fini(&pane->meter);
	pager_close(&pane->log);
	*pane = (struct job_pane){0};
}
