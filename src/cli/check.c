#include "base/file.h"
#include "base/text.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "cli/review.h"

#include <string.h>

enum { MOST_BACKUPS = 100, MOST_COMPARED_LINES = 2000 };

static const struct option_spec options[] = {
	{"fix", 0, NULL, "print the mended script, and say on stderr what changed"},
	{"write", 0, NULL, "mend the file itself, keeping the old one as FILE.bak"},
	{0},
};

/* An earlier backup is never overwritten. */
static bool write_mended(struct invocation *call, const struct checked *checked, const char *mended)
{
	const char *backup = arena_printf(&call->arena, "%s.bak", checked->path);
	struct error err;

	for (int i = 2; file_exists(backup) && i < MOST_BACKUPS; i++) {
		backup = arena_printf(&call->arena, "%s.bak%d", checked->path, i);
	}
	if (!file_write_like(backup, checked->text, checked->length, checked->path, &err) ||
	    !file_write(checked->path, mended, strlen(mended), FILE_REPLACE, &err)) {
		complain("%s; %s is unchanged", err.text, checked->path);
		return false;
	}
	complain("wrote %s; the old one is %s", checked->path, backup);
	return true;
}

static void print_unmatched(struct words lines, struct words others, enum tone tone, char sign)
{
	for (size_t i = 0; i < lines.count && i < MOST_COMPARED_LINES; i++) {
		if (!words_contain(others, lines.items[i])) {
			say(stderr, tone, "  %c %s", sign, lines.items[i]);
		}
	}
}

/* Line ends are left out of it, or mending those would list the whole script. */
static void print_changes(struct invocation *call, const char *text, const char *mended)
{
	struct words before = words_split(&call->arena, text, "\r\n");
	struct words after = words_split(&call->arena, mended, "\r\n");

	print_unmatched(before, after, TONE_BAD, '-');
	print_unmatched(after, before, TONE_GOOD, '+');
}

static const struct fix *choose_fix(struct invocation *call, struct checked *checked)
{
	bool passes = checked->review.judgement.verdict <= VERDICT_UNKNOWN;

	if (passes) { /* its warnings may have cures */
		struct advisor advisor = cluster_advisor(call->cluster, &call->arena);

		advisor.path = checked->path;
		checked->fixes = advice_fixes(&advisor, checked->text, checked->length);
	}
	if (!checked->fixes.count) {
		checked_print(call, checked, stderr);
		complain("%s: %s", checked->path,
			 passes ? "nothing to mend" : "berth knows no change that makes it run");
		return NULL;
	}
	const struct fix *fix = &checked->fixes.items[0];

	complain("%s: %s (%s)", checked->path, fix->summary,
		 cost_format(fix->review.judgement.cost).text);
	print_changes(call, checked->text, fix->script);
	if (!fix->keeps_purpose) {
		complain("no change keeps all that the job asked for; this is the nearest request "
			 "that runs");
	}
	return fix;
}

static enum exit_code mend(struct invocation *call, struct checked *checked)
{
	const struct fix *fix = choose_fix(call, checked);
	const char *script = fix ? fix->script : checked->text;
	bool write = option(call, "write") != NULL;

	if (write && fix && !write_mended(call, checked, script)) {
		return EXIT_USAGE;
	}
	if (call->json) {
		checked_report_script(call, checked, script);
	} else if (!write) {
		print_script(script, fix ? strlen(script) : checked->length);
	}
	return verdict_exit(call, (fix ? &fix->review : &checked->review)->judgement.verdict);
}

static enum exit_code run(struct invocation *call)
{
	bool mending = option(call, "fix") || option(call, "write");
	size_t count = call->operands.count, readable = 0;
	struct checked *files = arena_alloc(&call->arena, count * sizeof *files);
	enum verdict worst = VERDICT_RUNS;

	if (mending && count > 1) {
		return usage_error(call, "--fix and --write take one file at a time");
	}
	if (option(call, "write") && text_equal(call->operands.items[0], "-")) {
		return usage_error(call, "--write needs a file, not standard input");
	}
	for (size_t i = 0; i < count; i++) {
		files[i] = checked_read(call, call->operands.items[i]);
		readable += files[i].text != NULL;
	}
	fetch(call, readable ? WANT_RULES : 0);
	fetch_quietly(call, readable && !cluster_standing(call->cluster, SOURCE_LIMITS).error
				    ? WANT(SOURCE_HISTORY)
				    : 0);
	job_disks_fetch(call->cluster);
	for (size_t i = 0; i < count; i++) {
		if (!files[i].text) {
			continue;
		}
		checked_judge(call, &files[i]);
		if (mending) {
			return mend(call, &files[i]);
		}
		if (!call->json) {
			checked_print(call, &files[i], stdout);
		}
		worst = files[i].review.judgement.verdict > worst
				? files[i].review.judgement.verdict
				: worst;
	}
	if (call->json) {
		report_begin(call);
		report_list("files", true, count, checked_json, files);
		report_end();
	}
	enum exit_code code = verdict_exit(call, worst);

	return readable < count ? EXIT_USAGE : code;
}

const struct command check_command = {
	.name = "check",
	.operands = "FILE...",
	.summary = "will a script run, and at what cost?",
	.about = "Tells whether the scheduler would run each script, refuse it, or accept it and "
		 "never start it; what it would cost; and how to mend it. Nothing is submitted. "
		 "'-' reads standard input.",
	.examples = "berth check train.sh\tthe verdict and the price\n"
		    "berth check --fix train.sh >fixed.sh\tthe smallest change that makes it run\n"
		    "berth check --json jobs/*.sh\tmany scripts, for a program",
	.least_operands = 1,
	.most_operands = SIZE_MAX,
	.options = options,
	.run = run,
};
