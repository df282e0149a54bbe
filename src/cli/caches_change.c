/* berth caches --apply and --undo: show the plan, ask, and carry it out. */
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/storage.h"
#include "storage/home_usage.h"

#include <stdlib.h>
#include <string.h>

/* berth's lines in TEXT that OTHER lacks, without their marks and but for its comments. */
static struct words lines_only_in(struct arena *arena, const char *text, const char *other)
{
	struct words lines = words_split(arena, text, "\r\n"), only = {0};
	struct words others = words_split(arena, other, "\r\n");

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i], *mark = strstr(line, DOTFILE_MARK);
		bool is_comment = *text_or(text_after(line, DOTFILE_BYTE_ORDER_MARK), line) == '#';

		if (mark && !is_comment && !words_contain(others, line)) {
			words_add_unique(&only, arena,
					 arena_strndup(arena, line, (size_t)(mark - line)));
		}
	}
	return only;
}

static void describe_dotfile(struct words *steps, struct arena *arena, const struct dotfile *file,
			     struct words *last_added)
{
	const char *path = cache_path_shown(arena, file->path);
	struct words added = lines_only_in(arena, file->wanted, file->text);
	struct words removed = lines_only_in(arena, file->text, file->wanted);

	if (!added.count) {
		words_add(steps, arena,
			  arena_printf(arena,
				       file->wanted ? "Take %s of berth's out of %s."
						    : "Take %s of berth's away, and %s with them.",
				       format_counted((int64_t)removed.count, "line").text, path));
	} else if (text_equal(words_join(arena, added, "\n"),
			      words_join(arena, *last_added, "\n"))) {
		words_add(steps, arena, arena_printf(arena, "Add the same to %s.", path));
	} else {
		words_add(steps, arena,
			  arena_printf(arena, "Add to %s%s:\n    %s", path,
				       file->own.count ? ", after a backup" : "",
				       words_join(arena, added, "\n    ")));
	}
	*last_added = added;
}

static const char *describe_move(const struct move *move, bool undoing, struct arena *arena)
{
	const char *from = cache_path_shown(arena, move->from),
		   *to = cache_path_shown(arena, move->to);
	struct buf text = {0};

	if (!move->files) {
		return undoing ? NULL : arena_printf(arena, "Make %s a link to %s.", from, to);
	}
	buf_printf(&text, "Move %s in %s from %s to %s%s.", format_bytes(move->bytes).text,
		   format_counted(move->files, "file").text, from, to,
		   undoing ? "" : ", and leave a link");
	if (move->shared_bytes) {
		buf_printf(&text,
			   undoing ? " That takes %s: the rest is in home already."
				   : " That frees %s: the rest has hard links elsewhere, as in "
				     "environments.",
			   format_bytes(move->bytes - move->shared_bytes).text);
	}
	return buf_finish(&text, arena);
}

static void describe_moves(struct words *steps, const struct cache_plan *plan)
{
	struct arena *arena = plan->survey->arena;

	for (size_t i = 0; i < plan->merge_count; i++) {
		words_add(steps, arena, describe_move(&plan->merges[i], false, arena));
	}
	for (size_t i = 0; i < plan->move_count; i++) {
		const char *step = describe_move(&plan->moves[i], plan->undoing, arena);

		if (step) {
			words_add(steps, arena, step);
		}
	}
	for (size_t i = 0; i < plan->link_count; i++) {
		words_add(steps, arena,
			  arena_printf(arena, "Leave %s where it is, with a link to it at %s.",
				       cache_path_shown(arena, plan->links[i].target),
				       cache_path_shown(arena, plan->links[i].path)));
	}
}

static struct words describe(const struct cache_plan *plan)
{
	struct arena *arena = plan->survey->arena;
	struct words steps = {0}, names = {0}, last_added = {0};

	for (size_t i = 0; i < plan->directories.count; i++) {
		words_add(&names, arena, strrchr(plan->directories.items[i], '/') + 1);
	}
	if (names.count) {
		words_add(&steps, arena,
			  plan->undoing
				  ? "Remove the directories that berth made, if they are empty."
				  : arena_printf(arena, "In %s, make %s.",
						 cache_path_shown(arena, plan->root),
						 words_phrase(arena, names, "and")));
	}
	describe_moves(&steps, plan);
	for (enum dotfile_id id = 0; id < DOT_COUNT; id++) {
		if (plan_changes(&plan->survey->dotfiles[id])) {
			describe_dotfile(&steps, arena, &plan->survey->dotfiles[id], &last_added);
		}
	}
	return steps;
}

static void preview(struct invocation *call, const struct cache_plan *plan, struct words steps)
{
	FILE *to = call->json ? stderr : stdout;

	for (size_t i = 0; i < steps.count; i++) {
		struct words lines = words_split(&call->arena, steps.items[i], "\n");

		say_wrapped(to, TONE_STRONG, 0, lines.items[0]);
		for (size_t j = 1; j < lines.count; j++) {
			say(to, TONE_PLAIN, "%s", lines.items[j]);
		}
	}
	for (size_t i = 0; i < plan->notes.count; i++) {
		say_wrapped(to, TONE_WARNING, 0, plan->notes.items[i]);
	}
	fflush(to);
}

/* Without --move, what the caches hold is only mentioned. */
static void leave_contents(struct cache_plan *plan)
{
	int64_t bytes = 0;

	for (size_t i = 0; i < plan->move_count; i++) {
		bytes += plan->moves[i].files ? plan->moves[i].bytes : 0;
	}
	if (bytes) {
		plan_add_note(plan,
			      "The %s in the caches now stays in home; --move takes it along.",
			      format_bytes(bytes).text);
	}
	plan->move_count = 0;
}

static void note_consequences(struct cache_plan *plan)
{
	if (plan_is_empty(plan) || !plan->root) {
		return;
	}
	const char *root = cache_path_shown(plan->survey->arena, plan->root);

	if (plan->undoing) {
		plan_add_note(
			plan,
			"Jobs that you have sent since --apply, and shells that are open, still "
			"look in %s: let those jobs end first. What has been put there since "
			"--apply stays there.",
			root);
	} else {
		plan_add_note(
			plan,
			"Files in %s may be purged: most sites remove old files from scratch, "
			"and back none up. A cache is then fetched again, but a conda "
			"environment made there must be made again.",
			root);
	}
}

static void show_move(const struct move_tally *tally)
{
	show_progress(label_printf("Moving: %s", format_bytes(tally->moved_bytes).text).text);
}

static void explain_failure(struct invocation *call, const struct cache_plan *plan,
			    const struct move_tally *tally, const char *why)
{
	complain("%s", why);
	if (!plan->undoing && tally->moved) {
		complain("what was moved is still found at its old place, through a link");
	}
	if (plan->undoing && plan->root) {
		complain("nothing is lost; when that is fixed, 'berth caches --undo --to %s' does "
			 "the rest",
			 plan->root);
	} else {
		complain("nothing is lost; when that is fixed, run this again%s",
			 option(call, "move") || plan->undoing
				 ? ""
				 : "; --move makes room in a full home");
	}
}

static enum exit_code carry_out(struct invocation *call, struct cache_plan *plan,
				struct move_tally *tally)
{
	struct error err;
	bool ok = plan_carry_out(plan, tally, &err);

	show_progress(NULL);
	if (plan->move_count) {
		tally_keep(call->cluster, TALLY_HOME, UNKNOWN, UNKNOWN);
		tally_keep(call->cluster, TALLY_CACHES, UNKNOWN, UNKNOWN);
	}
	if (!ok) {
		explain_failure(call, plan, tally, err.text);
		return EXIT_BAD_NEWS;
	}
	if (tally->left) {
		complain("%s stayed: each differs from one of its name at the other end, is in "
			 "use, or cannot be read",
			 format_counted(tally->left, "file").text);
	}
	if (!call->json) {
		say(stdout, TONE_GOOD, "Done. It holds in each new shell%s.",
		    plan->undoing ? " after you log in again"
		    : strstr(text_or(getenv("SHELL"), "bash"), "bash")
			    ? "; in this one, run: source ~/.bashrc"
			    : "");
	}
	return EXIT_WELL;
}

enum exit_code run_cache_change(struct invocation *call, struct survey *survey, const char *root)
{
	bool undoing = option(call, "undo") != NULL;
	struct move_tally tally = {.progress = show_move};
	struct cache_plan plan;
	struct error err;
	enum exit_code code = EXIT_WELL;

	if (!(undoing ? plan_undo : plan_apply)(&plan, survey, root, &err)) {
		complain("%s", err.text);
		return EXIT_USAGE;
	}
	if (!undoing && !option(call, "move")) {
		leave_contents(&plan);
	}
	note_consequences(&plan);

	struct words steps = describe(&plan);

	preview(call, &plan, steps);
	if (plan_is_empty(&plan)) {
		say(call->json ? stderr : stdout, TONE_GOOD,
		    undoing ? "There is nothing to undo." : "All is set already.");
	} else if (option(call, "yes") || confirm("Go ahead?")) {
		code = carry_out(call, &plan, &tally);
	} else {
		complain("nothing was changed; --yes goes ahead without asking");
		code = EXIT_USAGE;
	}
	if (call->json) {
		report_begin(call);
		report_member("steps", words_json(steps));
		report_member("notes", words_json(plan.notes));
		report_member("done", json_boolean(code == EXIT_WELL));
		report_member("files_moved", amount_json(tally.moved));
		report_member("files_left", amount_json(tally.left));
		report_end();
	}
	return code;
}
