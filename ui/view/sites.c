/* The sites side by side: which could run a request, and how to open each. */
#include "inventory/sites/sites.h"
#include "base/text.h"
#include "run/task.h"
#include "session/transport.h"
#include "ui/app.h"
#include "ui/widget/line.h"
#include "ui/widget/list.h"
#include "ui/widget/sheet.h"

struct picker {
	struct arena arena; /* of the sites */
	struct site_rows sites;
	struct filter_box needs;
	bool has_other_clusters;
	struct list list;
	int scroll;
	enum tab from;

	struct view_cache answers;
	struct site_rows rows;	 /* the sites, each with its answer */
	struct error error_text; /* about the needs that were typed */
	bool asks_draft;
};

static struct sheet describe(struct app *app, const struct site_row *row)
{
	struct fact_list facts = site_describe(row, &app->frame);
	struct sheet sheet = {.arena = &app->frame};

	if (row->why) {
		sheet_add(&sheet, NULL, fit_tone(row->fit), "Fits: %s. %s", fit_name(row->fit),
			  row->why);
	}
	for (size_t i = 0; i < facts.count; i++) {
		const struct fact *fact = &facts.items[i];
		/* An empty label goes on with the one before, so those are the items of a list. */
		bool is_item = text_equal(fact->label, "") ||
			       (i + 1 < facts.count && text_equal(fact[1].label, ""));

		sheet_add(&sheet, fact->label, TONE_PLAIN, "%s%s", is_item ? "- " : "", fact->text);
	}
	return sheet;
}

static void ask(struct app *app, struct picker *self)
{
	const struct request *draft = self->needs.text.length ? NULL : compose_request(app);
	struct request typed;

	self->rows = self->sites;
	self->rows.items = arena_copy(&self->answers.arena, self->sites.items,
				      self->sites.count * sizeof *self->sites.items);
	self->asks_draft = draft != NULL;
	if (self->needs.text.length &&
	    sites_parse_request(&self->rows, self->needs.text.data, &typed, &self->answers.arena,
				&self->error_text)) {
		draft = &typed;
	}
	if (draft) {
		sites_check_request(&self->rows, draft, &self->answers.arena);
	}
}

static struct site_rows read_sites(const struct app *app, struct arena *arena)
{
	struct site_rows sites = sites_read(cluster_facts(app->cluster).user->name, arena);

	sites_add_transports(&sites, app->cluster, &app->origin, arena);
	return sites;
}

/* A task_work, for the app. */
static bool try_reading(const void *app, struct buf *output, struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};

	(void)output;
	(void)err;
	read_sites(app, &arena);
	return true;
}

/* False, with the rows as they were, where the profiles lie on a dead filesystem. */
static bool read_rows(struct app *app, struct picker *self)
{
	const char *current = cluster_profile(app->cluster)->name,
		   *transport = cluster_transport(app->cluster);
	struct error err;

	if (!task_try(try_reading, app, "the site profiles", &err)) {
		app_notify(app, TONE_BAD, "%s", err.text);
		return false;
	}
	arena_fini(&self->arena);
	self->sites = read_sites(app, &self->arena);
	self->answers.valid = false;
	self->list.cursor = 0;
	for (size_t i = 0; i < self->sites.count; i++) {
		const struct site_row *row = &self->sites.items[i];

		if (transport ? text_equal(row->transport, transport)
			      : text_equal(row->name, current) && !row->transport) {
			self->list.cursor = i;
		}
	}
	return true;
}

/* The scheduler's other clusters arrive later; the cursor stays on its row. */
static void add_other_clusters(struct app *app, struct picker *self)
{
	size_t cursor = self->list.cursor, count = self->sites.count;
	bool has_transport = self->sites.items[cursor].transport != NULL;

	self->has_other_clusters = true;
	if (!read_rows(app, self)) {
		return;
	}
	self->list.cursor =
		has_transport || self->sites.count < count ? 0 : self->sites.count - count;
	self->list.cursor = (self->list.cursor + cursor) % self->sites.count;
}

static unsigned update(struct app *app, void *state)
{
	struct picker *self = state;

	if (!self->has_other_clusters && cluster_find_other_clusters(app->cluster)) {
		add_other_clusters(app, self);
	}
	if (view_cache_renew(app, &self->answers, self + 1)) {
		ask(app, self);
	}
	return 0;
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	struct picker *self = state;
	const struct site_row *row = &self->rows.items[self->list.cursor];
	struct table table = sites_table(&self->rows);
	struct sheet sheet = describe(app, row);
	const char *title = self->asks_draft ? "Which could run your draft?" : "Sites";

	filter_box_draw(&self->needs, &rect,
			"what a job needs, such as: 2 a100, 16 cores, 64G, 2 days",
			text_or(self->error_text.text, NULL));
	struct rect panel = take_top(&rect, list_height(&table, rect.w - 4, rect.h / 2) + 2);

	list_draw_panel(&self->list, &table, panel, title);
	draw_top_note(panel, title, "as published");
	sheet_draw(&sheet, rect, TONE_STRONG, text_or(row->profile.title, row->name),
		   &self->scroll);
	if (self->needs.typing) {
		hints_add(hints, DO_OPEN, "keep");
	} else {
		hints_add(hints, DO_OPEN, row->transport ? "switch to it" : "browse it");
		hints_add(hints, DO_FILTER, "find a site for a job");
	}
	hints_add(hints, DO_BACK, self->needs.typing || self->needs.text.length ? "clear" : "back");
}

static bool handle(struct app *app, void *state, const struct event *event)
{
	struct picker *self = state;

	if (filter_box_handle(&self->needs, event)) {
		self->answers.valid = false;
	} else if (event->action == DO_BACK || event->action == DO_SITES) {
		app->tab = self->from;
	} else if (event->action == DO_PAGE_UP || event->action == DO_PAGE_DOWN) {
		scroll_handle(&self->scroll, event);
	} else {
		enum list_result result = list_handle(&self->list, self->rows.count, event);

		if (result == LIST_OPENED) {
			app->destination = &self->sites.items[self->list.cursor].options;
		}
		if (result != LIST_IGNORED) {
			self->scroll = 0;
		}
		return result != LIST_IGNORED;
	}
	return true;
}

void sites_show(struct app *app)
{
	struct picker *self = app->states[TAB_SITES];

	if (read_rows(app, self)) {
		self->from = app->tab;
		app->tab = TAB_SITES;
	}
}

static bool typing(const void *state)
{
	return ((const struct picker *)state)->needs.typing;
}

static void fini(struct app *app, void *state)
{
	struct picker *self = state;

	(void)app;
	arena_fini(&self->arena);
	buf_fini(&self->needs.text);
	list_fini(&self->list);
}

const struct view sites_view = {
	.title = "Sites",
	.help = "These are the numbers that each site publishes; your own access and limits there "
		"are not known.\n \n"
		"{open}\tbrowse the site, and write jobs for it, offline\n"
		"{filter}\tsay what a job needs, to see which sites could run it; without this, "
		"your draft is checked\n"
		"{page-up}, {page-down}\tscroll the description",
	.state_size = sizeof(struct picker),
	.update = update,
	.draw = draw,
	.handle = handle,
	.typing = typing,
	.fini = fini,
};

/* Offline, there are no jobs or budgets to sum up, so the overview is the site's description. */
static void draw_page(struct app *app, void *scroll, struct rect rect, struct hints *hints)
{
	struct site_row row = site_row_of(cluster_profile(app->cluster), &app->frame);
	struct sheet sheet = describe(app, &row);

	sheet_draw(&sheet, rect, TONE_STRONG, text_or(row.profile.title, row.name), scroll);
	hints_add(hints, DO_NEW, "new job");
	hints_add(hints, DO_SITES, "other sites");
}

static bool handle_page(struct app *app, void *scroll, const struct event *event)
{
	(void)app;
	return scroll_handle(scroll, event);
}

const struct view site_page_view = {
	.title = "Overview",
	.help = "Offline, berth knows only what the site publishes. Cluster lists its {queue}s and "
		"nodes, and Compose checks a job against them.",
	.state_size = sizeof(int),
	.draw = draw_page,
	.handle = handle_page,
};
