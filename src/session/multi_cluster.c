#include "session/multi_cluster.h"

#include "base/text.h"
#include "run/signals.h"
#include "session/host.h"
#include "session/state.h"

#include <string.h>

#define ALL_CLUSTERS "all"

enum { NAMES_LIFE_MS = 3600 * 1000 };
/* The first two of the adapter's cluster_variables. */
enum { FOR_ALL_COMMANDS, FOR_SUBMISSIONS };

static bool sets_cluster_variable(const struct cluster *cluster, const char *entry)
{
	const char *const *names = cluster->adapter ? cluster->adapter->cluster_variables : NULL;

	for (size_t i = 0; names && names[i]; i++) {
		if (text_after(text_or(text_after(entry, names[i]), ""), "=")) {
			return true;
		}
	}
	return false;
}

static const char *variable_value(const struct cluster *cluster, size_t index)
{
	const char *const *names = cluster->adapter ? cluster->adapter->cluster_variables : NULL;

	return names ? text_or(text_variable(cluster_environment(cluster), names[index]), NULL)
		     : NULL;
}

/* The option overrides the variables, so the checker must not see their old values. */
static void override_variables(struct cluster *cluster, const char *clusters)
{
	struct words entries = {0};
	bool any = false;

	for (char *const *entry = cluster_environment(cluster); entry && *entry; entry++) {
		if (sets_cluster_variable(cluster, *entry)) {
			any = true;
		} else {
			words_add(&entries, &cluster->arena, *entry);
		}
	}
	if (any && clusters) {
		words_printf(&entries, &cluster->arena, "%s=%s",
			     cluster->adapter->cluster_variables[FOR_ALL_COMMANDS], clusters);
	}
	if (any) {
		cluster->environment = words_null_ended(&cluster->arena, entries);
		cluster->multi.has_variables = true;
	}
}

static bool can_choose(const struct cluster *cluster, const char *name, struct error *err)
{
	const struct adapter *adapter = cluster->adapter;

	if (!text_is_safe_name(name)) {
		return error_set(err, "'%s' is not the name of a cluster", name);
	}
	if (cluster->remote.rest) {
		return error_set(err, "a REST server has one cluster, so '%s' cannot be chosen",
				 name);
	}
	if (adapter ? !adapter->add_cluster_flag : !cluster->remote.ssh) {
		return error_set(err, "your config has no cluster '%s', and %s", name,
				 adapter ? "this scheduler has no others to choose from"
					 : "there is no scheduler here to ask for it");
	}
	return true;
}

bool cluster_choose_listed(struct cluster *cluster, const char *list, struct error *err)
{
	struct multi_cluster *multi = &cluster->multi;
	struct arena *arena = &cluster->arena;
	struct words names =
		words_split(arena, list ? list : variable_value(cluster, FOR_ALL_COMMANDS), ",");

	if (list && !names.count) {
		return error_set(err, "'%s' is not the name of a cluster", list);
	}
	for (size_t i = 0; i < names.count; i++) {
		if (!can_choose(cluster, names.items[i], err)) {
			return false;
		}
		words_add_unique(&multi->listed, arena, names.items[i]);
	}
	if (names.count && cluster->adapter) {
		const char *local =
			cluster->remote.ssh ? NULL : host_cluster_name(arena, cluster->adapter);
		bool is_local = words_contain_nocase(names, ALL_CLUSTERS) ||
				(local && words_contain_nocase(names, local));

		/* The flag may need the accounting database, so the local cluster goes without. */
		multi->chosen = is_local ? local : names.items[0];
		cluster->remote.other_cluster = is_local ? NULL : multi->chosen;
		cluster->remote.add_cluster_flag = cluster->adapter->add_cluster_flag;
	}
	multi->for_submissions = names.count ? NULL : variable_value(cluster, FOR_SUBMISSIONS);
	multi->submit_to = multi->chosen;
	override_variables(cluster, multi->submit_to);
	return true;
}

struct words cluster_listed(const struct cluster *cluster)
{
	return cluster->multi.listed;
}

bool cluster_expand_listed(struct cluster *cluster, struct error *err)
{
	struct poller poller;

	if (!words_contain_nocase(cluster->multi.listed, ALL_CLUSTERS) || !cluster->adapter) {
		return true;
	}
	poller_init(&poller, "clusters", SOURCE_SETTINGS,
		    (struct fetch_params){.remote = &cluster->remote,
					  .reader = cluster->adapter->other_clusters,
					  .user = &cluster->user});
	poller.floor_ms = cluster->pollers[SOURCE_SETTINGS].floor_ms;
	signals_catch();
	while (!poller.answered && !signals_quit()) {
		int64_t wait_ms = INT32_MAX;

		if (!poller_collect(&poller, &cluster->origin)) {
			poller_update(&poller, &cluster->origin, NAMES_LIFE_MS, &wait_ms);
		}
		children_wait(-1, poller.answered ? 0 : wait_ms);
	}
	signals_release();

	struct native names =
		poller.snapshot ? poller.snapshot->settings.native : (struct native){0};

	cluster->multi.listed = (struct words){0};
	for (size_t i = 0; i < names.count; i++) {
		words_add(&cluster->multi.listed, &cluster->arena,
			  arena_strdup(&cluster->arena, names.items[i].key));
	}
	error_format(err, "cannot tell which clusters 'all' stands for: %s",
		     poller.failed ? poller.error.text : "the scheduler names none");
	poller_fini(&poller, &cluster->origin);
	return cluster->multi.listed.count > 0;
}

const char *cluster_list_for_submissions(const struct cluster *cluster)
{
	return cluster->multi.for_submissions;
}

void cluster_submit_to_any_listed(struct cluster *cluster)
{
	struct multi_cluster *multi = &cluster->multi;

	if (multi->listed.count) {
		multi->submit_to = words_join(&cluster->arena, multi->listed, ",");
		override_variables(cluster, multi->submit_to);
	}
}

struct words cluster_add_cluster_flag(const struct cluster *cluster, struct words argv,
				      struct arena *arena)
{
	const struct multi_cluster *multi = &cluster->multi;
	const char *name = multi->submit_to;

	if (!name && multi->has_variables) {
		name = cluster_name(cluster);
	}
	if (!name && multi->has_variables && !cluster->remote.ssh) {
		name = host_cluster_name(arena, cluster->adapter);
	}
	return name ? cluster->adapter->add_cluster_flag(argv, name, arena) : argv;
}

const char *job_id_cluster(const char *id)
{
	const char *mark = strchr(id, ';');

	return mark ? mark + 1 : NULL;
}

const char *job_id_alone(const char *id, struct arena *arena)
{
	return arena_strcut(arena, id, ";");
}

const char *job_id_to_type(const struct cluster *cluster, const char *id, struct arena *arena)
{
	const char *name = cluster->multi.chosen;

	return words_quote_shell(arena, WORDS(name ? arena_printf(arena, "%s;%s", id, name) : id));
}
