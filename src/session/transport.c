#include "session/transport.h"

#include "base/text.h"
#include "session/multi_cluster.h"
#include "session/state.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *cluster_transport(const struct cluster *cluster)
{
	return cluster->transport;
}

bool cluster_lacks_usage(const struct cluster *cluster)
{
	const struct poller *usage = &cluster->pollers[SOURCE_USAGE];

	return cluster->remote.rest && usage->failed && usage->outcome == OUTCOME_UNSUPPORTED;
}

/* A scheduler names a job after its script's file, but a script sent as input has no name. */
static const char *default_name(const struct cluster *cluster, const struct action *action,
				struct arena *arena)
{
	struct check_input input = {.facts = action->facts,
				    .text = action->text,
				    .length = strlen(action->text),
				    .environment = cluster->environment};

	return cluster->adapter->rules->read(&input, arena).name ? NULL : basename(action->path);
}

const char *cluster_plan_action(struct cluster *cluster, const struct action *action,
				struct arena *arena, struct command_spec *command)
{
	struct facts facts = cluster_facts(cluster);
	struct action planned = *action;
	bool is_sent_as_input = action->path && action->text && !cluster_is_here(cluster);

	planned.facts = &facts;
	if (cluster->remote.rest) {
		char here[PATH_MAX];

		planned.present_directory = arena_strdup(arena, getcwd(here, sizeof here));
	}
	if (is_sent_as_input) { /* a command takes arguments for a script only after a path */
		planned.name = default_name(cluster, &planned, arena);
		planned.path = action->arguments.count ? "/dev/stdin" : NULL;
	}
	cluster->adapter->plan_action(&planned, arena, command);
	/* Done here, since the caller may wrap the command in a shell. */
	if (action->kind == ACTION_SUBMIT) {
		command->argv = cluster_add_cluster_flag(cluster, command->argv, arena);
	} else if (cluster->remote.other_cluster) {
		command->argv = cluster->remote.add_cluster_flag(
			command->argv, cluster->remote.other_cluster, arena);
	}
	command->as_login = action->kind == ACTION_SUBMIT;
	return is_sent_as_input || !action->path ? action->text : NULL;
}

bool cluster_run_in_front(struct cluster *cluster, struct words argv, struct error *err)
{
	SCOPED(arena_fini) struct arena scratch = {0};

	return remote_run_in_front(&cluster->remote,
				   cluster_add_cluster_flag(cluster, argv, &scratch), err);
}

bool cluster_find_other_clusters(struct cluster *cluster)
{
	const struct reader *reader = cluster->adapter ? cluster->adapter->other_clusters : NULL;
	struct fetch_params params = {
		.remote = &cluster->remote, .reader = reader, .user = &cluster->user};
	struct fetch_result result;

	if (!cluster->other_clusters_fetch && reader && cluster->mode == CLUSTER_LIVE) {
		cluster->other_clusters_fetch = fetch_start(&params, -1);
	}
	if (cluster->other_clusters_fetch && !cluster->other_clusters &&
	    fetch_advance(cluster->other_clusters_fetch, &result)) {
		cluster->other_clusters = result.snapshot;
	}
	return cluster->other_clusters != NULL;
}

const char *address_describe(const struct address *address, struct arena *arena)
{
	struct words parts = {0};

	if (address->ssh || address->rest) {
		words_printf(&parts, arena, "%s %s", address->ssh ? "ssh" : "REST",
			     address->ssh ? address->ssh : address->rest);
	}
	if (address->other_cluster) {
		words_printf(&parts, arena, "-M %s", address->other_cluster);
	}
	return parts.count ? words_join(arena, parts, " ") : NULL;
}

static void add_transport(struct transports *transports, const struct named_cluster *named,
			  struct arena *arena)
{
	const char *how = address_describe(&named->address, arena);

	for (size_t i = 0; i < transports->count; i++) {
		if (text_equal(transports->items[i].how, how) && !named->site) {
			return;
		}
	}
	*ARENA_PUSH(arena, transports->items, transports->count) = (struct transport){
		named->name, how, {.address = named->address, .site = named->site}};
}

struct transports cluster_transports(const struct cluster *cluster, struct arena *arena)
{
	struct native siblings = cluster->other_clusters ? cluster->other_clusters->settings.native
							 : (struct native){0};
	struct transports transports = {0};
	struct config config;
	struct error err;

	if (!config_load(&config, arena, &err)) {
		transports.error_text = arena_strdup(arena, err.text);
		config.cluster_count = 0;
	}
	for (size_t i = 0; i < config.cluster_count; i++) {
		add_transport(&transports, &config.clusters[i], arena);
	}
	for (size_t i = 0; siblings.count > 1 && i < siblings.count; i++) {
		struct named_cluster sibling = {.name = arena_strdup(arena, siblings.items[i].key)};

		sibling.address.other_cluster = sibling.name;
		sibling.address.ssh =
			cluster->remote.ssh ? arena_strdup(arena, cluster->remote.ssh->host) : NULL;
		add_transport(&transports, &sibling, arena);
	}
	return transports;
}

bool cluster_choose(struct cluster_options *options, const char *name, struct arena *arena,
		    struct error *err)
{
	struct config config = {0};

	if (!options->address.ssh && !options->address.rest && !config_load(&config, arena, err)) {
		return false;
	}
	const struct named_cluster *named = config_cluster(&config, name);

	if (named) {
		options->address = named->address;
		options->site = text_or(options->site, named->site);
	} else {
		options->address.other_cluster = name;
	}
	return true;
}
