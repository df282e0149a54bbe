#include "ui/view/job_list.h"

#include "base/text.h"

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

	draw_top_note(panel, title, "%s", text_or(note, ""));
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
	list_draw(list, &table, rect, panel);
	if (!rows->count) {
		draw_no_jobs(app, rows, rect);
	}
}
