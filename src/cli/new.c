#include "base/file.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/review.h"
#include "cluster/compose/compose.h"
#include "cluster/compose/store.h"
#include "cluster/reach.h"
#include "run/signals.h"

#include <string.h>

/* From --name on, each is the key of one of the composer's boxes. */
static const struct option_spec options[] = {
	{"template|kind", 0, "NAME", "serial, threads, mpi, gpu, array, shell, notebook, or yours"},
	{"edit", 0, "FILE", "start from this script, and keep all else in it"},
	{"output", 'o', "FILE", "save the script instead of printing it"},
	{"submit|run", 0, NULL, "submit it; with the shell template, start the shell"},
	{"force", 0, NULL, "overwrite FILE, or submit a job that cannot run"},
	{"name|job-name", 'J', "NAME", "what the job is called"},
	{"time", 't', "TIME", "as 30m, 2h, '1.5 days' or 12:00:00"},
	{"cores|cpus|cpus-per-task", 'c', "N", "for each task"},
	{"memory|mem", 0, "SIZE", "as 8G, 1.5G, 2G/core or all"},
	{"gpus", 'G', "N", "on each node"},
	{"gpu-type", 0, "TYPE", "as 'berth nodes' names it"},
	{"gpu-capability", 0, "N", "the least compute capability, as 8.0 (HTCondor)"},
	{"gpu-memory", 0, "SIZE", "the least memory of each GPU (HTCondor)"},
	{"cuda", 0, "RELEASE", "what the GPU's driver must support, as 12.6 (HTCondor)"},
	{"disk", 0, "SIZE", "scratch space (HTCondor)"},
	{"inputs", 0, "FILES", "to send with the job, with commas (HTCondor)"},
	{"nodes", 'N', "N", "how many machines"},
	{"tasks|ntasks", 'n', "N", "how many copies of the program (MPI ranks)"},
	{"tasks-per-node", 0, "N", "how many of them on each machine"},
	{"array", 'a', "RANGE", "as 1-100, or 1-100%10 for ten at a time"},
	{"queue|partition", 'p', "QUEUE", "where it runs; berth picks one if you do not"},
	{"account|project", 'A', "ACCOUNT", "who pays; likewise"},
	{"qos", 'q', "NAME", "the class of service; likewise (Slurm)"},
	{"features|constraint|requirements", 'C', "TEXT",
	 "what the machines must have, in the scheduler's words"},
	{"whole-nodes|exclusive", 0, NULL, "share the machines with no other job"},
	{"requeue", 0, NULL, "start again if preempted"},
	{"log", 0, "FILE", "where the job's output goes"},
	{"modules|module", 0, "NAMES", "modules to load first"},
	{"conda", 0, "ENV", "a conda environment to activate first"},
	{"caches", 0, NULL, "keep conda, Hugging Face and other caches on scratch"},
	{"container", 0, "IMAGE", "an Apptainer image to run the command in"},
	{0},
};

static bool any_box_given(const struct invocation *call)
{
	for (enum box box = 0; box < BOX_COUNT; box++) {
		if (option(call, box_specs[box].key)) {
			return true;
		}
	}
	return call->rest.count || option(call, "template") || option(call, "output") ||
	       option(call, "submit");
}

static bool describes_gpu(const struct invocation *call)
{
	return option(call, "gpu-type") || option(call, "gpu-capability") ||
	       option(call, "gpu-memory") || option(call, "cuda");
}

static const char *guess_template(const struct invocation *call)
{
	if (option(call, "gpus") || describes_gpu(call)) {
		return "gpu";
	}
	if (option(call, "array")) {
		return "array";
	}
	if (option(call, "tasks") || option(call, "tasks-per-node")) {
		return "mpi";
	}
	return amount_parse(option(call, "cores")) > 1 ? "threads" : "serial";
}

static bool start_from_template(struct invocation *call, const struct advisor *advisor,
				struct draft *draft)
{
	const char *name = text_or(option(call, "template"), guess_template(call));
	struct templates templates = {0};
	struct words names = {0};

	templates_load(&templates);
	for (size_t i = 0; i < templates.complaints.count; i++) {
		complain("%s", templates.complaints.items[i]);
	}
	for (size_t i = 0; i < templates.count; i++) {
		words_add(&names, &call->arena, templates.items[i].name);
		if (text_equal(templates.items[i].name, name)) {
			draft_copy(draft, &templates.items[i].draft);
		}
	}
	bool found = name_exists(call, "template", name, names);

	templates_fini(&templates);
	if (option(call, "tasks-per-node")) {
		draft_set(draft, BOX_TASKS, "");
	}
	draft_fit(advisor, draft);
	return found;
}

static bool start_from_script(struct invocation *call, const struct advisor *advisor,
			      struct draft *draft)
{
	struct checked file = checked_read(call, option(call, "edit"));
	struct error err;

	if (file.text && !draft_open(advisor, draft, file.text, file.length, &err)) {
		complain("cannot edit %s: %s", file.path, err.text);
		return false;
	}
	return file.text != NULL;
}

/* One word is a line for the shell, as ssh takes it; several are a program and its arguments. */
static const char *command_line(struct invocation *call)
{
	struct buf line = {0};

	if (call->rest.count < 2) {
		return call->rest.count ? call->rest.items[0] : NULL;
	}
	for (size_t i = 0; i < call->rest.count; i++) {
		buf_separate(&line, " ");
		if (text_equal(call->rest.items[i], "{task}")) {
			buf_add(&line, call->rest.items[i]);
		} else {
			text_quote_shell(&line, call->rest.items[i]);
		}
	}
	return buf_finish(&line, &call->arena);
}

static bool fill_boxes(struct invocation *call, struct draft *draft)
{
	for (enum box box = 0; box < BOX_COUNT; box++) {
		const char *value =
			box == BOX_COMMAND ? command_line(call) : option(call, box_specs[box].key);

		if (!value) {
			continue;
		}
		if (box == BOX_MODULES) {
			value = words_join(&call->arena, option_values(call, "modules"), " ");
		}
		draft_set(draft, box, box_specs[box].kind == BOX_IS_YES_NO ? "yes" : value);
		draft->shown |= describes_gpu(call) ? 1U << BOX_GPUS : 0;
		if ((*value || box_specs[box].kind == BOX_IS_YES_NO) && !draft_shows(draft, box)) {
			usage_error(call, "%s cannot be set for %s", box_specs[box].key,
				    !draft_has_box(draft, box) ? "this cluster's scheduler"
				    : draft->interactive       ? "an interactive job"
							       : "a script that is being edited");
			return false;
		}
	}
	if (describes_gpu(call) && !*draft_get(draft, BOX_GPUS)) {
		draft_set(draft, BOX_GPUS, "1");
	}
	return true;
}

static enum exit_code run_interactively(struct invocation *call, const struct composition *made)
{
	enum verdict verdict = made->review.judgement.verdict;
	enum exit_code code = verdict_exit(call, verdict);
	struct error err;

	if (cluster_mode(call->cluster) != CLUSTER_LIVE) {
		complain("nothing can be run %s",
			 cluster_is_recorded(call->cluster) ? "on a recording" : "offline");
		return EXIT_UNKNOWN;
	}
	if (judgement_cannot_run(&made->review.judgement) && !option(call, "force")) {
		complain("not started, since it would not run; --force starts it all the same");
		return code;
	}
	signals_catch();
	bool ok = cluster_run_in_front(call->cluster, made->command, &err);

	signals_release();
	cluster_note_action(call->cluster);
	if (!ok) {
		complain("%s", err.text);
	}
	return ok ? EXIT_WELL : EXIT_BAD_NEWS;
}

static bool save(struct invocation *call, const char *path, const char *text)
{
	struct error err;

	if (file_exists(path) && !option(call, "force")) {
		complain("%s exists; --force overwrites it", path);
		return false;
	}
	if (!file_write(path, text, strlen(text),
			option(call, "force") ? FILE_REPLACE : FILE_CREATE, &err)) {
		complain("%s", err.text);
		return false;
	}
	return true;
}

static enum exit_code deliver(struct invocation *call, const struct composition *made)
{
	const char *path = option(call, "output"), *text = composition_text(made, &call->arena);
	struct checked checked = {.path = text_or(path, "new job"),
				  .text = made->script,
				  .length = strlen(made->script)};

	checked_judge(call, &checked);
	if (path && !save(call, path, text)) {
		return EXIT_USAGE;
	}
	if (!call->json && !path && !option(call, "submit")) {
		print_script(text, strlen(text));
	}
	if (!call->json) {
		checked_print(call, &checked, stderr);
	}
	if (option(call, "submit")) {
		return made->command.count ? run_interactively(call, made)
					   : submit_checked(call, &checked,
							    &(struct action){.kind = ACTION_SUBMIT,
									     .path = path,
									     .text = text});
	}
	if (call->json) {
		checked_report_script(call, &checked, text);
	}
	return verdict_exit(call, checked.review.judgement.verdict);
}

static enum exit_code write_job(struct invocation *call, struct draft *draft)
{
	fetch(call, WANT_RULES);
	job_disks_fetch(call->cluster);
	struct advisor advisor = cluster_advisor(call->cluster, &call->arena);

	if (!(option(call, "edit") ? start_from_script : start_from_template)(call, &advisor,
									      draft) ||
	    !fill_boxes(call, draft)) {
		return EXIT_USAGE;
	}
	struct composition made = compose(&advisor, draft);

	if (made.first_fault != BOX_COUNT) {
		return usage_error(call, "%s%s: %s",
				   made.first_fault == BOX_COMMAND ? "the " : "--",
				   box_specs[made.first_fault].key, made.faults[made.first_fault]);
	}
	if (option(call, "submit") && draft_lacks_command(draft)) {
		return usage_error(call, "there is nothing to run; put the command after '--'");
	}
	return deliver(call, &made);
}

static enum exit_code run(struct invocation *call)
{
	struct draft draft = {0};

	if (call->operands.count) {
		return usage_error(call, "put '--' before the command: berth new [OPTION]... -- %s",
				   call->operands.items[0]);
	}
	if (option(call, "edit") && option(call, "template")) {
		return usage_error(call, "--edit and --template cannot be used together");
	}
	if (!call->json && !any_box_given(call) && output_is_interactive()) {
		return open_composer(call, option(call, "edit"));
	}
	enum exit_code code = write_job(call, &draft);

	draft_fini(&draft);
	return code;
}

const struct command new_command = {
	.name = "new",
	.operands = "[-- COMMAND...]",
	.summary = "write a job, guided or from options",
	.about = "With no options, on a terminal, opens the composer. Otherwise prints a script "
		 "for the options given, and its verdict and price on stderr. An option that this "
		 "cluster's scheduler lacks is refused.",
	.examples = "berth new\tbe guided\n"
		    "berth new -G 1 -t 4h -o train.sh -- python train.py\twrite a GPU job\n"
		    "berth new --template shell --submit\ta prompt on a compute node\n"
		    "berth new --edit old.sh\topen a script in the composer",
	.most_operands = SIZE_MAX,
	.options = options,
	.run = run,
};
