#include "base/text.h"
#include "cli/output.h"
#include "cli/review.h"
#include "run/signals.h"

#include <sys/stat.h>

static const struct option_spec options[] = {
	{"force", 0, NULL, "submit it even if berth finds that it cannot run"},
	{0},
};

static void print_json(struct invocation *call, const struct checked *checked, const char *outcome,
		       const struct action_result *result)
{
	report_begin(call);
	report_list("files", true, 1, checked_json, checked);
	report_member("outcome", text_json(outcome));
	report_member("job_id", text_json(result->job_id));
	report_member("message", text_json(result->message));
	report_end();
}

enum exit_code submit_checked(struct invocation *call, const struct checked *checked,
			      const struct action *action)
{
	static const char *const outcomes[] = {"submitted", "refused", "not-sent", "unknown"};
	static const enum exit_code codes[] = {EXIT_WELL, EXIT_BAD_NEWS, EXIT_UNKNOWN,
					       EXIT_UNKNOWN};
	enum verdict verdict = checked->review.judgement.verdict;
	enum exit_code code = verdict_exit(call, verdict);

	if (judgement_cannot_run(&checked->review.judgement) && !option(call, "force")) {
		complain("not submitted, since it would not run; --force submits it all the same");
		if (call->json) {
			print_json(call, checked, "not-sent",
				   &(struct action_result){.message = "it would not run"});
		}
		return code;
	}
	fflush(stdout);
	signals_catch();
	struct submission *submission = submission_start(call->cluster, action);
	const struct action_result *result = submission_await(submission);
	const char *words = submission_describe(result, &call->arena);

	signals_release();
	code = codes[result->outcome];
	if (call->json) {
		print_json(call, checked, outcomes[result->outcome], result);
	}
	if (code != EXIT_WELL) {
		complain("%s", words);
	} else if (!call->json) {
		say(stdout, TONE_GOOD, "%s", words);
	}
	submission_free(submission);
	fflush(stdout);
	signals_die_if_asked();
	return code;
}

static bool rests_on_cache(struct invocation *call)
{
	size_t count;
	const struct standing *standings = fetched_standings(call, &count);
	bool old = false;

	for (size_t i = 0; i < count; i++) {
		if (standings[i].error) {
			return false; /* asking again would only wait again */
		}
		old = old || standings[i].age_s > 2;
	}
	return old;
}

static enum exit_code run(struct invocation *call)
{
	struct checked checked = checked_read(call, call->operands.items[0]);
	struct action action = {
		.kind = ACTION_SUBMIT, .text = checked.text, .arguments = call->rest};
	struct stat status;

	if (!checked.text) {
		return EXIT_USAGE;
	}
	/* A pipe can be read only once. */
	if (!text_equal(checked.path, "-") && stat(checked.path, &status) == 0 &&
	    S_ISREG(status.st_mode)) {
		action.path = checked.path;
	} else if (call->rest.count) {
		return usage_error(call, "only a script in a file can be given arguments");
	}
	fetch(call, WANT_RULES);
	job_disks_fetch(call->cluster);
	checked_judge(call, &checked);
	if (judgement_cannot_run(&checked.review.judgement) && rests_on_cache(call)) {
		cluster_expire(call->cluster, WANT_RULES); /* never hold a job back on old facts */
		fetch(call, WANT_RULES);
		checked_judge(call, &checked);
	}
	if (!call->json) {
		checked_print(call, &checked, stderr);
	}
	return submit_checked(call, &checked, &action);
}

const struct command submit_command = {
	.name = "submit",
	.operands = "FILE [-- ARGUMENT...]",
	.summary = "check a script, then submit it",
	.about = "Checks the script, and submits it unless it cannot run. A submission that times "
		 "out is reported as of unknown outcome, and is never tried again.",
	.examples = "berth submit train.sh\tcheck it, then queue it\n"
		    "berth submit train.sh -- data.csv\twith an argument for the script",
	.least_operands = 1,
	.most_operands = 1,
	.options = options,
	.run = run,
};
