#include "jobs/resubmit.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "cli/submit.h"
#include "jobs/repoint.h"
#include "run/signals.h"

#include <string.h>

enum { POLL_MS = 200 };

static const struct option_spec options[] = {
	{"same", 0, NULL, "ask for the same as before"},
	{"print|dry-run", 0, NULL, "print the script, and submit nothing"},
	{"edit", 0, NULL, "open it in the composer instead"},
	{"force", 0, NULL, "submit it even if berth finds that it cannot run"},
	{"no-repoint", 0, NULL, "leave the jobs that depend on it as they are"},
	YES_OPTION,
	{0},
};

static enum exit_code print_rerun(struct invocation *call, const struct rerun *rerun,
				  const struct checked *checked)
{
	if (call->json) {
		json_out_begin(call);
		json_out_list("files", true, 1, checked_json, checked);
		json_out_member("changes", words_json(rerun->changes));
		json_out_member("notes", words_json(rerun->notes));
		json_out_member(
			"cost_before_su",
			su_json(cost_max_msu(&rerun->cost_before,
					     cost_price(&rerun->review.result.cost).currency)));
		json_out_member("saving_su", su_json(rerun->saving_msu));
		json_out_member("script", text_json(rerun->script));
		json_out_member("arguments", words_json(rerun->outgoing.job.arguments));
		json_out_member("doubt", text_json(rerun->doubt));
		json_out_end();
	} else {
		print_script(checked->text, checked->length);
	}
	enum exit_code code = check_result_exit(call, &checked->review.result);

	if (rerun->doubt) {
		output_error("this may not be the same job. %s", rerun->doubt);
	} else if (!rerun->stands_alone) {
		output_error("the script cannot hold its arguments: give them when you submit it");
	}
	return rerun->doubt ? EXIT_UNKNOWN : code;
}

static enum exit_code edit(struct invocation *call, const struct resubmit *resubmit)
{
	SCOPED(draft_fini) struct draft draft = {0};
	struct error err;

	if (resubmit->rerun.doubt &&
	    !output_confirm(
		    arena_printf(&call->arena, "%s Open it anyway?", resubmit->rerun.doubt))) {
		return EXIT_UNKNOWN;
	}
	if (!resubmit_draft(resubmit, call->cluster, &draft, &err)) {
		return output_failure(EXIT_UNKNOWN, "cannot open it in the composer: %s", err.text);
	}
	return open_dashboard(call, (struct dashboard_options){.draft = &draft});
}

static enum exit_code refuse(struct invocation *call, const struct checked *checked,
			     const char *why)
{
	print_source_errors(call, EXIT_UNKNOWN);
	output_error("not submitted, since it may not be the same job. %s", why);
	if (call->json) {
		print_outcome(call, checked, "not-sent", &(struct action_result){.message = why});
	}
	return EXIT_UNKNOWN;
}

/* False if a job may still depend on the old one. */
static bool repoint_dependants_to(struct invocation *call, const char *old_id, const char *new_id)
{
	struct repoint repoint = {0};

	signals_catch();
	repoint_start(&repoint, call->cluster, old_id, new_id);
	while (!signals_quit() && !repoint_advance(&repoint, call->cluster)) {
		children_wait(-1, POLL_MS);
	}
	bool is_done = !signals_quit() && !repoint.troubles.count;

	output_wrapped(stderr, is_done ? TONE_GOOD : TONE_WARNING, 0,
		       repoint_describe(&repoint, &call->arena));
	repoint_fini(&repoint);
	signals_release();
	signals_die_if_asked();
	return is_done;
}

static enum exit_code send_rerun(struct invocation *call, const struct resubmit *resubmit,
				 const struct checked *checked)
{
	enum exit_code by_verdict = check_result_exit(call, &checked->review.result);

	signals_catch();
	struct submission *submission = resubmit_send(resubmit, call->cluster);
	const struct action_result *result = submission_await(submission);
	const char *new_id = result->outcome == ACTION_DONE && resubmit->dependants.count
				     ? arena_strdup(&call->arena, result->job_id)
				     : NULL;
	enum exit_code code = print_submission(call, checked, submission, by_verdict);

	if (new_id && !repoint_dependants_to(call, resubmit->order.id, new_id) && code == EXIT_OK) {
		return EXIT_PROBLEM;
	}
	return code;
}

static enum exit_code offer(struct invocation *call, const struct resubmit *resubmit)
{
	const struct rerun *rerun = &resubmit->rerun;
	struct checked checked = {
		.path = arena_printf(&call->arena, "job %s", call->operands.items[0]),
		.text = rerun->script,
		.length = strlen(rerun->script),
		.review = rerun->review};

	if (option_value(call, "edit")) {
		return edit(call, resubmit);
	}
	if (resubmit->state == RESUBMIT_IN_DOUBT && !option_value(call, "print")) {
		return refuse(call, &checked, resubmit->trouble);
	}
	output_each(stderr, TONE_STRONG, 0, rerun->changes);
	output_each(stderr, TONE_WARNING, 0, rerun->notes);
	output_wrapped(stderr, TONE_PLAIN, 0, rerun_price(rerun, &call->arena));
	if (check_result_cannot_run(&rerun->review.result) && !call->json) {
		checked_print(call, &checked, stderr);
	}
	if (option_value(call, "print")) {
		return print_rerun(call, rerun, &checked);
	}
	if (resubmit_can_send(resubmit) && can_ask() && !option_value(call, "yes") &&
	    !output_confirm("Submit it?")) {
		return output_failure(EXIT_PROBLEM, "nothing was submitted");
	}
	return send_rerun(call, resubmit, &checked);
}

static enum exit_code run(struct invocation *call)
{
	SCOPED(resubmit_fini) struct resubmit resubmit = {0};

	if (!operands_are_ids(call)) {
		return EXIT_USAGE;
	}
	if (option_value(call, "edit") &&
	    (call->json || option_value(call, "print") || !output_is_interactive())) {
		return usage_error(call, "--edit needs a terminal, and neither --print nor --json");
	}
	resubmit_start(&resubmit, call->cluster,
		       &(struct rerun_order){.id = call->operands.items[0],
					     .resize = !option_value(call, "same"),
					     .force = option_value(call, "force") != NULL,
					     .repoints = !option_value(call, "print") &&
							 !option_value(call, "no-repoint"),
					     .arguments = call->rest});
	fetch_sources(call, WANT_RESUBMIT);
	await_resubmit(call, &resubmit);
	if (resubmit_has_rerun(&resubmit)) {
		return offer(call, &resubmit);
	}
	if (resubmit.state == RESUBMIT_NO_JOB) {
		return no_such_job(call, resubmit.order.id);
	}
	return output_failure(resubmit.state == RESUBMIT_WRONG_STATE ? EXIT_PROBLEM : EXIT_UNKNOWN,
			      "%s", resubmit.trouble);
}

const struct command resubmit_command = {
	.name = "resubmit",
	.operands = "JOB [-- ARGUMENT...]",
	.summary = "run an ended job again, sized by what it used",
	.about = "Submits a job again, from its own directory: with more of what it ran out of, or "
		 "less of what it did not use. If some tasks of an array did not complete, only "
		 "those run again. If berth is not sure that it is the same job, it submits "
		 "nothing. Slurm does not record quotes, so if the script had several words as "
		 "arguments, give them again after '--'.",
	.examples = "berth resubmit 4107\tsay what would change, ask, and submit\n"
		    "berth resubmit 4107 --print >next.sh\tonly write the script\n"
		    "berth resubmit 4107 -- 'my data.csv' 3\tsay how its arguments were quoted",
	.min_operands = 1,
	.max_operands = 1,
	.options = options,
	.run = run,
};
