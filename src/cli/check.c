#include "base/diff.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/review.h"

#include <string.h>

static const struct option_spec options[] = {
	{"fix", 0, NULL, "print the script with its errors fixed, and on stderr what changed"},
	{"write", 0, NULL, "apply the automatic fix to the file, keeping FILE.bak"},
	{"choose", 0, "N", "use fix number N: print it, or apply it with --write"},
	{"strict", 0, NULL, "exit 1 for a warning too"},
	{0},
};

static void print_diff(struct invocation *call, const char *before, const char *after)
{
	struct diff diff = diff_texts(before, after, &call->arena);
	size_t removed = 0, added = 0, last_kept = SIZE_MAX;

	for (size_t i = 0; i < diff.count; i++) {
		const struct diff_line *line = &diff.lines[i];
		size_t kept = line->number - 1 - (line->is_added ? added++ : removed++);

		if (kept != last_kept) {
			output_line(stderr, TONE_MUTED,
				    "  %sline %zu:", line->is_added ? "new " : "", line->number);
		}
		last_kept = kept;
		output_line(stderr, line->is_added ? TONE_GOOD : TONE_BAD, "  %c %s",
			    line->is_added ? '+' : '-', line->text);
	}
	if (diff.changed_ends) {
		output_line(stderr, TONE_PLAIN, "  %s changed too, and nothing else on %s.",
			    format_counted((int64_t)diff.changed_ends, "line end").text,
			    diff.changed_ends == 1 ? "that line" : "those lines");
	}
}

static void print_fix(struct invocation *call, const struct checked *checked, const struct fix *fix)
{
	output_error("%s: %s (%s)", checked->path, fix->summary,
		     check_result_cannot_run(&fix->review.result)
			     ? "other errors are left"
			     : cost_format(fix->review.result.cost).text);
	print_diff(call, checked->text, fix->script);
	if (!fix->keeps_purpose) {
		output_error(
			"the job gets less than it asked for; this is the nearest request that "
			"runs");
	}
}

static void explain_choice(const struct checked *checked)
{
	if (!checked->fixes.count) {
		output_error("%s: %s", checked->path,
			     check_result_blocks(&checked->review.result)
				     ? "berth knows no change that makes it run"
				     : "it has no error to fix");
	} else if (check_result_blocks(&checked->review.result)) {
		output_error(
			"%s: each fix guesses at what you meant, or changes the job; add --choose "
			"N to use one",
			checked->path);
	} else {
		output_error("%s: it has no error to fix; add --choose N to fix a warning",
			     checked->path);
	}
}

/* A fix that is only printed may be a guess, but never at the account. */
static const struct fix *proposal_of(const struct checked *checked)
{
	for (size_t i = 0; i < checked->fixes.count; i++) {
		if (check_result_cannot_run(&checked->review.result) &&
		    !checked->fixes.items[i].changes_account) {
			return &checked->fixes.items[i];
		}
	}
	return NULL;
}

/* The fix to make where none was named. Its script is NULL if there is none. */
static struct fix pick_fix(struct invocation *call, const struct checked *checked)
{
	struct fix automatic = checked_automatic_fix(call, checked);
	const struct fix *proposal = option_value(call, "write") ? NULL : proposal_of(checked);

	if (automatic.script && !check_result_cannot_run(&automatic.review.result)) {
		return automatic;
	}
	if (proposal) {
		return output_failure(
			*proposal,
			"%s: this fix is a proposal; --write applies it only with --choose %zu",
			checked->path, (size_t)(proposal - checked->fixes.items) + 1);
	}
	checked_print(call, checked, stderr);

	bool asks = option_value(call, "write") && !call->json && checked->fixes.count &&
		    check_result_cannot_run(&checked->review.result);
	size_t number = asks ? ask_number("Apply which fix?", checked->fixes.count) : 0;

	if (number) {
		return checked->fixes.items[number - 1];
	}
	explain_choice(checked);
	return automatic;
}

static bool is_warned(const struct check_result *result)
{
	return result->finding_count && result->findings[0].severity >= SEVERITY_WARNING;
}

static enum exit_code fix_script(struct invocation *call, struct checked *checked, size_t chosen)
{
	struct error err;

	/* A job that runs has fixes only for its warnings. They are found only when asked for. */
	if (!check_result_cannot_run(&checked->review.result)) {
		checked_find_fixes(call, checked);
	}
	if (chosen > checked->fixes.count) {
		checked_print(call, checked, stderr);
		return output_failure(EXIT_USAGE, "%s has no fix %zu", checked->path, chosen);
	}
	struct fix fix = chosen ? checked->fixes.items[chosen - 1] : pick_fix(call, checked);
	const char *script = fix.script ? fix.script : checked->text;

	if (fix.script) {
		print_fix(call, checked, &fix);
	}
	if (fix.script && option_value(call, "write")) {
		const char *backup = file_rewrite(checked->path, checked->text, checked->length,
						  script, &call->arena, &err);

		if (!backup) {
			return output_failure(EXIT_USAGE, "%s", err.text);
		}
		output_error("wrote %s; the old one is %s", checked->path, backup);
	}
	if (call->json) {
		checked_report_script(call, checked, script);
	} else if (!option_value(call, "write")) {
		print_script(script, fix.script ? strlen(script) : checked->length);
	}
	const struct check_result *left = &(fix.script ? &fix.review : &checked->review)->result;
	enum exit_code code = check_result_exit(call, left);

	return option_value(call, "strict") && is_warned(left) ? EXIT_PROBLEM : code;
}

static const struct check_result *worse(const struct check_result *a, const struct check_result *b)
{
	if (check_result_blocks(a) != check_result_blocks(b)) {
		return check_result_blocks(a) ? a : b;
	}
	return a->verdict > b->verdict ? a : b;
}

/* Prints what was found in FILES, of which those without a text could not be read. */
static enum exit_code report_files(struct invocation *call, struct checked *files, size_t count)
{
	const struct check_result *worst = &(struct check_result){.verdict = VERDICT_RUNS};
	bool has_warning = false, has_unreadable = false;

	for (size_t i = 0; i < count; i++) {
		has_unreadable = has_unreadable || !files[i].text;
		if (!files[i].text) {
			continue;
		}
		checked_check(call, &files[i]);
		if (!call->json) {
			checked_print(call, &files[i], stdout);
		}
		worst = worse(worst, &files[i].review.result);
		has_warning = has_warning || is_warned(&files[i].review.result);
	}
	if (call->json) {
		json_print_list(call, "files", true, count, checked_json, files);
	}
	enum exit_code code = check_result_exit(call, worst);

	if (has_unreadable) {
		return EXIT_USAGE;
	}
	return has_warning && option_value(call, "strict") ? EXIT_PROBLEM : code;
}

static enum exit_code report_unchecked(struct invocation *call, const char *program,
				       const char *why)
{
	struct checked unchecked = {
		.path = program,
		.error = arena_printf(&call->arena, "cannot check this command: %s", why),
		.review.result.verdict = VERDICT_UNKNOWN};

	output_error("%s", unchecked.error);
	report_files(call, &unchecked, 1);
	return EXIT_UNKNOWN;
}

static enum exit_code check_command_line(struct invocation *call)
{
	const char *program = call->operands.items[0];
	struct typed_command command;
	struct outgoing job;
	struct error err;

	fetch_for_check(call, true);

	struct checker checker = cluster_bare_checker(call->cluster, &call->arena);
	const struct rules *rules = checker.adapter->rules;

	if (!rules->read_command ||
	    !rules->read_command(&checker.facts, call->operands, &call->arena, &command)) {
		return usage_error(call, "%s is not a command of %s, which this cluster runs",
				   program, checker.adapter->title);
	}
	if (command.doubt) {
		return report_unchecked(call, program, command.doubt);
	}
	struct checked checked = {.path = program};

	if (command.script) {
		checked.text = command.script;
		checked.length = strlen(command.script);
	} else {
		checked = checked_read(call, text_or(command.path, "-"));
	}
	if (checked.text && !typed_job_make(call->cluster, &command, checked.text, checked.length,
					    &job, &call->arena, &err)) {
		return report_unchecked(call, program, err.text);
	}
	checked_set_typed(&checked, &command, &job);
	return report_files(call, &checked, 1);
}

static enum exit_code run(struct invocation *call)
{
	const char *choice = option_value(call, "choose"), *first = call->operands.items[0];
	bool fixing = option_value(call, "fix") || option_value(call, "write") || choice;
	size_t count = call->operands.count, readable = 0;
	struct checked *files = arena_alloc(&call->arena, count * sizeof *files);

	/* A script may be named as one of those commands. */
	if (typed_job_is_command(first) && (count > 1 || !strchr(first, '/'))) {
		if (fixing) {
			return usage_error(
				call, "--fix, --write and --choose take a file, not a command");
		}
		return check_command_line(call);
	}
	if (strchr(first, ' ') && !strchr(first, '/') &&
	    typed_job_is_command(arena_strcut(&call->arena, first, " ")) && !file_exists(first)) {
		return usage_error(call, "write the command without quotes: berth check -- %s",
				   first);
	}
	if (fixing && count > 1) {
		return usage_error(call, "--fix, --write and --choose take one file at a time");
	}
	if (choice && amount_parse(choice) < 1) {
		return usage_error(call, "--choose takes the number of a fix, not '%s'", choice);
	}
	if (option_value(call, "write") && text_equal(first, "-")) {
		return usage_error(call, "--write needs a file, not standard input");
	}
	for (size_t i = 0; i < count; i++) {
		files[i] = checked_read(call, call->operands.items[i]);
		readable += files[i].text != NULL;
	}
	if (readable) {
		fetch_for_check(call, true);
	}
	if (readable && fixing) {
		checked_check(call, files);
		return fix_script(call, files, choice ? (size_t)amount_parse(choice) : 0);
	}
	return report_files(call, files, count);
}

const struct command check_command = {
	.name = "check",
	.operands = "FILE...",
	.summary = "will a script run, and at what cost?",
	.about = "Tells whether the scheduler would run each script, refuse it, or accept it and "
		 "never start it; whether its commands would work; what it would cost; and how to "
		 "fix it. Nothing is submitted or run. '-' reads standard input. After '--' it "
		 "takes a command line of sbatch, srun, salloc or qsub.",
	.examples = "berth check train.sh\tthe verdict and the price\n"
		    "berth check --fix train.sh >fixed.sh\tthe smallest change that makes it run\n"
		    "berth check --write --choose 2 train.sh\tapply fix 2 to the file\n"
		    "berth check -- srun -p gpu -G 1 --pty bash\ta command line, as typed\n"
		    "berth check --json jobs/*.sh\tmany scripts, for a program",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.options = options,
	.run = run,
};
