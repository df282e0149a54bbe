#include "base/file.h"
#include "base/text.h"
#include "cli/job_command.h"
#include "cli/new_fields.h"
#include "cli/output.h"
#include "cli/submit.h"
#include "compose/compose.h"
#include "compose/draft_yaml.h"
#include "compose/placeholders.h"
#include "compose/templates.h"
#include "run/signals.h"
#include "submit/confirm.h"

#include <string.h>

static const struct option_spec own_options[] = {
	{"template|kind", 0, "NAME",
	 "serial, threads, mpi, hybrid, gpu, pytorch, array, sweep, checkpoint, shell, notebook, "
	 "or your own"},
	{"edit", 0, "FILE", "start from this script, and keep the rest of it"},
	{"save", 0, "FILE", "save the script instead of printing it"},
	{"output", 'o', "FILE", "the same; but x.out, x.log or a name with %j is the log"},
	{"submit|run", 0, NULL, "submit it; with the shell template, start the shell"},
	{"parsable", 0, NULL, "with --submit, print only the job's ID"},
	{"force", 0, NULL, "overwrite FILE, or submit a job that cannot run"},
	{"test-only", 0, NULL, NULL},
	{0},
};

static const struct option_spec *make_options(const struct rules *rules, struct arena *arena)
{
	return new_make_options(own_options, rules, arena);
}

static bool describes_job(const struct invocation *call)
{
	for (size_t i = 0; i < call->option_count; i++) {
		const struct option_spec *given = call->options[i].spec, *common = common_options;

		while (common->name && common != given) {
			common++;
		}
		if (!common->name && !text_equal(given->name, "edit") &&
		    !text_equal(given->name, "force")) {
			return true;
		}
	}
	return call->rest.count;
}

static bool submits(const struct invocation *call)
{
	return option_value(call, "submit") && !option_value(call, "test-only");
}

static bool start_from_template(struct invocation *call, const struct checker *checker,
				struct draft *draft)
{
	const char *name = text_or(option_value(call, "template"), new_guess_template(call));
	SCOPED(templates_fini) struct templates templates = {0};
	struct words names = {0};

	templates_load(&templates);
	for (size_t i = 0; i < templates.complaints.count; i++) {
		output_error("%s", templates.complaints.items[i]);
	}
	for (size_t i = 0; i < templates.count; i++) {
		words_add(&names, &call->arena, templates.items[i].name);
		if (text_equal(templates.items[i].name, name)) {
			draft_copy(draft, &templates.items[i].draft);
		}
	}
	bool found = name_exists(call, "template", name, names);

	if (option_value(call, "tasks-per-node") || option_value(call, "ntasks-per-gpu") ||
	    option_value(call, "ntasks-per-socket")) {
		draft_set(draft, FIELD_TASKS, "");
	} else if (option_value(call, "tasks") && draft->program == PROGRAM_MPI) {
		draft_set(draft, FIELD_TASKS_PER_NODE, "");
	}
	/* A template that is named says for itself whether its command is launched, and how. */
	if (!option_value(call, "template")) {
		draft->parallel = draft->parallel || new_asks_for_several(call);
		draft->program = PROGRAM_ANY;
	}
	if (option_value(call, "wrap") && draft->program == PROGRAM_ANY) { /* sbatch runs it once */
		draft->parallel = false;
	}
	draft_fit(checker, draft);
	return found;
}

static bool start_from_script(struct invocation *call, const struct checker *checker,
			      struct draft *draft)
{
	struct checked file = checked_read(call, option_value(call, "edit"));
	struct error err;

	if (file.text && !draft_open(checker, draft, file.text, file.length, &err)) {
		return output_failure(false, "cannot edit %s: %s", file.path, err.text);
	}
	return file.text != NULL;
}

static enum exit_code run_interactively(struct invocation *call, const struct composition *made,
					struct checked *checked)
{
	enum gate_answer answer = print_at_gate(call, checked, &(struct gate){0});
	enum exit_code code = check_result_exit(call, &checked->review.result);

	if (cluster_mode(call->cluster) != CLUSTER_LIVE) {
		return output_failure(EXIT_UNKNOWN, "nothing can be run %s",
				      cluster_is_recorded(call->cluster) ? "on a recording"
									 : "offline");
	}
	if (answer == GATE_SHUT) {
		return output_failure(
			code, "not started, because it would not run; --force starts it anyway");
	}
	code = run_in_front(call, made->command);
	cluster_note_action(call->cluster);
	return code;
}

static bool save(struct invocation *call, const char *path, const char *text)
{
	struct error err;

	if (file_exists(path) && !option_value(call, "force")) {
		return output_failure(false, "%s exists; --force overwrites it", path);
	}
	if (!file_write(path, text, strlen(text),
			option_value(call, "force") ? FILE_REPLACE : FILE_CREATE, &err)) {
		return output_failure(false, "%s", err.text);
	}
	return true;
}

static enum exit_code deliver(struct invocation *call, const struct checker *checker,
			      struct draft *draft, struct composition *made)
{
	struct confirming confirming = {.cluster = call->cluster, .arena = &call->arena};
	const struct alternative *other = confirm_composition(&confirming, checker, draft, made);

	signals_die_if_asked();
	if (other) {
		*made = other->composition;
		draft_apply_alternative(draft, other);
	}
	const char *path = new_script_path(call), *text = composition_text(made, &call->arena);
	struct checked checked = {.path = text_or(path, "new job"),
				  .text = made->script,
				  .length = strlen(made->script),
				  .dry_runs = confirming.dry_runs,
				  .composition = made};

	checked_check(call, &checked);
	if (path && !save(call, path, text)) {
		return EXIT_USAGE;
	}
	if (submits(call) && made->command.count) {
		return run_interactively(call, made, &checked);
	}
	if (submits(call)) {
		return submit_job(call, &checked,
				  (struct outgoing){.job = {.script = text, .path = path},
						    .form = draft_to_yaml(draft, &call->arena)});
	}
	if (!call->json && !path) {
		print_script(text, strlen(text));
	}
	if (call->json) {
		checked_report_script(call, &checked, text);
	} else {
		checked_print(call, &checked, stderr);
	}
	return check_result_exit(call, &checked.review.result);
}

static enum exit_code write_job(struct invocation *call, struct draft *draft)
{
	fetch_for_check(call, false);

	struct checker checker = cluster_checker(call->cluster, &call->arena);
	bool has_started = option_value(call, "edit") ? start_from_script(call, &checker, draft)
						      : start_from_template(call, &checker, draft);

	if (!has_started || !new_fill_fields(call, checker.adapter, draft)) {
		return EXIT_USAGE;
	}
	if (draft_owns_memory(draft)) { /* the options may have chosen smaller nodes */
		draft_fit_size(&checker, draft, FIELD_MEMORY);
	}
	struct composition made = draft_compose(&checker, draft);

	if (made.first_fault == FIELD_OPTIONS) {
		return usage_error(call, "%s", made.faults[FIELD_OPTIONS]);
	}
	if (made.first_fault) {
		return usage_error(
			call, "%s%s: %s", made.first_fault == FIELD_COMMAND ? "the " : "--",
			field_spec(made.first_fault)->key, made.faults[made.first_fault]);
	}
	if (submits(call) && draft_lacks_command(draft)) {
		return usage_error(call, "there is nothing to run; put the command after '--'");
	}
	if (submits(call) && made.lacks_array && !option_value(call, "force")) {
		return usage_error(call, PLACEHOLDER_TASK
				   " is the array index; give --array, such as 1-10");
	}
	return deliver(call, &checker, draft, &made);
}

static enum exit_code run(struct invocation *call)
{
	SCOPED(draft_fini) struct draft draft = {0};

	if (call->operands.count) {
		return usage_error(call, "put '--' before the command: berth new [OPTION]... -- %s",
				   call->operands.items[0]);
	}
	if (option_value(call, "edit") && option_value(call, "template")) {
		return usage_error(call, "--edit and --template cannot be used together");
	}
	if (option_value(call, "wrap") && call->rest.count) {
		return usage_error(call, "give the command with --wrap or after '--', not both");
	}
	if (!call->json && !describes_job(call) && output_is_interactive()) {
		return open_dashboard(
			call, (struct dashboard_options){.compose = true,
							 .script = option_value(call, "edit")});
	}
	return write_job(call, &draft);
}

const struct command new_command = {
	.name = "new",
	.operands = "[-- COMMAND...]",
	.summary = "write a job, guided or from options",
	.about = "With no options, on a terminal, opens the composer. Otherwise prints a script "
		 "for the options given, and its verdict and price on stderr. It also takes the "
		 "other options of sbatch; one that this cluster's scheduler lacks is refused. A "
		 "COMMAND of one word is a line for the shell; several words are a program and its "
		 "arguments. In both, {task} is the array index, and {cpus} the CPUs per task.",
	.examples = "berth new\topen the composer\n"
		    "berth new -G 1 -t 4h -o train.sh -- python train.py\twrite a GPU job\n"
		    "berth new -a 1-9 -- ./fit in_{task}.csv\tone task per file\n"
		    "berth new --csv runs.csv -- ./fit --rate {rate}\tone task per row\n"
		    "berth new --template shell --submit\ta shell on a compute node\n"
		    "berth new --edit old.sh\topen a script in the composer",
	.max_operands = SIZE_MAX,
	.make_options = make_options,
	.run = run,
};
