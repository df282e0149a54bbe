/* How to reach a job's notebook. It has no border, so that its lines can be copied as they are. */
#include "jobs/connect.h"

#include "base/text.h"
#include "run/signals.h"
#include "session/multi_cluster.h"
#include "ui/app.h"
#include "ui/terminal.h"

#include <stdio.h>
#include <termios.h>
#include <unistd.h>

void connect_show(struct app *app, const char *id, bool expects_server)
{
	struct connect *self = app->states[TAB_CONNECT];
	const char *cluster = job_id_cluster(id);

	if (cluster && !text_equal_nocase(cluster, cluster_name(app->cluster))) {
		return; /* it is not the job that has that id here */
	}
	id = arena_strdup(&app->frame, job_id_alone(id, &app->frame)); /* it may be SELF's own */
	connect_fini(self);
	connect_start(self, app->cluster, id, expects_server);
	app->tab = TAB_CONNECT;
}

static unsigned update(struct app *app, void *state)
{
	(void)app;
	return ((const struct connect *)state)->state < CONNECT_READY ? WANT(SOURCE_MY_JOBS) : 0;
}

static void tick(struct app *app, void *state)
{
	struct connect *self = state;

	if (!self->id || self->state >= CONNECT_READY) {
		return;
	}
	if (connect_advance(self, app->cluster) && app->tab != TAB_CONNECT) {
		app_notify(app, self->url ? TONE_GOOD : TONE_WARNING, "%s%s", self->news.text,
			   self->url ? keymap_fill(&app->frame,
						   " In Jobs, {connect} shows how to reach it.")
				     : "");
	} else if (app->tab == TAB_CONNECT) {
		app_keep_active(app);
	}
}

/* All of TEXT. A command goes on after a backslash, so that a shell takes the lines as one. */
static void draw_whole(struct app *app, struct rect *rect, const char *text, bool is_command)
{
	for (const char *at = text; *at && rect->h > 0 && rect->w > 1;) {
		bool goes_on = is_command && at[text_prefix(at, rect->w)];
		size_t length = text_prefix(at, rect->w - goes_on);

		struct pen pen = pen_at(take_top(rect, 1), 0);

		pen_put(&pen, TONE_STRONG, arena_strndup(&app->frame, at, length));
		pen_put(&pen, TONE_MUTED, goes_on ? "\\" : "");
		at += length;
	}
}

static void draw_step(struct app *app, struct rect *rect, const char *words, const char *line,
		      bool is_command)
{
	take_top(rect, 1);
	draw_wrapped(rect, TONE_PLAIN, words);
	draw_whole(app, rect, line, is_command);
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	const struct connect *self = state;
	bool waits = self->state < CONNECT_READY;

	hints_add(hints, DO_BACK, "jobs");
	take_top(&rect, 1);
	draw_wrapped(&rect,
		     waits	     ? TONE_PLAIN
		     : self->answers ? TONE_GOOD
				     : TONE_WARNING,
		     self->news.text);
	if (waits) {
		take_top(&rect, 1);
		draw_wrapped(&rect, TONE_MUTED,
			     keymap_fill(&app->frame, "The way to its server appears here. You can "
						      "leave: in Jobs, {connect} comes back."));
	} else if (self->has_tunnel) {
		draw_step(app, &rect, CONNECT_TUNNEL_WORDS, self->url, false);
		draw_step(app, &rect, CONNECT_ELSEWHERE_WORDS, self->ssh, true);
	} else if (self->url) {
		draw_step(app, &rect, CONNECT_SSH_WORDS, self->ssh, true);
		draw_step(app, &rect, CONNECT_URL_WORDS, self->url, false);
	}
	hints_add_if(hints, self->url, DO_OPEN, "as plain text, to copy");
}

/* Outside the dashboard the mouse selects text, and a long line is copied as one. */
static void print_plainly(const struct connect *self)
{
	SCOPED(buf_fini) struct buf lines = {0};

	text_clean(&lines, self->ssh);
	buf_add(&lines, "\n\n");
	text_clean(&lines, self->url);
	terminal_release();
	printf("\n%s\n\nEnter returns to berth.\n", buf_text(&lines));
	fflush(stdout);
	while (!signals_quit() && children_wait(STDIN_FILENO, INT32_MAX) == WOKE_OTHERWISE) {
	}
	tcflush(STDIN_FILENO, TCIFLUSH);
	terminal_reclaim();
}

static bool handle(struct app *app, void *state, const struct event *event)
{
	const struct connect *self = state;

	if (event->action == DO_BACK) {
		jobs_show(app, self->id, false);
	} else if (event->action == DO_OPEN && self->url) {
		print_plainly(self);
	} else if (event->action == DO_REFRESH && self->id) {
		connect_show(app, self->id, self->expects_server);
	} else {
		return false;
	}
	return true;
}

static void fini(struct app *app, void *state)
{
	(void)app;
	connect_fini(state);
}

const struct view connect_view = {
	.title = "Connect",
	.help = "How to reach a job's notebook or other server. Anyone who has the URL can run "
		"commands as you, so keep it to yourself.\n"
		"{open}\tprint the command and the URL as plain text, to copy\n"
		"{refresh}\tlook for the server again\n"
		"{back}\tback to Jobs",
	.state_size = sizeof(struct connect),
	.update = update,
	.draw = draw,
	.handle = handle,
	.tick = tick,
	.fini = fini,
};
