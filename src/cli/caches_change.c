/* berth caches --apply and --undo: show the plan, ask, and carry it out. */
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/storage.h"
#include "storage/home_usage.h"

#include <stdlib.h>
#include <string.h>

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

static void show_move(const struct move_totals *totals)
{
	show_progress(label_printf("Moving: %s", format_bytes(totals->moved_bytes).text).text);
}

static void explain_failure(struct invocation *call, const struct cache_plan *plan,
			    const struct move_totals *totals, const char *why)
{
	complain("%s", why);
	if (!plan->undoing && totals->moved) {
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

static enum exit_code execute(struct invocation *call, struct cache_plan *plan,
			      struct move_totals *totals)
{
	struct error err;
	bool ok = plan_execute(plan, totals, &err);

	show_progress(NULL);
	if (plan->move_count) {
		home_usage_save(call->cluster, HOME_USAGE_ALL, UNKNOWN, UNKNOWN);
		home_usage_save(call->cluster, HOME_USAGE_CACHES, UNKNOWN, UNKNOWN);
	}
	if (!ok) {
		explain_failure(call, plan, totals, err.text);
		return EXIT_BAD_NEWS;
	}
	if (totals->left) {
		complain("%s stayed: each differs from a file of that name at the destination, is "
			 "in "
			 "use, or cannot be read",
			 format_counted(totals->left, "file").text);
	}
	if (!call->json) {
		say(stdout, TONE_GOOD, "Done. It applies in each new shell%s.",
		    plan->undoing ? " after you log in again"
		    : strstr(text_or(getenv("SHELL"), "bash"), "bash")
			    ? "; in this one, run: source ~/.bashrc"
			    : "");
	}
	return EXIT_WELL;
}

enum exit_code run_cache_change(struct invocation *call, struct cache_setup *setup,
				const char *root)
{
	bool undoing = option(call, "undo") != NULL;
	struct move_totals totals = {.progress = show_move};
	struct cache_plan plan;
	struct error err;
	enum exit_code code = EXIT_WELL;

	if (!(undoing ? plan_undo : plan_apply)(&plan, setup, root, &err)) {
		complain("%s", err.text);
		return EXIT_USAGE;
	}
	if (!undoing && !option(call, "move")) {
		plan_leave_contents(&plan);
	}
	plan_note_consequences(&plan);

	struct words steps = plan_describe(&plan);

	preview(call, &plan, steps);
	if (plan_is_empty(&plan)) {
		say(call->json ? stderr : stdout, TONE_GOOD,
		    undoing ? "There is nothing to undo." : "Everything is already set up.");
	} else if (option(call, "yes") || confirm("Continue?")) {
		code = execute(call, &plan, &totals);
	} else {
		complain("nothing was changed; --yes continues without asking");
		code = EXIT_USAGE;
	}
	if (call->json) {
		report_begin(call);
		report_member("steps", words_json(steps));
		report_member("notes", words_json(plan.notes));
		report_member("done", json_boolean(code == EXIT_WELL));
		report_member("files_moved", amount_json(totals.moved));
		report_member("files_left", amount_json(totals.left));
		report_end();
	}
	return code;
}
