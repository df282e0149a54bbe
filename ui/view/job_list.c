#include "ui/view/job_list.h"

#include "advice/wording.h"
#include "base/text.h"
#include "budget/charge.h"

static const char *row_key(const void *rows, size_t row)
{
	return job_row_key(&((const struct job_rows *)rows)->items[row]);
}

void job_list_recall(struct list *list, const struct job_rows *rows)
{
	list_recall(list, rows, rows->count, row_key);
}

enum list_result job_list_handle(struct list *list, const struct job_rows *rows,
				 const struct event *event)
{
	enum list_result result = list_handle(list, rows->count, event);

	if (result != LIST_IGNORED) {
		list_remember(list, rows, rows->count, row_key);
	}
	return result;
}

static void draw_no_jobs(struct app *app, const struct job_rows *rows, struct rect rect)
{
	if (!rows->known) {
		app_draw_missing(app, rect, rows->missing);
	} else if (rows->unfiltered || rows->has_filter) {
		draw_empty(rect, TONE_PLAIN, "No job matches the filter.",
			   keymap_fill(&app->frame, "{back} clears it."));
	} else if (rows->show_users) {
		draw_empty(rect, TONE_PLAIN, "No jobs here.", NULL);
	} else {
		draw_empty(rect, TONE_PLAIN, "You have no jobs in the queue.",
			   keymap_fill(&app->frame, "Press {new} to write one: berth checks and "
						    "prices it as you type."));
	}
}

static const char *full_title(const struct job_rows *rows, struct job_counts lately,
			      const char *name, struct arena *arena)
{
	struct buf text = {0};

	buf_add(&text, name);
	if (rows->jobs.count) {
		buf_add(&text, ": ");
		job_counts_describe(rows->counts, &text);
	}
	if (rows->jobs.count && job_counts_total(rows->counts) < rows->unfiltered) {
		buf_printf(&text, " (of %s)", format_count(rows->unfiltered).text);
	}
	if (job_counts_total(lately)) {
		buf_add(&text, rows->jobs.count ? "; lately " : ": lately ");
		job_counts_describe(lately, &text);
	}
	return buf_finish(&text, arena);
}

/* Where WIDTH is short, the ended jobs give way, the failed ones last; then the other states. */
static const char *fit_title(const struct job_rows *rows, const char *name, int width,
			     struct arena *arena)
{
	const struct job_counts lately[] = {rows->lately, {.failed = rows->lately.failed}, {0}};
	struct job_counts troubled = {.stuck = rows->counts.stuck, .failed = rows->counts.failed};
	struct buf text = {0};

	for (size_t i = 0; i < COUNT_OF(lately); i++) {
		const char *title = full_title(rows, lately[i], name, arena);

		if (draw_width(title) <= width) {
			return title;
		}
	}
	if (!rows->jobs.count) {
		return name;
	}
	buf_printf(&text, "%s: %s listed", name, format_count(job_counts_total(rows->counts)).text);
	if (job_counts_total(troubled)) {
		buf_add(&text, ", ");
		job_counts_describe(troubled, &text);
	}
	return buf_finish(&text, arena);
}

struct rect job_list_panel(struct app *app, const struct job_rows *rows, struct rect panel,
			   const char *name, const char *note)
{
	const char *title = fit_title(rows, name, panel.w - 4, &app->frame);
	struct rect rect = draw_panel(panel, TONE_STRONG, title);

	draw_panel_note(panel, false, title, text_or(note, ""));
	return rect;
}

void job_list_draw(struct app *app, struct list *list, const struct job_rows *rows,
		   struct rect panel, const char *name, const char *note)
{
	const struct settings *settings = cluster_facts(app->cluster).settings;
	struct table table = jobs_table(rows);
	struct rect rect = job_list_panel(app, rows, panel, name, note);

	if (rows->show_users && settings && settings->hides_jobs) {
		struct pen pen = pen_at(take_bottom(&rect, 1), 0);

		pen_put(&pen, TONE_WARNING,
			"The site hides other users' jobs, so some may be missing.");
	}
	if (rows->count && !rows->unfiltered) {
		struct pen pen = pen_at(take_top(&rect, 1), 0);

		pen_put(&pen, TONE_MUTED, "You have no jobs in the queue. These ended lately:");
	}
	list_draw(list, &table, rect, &panel);
	if (!rows->count) {
		draw_no_jobs(app, rows, rect);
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

void job_add_why(struct sheet *sheet, const struct why *why)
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

void job_details(struct sheet *sheet, struct app *app, const struct job_rows *rows,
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
	if (cost) {
		sheet_add(sheet, "Cost", TONE_PLAIN, "%s", cost);
	}
	sheet_add(sheet, "Work dir", TONE_PLAIN, "%s", text_or(job->directory, ""));
}
