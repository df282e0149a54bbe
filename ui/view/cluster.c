/* Queues, then kinds of node, then nodes, then the jobs on one. */
#include "base/text.h"
#include "forecast/start.h"
#include "ui/view/job_list.h"
#include "ui/view/load_grid.h"
#include "ui/view/node_details.h"
#include "ui/widget/line.h"

#include <limits.h>

enum cluster_level { LEVEL_QUEUES, LEVEL_KINDS, LEVEL_NODES, LEVEL_JOBS, LEVEL_COUNT };

enum { DETAIL_WIDTH = 50, LARGE_DETAIL_WIDTH = 60, DETAIL_LINES = 6 };
enum { MIN_GRID_HEIGHT = 8, MIN_KINDS_HEIGHT = 5, CHART_HEIGHT = 11 };

struct cluster_screen {
	struct filter_box filter;
	enum cluster_level level;
	struct list lists[LEVEL_COUNT];
	int scroll; /* of the details */

	/* Each level holds what is under the cursor of the one above. */
	struct view_cache cache;
	struct queue_rows queues;
	struct node_groups kinds;
	struct node_group nodes, all;
	struct job_rows jobs;
};

static const char *queue_key(const void *rows, size_t row)
{
	const struct queue *queue = ((const struct queue_rows *)rows)->items[row].queue;

	return queue ? queue->name : " all";
}

static const char *kind_key(const void *rows, size_t row)
{
	return ((const struct node_groups *)rows)->items[row].nodes[0]->name;
}

static const char *node_key(const void *rows, size_t row)
{
	return ((const struct node_group *)rows)->nodes[row]->name;
}

static const struct node *chosen_node(const struct cluster_screen *self)
{
	size_t at = self->lists[LEVEL_NODES].cursor;

	return at < self->nodes.count ? self->nodes.nodes[at] : NULL;
}

static void update_rows(struct cluster_screen *self, const struct cluster *cluster)
{
	struct arena *arena = &self->cache.arena;
	struct list *lists = self->lists;
	struct node_choice choice = {.filter = buf_text(&self->filter.text)};

	self->all = node_group_choose(cluster_facts(cluster).inventory, &choice, arena);
	self->queues = queues_choose(cluster, &choice, true, arena);
	self->queues.outlook_of = cluster;
	self->jobs = (struct job_rows){.known = true, .show_users = true};
	list_recall(&lists[LEVEL_QUEUES], &self->queues, self->queues.count, queue_key);
	if (self->queues.count && self->level >= LEVEL_KINDS) {
		self->kinds = node_group_kinds(
			&self->queues.items[lists[LEVEL_QUEUES].cursor].group, arena);
		list_recall(&lists[LEVEL_KINDS], &self->kinds, self->kinds.count, kind_key);
	}
	if (self->kinds.count) {
		self->nodes = self->kinds.items[lists[LEVEL_KINDS].cursor];
		list_recall(&lists[LEVEL_NODES], &self->nodes, self->nodes.count, node_key);
	}
	if (self->level == LEVEL_JOBS && chosen_node(self)) {
		self->jobs = jobs_choose(
			cluster,
			&(struct job_choice){.whose = WHOSE_ALL,
					     .node = text_or(chosen_node(self)->name, "?")},
			arena);
		job_list_recall(&lists[LEVEL_JOBS], &self->jobs);
	}
}

static unsigned update(struct app *app, void *state)
{
	struct cluster_screen *self = state;

	if (view_cache_renew(app, &self->cache, self + 1)) {
		update_rows(self, app->cluster);
	}
	jobs_note_age(&self->jobs, app->cluster);
	if (self->level == LEVEL_QUEUES) {
		app->quiet = WANT_STARTS | WANT(SOURCE_FAIR_SHARE);
		app->slow_sources = WANT(SOURCE_ALL_JOBS);
	}
	return (WANT_RULES & ~WANT(SOURCE_USAGE)) |
	       (self->level == LEVEL_JOBS ? WANT(SOURCE_ALL_JOBS) : 0);
}

static struct table level_table(const struct cluster_screen *self)
{
	if (self->level == LEVEL_QUEUES) {
		return queues_table(&self->queues);
	}
	return self->level == LEVEL_KINDS ? kinds_table(&self->kinds)
					  : nodes_table(&self->nodes, self->queues.queue_word);
}

static const char *chosen_queue_name(const struct cluster_screen *self)
{
	const struct queue *queue =
		self->queues.count ? self->queues.items[self->lists[LEVEL_QUEUES].cursor].queue
				   : NULL;

	return queue ? queue->name : "all nodes";
}

/* What is under the cursor, for the detail pane and the load grid. */
struct subject {
	const char *title;
	struct sheet sheet;
	struct node_group group;
	const struct queue_row *queue; /* or NULL, below that level */
};

static struct subject find_subject(struct app *app, const struct cluster_screen *self)
{
	struct subject subject = {.sheet.arena = &app->frame};
	size_t at = self->lists[self->level].cursor;

	if (self->level == LEVEL_QUEUES && at < self->queues.count) {
		subject.title = chosen_queue_name(self);
		subject.group = self->queues.items[at].group;
		subject.queue = &self->queues.items[at];
		details_add_queue(&subject.sheet, subject.queue, app->cluster);
		return subject;
	}
	if (self->level == LEVEL_KINDS && at < self->kinds.count) {
		subject.group = self->kinds.items[at];
	} else if (self->level >= LEVEL_NODES && chosen_node(self)) {
		node_group_add(&subject.group, chosen_node(self), &app->frame);
	}
	if (subject.group.count) {
		subject.title = subject.group.count > 1
					? "This kind of node"
					: text_or(subject.group.nodes[0]->name, "Node");
		details_add_nodes(&subject.sheet, &subject.group, app->cluster);
	}
	return subject;
}

static const char *level_title(struct app *app, const struct cluster_screen *self)
{
	const char *top = self->queues.count == 1 && !self->queues.items->queue
				  ? "Nodes"
				  : queues_title(app->cluster, &app->frame);
	const char *crumb = glyph(GLYPH_CRUMB);

	if (self->level == LEVEL_QUEUES) {
		return top;
	}
	return arena_printf(&app->frame, "%s %s %s %s %s", top, crumb, chosen_queue_name(self),
			    crumb, self->level == LEVEL_KINDS ? "kinds of node" : "nodes");
}

static void draw_level(struct app *app, struct cluster_screen *self, struct rect panel)
{
	struct table table = level_table(self);
	struct rect rect = draw_panel(panel, TONE_STRONG, level_title(app, self));

	draw_top_note(panel, level_title(app, self), "%s",
		      node_group_load_is_known(&self->all) ? "free/total" : "as published");
	list_draw(&self->lists[self->level], &table, rect, panel);
	if (!table.row_count && !self->queues.nodes_known) {
		app_draw_missing(app, rect, SOURCE_NODES);
	} else if (!table.row_count) {
		draw_empty(rect, TONE_PLAIN, "No nodes here.",
			   self->filter.text.length
				   ? keymap_fill(&app->frame, "{back} clears the filter.")
				   : NULL);
	}
}

/* The load of GROUP; and if that leaves room, the kinds of node in a queue. */
static void draw_group(struct app *app, const struct cluster_screen *self,
		       const struct node_group *group, struct rect rect)
{
	bool has_load = node_group_load_is_known(group);
	int spare = rect.h - (has_load ? load_grid_height(group, rect.w) : 0);

	if (self->level == LEVEL_QUEUES && spare >= MIN_KINDS_HEIGHT) {
		struct node_groups kinds = node_group_kinds(group, &app->frame);
		struct table table = kinds_table(&kinds);
		struct rect panel = take_top(
			&rect, has_load ? list_height(&table, rect.w - 4, spare - 2) + 2 : spare);

		list_draw_panel(&(struct list){.unfocused = true}, &table, panel, "Kinds of node");
	}
	if (has_load) {
		load_grid_draw(group, rect);
	}
}

/* Takes a band off the bottom of RECT; without a chart, fair share joins the details instead. */
static void draw_outlook(struct app *app, struct subject *subject, struct rect *rect, bool is_large)
{
	struct sheet share = {.arena = &app->frame};
	bool has_chart = is_large && load_chart_is_possible(app->cluster);

	details_add_fair_share(has_chart ? &share : &subject->sheet, subject->queue, app->cluster,
			       !has_chart);
	if (!has_chart) {
		return;
	}
	struct rect band = take_bottom(
		rect, max_int(CHART_HEIGHT, sheet_height(&share, LARGE_DETAIL_WIDTH - 4) + 2));

	if (share.count) {
		sheet_draw(&share, take_right(&band, LARGE_DETAIL_WIDTH), TONE_STRONG,
			   "Your fair share", NULL);
	}
	load_chart_draw(subject->queue, app->cluster, band, &app->frame);
}

/* The queues have many columns, so they get all the width, and their details stand below. */
static void draw_large_queues(struct app *app, struct cluster_screen *self,
			      const struct subject *subject, struct rect rect)
{
	struct table table = level_table(self);
	int details =
		min_int(sheet_height(&subject->sheet, LARGE_DETAIL_WIDTH - 4) + 2, rect.h * 2 / 3);
	int room = rect.h - max_int(details, MIN_GRID_HEIGHT) - 2;

	draw_level(app, self, take_top(&rect, list_height(&table, rect.w - 4, room) + 2));
	sheet_draw(&subject->sheet,
		   subject->group.count ? take_right(&rect, LARGE_DETAIL_WIDTH) : rect, TONE_STRONG,
		   subject->title, &self->scroll);
	if (subject->group.count) {
		draw_group(app, self, &subject->group, rect);
	}
}

static void draw_lists(struct app *app, struct cluster_screen *self, struct rect rect)
{
	struct subject subject = find_subject(app, self);
	bool is_large = rect.w >= WIDE_COLUMNS && rect.h >= 3 * CHART_HEIGHT;

	if (subject.queue) {
		draw_outlook(app, &subject, &rect, is_large);
	}
	if (subject.queue && is_large) {
		draw_large_queues(app, self, &subject, rect);
		return;
	}
	struct table table =
		self->level == LEVEL_JOBS ? jobs_table(&self->jobs) : level_table(self);
	bool wide = rect.w >= WIDE_COLUMNS;
	int detail_height =
		max_int(DETAIL_LINES,
			sheet_height(&subject.sheet, (wide ? DETAIL_WIDTH : rect.w) - 4)) +
		2;
	int list_lines =
		max_int(list_height(&table, rect.w - 4 - (wide ? DETAIL_WIDTH : 0), rect.h), 2) + 2;
	int used = wide ? max_int(list_lines, max_int(detail_height, 2 * DETAIL_LINES + 2))
			: list_lines + detail_height;
	bool shows_group = self->level == LEVEL_QUEUES ||
			   (self->level == LEVEL_KINDS && node_group_load_is_known(&subject.group));

	if (shows_group && subject.group.count && rect.h - used >= MIN_GRID_HEIGHT) {
		draw_group(app, self, &subject.group, take_bottom(&rect, rect.h - used));
	}
	if (subject.title) {
		sheet_draw(&subject.sheet,
			   wide ? take_right(&rect, DETAIL_WIDTH)
				: take_bottom(&rect,
					      min_int(detail_height,
						      max_int(rect.h / 2, rect.h - list_lines))),
			   TONE_STRONG, subject.title, &self->scroll);
	}
	if (self->level == LEVEL_JOBS) {
		job_list_draw(app, &self->lists[LEVEL_JOBS], &self->jobs, rect,
			      arena_printf(&app->frame, "Jobs on %s", text_or(subject.title, "it")),
			      NULL);
	} else {
		draw_level(app, self, rect);
	}
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	static const char *const opens[LEVEL_COUNT] = {"kinds of node", "nodes", "its jobs"};
	struct cluster_screen *self = state;

	filter_box_draw(&self->filter, &rect,
			"a feature or GPU type, or: feature:F  gpu:TYPE  state:free",
			self->all.error_text);
	draw_lists(app, self, rect);
	if (self->filter.typing) {
		hints_add(hints, DO_OPEN, "keep");
		hints_add(hints, DO_BACK, "clear");
		return;
	}
	hints_add_if(hints, self->level < LEVEL_JOBS && self->all.count, DO_OPEN,
		     opens[self->level]);
	hints_add_if(hints, self->level > LEVEL_QUEUES, DO_BACK, "back");
	hints_add(hints, DO_FILTER, "filter");
	hints_add(hints, DO_NEW, "new job");
	hints_add(hints, DO_REFRESH, "refresh");
}

static bool handle_list(struct cluster_screen *self, const struct event *event)
{
	static list_key *const keys[] = {queue_key, kind_key, node_key};
	struct list *list = &self->lists[self->level];

	if (event->action == DO_FOLD) {
		self->scroll = self->scroll ? 0 : INT_MAX;
		return true;
	}
	self->scroll = 0;
	if (self->level == LEVEL_JOBS) {
		return job_list_handle(list, &self->jobs, event) != LIST_IGNORED;
	}
	struct table table = level_table(self);
	enum list_result result = list_handle(list, table.row_count, event);
	bool opened = result == LIST_OPENED || (event->action == DO_RIGHT && table.row_count);

	list_remember(list, table.rows, table.row_count, keys[self->level]);
	if (opened) {
		list_fini(&self->lists[++self->level]);
		self->cache.valid = false;
	}
	return opened || result != LIST_IGNORED;
}

static bool handle(struct app *app, void *state, const struct event *event)
{
	struct cluster_screen *self = state;
	bool goes_back =
		event->action == DO_BACK || event->action == DO_ERASE || event->action == DO_LEFT;

	(void)app;
	if (goes_back && !self->filter.typing && self->level > LEVEL_QUEUES) {
		self->level--;
	} else if (!filter_box_handle(&self->filter, event)) {
		return handle_list(self, event);
	}
	self->cache.valid = false;
	return true;
}

static bool typing(const void *state)
{
	return ((const struct cluster_screen *)state)->filter.typing;
}

static void fini(struct app *app, void *state)
{
	struct cluster_screen *self = state;

	(void)app;
	buf_fini(&self->filter.text);
	for (enum cluster_level level = 0; level < LEVEL_COUNT; level++) {
		list_fini(&self->lists[level]);
	}
}

const struct view cluster_view = {
	.title = "Cluster",
	.help = "The numbers are free/total. A bar shows what is used; a node that takes no jobs "
		"counts as used. TIME is the longest that your job may run with your default "
		"account. WAITING counts jobs; WAIT is the median of those that started in the "
		"last 24 hours; PRICE/H is for an hour of the smallest job. Load shows the busiest "
		"resource of each node.\n \n"
		"{open}, {right}\topen: {queue}, kind of node, node, its jobs\n"
		"{back}, {left}\tgo back\n"
		"{fold}\tshow or hide the rest of the details\n"
		"{filter}\tfilter by a feature or GPU type, or by feature: gpu: state: {queue}: "
		"name:, as in 'avx512 gpu:a100 state:free'",
	.state_size = sizeof(struct cluster_screen),
	.update = update,
	.draw = draw,
	.handle = handle,
	.typing = typing,
	.fini = fini,
};
