#include "cluster/cluster.h"

#include "base/clock.h"
#include "base/text.h"
#include "cluster/feed.h"
#include "cluster/host.h"
#include "run/signals.h"
#include "site/profile.h"
#include "storage/storage.h"

#include <stdlib.h>
#include <string.h>

/* How old a snapshot may be: for a command that answers once, and for an open dashboard. */
static const struct {
	const char *name;
	int64_t command_s, dashboard_s;
} sources_table[SOURCE_COUNT] = {
	[SOURCE_SETTINGS] = {"settings", 300, 1800}, [SOURCE_MY_JOBS] = {"my-jobs", 5, 30},
	[SOURCE_ALL_JOBS] = {"all-jobs", 15, 60},    [SOURCE_NODES] = {"nodes", 15, 60},
	[SOURCE_QUEUES] = {"queues", 60, 300},	     [SOURCE_LIMITS] = {"limits", 300, 900},
	[SOURCE_USAGE] = {"usage", 30, 120},	     [SOURCE_STORAGE] = {"storage", 15, 120},
};

/* What a change to the queue puts out of date. */
#define WANT_LOAD \
	(WANT(SOURCE_MY_JOBS) | WANT(SOURCE_ALL_JOBS) | WANT(SOURCE_NODES) | WANT(SOURCE_USAGE))

enum { IDLE_AFTER_MS = 10 * 60 * 1000, IDLE_SLOWDOWN = 4 };

struct cluster {
	struct arena arena;
	enum cluster_mode mode;
	const struct adapter *adapter;
	struct error absence;
	struct viewer viewer;
	struct profile profile;
	struct recording recording;
	struct origin origin;
	struct feed *feeds; /* by source, then one for each place of storage */
	size_t feed_count;
	struct words places;
	uint64_t generation;
	int64_t jitter_percent;		/* keeps a site's dashboards out of step */
	int64_t activity_ms, action_ms; /* steady time */
};

static void add_feed(struct cluster *cluster, const char *name, enum source source,
		     const struct reader *reader, const struct site_place *place)
{
	feed_init(ARENA_PUSH(&cluster->arena, cluster->feeds, cluster->feed_count), name, source,
		  (struct fetch_order){.reader = reader,
				       .viewer = &cluster->viewer,
				       .profile = &cluster->profile,
				       .place = place});
}

static void add_scheduler_feeds(struct cluster *cluster)
{
	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		add_feed(cluster, sources_table[source].name, source,
			 cluster->adapter ? cluster->adapter->readers[source] : NULL, NULL);
	}
}

static void add_place(struct cluster *cluster, const struct site_place *place)
{
	words_add(&cluster->places, &cluster->arena, place->name);
	add_feed(cluster, arena_printf(&cluster->arena, "storage-%s", place->name), SOURCE_STORAGE,
		 &storage_reader, place);
}

static bool open_recording(struct cluster *cluster, const struct cluster_options *options,
			   struct error *err)
{
	struct recording *recording = &cluster->recording;

	cluster->mode = options->demo ? CLUSTER_DEMO : CLUSTER_REPLAY;
	recording->embedded = options->demo;
	recording->directory =
		options->demo ? "data/demo" : arena_strdup(&cluster->arena, options->replay);
	if (!recording_open(recording, &cluster->arena, err)) {
		return false;
	}
	cluster->adapter = adapter_find(recording->scheduler);
	if (!cluster->adapter) {
		return error_set(err, "%s was recorded on '%s', which this berth does not know",
				 recording->directory, recording->scheduler);
	}
	cluster->viewer = recording->viewer;
	cluster->origin.replay = recording;
	add_scheduler_feeds(cluster);
	for (size_t i = 0; i < recording->places.count; i++) {
		struct site_place *place = arena_alloc(&cluster->arena, sizeof *place);

		place->name = recording->places.items[i];
		add_place(cluster, place);
	}
	return true;
}

static bool open_live(struct cluster *cluster, const struct cluster_options *options,
		      struct error *err)
{
	struct arena *arena = &cluster->arena;
	const struct site_storage *storage = &cluster->profile.storage;

	cluster->viewer = host_viewer(arena);
	cluster->adapter = host_scheduler(arena, &cluster->absence);
	if (!profile_load(&cluster->profile, arena, options->site, cluster->viewer.name, err)) {
		return false;
	}
	const char *identity = host_identity(arena, cluster->adapter);

	add_scheduler_feeds(cluster);
	for (size_t i = 0; i < storage->place_count; i++) {
		add_place(cluster, &storage->places[i]);
		identity = arena_printf(arena, "%s\n%s", identity,
					site_place_identity(&storage->places[i], arena));
	}
	cache_open(&cluster->origin.cache, arena, identity);
	cluster->origin.record_into = arena_strdup(arena, options->record_into);

	int64_t action_ms = cache_last_action_ms(&cluster->origin.cache);

	for (size_t i = 0; i < cluster->feed_count; i++) {
		if (options->fresh) {
			feed_expire(&cluster->feeds[i]);
		} else if (WANT(cluster->feeds[i].source) & WANT_LOAD) {
			cluster->feeds[i].expired_ms = action_ms;
		}
	}
	return true;
}

struct cluster *cluster_open(const struct cluster_options *options, struct error *err)
{
	struct cluster *cluster = xcalloc(1, sizeof *cluster);
	bool recorded = options->demo || options->replay;

	cluster->origin = (struct origin){.cache.directory_fd = -1, .show_old = options->watching};
	cluster->profile.team.storage_bytes = UNKNOWN;
	cluster->jitter_percent = (int64_t)(clock_random() % 15);
	cluster->activity_ms = clock_steady_ms();
	if (!(recorded ? open_recording(cluster, options, err)
		       : open_live(cluster, options, err))) {
		cluster_close(cluster);
		return NULL;
	}
	return cluster;
}

void cluster_close(struct cluster *cluster)
{
	if (!cluster) {
		return;
	}
	for (size_t i = 0; i < cluster->feed_count; i++) {
		feed_fini(&cluster->feeds[i], &cluster->origin);
	}
	cache_close(&cluster->origin.cache);
	arena_fini(&cluster->arena);
	free(cluster);
}

enum cluster_mode cluster_mode(const struct cluster *cluster)
{
	return cluster->mode;
}

const struct adapter *cluster_adapter(const struct cluster *cluster)
{
	return cluster->adapter;
}

const struct profile *cluster_profile(const struct cluster *cluster)
{
	return &cluster->profile;
}

const char *cluster_absence(const struct cluster *cluster)
{
	for (enum source source = 0; cluster->adapter && source < SOURCE_STORAGE; source++) {
		const struct feed *feed = &cluster->feeds[source];

		if (feed->failed && feed->outcome == OUTCOME_UNCONFIGURED && !feed->snapshot) {
			return feed->error.text;
		}
	}
	return cluster->adapter ? NULL : cluster->absence.text;
}

const char *cluster_cache_path(const struct cluster *cluster, const char **trouble)
{
	*trouble = cluster->origin.cache.trouble;
	return cluster->origin.cache.path;
}

static int64_t now_ms(const struct cluster *cluster)
{
	return cluster->origin.replay ? amount_multiply(cluster->recording.taken_s, 1000)
				      : clock_wall_ms();
}

#define SNAPSHOT_PART(cluster, source, part) \
	((cluster)->feeds[source].snapshot ? &(cluster)->feeds[source].snapshot->part : NULL)

struct facts cluster_facts(const struct cluster *cluster)
{
	return (struct facts){
		.viewer = &cluster->viewer,
		.now_s = now_ms(cluster) / 1000,
		.settings = SNAPSHOT_PART(cluster, SOURCE_SETTINGS, settings),
		.my_jobs = SNAPSHOT_PART(cluster, SOURCE_MY_JOBS, jobs),
		.all_jobs = SNAPSHOT_PART(cluster, SOURCE_ALL_JOBS, jobs),
		.inventory = SNAPSHOT_PART(cluster, SOURCE_NODES, inventory),
		.queues = SNAPSHOT_PART(cluster, SOURCE_QUEUES, queues),
		.policy = SNAPSHOT_PART(cluster, SOURCE_LIMITS, policy),
		.usage = SNAPSHOT_PART(cluster, SOURCE_USAGE, usage),
	};
}

static struct standing feed_standing(const struct cluster *cluster, const struct feed *feed)
{
	const struct snapshot *snapshot = feed->snapshot;

	return (struct standing){
		.name = feed->name,
		.has_data = snapshot != NULL,
		.loading = feed->fetch || !feed->answered,
		.age_s = snapshot ? max64(now_ms(cluster) - snapshot->taken_ms, 0) / 1000 : UNKNOWN,
		.error = feed->failed ? feed->error.text : NULL,
		.caveat = snapshot ? snapshot->caveat : NULL,
		.bad_records = snapshot ? snapshot->bad_records : 0,
	};
}

struct standing cluster_standing(const struct cluster *cluster, enum source source)
{
	return feed_standing(cluster, &cluster->feeds[source]);
}

size_t cluster_place_count(const struct cluster *cluster)
{
	return cluster->places.count;
}

struct place cluster_place(const struct cluster *cluster, size_t index)
{
	return (struct place){
		.name = cluster->places.items[index],
		.quota = SNAPSHOT_PART(cluster, SOURCE_STORAGE + index, quota),
		.standing = feed_standing(cluster, &cluster->feeds[SOURCE_STORAGE + index]),
	};
}

uint64_t cluster_generation(const struct cluster *cluster)
{
	return cluster->generation;
}

static int64_t most_age_ms(const struct cluster *cluster, enum source source)
{
	if (!cluster->origin.show_old) {
		return sources_table[source].command_s * 1000;
	}
	int64_t now = clock_steady_ms();
	int64_t age_ms = sources_table[source].dashboard_s * 10 * (100 + cluster->jitter_percent);

	/* A job just submitted soon starts: look after 2, 4, 8 s, and so back to the usual pace. */
	if (source == SOURCE_MY_JOBS && cluster->action_ms) {
		age_ms = min64(age_ms, max64(2000, (now - cluster->action_ms) / 2));
	}
	return now - cluster->activity_ms > IDLE_AFTER_MS ? age_ms * IDLE_SLOWDOWN : age_ms;
}

static bool update_feed(struct cluster *cluster, struct feed *feed, int64_t *wait_ms)
{
	const struct feed *settings = &cluster->feeds[SOURCE_SETTINGS];
	bool blocked =
		feed->order.reader && feed->order.reader->needs_settings && !settings->snapshot;
	bool answered = feed->answered;

	feed->order.settings = settings->snapshot;
	if (!feed->order.reader) {
		feed_fail(feed, OUTCOME_UNSUPPORTED,
			  cluster->adapter ? "this scheduler cannot tell" : cluster->absence.text);
		return !answered;
	}
	if (blocked && settings->failed) {
		feed_fail(feed, settings->outcome, settings->error.text);
		feed->rest_until_ms = 0; /* go as soon as the settings come */
		return !answered;
	}
	return !blocked &&
	       feed_update(feed, &cluster->origin, most_age_ms(cluster, feed->source), wait_ms);
}

static void learn_groups(struct cluster *cluster)
{
	const struct queue_list *queues = SNAPSHOT_PART(cluster, SOURCE_QUEUES, queues);

	for (size_t i = 0; queues && i < queues->count && !cluster->viewer.groups.count; i++) {
		const struct access_list *groups = &queues->items[i].groups;

		if (cluster->mode == CLUSTER_LIVE && (groups->allow.count || groups->deny.count)) {
			cluster->viewer.groups = host_groups(&cluster->arena);
		}
	}
}

static unsigned with_prerequisites(const struct cluster *cluster, unsigned sources)
{
	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		const struct reader *reader = cluster->feeds[source].order.reader;

		if (sources & WANT(source) && reader && reader->needs_settings) {
			sources |= WANT(SOURCE_SETTINGS);
		}
	}
	return sources;
}

/* With ONCE, a source that has answered is left alone. Returns whether all have answered. */
static bool update(struct cluster *cluster, unsigned sources, bool once, int64_t *wait_ms)
{
	bool answered = true;

	sources = with_prerequisites(cluster, sources);
	for (size_t i = 0; i < cluster->feed_count; i++) {
		struct feed *feed = &cluster->feeds[i];
		bool wanted = sources & WANT(feed->source);

		feed->order.settings = cluster->feeds[SOURCE_SETTINGS].snapshot;
		cluster->generation += feed_collect(feed, &cluster->origin);
		if (wanted && !(once && feed->answered)) {
			cluster->generation += update_feed(cluster, feed, wait_ms);
		}
		answered = answered && (!wanted || feed->answered);
	}
	learn_groups(cluster);
	return answered;
}

void cluster_fetch(struct cluster *cluster, unsigned sources, int64_t patience_ms)
{
	int64_t until_ms = amount_add(clock_steady_ms(), patience_ms), wait_ms = patience_ms;

	signals_catch();
	while (!update(cluster, sources, true, &wait_ms) && !signals_quit() &&
	       clock_steady_ms() < until_ms) {
		children_wait(-1, wait_ms);
		wait_ms = until_ms - clock_steady_ms();
	}
	for (size_t i = 0; i < cluster->feed_count; i++) {
		if (with_prerequisites(cluster, sources) & WANT(cluster->feeds[i].source)) {
			cluster->feeds[i].order.settings = cluster->feeds[SOURCE_SETTINGS].snapshot;
			feed_give_up(&cluster->feeds[i], &cluster->origin);
		}
	}
	signals_release();
}

void cluster_poll(struct cluster *cluster, unsigned sources)
{
	int64_t wait_ms = 0;

	update(cluster, sources, false, &wait_ms);
}

enum wakening cluster_wait(struct cluster *cluster, unsigned sources, int input_fd,
			   int64_t timeout_ms)
{
	uint64_t before = cluster->generation;

	update(cluster, sources, false, &timeout_ms);
	enum wakening woke =
		children_wait(input_fd, cluster->generation == before ? timeout_ms : 0);

	cluster_poll(cluster, sources);
	return woke;
}

void cluster_expire(struct cluster *cluster, unsigned sources)
{
	for (size_t i = 0; i < cluster->feed_count; i++) {
		if (sources & WANT(cluster->feeds[i].source)) {
			feed_expire(&cluster->feeds[i]);
		}
	}
}

void cluster_note_activity(struct cluster *cluster)
{
	cluster->activity_ms = clock_steady_ms();
}

void cluster_note_action(struct cluster *cluster)
{
	cluster->action_ms = clock_steady_ms();
	cache_note_action(&cluster->origin.cache);
	cluster_expire(cluster, WANT_LOAD);
}

bool cluster_finish_recording(struct cluster *cluster, struct error *err)
{
	struct recording recording = {
		.directory = cluster->origin.record_into,
		.scheduler = cluster->adapter->name,
		.viewer = cluster->viewer,
		.taken_s = clock_wall_ms() / 1000,
		.places = cluster->places,
	};

	for (size_t i = 0; i < cluster->feed_count; i++) {
		const struct feed *feed = &cluster->feeds[i];

		if (feed->record_failure) {
			return error_set(err, "cannot write %s/%s.txt: %s", recording.directory,
					 feed->name, strerror(feed->record_failure));
		}
	}
	return recording_finish(&recording, err);
}
