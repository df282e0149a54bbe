#include "session/cluster.h"

#include "base/clock.h"
#include "base/patience.h"
#include "base/text.h"
#include "run/path_probe.h"
#include "run/signals.h"
#include "session/host.h"
#include "session/places.h"
#include "session/state.h"

#include <string.h>
#include <unistd.h>

enum { HOLD_MS = 10000, SHORT_HOLD_MS = 250, LONGEST_LINGER_MS = 30000 };

enum cluster_mode cluster_mode(const struct cluster *cluster)
{
	return cluster->mode;
}

const char *cluster_mode_name(const struct cluster *cluster)
{
	static const char *const names[] = {"live", "replay", "demo", "offline"};

	return names[cluster->mode];
}

bool cluster_is_recorded(const struct cluster *cluster)
{
	return cluster->origin.replay != NULL;
}

bool cluster_is_watched(const struct cluster *cluster)
{
	return cluster->origin.show_old;
}

bool cluster_is_here(const struct cluster *cluster)
{
	return cluster->mode == CLUSTER_LIVE && !cluster->remote.ssh && !cluster->remote.rest;
}

const char *cluster_chosen_name(const struct cluster *cluster)
{
	return cluster->multi.chosen;
}

const char *cluster_name(const struct cluster *cluster)
{
	const struct settings *settings = cluster_facts(cluster).settings;

	return text_or(cluster_chosen_name(cluster), settings ? settings->cluster : NULL);
}

char *const *cluster_environment(const struct cluster *cluster)
{
	return cluster_is_here(cluster) && !cluster->environment ? environ : cluster->environment;
}

const char *cluster_queue_word(const struct cluster *cluster)
{
	return cluster->adapter ? cluster->adapter->queue_word : "queue";
}

const struct adapter *cluster_adapter(const struct cluster *cluster)
{
	return cluster->adapter;
}

const struct profile *cluster_profile(const struct cluster *cluster)
{
	return &cluster->profile;
}

const char *cluster_scheduler_error(const struct cluster *cluster)
{
	for (enum source source = 0; cluster->adapter && source < SOURCE_STORAGE; source++) {
		const struct poller *poller = &cluster->pollers[source];

		if (poller->failed && poller->outcome == OUTCOME_UNCONFIGURED &&
		    !poller->snapshot) {
			return poller->error.text;
		}
	}
	return cluster->adapter || cluster->mode == CLUSTER_OFFLINE ? NULL
								    : cluster->scheduler_error.text;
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
	((cluster)->pollers[source].snapshot ? &(cluster)->pollers[source].snapshot->part : NULL)

static enum source recent_jobs_source(const struct cluster *cluster)
{
	return cluster->pollers[SOURCE_RECENT_JOBS].unused ? SOURCE_HISTORY : SOURCE_RECENT_JOBS;
}

unsigned cluster_recent_jobs_source(const struct cluster *cluster)
{
	return WANT(recent_jobs_source(cluster));
}

struct facts cluster_facts(const struct cluster *cluster)
{
	const struct published *published = &cluster->profile.published;
	struct facts facts = {
		.user = &cluster->user,
		.now_s = now_ms(cluster) / 1000,
		.setup = cluster->profile.setup,
		.credits = cluster->profile.credits,
		.minutes_per_su = cluster->profile.minutes_per_su,
	};

	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		const void *content =
			SNAPSHOT_PART(cluster, source, settings); /* any of the union */

		memcpy((char *)&facts + source_specs[source].fact_offset, &content, sizeof content);
	}
	facts.recent_jobs = SNAPSHOT_PART(cluster, recent_jobs_source(cluster), jobs);
	if (cluster->mode == CLUSTER_OFFLINE) {
		facts.settings = &published->settings;
		facts.inventory = &published->inventory;
		facts.queues = &published->queues;
	}
	return facts;
}

static struct source_status poller_status(const struct cluster *cluster,
					  const struct poller *poller)
{
	const struct snapshot *snapshot = poller->snapshot;

	return (struct source_status){
		.name = poller->name,
		.source = poller->source,
		.has_data = snapshot != NULL,
		.unused = poller->unused,
		.loading = !poller->unused && (poller->fetch || !poller->answered),
		.age_s = snapshot ? max64(now_ms(cluster) - snapshot->taken_ms, 0) / 1000 : UNKNOWN,
		.error = poller->failed ? poller->error.text : NULL,
		.caveat = snapshot ? snapshot->caveat : NULL,
		.bad_records = snapshot ? snapshot->bad_records : 0,
	};
}

struct source_status cluster_source_status(const struct cluster *cluster, enum source source)
{
	return poller_status(cluster, &cluster->pollers[source]);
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
		.status = poller_status(cluster, &cluster->pollers[SOURCE_STORAGE + index]),
	};
}

uint64_t cluster_generation(const struct cluster *cluster)
{
	return cluster->generation;
}

/* The sources that are worth reading before SOURCE, since its query then asks for less. */
static unsigned narrowed_by(const struct cluster *cluster, size_t source)
{
	if (cluster->origin.replay || cluster->remote.rest ||
	    cluster->pollers[SOURCE_LIMITS].unused) {
		return 0;
	}
	return source_specs[source].narrowed_by;
}

/*
 * How long a query may wait for those of SOURCES that have no answer yet. The queues narrow it only
 * a little, so they get a short wait.
 */
static int64_t hold_ms(const struct cluster *cluster, unsigned sources)
{
	int64_t max_ms = 0;

	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		const struct poller *poller = &cluster->pollers[source];

		if (sources & WANT(source) && !poller->snapshot && !poller->answered) {
			max_ms = max64(max_ms, source == SOURCE_QUEUES ? SHORT_HOLD_MS : HOLD_MS);
		}
	}
	return patience_scale(max_ms);
}

static bool update_poller(struct cluster *cluster, struct poller *poller, unsigned sources,
			  int64_t *wait_ms)
{
	const struct poller *settings = &cluster->pollers[SOURCE_SETTINGS];
	bool blocked = poller->params.reader && poller->params.reader->needs_settings &&
		       !settings->snapshot;
	bool answered = poller->answered;

	poller->params.settings = settings->snapshot;
	if (poller->unused) {
		poller->answered = true;
		return false;
	}
	if (!poller->params.reader) {
		poller_fail(poller, OUTCOME_UNSUPPORTED,
			    cluster->scheduler_error.text[0] ? cluster->scheduler_error.text
							     : "this scheduler does not report it");
		return !answered;
	}
	if (blocked && settings->failed) {
		poller_fail(poller, settings->outcome, settings->error.text);
		poller->paused_until_ms = 0; /* go as soon as the settings come */
		return !answered;
	}
	poller->hold_ms = hold_ms(cluster, narrowed_by(cluster, poller->source));
	poller->params.prior =
		(struct prior_facts){SNAPSHOT_PART(cluster, SOURCE_LIMITS, policy),
				     SNAPSHOT_PART(cluster, SOURCE_QUEUES, queues),
				     SNAPSHOT_PART(cluster, SOURCE_USAGE, usage),
				     SNAPSHOT_PART(cluster, SOURCE_NODES, inventory)};
	return !blocked &&
	       poller_update(poller, &cluster->origin,
			     polling_floor_max_age_ms(cluster, poller, sources), wait_ms);
}

static bool names_groups(const struct queue_list *queues)
{
	for (size_t i = 0; i < queues->count; i++) {
		if (queues->items[i].groups.allow.count || queues->items[i].groups.deny.count) {
			return true;
		}
	}
	for (size_t i = 0; i < queues->reservation_count; i++) {
		if (queues->reservations[i].has_groups) {
			return true;
		}
	}
	return queues->checks_groups;
}

static void learn_groups(struct cluster *cluster)
{
	const struct queue_list *queues = SNAPSHOT_PART(cluster, SOURCE_QUEUES, queues);

	if (queues && !cluster->user.groups.count && cluster_is_here(cluster) &&
	    names_groups(queues)) {
		cluster->user.groups = host_groups(&cluster->arena);
	}
}

static unsigned with_prerequisites(const struct cluster *cluster, unsigned sources)
{
	if (sources & WANT(SOURCE_TEAM_JOBS) && cluster->pollers[SOURCE_TEAM_JOBS].snapshot) {
		struct facts facts = cluster_facts(cluster);

		/* The controller's count shows whether the others used anything. */
		sources |= team_jobs_could_be_hidden(&facts) ? WANT(SOURCE_MEMBERS) : 0;
	}
	/* A source comes after those that it needs. */
	for (size_t source = SOURCE_STORAGE; source-- > 0;) {
		const struct reader *reader = cluster->pollers[source].params.reader;

		if (sources & WANT(source) && reader) {
			sources |= (reader->needs_settings ? WANT(SOURCE_SETTINGS) : 0) |
				   narrowed_by(cluster, source);
		}
	}
	return sources;
}

/* With ONCE, a source that has answered is left alone. Returns whether all have answered. */
static bool update(struct cluster *cluster, unsigned sources, bool once, int64_t *wait_ms)
{
	bool answered = true;

	sources = with_prerequisites(cluster, sources);
	for (size_t i = 0; i < cluster->poller_count; i++) {
		struct poller *poller = &cluster->pollers[i];
		bool wanted = sources & WANT(poller->source);

		poller->params.settings = cluster->pollers[SOURCE_SETTINGS].snapshot;
		cluster->generation += poller_collect(poller, &cluster->origin);
		if (wanted && !(once && poller->answered)) {
			cluster->generation += update_poller(cluster, poller, sources, wait_ms);
		}
		answered = answered && (!wanted || poller->answered);
	}
	learn_groups(cluster);
	if (cluster_learn_site(cluster) || cluster_learn_places(cluster) ||
	    with_prerequisites(cluster, sources) != sources) {
		*wait_ms = 0;
		return false;
	}
	return answered;
}

void cluster_fetch(struct cluster *cluster, unsigned sources, int64_t patience_ms)
{
	int64_t until_ms = amount_add(clock_steady_ms(), patience_ms), wait_ms = patience_ms;

	cluster->origin.hurried = patience_ms < INT32_MAX;
	signals_catch();
	while (!update(cluster, sources, true, &wait_ms) && !signals_quit() &&
	       clock_steady_ms() < until_ms) {
		children_wait(-1, wait_ms);
		wait_ms = until_ms - clock_steady_ms();
	}
	for (size_t i = 0; i < cluster->poller_count; i++) {
		if (with_prerequisites(cluster, sources) & WANT(cluster->pollers[i].source)) {
			cluster->pollers[i].params.settings =
				cluster->pollers[SOURCE_SETTINGS].snapshot;
			poller_give_up(&cluster->pollers[i], &cluster->origin);
		}
		if (signals_quit()) {
			poller_stop_lingering(&cluster->pollers[i], &cluster->origin);
		}
	}
	signals_release();
}

void cluster_allow_lingering(struct cluster *cluster)
{
	cluster->origin.can_linger = true;
}

bool cluster_has_unfinished(const struct cluster *cluster)
{
	for (size_t i = 0; i < cluster->poller_count; i++) {
		if (cluster->pollers[i].given_up && cluster->pollers[i].fetch) {
			return true;
		}
	}
	return false;
}

void cluster_finish_queries(struct cluster *cluster)
{
	unsigned sources = 0;

	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		if (cluster->pollers[source].given_up) {
			poller_resume(&cluster->pollers[source]);
			sources |= WANT(source);
		}
	}
	cluster->origin.is_lingering = true;
	cluster_fetch(cluster, sources, LONGEST_LINGER_MS);
}

void cluster_poll(struct cluster *cluster, unsigned sources)
{
	int64_t wait_ms = 0;

	update(cluster, sources, false, &wait_ms);
}

static void poll_paths(struct cluster *cluster, int64_t *wait_ms)
{
	if (cluster_is_watched(cluster)) {
		cluster->generation += path_probe_poll(wait_ms);
	}
}

enum wake_reason cluster_wait(struct cluster *cluster, unsigned sources, int input_fd,
			      int64_t timeout_ms)
{
	uint64_t before = cluster->generation;

	update(cluster, sources, false, &timeout_ms);
	poll_paths(cluster, &timeout_ms);
	enum wake_reason woke =
		children_wait(input_fd, cluster->generation == before ? timeout_ms : 0);

	cluster_poll(cluster, sources);
	poll_paths(cluster, &timeout_ms);
	return woke;
}

void cluster_slow_down(struct cluster *cluster, unsigned sources)
{
	cluster->slowed_sources = sources;
}

void cluster_expire(struct cluster *cluster, unsigned sources)
{
	for (size_t i = 0; i < cluster->poller_count; i++) {
		if (sources & WANT(cluster->pollers[i].source)) {
			poller_expire(&cluster->pollers[i]);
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
	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		if (source_specs[source].changes_with_jobs) {
			poller_expire(&cluster->pollers[source]);
		}
	}
}
