#include "cli/job_command.h"
#include "cli/output.h"
#include "cli/review.h"
#include "cluster/job/rerun.h"

#include <string.h>

static const struct option_spec options[] = {
	{"same", 0, NULL, "ask for the same as before"},
	{"print|dry-run", 0, NULL, "print the script, and submit nothing"},
	{"force", 0, NULL, "submit it even if berth finds that it cannot run"},
	YES_OPTION,
	{0},
};

static void say_all(struct words lines, enum tone tone)
{
	for (size_t i = 0; i < lines.count; i++) {
		say_wrapped(stderr, tone, 0, lines.items[i]);
	}
}

static enum exit_code print_rerun(struct invocation *call, const struct rerun *rerun,
				  const struct checked *checked)
{
	if (call->json) {
		report_begin(call);
		report_list("files", true, 1, checked_json, checked);
		report_member("changes", words_json(rerun->changes));
		report_member("notes", words_json(rerun->notes));
		report_member(
			"cost_before_su",
			su_json(rerun->cost_before.known ? rerun->cost_before.max_msu : UNKNOWN));
		report_member("saving_su", su_json(rerun->saving_msu));
		report_member("script", text_json(rerun->script));
		report_end();
	} else {
		print_script(checked->text, checked->length);
	}
	return verdict_exit(call, checked->review.judgement.verdict);
}

static enum exit_code offer(struct invocation *call, const struct rerun *rerun)
{
	struct checked checked = {
		.path = arena_printf(&call->arena, "job %s", call->operands.items[0]),
		.text = rerun->script,
		.length = strlen(rerun->script),
		.review = rerun->review};
	bool doomed = judgement_cannot_run(&rerun->review.judgement);

	say_all(rerun->changes, TONE_STRONG);
	say_all(rerun->notes, TONE_WARNING);
	say_wrapped(stderr, TONE_PLAIN, 0, rerun_price(rerun, &call->arena));
	if (doomed && !call->json) {
		checked_print(call, &checked, stderr);
	}
	if (option(call, "print")) {
		return print_rerun(call, rerun, &checked);
	}
	if (!can_ask() && !option(call, "yes") && rerun->is_guess) {
		return usage_error(call, "not submitted: if that command is right, add --yes");
	}
	if (can_ask() && !option(call, "yes") && (!doomed || option(call, "force")) &&
	    !confirm("Submit it?")) {
		complain("nothing was submitted");
		return EXIT_BAD_NEWS;
	}
	return submit_checked(call, &checked,
			      &(struct action){.kind = ACTION_SUBMIT,
					       .text = rerun->script,
					       .directory = rerun->directory});
}

static enum exit_code run(struct invocation *call)
{
	struct script_search search = {0};
	struct job_set jobs;

	if (!operands_are_ids(call)) {
		return EXIT_USAGE;
	}
	cluster_expire(call->cluster, WANT(SOURCE_HISTORY) | WANT(SOURCE_MY_JOBS));
	fetch(call, WANT_RULES | WANT(SOURCE_HISTORY) | WANT(SOURCE_MY_JOBS));

	enum exit_code code = find_my_job(call, &jobs);

	if (code != EXIT_WELL) {
		return code;
	}
	for (size_t i = 0; i < jobs.count; i++) {
		if (!job_has_ended(jobs.items[i])) {
			complain("job %s is still in the queue: it is %s", jobs.items[i]->id,
				 job_state_word(jobs.items[i]));
			return EXIT_BAD_NEWS;
		}
	}
	find_script(call, rerun_lead(jobs), &search);

	struct rerun rerun =
		rerun_ended(call->cluster, jobs, &search, !option(call, "same"), &call->arena);

	code = rerun.script ? offer(call, &rerun) : EXIT_UNKNOWN;
	if (!rerun.script) {
		complain("%s", rerun.notes.items[0]);
	}
	script_search_fini(&search);
	return code;
}

const struct command resubmit_command = {
	.name = "resubmit",
	.operands = "JOB",
	.summary = "run an ended job again, sized by what it used",
	.about = "Submits a job again, from its own directory: with more of what it ran out of, or "
		 "less of what it did not use. Of an array, only the tasks that did not complete "
		 "run again, if there are any.",
	.examples = "berth resubmit 4107\tsay what would change, ask, and submit\n"
		    "berth resubmit 4107 --print >next.sh\tonly write the script",
	.least_operands = 1,
	.most_operands = 1,
	.options = options,
	.run = run,
};
