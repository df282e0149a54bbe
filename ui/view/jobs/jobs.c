/* The queue: mine, my team's or everyone's. */
#include "base/clock.h"
#include "base/text.h"
#include "jobs/lately.h"
#include "jobs/repoint.h"
#include "session/multi_cluster.h"
#include "ui/view/jobs/acting.h"
#include "ui/view/jobs/browser.h"
#include "ui/view/jobs/marks.h"
#include "ui/view/jobs/news.h"

/* How long the effects of an action may take to show in the queue. */
enum { AFTERMATH_MS = 120000 };

struct jobs {
	struct browser browser;
	struct acting acting;
	struct watch watch;
	struct lately lately;
	struct repoint repoint;
	int64_t acted_ms;
	struct marks marks;

	/* Of the waiting job at the cursor. */
	struct arena priority_arena;
	struct buf why_id;
	struct task priority;
	int64_t priority_due_ms; /* 0 once it has been asked for */

	struct view_cache why_cache;
	struct why why;
};

/* Of an array, the tasks that wait. */
static const struct job *waiting_job(const struct job_row *row)
{
	for (size_t i = 0; row && i < row->jobs.count; i++) {
		if (job_is_waiting(row->jobs.items[i])) {
			return row->jobs.items[i];
		}
	}
	return NULL;
}

static void explain(struct app *app, struct jobs *self, const struct job *job)
{
	if (!text_equal(job->id, buf_text(&self->why_id))) {
		buf_set(&self->why_id, job->id);
		task_fini(&self->priority);
		arena_fini(&self->priority_arena);
		self->priority_due_ms = clock_steady_ms() + SETTLE_MS;
	}
	self->why_cache.valid = self->why_cache.valid && self->why.job == job;
	if (view_cache_renew(app, &self->why_cache, self + 1)) {
		self->why = why_explain(app->cluster, job, &self->why_cache.arena);
	}
	if (self->priority_due_ms && clock_steady_ms() >= self->priority_due_ms) {
		self->priority_due_ms = 0;
		why_ask_priority(&self->priority, app->cluster, job, &self->priority_arena);
	}
}

struct job_set jobs_ended_lately(struct app *app, struct arena *arena)
{
	return lately_choose(&((struct jobs *)app->states[TAB_JOBS])->lately, app->cluster, arena);
}

void jobs_poll_lately(struct app *app)
{
	app->quiet |= WANT(SOURCE_HISTORY);
	app->slow_sources |= WANT(SOURCE_HISTORY);
}

static unsigned update(struct app *app, void *state)
{
	struct jobs *self = state;
	struct browser *browser = &self->browser;

	if (browser_update(app, browser)) {
		self->why_cache.valid = false; /* its job may lie in the rows' arena */
	}
	const struct job *waiting =
		browser_shows_details(browser) ? waiting_job(browser_row(browser)) : NULL;
	unsigned listed = jobs_sources(browser->choice.whose), others = 0;

	browser->rows.marks = &self->marks.keys;
	browser->rows.starts_on = app->cluster;
	app->quiet = browser->rows.counts.waiting ? WANT_STARTS : 0;
	/* The user's own jobs are marked as stuck in every list. */
	others |= WANT(SOURCE_MY_JOBS) | stuck_sources(app->cluster);
	if (waiting) {
		explain(app, self, waiting);
		others |= job_is_in_line(waiting) ? WANT(SOURCE_ALL_JOBS) : 0;
		app->quiet |= job_is_in_line(waiting) ? WANT(SOURCE_FAIR_SHARE) : 0;
		others |= text_equal(waiting->user, cluster_facts(app->cluster).user->name)
				  ? WANT_RULES | WANT(SOURCE_MY_JOBS)
				  : 0;
	}
	/* Limits give the QOS factor of a job's cost. */
	others |= browser_shows_details(browser) ? WANT(SOURCE_LIMITS) : 0;
	others |= browser_shows_details(browser) && job_has_ended(browser_row(browser)->job)
			  ? WANT(SOURCE_QUEUES)
			  : 0;
	app->slow_sources =
		(others | (app->quiet & (WANT(SOURCE_ALL_JOBS) | WANT(SOURCE_NODES)))) & ~listed;
	if (browser->choice.whose == WHOSE_MINE) {
		jobs_poll_lately(app);
	}
	return listed | others;
}

/* A copy for this frame, with the job's priority as far as it has been read. */
static const struct why *why_with_priority(struct app *app, const struct jobs *self)
{
	struct why *why = arena_copy(&app->frame, &self->why, sizeof *why);

	why->findings = NULL;
	why->finding_count = 0;
	ARENA_APPEND(&app->frame, why->findings, why->finding_count, self->why.findings,
		     self->why.finding_count);
	why_add_priority(why, &self->priority, app->cluster, &app->frame);
	return why;
}

static void add_hints(const struct jobs *self, struct hints *hints)
{
	static const char *const next[WHOSE_COUNT] = {"show team", "show all", "show mine"};
	const struct job_row *row = browser_row(&self->browser);
	const struct job *waiting = waiting_job(row);

	bool is_queued = row && !job_has_ended(row->job);

	if (row && !is_queued) {
		hints_add_if(hints, failure_latest(row->jobs), DO_FIX, "fix");
		hints_add(hints, DO_RERUN, "run again");
	} else if (waiting && waiting->stuck) {
		hints_add(hints, DO_FIX, "fix");
	} else if (waiting && job_awaits_release(waiting)) {
		hints_add(hints, DO_RELEASE, "release");
	} else if (waiting && self->why.job == waiting && self->why.fix_count &&
		   self->why.fixes->is_sooner) {
		hints_add(hints, DO_FIX, "start sooner");
	}
	hints_add_if(hints, row && !self->browser.reading && !job_is_waiting(row->job), DO_LOG,
		     "log");
	hints_add_if(hints, self->browser.pane.shows_use && row && row->job->gpus > 0, DO_GPUS,
		     "nvidia-smi");
	hints_add_if(hints, is_queued, DO_CANCEL, "cancel");
	hints_add(hints, DO_WHOSE, next[self->browser.choice.whose]);
	hints_add(hints, DO_FILTER, "filter");
	hints_add_if(hints, is_queued, DO_MARK, "mark");
	hints_add(hints, DO_SORT, "sort");
	hints_add(hints, DO_NEW, "new job");
}

/* Where squeue would list several clusters, it must be plain that this is one of them. */
static const char *list_title(struct app *app, enum whose whose)
{
	static const char *const names[WHOSE_COUNT] = {"My jobs", "Team's jobs", "All jobs"};
	struct words listed = cluster_listed(app->cluster);

	if (listed.count < 2 && !words_contain_nocase(listed, "all")) {
		return names[whose];
	}
	return arena_printf(&app->frame, "%s on %s only (%s)", names[whose],
			    text_or(cluster_name(app->cluster), "this cluster"),
			    keymap_fill(&app->frame, "{sites} switches cluster"));
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	struct jobs *self = state;
	struct browser *browser = &self->browser;
	struct rect whole = rect;
	size_t marked = marks_listed(&self->marks, &self->browser.rows, &app->frame).count;

	if (!browser_draw_around(app, browser, &rect, hints)) {
		return;
	}
	if (browser_shows_details(browser)) {
		const struct job_row *row = browser_row(browser);
		bool explained = self->why.job && self->why.job == waiting_job(row);
		struct sheet sheet = job_details(app, &browser->pane, &browser->rows, row,
						 explained ? why_with_priority(app, self) : NULL);

		browser_draw_details(app, browser, &rect, &sheet);
	}
	job_list_draw(
		app, &browser->list, &browser->rows, rect, list_title(app, browser->choice.whose),
		marked ? label_printf("%zu marked", marked).text : browser_order(app, browser));
	if (browser_hints(browser, hints)) {
		add_hints(self, hints);
	}
	acting_draw(&self->acting, whole, hints);
}

/* On the marked jobs, or else on ROW. An array's row stands for its tasks that fit the filter. */
static void begin_action(struct app *app, struct jobs *self, enum action_kind kind,
			 const struct job_row *row)
{
	struct job_set marked = marks_listed(&self->marks, &self->browser.rows, &app->frame);
	struct job_selection selection = {.filter = buf_text(&self->browser.filter.text),
					  .use = FILTER_TO_LOOK,
					  .any_user = self->browser.choice.whose != WHOSE_MINE};

	for (size_t i = 0; i < marked.count; i++) {
		const struct job *job = marked.items[i];
		bool is_whole = job->group && map_find(&self->marks.keys, job->group);

		words_add(&selection.ids, &app->frame, is_whole ? job->group : job->id);
	}
	selection.ids = words_unique(&app->frame, selection.ids);
	if (!marked.count) {
		words_add(&selection.ids, &app->frame, job_row_key(row));
	}
	acting_begin(app, &self->acting, kind, &selection, marked.count ? marked : row->jobs);
}

static void show_gpus(struct app *app, struct browser *browser)
{
	browser_stop_reading(browser);
	browser->details_toggled = !browser->wide;
	browser_update(app, browser);
	pane_measure_now(&browser->pane, true);
	if (!browser->pane.shows_use) {
		app_notify(app, TONE_WARNING, "nvidia-smi needs a running job of your own.");
	}
}

static bool handle_action(struct app *app, struct jobs *self, enum key_action action)
{
	static const enum action_kind kinds[DO_COUNT] = {[DO_CANCEL] = ACTION_CANCEL,
							 [DO_HOLD] = ACTION_HOLD,
							 [DO_RELEASE] = ACTION_RELEASE,
							 [DO_REQUEUE] = ACTION_REQUEUE,
							 [DO_TIME] = ACTION_CHANGE};
	const struct job_row *row = browser_row(&self->browser);

	if (row && kinds[action] != ACTION_SUBMIT) {
		begin_action(app, self, kinds[action], row);
	} else if (row && job_has_ended(row->job) && (action == DO_FIX || action == DO_RERUN)) {
		acting_rerun(app, &self->acting, row->jobs, action == DO_FIX);
	} else if (row && action == DO_GPUS) {
		show_gpus(app, &self->browser);
	} else if (row && action == DO_FIX) {
		struct why why = why_explain(
			app->cluster, waiting_job(row) ? waiting_job(row) : row->job, &app->frame);

		acting_fix(app, &self->acting, &why);
	} else if (row && action == DO_CONNECT) {
		connect_show(app, row->job->id, false);
	} else if (row && action == DO_SHELL) {
		acting_shell(app, row->jobs);
	} else if (row && action == DO_RERUN) {
		app_notify(app, TONE_WARNING, "%s",
			   keymap_fill(&app->frame, "{rerun} runs a job again once it has ended. "
						    "{requeue} requeues this one."));
	} else {
		return false;
	}
	return true;
}

static bool handle(struct app *app, void *state, const struct event *event)
{
	struct jobs *self = state;
	struct browser *browser = &self->browser;

	if (acting_handle(app, &self->acting, event) || browser_handle(app, browser, event)) {
		return true;
	}
	if (event->action == DO_REFRESH) {
		pane_measure_now(&browser->pane, false);
	}
	return !browser->fills_screen && (marks_handle(app, &self->marks, browser, event->action) ||
					  handle_action(app, self, event->action));
}

void jobs_show(struct app *app, const char *key, bool details)
{
	struct browser *browser = &((struct jobs *)app->states[TAB_JOBS])->browser;

	app->tab = TAB_JOBS;
	browser_stop_reading(browser);
	browser->choice.whose = WHOSE_MINE;
	browser->wide = draw_screen().w >= WIDE_COLUMNS;
	browser->details_toggled = details && !browser->wide;
	browser->cache.valid = browser->filter.typing = false;
	buf_clear(&browser->filter.text);
	/* A job that went to another cluster is not the one that has its id here. */
	if (key && text_equal_nocase(job_id_cluster(key), cluster_name(app->cluster))) {
		key = job_id_alone(key, &app->frame);
	}
	list_select_key(&browser->list, key);
	update(app, app->states[TAB_JOBS]);
}

static bool typing(const void *state)
{
	const struct jobs *self = state;

	return browser_typing(&self->browser) || self->acting.stage == ACTING_ASKING_TIME;
}

void jobs_repoint(struct app *app, const char *old_id, const char *new_id)
{
	struct repoint *repoint = &((struct jobs *)app->states[TAB_JOBS])->repoint;

	if (*old_id && repoint->old_id) {
		app_notify(
			app, TONE_WARNING,
			"Submitted job %s. The jobs that depend on %s were not changed: berth is "
			"still changing others.",
			new_id, old_id);
	} else if (*old_id) {
		repoint_start(repoint, app->cluster, old_id, new_id);
	}
}

static void advance_repoint(struct app *app, struct repoint *repoint)
{
	if (repoint->old_id && repoint_advance(repoint, app->cluster)) {
		app_notify(app, repoint->troubles.count ? TONE_BAD : TONE_GOOD,
			   "Submitted job %s. %s", repoint->new_id,
			   repoint_describe(repoint, &app->frame));
		repoint_fini(repoint);
	}
}

static void tick(struct app *app, void *state)
{
	struct jobs *self = state;

	if (self->acting.stage == ACTING_SENDING) {
		self->acted_ms = clock_steady_ms();
	}
	self->watch.expects_cancels =
		self->acted_ms && clock_steady_ms() - self->acted_ms < AFTERMATH_MS;
	acting_tick(app, &self->acting);
	advance_repoint(app, &self->repoint);
	lately_update(&self->lately, app->cluster);
	news_tell(app, &self->watch);
}

static void fini(struct app *app, void *state)
{
	struct jobs *self = state;

	acting_fini(app, &self->acting);
	browser_fini(&self->browser);
	watch_fini(&self->watch);
	if (self->repoint.old_id) {
		error_format(&app->exit_message,
			     "berth was closed before the jobs that depend on %s were changed; "
			     "'berth why' shows them",
			     self->repoint.old_id);
	}
	repoint_fini(&self->repoint);
	lately_fini(&self->lately);
	marks_clear(&self->marks);
	task_fini(&self->priority);
	arena_fini(&self->priority_arena);
	buf_fini(&self->why_id);
}

const struct view jobs_view = {
	.title = "Jobs",
	.help = "{open}\tthe details: why a job waits or failed, or what it uses; on an array, "
		"unfold it\n"
		"{mend}\tfix a stuck job, or start a waiting one sooner; open an ended one in the "
		"composer\n"
		"{rerun}\trun an ended job again\n"
		"{gpus}\trun nvidia-smi in a running job\n"
		"{cancel}\tcancel the marked jobs, or else this one\n"
		"{hold}, {release}\thold them; release them\n"
		"{time}\tchange their time limit\n"
		"{requeue}\trequeue them\n"
		"{map}, {mark-all}\tmark a job; mark all that are listed\n"
		"{shell}, {connect}\topen a shell in a running job; reach its notebook\n"
		"{whose}\tyour jobs, your team's, or everyone's\n" BROWSER_HELP,
	.state_size = sizeof(struct jobs),
	.update = update,
	.draw = draw,
	.handle = handle,
	.typing = typing,
	.tick = tick,
	.fini = fini,
};
