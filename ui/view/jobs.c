/* The queue: mine, my team's or everyone's. */
#include "base/text.h"
#include "ui/view/job_list.h"
#include "ui/widget/line.h"

enum { DETAIL_WIDTH = 46 };

struct jobs {
	struct memo memo;
	struct job_choice choice;
	struct arena unfolded; /* holds the choice's list of them */
	struct filter_box filter;
	struct job_rows rows;
	struct list list;
	bool details_toggled; /* from the usual: shown on a wide screen, hidden on a narrow one */
	bool wide;
};

static unsigned update(struct app *app, void *state)
{
	struct jobs *self = state;

	if (memo_renew(&self->memo, app->cluster)) {
		self->choice.fold = true;
		self->choice.filter = buf_text(&self->filter.text);
		self->rows = jobs_choose(app->cluster, &self->choice, &self->memo.arena);
		job_list_recall(&self->list, &self->rows);
	}
	jobs_note_age(&self->rows, app->cluster);
	/* Limits give the QOS factor of a job's cost. */
	return jobs_sources(self->choice.whose) |
	       (self->wide != self->details_toggled ? WANT(SOURCE_LIMITS) : 0);
}

static const struct job_row *chosen_row(const struct jobs *self)
{
	return self->list.cursor < self->rows.count ? &self->rows.items[self->list.cursor] : NULL;
}

static bool can_unfold(const struct job_row *row)
{
	return row && row->is_array && tally_total(row->tally) != row->job->tasks;
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	static const char *const names[WHOSE_COUNT] = {"My jobs", "Team's jobs", "All jobs"};
	static const char *const next[WHOSE_COUNT] = {"team's", "everyone's", "mine"};
	struct jobs *self = state;
	const struct job_row *row = chosen_row(self);
	bool sorted = self->choice.order != ORDER_STATE || self->choice.reversed;

	self->wide = rect.w >= WIDE_COLUMNS;
	filter_box_draw(&self->filter, &rect,
			"try: state:pending gpu   user:NAME   queue:NAME   !state:held",
			self->rows.complaint);
	if (row && self->wide != self->details_toggled) {
		struct sheet sheet = job_details(app, &self->rows, row);
		struct rect pane =
			self->wide
				? take_right(&rect, DETAIL_WIDTH)
				: take_bottom(
					  &rect,
					  min_int(max_int(sheet_height(&sheet, rect.w - 4), 10) + 2,
						  rect.h - 5));

		sheet_draw(&sheet, pane, TONE_STRONG,
			   arena_printf(&app->frame, "Job %s", job_row_key(row)), NULL);
	}
	job_list_draw(app, &self->list, &self->rows, rect, names[self->choice.whose],
		      sorted ? label_printf("by %s%s", job_order_names[self->choice.order],
					    self->choice.reversed ? ", reversed" : "")
				       .text
			     : NULL);
	if (self->filter.typing) {
		hint(hints, DO_OPEN, "keep");
		hint(hints, DO_BACK, "clear");
		return;
	}
	if (row) {
		hint(hints, DO_OPEN,
		     !can_unfold(row) ? "details"
		     : row->is_open   ? "fold"
				      : "unfold");
	}
	hint(hints, DO_WHOSE, next[self->choice.whose]);
	hint(hints, DO_FILTER, "filter");
	hint(hints, DO_SORT, "sort");
	hint(hints, DO_NEW, "new job");
	hint(hints, DO_REFRESH, "refresh");
}

static void set_unfolded(struct jobs *self, const char *group, bool open)
{
	struct arena arena = {0};
	struct words groups = {0};

	for (size_t i = 0; i < self->choice.unfolded.count; i++) {
		if (!text_equal(self->choice.unfolded.items[i], group)) {
			words_add(&groups, &arena,
				  arena_strdup(&arena, self->choice.unfolded.items[i]));
		}
	}
	if (open) {
		words_add(&groups, &arena, arena_strdup(&arena, group));
	}
	arena_fini(&self->unfolded);
	self->unfolded = arena;
	self->choice.unfolded = groups;
	buf_clear(&self->list.key);
	buf_add(&self->list.key, group);
	self->memo.valid = false;
}

static bool handle_choice(struct jobs *self, enum command_key action)
{
	if (action == DO_WHOSE) {
		self->choice.whose = (self->choice.whose + 1) % WHOSE_COUNT;
	} else if (action == DO_SORT) {
		self->choice.order = (self->choice.order + 1) % ORDER_COUNT;
	} else if (action == DO_REVERSE) {
		self->choice.reversed = !self->choice.reversed;
	} else {
		return false;
	}
	return true;
}

static bool handle(struct app *app, void *state, const struct event *event)
{
	struct jobs *self = state;
	enum command_key action = event->action;

	(void)app;
	if (action == DO_BACK && !self->filter.typing && !self->wide && self->details_toggled) {
		self->details_toggled = false;
		return true;
	}
	if (filter_box_handle(&self->filter, event) || handle_choice(self, action)) {
		self->memo.valid = false;
		self->list.cursor = self->list.key.length ? self->list.cursor : 0;
		return true;
	}
	enum list_result result = job_list_handle(&self->list, &self->rows, event);
	const struct job_row *row = chosen_row(self);

	if (can_unfold(row) && (result == LIST_OPENED || action == DO_FOLD || action == DO_RIGHT)) {
		set_unfolded(self, row->job->group, action == DO_RIGHT || !row->is_open);
	} else if (row && row->job->group && (action == DO_LEFT || action == DO_FOLD)) {
		set_unfolded(self, row->job->group, false);
	} else if (result == LIST_OPENED) {
		self->details_toggled = !self->details_toggled;
	}
	return result != LIST_IGNORED;
}

void jobs_show(struct app *app, const char *key, bool details)
{
	struct jobs *self = app->states[TAB_JOBS];

	app->tab = TAB_JOBS;
	self->choice.whose = WHOSE_MINE;
	self->wide = draw_screen().w >= WIDE_COLUMNS;
	self->details_toggled = details && !self->wide;
	self->memo.valid = self->filter.typing = false;
	buf_clear(&self->filter.text);
	buf_clear(&self->list.key);
	buf_add(&self->list.key, key);
	update(app, self);
}

static bool typing(const void *state)
{
	return ((const struct jobs *)state)->filter.typing;
}

static void fini(struct app *app, void *state)
{
	struct jobs *self = state;

	(void)app;
	arena_fini(&self->memo.arena);
	arena_fini(&self->unfolded);
	buf_fini(&self->filter.text);
	list_fini(&self->list);
}

const struct view jobs_view = {
	.title = "Jobs",
	.help = "Enter\tshow or hide the details; on an array, unfold it\n"
		"Space\tfold or unfold an array; also Left and Right\n"
		"a\tyour jobs, your team's, or everyone's\n"
		"s, S\tsort by the next column; reverse the order\n"
		"/\tfilter by words, or by state: user: queue: account: qos: name: node: reason: "
		"gpu: id:. "
		"A comma means or, and ! means not, as in 'state:pending,held gpu !user:bob'. Esc "
		"clears it.",
	.state_size = sizeof(struct jobs),
	.update = update,
	.draw = draw,
	.handle = handle,
	.typing = typing,
	.fini = fini,
};
