/*
 * A script as the body of a submission. slurmrestd ignores #SBATCH lines, so each is restated.
 * v0.0.38 takes sbatch's own spellings; later versions take the controller's typed fields.
 */
#include "adapter/slurm/conf.h"
#include "adapter/slurm/rest/reply.h"
#include "adapter/slurm/rest/rest.h"
#include "adapter/slurm/sbatch/request.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum form {
	TEXT,
	NUMBER,
	YES,
	NO,
	LIST,
	MINUTES,
	MEGABYTES,
	MOMENT,
	NODES,
	DEVICES,
	GPUS,
	FOR_EACH_GPU,
	SHARING,
	MAIL,
	SIGNAL,
	CHOICE,
	EXPORTS,
	IGNORED,
};

static const struct carried {
	const char *option;
	enum form form;
	const char *key;     /* NULL if only v0.0.38 has it */
	const char *old_key; /* in v0.0.38: NULL for the same, and empty if it has none */
	bool wrapped;	     /* a number that could be unset is an object */
} carried[] = {
	{"account", TEXT, "account"},
	{"array", TEXT, "array"},
	{"begin", MOMENT, "begin_time", NULL, true},
	{"chdir", TEXT, "current_working_directory"},
	{"comment", TEXT, "comment"},
	{"constraint", TEXT, "constraints"},
	{"cores-per-socket", NUMBER, NULL, "cores_per_socket"},
	{"cpus-per-gpu", FOR_EACH_GPU, "cpus_per_tres", "cpus_per_gpu"},
	{"cpus-per-task", NUMBER, "cpus_per_task"},
	{"deadline", MOMENT, "deadline"},
	{"dependency", TEXT, "dependency"},
	{"error", TEXT, "standard_error"},
	{"exclude", LIST, "excluded_nodes", "exclude_nodes"},
	{"exclusive", SHARING, "shared", "exclusive"},
	{"export", EXPORTS},
	{"get-user-env", IGNORED},
	{"gpus", GPUS, "tres_per_job", "gpus"},
	{"gpus-per-node", GPUS, "tres_per_node", "gpus_per_node"},
	{"gpus-per-socket", GPUS, "tres_per_socket", "gpus_per_socket"},
	{"gpus-per-task", GPUS, "tres_per_task", "gpus_per_task"},
	{"gres", DEVICES, "tres_per_node", "gres"},
	{"hold", YES, "hold"},
	{"ignore-pbs", IGNORED},
	{"input", TEXT, "standard_input"},
	{"job-name", TEXT, "name"},
	{"licenses", TEXT, "licenses"},
	{"mail-type", MAIL, "mail_type"},
	{"mail-user", TEXT, "mail_user"},
	{"mem", MEGABYTES, "memory_per_node", NULL, true},
	{"mem-per-cpu", MEGABYTES, "memory_per_cpu", NULL, true},
	{"mem-per-gpu", FOR_EACH_GPU, "memory_per_tres", "memory_per_gpu"},
	{"mincpus", NUMBER, "minimum_cpus_per_node"},
	{"nice", NUMBER, "nice"},
	{"no-requeue", NO, "requeue", "no_requeue"},
	{"nodelist", LIST, "required_nodes", "nodelist"},
	{"nodes", NODES, "minimum_nodes", "nodes"},
	{"ntasks", NUMBER, "tasks"},
	{"ntasks-per-core", NUMBER, "tasks_per_core"},
	{"ntasks-per-node", NUMBER, "tasks_per_node"},
	{"ntasks-per-socket", NUMBER, "tasks_per_socket"},
	{"open-mode", CHOICE, "open_mode"},
	{"output", TEXT, "standard_output"},
	{"parsable", IGNORED},
	{"partition", TEXT, "partition"},
	{"prefer", TEXT, "prefer", ""},
	{"qos", TEXT, "qos"},
	{"quiet", IGNORED},
	{"requeue", YES, "requeue"},
	{"reservation", TEXT, "reservation"},
	{"signal", SIGNAL, "kill_warning_signal", "signal"},
	{"sockets-per-node", NUMBER, "sockets_per_node"},
	{"threads-per-core", NUMBER, "threads_per_core"},
	{"time", MINUTES, "time_limit", NULL, true},
	{"time-min", MINUTES, "time_minimum", NULL, true},
	{"tmp", MEGABYTES, "temporary_disk_per_node"},
	{"verbose", IGNORED},
	{"wckey", TEXT, "wckey"},
};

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
		words_add(&all, out->arena,
			  arena_printf(out->arena, "gres%c%s%s", out->api == TYPED_API ? ':' : '/',
				       lead, added.items[i]));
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

static bool set_typed(const struct description *out, const struct carried *how, const char *value)
{
	const char *key = how->key;
	int64_t minimum, maximum;

	switch (how->form) {
	case NUMBER:
		return set(out, key, number(amount_parse(value), false));
	case YES:
	case NO: /* not --requeue=expedite */
		return !*value && set(out, key, json_boolean(how->form == YES));
	case LIST: /* Slurm joins them again, so a host list may be split anywhere */
		return set(out, key, strings(words_split(out->arena, value, ",")));
	case MINUTES:
		return set(out, key, number(in_units(sbatch_time_s(value), MINUTE_S), true));
	case MEGABYTES:
		return set(out, key, number(in_units(sbatch_bytes(value), MIB), how->wrapped));
	case MOMENT:
		return set(out, key,
			   number(sbatch_date_s(value, out->now_s),
				  how->wrapped && out->api > TYPED_API));
	case NODES:
		return !sbatch_lists_node_counts(value) &&
		       sbatch_nodes(value, &minimum, &maximum) &&
		       set(out, key, json_integer(minimum)) &&
		       set(out, "maximum_nodes", json_integer(max64(minimum, maximum)));
	case DEVICES:
	case GPUS:
		return add_tres(out, key, how->form == GPUS ? "gpu:" : "", value);
	case FOR_EACH_GPU: /* a count of CPUs reads as that many megabytes would */
		return add_tres(out, key, "gpu:",
				label_printf("%" PRId64, in_units(sbatch_bytes(value), MIB)).text);
	case SHARING:
		return set_sharing(out, key, value);
	case MAIL:
		return set(out, key, mail_types(value, out->arena));
	case SIGNAL:
		return set_signal(out, key, value);
	case CHOICE:
		return set(out, key,
			   json_pack("[s]", strchr("aA", *value) ? "APPEND" : "TRUNCATE"));
	default:
		return set(out, key, json_string(value));
	}
}

static bool set_spelt(const struct description *out, const struct carried *how, const char *value)
{
	const char *key = how->old_key ? how->old_key : how->key;
	bool is_flag = how->form == YES || how->form == NO;

	return *key && set(out, key,
			   is_flag ? json_true()
				   : json_string(how->form == SHARING ? text_or(value, "exclusive")
								      : value));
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

/* Of any other option the last counts, but before 25.05 the kinds of mail add up. */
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
	const char *value = value_in_force(script, directive);

	for (const struct carried *how = carried; how < carried + COUNT_OF(carried); how++) {
		if (directive->refused || !text_equal(how->option, directive->option->name)) {
			continue;
		}
		if (how->form == IGNORED || how->form == EXPORTS) {
			return how->form == IGNORED || add_exports(out, value);
		}
		return out->api < TYPED_API ? set_spelt(out, how, value)
					    : how->key && set_typed(out, how, value);
	}
	return false;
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
	int64_t tasks = request->tasks;

	if (!tasks) {
		tasks = amount_multiply(max64(request->nodes, 1),
					max64(request->tasks_per_node, 1));
	}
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
	for (size_t i = 0; i < action->arguments.count; i++) {
		words_add(&argv, out->arena, action->arguments.items[i]);
	}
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
	struct check_input input = {
		.facts = action->facts, .text = action->text, .length = strlen(action->text)};
	struct report report = report_new(out->arena);
	struct script script = script_read(&input, &report);

	if (report.result.verdict == VERDICT_REFUSED) {
		return error_set(err, "sbatch could not read the script, so it cannot be restated");
	}
	if (script.part_count > 1) {
		return error_set(err, "a heterogeneous job cannot be sent over REST; use --ssh");
	}
	/* 22.05.8's slurmrestd dies of arguments. */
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
	json_t *body = json_pack("{sssO}", "script", action->text, "job", out.job);
	char *text = described && body ? json_dumps(body, JSON_COMPACT) : NULL;
	const char *kept = arena_strdup(arena, text);

	if (described && !body) {
		error_format(err, "REST takes only a script in UTF-8");
	}
	free(text);
	json_decref(body);
	json_decref(out.job);
	return kept;
}
