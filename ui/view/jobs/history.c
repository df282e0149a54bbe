/* The jobs that have ended: how, at what cost, and what they used. */
#include "jobs/history.h"

#include "ui/view/jobs/acting.h"
#include "ui/view/jobs/browser.h"

enum { MAX_OWNERS_SHOWN = 4 };

struct history {
	struct browser browser;
	struct acting acting;
	int64_t last_end_s; /* of the queue's jobs, when the history was last asked for */

	struct view_cache totals;
	const char *summary;
	struct fact_list owners;
};

/* A job that has just ended is listed at once, and its measurements are then asked for. */
static void catch_up(struct app *app, struct history *self)
{
	const struct job_list *mine = cluster_facts(app->cluster).my_jobs;
	int64_t last_end_s = self->last_end_s;

	for (size_t i = 0; mine && i < mine->ended_count; i++) {
		last_end_s = max64(last_end_s, job_detail_of(mine->ended[i])->end_s);
	}
	if (last_end_s > self->last_end_s) {
		self->last_end_s = last_end_s;
		cluster_expire(app->cluster, WANT(SOURCE_HISTORY));
	}
}

/* Of a job that only berth has a copy of, nothing was measured. */
static struct job_set on_record(struct job_set jobs, struct arena *arena)
{
	struct job_set recorded = {0};

	for (size_t i = 0; i < jobs.count; i++) {
		if (!job_is_only_kept(jobs.items[i])) {
			job_set_add(&recorded, arena, jobs.items[i]);
		}
	}
	return recorded;
}

static unsigned update(struct app *app, void *state)
{
	struct history *self = state;
	struct browser *browser = &self->browser;

	browser->choice.ended = true;
	if (kept_listing_poll(&browser->kept, app->cluster)) {
		browser->mine_cache.valid = browser->cache.valid = false;
	}
	if (browser_update(app, browser)) {
		self->totals.valid = false;
	}
	if (view_cache_renew(app, &self->totals, self + 1)) {
		struct job_use use = job_use_of(app->cluster,
						on_record(browser->rows.jobs, &self->totals.arena));

		self->summary = job_use_summary(&use, &self->totals.arena);
		self->owners = history_by_user(app->cluster,
					       browser->rows.show_users ? browser->rows.jobs
									: (struct job_set){0},
					       &self->totals.arena);
		catch_up(app, self);
	}
	return history_sources(browser->choice.whose);
}

static void draw_totals(struct app *app, const struct history *self, struct rect *rect)
{
	const char *caveat = history_caveat(app->cluster, self->browser.choice.whose);
	struct sheet sheet = {.arena = &app->frame};

	sheet_add(&sheet, NULL, TONE_PLAIN, "%s", self->summary);
	sheet_add_facts(&sheet, (struct fact_list){self->owners.items,
						   min_size(self->owners.count, MAX_OWNERS_SHOWN)});
	if (caveat) {
		sheet_add(&sheet, NULL, TONE_WARNING, "Note: %s.", caveat);
	}
	sheet_draw(&sheet,
		   take_bottom(rect, min_int(sheet_height(&sheet, rect->w - 4) + 2, rect->h / 2)),
		   TONE_STRONG, "Total", NULL);
}

static void draw_list(struct app *app, struct browser *browser, struct rect panel)
{
	const struct job_rows *rows = &browser->rows;
	struct history_rows history = {app->cluster, rows};
	struct table table = history_table(&history);
	struct label name =
		label_printf("%s last %d days", rows->show_users ? "Team's" : "My", HISTORY_DAYS);
	struct rect rect = job_list_panel(app, rows, panel, name.text, browser_order(app, browser));

	list_draw(&browser->list, &table, rect, panel);
	if (!rows->known) {
		app_draw_missing(app, rect, rows->missing);
	} else if (!rows->count) {
		draw_empty(rect, TONE_PLAIN,
			   rows->unfiltered ? "No job matches the filter."
					    : "No job has ended recently.",
			   NULL);
	}
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	struct history *self = state;
	struct browser *browser = &self->browser;
	const struct job_row *row = browser_row(browser);
	struct rect whole = rect;

	if (!browser_draw_around(app, browser, &rect, hints)) {
		return;
	}
	if (browser_shows_details(browser)) {
		struct sheet sheet = {.arena = &app->frame};

		pane_add_ended(app, &browser->pane, row, &sheet);
		browser_draw_details(app, browser, &rect, &sheet);
	}
	if (row && (browser->wide || (!browser->reading && !browser_shows_details(browser)))) {
		draw_totals(app, self, &rect);
	}
	draw_list(app, browser, rect);
	if (browser_hints(browser, hints)) {
		if (row && !browser->rows.show_users) {
			hints_add_if(hints, failure_latest(row->jobs), DO_FIX, "fix");
			hints_add(hints, DO_RERUN, "run again");
		}
		hints_add_if(hints, row && !browser->reading, DO_LOG, "log");
		hints_add(hints, DO_WHOSE, browser->rows.show_users ? "show mine" : "show team");
		hints_add(hints, DO_FILTER, "filter");
		hints_add(hints, DO_SORT, "sort");
	}
	acting_draw(&self->acting, whole, hints);
}

static bool handle(struct app *app, void *state, const struct event *event)
{
	struct history *self = state;

	if (acting_handle(app, &self->acting, event) ||
	    browser_handle(app, &self->browser, event)) {
		return true;
	}
	const struct job_row *row = browser_row(&self->browser);

	if ((event->action != DO_RERUN && event->action != DO_FIX) || !row ||
	    self->browser.fills_screen) {
		return false;
	}
	acting_rerun(app, &self->acting, row->jobs, event->action == DO_FIX);
	return true;
}

static bool typing(const void *state)
{
	return browser_typing(&((const struct history *)state)->browser);
}

static void tick(struct app *app, void *state)
{
	acting_tick(app, &((struct history *)state)->acting);
}

static void fini(struct app *app, void *state)
{
	struct history *self = state;

	acting_fini(app, &self->acting);
	browser_fini(&self->browser);
}

const struct view history_view = {
	.title = "History",
	.help = "TIME, CPU, MEM and GPU show how much of its request a job used; ? was not "
		"measured, and ~ is an estimate. WASTED is the part of its cost for what it did "
		"not use.\n"
		" \n"
		"{open}\tthe details, and why a job failed; on an array, unfold it\n"
		"{mend}\topen it in the composer, to fix it\n"
		"{rerun}\trun it again, sized by what it used\n"
		"{whose}\tyour jobs, or your team's\n" BROWSER_HELP,
	.state_size = sizeof(struct history),
	.update = update,
	.draw = draw,
	.handle = handle,
	.typing = typing,
	.tick = tick,
	.fini = fini,
};
