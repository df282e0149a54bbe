/* What the first job of a submit file asks for, in the model's terms. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/dag.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *submit_default_file(const char *job_name, const char *ending, struct arena *arena)
{
	char *stem = arena_printf(arena, "%.60s", text_or(job_name, "job"));

	for (char *c = stem; *c; c++) {
		if (!isalnum((unsigned char)*c) && (*c != '-' || c == stem)) {
			*c = '_';
		}
	}
	return arena_printf(arena, "%s-$(Cluster)%s", stem, ending);
}

static const char *read_output(struct submit *submit)
{
	struct arena *arena = submit->arena;
	const struct statement *at = submit_setting(submit, submit_keys(FIELD_OUTPUT));

	if (!at || text_equal(at->value,
			      submit_default_file(submit->request.name, DEFAULT_OUTPUT, arena))) {
		return NULL;
	}
	return text_or(submit_expand(submit, at, submit_path_to_patterns(at->value, arena)), NULL);
}

const char *submit_shell_word(const char *pattern, const char *number, struct arena *arena)
{
	struct buf word = {0};

	for (char *rest = arena_strdup(arena, pattern); rest;) {
		const char *piece = strsep(&rest, INDEX_MARK);

		if (*piece || !*pattern) {
			text_quote_shell(&word, piece);
		}
		buf_add(&word, rest ? number : "");
	}
	return buf_finish(&word, arena);
}

static struct words read_arguments(struct submit *submit)
{
	const struct statement *at = submit_setting(submit, submit_keys(FIELD_BODY));
	struct native kept = submit->job_macros, marked = {0};
	struct words words;
	struct error err;

	for (size_t i = 0; i < kept.count; i++) {
		const char *name = kept.items[i].key;
		bool numbers_jobs = text_equal(name, "Process") || text_equal(name, "ProcId") ||
				    text_equal(name, TASK_MACRO);

		native_add(&marked, submit->arena, name,
			   numbers_jobs && submit->request.array ? INDEX_MARK
								 : kept.items[i].value);
	}
	submit->job_macros = marked;
	submit_split_arguments(at ? submit_expand(submit, at, at->value) : "", &words,
			       submit->arena, &err);
	submit->job_macros = kept;
	return words;
}

static const char *read_body(struct submit *submit)
{
	struct arena *arena = submit->arena;
	const char *program = submit_value(submit, "executable"),
		   *shell = submit_value(submit, "shell");
	struct words words = read_arguments(submit), lines;
	struct buf line = {0};

	if (shell || !program) {
		return shell ? arena_printf(arena, "%s\n", shell) : NULL;
	}
	if (text_equal(program, BODY_SHELL) && submit_wrapped_lines(words, &lines)) {
		return arena_printf(arena, "%s\n", words_join(arena, lines, "\n"));
	}
	const char *path = strchr(program, '/') ? program : arena_printf(arena, "./%s", program);

	buf_add(&line, submit_shell_word(path, "${" TASK_VARIABLE "}", arena));
	for (size_t i = 0; i < words.count; i++) {
		buf_printf(&line, " %s",
			   submit_shell_word(words.items[i], "${" TASK_VARIABLE "}", arena));
	}
	buf_add_char(&line, '\n');
	return buf_finish(&line, arena);
}

const char *submit_gpu_pattern(const char *type, struct arena *arena)
{
	int letters = (int)strcspn(type, "0123456789");

	return arena_printf(arena, "\\b%.*s%s%s\\b", letters, type,
			    letters > 2 && type[letters] ? " ?" : "", type + letters);
}

const char *submit_gpu_type(const struct expr *call, struct arena *arena)
{
	if (call->kind != EXPR_CALL || !text_equal_nocase(call->name, "regexp") ||
	    call->count != 3 ||
	    !text_equal_nocase(expr_attribute(call->operands[1]), "DeviceName") ||
	    call->operands[0]->kind != EXPR_LITERAL ||
	    call->operands[0]->value.type != VALUE_STRING) {
		return NULL;
	}
	const char *pattern = call->operands[0]->value.text,
		   *inner = text_or(text_after(pattern, "\\b"), "");
	const char *type =
		words_join(arena, words_split(arena, arena_strcut(arena, inner, "\\"), " ?"), "");

	return text_equal(pattern, submit_gpu_pattern(type, arena)) ? type : NULL;
}

static bool read_gpu_minimum(const char *attribute, struct value minimum, struct gpu_needs *needs,
			     struct arena *arena)
{
	int64_t whole = value_amount(minimum);

	if (whole <= 0) {
		return false;
	}
	if (text_equal_nocase(attribute, "Capability")) {
		needs->capability = arena_printf(arena, "%.1f", value_number(minimum));
	} else if (text_equal_nocase(attribute, "GlobalMemoryMb")) {
		needs->mem_bytes = amount_multiply(whole, MIB);
	} else if (text_equal_nocase(attribute, "MaxSupportedVersion")) {
		needs->cuda = arena_printf(arena, "%" PRId64 ".%" PRId64, whole / 1000,
					   whole % 1000 / 10);
	} else {
		return false;
	}
	return true;
}

void submit_read_gpu_needs(const struct ad *job, struct request *request, struct arena *arena)
{
	struct exprs clauses = expr_clauses(ad_find(job, "RequireGPUs"), arena);
	struct words rest = {0};

	read_gpu_minimum("Capability", ad_value(job, "GPUsMinCapability", arena),
			 &request->gpu_needs, arena);
	read_gpu_minimum("GlobalMemoryMb", ad_value(job, "GPUsMinMemory", arena),
			 &request->gpu_needs, arena);
	read_gpu_minimum("MaxSupportedVersion", ad_value(job, "GPUsMinRuntime", arena),
			 &request->gpu_needs, arena);
	for (size_t i = 0; i < clauses.count; i++) {
		const struct expr *clause = clauses.items[i];
		const char *type = submit_gpu_type(clause, arena);

		if (type) {
			request->gpus.type = type;
		} else if (clause->kind != EXPR_AT_LEAST ||
			   !read_gpu_minimum(expr_attribute(clause->operands[0]),
					     expr_evaluate(clause->operands[1], job, NULL, arena),
					     &request->gpu_needs, arena)) {
			words_printf(&rest, arena, "(%s)", expr_text(clause, arena));
		}
	}
	if (rest.count) {
		native_add(&request->native, arena, "require_gpus",
			   words_join(arena, rest, " && "));
	}
}

/* 0 unless the file itself sets FIELD. */
static int64_t asked(struct submit *submit, const struct job_class *job_class, enum field field,
		     const char *attribute, int64_t unit)
{
	return submit_value(submit, submit_keys(field))
		       ? max64(amount_multiply(ad_amount(&job_class->ad, attribute, submit->arena),
					       unit),
			       0)
		       : 0;
}

/* Whether SETTING says no more than berth always writes, or than a member of a request does. */
static bool is_implied(struct submit *submit, const struct statement *setting)
{
	struct words keys = WORDS("executable", "shell", "transfer_executable", "require_gpus");
	const char *of_wrapper = "stream_output preserve_relative_paths transfer_output_remaps";
	const char *value = setting->value;

	return !submit_is_command(setting->key) || submit_field(setting->key) != FIELD_NONE ||
	       words_contain_nocase(keys, setting->key) ||
	       submit_setting(submit, setting->key) != setting ||
	       (submit->request.array && text_equal_nocase(setting->key, "max_materialize")) ||
	       (text_listed(of_wrapper, setting->key) && submit_setting(submit, WRAPPER_MACRO) &&
		(text_equal(value, "true") || text_equal(value, OUTPUTS_REMAP))) ||
	       text_equal(value, "$(output)") || text_equal(value, TASK_ENVIRONMENT) ||
	       text_equal_nocase(value, "vanilla") ||
	       text_equal(value,
			  submit_default_file(submit->request.name, DEFAULT_LOG, submit->arena));
}

static const char *unquoted(const char *text, struct arena *arena)
{
	size_t length = text ? strlen(text) : 0;

	return length > 1 && *text == '"' && text[length - 1] == '"'
		       ? arena_strndup(arena, text + 1, length - 2)
		       : text;
}

void submit_read_request(struct submit *submit, const struct job_class *job_class)
{
	struct arena *arena = submit->arena;
	struct request *request = &submit->request;
	const char *docker = submit_value(submit, "docker_image");
	int64_t at_once = amount_parse(submit_value(submit, "max_materialize"));

	submit->first_job_macros = submit->job_macros;
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		const struct statement *at = submit_setting(submit, submit_keys(field));

		if (at) {
			request->lines[field] = at->line;
		}
	}
	request->name = unquoted(submit_value(submit, submit_keys(FIELD_NAME)), arena);
	request->account = unquoted(submit_value(submit, submit_keys(FIELD_ACCOUNT)), arena);
	request->nodes = max64(amount_parse(submit_value(submit, submit_keys(FIELD_NODES))), 0);
	request->cpus_per_task = asked(submit, job_class, FIELD_CPUS, "RequestCpus", 1);
	request->memory.bytes = asked(submit, job_class, FIELD_MEMORY, "RequestMemory", MIB);
	request->memory.per = request->memory.bytes ? MEMORY_PER_NODE : MEMORY_UNSET;
	request->disk_bytes = asked(submit, job_class, FIELD_DISK, "RequestDisk", KIB);
	request->gpus.count = asked(submit, job_class, FIELD_GPUS, "RequestGPUs", 1);
	request->wall_s = max64(condor_wall(&job_class->ad, arena).value, 0);
	request->features = submit_value(submit, submit_keys(FIELD_FEATURES));
	request->container = docker ? arena_printf(arena, "docker://%s", docker)
				    : submit_value(submit, "container_image");
	request->inputs = submit_value(submit, submit_keys(FIELD_INPUTS));
	request->outputs = submit_value(submit, submit_keys(FIELD_OUTPUTS));
	if (text_equal(request->outputs, GATHERED_OUTPUTS "/")) {
		request->outputs = NULL;
	}
	request->output = read_output(submit);
	request->body = read_body(submit);
	if (request->array && at_once > 0) {
		request->array = arena_printf(arena, "%s%%%" PRId64, request->array, at_once);
	}
	submit_read_gpu_needs(&job_class->ad, request, arena);
	for (size_t i = 0; i < submit->setting_count; i++) {
		const struct statement *setting = submit->settings[i];

		if (!is_implied(submit, setting)) {
			native_add(&request->native, arena, submit_key_name(setting, arena),
				   submit_expand(submit, setting, setting->value));
		}
	}
}

struct request condor_read(const struct check_input *input, struct arena *arena)
{
	return dag_is_dag(input->text) ? (struct request){0}
				       : submit_read(input, report_scratch(arena)).request;
}
