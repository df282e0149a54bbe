#include "base/file.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/submit.h"
#include "compose/compose.h"
#include "compose/draft_yaml.h"
#include "compose/placeholders.h"
#include "compose/templates.h"
#include "run/signals.h"
#include "session/transport.h"
#include "submit/confirm.h"

#include <inttypes.h>
#include <string.h>

static const struct option_spec own_options[] = {
	{"template|kind", 0, "NAME",
	 "serial, threads, mpi, gpu, array, shell, notebook, or your own"},
	{"edit", 0, "FILE", "start from this script, and keep the rest of it"},
	{"output", 'o', "FILE", "save the script instead of printing it"},
	{"submit|run", 0, NULL, "submit it; with the shell template, start the shell"},
	{"force", 0, NULL, "overwrite FILE, or submit a job that cannot run"},
};

static const struct option_spec *make_options(const struct rules *rules, struct arena *arena)
{
	static const struct option_spec gpus_per_node = {"gpus-per-node", 0, "[TYPE:]N",
							 "GPUs per node"};
	/* FIELD_NONE and FIELD_BODY have no option, which leaves room for that one and the end. */
	struct option_spec *options =
		arena_alloc(arena, sizeof own_options + FIELD_COUNT * sizeof *options);
	size_t count = COUNT_OF(own_options);

	memcpy(options, own_options, sizeof own_options);
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		const char *aliases = spec->option.aliases;
		bool applies =
			!rules || draft_has_field(&(struct draft){.rules = rules}, spec->field);

		if (spec->option.help) {
			options[count++] = (struct option_spec){
				aliases ? arena_printf(arena, "%s|%s", spec->key, aliases)
					: spec->key,
				spec->option.letter, spec->option.value,
				applies ? spec->option.help : NULL};
		}
		if (spec->field == FIELD_GPUS) {
			options[count++] = gpus_per_node;
		}
	}
	return options;
}

static bool any_field_given(const struct invocation *call)
{
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		if (option_value(call, spec->key)) {
			return true;
		}
	}
	return call->rest.count || option_value(call, "gpus-per-node") ||
	       option_value(call, "template") || option_value(call, "output") ||
	       option_value(call, "submit");
}

static bool describes_gpu(const struct invocation *call)
{
	return option_value(call, "gpu-type") || option_value(call, "gpu-capability") ||
	       option_value(call, "gpu-memory") || option_value(call, "cuda");
}

static const char *guess_template(const struct invocation *call)
{
	if (option_value(call, "gpus") || option_value(call, "gpus-per-node") ||
	    describes_gpu(call)) {
		return "gpu";
	}
	if (option_value(call, "array")) {
		return "array";
	}
	if (option_value(call, "tasks") || option_value(call, "tasks-per-node")) {
		return "mpi";
	}
	return amount_parse(option_value(call, "cores")) > 1 ? "threads" : "serial";
}

static bool asks_for_several(const struct invocation *call)
{
	static const char *const counts[] = {"nodes", "tasks", "tasks-per-node"};

	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		const char *count = text_or(option_value(call, counts[i]), "1");

		if (amount_parse(count) != 1) {
			return true;
		}
	}
	return option_value(call, "gpus") && option_value(call, "gpus-per-node");
}

static bool start_from_template(struct invocation *call, const struct checker *checker,
				struct draft *draft)
{
	const char *name = text_or(option_value(call, "template"), guess_template(call));
	struct templates templates = {0};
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

	templates_fini(&templates);
	if (option_value(call, "tasks-per-node")) {
		draft_set(draft, FIELD_TASKS, "");
	}
	/* A template that is named says for itself whether its command is launched. */
	if (!option_value(call, "template") && asks_for_several(call)) {
		draft->parallel = true;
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
		output_error("cannot edit %s: %s", file.path, err.text);
		return false;
	}
	return file.text != NULL;
}

/* One word is a line for the shell, as ssh takes it; several are a program and its arguments. */
static const char *typed_command(struct invocation *call, const struct adapter *adapter)
{
	if (call->rest.count < 2) {
		return call->rest.count ? call->rest.items[0] : NULL;
	}
	return command_from_words(call->rest, adapter, &call->arena);
}

/* The count in the option NAME, or NULL. A type before it goes into its own field. */
static const char *gpu_count(struct invocation *call, const char *name, struct draft *draft)
{
	const char *value = option_value(call, name), *colon = value ? strrchr(value, ':') : NULL;

	if (colon && !option_value(call, "gpu-type")) {
		draft_set(draft, FIELD_GPU_TYPE,
			  arena_strndup(&call->arena, value, (size_t)(colon - value)));
	}
	return colon ? colon + 1 : value;
}

/* As for sbatch, a total and a count for each node together give the nodes. */
static bool fill_nodes_from_gpus(struct invocation *call, struct draft *draft, int64_t total,
				 int64_t each)
{
	const char *nodes = option_value(call, "nodes");

	if (total < 1 || each < 1 || total % each ||
	    (nodes && amount_parse(nodes) != total / each)) {
		usage_error(call,
			    "--gpus is the total, and must be --gpus-per-node times the nodes");
		return false;
	}
	if (total > each) {
		draft_set(draft, FIELD_NODES, label_printf("%" PRId64, total / each).text);
	}
	return true;
}

static bool fill_gpus(struct invocation *call, struct draft *draft)
{
	const char *total = gpu_count(call, "gpus", draft);
	const char *each = gpu_count(call, "gpus-per-node", draft),
		   *now = draft_get(draft, FIELD_GPUS);

	if (each) {
		draft_set(draft, FIELD_GPUS,
			  *each ? arena_printf(&call->arena, "%s/node", each) : "");
	} else if (total) {
		draft_set(draft, FIELD_GPUS, total);
	} else if (*now ? text_equal(now, "1") && !draft->script.length : describes_gpu(call)) {
		/* Where no count is given, each node needs a GPU. */
		draft_set(draft, FIELD_GPUS, asks_for_several(call) ? "1/node" : "1");
	}
	return !total || !each ||
	       fill_nodes_from_gpus(call, draft, amount_parse(total), amount_parse(each));
}

static bool fill_fields(struct invocation *call, const struct adapter *adapter, struct draft *draft)
{
	if (!fill_gpus(call, draft)) {
		return false;
	}
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		enum field field = spec->field;
		const char *value = field == FIELD_COMMAND ? typed_command(call, adapter)
							   : option_value(call, spec->key);

		if (!value || field == FIELD_GPUS) {
			continue;
		}
		if (field == FIELD_MODULES) {
			value = words_join(&call->arena, option_values(call, "modules"), " ");
		}
		draft_set(draft, field, spec->type == TYPE_FLAG ? "yes" : value);
		if ((*value || spec->type == TYPE_FLAG) && !draft_shows(draft, field)) {
			const char *job = draft->interactive ? "an interactive job"
							     : "a script that is being edited";

			usage_error(call, "%s cannot be set for %s", spec->key,
				    draft_has_field(draft, field) ? job
								  : "this cluster's scheduler");
			return false;
		}
	}
	return true;
}

static enum exit_code run_interactively(struct invocation *call, const struct composition *made,
					struct checked *checked)
{
	enum gate_answer answer = print_at_gate(call, checked, &(struct gate){0});
	enum exit_code code = check_result_exit(call, &checked->review.result);
	struct error err;

	if (cluster_mode(call->cluster) != CLUSTER_LIVE) {
		output_error("nothing can be run %s",
			     cluster_is_recorded(call->cluster) ? "on a recording" : "offline");
		return EXIT_UNKNOWN;
	}
	if (answer == GATE_SHUT) {
		output_error("not started, because it would not run; --force starts it anyway");
		return code;
	}
	signals_catch();
	bool ok = cluster_run_in_front(call->cluster, made->command, &err);

	signals_release();
	cluster_note_action(call->cluster);
	if (!ok) {
		output_error("%s", err.text);
	}
	return ok ? EXIT_OK : EXIT_PROBLEM;
}

static bool save(struct invocation *call, const char *path, const char *text)
{
	struct error err;

	if (file_exists(path) && !option_value(call, "force")) {
		output_error("%s exists; --force overwrites it", path);
		return false;
	}
	if (!file_write(path, text, strlen(text),
			option_value(call, "force") ? FILE_REPLACE : FILE_CREATE, &err)) {
		output_error("%s", err.text);
		return false;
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
	const char *path = option_value(call, "output"),
		   *text = composition_text(made, &call->arena);
	struct checked checked = {.path = text_or(path, "new job"),
				  .text = made->script,
				  .length = strlen(made->script),
				  .dry_runs = confirming.dry_runs,
				  .composition = made};

	checked_check(call, &checked);
	if (path && !save(call, path, text)) {
		return EXIT_USAGE;
	}
	if (option_value(call, "submit") && made->command.count) {
		return run_interactively(call, made, &checked);
	}
	if (option_value(call, "submit")) {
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

	if (!(option_value(call, "edit") ? start_from_script : start_from_template)(call, &checker,
										    draft) ||
	    !fill_fields(call, checker.adapter, draft)) {
		return EXIT_USAGE;
	}
	struct composition made = draft_compose(&checker, draft);

	if (made.first_fault) {
		return usage_error(
			call, "%s%s: %s", made.first_fault == FIELD_COMMAND ? "the " : "--",
			field_spec(made.first_fault)->key, made.faults[made.first_fault]);
	}
	if (option_value(call, "submit") && draft_lacks_command(draft)) {
		return usage_error(call, "there is nothing to run; put the command after '--'");
	}
	if (option_value(call, "submit") && made.lacks_array && !option_value(call, "force")) {
		return usage_error(call, PLACEHOLDER_TASK
				   " is the array index; give --array, such as 1-10");
	}
	return deliver(call, &checker, draft, &made);
}

static enum exit_code run(struct invocation *call)
{
	struct draft draft = {0};

	if (call->operands.count) {
		return usage_error(call, "put '--' before the command: berth new [OPTION]... -- %s",
				   call->operands.items[0]);
	}
	if (option_value(call, "edit") && option_value(call, "template")) {
		return usage_error(call, "--edit and --template cannot be used together");
	}
	if (!call->json && !any_field_given(call) && output_is_interactive()) {
		return open_composer(call, option_value(call, "edit"));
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
		 "cluster's scheduler lacks is refused. A COMMAND of one word is a line for the "
		 "shell; several words are a program and its arguments. In both, {task} is the "
		 "array index, and {cpus} the CPUs per task.",
	.examples = "berth new\topen the composer\n"
		    "berth new -G 1 -t 4h -o train.sh -- python train.py\twrite a GPU job\n"
		    "berth new -a 1-9 -- ./fit in_{task}.csv\tone task per file\n"
		    "berth new --template shell --submit\ta shell on a compute node\n"
		    "berth new --edit old.sh\topen a script in the composer",
	.max_operands = SIZE_MAX,
	.make_options = make_options,
	.run = run,
};
