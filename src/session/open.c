/* Finds the scheduler and the site's profile, and sets up a poller for each source. */
#include "adapter/balance.h"
#include "base/clock.h"
#include "base/document.h"
#include "base/file.h"
#include "base/text.h"
#include "session/dry_runs.h"
#include "session/host.h"
#include "session/memo.h"
#include "session/places.h"
#include "session/state.h"
#include "site/catalog.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DEMO_DIRECTORY "data/demo"

static struct poller *add_scheduler_poller(struct cluster *cluster, enum source source,
					   const char *subject)
{
	bool offline = cluster->mode == CLUSTER_OFFLINE;
	struct poller *poller = cluster_add_poller(
		cluster, source_specs[source].name, source,
		cluster->adapter && !offline ? cluster->adapter->readers[source] : NULL, subject);

	/* Offline, a question about jobs fails; the rest is answered from the profile. */
	poller->unused = offline ? !source_specs[source].fails_offline
				 : cluster->adapter && !poller->params.reader;
	return poller;
}

static void add_common_pollers(struct cluster *cluster)
{
	static const enum source optional[] = {SOURCE_RECENT_JOBS, SOURCE_WAITS, SOURCE_FAIR_SHARE};
	const struct team_list *teams = &cluster->profile.teams;
	const char *named = teams->count ? teams_write(teams, "", &cluster->arena) : NULL;

	for (enum source source = 0; source < SOURCE_TEAM_JOBS; source++) {
		add_scheduler_poller(cluster, source, source == SOURCE_TEAM_HISTORY ? named : NULL);
	}
	cluster->pollers[SOURCE_SPAN].unused = true;
	for (size_t i = 0; cluster->origin.replay && i < COUNT_OF(optional); i++) {
		struct poller *poller = &cluster->pollers[optional[i]];

		if (!recording_has(cluster->origin.replay,
				   label_printf("%s.txt", poller->name).text)) {
			poller->unused = true;
		}
	}
	/* Older recordings have both in one transcript. */
	if (cluster->origin.replay && !recording_has(cluster->origin.replay, "members.txt")) {
		cluster->pollers[SOURCE_MEMBERS].recorded_in = source_specs[SOURCE_USAGE].name;
	}
}

/* The pollers that depend on the profile. */
static void add_site_pollers(struct cluster *cluster)
{
	const struct profile *profile = &cluster->profile;
	struct arena *arena = &cluster->arena;
	const struct recording *replay = cluster->origin.replay;
	struct words balance = balance_command(&profile->balance, arena);
	struct poller *poller = add_scheduler_poller(cluster, SOURCE_TEAM_JOBS,
						     teams_write(&profile->teams, "", arena));

	poller->unused = poller->unused || !teams_count_jobs(&profile->teams);
	cluster_follow_teams(cluster);
	poller = cluster_add_poller(cluster, source_specs[SOURCE_BALANCE].name, SOURCE_BALANCE,
				    &balance_reader, words_join(arena, balance, "\n"));
	poller->unused =
		replay ? !recording_has(replay, "balance.txt")
		       : !balance.count || cluster->mode == CLUSTER_OFFLINE || cluster->remote.rest;
	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		cluster->pollers[source].floor_ms =
			amount_multiply(min64(profile->poll_floor_s, DAY_S), 1000);
	}
	/* Everyone's jobs are a large query, so neither a refresh nor a failure repeats it sooner.
	 */
	poller = &cluster->pollers[SOURCE_WAITS];
	poller->floor_ms = max64(poller->floor_ms, source_specs[SOURCE_WAITS].command_s * 1000);
	poller->unused = poller->unused || (profile->forbids_recent_waits && !replay);
	cluster_add_places(cluster);
}

/* Only what berth itself knows of the recorded site counts, not this machine's files. */
static bool load_recorded_profile(struct cluster *cluster, const char *site, struct error *err)
{
	struct catalog catalog = catalog_open(&cluster->arena, !site);
	struct site_choice choice = {.user = cluster->user.name};
	struct document doc;

	if (site || !recording_has(&cluster->recording, RECORDED_PROFILE)) {
		return (!site || catalog_choose(&catalog, site, &choice, err)) &&
		       catalog_load(&catalog, choice, &cluster->profile, err);
	}
	if (!recording_document(&cluster->recording, RECORDED_PROFILE, PROFILE_FORMAT, &doc,
				&cluster->arena, err)) {
		return false;
	}
	choice.name = document_text(&doc, doc.root, "name");
	return catalog_load(&catalog, choice, &cluster->profile, err) &&
	       profile_add_layer(&cluster->profile, &doc, choice.user);
}

static bool open_recording(struct cluster *cluster, const struct cluster_options *options,
			   struct error *err)
{
	struct recording *recording = &cluster->recording;

	cluster->mode = options->demo ? CLUSTER_DEMO : CLUSTER_REPLAY;
	recording->embedded = options->demo;
	recording->directory =
		options->demo ? DEMO_DIRECTORY : arena_strdup(&cluster->arena, options->replay);
	if (!recording_open(recording, &cluster->arena, err)) {
		return false;
	}
	cluster->adapter = adapter_find(recording->scheduler);
	if (!cluster->adapter) {
		return error_set(err, "%s was recorded on '%s', which this berth does not know",
				 recording->directory, recording->scheduler);
	}
	cluster->user = recording->user;
	cluster->origin.replay = recording;
	if (!load_recorded_profile(cluster, options->site, err) ||
	    !adapter_of_profile(&cluster->profile, err)) {
		return false;
	}
	add_common_pollers(cluster);
	add_site_pollers(cluster);
	return true;
}

bool cluster_finish_recording(struct cluster *cluster, struct error *err)
{
	struct recording recording = {
		.directory = cluster->origin.record_into,
		.scheduler = cluster->adapter->name,
		.user = cluster->user,
		.taken_s = cluster_facts(cluster).now_s,
		.places = cluster->places,
	};

	for (size_t i = 0; i < cluster->poller_count; i++) {
		const struct poller *poller = &cluster->pollers[i];

		if (poller->record_failure) {
			return error_set(err, "cannot write %s/%s.txt: %s", recording.directory,
					 poller->name, strerror(poller->record_failure));
		}
	}
	const char *team = teams_write(&cluster->profile.teams,
				       text_or(cluster->profile.name, "site"), &cluster->arena);

	if (cluster->profile.minutes_per_su) {
		team = arena_printf(&cluster->arena, "%ssu_minutes: %" PRId64 "\n", team,
				    cluster->profile.minutes_per_su);
	}
	return file_write(
		       arena_printf(&cluster->arena, "%s/" RECORDED_PROFILE, recording.directory),
		       team, strlen(team), FILE_CREATE, err) &&
	       recording_finish(&recording, err);
}

/* With no call to the scheduler; NULL if that is the only way to learn it. */
static const char *find_cluster_name(struct cluster *cluster)
{
	const struct adapter *adapter = cluster->adapter;
	const char *name = cluster->multi.chosen;

	if (adapter && !name && !cluster->transport) {
		name = host_cluster_name(&cluster->arena, adapter);
	}
	if (adapter && !name && adapter->readers[SOURCE_SETTINGS]) {
		struct fetch_params params = {.reader = adapter->readers[SOURCE_SETTINGS],
					      .user = &cluster->user};
		struct snapshot *cached = cache_load(
			&cluster->origin.cache, source_specs[SOURCE_SETTINGS].name, 0, &params);

		name = cached ? arena_strdup(&cluster->arena, cached->settings.cluster) : NULL;
		snapshot_free(cached);
	}
	return name;
}

static bool load_profile(struct cluster *cluster, const char *site, const char *cluster_name,
			 struct profile *profile, struct error *err)
{
	struct arena *arena = &cluster->arena;
	struct catalog catalog = catalog_open(arena, false);
	const char *here = catalog_detect(
		&catalog, cluster_name, cluster->remote.other_cluster ? NULL : cluster->host_name);
	struct site_choice choice = {
		.name = here, .user = cluster->user.name, .environment = cluster->environment};

	if (site && !catalog_choose(&catalog, arena_strdup(arena, site), &choice, err)) {
		return false;
	}
	choice.is_here = !cluster->remote.ssh && !cluster->remote.rest &&
			 (cluster->mode == CLUSTER_LIVE || !site || text_equal_nocase(site, here));
	return catalog_check_teams(&catalog, err) && catalog_load(&catalog, choice, profile, err) &&
	       adapter_of_profile(profile, err);
}

static bool go_offline(struct cluster *cluster, struct error *err)
{
	const struct profile *profile = &cluster->profile;

	if (!profile->name) {
		return error_set(
			err, "--offline needs a site: add --site NAME; 'berth sites' lists them");
	}
	cluster->adapter = adapter_of_profile(profile, err);
	error_format(&cluster->scheduler_error,
		     "offline, berth knows only what %s publishes, not its jobs", profile->name);
	return cluster->adapter != NULL;
}

static bool open_live(struct cluster *cluster, const struct cluster_options *options,
		      struct error *err)
{
	struct arena *arena = &cluster->arena;

	cluster->mode = options->offline ? CLUSTER_OFFLINE : CLUSTER_LIVE;
	cluster->origin.record_into = arena_strdup(arena, options->record_into);
	if (!cluster_connect(cluster, &options->address, err)) {
		return false;
	}
	const char *name = find_cluster_name(cluster);

	cluster->awaits_name = !name && !options->site && !options->offline;
	if (!load_profile(cluster, options->site, name, &cluster->profile, err) ||
	    (options->offline && !go_offline(cluster, err))) {
		if (!options->lenient) {
			return false;
		}
		cluster->profile = profile_empty();
	}
	if (cluster->profile.poll_floor_s > 0) {
		cache_share_across_logins(&cluster->origin.cache, arena);
	}
	add_common_pollers(cluster);
	add_site_pollers(cluster);
	if (options->watching) { /* its first query uses cached settings, if there are any */
		poller_recall(&cluster->pollers[SOURCE_SETTINGS], &cluster->origin);
	} else if (cluster->transport && cluster->awaits_name) {
		cluster_fetch(cluster, WANT(SOURCE_SETTINGS), INT32_MAX); /* to find its profile */
	}
	return true;
}

bool cluster_learn_site(struct cluster *cluster)
{
	const struct snapshot *settings = cluster->pollers[SOURCE_SETTINGS].snapshot;
	struct profile profile;
	struct error ignored; /* the next start knows the name from the cache, and complains */

	if (!cluster->awaits_name || !settings || cluster->origin.record_into) {
		return false;
	}
	cluster->awaits_name = false;
	if (!load_profile(cluster, NULL, settings->settings.cluster, &profile, &ignored) ||
	    text_equal(profile.name, cluster->profile.name)) {
		return false;
	}
	cluster_drop_pollers(cluster, SOURCE_TEAM_JOBS);
	cluster->profile = profile;
	add_site_pollers(cluster);
	return true;
}

struct cluster *cluster_open(const struct cluster_options *options, struct error *err)
{
	struct cluster *cluster = xcalloc(1, sizeof *cluster);
	bool recorded = options->demo || options->replay;

	cluster->origin = (struct origin){.cache.directory_fd = -1, .show_old = options->watching};
	cluster->fresh_since_ms = options->fresh ? clock_wall_ms() : 0;
	cluster->jitter_percent = (int64_t)(clock_random() % 15);
	cluster->activity_ms = clock_steady_ms();
	cluster->memo = arena_alloc(&cluster->arena, sizeof *cluster->memo);
	if (!(recorded ? open_recording : open_live)(cluster, options, err)) {
		cluster_close(cluster);
		return NULL;
	}
	return cluster;
}

const struct adapter *cluster_guess_adapter(const struct cluster_options *options)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct error ignored;
	const struct adapter *adapter = NULL;

	if (options->demo) {
		struct recording demo = {.directory = DEMO_DIRECTORY, .embedded = true};

		adapter = recording_open(&demo, &arena, &ignored) ? adapter_find(demo.scheduler)
								  : NULL;
	} else if (!options->replay && !options->offline && !options->address.ssh &&
		   !options->address.rest && !options->address.other_cluster) {
		adapter = host_scheduler(false, &arena, &ignored);
	}
	return adapter;
}

void cluster_close(struct cluster *cluster)
{
	if (!cluster) {
		return;
	}
	dry_runs_forget(cluster);
	arena_fini(&cluster->memo->arena);
	cluster_drop_pollers(cluster, 0);
	fetch_free(cluster->other_clusters_fetch);
	snapshot_free(cluster->other_clusters);
	cache_close(&cluster->origin.cache);
	arena_fini(&cluster->arena);
	free(cluster);
}
