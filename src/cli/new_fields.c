#include "cli/new_fields.h"

#include "adapter/sbatch_options.h"
#include "base/text.h"
#include "compose/placeholders.h"

#include <inttypes.h>
#include <string.h>

/* Those of sbatch that --help lists, or that fill a field. Each comes after that field's own. */
static const struct option_spelling {
	enum field after;
	struct option_spec spec;
} spellings[] = {
	{FIELD_COMMAND, {"wrap", 0, "LINE", "the command, as one line for the shell"}},
	{FIELD_GPUS, {"gpus-per-node", 0, "[TYPE:]N", "GPUs per node"}},
	{FIELD_GPUS, {"gpus-per-task", 0, "[TYPE:]N", NULL}},
	{FIELD_GPUS, {"gpus-per-socket", 0, "[TYPE:]N", NULL}},
	{FIELD_GPUS, {"gres", 0, "LIST", "resources per node, such as gpu:a100:2"}},
	{FIELD_MEMORY, {"mem-per-cpu", 0, "SIZE", "memory per CPU"}},
	{FIELD_MEMORY, {"mem-per-gpu", 0, "SIZE", NULL}},
	{FIELD_OPTIONS, {"error", 'e', "FILE", "where its errors go, if not to the log"}},
	{FIELD_OPTIONS, {"mail-type", 0, "EVENTS", "when to send email, such as END,FAIL"}},
	{FIELD_OPTIONS, {"mail-user", 0, "ADDRESS", "where to send it"}},
	{FIELD_OPTIONS,
	 {"signal", 0, "[B:]SIG@SECS", "a signal that long before the time limit (Slurm)"}},
};

static bool has_option(const struct option_spec *options, size_t count, const char *name,
		       struct arena *arena)
{
	for (size_t i = 0; i < count; i++) {
		if (strstr(options[i].name, name) &&
		    words_contain(words_split(arena, options[i].name, "|"), name)) {
			return true;
		}
	}
	return false;
}

static struct option_spec field_option(const struct field_spec *spec, const struct rules *rules,
				       struct arena *arena)
{
	const char *aliases = spec->option.aliases;
	bool applies = !rules || draft_has_field(&(struct draft){.rules = rules}, spec->field);

	return (struct option_spec){
		aliases ? arena_printf(arena, "%s|%s", spec->key, aliases) : spec->key,
		spec->option.letter, spec->option.value, applies ? spec->option.help : NULL};
}

const struct option_spec *new_make_options(const struct option_spec *own, const struct rules *rules,
					   struct arena *arena)
{
	struct option_spec *options = NULL;
	struct sbatch_spelling other;
	size_t count = 0;

	for (; own->name; own++) {
		*ARENA_PUSH(arena, options, count) = *own;
	}
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		if (spec->option.help) {
			*ARENA_PUSH(arena, options, count) = field_option(spec, rules, arena);
		}
		for (size_t i = 0; i < COUNT_OF(spellings); i++) {
			if (spellings[i].after == spec->field) {
				*ARENA_PUSH(arena, options, count) = spellings[i].spec;
			}
		}
	}
	for (size_t i = 0, listed = count; sbatch_spelling_at(i, &other); i++) {
		const char *value = other.may_be_bare ? "[=VALUE]" : "VALUE";

		if (other.name && !has_option(options, listed, other.name, arena)) {
			*ARENA_PUSH(arena, options, count) = (struct option_spec){
				other.name, other.letter, other.takes_value ? value : NULL, NULL};
		}
	}
	*ARENA_PUSH(arena, options, count) = (struct option_spec){0};
	return options;
}

/* An option that gives a field's value in a unit of its own. */
struct unit_option {
	const char *name, *unit;
};

static const struct unit_option gpu_options[] = {{"gres", "/node"},
						 {"gpus-per-node", "/node"},
						 {"gpus-per-task", "/task"},
						 {"gpus-per-socket", "/socket"}};
static const struct unit_option memory_options[] = {
	{"memory", ""}, {"mem-per-cpu", "/core"}, {"mem-per-gpu", "/gpu"}};

/* As "a100:2"; NULL if the option NAME asks for no GPUs. */
static const char *gpus_given(struct invocation *call, const char *name)
{
	const char *value = option_value(call, name);
	struct gpu_request gpus;

	if (!value || !text_equal(name, "gres")) {
		return value;
	}
	sbatch_split_gres(value, &gpus, &call->arena);
	return known(gpus.count)
		       ? arena_printf(&call->arena, "%s%s%" PRId64, text_or(gpus.type, ""),
				      gpus.type ? ":" : "", gpus.count)
		       : NULL;
}

static bool describes_gpu(const struct invocation *call)
{
	return option_value(call, "gpu-type") || option_value(call, "gpu-capability") ||
	       option_value(call, "gpu-memory") || option_value(call, "cuda");
}

const char *new_guess_template(struct invocation *call)
{
	bool has_gpus = option_value(call, "gpus") || describes_gpu(call);

	for (size_t i = 0; i < COUNT_OF(gpu_options); i++) {
		has_gpus = has_gpus || gpus_given(call, gpu_options[i].name);
	}
	if (has_gpus) {
		return "gpu";
	}
	if (option_value(call, "csv")) {
		return "sweep";
	}
	if (option_value(call, "array")) {
		return "array";
	}
	if (option_value(call, "tasks") || option_value(call, "tasks-per-node")) {
		return "mpi";
	}
	return amount_parse(option_value(call, "cores")) > 1 ? "threads" : "serial";
}

bool new_asks_for_several(const struct invocation *call)
{
	static const char *const counts[] = {"nodes", "tasks", "tasks-per-node"};

	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		const char *count = text_or(option_value(call, counts[i]), "1");

		if (amount_parse(count) != 1) {
			return true;
		}
	}
	return option_value(call, "ntasks-per-gpu") || option_value(call, "ntasks-per-socket") ||
	       (option_value(call, "gpus") && option_value(call, "gpus-per-node"));
}

/* For sbatch -o is the log, and for berth the script. No one gives a script such a name. */
static bool output_is_log(const struct invocation *call)
{
	const char *path = option_value(call, "output"),
		   *extension = path ? strrchr(path, '.') : NULL;

	return path && (option_value(call, "save") || strchr(path, '%') ||
			strstr(path, PLACEHOLDER_TASK) || text_equal(path, "/dev/null") ||
			text_equal(extension, ".out") || text_equal(extension, ".log"));
}

const char *new_script_path(const struct invocation *call)
{
	return output_is_log(call)
		       ? option_value(call, "save")
		       : text_or(option_value(call, "save"), option_value(call, "output"));
}

/* One word is a line for the shell, as ssh takes it; several are a program and its arguments. */
static const char *typed_command(struct invocation *call, const struct adapter *adapter)
{
	if (call->rest.count < 2) {
		return call->rest.count ? call->rest.items[0] : option_value(call, "wrap");
	}
	return command_from_words(call->rest, adapter, &call->arena);
}

/* The count in the option NAME, or NULL. A type before it goes into its own field. */
static const char *gpu_count(struct invocation *call, const char *name, struct draft *draft)
{
	const char *value = gpus_given(call, name), *colon = value ? strrchr(value, ':') : NULL;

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
		return usage_failure(
			call, "--gpus is the total, and must be --gpus-per-node times the nodes");
	}
	if (total > each) {
		draft_set(draft, FIELD_NODES, label_printf("%" PRId64, total / each).text);
	}
	return true;
}

static bool fill_gpus(struct invocation *call, struct draft *draft)
{
	const char *total = gpu_count(call, "gpus", draft), *now = draft_get(draft, FIELD_GPUS);
	const struct unit_option *given = NULL;
	const char *each = NULL;

	for (size_t i = 0; i < COUNT_OF(gpu_options); i++) {
		const char *count = gpu_count(call, gpu_options[i].name, draft);

		if (count && (given || (total && !text_equal(gpu_options[i].unit, "/node")))) {
			return usage_failure(call, "give the GPUs once: with --%s or with --%s",
					     given ? given->name : "gpus", gpu_options[i].name);
		}
		if (count) {
			given = &gpu_options[i];
			each = count;
		}
	}
	if (given) {
		draft_set(draft, FIELD_GPUS,
			  *each ? arena_printf(&call->arena, "%s%s", each, given->unit) : "");
	} else if (total) {
		draft_set(draft, FIELD_GPUS, total);
	} else if (*now ? text_equal(now, "1") && !draft->script.length : describes_gpu(call)) {
		/* Where no count is given, each node needs a GPU. */
		draft_set(draft, FIELD_GPUS, new_asks_for_several(call) ? "1/node" : "1");
	}
	return !total || !each ||
	       fill_nodes_from_gpus(call, draft, amount_parse(total), amount_parse(each));
}

/* A bare number is megabytes, and 0 all that the node has. */
static const char *memory_text(const char *value, const char *unit, struct arena *arena)
{
	int64_t bytes = sbatch_sure_bytes(value, arena);

	if (bytes == 0) {
		return "all";
	}
	return arena_printf(arena, "%s%s%s", value,
			    known(bytes) && known(amount_parse(value)) ? "M" : "",
			    *value ? unit : "");
}

static bool fill_memory(struct invocation *call, struct draft *draft)
{
	const char *given = NULL;

	for (size_t i = 0; i < COUNT_OF(memory_options); i++) {
		const char *name = memory_options[i].name, *value = option_value(call, name);

		if (value && given) {
			return usage_failure(call, "give the memory once: with --%s or with --%s",
					     given, name);
		}
		if (value) {
			given = name;
			draft_set(draft, FIELD_MEMORY,
				  memory_text(value, memory_options[i].unit, &call->arena));
		}
	}
	return true;
}

/* What berth's own spelling refuses may be sbatch's: 90 and 30:00 are minutes, and 0 no limit. */
static const char *time_text(const char *value, struct arena *arena)
{
	struct request request = {0};
	struct error ignored;

	if (!value || field_parse(FIELD_TIME, value, &request, &ignored)) {
		return value;
	}
	request.wall_s = sbatch_sure_time_s(value, arena);
	return known(request.wall_s) ? field_format(FIELD_TIME, &request, arena) : value;
}

/* NULL if no option sets it, or it is filled in another way. */
static const char *field_value(struct invocation *call, const struct adapter *adapter,
			       const struct draft *draft, const struct field_spec *spec)
{
	const char *value = spec->option.help ? option_value(call, spec->key) : NULL;

	switch (spec->field) {
	case FIELD_COMMAND:
		return typed_command(call, adapter);
	case FIELD_GPUS:
	case FIELD_MEMORY:
		return NULL;
	case FIELD_MODULES:
		return value ? words_join(&call->arena, option_values(call, spec->key), " ") : NULL;
	case FIELD_TIME:
		return time_text(value, &call->arena);
	case FIELD_OUTPUT:
		return !value && output_is_log(call) ? option_value(call, "output") : value;
	case FIELD_DEPENDENCY:
		return draft_has_field(draft, FIELD_DEPENDENCY) ? value : NULL;
	default:
		if (spec->type == TYPE_FLAG) {
			return value && !*value ? "yes" : NULL;
		}
		return value;
	}
}

static bool is_unit_option(const char *name)
{
	const struct option_spelling *own =
		FIND_BY(spellings, COUNT_OF(spellings), spec.name, name);

	return own && own->after != FIELD_OPTIONS;
}

/* GIVEN as it goes into the Options field; NULL if it has a field of its own, or is berth's. */
static const char *other_option(const struct parsed_option *given, const struct draft *draft,
				struct arena *arena)
{
	const char *name = given->spec->name, *value = given->value;
	struct sbatch_spelling spelling;

	if (text_equal(name, "gres")) {
		value = sbatch_split_gres(value, &(struct gpu_request){0}, arena);
		return value ? sbatch_option_text(name, value, arena) : NULL;
	}
	if (text_after(name, "whole-nodes|")) {
		return *value ? sbatch_option_text("exclusive", value, arena) : NULL;
	}
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		if (text_equal(spec->key, name) &&
		    (spec->field != FIELD_DEPENDENCY || draft_has_field(draft, spec->field))) {
			return NULL;
		}
	}
	if (is_unit_option(name) || text_equal(name, "output")) {
		return NULL;
	}
	for (size_t i = 0; sbatch_spelling_at(i, &spelling); i++) {
		if (text_equal(spelling.name, name)) {
			bool is_bare = !spelling.takes_value || (spelling.may_be_bare && !*value);

			return sbatch_option_text(name, is_bare ? NULL : value, arena);
		}
	}
	return NULL;
}

static void fill_options(struct invocation *call, struct draft *draft)
{
	const char *per_task = text_or(option_value(call, "tres-per-task"), "");

	for (size_t i = 0; i < call->option_count; i++) {
		const char *option = other_option(&call->options[i], draft, &call->arena);

		buf_add_item(&draft->values[FIELD_OPTIONS], " ", option);
	}
	/* A template's value gives way to an option that sbatch would not take with it. */
	if (!draft->script.length &&
	    (option_value(call, "cpus-per-gpu") || strstr(per_task, "cpu"))) {
		draft_set(draft, FIELD_CPUS, "");
	}
	if (option_value(call, "no-requeue")) {
		draft_set(draft, FIELD_REQUEUE, "");
	}
}

bool new_fill_fields(struct invocation *call, const struct adapter *adapter, struct draft *draft)
{
	if (!fill_gpus(call, draft) || !fill_memory(call, draft)) {
		return false;
	}
	fill_options(call, draft);
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		const char *value = field_value(call, adapter, draft, spec);

		if (!value) {
			continue;
		}
		draft_set(draft, spec->field, value);
		if (*value && !draft_shows(draft, spec->field)) {
			const char *job = draft->interactive ? "an interactive job"
							     : "a script that is being edited";

			return usage_failure(call, "%s cannot be set for %s", spec->key,
					     draft_has_field(draft, spec->field)
						     ? job
						     : "this cluster's scheduler");
		}
	}
	return true;
}
