/* A submit file for a request: a new one, or an old one with only the needed lines changed. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/submit.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_LISTED_TASKS = 100000 };

struct line {
	const char *keys;  /* the first is the one to write */
	const char *value; /* NULL if there is no such line */
};

/* Every request gives the same keys in the same order, so that two drafts can be compared. */
struct draft {
	const struct facts *facts;
	const struct request *request;
	struct arena *arena;
	struct line *lines;
	size_t count;
	const char *queue; /* the whole statement */
	enum field fault;
	struct error *err;
};

static void fail(struct draft *draft, enum field field, const char *why)
{
	if (draft->fault == FIELD_NONE) {
		draft->fault = field;
		error_format(draft->err, "%s", why);
	}
}

static void add(struct draft *draft, const char *keys, const char *value)
{
	*ARENA_PUSH(draft->arena, draft->lines, draft->count) =
		(struct line){keys, arena_strdup(draft->arena, value)};
}

static void add_field(struct draft *draft, enum field field, const char *value)
{
	add(draft, submit_keys(field), value);
}

static void add_count(struct draft *draft, const char *keys, int64_t count)
{
	add(draft, keys, count > 0 ? label_printf("%" PRId64, count).text : NULL);
}

/* TEXT such that condor_submit takes all of it as it stands. NULL stays NULL. */
static const char *literal(struct draft *draft, enum field field, const char *text)
{
	struct buf out = {0};

	for (const char *at = text; at && *at; at++) {
		const char *open = at + 1;

		while (*at == '$' && (isalpha((unsigned char)*open) || *open == '_')) {
			open++;
		}
		if (iscntrl((unsigned char)*at) && *at != '\t') {
			fail(draft, field, "it must be one line, with no control characters");
		} else if (*at == '$' && *open == '(' && at > text && at[-1] == '$') {
			fail(draft, field,
			     "HTCondor would take '$$(' for a value of the machine's");
		} else if (*at == '\\' && !at[1 + strspn(at + 1, " \t")] && field != FIELD_BODY) {
			fail(draft, field, "it cannot end in a backslash");
		}
		if (*at == '$' && *open == '(') {
			buf_add(&out, "$(DOLLAR)");
		} else {
			buf_add_char(&out, *at);
		}
	}
	return text_or(buf_finish(&out, draft->arena), NULL);
}

static void add_names(struct draft *draft)
{
	const char *name = literal(draft, FIELD_NAME, draft->request->name);
	const char *project = literal(draft, FIELD_ACCOUNT, draft->request->account);

	if (project && strpbrk(project, "\"\\")) {
		fail(draft, FIELD_ACCOUNT, "a project's name has no quotes or backslashes");
	}
	if (name && (*name == '"' || name[strlen(name) - 1] == '"')) {
		fail(draft, FIELD_NAME, "it cannot start or end with a double quote");
	}
	add_field(draft, FIELD_NAME, name);
	add_field(draft, FIELD_ACCOUNT,
		  project ? arena_printf(draft->arena, "\"%s\"", project) : NULL);
}

/* A job has one machine, so what its tasks need is added up. */
static void add_sizes(struct draft *draft)
{
	const struct request *request = draft->request;
	int64_t tasks = max64(request->tasks, request->tasks_per_node);
	int64_t cpus = tasks ? amount_multiply(tasks, max64(request->cpus_per_task, 1))
			     : request->cpus_per_task;
	int64_t gpus = amount_multiply(request->gpus.count,
				       request->gpus.per == GPUS_PER_TASK ? max64(tasks, 1) : 1);
	int64_t times = request->memory.per == MEMORY_PER_CPU	? cpus
			: request->memory.per == MEMORY_PER_GPU ? gpus
								: 1;
	int64_t mem_bytes = amount_multiply(request->memory.bytes, max64(times, 1));

	if (request->memory.per && !mem_bytes) {
		fail(draft, FIELD_MEMORY, "HTCondor needs a size, and has no way to ask for all");
	}
	add_count(draft, submit_keys(FIELD_CPUS), cpus);
	add_field(draft, FIELD_MEMORY, mem_bytes ? condor_size(mem_bytes).text : NULL);
	add_field(draft, FIELD_DISK,
		  request->disk_bytes ? condor_size(request->disk_bytes).text : NULL);
	add_count(draft, submit_keys(FIELD_GPUS), gpus);
}

/* One line since 23.5; before that, a part of require_gpus. */
static void add_gpu_least(struct draft *draft, enum field field, const char *value,
			  const char *test, struct words *tests)
{
	bool has_command = condor_compare_version(draft->facts, "23.5") >= 0;

	add_field(draft, field, has_command ? value : NULL);
	if (value && !has_command) {
		words_add(tests, draft->arena, test);
	}
	if (value && condor_compare_version(draft->facts, "9.8") < 0) {
		fail(draft, field,
		     "this HTCondor is older than 9.8, and cannot choose among a machine's GPUs");
	}
}

static void add_gpu_needs(struct draft *draft)
{
	struct arena *arena = draft->arena;
	const struct request *request =
		draft->request->gpus.count ? draft->request : &(struct request){0};
	struct gpu_needs needs = request->gpu_needs;
	const char *type = request->gpus.type, *rest = native_get(request->native, "require_gpus");
	int64_t mib = (needs.mem_bytes - 1) / MIB + 1;
	struct words tests = {0};

	if (needs.capability && !known(submit_cuda(needs.capability))) {
		fail(draft, FIELD_GPU_CAPABILITY, "give a number, such as 8.0");
	}
	if (needs.cuda && !known(submit_cuda(needs.cuda))) {
		fail(draft, FIELD_GPU_CUDA, "give a release, such as 12.6");
	}
	if (type &&
	    type[strspn(type,
			"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-")]) {
		fail(draft, FIELD_GPUS, "give one word of the GPU's name, such as a100");
	}
	add_gpu_least(draft, FIELD_GPU_CAPABILITY, needs.capability,
		      arena_printf(arena, "Capability >= %s", text_or(needs.capability, "")),
		      &tests);
	add_gpu_least(draft, FIELD_GPU_MEMORY,
		      needs.mem_bytes ? condor_size(needs.mem_bytes).text : NULL,
		      arena_printf(arena, "GlobalMemoryMb >= %" PRId64, mib), &tests);
	add_gpu_least(draft, FIELD_GPU_CUDA, needs.cuda,
		      arena_printf(arena, "MaxSupportedVersion >= %" PRId64,
				   submit_cuda(text_or(needs.cuda, ""))),
		      &tests);
	if (type) {
		words_add(&tests, arena,
			  arena_printf(arena, "regexp(\"%s\", DeviceName, \"i\")",
				       submit_gpu_pattern(type, arena)));
	}
	if (rest) {
		words_add(&tests, arena, text_or(literal(draft, FIELD_GPUS, rest), "true"));
	}
	add(draft, "require_gpus", text_or(words_join(arena, tests, " && "), NULL));
}

static void add_requirements(struct draft *draft)
{
	const char *features = draft->request->features;
	struct error why;

	/* condor_submit puts it in brackets, which a comment at its end would swallow. */
	if (features && (!expr_parse(features, SYNTAX_SUBMIT, draft->arena, &why) ||
			 !expr_parse(arena_printf(draft->arena, "(%s)", features), SYNTAX_SUBMIT,
				     draft->arena, &why))) {
		fail(draft, FIELD_FEATURES,
		     arena_printf(draft->arena, "it is not a ClassAd expression: %s", why.text));
	}
	add_field(draft, FIELD_FEATURES, literal(draft, FIELD_FEATURES, features));
}

static void add_output(struct draft *draft)
{
	const char *path = text_or(literal(draft, FIELD_OUTPUT, draft->request->output), "");
	const char *spelt = submit_path_to_macros(path, draft->request, draft->arena);

	if (!spelt) {
		fail(draft, FIELD_OUTPUT,
		     "HTCondor can fill in only %x, %j, %A, %a and %u, and none after a '$'");
	}
	add_field(draft, FIELD_OUTPUT, text_or(spelt, NULL));
}

/* One range is a formula of the process's number, and several are listed in full. */
static void add_array(struct draft *draft)
{
	struct arena *arena = draft->arena;
	const char *array = draft->request->array, *rest = text_or(array, "0"), *formula = NULL;
	int64_t tasks = indexes_count(rest);
	bool is_list = strchr(rest, ',');
	struct index_range range;

	if (!known(tasks) || tasks > (is_list ? MAX_LISTED_TASKS : INT32_MAX)) {
		fail(draft, FIELD_ARRAY,
		     known(tasks) ? "it has too many tasks"
				  : "write it as 1-100, 1,3,5-9:2 or 1-100%10");
	} else if (is_list) {
		draft->queue = arena_printf(arena, "queue " TASK_MACRO " in (%s)",
					    words_join(arena, indexes_expand(array, arena), " "));
	} else if (array && indexes_next(&rest, &range)) {
		formula = arena_printf(arena, "$(Process)%s + %" PRId64,
				       range.step > 1 ? label_printf(" * %" PRId64, range.step).text
						      : "",
				       range.first);
		draft->queue = arena_printf(arena, "queue %" PRId64, tasks);
	}
	add(draft, TASK_MACRO, formula);
	add(draft, "environment", array ? TASK_ENVIRONMENT : NULL);
	add_count(draft, "max_materialize", amount_parse(text_after(indexes_cap(rest), "%")));
}

static struct draft draft_of(const struct facts *facts, const struct request *request,
			     struct arena *arena, struct error *err)
{
	struct draft draft = {facts, request, arena, .queue = "queue", .err = err};

	add_names(&draft);
	add_field(&draft, FIELD_CONTAINER, literal(&draft, FIELD_CONTAINER, request->container));
	add_field(&draft, FIELD_INPUTS, literal(&draft, FIELD_INPUTS, request->inputs));
	add_sizes(&draft);
	add_gpu_needs(&draft);
	add_requirements(&draft);
	add_count(&draft, submit_keys(FIELD_TIME),
		  request->wall_s == INT64_MAX ? 0 : request->wall_s);
	add_array(&draft);
	add_output(&draft);
	return draft;
}

static const char *line_text(struct line line, const char *end, struct arena *arena)
{
	const char *attribute = text_after(line.keys, "MY."),
		   *key = attribute ? attribute : line.keys;

	return arena_printf(arena, "%s%.*s = %s%s", attribute ? "+" : "", (int)strcspn(key, " "),
			    key, line.value, end);
}

static void write_body(struct draft *draft, struct buf *out)
{
	struct arena *arena = draft->arena;
	char *rest = arena_strdup(arena, text_or(draft->request->body, ""));

	for (size_t length = strlen(rest); length && rest[length - 1] == '\n';) {
		rest[--length] = '\0';
	}
	bool is_one_line = !strchr(rest, '\n');

	buf_add(out, "executable = " BODY_SHELL "\ntransfer_executable = false\narguments = \"-c ");
	if (!is_one_line) {
		buf_printf(out, "%s job", arguments_quote(BODY_JOINER, arena));
	}
	while (rest) {
		const char *line = literal(draft, FIELD_BODY, strsep(&rest, "\n"));

		buf_printf(out, "%s%s", is_one_line ? "" : " \\\n    ",
			   arguments_quote(text_or(line, ""), arena));
	}
	buf_add(out, "\"\n\n");
}

static void write_attributes(struct draft *draft, struct buf *out)
{
	struct error ignored;

	for (size_t i = 0; i < draft->request->native.count; i++) {
		const struct native_pair *pair = &draft->request->native.items[i];
		const char *name = text_or(text_after(pair->key, "+"), "");
		const struct expr *expr = expr_parse(name, SYNTAX_SUBMIT, draft->arena, &ignored);

		if (expr && expr->kind == EXPR_NAME && text_equal(expr->name, name)) {
			buf_printf(
				out, "+%s = %s\n", name,
				text_or(literal(draft, FIELD_FEATURES, pair->value), "undefined"));
		}
	}
}

static const char *write_new(struct draft *draft)
{
	const struct request *request = draft->request;
	struct buf out = {0};

	if (request->nodes > 1) {
		fail(draft, FIELD_NODES, "an HTCondor job runs on one machine");
	}
	write_body(draft, &out);
	for (size_t i = 0; i < draft->count; i++) {
		buf_add(&out, draft->lines[i].value ? line_text(draft->lines[i], "\n", draft->arena)
						    : "");
	}
	write_attributes(draft, &out);
	if (!request->output) { /* HTCondor would throw it away */
		buf_printf(&out, "output = %s\n",
			   submit_default_file(request->name, DEFAULT_OUTPUT, draft->arena));
	}
	buf_printf(&out, "error = $(output)\nlog = %s\n\n%s\n",
		   submit_default_file(request->name, DEFAULT_LOG, draft->arena), draft->queue);
	return buf_finish(&out, draft->arena);
}

/* Puts LINE in place of the first job's last setting under its keys, and drops the others. */
static void edit_line(struct draft *draft, const struct submit *old, struct line line,
		      struct edits *edits)
{
	struct words keys = words_split(draft->arena, line.keys, " ");
	const char *text =
		line.value ? line_text(line, submit_line_end(old->input), draft->arena) : NULL;

	if (old->shape_count > 1) {
		enum field field = submit_field(keys.items[0]);

		fail(draft, field == FIELD_NONE ? FIELD_GPUS : field,
		     "the jobs of this file ask for different things, so change it in the text");
	}
	for (size_t i = old->first_queue_settings; i-- > 0;) {
		const struct setting *at = old->settings[i];

		if (!words_contain_nocase(keys, at->key) || at->end == at->start) {
			continue;
		}
		if (text_equal(line.keys, "environment") &&
		    !text_equal(at->value, TASK_ENVIRONMENT)) {
			fail(draft, FIELD_ARRAY,
			     "this file sets its own environment, so change it in the text");
		}
		edits_add(edits, draft->arena, (struct edit){at->start, at->end - at->start, text});
		text = NULL;
	}
	if (text) {
		edits_add(edits, draft->arena, (struct edit){old->first_queue.start, 0, text});
	}
}

static bool counts_by_process(const struct submit *old)
{
	return old->request.array && !strstr(old->input->text, TASK_ENVIRONMENT);
}

static const char *write_edited(struct draft *draft, struct check_input original)
{
	struct arena *arena = draft->arena;
	const char *line_end = submit_line_end(&original);
	struct report report = report_new(arena);
	struct edits edits = {0};
	struct error ignored;

	if (original.length && original.text[original.length - 1] != '\n') {
		original.text = arena_printf(arena, "%s%s", original.text, line_end);
		original.length = strlen(original.text);
	}
	struct submit old = submit_read(&original, &report);
	struct draft before = draft_of(draft->facts, &old.request, arena, &ignored);
	bool requeues = !text_equal(old.request.array, draft->request->array);

	/* What is wrong already is the checker's to tell. */
	draft->fault = draft->fault == before.fault ? FIELD_NONE : draft->fault;
	for (size_t i = 0; i < draft->count; i++) {
		bool numbers_jobs = text_equal(draft->lines[i].keys, TASK_MACRO) ||
				    text_equal(draft->lines[i].keys, "environment");

		if ((numbers_jobs && requeues) ||
		    !text_equal(before.lines[i].value, draft->lines[i].value)) {
			edit_line(draft, &old, draft->lines[i], &edits);
		}
	}
	if (requeues && counts_by_process(&old) &&
	    (!text_after(text_or(draft->request->array, "0-"), "0-") ||
	     strpbrk(text_or(draft->request->array, ""), ",:"))) {
		fail(draft, FIELD_ARRAY,
		     "this file numbers its jobs by $(Process), which counts from 0");
	} else if (requeues && (native_get(old.request.native, "queue") ||
				old.last_queue.line != old.first_queue.line)) {
		fail(draft, FIELD_ARRAY,
		     "this file lists its jobs itself, so change that in the text");
	} else if (requeues) {
		edits_add(&edits, arena,
			  (struct edit){old.first_queue.start,
					old.first_queue.end - old.first_queue.start,
					arena_printf(arena, "%s%s", draft->queue, line_end)});
	}
	return edits_apply(edits, original.text, &original.length, arena);
}

const char *condor_write(const struct check_input *original, const struct request *request,
			 struct arena *arena, enum field *fault, struct error *err)
{
	struct draft draft = draft_of(original->facts, request, arena, err);
	const char *text = original->text ? write_edited(&draft, *original) : write_new(&draft);

	*fault = draft.fault;
	return draft.fault == FIELD_NONE ? text : NULL;
}

struct words condor_interactive(const struct request *request, const char *shell,
				struct arena *arena)
{
	struct error ignored;
	struct draft draft = draft_of(&(struct facts){0}, request, arena, &ignored);
	struct words command = words_split(arena, "condor_submit -interactive", " ");

	(void)shell; /* HTCondor starts one of its own */
	for (size_t i = 0; i < draft.count; i++) {
		if (draft.lines[i].value) {
			words_add(&command, arena, "-append");
			words_add(&command, arena, line_text(draft.lines[i], "", arena));
		}
	}
	return command;
}
