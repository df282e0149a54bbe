/* The newest version of the API that the server answers to, and from v0.0.45, slurm.conf. */
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/read/records.h"
#include "adapter/slurm/rest/reply.h"
#include "adapter/slurm/rest/rest.h"
#include "base/text.h"

/* Past the 10 s that slurmrestd waits for a controller. */
enum { PING_SILENCE_MS = 15000 };

struct settings_state {
	int tried;
	const char *controller; /* its host */
	struct words clusters, its_clusters;
};

static bool take_ping(struct query *query, const json_t *record, struct arena *arena)
{
	struct settings_state *state = query->state;

	if (!state->controller) {
		state->controller =
			arena_strdup(&query->scratch, rest_text(record, "hostname", arena));
	}
	return true;
}

static bool plan_ping(struct query *query, struct command_spec *command)
{
	struct settings_state *state = query->state;

	rest_plan_in(NEWEST_API - state->tried++, query, command, "slurm", "ping", take_ping);
	command->json_list = "pings";
	command->deadline_ms = PING_SILENCE_MS;
	return !rest_api(&query->snapshot->settings);
}

/* REST does not report what is enforced, so all limits are shown; rest_check allows for both. */
static void read_meta(struct query *query, const json_t *reply, int api)
{
	struct settings *settings = &query->snapshot->settings;
	struct arena *arena = &query->snapshot->arena;
	const json_t *storage = rest_find(reply, "meta.plugin.accounting_storage");
	const char *release = rest_text(reply, "meta.slurm.release|meta.Slurm.release", arena);

	settings->version = arena_strdup(arena, text_or(release, "?"));
	settings->cluster = arena_strdup(arena, rest_text(reply, "meta.slurm.cluster", arena));
	settings->keeps_accounts = !text_contains_nocase(json_string_value(storage), "none");
	settings->enforces_accounts = settings->enforces_limits = settings->keeps_accounts;
	native_add(&settings->native, arena, API_SETTING, label_printf("%d", api).text);
}

static enum outcome finish_ping(struct query *query, const struct command_end *end,
				struct error *err)
{
	const struct settings_state *state = query->state;
	int api = NEWEST_API + 1 - state->tried;

	/* A recording may be older than the newest version. */
	if (rest_is_not_found(end) || end->how == ENDED_UNRECORDED) {
		error_format(err,
			     "the server offers no version of Slurm's API from v0.0.%d to v0.0.%d",
			     OLDEST_API, NEWEST_API);
		return api > OLDEST_API ? OUTCOME_COMPLETE : OUTCOME_FAILED;
	}
	json_auto_t *reply = rest_parse(end->envelope);
	enum outcome outcome = rest_outcome(end, reply, &query->scratch, err);

	read_meta(query, reply, api);
	return outcome;
}

static bool take_cluster(struct query *query, const json_t *record, struct arena *arena)
{
	struct settings_state *state = query->state;
	const char *name = arena_strdup(&query->snapshot->arena, rest_text(record, "name", arena));
	const char *host = rest_text(record, "controller.host", arena);

	words_add_if_set(&state->clusters, &query->scratch, name);
	if (name && host && text_equal(host, state->controller)) {
		words_add(&state->its_clusters, &query->scratch, name);
	}
	return name != NULL;
}

/* Before v0.0.40, only the accounting database has the cluster's name. */
static bool plan_clusters(struct query *query, struct command_spec *command)
{
	const struct settings *settings = &query->snapshot->settings;

	rest_plan_in(rest_api(settings), query, command, "slurmdb", "clusters", take_cluster);
	command->deadline_ms = PING_SILENCE_MS;
	return !settings->cluster && settings->keeps_accounts;
}

/* The other sources work without the cluster's name. */
static enum outcome finish_clusters(struct query *query, const struct command_end *end,
				    struct error *err)
{
	const struct settings_state *state = query->state;
	struct words names = state->clusters.count == 1 ? state->clusters : state->its_clusters;

	if (rest_finish(query, end, err) == OUTCOME_COMPLETE && names.count == 1) {
		query->snapshot->settings.cluster = names.items[0];
	}
	return OUTCOME_COMPLETE;
}

/* The reply has no list, so all of it comes as the envelope. */
static bool plan_conf(struct query *query, struct command_spec *command)
{
	int api = rest_api(&query->snapshot->settings);

	return rest_plan_in(api, query, command, "slurm", "conf", NULL) && api >= CONF_API;
}

/*
 * Of each pair of limits on memory, 26.05 sends one. It is unset where the site uses the other,
 * and the one called MaxMemPerCPU is really MaxMemPerNode (SLURM_CONF in v0.0.45's parsers.c).
 */
static void add_memory(struct settings *settings, const json_t *conf, struct arena *arena)
{
	const char *max = rest_text(conf, "MaxMemPerCPU", arena);

	if (!rest_text(conf, "DefMemPerCPU", arena) && !rest_find(conf, "DefMemPerNode")) {
		native_add(&settings->native, arena, "DefMemPerNode", NOT_SENT);
	}
	if (rest_find(conf, "MaxMemPerNode")) {
		return;
	}
	bool is_sure = text_equal(max, "0") ||
		       (max && text_compare_natural(settings->version, "26.05.5") <= 0);

	native_add(&settings->native, arena, "MaxMemPerCPU", is_sure ? "0" : NOT_SENT);
	native_add(&settings->native, arena, "MaxMemPerNode", is_sure ? max : "0");
}

static void take_conf(struct query *query, const json_t *conf)
{
	struct settings *settings = &query->snapshot->settings;
	struct arena *arena = &query->snapshot->arena;
	struct native *native = &settings->native;
	const char *flags = rest_text(conf, "ConfFlags", &query->scratch), *key;
	const json_t *value;

	native_add(native, arena, "SLURM_VERSION", settings->version);
	native_add(native, arena, "CliFilterPlugins", ""); /* only Slurm's commands run them */
	native_add(native, arena, "AllowSpecResourcesUsage",
		   slurm_list_has(flags, "AllowSpecResourcesUsage") ? "Yes" : "No");
	if (text_equal(rest_text(conf, "PreemptMode", &query->scratch), "DISABLED")) {
		native_add(native, arena, "PreemptMode", "OFF");
	}
	add_memory(settings, conf, arena);
	json_object_foreach((json_t *)conf, key, value)
	{
		if (!native_get(*native, key)) {
			native_add(native, arena, key,
				   text_or(rest_text(conf, key, &query->scratch), ""));
		}
	}
	slurm_take_settings(query);
}

/* Without it, a script is checked as on the older versions. */
static enum outcome finish_conf(struct query *query, const struct command_end *end,
				struct error *err)
{
	json_auto_t *reply = rest_parse(end->envelope);

	if (rest_outcome(end, reply, &query->scratch, err) == OUTCOME_COMPLETE &&
	    rest_text(reply, "slurm_conf.ClusterName", &query->scratch)) {
		take_conf(query, rest_find(reply, "slurm_conf"));
	}
	return OUTCOME_COMPLETE;
}

static const struct stage stages[] = {
	{"ping-45", plan_ping, rest_record, finish_ping},
	{"ping-44", plan_ping, rest_record, finish_ping},
	{"ping-43", plan_ping, rest_record, finish_ping},
	{"ping-42", plan_ping, rest_record, finish_ping},
	{"ping-41", plan_ping, rest_record, finish_ping},
	{"ping-40", plan_ping, rest_record, finish_ping},
	{"ping-39", plan_ping, rest_record, finish_ping},
	{"ping-38", plan_ping, rest_record, finish_ping},
	{"clusters", plan_clusters, rest_record, finish_clusters},
	{"conf", plan_conf, rest_record, finish_conf},
};

const struct reader rest_settings_reader = {stages, COUNT_OF(stages), sizeof(struct settings_state),
					    false};
