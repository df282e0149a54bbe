/* A submit file for a request: a new one, or an old one with only the needed lines changed. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/dag.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_LISTED_TASKS = 100000 };

struct output_line {
	const char *keys;  /* the first is the one to write */
	const char *value; /* NULL if there is no such line */
};

/* Every request gives the same keys in the same order, so that two can be compared. */
struct submit_writer {
	const struct facts *facts;
	const struct request *request;
	struct arena *arena;
	struct output_line *lines;
	size_t count;
	const char *queue; /* the whole statement */
	enum field fault;
	struct error *err;
};

static void fail(struct submit_writer *writer, enum field field, const char *why)
{
	if (writer->fault == FIELD_NONE) {
		writer->fault = field;
		error_format(writer->err, "%s", why);
	}
}

static void add(struct submit_writer *writer, const char *keys, const char *value)
{
	*ARENA_PUSH(writer->arena, writer->lines, writer->count) =
		(struct output_line){keys, arena_strdup(writer->arena, value)};
}

static void add_field(struct submit_writer *writer, enum field field, const char *value)
{
	add(writer, submit_keys(field), value);
}

static void add_count(struct submit_writer *writer, const char *keys, int64_t count)
{
	add(writer, keys, count > 0 ? label_printf("%" PRId64, count).text : NULL);
}

/* TEXT such that condor_submit takes all of it as it stands. NULL stays NULL. */
static const char *literal(struct submit_writer *writer, enum field field, const char *text)
{
	struct buf out = {0};

	for (const char *at = text; at && *at; at++) {
		const char *open = at + 1;

		while (*at == '$' && (isalpha((unsigned char)*open) || *open == '_')) {
			open++;
		}
		if (iscntrl((unsigned char)*at) && *at != '\t') {
			fail(writer, field, "it must be one line, with no control characters");
		} else if (*at == '$' && *open == '(' && at > text && at[-1] == '$') {
			fail(writer, field,
			     "HTCondor would take '$$(' as an attribute of the machine");
		} else if (*at == '\\' && !at[1 + strspn(at + 1, " \t")] && field != FIELD_BODY) {
			fail(writer, field, "it cannot end in a backslash");
		}
		if (*at == '$' && *open == '(') {
			buf_add(&out, "$(DOLLAR)");
		} else {
			buf_add_char(&out, *at);
		}
	}
	return text_or(buf_finish(&out, writer->arena), NULL);
}

static void add_names(struct submit_writer *writer)
{
	const char *name = literal(writer, FIELD_NAME, writer->request->name);
	const char *project = literal(writer, FIELD_ACCOUNT, writer->request->account);

	if (project && strpbrk(project, "\"\\")) {
		fail(writer, FIELD_ACCOUNT, "a project's name has no quotes or backslashes");
	}
	if (name && (*name == '"' || name[strlen(name) - 1] == '"')) {
		fail(writer, FIELD_NAME, "it cannot start or end with a double quote");
	}
	add_field(writer, FIELD_NAME, name);
	add_field(writer, FIELD_ACCOUNT,
		  project ? arena_printf(writer->arena, "\"%s\"", project) : NULL);
}

/* A job has one machine, so what its tasks need is added up. */
static void add_sizes(struct submit_writer *writer)
{
	const struct request *request = writer->request;
	int64_t tasks = max64(request->tasks, request->tasks_per_node);
	int64_t cpus = tasks ? amount_multiply(tasks, max64(request->cpus_per_task, 1))
			     : request->cpus_per_task;
	int64_t gpus = amount_multiply(request->gpus.count,
				       request->gpus.per == GPUS_PER_TASK ? max64(tasks, 1) : 1);
	int64_t counts[] = {[MEMORY_PER_CPU] = cpus, [MEMORY_PER_GPU] = gpus};
	int64_t mem_bytes =
		amount_multiply(request->memory.bytes, max64(counts[request->memory.per], 1));

	if (request->memory.per && !mem_bytes) {
		fail(writer, FIELD_MEMORY,
		     "HTCondor needs a size, and cannot ask for all the memory");
	}
	add_count(writer, submit_keys(FIELD_CPUS), cpus);
	add_field(writer, FIELD_MEMORY, mem_bytes ? condor_size(mem_bytes).text : NULL);
	add_field(writer, FIELD_DISK,
		  request->disk_bytes ? condor_size(request->disk_bytes).text : NULL);
	add_count(writer, submit_keys(FIELD_GPUS), gpus);
}

/* One line since 23.5; before that, a part of require_gpus. */
static void add_gpu_minimum(struct submit_writer *writer, enum field field, const char *value,
			    const char *test, struct words *tests)
{
	bool has_command = condor_compare_version(writer->facts, "23.5") >= 0;

	add_field(writer, field, has_command ? value : NULL);
	if (value && !has_command) {
		words_add(tests, writer->arena, test);
	}
	if (value && condor_compare_version(writer->facts, "9.8") < 0) {
		fail(writer, field,
		     "this HTCondor is older than 9.8, and cannot choose among a machine's GPUs");
	}
}

static void add_gpu_needs(struct submit_writer *writer)
{
	struct arena *arena = writer->arena;
	const struct request *request =
		writer->request->gpus.count ? writer->request : &(struct request){0};
	struct gpu_needs needs = request->gpu_needs;
	const char *type = request->gpus.type, *rest = native_get(request->native, "require_gpus");
	int64_t mib = (needs.mem_bytes - 1) / MIB + 1;
	struct words tests = {0};

	if (needs.capability && !known(submit_cuda(needs.capability))) {
		fail(writer, FIELD_GPU_CAPABILITY, "give a number, such as 8.0");
	}
	if (needs.cuda && !known(submit_cuda(needs.cuda))) {
		fail(writer, FIELD_GPU_CUDA, "give a release, such as 12.6");
	}
	if (type && type[strspn(type, ASCII_ALNUM "_.-")]) {
		fail(writer, FIELD_GPUS, "give one word of the GPU's name, such as a100");
	}
	add_gpu_minimum(writer, FIELD_GPU_CAPABILITY, needs.capability,
			arena_printf(arena, "Capability >= %s", text_or(needs.capability, "")),
			&tests);
	add_gpu_minimum(writer, FIELD_GPU_MEMORY,
			needs.mem_bytes ? condor_size(needs.mem_bytes).text : NULL,
			arena_printf(arena, "GlobalMemoryMb >= %" PRId64, mib), &tests);
	add_gpu_minimum(writer, FIELD_GPU_CUDA, needs.cuda,
			arena_printf(arena, "MaxSupportedVersion >= %" PRId64,
				     submit_cuda(text_or(needs.cuda, ""))),
			&tests);
	if (type) {
		words_printf(&tests, arena, "regexp(\"%s\", DeviceName, \"i\")",
			     submit_gpu_pattern(type, arena));
	}
	if (rest) {
		words_add(&tests, arena, text_or(literal(writer, FIELD_GPUS, rest), "true"));
	}
	add(writer, "require_gpus", text_or(words_join(arena, tests, " && "), NULL));
}

static void add_requirements(struct submit_writer *writer)
{
	const char *features = writer->request->features;
	struct error why;

	/* condor_submit puts it in brackets, which a comment at its end would swallow. */
	if (features && (!expr_parse(features, SYNTAX_SUBMIT, writer->arena, &why) ||
			 !expr_parse(arena_printf(writer->arena, "(%s)", features), SYNTAX_SUBMIT,
				     writer->arena, &why))) {
		fail(writer, FIELD_FEATURES,
		     arena_printf(writer->arena, "it is not a ClassAd expression: %s", why.text));
	}
	add_field(writer, FIELD_FEATURES, literal(writer, FIELD_FEATURES, features));
}

static void add_output(struct submit_writer *writer)
{
	const char *path = text_or(literal(writer, FIELD_OUTPUT, writer->request->output), "");
	const char *formatted = submit_path_to_macros(path, writer->request, writer->arena);

	if (!formatted) {
		fail(writer, FIELD_OUTPUT,
		     "HTCondor can fill in only %x, %j, %A, %a and %u, and none after a '$'");
	}
	add_field(writer, FIELD_OUTPUT, text_or(formatted, NULL));
}

/* One range is a formula of the process's number, and several are listed in full. */
static void add_array(struct submit_writer *writer)
{
	struct arena *arena = writer->arena;
	const char *array = writer->request->array, *rest = text_or(array, "0"), *formula = NULL;
	int64_t tasks = indexes_count(rest);
	bool is_list = strchr(rest, ',');
	struct index_range range;

	if (!known(tasks) || tasks > (is_list ? MAX_LISTED_TASKS : INT32_MAX)) {
		fail(writer, FIELD_ARRAY,
		     known(tasks) ? "it has too many tasks"
				  : "write it as 1-100, 1,3,5-9:2 or 1-100%10");
	} else if (is_list) {
		writer->queue = arena_printf(arena, "queue " TASK_MACRO " in (%s)",
					     words_join(arena, indexes_expand(array, arena), " "));
	} else if (array && indexes_next(&rest, &range)) {
		formula = arena_printf(arena, "$(Process)%s + %" PRId64,
				       range.step > 1 ? label_printf(" * %" PRId64, range.step).text
						      : "",
				       range.first);
		writer->queue = arena_printf(arena, "queue %" PRId64, tasks);
	}
	add(writer, TASK_MACRO, formula);
	add(writer, "environment", array ? TASK_ENVIRONMENT : NULL);
	add_count(writer, "max_materialize", amount_parse(text_after(indexes_cap(rest), "%")));
}

static struct submit_writer writer_for(const struct facts *facts, const struct request *request,
				       struct arena *arena, struct error *err)
{
	struct submit_writer writer = {facts, request, arena, .queue = "queue", .err = err};

	add_names(&writer);
	add_field(&writer, FIELD_CONTAINER, literal(&writer, FIELD_CONTAINER, request->container));
	add_field(&writer, FIELD_INPUTS, literal(&writer, FIELD_INPUTS, request->inputs));
	add_field(&writer, FIELD_OUTPUTS, literal(&writer, FIELD_OUTPUTS, request->outputs));
	add_sizes(&writer);
	add_gpu_needs(&writer);
	add_requirements(&writer);
	add_count(&writer, submit_keys(FIELD_TIME),
		  request->wall_s == INT64_MAX ? 0 : request->wall_s);
	add_array(&writer);
	add_output(&writer);
	return writer;
}

static const char *line_text(struct output_line line, const char *end, struct arena *arena)
{
	const char *attribute = text_after(line.keys, "MY."),
		   *key = attribute ? attribute : line.keys;

	return arena_printf(arena, "%s%.*s = %s%s", attribute ? "+" : "", (int)strcspn(key, " "),
			    key, line.value, end);
}

static void write_body(struct submit_writer *writer, struct buf *out)
{
	struct arena *arena = writer->arena;
	char *rest = arena_strdup(arena, text_or(writer->request->body, ""));

	for (size_t length = strlen(rest); length && rest[length - 1] == '\n';) {
		rest[--length] = '\0';
	}
	bool is_one_line = !strchr(rest, '\n');

	buf_add(out, "executable = " BODY_SHELL "\ntransfer_executable = false\narguments = \"-c ");
	buf_add(out, writer->request->body ? "$(" WRAPPER_MACRO ") job" : "");
	while (rest) {
		const char *line = literal(writer, FIELD_BODY, strsep(&rest, "\n"));

		buf_printf(out, "%s%s", is_one_line ? " " : " \\\n    ",
			   submit_quote_argument(text_or(line, ""), arena));
	}
	buf_add(out, "\"\n\n");
}

static void write_attributes(struct submit_writer *writer, struct buf *out)
{
	struct error ignored;

	for (size_t i = 0; i < writer->request->native.count; i++) {
		const struct native_pair *pair = &writer->request->native.items[i];
		const char *name = text_or(text_after(pair->key, "+"), "");
		const struct expr *expr = expr_parse(name, SYNTAX_SUBMIT, writer->arena, &ignored);

		if (expr && expr->kind == EXPR_NAME && text_equal(expr->name, name)) {
			buf_printf(
				out, "+%s = %s\n", name,
				text_or(literal(writer, FIELD_FEATURES, pair->value), "undefined"));
		}
	}
}

/* Adds to the listed inputs those of NEEDED that they lack. */
static void add_inputs(struct submit_writer *writer, struct words needed)
{
	struct arena *arena = writer->arena;
	struct output_line *line = writer->lines;

	while (line->keys != submit_keys(FIELD_INPUTS)) {
		line++;
	}
	struct words listed = words_split(arena, line->value, ","), all = {0};

	for (size_t i = 0; i < listed.count; i++) {
		listed.items[i] = text_trim(arena_strdup(arena, listed.items[i]));
	}
	words_add_if_set(&all, arena, line->value);
	words_add_all(&all, arena, words_except(arena, needed, listed));
	line->value = text_or(words_join(arena, all, ", "), NULL);
}

/* What makes the commands work on a machine that shares no filesystem with this one. */
static void write_transfer(const struct submit_writer *writer, struct needed_files needed,
			   bool transfers, struct buf *out)
{
	const char *outputs = writer->request->outputs;
	bool gathers = transfers && !outputs;

	/* Some sites refuse a job that streams, for the load on the access point. */
	if (!condor_rules_mention(writer->facts, "StreamOut")) {
		buf_add(out, "stream_output = true\n");
	}
	if (gathers) {
		buf_add(out, "transfer_output_files = " GATHERED_OUTPUTS "/\n");
	}
	if (strchr(words_join(writer->arena, needed.inputs, ""), '/') ||
	    (outputs && strchr(outputs, '/'))) {
		buf_add(out, "preserve_relative_paths = true\n");
		buf_add(out, gathers ? "transfer_output_remaps = " OUTPUTS_REMAP "\n" : "");
	}
	buf_printf(out, "\n%s", submit_wrapper_lines(needed.directories, gathers, writer->arena));
}

static const char *write_new(struct submit_writer *writer, const struct check_input *place)
{
	const struct request *request = writer->request;
	const char *mode = condor_knob(writer->facts, "SUBMIT_DEFAULT_SHOULD_TRANSFER_FILES");
	bool transfers = !text_equal_nocase(mode, "no") && !text_equal_nocase(mode, "false");
	struct needed_files needed = transfers ? submit_needed_files(place, request, writer->arena)
					       : (struct needed_files){0};
	struct buf out = {0};

	if (request->nodes > 1) {
		fail(writer, FIELD_NODES, "an HTCondor job runs on one machine");
	}
	add_inputs(writer, needed.inputs);
	write_body(writer, &out);
	for (size_t i = 0; i < writer->count; i++) {
		buf_add(&out, writer->lines[i].value
				      ? line_text(writer->lines[i], "\n", writer->arena)
				      : "");
	}
	write_attributes(writer, &out);
	if (!request->output) { /* HTCondor would throw it away */
		buf_printf(&out, "output = %s\n",
			   submit_default_file(request->name, DEFAULT_OUTPUT, writer->arena));
	}
	buf_printf(&out, "log = %s\n",
		   submit_default_file(request->name, DEFAULT_LOG, writer->arena));
	if (request->body) {
		write_transfer(writer, needed, transfers, &out);
	}
	buf_printf(&out, "\n%s\n", writer->queue);
	return buf_finish(&out, writer->arena);
}

/* Puts LINE in place of the first job's last setting under its keys, and drops the others. */
static void edit_line(struct submit_writer *writer, const struct submit *old,
		      struct output_line line, struct edits *edits)
{
	struct words keys = words_split(writer->arena, line.keys, " ");
	const char *text =
		line.value ? line_text(line, submit_line_end(old->input), writer->arena) : NULL;

	if (old->class_count > 1) {
		enum field field = submit_field(keys.items[0]);

		fail(writer, field == FIELD_NONE ? FIELD_GPUS : field,
		     "the jobs of this file ask for different things, so change it in the text");
	}
	for (size_t i = old->first_queue_settings; i-- > 0;) {
		const struct statement *at = old->settings[i];

		if (!words_contain_nocase(keys, at->key) || at->end == at->start) {
			continue;
		}
		if (text_equal(line.keys, "environment") &&
		    !text_equal(at->value, TASK_ENVIRONMENT)) {
			fail(writer, FIELD_ARRAY,
			     "this file sets its own environment, so change it in the text");
		}
		edits_add(edits, writer->arena,
			  (struct edit){at->start, at->end - at->start, text});
		text = NULL;
	}
	if (text) {
		edits_add(edits, writer->arena, (struct edit){old->first_queue.start, 0, text});
	}
}

static bool counts_by_process(const struct submit *old)
{
	return old->request.array && !strstr(old->input->text, TASK_ENVIRONMENT);
}

static const char *write_edited(struct submit_writer *writer, struct check_input original)
{
	struct arena *arena = writer->arena;
	const char *line_end = submit_line_end(&original);
	struct edits edits = {0};
	struct error ignored;

	if (original.length && original.text[original.length - 1] != '\n') {
		original.text = arena_printf(arena, "%s%s", original.text, line_end);
		original.length = strlen(original.text);
	}
	struct submit old = submit_read(&original, report_scratch(arena));
	struct submit_writer before = writer_for(writer->facts, &old.request, arena, &ignored);
	bool requeues = !text_equal(old.request.array, writer->request->array);

	/* A fault that the file already had is reported by the checker. */
	if (writer->fault == before.fault) {
		writer->fault = FIELD_NONE;
	}
	for (size_t i = 0; i < writer->count; i++) {
		bool numbers_jobs = text_equal(writer->lines[i].keys, TASK_MACRO) ||
				    text_equal(writer->lines[i].keys, "environment");

		if ((numbers_jobs && requeues) ||
		    !text_equal(before.lines[i].value, writer->lines[i].value)) {
			edit_line(writer, &old, writer->lines[i], &edits);
		}
	}
	if (requeues && counts_by_process(&old) &&
	    (!text_after(text_or(writer->request->array, "0-"), "0-") ||
	     strpbrk(text_or(writer->request->array, ""), ",:"))) {
		fail(writer, FIELD_ARRAY,
		     "this file numbers its jobs by $(Process), which counts from 0");
	} else if (requeues && (native_get(old.request.native, "queue") ||
				old.last_queue.line != old.first_queue.line)) {
		fail(writer, FIELD_ARRAY,
		     "this file lists its jobs itself, so change that in the text");
	} else if (requeues) {
		edits_add(&edits, arena,
			  (struct edit){old.first_queue.start,
					old.first_queue.end - old.first_queue.start,
					arena_printf(arena, "%s%s", writer->queue, line_end)});
	}
	return edits_apply(edits, original.text, &original.length, arena);
}

const char *condor_write(const struct check_input *original, const struct request *request,
			 struct arena *arena, enum field *fault, struct error *err)
{
	struct submit_writer writer = writer_for(original->facts, request, arena, err);

	if (original->text && dag_is_dag(original->text)) {
		*fault = FIELD_BODY;
		error_format(err, "this is a DAG, whose nodes' submit files hold what it asks for");
		return NULL;
	}
	const char *text =
		original->text ? write_edited(&writer, *original) : write_new(&writer, original);

	*fault = writer.fault;
	return writer.fault == FIELD_NONE ? text : NULL;
}

struct words condor_interactive(const struct request *request, const char *shell,
				struct arena *arena)
{
	struct error ignored;
	struct submit_writer writer = writer_for(&(struct facts){0}, request, arena, &ignored);
	struct words command = words_split(arena, "condor_submit -interactive", " ");

	(void)shell; /* HTCondor starts one of its own */
	for (size_t i = 0; i < writer.count; i++) {
		if (writer.lines[i].value) {
			words_add_all(&command, arena,
				      WORDS("-append", line_text(writer.lines[i], "", arena)));
		}
	}
	return command;
}
