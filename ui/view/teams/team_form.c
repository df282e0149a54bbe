#include "ui/view/teams/teams.h"

#include "base/text.h"
#include "run/task.h"
#include "session/spans.h"
#include "ui/widget/sheet.h"

enum { FORM_WIDTH = 72, LABEL_WIDTH = 10, REMARK_LINES = 3 };

static const struct {
	const char *label, *if_empty, *help;
} fields[TEAM_FIELD_COUNT] = {
	{"Name", "", "What the team is called."},
	{"Members", "(everyone in the account)", "Their user names, with commas or blanks."},
	{"Account", "(any)", "Only the jobs in this account count."},
	{"Since", "", "The day from which their jobs count, as 2026-09-01."},
	{"Until", "(no end)", "The first day after their term, as 2026-12-19."},
	{"Budget", "(none)", "The SUs that they should stay under, as 9000."},
	{"Storage", "(none)", "The limit for their files, as 400G."},
};

static void focus_on(struct team_form *form, enum team_field field)
{
	form->focus = field;
	form->line = line_start(&form->values[field], false);
}

/* Another name would make another team. */
static enum team_field first_field(const struct team_form *form)
{
	return form->is_new ? TEAM_NAME : TEAM_MEMBERS;
}

void team_form_fini(struct team_form *form)
{
	for (enum team_field field = 0; field < TEAM_FIELD_COUNT; field++) {
		buf_fini(&form->values[field]);
	}
	buf_fini(&form->doubted_account);
	*form = (struct team_form){0};
}

void team_form_open(struct app *app, struct team_form *form, const struct team *team)
{
	team_form_fini(form);
	form->is_open = true;
	form->is_new = !team;
	for (enum team_field field = 0; team && field < TEAM_FIELD_COUNT; field++) {
		buf_add(&form->values[field], team_edit_text(team, field, &app->frame));
	}
	buf_add(&form->doubted_account, buf_text(&form->values[TEAM_ACCOUNT]));
	focus_on(form, first_field(form));
}

static const char *placeholder(struct app *app, enum team_field field)
{
	const char *usual =
		team_edit_text(&cluster_profile(app->cluster)->teams.usual, field, &app->frame);

	return *usual ? arena_printf(&app->frame, "(%s, the site's limit)", usual)
		      : fields[field].if_empty;
}

void team_form_draw(struct app *app, struct team_form *form, struct rect screen,
		    struct hints *hints)
{
	struct rect panel = dialog_space(screen, min_int(FORM_WIDTH, screen.w),
					 TEAM_FIELD_COUNT + REMARK_LINES + 3);
	struct rect rect = draw_panel(panel, TONE_ACCENT, form->is_new ? "New team" : "Edit team");

	for (enum team_field field = 0; field < TEAM_FIELD_COUNT; field++) {
		const struct buf *text = &form->values[field];

		form->spots[field] = take_top(&rect, 1);
		struct pen pen = pen_at(form->spots[field], 0);

		line_draw_field(field == form->focus ? &form->line : NULL, text, &pen,
				fields[field].label, LABEL_WIDTH);
		pen_put(&pen, TONE_MUTED, text->length ? "" : placeholder(app, field));
	}
	take_top(&rect, 1);
	draw_wrapped(&rect, *form->fault.text ? TONE_BAD : TONE_MUTED,
		     *form->fault.text ? arena_printf(&app->frame, "! %s", form->fault.text)
				       : fields[form->focus].help);
	hints_add(hints, DO_OPEN, "save");
	hints_add(hints, DO_NEXT, "next field");
	hints_add(hints, DO_BACK, "cancel");
}

/* On failure, *FAULT is the field to change. */
static bool read_team(struct app *app, struct team_form *form, struct team *team,
		      enum team_field *fault, struct error *err)
{
	const struct team_list *teams = &cluster_profile(app->cluster)->teams;
	struct arena *arena = &app->frame;
	const char *name = arena_strdup(arena, buf_text(&form->values[TEAM_NAME]));

	*team = team_edit_start(teams, form->is_new ? NULL : name);
	for (*fault = first_field(form); *fault < TEAM_FIELD_COUNT; ++*fault) {
		const char *text = text_trim(arena_strdup(arena, buf_text(&form->values[*fault])));

		if (!team_edit_set(team, *fault,
				   text_or(text, team_edit_text(&teams->usual, *fault, arena)),
				   arena, err)) {
			return false;
		}
	}
	*fault = TEAM_NAME;
	if (form->is_new && teams_find(teams, team->name)) {
		return error_set(err, "there is a team of that name already");
	}
	*fault = TEAM_ACCOUNT;
	if (team->account && !text_equal(team->account, form->doubted_account.data) &&
	    team_edit_check_account(app->cluster, team->account, arena, err) == ACCOUNT_MISSPELT) {
		buf_set(&form->doubted_account, team->account);
		return error_set(err, "%s If not, save again.", arena_strdup(arena, err->text));
	}
	return team_edit_is_whole(team, fault, err);
}

struct team_to_save {
	const struct cluster *cluster;
	struct team team;
};

/* One who has left the site since may stay in the team, whose total has their jobs. */
static struct words added_members(const struct team_to_save *order, struct arena *arena)
{
	const struct team *old =
		teams_find(&cluster_profile(order->cluster)->teams, order->team.name);
	struct words added = {0};

	for (size_t i = 0; i < order->team.members.count; i++) {
		if (!old || !words_contain(old->members, order->team.members.items[i])) {
			words_add(&added, arena, order->team.members.items[i]);
		}
	}
	return added;
}

/* A task_work, which outputs the team's file; or, for a fault in the members, a line end. */
static bool check_and_save(const void *argument, struct buf *output, struct error *err)
{
	struct team_to_save order = *(const struct team_to_save *)argument;
	SCOPED(arena_fini) struct arena arena = {0};
	struct team_list teams = {0};
	bool has_members =
		team_edit_check_members(order.cluster, added_members(&order, &arena), err);
	bool is_saved =
		has_members &&
		team_edit_save(order.cluster, &teams,
			       &(struct team_list){.items = &order.team, .count = 1}, &arena, err);

	if (is_saved || !has_members) {
		buf_add(output, is_saved ? teams.items->file : "\n");
	}
	return is_saved;
}

static const char *save(struct app *app, struct team_form *form)
{
	struct team_to_save order = {.cluster = app->cluster};
	SCOPED(task_fini) struct task task = {0};
	enum team_field fault;
	struct error err;

	if (!read_team(app, form, &order.team, &fault, &err)) {
		focus_on(form, fault);
		form->fault = err;
		return NULL;
	}
	task_start(&task, check_and_save, &order, INT32_MAX);
	task_wait(&task, TASK_LONGEST_WAIT_MS);
	if (task_succeeded(&task, "your home directory or the list of users", &err)) {
		order.team.file = buf_text(&task.output);
		cluster_put_team(app->cluster, &order.team);
		app_notify(app, TONE_GOOD,
			   "Saved in %s. Members install it with 'berth site add FILE'.",
			   order.team.file);
		team_form_fini(form);
	} else {
		focus_on(form, task.output.length ? TEAM_MEMBERS : form->focus);
		form->fault = err;
	}
	return form->is_open ? NULL : order.team.name;
}

static void move_focus(struct team_form *form, const struct event *event)
{
	enum team_field first = first_field(form);
	unsigned count = TEAM_FIELD_COUNT - first;
	bool goes_down = event->action == DO_NEXT || event->action == DO_DOWN;

	focus_on(form, first + (form->focus - first + (goes_down ? 1 : count - 1)) % count);
}

bool team_form_handle(struct app *app, struct team_form *form, const struct event *event,
		      const char **saved)
{
	enum key_action action = event->action;

	*saved = NULL;
	form->fault.text[0] = '\0';
	if (event->kind == EVENT_CLICK) {
		for (enum team_field field = first_field(form); field < TEAM_FIELD_COUNT; field++) {
			if (rect_holds(form->spots[field], event->x, event->y)) {
				focus_on(form, field);
			}
		}
	} else if (action == DO_OPEN || action == DO_SAVE) {
		*saved = save(app, form);
	} else if (action == DO_BACK) {
		team_form_fini(form);
	} else if (action == DO_NEXT || action == DO_PREVIOUS || action == DO_UP ||
		   action == DO_DOWN) {
		move_focus(form, event);
	} else {
		return line_handle(&form->line, &form->values[form->focus], event);
	}
	return true;
}
