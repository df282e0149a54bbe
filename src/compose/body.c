#include "compose/body.h"

#include "base/text.h"

#include <string.h>

#define CONDA_HOOK "eval \"$(conda shell.bash hook)\""

struct writer {
	const struct checker *checker;
	const struct draft *draft;
	struct composition *out;
	struct arena *arena;
	const char *typed;
	struct command_line line; /* that, under torchrun for PyTorch */
	struct launch launch;
	struct placeholder_values values;
	bool adds_launcher;
	struct buf body;
};

/* The text of a field that goes into the commands; empty if it could do more there than it says. */
static const char *body_field(const struct writer *writer, enum field field)
{
	const char *text = draft_trimmed(writer->draft, field, writer->arena), *why = NULL;

	if (text_has_control(text, field == FIELD_COMMAND ? "\t\n" : "\t")) {
		why = field == FIELD_COMMAND ? "it cannot contain control characters"
					     : "it must be one line, with no control characters";
	} else if (*text == '#' && !strchr(text, '\n')) {
		why = "'#' would make it a comment";
	} else if (*text == '-') {
		why = "it cannot start with '-'";
	}
	if (why) {
		composition_set_fault(writer->out, field, why);
	}
	return why ? "" : text;
}

static const char *path_word(const char *path, struct arena *arena)
{
	const char *in_home = text_after(path, "~/");
	struct buf word = {0};

	buf_add(&word, in_home ? "~/" : "");
	text_quote_shell(&word, in_home ? in_home : path);
	return buf_finish(&word, arena);
}

static bool has_several_tasks(const struct request *request)
{
	return request->tasks > 1 || request->tasks_per_node > 1;
}

static bool has_several_nodes(const struct request *request)
{
	return max64(request_fixed_nodes(request), request->max_nodes) > 1;
}

/* Outside an array, a path such as out/{task} must not become out/ in silence. */
static struct placeholder_values values_for(const struct writer *writer)
{
	const struct adapter *adapter = writer->checker->adapter;
	bool is_array = writer->out->request.array;

	return (struct placeholder_values){
		.task = arena_printf(writer->arena, "${%s%s}", adapter->task_variable,
				     is_array ? "" : ":?"),
		.cpus = text_or(writer->launch.cpus,
				arena_printf(writer->arena, "${%s:-1}", adapter->cpus_variable)),
		.columns = writer->out->sweep.columns,
		.variables = writer->out->sweep.variables,
		.index_variable = is_array ? adapter->task_variable : NULL,
	};
}

static void add_caches(struct writer *writer)
{
	struct error err;
	bool wanted;

	if (!field_parse_flag(draft_trimmed(writer->draft, FIELD_CACHES, writer->arena), &wanted,
			      &err)) {
		composition_set_fault(writer->out, FIELD_CACHES, err.text);
	}
	const char *exports =
		wanted ? job_disks_exports(&writer->checker->disks, writer->arena) : "";

	if (exports) {
		buf_add(&writer->body, exports);
	} else {
		composition_set_fault(writer->out, FIELD_CACHES,
				      "no scratch was found outside home; set SCRATCH");
	}
}

/* The lines that load the modules and the conda environment. */
static const char *software_lines(const struct writer *writer)
{
	struct words modules =
		words_split(writer->arena, body_field(writer, FIELD_MODULES), " \t,");
	const char *conda = body_field(writer, FIELD_CONDA);
	struct buf lines = {0};

	for (size_t i = 0; i < modules.count; i++) {
		buf_printf(&lines, "module load %s\n", path_word(modules.items[i], writer->arena));
	}
	if (*conda) {
		buf_printf(&lines, CONDA_HOOK "\nconda activate %s\n",
			   path_word(conda, writer->arena));
	}
	return buf_finish(&lines, writer->arena);
}

/* It comes before a template's own lines, which may override it. */
static void add_task_setup(struct writer *writer)
{
	const struct request *request = &writer->out->request;
	const struct command_line *line = &writer->line;
	bool is_torchrun = torchrun_is_named(line);
	bool launches = writer->adds_launcher || line->has_launcher;

	/* A script that the command runs may hold the launcher. */
	if (writer->launch.setup &&
	    (launches || has_several_tasks(request) || has_several_nodes(request))) {
		buf_printf(&writer->body, "%s\n", writer->launch.setup);
	}
	if (writer->launch.prefix_setup && writer->adds_launcher) {
		buf_printf(&writer->body, "%s\n", writer->launch.prefix_setup);
	}
	if (launches && !is_torchrun && request->cpus_per_task > 1 &&
	    !strstr(buf_text(&writer->draft->setup), "OMP_NUM_THREADS=")) {
		buf_printf(&writer->body, "export OMP_NUM_THREADS=%s\n", writer->values.cpus);
	}
	if (is_torchrun && (launches || !has_several_nodes(request)) &&
	    request->tasks <= max64(request->nodes, 1) && request->tasks_per_node <= 1) {
		buf_add(&writer->body,
			torchrun_setup(writer->checker, request, line, has_several_nodes(request)));
	}
}

static struct command_place place_for(const struct writer *writer)
{
	const struct request *request = &writer->out->request;
	const char *image = body_field(writer, FIELD_CONTAINER);
	struct command_place place = {
		.launcher = writer->adds_launcher ? writer->launch.prefix : NULL,
		.has_several_nodes = has_several_nodes(request),
	};

	if (*image && !request->container) {
		place.container = request->gpus.count ? "apptainer exec --nv" : "apptainer exec";
		place.image = path_word(image, writer->arena);
		place.image_is_relative =
			*image != '/' && !text_after(image, "~/") && !strstr(image, "://");
	}
	return place;
}

static void add_template_setup(struct writer *writer, bool exports)
{
	const char *setup = text_trim(arena_strdup(writer->arena, buf_text(&writer->draft->setup)));

	if (*setup) {
		buf_printf(&writer->body, "%s%s\n%s", exports ? "set -a\n" : "",
			   placeholders_expand(setup, &writer->values, writer->arena),
			   exports ? "set +a\n" : "");
	}
}

static void add_rows(struct writer *writer)
{
	struct composition *out = writer->out;
	struct error err;

	if (!out->sweep.row_count) {
		return;
	}
	/* A template's own lines may use columns too. */
	struct command_line all =
		command_line_read(arena_printf(writer->arena, "%s\n%s",
					       buf_text(&writer->draft->setup), writer->typed),
				  writer->arena);
	const char *lines = sweep_lines(&out->sweep, &all, &writer->values, &out->remarks, &err);

	if (lines) {
		buf_add(&writer->body, lines);
	} else {
		composition_set_fault(out, FIELD_COMMAND, err.text);
	}
}

static void add_command(struct writer *writer)
{
	struct command_place place = place_for(writer);
	struct placed_command placed =
		command_line_place(&writer->line, &place, &writer->values, writer->arena);

	buf_add(&writer->body, software_lines(writer));
	if (!placed.text) {
		composition_set_fault(writer->out, FIELD_COMMAND,
				      "berth cannot tell which program the launcher starts, to put "
				      "it in the container; write its options as --name=value, in "
				      "a plain command, or leave the launcher out");
	} else if (writer->line.scan.is_unclosed) {
		composition_set_fault(writer->out, FIELD_COMMAND,
				      "a quote or a bracket in it is not closed");
	}
	if (!*writer->line.scan.text) {
		add_template_setup(writer, false);
		return;
	}
	add_rows(writer);
	add_task_setup(writer);
	add_template_setup(writer, placed.has_own_shell);
	buf_printf(&writer->body, "%s\n", text_or(placed.text, ""));
}

/* An interactive bash reads ~/.bashrc, where "conda init" leaves a line that activates base. */
static void add_shell(struct writer *writer)
{
	struct command_place place = place_for(writer);
	const char *software = software_lines(writer);

	if (place.container || writer->draft->setup.length) {
		buf_add(&writer->body, software);
		add_template_setup(writer, false);
	}
	if (place.container) {
		buf_printf(&writer->body, "%s %s bash -i\n", place.container, place.image);
	} else if (*software) {
		buf_printf(&writer->body,
			   "bash --rcfile <(cat <<\"END_OF_RC\"\n"
			   "[ -f ~/.bashrc ] && . ~/.bashrc\n%sEND_OF_RC\n) -i\n",
			   software);
	} else if (writer->body.length) {
		buf_add(&writer->body, "bash -i\n");
	}
}

static void warn_of_idle_nodes(struct composition *out)
{
	bool by_nodes = has_several_nodes(&out->request);

	report_add(&out->remarks, RULE_SEVERAL_NODES, by_nodes ? FIELD_NODES : FIELD_TASKS,
		   "The job has several %s, but its command is started once, on the first node. "
		   "Unless it starts the others itself, they stay idle and are still charged.",
		   by_nodes ? "nodes" : "tasks")
		->fix =
		"Put a launcher such as srun or mpiexec before the program, or ask for less.";
}

static void remark_on_nodes(const struct writer *writer)
{
	struct composition *out = writer->out;
	const struct request *request = &out->request;

	if (!writer->adds_launcher && (has_several_nodes(request) || has_several_tasks(request))) {
		warn_of_idle_nodes(out);
	} else if (has_several_nodes(request) && !has_several_tasks(request) &&
		   (out->adds_nodes || !torchrun_is_named(&writer->line))) {
		struct finding *finding = report_add(
			&out->remarks, RULE_SEVERAL_NODES, FIELD_NODES,
			"%sThe command is started once on each node, so it must be a program that "
			"works across nodes.",
			out->adds_nodes ? arena_printf(writer->arena, "The GPUs need %s. ",
						       format_counted(request->nodes, "node").text)
					: "");

		finding->severity = out->adds_nodes ? SEVERITY_WARNING : SEVERITY_NOTE;
		finding->brief = "once on each node";
	}
}

/* Each of these makes all the tasks of an array do the same, or fail. */
static void remark_on_index(const struct writer *writer, const char *body)
{
	struct composition *out = writer->out;
	const char *own = writer->checker->adapter->task_variable, *typed = writer->line.scan.text;

	out->lacks_array = !out->request.array && strstr(body, writer->values.task);
	if (out->lacks_array) {
		report_add(&out->remarks, RULE_UNEXPANDED, FIELD_ARRAY,
			   PLACEHOLDER_TASK
			   " is the array index. This job is not an array, so it would fail.")
			->fix = "Make it an array, such as 1-10.";
	}
	if (strstr(text_or(out->request.name, ""), PLACEHOLDER_TASK)) {
		report_add(&out->remarks, RULE_UNEXPANDED, FIELD_NAME,
			   "All tasks share one name, so " PLACEHOLDER_TASK
			   " is not replaced in it.")
			->fix = "Leave it out; it works in the command and the log file.";
	}
	for (size_t i = 0; out->request.array && adapters[i]; i++) {
		const char *name = adapters[i]->task_variable;
		bool is_own = text_equal(name, own);
		const char *use = strstr(
			typed, arena_printf(writer->arena, "$%s%s", name, is_own ? "_" : ""));

		if (use && (is_own || !strstr(body, own))) {
			report_add(&out->remarks, RULE_UNEXPANDED, FIELD_ARRAY,
				   "%s does not set %.*s, so it is the same for every task.",
				   writer->checker->adapter->title,
				   1 + (int)strspn(use + 1, SHELL_NAME_CHARACTERS), use)
				->fix = "Write " PLACEHOLDER_TASK " for the index.";
			return;
		}
	}
}

/* The checker cannot tell, once any module has been loaded. */
static void remark_on_conda(const struct writer *writer)
{
	const char *module = conda_module_to_load(writer->checker, writer->draft);

	if (module) {
		report_add(&writer->out->remarks, RULE_CONDA_NOT_SET_UP, FIELD_CONDA,
			   "conda is not on your PATH. Add %s to the modules, unless one of them "
			   "has conda.",
			   module)
			->brief = "needs a module";
	}
}

const char *body_write(const struct checker *checker, const struct draft *draft,
		       struct composition *out)
{
	const struct rules *rules = checker->adapter->rules;
	struct writer writer = {checker, draft, out, checker->arena, .body = {0}};
	const char *command = body_field(&writer, FIELD_COMMAND);

	writer.typed = command;
	writer.line = command_line_read(command, writer.arena);
	if (draft->program == PROGRAM_PYTORCH) {
		writer.line = torchrun_put_before(&writer.line, writer.arena);
	}
	if (rules->launch) {
		writer.launch = program_launch(checker, draft, &out->request, &writer.line);
		writer.adds_launcher =
			(draft->parallel || out->adds_nodes) && !writer.line.has_launcher;
	}
	writer.values = values_for(&writer);
	if (out->option_commands) {
		buf_printf(&writer.body, "%s\n",
			   commands_trimmed(out->option_commands, writer.arena));
	}
	for (size_t i = 0; i < checker->facts.setup.count; i++) {
		buf_printf(&writer.body, "%s\n", checker->facts.setup.items[i]);
	}
	add_caches(&writer);
	if (draft->interactive && !*command) {
		add_shell(&writer);
	} else {
		add_command(&writer);
	}
	const char *body = buf_finish(&writer.body, writer.arena);

	if (*command && !writer.line.has_launcher) {
		remark_on_nodes(&writer);
	}
	remark_on_index(&writer, body);
	remark_on_conda(&writer);
	return body;
}

void body_check_edited(const struct checker *checker, const struct request *original,
		       struct composition *out)
{
	if (has_several_nodes(&out->request) && !has_several_nodes(original) &&
	    !command_line_read(text_or(original->body, ""), checker->arena).has_launcher) {
		warn_of_idle_nodes(out);
	}
}
