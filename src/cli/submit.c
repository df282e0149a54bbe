#include "cli/submit.h"

#include "base/text.h"
#include "cli/output.h"
#include "run/signals.h"

#include <sys/stat.h>

static const struct option_spec options[] = {
	{"force", 0, NULL, "submit it even if berth finds that it cannot run, or would fail"},
	{"parsable", 0, NULL, "print only the job's id"},
	{0},
};

void print_outcome(struct invocation *call, const struct checked *checked, const char *outcome,
		   const struct action_result *result)
{
	json_out_begin(call);
	json_out_list("files", true, 1, checked_json, checked);
	json_out_member("outcome", text_json(outcome));
	json_out_member("job_id", text_json(result->job_id));
	json_out_member("message", text_json(result->message));
	json_out_end();
}

enum gate_answer print_at_gate(struct invocation *call, struct checked *checked, struct gate *gate)
{
	gate->forced = option_value(call, "force") != NULL;

	enum gate_answer answer;

	while ((answer = gate_ask(gate, call->cluster, &checked->review.result)) ==
	       GATE_REREADING) {
		fetch_sources(call, WANT_RULES);
		checked_check(call, checked);
	}
	if (!call->json) {
		checked_print(call, checked, stderr);
	}
	return answer;
}

enum exit_code print_submission(struct invocation *call, const struct checked *checked,
				struct submission *submission, enum exit_code by_verdict)
{
	static const char *const outcomes[] = {"submitted", "refused", "not-sent", "unknown"};
	static const enum exit_code codes[] = {EXIT_OK, EXIT_PROBLEM, EXIT_UNKNOWN, EXIT_UNKNOWN};
	const struct action_result *result = submission_await(submission);
	enum exit_code code = codes[result->outcome];

	signals_release();
	if (call->json) {
		print_outcome(call, checked, outcomes[result->outcome], result);
	}
	if (submission_was_held_back(submission)) {
		output_error("not submitted, since %s; --force submits it anyway", result->message);
		code = by_verdict == EXIT_OK ? EXIT_PROBLEM : by_verdict;
	} else if (code != EXIT_OK) {
		output_error("%s", submission_describe(result, &call->arena));
	} else if (!call->json && option_value(call, "parsable")) {
		output_line(stdout, TONE_PLAIN, "%s", result->job_id);
		if (result->message) {
			output_error("%s", result->message);
		}
	} else if (!call->json) {
		output_line(stdout, TONE_GOOD, "%s", submission_describe(result, &call->arena));
		fflush(stdout);
		connect_after_submission(call, checked->text, result->job_id);
	}
	submission_free(submission);
	fflush(stdout);
	signals_die_if_asked();
	return code;
}

enum exit_code submit_job(struct invocation *call, struct checked *checked, struct outgoing job)
{
	print_at_gate(call, checked, &job.gate);

	enum exit_code by_verdict = check_result_exit(call, &checked->review.result);

	fflush(stdout);
	signals_catch();
	return print_submission(call, checked, submission_send(call->cluster, &job), by_verdict);
}

static enum exit_code run(struct invocation *call)
{
	struct checked checked = checked_read(call, call->operands.items[0]);
	struct outgoing job = {.job = {.script = checked.text, .arguments = call->rest},
			       .length = checked.length};
	struct stat status;

	if (!checked.text) {
		return EXIT_USAGE;
	}
	/* A pipe can be read only once. */
	if (!text_equal(checked.path, "-") && stat(checked.path, &status) == 0 &&
	    S_ISREG(status.st_mode)) {
		job.job.path = checked.path;
	} else if (call->rest.count) {
		return usage_error(call, "only a script in a file can be given arguments");
	}
	fetch_for_check(call, false);
	checked_check(call, &checked);
	return submit_job(call, &checked, job);
}

const struct command submit_command = {
	.name = "submit",
	.operands = "FILE [-- ARGUMENT...]",
	.summary = "check a script, then submit it",
	.about = "Checks the script, and submits it unless it cannot run. If the submission times "
		 "out, berth reports that the outcome is unknown, and does not try again.",
	.examples = "berth submit train.sh\tcheck it, then queue it\n"
		    "berth submit train.sh -- data.csv\twith an argument for the script",
	.min_operands = 1,
	.max_operands = 1,
	.options = options,
	.run = run,
};
