/*
 * A script as the body of a submission. slurmrestd ignores #SBATCH lines, so each is restated.
 * v0.0.38 takes sbatch's own spellings; later versions take the controller's typed fields.
 */
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/rest/reply.h"
#include "adapter/slurm/rest/rest.h"
#include "adapter/slurm/sbatch/request.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct native_pair mail_events[] = {
	{"BEGIN", "BEGIN"},
	{"END", "END"},
	{"FAIL", "FAIL"},
	{"REQUEUE", "REQUEUE"},
	{"STAGE_OUT", "STAGE_OUT"},
	{"ARRAY_TASKS", "ARRAY_TASKS"},
	{"INVALID_DEPEND", "INVALID_DEPENDENCY"},
	{"TIME_LIMIT", "TIME=100%"},
	{"TIME_LIMIT_90", "TIME=90%"},
	{"TIME_LIMIT_80", "TIME=80%"},
	{"TIME_LIMIT_50", "TIME=50%"},
	{"ALL", "BEGIN,END,FAIL,REQUEUE,STAGE_OUT,INVALID_DEPENDENCY"},
};

enum { USUAL_SIGNAL_S = 60 };

struct description {
	json_t *job;
	struct words environment;
	int api;
	int64_t now_s;
	struct arena *arena;
};

/* False if VALUE is NULL, as jansson makes of text that is not UTF-8. */
static bool set(const struct description *out, const char *key, json_t *value)
{
	return json_object_set_new(out->job, key, value) == 0;
}

static json_t *strings(struct words words)
{
	json_t *list = json_array();

	for (size_t i = 0; i < words.count; i++) {
		if (json_array_append_new(list, json_string(words.items[i])) != 0) {
			json_decref(list);
			return NULL;
		}
	}
	return list;
}

/* WRAPPED is for the fields that can be unset or infinite. */
static json_t *number(int64_t value, bool wrapped)
{
	if (!known(value)) {
		return NULL;
	}
	return !wrapped ? json_integer(value)
			: json_pack("{sbsbsI}", "set", value != INT64_MAX, "infinite",
				    value == INT64_MAX, "number",
				    (json_int_t)(value == INT64_MAX ? 0 : value));
}

static int64_t in_units(int64_t amount, int64_t unit)
{
	return known(amount) && amount != INT64_MAX ? (amount + unit - 1) / unit : amount;
}

/* Adds each of ITEMS to the list of TRES under KEY. The prefix changed with 23.11. */
static bool add_tres(const struct description *out, const char *key, const char *lead,
		     const char *items)
{
	struct words all =
		words_split(out->arena, json_string_value(json_object_get(out->job, key)), ",");
	struct words added = words_split(out->arena, items, ",");

	for (size_t i = 0; i < added.count && !text_equal_nocase(items, "none"); i++) {
		words_printf(&all, out->arena, "gres%c%s%s", out->api == TYPED_API ? ':' : '/',
			     lead, added.items[i]);
	}
	return !all.count || set(out, key, json_string(words_join(out->arena, all, ",")));
}

static json_t *mail_types(const char *value, struct arena *arena)
{
	struct words asked = words_split(arena, value, ","), events = {0};

	for (size_t i = 0; i < COUNT_OF(mail_events); i++) {
		if (words_contain_nocase(asked, mail_events[i].key)) {
			words_add(&events, arena, mail_events[i].value);
		}
	}
	return strings(words_split(arena, words_join(arena, events, ","), ","));
}

/* "[{R|B}:]SIGNAL[@SECONDS]". */
static bool set_signal(const struct description *out, const char *key, const char *value)
{
	char *rest = arena_strdup(out->arena, value);
	const char *flags = strchr(rest, ':') ? strsep(&rest, ":") : "", *name = strsep(&rest, "@");
	struct words whom = {0};

	if (strpbrk(flags, "Bb")) {
		words_add(&whom, out->arena, "BATCH_JOB");
	}
	if (strpbrk(flags, "Rr")) {
		words_add(&whom, out->arena, "RESERVATION_JOB");
	}
	return set(out, key, json_string(name)) && set(out, "kill_warning_flags", strings(whom)) &&
	       set(out, "kill_warning_delay",
		   number(rest ? amount_parse(rest) : USUAL_SIGNAL_S, true));
}

static bool set_sharing(const struct description *out, const char *key, const char *value)
{
	bool whole = !*value || text_equal_nocase(value, "exclusive");

	return out->api == TYPED_API
		       ? set(out, "exclusive", json_pack("[s]", whole ? "true" : value))
		       : set(out, key, json_pack("[s]", whole ? "none" : value));
}

/* From v0.0.39 on. The option's type tells the JSON type, except for a few options. */
static bool set_typed(const struct description *out, const struct sbatch_option *option,
		      const char *value)
{
	const char *key = option->rest.key;
	enum option_id id = OPTION_ID(option);
	int64_t minimum, maximum;

	switch (id) {
	case OPT_CPUS_PER_GPU: /* a count of CPUs is parsed as that many megabytes would be */
	case OPT_MEM_PER_GPU:
		return add_tres(out, key, "gpu:",
				label_printf("%" PRId64, in_units(sbatch_bytes(value), MIB)).text);
	case OPT_EXCLUSIVE:
		return set_sharing(out, key, value);
	case OPT_NICE:
		return set(out, key, number(amount_parse(value), false));
	case OPT_OPEN_MODE:
		return set(out, key,
			   json_pack("[s]", strchr("aA", *value) ? "APPEND" : "TRUNCATE"));
	default:
		break;
	}
	switch (option->type) {
	case VALUE_COUNT:
	case VALUE_NUMBER:
		return set(out, key, number(amount_parse(value), false));
	case VALUE_NONE: /* but not --requeue=expedite */
		return !*value && set(out, key, json_boolean(id != OPT_NO_REQUEUE));
	case VALUE_HOSTS: /* Slurm joins them again, so a host list may be split anywhere */
		return set(out, key, strings(words_split(out->arena, value, ",")));
	case VALUE_TIME:
		return set(out, key, number(in_units(sbatch_time_s(value), MINUTE_S), true));
	case VALUE_MEMORY:
		return set(out, key, number(in_units(sbatch_bytes(value), MIB), id != OPT_TMP));
	case VALUE_DATE:
		return set(out, key,
			   number(sbatch_date_s(value, out->now_s),
				  id == OPT_BEGIN && out->api > TYPED_API));
	case VALUE_NODES:
		return !sbatch_lists_node_counts(value) &&
		       sbatch_nodes(value, &minimum, &maximum) &&
		       set(out, key, json_integer(minimum)) &&
		       set(out, "maximum_nodes", json_integer(max64(minimum, maximum)));
	case VALUE_GRES:
	case VALUE_GPUS:
		return add_tres(out, key, option->type == VALUE_GPUS ? "gpu:" : "", value);
	case VALUE_MAIL:
		return set(out, key, mail_types(value, out->arena));
	case VALUE_SIGNAL:
		return set_signal(out, key, value);
	default:
		return set(out, key, json_string(value));
	}
}

/* v0.0.38 takes each value as sbatch does. */
static bool set_as_text(const struct description *out, const struct sbatch_option *option,
			const char *value)
{
	const char *key = option->rest.old_key ? option->rest.old_key : option->rest.key;

	if (option == OPTION(OPT_EXCLUSIVE)) {
		value = text_or(value, "exclusive");
	}
	return key && *key &&
	       set(out, key, option->type == VALUE_NONE ? json_true() : json_string(value));
}

/* A variable that is only named would have to come from this machine. */
static bool add_exports(struct description *out, const char *value)
{
	struct words items = words_split(out->arena, value, ",");

	for (size_t i = 0; i < items.count; i++) {
		if (strchr(items.items[i], '=')) {
			words_add(&out->environment, out->arena, items.items[i]);
		} else if (!text_equal_nocase(items.items[i], "ALL") &&
			   !text_equal_nocase(items.items[i], "NONE")) {
			return false;
		}
	}
	return true;
}

/* The last directive counts, except that before 25.05 each --mail-type adds to the others. */
static const char *value_in_force(const struct script *script, const struct directive *last)
{
	struct words values = {0};

	if (last->option != OPTION(OPT_MAIL_TYPE) || slurm_since(script->input->facts, 2505)) {
		return text_or(last->value, "");
	}
	for (size_t i = 0; i < script->count; i++) {
		if (script->directives[i].option == last->option) {
			words_add(&values, script->arena, script->directives[i].value);
		}
	}
	return words_join(script->arena, values, ",");
}

static bool restate(struct description *out, const struct script *script,
		    const struct directive *directive)
{
	const struct sbatch_option *option = directive->option;
	const char *value = value_in_force(script, directive);

	if (directive->refused || option->flags & OPTION_CLIENT_ONLY) {
		return !directive->refused;
	}
	if (option == OPTION(OPT_EXPORT)) {
		return add_exports(out, value);
	}
	return out->api < TYPED_API ? set_as_text(out, option, value)
				    : option->rest.key && set_typed(out, option, value);
}

static json_t *environment_json(const struct description *out)
{
	json_t *object = out->api < TYPED_API ? json_object() : NULL;

	for (size_t i = 0; object && i < out->environment.count; i++) {
		char *value = arena_strdup(out->arena, out->environment.items[i]);
		const char *name = strsep(&value, "=");

		json_object_set_new(object, name, json_string(value));
	}
	return object ? object : strings(out->environment);
}

static void set_size(const struct description *out, const struct request *request)
{
	int64_t tasks = request_processes(request);

	if (request->tasks_per_node && !request->max_nodes) {
		set(out, "tasks", json_integer(tasks));
	}
	if (out->api >= TYPED_API) {
		set(out, "minimum_cpus",
		    json_integer(amount_multiply(tasks, max64(request->cpus_per_task, 1))));
	}
}

/* What sbatch would fill in by itself. */
static bool set_defaults(const struct description *out, const struct action *action,
			 const struct request *request)
{
	const char *given =
		json_string_value(json_object_get(out->job, "current_working_directory"));
	const char *here = text_or(action->directory, text_or(action->present_directory, "/"));
	const char *name = text_or(request->name, text_or(action->name, "sbatch"));
	struct words argv = {0};

	words_add(&argv, out->arena, name);
	words_add_all(&argv, out->arena, action->arguments);
	set_size(out, request);
	if (!given || *given != '/') {
		given = given ? arena_printf(out->arena, "%s/%s", here, given) : here;
	}
	return set(out, "current_working_directory", json_string(given)) &&
	       set(out, "name", json_string(name)) &&
	       set(out, "environment", environment_json(out)) &&
	       (argv.count == 1 || set(out, "argv", strings(argv)));
}

static bool describe(struct description *out, const struct action *action, struct error *err)
{
	struct report report = report_new(out->arena);
	struct script script =
		script_read(input_of_text(action->facts, action->text, out->arena), &report);

	if (report.result.verdict == VERDICT_REFUSED) {
		return error_set(
			err, "sbatch could not read the script, so it cannot be sent over REST");
	}
	if (script.part_count > 1) {
		return error_set(err, "a heterogeneous job cannot be sent over REST; use --ssh");
	}
	/* slurmrestd 22.05.8 crashes on a job that has arguments. */
	if (action->arguments.count && out->api < TYPED_API) {
		return error_set(err, "this slurmrestd takes no arguments for a script; use --ssh");
	}
	for (size_t i = 0; i < script.count; i++) {
		const struct directive *directive = &script.directives[i];

		if (directive == script_find(&script, 0, directive->option) &&
		    !restate(out, &script, directive)) {
			return error_set(
				err, "line %zu: %s cannot be sent over REST; use --ssh",
				directive->line.number,
				sbatch_spell(directive->option, directive->value, out->arena));
		}
	}
	return set_defaults(out, action, &script_parts(&script)->request) ||
	       error_set(err, "REST takes only names and arguments in UTF-8");
}

const char *rest_submission(const struct action *action, int api, struct arena *arena,
			    struct error *err)
{
	struct description out = {json_object(), {0}, api, action->facts->now_s, arena};

	/* This machine's variables would be wrong there: the job gets those of a login. */
	words_add(&out.environment, arena, "SLURM_GET_USER_ENV=1");

	bool described = describe(&out, action, err);
	json_auto_t *body = json_pack("{sssO}", "script", action->text, "job", out.job);
	char *text = described && body ? json_dumps(body, JSON_COMPACT) : NULL;
	const char *kept = arena_strdup(arena, text);

	if (described && !body) {
		error_format(err, "REST takes only a script in UTF-8");
	}
	free(text);
	json_decref(out.job);
	return kept;
}
