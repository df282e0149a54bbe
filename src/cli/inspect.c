/* script and shell: looking into one job. */
#include "cli/job_command.h"
#include "cli/output.h"
#include "jobs/shell.h"
#include "run/signals.h"

#include <string.h>

/* berth's copies are kept by the cluster's name, which the settings have. */
static struct job_set find_job_or_copy(struct invocation *call)
{
	const char *id = call->operands.items[0];

	fetch_my_jobs(call);
	fetch_quietly(call, WANT(SOURCE_SETTINGS));

	struct facts facts = cluster_facts(call->cluster);
	struct kept_reading copies = {0};

	if (!lookup_mine(&facts, id, &call->arena).count) {
		fetch_sources(call, WANT(SOURCE_HISTORY));
		signals_catch();
		kept_look_for(&copies, call->cluster, id);
		while (!kept_read_advance(&copies) && capture_wait_any()) {
		}
		signals_release();
	}
	struct job_set jobs = resubmit_lookup(call->cluster, &copies, id, &call->arena);

	kept_reading_fini(&copies);
	signals_die_if_asked();
	return jobs;
}

static enum exit_code run_script(struct invocation *call)
{
	struct script_search search = {0};

	if (!operands_are_ids(call)) {
		return EXIT_USAGE;
	}
	struct job_set jobs = find_job_or_copy(call);

	if (!jobs.count) {
		return no_such_job(call, call->operands.items[0]);
	}
	script_search_start(&search, call->cluster, rerun_lead(jobs), SEARCH_QUICK);
	signals_catch();
	while (!script_search_advance(&search, call->cluster) && capture_wait_any()) {
	}
	task_fini(&search.capture);
	signals_release();
	signals_die_if_asked();

	struct restated shown =
		script_as_found(&search, call->cluster, rerun_lead(jobs), &call->arena);

	if (call->json) {
		json_print(call, "script", text_json(shown.script), "note", text_json(shown.doubt));
	} else if (shown.script) {
		print_script(shown.script, strlen(shown.script));
	}
	if (shown.doubt) {
		fflush(stdout);
		output_error("%s", shown.doubt);
	}
	script_search_fini(&search);
	return shown.script ? EXIT_OK : EXIT_UNKNOWN;
}

static enum exit_code run_shell(struct invocation *call)
{
	struct error err;
	struct job_set jobs;
	enum exit_code code = find_my_job(call, &jobs);

	if (code != EXIT_OK) {
		return code;
	}
	struct words argv = shell_command_for(call->cluster, jobs, &call->arena, &err);

	if (!argv.count) {
		return output_failure(EXIT_PROBLEM, "%s", err.text);
	}
	if (!output_is_interactive()) {
		return usage_error(call, "a shell needs a terminal");
	}
	output_line(stderr, TONE_MUTED, "$ %s", submission_note(argv, &call->arena));
	return run_in_front(call, argv);
}

const struct command script_command = {
	.name = "script",
	.operands = "JOB",
	.summary = "print a job's script",
	.about = "Prints a job's script as it was submitted, from berth's copy or the scheduler's; "
		 "if there is no copy, the file as it is now.",
	.examples = "berth script 4107 >again.sh\tkeep it",
	.min_operands = 1,
	.max_operands = 1,
	.run = run_script,
};

const struct command shell_command = {
	.name = "shell",
	.operands = "JOB",
	.summary = "open a shell in a running job",
	.about = "Opens a shell on the job's first node, sharing its CPUs, memory and GPUs. The "
		 "job continues when the shell ends.",
	.examples = "berth shell 4107\tto run top or nvidia-smi there",
	.min_operands = 1,
	.max_operands = 1,
	.run = run_shell,
};
