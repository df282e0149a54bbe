#include "ui/dashboard.h"

#include "base/clock.h"
#include "base/document.h"
#include "base/text.h"
#include "run/signals.h"
#include "run/task.h"
#include "ui/frame.h"
#include "ui/terminal.h"
#include "ui/widget/sheet.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TICK_MS = 1000, RESTING_TICK_MS = 5000, FRAME_MS = 80, OPENING_MS = 500, EXIT_USAGE = 2 };

static void close_cluster(struct app *app)
{
	/* Backwards, since the composer's last act may be to show a job in Jobs. */
	for (enum tab tab = TAB_COUNT; app->cluster && tab-- > 0;) {
		view_caches_drop_stale(app);
		if (views[tab]->fini) {
			views[tab]->fini(app, app->states[tab]);
		}
	}
	view_caches_drop_all(app);
	for (enum tab tab = 0; app->cluster && tab < TAB_COUNT; tab++) {
		free(app->states[tab]);
	}
	cluster_close(app->cluster);
	app->cluster = NULL;
}

/* On failure, the cluster that is open stays open. */
static bool open_cluster(struct app *app, struct cluster_options options, struct error *err)
{
	options.watching = true;
	struct cluster *cluster = cluster_open(&options, err);

	if (!cluster) {
		return false;
	}
	close_cluster(app);
	app->cluster = cluster;
	app->opening_until_ms = cluster_is_recorded(cluster) ? 0 : clock_steady_ms() + OPENING_MS;
	for (enum tab tab = 0; tab < TAB_COUNT; tab++) {
		app->states[tab] = xcalloc(1, views[tab]->state_size);
	}
	return true;
}

static void switch_to_demo(struct app *app)
{
	app->origin = (struct cluster_options){.demo = true};
	app->quit = !open_cluster(app, app->origin, &app->exit_message);
	app_notify(
		app, TONE_WARNING,
		"There is no scheduler here, so this is a demo. Nothing in it is sent anywhere.");
}

static void switch_to_destination(struct app *app)
{
	bool logs_in = app->destination->address.ssh != NULL;
	struct error err;

	if (logs_in) { /* ssh may ask for a password or a second factor */
		terminal_release();
		puts("Logging in. Ctrl-C cancels.");
		fflush(stdout);
	}
	bool opened = open_cluster(app, *app->destination, &err);

	if (logs_in) {
		terminal_reclaim();
	}
	if (opened) {
		app->tab = TAB_OVERVIEW;
	} else {
		app_notify(app, TONE_BAD, "%s", err.text);
	}
	app->destination = NULL;
}

static bool is_typing(const struct app *app)
{
	const struct view *view = views[app_shown(app)];

	return !app->helping && !frame_offers_demo(app) && view->typing &&
	       view->typing(app->states[app_shown(app)]);
}

/* The settings name the cluster in the heading. */
static unsigned update_view(struct app *app)
{
	const struct view *view = views[app_shown(app)];

	view_caches_drop_stale(app);
	app->slow_sources = app->quiet = 0;
	unsigned sources = view->update ? view->update(app, app->states[app_shown(app)]) : 0;

	cluster_slow_down(app->cluster, app->slow_sources);
	return sources | WANT(SOURCE_SETTINGS);
}

/* A click on a tab or a key hint acts as its key. False if nothing is left to do. */
static bool translate_click(struct app *app, struct event *event)
{
	for (enum tab tab = 0; tab < NUMBERED_TABS; tab++) {
		if (rect_holds(app->tab_spots[tab], event->x, event->y)) {
			app->tab = tab;
			app->helping = false;
			return false;
		}
	}
	for (size_t i = 0; i < app->hints.count; i++) {
		if (rect_holds(app->hint_spots[i], event->x, event->y)) {
			*event = (struct event){.action = app->hints.items[i].action, .text = ""};
			break;
		}
	}
	return true;
}

/* A task_work that finds the theme after CURRENT. It outputs a struct theme even if it fails. */
static bool load_next_theme(const void *current, struct buf *output, struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct words names = theme_names(&arena);
	struct theme theme;
	size_t next = 0;

	for (size_t i = 0; i + 1 < names.count; i++) {
		if (text_equal(names.items[i], current)) {
			next = i + 1;
		}
	}
	bool ok = theme_load(&theme, names.items[next], err);

	buf_append(output, (const char *)&theme, sizeof theme);
	return ok;
}

static void next_theme(struct app *app)
{
	SCOPED(task_fini) struct task task = {0};
	struct theme theme = app->theme;
	struct error err;

	task_start(&task, load_next_theme, app->theme.name.text, INT32_MAX);
	task_wait(&task, TASK_LONGEST_WAIT_MS);
	if (task.output.length == sizeof theme) {
		memcpy(&theme, task.output.data, sizeof theme);
	}
	if (task_succeeded(&task, "your themes", &err)) {
		app->theme = theme;
		draw_use_theme(&theme);
		app_notify(app, TONE_PLAIN,
			   "To keep this theme, put 'theme: %s' in ~/.config/berth/config.yaml.",
			   theme.name.text);
	} else {
		app->theme.name = theme.name; /* so that the next press gets past it */
		app_notify(app, TONE_BAD, "%s", err.text);
	}
}

static void handle_anywhere(struct app *app, const struct event *event, unsigned sources)
{
	switch (event->action) {
	case DO_QUIT:
		app->quit = true;
		break;
	case DO_SUSPEND:
		terminal_suspend();
		break;
	case DO_REDRAW:
		terminal_resize();
		break;
	case DO_HELP:
		app->helping = true;
		app->help_scroll = 0;
		break;
	case DO_REFRESH:
		cluster_expire(app->cluster, sources);
		break;
	case DO_THEME:
		next_theme(app);
		break;
	case DO_SITES:
		sites_show(app);
		break;
	case DO_NEW:
		compose_begin(app);
		break;
	case DO_NEXT:
	case DO_PREVIOUS:
		app->tab = (app->tab + (event->action == DO_NEXT ? 1 : NUMBERED_TABS - 1)) %
			   NUMBERED_TABS;
		break;
	default:
		if (event->kind == EVENT_KEY && event->text[0] >= '1' &&
		    event->text[0] < '1' + NUMBERED_TABS) {
			app->tab = (enum tab)(event->text[0] - '1');
		}
	}
}

static void handle(struct app *app, struct event *event)
{
	unsigned sources = update_view(app);
	const struct view *view = views[app_shown(app)];

	cluster_note_activity(app->cluster);
	app_keep_active(app);
	if (event->kind == EVENT_CLICK && !translate_click(app, event)) {
		return;
	}
	if (app->helping) {
		app->helping = scroll_handle(&app->help_scroll, event);
		app->quit = event->action == DO_QUIT && !*event->text; /* q only closes the help */
	} else if (frame_offers_demo(app) &&
		   (event->action == DO_OPEN || event->action == DO_YES)) {
		switch_to_demo(app);
	} else if (frame_offers_demo(app) ||
		   !view->handle(app, app->states[app_shown(app)], event)) {
		handle_anywhere(app, event, sources);
	}
}

static void tick(struct app *app)
{
	for (enum tab tab = 0; tab < TAB_COUNT; tab++) {
		if (views[tab]->tick) {
			view_caches_drop_stale(app);
			views[tab]->tick(app, app->states[tab]);
		}
	}
}

/* The user's jobs are read and shown before other work competes with them. */
static bool is_opening(const struct app *app)
{
	return clock_steady_ms() < app->opening_until_ms;
}

static unsigned sources_to_poll(struct app *app)
{
	unsigned sources = update_view(app);

	if (is_opening(app) && sources & WANT(SOURCE_MY_JOBS)) {
		return WANT(SOURCE_MY_JOBS);
	}
	return sources | app->quiet;
}

/* True if there was any. */
static bool take_input(struct app *app, struct input *input)
{
	bool any = signals_take_resize();
	struct event event;

	if (any) {
		terminal_resize();
	}
	while (!app->quit && input_next(input, is_typing(app), &event)) {
		enum tab tab = app->tab;
		int64_t notice_until_ms = app->notice_until_ms;

		any = true;
		handle(app, &event);
		if (app->destination) {
			switch_to_destination(app);
		}
		if (app->tab != tab) { /* only what is shown takes memory */
			view_caches_drop_all(app);
		}
		/* A notice stays on its screen, unless this very event gave it. */
		if (app->tab != tab && app->notice_until_ms == notice_until_ms) {
			app->notice_until_ms = 0;
		}
	}
	return any;
}

/* Returns how long the next frame can wait. */
static int64_t show_frame(struct app *app)
{
	struct source_status jobs = cluster_source_status(app->cluster, SOURCE_MY_JOBS);
	bool opening = is_opening(app);
	/* New data and keys wake the loop; a tick only updates the ages, and ends a notice. */
	bool resting = clock_steady_ms() >= max64(app->active_until_ms, app->notice_until_ms);

	frame_draw(app, update_view(app), is_typing(app));
	if (opening && (jobs.has_data || jobs.error)) {
		app->opening_until_ms = 0;
		return 0;
	}
	if (opening) {
		return app->opening_until_ms - clock_steady_ms();
	}
	return resting ? RESTING_TICK_MS : TICK_MS;
}

/* Each frame shows what the cache or the last poll gave; nothing here waits for a child. */
static void run(struct app *app, bool or_demo)
{
	struct input input;
	int64_t wait_ms = 0, drawn_ms = 0;
	uint64_t drawn = 0;

	input_init(&input);
	app_keep_active(app);
	while (!app->quit && !signals_quit()) {
		bool had_work = app->has_work;
		enum wake_reason woke = cluster_wait(app->cluster, sources_to_poll(app),
						     STDIN_FILENO, had_work ? 0 : wait_ms);

		if (woke == WOKE_FOR_HANGUP) {
			break;
		}
		bool changed = take_input(app, &input);

		if (or_demo && !app->quit && cluster_scheduler_error(app->cluster)) {
			switch_to_demo(app);
		}
		if (app->quit) {
			break;
		}
		app->has_work = false;
		if (!is_opening(app)) {
			tick(app);
		}
		changed = changed || (had_work && !app->has_work);
		cluster_poll(app->cluster, sources_to_poll(app));
		/* A long reply comes in many pieces, none of which changes the screen. */
		wait_ms = drawn_ms + FRAME_MS - clock_steady_ms();
		if (changed || wait_ms <= 0 || drawn != cluster_generation(app->cluster)) {
			drawn = cluster_generation(app->cluster);
			wait_ms = show_frame(app);
			drawn_ms = clock_steady_ms();
		}
		arena_fini(&app->frame);
	}
	input_fini(&input);
}

static bool load_keys_and_theme(struct app *app, const struct dashboard_options *options,
				struct error *err)
{
	struct document *config = options->config;

	config->err = err;
	const char *configured = document_text(config, config->root, "theme");

	return keymap_load(config) &&
	       theme_load(&app->theme, theme_choose(options->theme, configured), err);
}

/* The scheduler is asked first, so that it works while the terminal is set up. */
static bool open_terminal(struct app *app)
{
	if (is_opening(app)) {
		cluster_poll(app->cluster, WANT(SOURCE_MY_JOBS));
	}
	if (!terminal_open(&app->exit_message)) {
		return false;
	}
	draw_use_theme(&app->theme);
	return true;
}

int dashboard_run(const struct dashboard_options *options, struct error *err)
{
	struct app app = {.origin = options->cluster};
	int code = EXIT_USAGE;

	signals_catch();
	if (load_keys_and_theme(&app, options, &app.exit_message) &&
	    open_cluster(&app, options->cluster, &app.exit_message) &&
	    (!options->script || compose_open_script(&app, options->script, &app.exit_message)) &&
	    open_terminal(&app)) {
		if (options->draft) {
			compose_open_draft(&app, options->draft);
		} else if (options->compose && !options->script) {
			compose_begin(&app);
		}
		run(&app, options->or_demo);
		terminal_release();
		code = 0;
	}
	close_cluster(&app);
	signals_release();
	arena_fini(&app.frame);
	buf_fini(&app.notice);
	*err = app.exit_message;
	return code;
}
