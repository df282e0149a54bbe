/* Budget, storage, my jobs and what is free, on one screen. */
#include "advice/purchases.h"
#include "base/text.h"
#include "budget/budgets.h"
#include "inventory/capacity.h"
#include "jobs/login_load.h"
#include "storage/disks.h"
#include "ui/app.h"
#include "ui/view/gauges.h"
#include "ui/view/job_list.h"
#include "ui/view/jobs/pane.h"
#include "ui/view/load_grid.h"

enum {
	TOP_HEIGHT = 6,
	ENDED_ROWS = 6,
	LOGIN_LOAD_HEIGHT = 4,
	FREE_ITEM_WIDTH = 36,
	FREE_GAP = 3,
	MAX_NAME_WIDTH = 14
};
/* The jobs get their room first. */
enum { MIN_JOBS_HEIGHT = 7, MIN_FREE_HEIGHT = 4, DETAIL_HEIGHT = 14, MIN_GRID_HEIGHT = 6 };

struct free_item {
	const char *name, *noun;
	struct availability share;
};

struct overview {
	struct list list;
	struct login_load login_load;
	struct job_pane pane;

	struct view_cache cache;
	struct job_rows jobs;
	struct budget_list budgets;
	bool budgets_known;
	struct place_list quotas, places; /* all of them, and the tightest of each place */
	const char *caches_text;
	struct free_item *free_items;
	size_t free_count, closed_count; /* the GPU types come first */
	const char *su_help;
	struct queue_rows queues;
	struct node_group open; /* the nodes of the queues that are open to the user */

	struct view_cache why_cache;
	struct why why; /* of the last stuck or held job whose details were shown */
};

/* The GPUs of the open queues, each node counted once, and then those queues. */
static void find_free(struct overview *self, const struct cluster *cluster)
{
	struct arena *arena = &self->cache.arena;
	struct queue_rows rows = queues_choose(cluster, &(struct node_choice){0}, true, arena);
	struct node_group open = queues_open_nodes(&rows, arena);

	self->queues = rows;
	self->open = open;
	for (size_t i = 0; i < open.gpu_count; i++) {
		*ARENA_PUSH(arena, self->free_items, self->free_count) = (struct free_item){
			text_or(open.gpus[i].type, open.gpu_count > 1 ? "other" : "all"), "GPUs",
			open.gpus[i].share};
	}
	for (size_t i = 0; rows.nodes_known && i < rows.count; i++) {
		const struct queue_row *row = &rows.items[i];

		if (row->effective.access == ACCESS_CLOSED) {
			self->closed_count++;
		} else if (row->queue || rows.count == 1) {
			*ARENA_PUSH(arena, self->free_items, self->free_count) = (struct free_item){
				row->queue ? row->queue->name : "all nodes",
				node_group_cpu_word(&row->group), row->group.cpus};
		}
	}
}

static const struct job_row *chosen_row(const struct overview *self)
{
	return self->list.cursor < self->jobs.count ? &self->jobs.items[self->list.cursor] : NULL;
}

static unsigned update(struct app *app, void *state)
{
	struct overview *self = state;
	struct arena *arena = &self->cache.arena;

	if (view_cache_renew(app, &self->cache, &self->why_cache)) {
		self->jobs = jobs_choose(
			app->cluster,
			&(struct job_choice){.fold = true, .lately = jobs_ended_lately(app, arena)},
			arena);
		job_list_recall(&self->list, &self->jobs);
		self->budgets_known = budgets_read(app->cluster, arena, &self->budgets);
		self->quotas = places_read(app->cluster, arena);
		self->places = places_fullest(self->quotas, arena);
		self->caches_text =
			caches_note(app->cluster, places_find(self->quotas, PLACE_HOME), arena);
		find_free(self, app->cluster);
	}
	login_load_update(&self->login_load, app->cluster);
	jobs_note_age(&self->jobs, app->cluster);
	jobs_poll_lately(app);
	return WANT_RULES | budgets_sources(app->cluster) | WANT(SOURCE_MY_JOBS) |
	       WANT(SOURCE_STORAGE);
}

static void draw_budget(struct app *app, const struct overview *self, struct rect panel)
{
	const struct budget *first = self->budgets.count ? &self->budgets.items[0] : NULL;
	struct rect rect = draw_panel(
		panel, TONE_STRONG,
		first ? arena_printf(&app->frame, "Budget: %s", budget_title(first, &app->frame))
		      : "Budget");

	if (!self->budgets_known) {
		app_draw_missing(app, rect, SOURCE_USAGE);
		return;
	}
	if (!first) {
		draw_no_budget(app->cluster, rect, NULL);
		return;
	}
	draw_budget_gauge(&rect, first);

	struct pen pen = pen_at(rect, 0);

	if (self->budgets.count > 2) {
		pen_put_right(&pen, TONE_MUTED, " +%zu more", self->budgets.count - 2);
	}
	const struct budget *second = first + 1;

	second += self->budgets.count > 2 && second->repeats_others;
	if (self->budgets.count > 1) {
		pen_printf(&pen, budget_is_spent(second) ? TONE_BAD : TONE_MUTED, "%s: %s",
			   budget_title(second, &app->frame), budget_headline(second).text);
	}
}

static int place_name_width(const struct overview *self)
{
	int width = 0;

	for (size_t i = 0; i < self->places.count; i++) {
		width = max_int(width, draw_width(self->places.items[i].name));
	}
	return min_int(width, MAX_NAME_WIDTH);
}

static void draw_storage(struct app *app, const struct overview *self, struct rect panel)
{
	struct rect rect = draw_panel(panel, TONE_STRONG, "Storage");
	int count = (int)self->places.count;

	if (!count) {
		draw_no_places(app->cluster, rect);
	}
	if (self->caches_text) {
		struct pen pen = pen_at(take_bottom(&rect, 1), 0);

		pen_printf(&pen, TONE_WARNING, "%s: press 6", self->caches_text);
	}
	if (count > rect.h) {
		draw_bottom_note(panel, "%d more in 6 Storage", count - rect.h);
	}
	for (int i = 0; i < count; i++) {
		draw_place_gauge(&rect, app->cluster, &self->places.items[i],
				 place_name_width(self), rect.h >= 2 * (count - i));
	}
}

static void draw_login_load(struct app *app, const struct overview *self, struct rect panel)
{
	struct rect rect = draw_panel(panel, TONE_WARNING, "This login node is shared");
	struct pen pen = pen_at(rect, 0);

	pen_put(&pen, TONE_WARNING, login_load_describe(&self->login_load, &app->frame));
	pen = pen_at(rect, 1);
	pen_put(&pen, TONE_PLAIN,
		keymap_fill(&app->frame,
			    "Heavy work slows everyone here. Press {as-job} to make it a job."));
}

static int free_columns(int width)
{
	return max_int(1, (width + FREE_GAP) / (FREE_ITEM_WIDTH + FREE_GAP));
}

/* HEADING may be NULL. Takes the lines that it needs off *SPACE. */
static void draw_free_column(const char *heading, const struct free_item *items, size_t count,
			     struct rect *space)
{
	struct pen top = pen_at(take_top(space, heading && count), 0);
	struct rect rect = take_top(space, (int)count);
	int name_width = 0, figure_width = 0;

	pen_put(&top, TONE_STRONG, text_or(heading, ""));

	for (size_t i = 0; i < count; i++) {
		name_width =
			max_int(name_width, min_int(draw_width(items[i].name), MAX_NAME_WIDTH));
		figure_width =
			max_int(figure_width,
				draw_width(availability_format(items[i].share, format_count).text));
	}
	for (size_t i = 0; i < count; i++) {
		struct pen pen = pen_at(rect, (int)i);
		struct availability share = items[i].share;

		pen_field(&pen, TONE_PLAIN, items[i].name, name_width, false);
		pen.x++;
		pen_put_right(&pen, TONE_MUTED, " %-5s", items[i].noun);
		pen_put_right(&pen, share.free == 0 ? TONE_MUTED : TONE_PLAIN, " %*s", figure_width,
			      availability_format(share, format_count).text);
		pen_gauge(&pen, TONE_ACCENT, availability_used(share), pen.right - pen.x);
	}
}

/* The lines that the GPU types and the queues need under a heading each, in COLUMNS. */
static int headed_lines(const struct overview *self, int columns)
{
	int gpus = (int)self->open.gpu_count, queues = (int)self->free_count - gpus;

	return columns > 1 ? max_int(gpus, queues) + 1 : gpus + (gpus > 0) + queues + 1;
}

/* Returns how many items had room. */
static size_t draw_free_items(struct app *app, const struct overview *self, struct rect rect)
{
	int columns =
		headed_lines(self, 1) <= rect.h && rect.h > TOP_HEIGHT ? 1 : free_columns(rect.w);
	int width = (rect.w + FREE_GAP) / columns;
	size_t gpus = self->open.gpu_count, shown = 0;
	struct rect space = {rect.x, rect.y, width - FREE_GAP, rect.h};

	if (self->queues.count > 1 && headed_lines(self, columns) <= rect.h) {
		draw_free_column("GPU types", self->free_items, gpus, &space);
		if (columns > 1 && gpus) {
			space = (struct rect){rect.x + width, rect.y, space.w, rect.h};
		}
		draw_free_column(queues_title(app->cluster, &app->frame), self->free_items + gpus,
				 self->free_count - gpus, &space);
		return self->free_count;
	}
	for (int column = 0; column < columns && shown < self->free_count; column++) {
		size_t count = min_size((size_t)rect.h, self->free_count - shown);

		space = (struct rect){rect.x + column * width, rect.y, space.w, rect.h};
		draw_free_column(NULL, self->free_items + shown, count, &space);
		shown += count;
	}
	return shown;
}

static void draw_free(struct app *app, const struct overview *self, struct rect panel)
{
	struct rect rect = draw_panel(panel, TONE_STRONG, "Free now");
	const char *queue_word = self->queues.queue_word;
	size_t shown = 0;

	if (!cluster_facts(app->cluster).inventory) {
		app_draw_missing(app, rect, SOURCE_NODES);
	} else if (!self->free_count) {
		draw_empty(
			rect, TONE_WARNING,
			label_printf("No %s is open to you; 3 Cluster shows why.", queue_word).text,
			NULL);
	} else {
		draw_top_note(panel, "Free now", "free/total; bars show what is used");
		shown = draw_free_items(app, self, rect);
	}
	if (shown < self->free_count) {
		draw_bottom_note(panel, "%zu more in 3 Cluster", self->free_count - shown);
	} else if (self->closed_count) {
		draw_bottom_note(panel, "%s closed to you",
				 format_counted((int64_t)self->closed_count, queue_word).text);
	}
}

/* Explaining a pending job needs everyone's jobs, so only the Jobs view does it. */
static void draw_job(struct app *app, struct overview *self, struct rect panel)
{
	const struct job_row *row = &self->jobs.items[self->list.cursor];
	bool explained = row->job->stuck || job_awaits_release(row->job);

	self->why_cache.valid = self->why_cache.valid && self->why.job == row->job;
	if (explained && view_cache_renew(app, &self->why_cache, self + 1)) {
		self->why = why_explain(app->cluster, row->job, &self->why_cache.arena);
	}
	pane_update(app, &self->pane, &self->jobs, row, PANE_FAILURE);
	struct sheet sheet =
		job_details(app, &self->pane, &self->jobs, row, explained ? &self->why : NULL);

	sheet_draw(&sheet, panel, TONE_STRONG,
		   arena_printf(&app->frame, "Job %s", job_row_key(row)), NULL);
}

/* For someone with no jobs yet: where one could go. */
static void draw_queues(struct app *app, const struct overview *self, struct rect panel)
{
	struct table table = queues_table(&self->queues);

	list_draw_panel(&(struct list){.unfocused = true}, &table, panel,
			queues_title(app->cluster, &app->frame));
}

/* Those that ended long ago do not push the rest off the screen. */
static int wanted_rows(const struct job_rows *rows)
{
	size_t queued = 0;

	while (queued < rows->count && !job_has_ended(rows->items[queued].job)) {
		queued++;
	}
	return (int)min_size(rows->count, queued + ENDED_ROWS) + (rows->count && !queued);
}

/* Takes what the jobs can spare of *RECT, for the chosen one's details and the nodes' load. */
static void draw_below_jobs(struct app *app, struct overview *self, struct rect *rect)
{
	int columns = free_columns(rect->w - 4);
	int free_height = max_int(2, ((int)self->free_count + columns - 1) / columns) + 2;
	int spare = rect->h - max_int(MIN_JOBS_HEIGHT, wanted_rows(&self->jobs) + 3);

	if (headed_lines(self, columns) + 2 <= min_int(spare, rect->h / 2)) {
		free_height = max_int(free_height, headed_lines(self, columns) + 2);
	}
	bool detailed = (self->jobs.count || (self->jobs.known && self->queues.count)) &&
			rect->w >= WIDE_COLUMNS && spare >= max_int(DETAIL_HEIGHT, free_height);
	int height =
		detailed ? max_int(DETAIL_HEIGHT, free_height) : min_int(free_height, rect->h / 2);

	if (spare - height >= MIN_GRID_HEIGHT && self->open.count &&
	    node_group_load_is_known(&self->open)) {
		load_grid_draw(&self->open,
			       take_bottom(rect, min_int(spare - height,
							 load_grid_height(&self->open, rect->w))));
	}
	struct rect row =
		take_bottom(rect, rect->h >= MIN_JOBS_HEIGHT + MIN_FREE_HEIGHT ? height : 0);

	if (detailed && self->jobs.count) {
		draw_job(app, self, take_left(&row, row.w / 2));
	} else if (detailed) {
		draw_queues(app, self, take_left(&row, row.w / 2));
	}
	draw_free(app, self, row);
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	struct overview *self = state;
	struct rect top = take_top(&rect, rect.h >= TOP_HEIGHT + MIN_JOBS_HEIGHT ? TOP_HEIGHT : 0);

	draw_budget(app, self, take_left(&top, top.w / 2));
	draw_storage(app, self, top);
	if (self->login_load.count) {
		draw_login_load(app, self, take_top(&rect, LOGIN_LOAD_HEIGHT));
	}
	draw_below_jobs(app, self, &rect);
	job_list_draw(app, &self->list, &self->jobs, rect, "My jobs", NULL);
	if (chosen_row(self) && job_has_ended(chosen_row(self)->job) &&
	    failure_latest(chosen_row(self)->jobs)) {
		hints_add(hints, DO_OPEN, "why it failed");
		hints_add(hints, DO_FIX, "fix");
	} else if (self->jobs.count) {
		hints_add(hints, DO_OPEN, "open");
	}
	hints_add_if(hints, self->login_load.count, DO_AS_JOB, "make it a job");
	hints_add(hints, DO_NEW, "new job");
	hints_add(hints, DO_FILTER, "filter");
	hints_add(hints, DO_REFRESH, "refresh");
}

static void compose_process(struct app *app, const struct overview *self)
{
	SCOPED(draft_fini) struct draft draft = {0};

	login_load_draft(&self->login_load, &draft);
	app_notify(app, TONE_WARNING, "%s",
		   compose_propose_draft(app, &draft) ? "It is still running here: stop it before "
							"the job starts. Check the time limit."
						      : "The composer is waiting for an answer.");
}

static bool handle(struct app *app, void *state, const struct event *event)
{
	struct overview *self = state;
	enum list_result result = job_list_handle(&self->list, &self->jobs, event);

	if (event->action == DO_AS_JOB && self->login_load.count) {
		compose_process(app, self);
		return true;
	}
	if (result == LIST_OPENED) {
		jobs_show(app, buf_text(&self->list.key), true);
	} else if (chosen_row(self) && (event->action == DO_FIX || event->action == DO_RERUN ||
					event->action == DO_LOG)) {
		jobs_show(app, job_row_key(chosen_row(self)), false);
		return jobs_view.handle(app, app->states[TAB_JOBS], event);
	} else if (event->action == DO_FILTER) {
		jobs_show(app, "", false);
		return jobs_view.handle(app, app->states[TAB_JOBS], event);
	}
	return result != LIST_IGNORED;
}

static const char *local_help(struct app *app, void *state)
{
	struct overview *self = state;

	if (!self->su_help) {
		self->su_help = text_or(
			purchases_explain_su(app->cluster, &self->budgets, &self->cache.arena), "");
	}
	return text_or(self->su_help, NULL);
}

static void fini(struct app *app, void *state)
{
	struct overview *self = state;

	(void)app;
	pane_fini(&self->pane);
	login_load_fini(&self->login_load);
	list_fini(&self->list);
}

const struct view overview_view = {
	.title = "Overview",
	.help = "Reserved is what running jobs may still use. A stuck job will not start, however "
		"long it waits. Free now counts only the {queue}s that are open to you. A bar "
		"always shows what is used.\n \n"
		"{open}\topen the job in Jobs\n"
		"{mend}, {rerun}, {log}\tfix it; run it again; show its log\n"
		"{as-job}\tturn your heavy process on this login node into a job\n"
		"{filter}\tfilter your jobs",
	.state_size = sizeof(struct overview),
	.update = update,
	.draw = draw,
	.handle = handle,
	.fini = fini,
	.local_help = local_help,
};
