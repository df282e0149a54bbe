#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/storage.h"
#include "run/signals.h"
#include "storage/caches/change.h"
#include "storage/caches/sizes.h"
#include "storage/kept_scans.h"

#include <stdlib.h>
#include <string.h>

static const struct option_spec options[] = {
	{"apply", 0, NULL, "send the caches to scratch, after showing the changes"},
	{"move", 0, NULL, "with --apply: also move what is in them now"},
	{"undo", 0, NULL, "put everything back"},
	{"to", 0, "DIRECTORY", "where to put them, if not on scratch"},
	{"yes", 'y', NULL, "do not ask"},
	{"exports", 0, NULL, "print the settings as lines for a job script"},
	{0},
};

static struct scan *scan_or_die(const char *path)
{
	struct scan *scan = scan_with_progress(path, INT32_MAX);

	signals_die_if_asked();
	return scan;
}

static json_t *row_json(const void *rows, size_t index)
{
	const struct cache_row *row = (const struct cache_row *)rows + index;

	return object_of("name", text_json(row->kind->name), "path", text_json(row->path), "exists",
			 json_boolean(row->exists), "in_use", json_boolean(row->in_use), "in_home",
			 json_boolean(row->in_home), "bytes", amount_json(row->bytes), "files",
			 amount_json(row->files));
}

static void print_advice(const struct cache_rows *rows, bool goes_home)
{
	if (rows->freed_bytes) {
		output_wrapf(stdout, TONE_PLAIN, 0,
			     "Caches take %s of home%s. 'berth caches --apply --move' sends them "
			     "to scratch.",
			     format_bytes(rows->freed_bytes).text,
			     rows->shared_bytes ? ", not counting what they share with environments"
						: "");
	} else if (goes_home) {
		output_wrapped(
			stdout, TONE_PLAIN, 0,
			"Moving the caches would free nothing. 'berth caches --apply' keeps new "
			"downloads out of home.");
	}
}

static enum exit_code show(struct invocation *call, const struct cache_setup *setup)
{
	struct cache_rows rows = caches_measure(setup, scan_or_die);
	struct table table = caches_table(&rows);
	bool all_known = true, goes_home = false;

	for (const struct cache_row *row = rows.items; row < rows.items + rows.count; row++) {
		goes_home = goes_home || (row->in_home && row->in_use && !row->kind->stays);
		all_known = all_known && known(row->bytes);
	}
	kept_caches_save(call->cluster, rows.freed_bytes);
	if (call->json) {
		json_out_begin(call);
		json_out_list("caches", true, rows.count, row_json, rows.items);
		json_out_member("movable_bytes",
				amount_json(all_known ? rows.freed_bytes : UNKNOWN));
		json_out_end();
	} else {
		print_table(&table);
		print_advice(&rows, goes_home);
	}
	if (!all_known) {
		output_error("some of the caches could not be read");
	}
	return all_known ? EXIT_OK : EXIT_UNKNOWN;
}

static enum exit_code print_exports(struct invocation *call, const struct cache_setup *setup,
				    const char *root)
{
	struct error err;

	if (!cache_root_check(setup, root, &err)) {
		return output_failure(EXIT_USAGE, "%s; name your scratch with --to", err.text);
	}
	const char *exports = caches_exports(&call->arena, root);

	if (call->json) {
		json_print(call, "exports", words_json(words_split(&call->arena, exports, "\n")));
	} else {
		print_script(exports, strlen(exports));
	}
	return EXIT_OK;
}

static void preview(struct invocation *call, const struct cache_plan *plan, struct words steps)
{
	FILE *to = call->json ? stderr : stdout;

	for (size_t i = 0; i < steps.count; i++) {
		struct words lines = words_split(&call->arena, steps.items[i], "\n");

		output_wrapped(to, TONE_STRONG, 0, lines.items[0]);
		for (size_t j = 1; j < lines.count; j++) {
			output_line(to, TONE_PLAIN, "%s", lines.items[j]);
		}
	}
	output_each(to, TONE_WARNING, 0, plan->notes);
	fflush(to);
}

static void show_move(const struct move_totals *totals)
{
	show_progress(label_printf("Moving: %s", format_bytes(totals->moved_bytes).text).text);
}

static void explain_failure(struct invocation *call, const struct cache_plan *plan,
			    const struct move_totals *totals, const char *why)
{
	output_error("%s", why);
	if (!plan->undoing && totals->moved) {
		output_error("what was moved is still found at its old place, through a link");
	}
	if (plan->undoing && plan->root) {
		output_error(
			"nothing is lost; when that is fixed, 'berth caches --undo --to %s' does "
			"the rest",
			plan->root);
	} else {
		output_error("nothing is lost; when that is fixed, run this again%s",
			     option_value(call, "move") || plan->undoing
				     ? ""
				     : "; --move makes room in a full home");
	}
}

static enum exit_code execute(struct invocation *call, struct cache_plan *plan,
			      struct move_totals *totals)
{
	struct error err;
	bool ok = caches_change(call->cluster, plan, totals, &err);

	show_progress(NULL);
	if (!ok) {
		explain_failure(call, plan, totals, err.text);
		return EXIT_PROBLEM;
	}
	if (totals->left) {
		output_error("%s", caches_left_behind(totals, &call->arena));
	}
	if (!call->json) {
		output_line(stdout, TONE_GOOD, "Done. It applies in each new shell%s.",
			    plan->undoing ? " after you log in again"
			    : strstr(text_or(getenv("SHELL"), "bash"), "bash")
				    ? "; in this one, run: source ~/.bashrc"
				    : "");
	}
	return EXIT_OK;
}

/* --apply and --undo: shows the plan, asks, and carries it out. ROOT may be NULL for the latter. */
static enum exit_code change(struct invocation *call, struct cache_setup *setup, const char *root)
{
	bool undoing = option_value(call, "undo") != NULL;
	struct move_totals totals = {.progress = show_move};
	struct cache_plan plan;
	struct error err;
	enum exit_code code = EXIT_OK;

	if (!(undoing ? plan_undo : plan_apply)(&plan, setup, root, &err)) {
		return output_failure(EXIT_USAGE, "%s", err.text);
	}
	if (!undoing && !option_value(call, "move")) {
		plan_leave_contents(&plan);
	}
	plan_note_consequences(&plan);

	struct words steps = plan_describe(&plan);

	preview(call, &plan, steps);
	if (plan_is_empty(&plan)) {
		output_line(call->json ? stderr : stdout, TONE_GOOD,
			    undoing ? "There is nothing to undo."
				    : "Everything is already set up.");
	} else if (option_value(call, "yes") || output_confirm("Continue?")) {
		code = execute(call, &plan, &totals);
	} else {
		output_error("nothing was changed; --yes continues without asking");
		code = EXIT_USAGE;
	}
	if (call->json) {
		json_print(call, "steps", words_json(steps), "notes", words_json(plan.notes),
			   "done", json_boolean(code == EXIT_OK), "files_moved",
			   amount_json(totals.moved), "files_left", amount_json(totals.left));
	}
	return code;
}

static enum exit_code run(struct invocation *call)
{
	bool applying = option_value(call, "apply"), undoing = option_value(call, "undo"),
	     exporting = option_value(call, "exports");
	struct cache_setup setup;
	struct error err;

	if (applying + undoing + exporting > 1) {
		return usage_error(call, "give only one of --apply, --undo and --exports");
	}
	if (option_value(call, "move") && !applying) {
		return usage_error(call, "--move goes with --apply");
	}
	if (!need_own_disks(call)) {
		return EXIT_USAGE;
	}
	if (!setup_read(&setup, &call->arena, &err)) {
		return output_failure(EXIT_USAGE, "%s", err.text);
	}
	if (!applying && !undoing && !exporting) {
		return show(call, &setup);
	}
	struct words others = {0};
	const char *root = cache_root_choose(&setup, &cluster_profile(call->cluster)->storage,
					     option_value(call, "to"), applying ? &others : NULL);

	if (others.count) {
		output_error("using %s; --to chooses another scratch, such as %s",
			     cache_path_shown(&call->arena, root),
			     words_phrase(&call->arena, others, "or"));
	}
	if (!root && !undoing) {
		return output_failure(EXIT_USAGE,
				      "no scratch directory was found; name yours with --to");
	}
	return exporting ? print_exports(call, &setup, root) : change(call, &setup, root);
}

const struct command caches_command = {
	.name = "caches",
	.summary = "keep conda, Hugging Face and other caches out of home",
	.about = "Shows where the caches of conda, Hugging Face, DeepSpeed, torch, Triton, pip, uv "
		 "and Apptainer are, and how large. --apply sends them to scratch, by editing "
		 "~/.condarc and your shell's start-up files, which it backs up.",
	.examples = "berth caches\twhere are they, and how large?\n"
		    "berth caches --apply --move\tsend them to scratch, with their contents\n"
		    "berth caches --apply --to /work/me --yes\tto that directory, without asking\n"
		    "berth caches --undo\tput everything back",
	.options = options,
	.run = run,
};
