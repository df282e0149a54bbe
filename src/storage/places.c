/* Adds the profile's and the teams' limits to what the quota tools reported. */
#include "base/text.h"
#include "run/paths.h"
#include "storage/caches/setup.h"
#include "storage/disks.h"
#include "storage/kept_scans.h"

#include <string.h>

const struct quota *places_find(struct place_list places, const char *name)
{
	const struct place *place = FIND_BY(places.items, places.count, name, name);

	return place ? place->quota : NULL;
}

bool place_is_scratch(const struct place *place)
{
	return text_equal(place->name, PLACE_SCRATCH) || text_after(place->name, PLACE_SCRATCH "-");
}

const char *place_cache_root(const struct cluster *cluster, const struct quota *scratch,
			     struct arena *arena)
{
	return scratch->is_shared ? cache_root_in_shared(arena, scratch->path, scratch->real_path,
							 cluster_facts(cluster).user->name)
				  : scratch->path;
}

bool place_is_in_home(const struct quota *scratch, const struct quota *home)
{
	return scratch && home && path_within(scratch->real_path, home->real_path) &&
	       text_equal(scratch->mount, home->mount);
}

/* Some filesystems answer df with the directory's own limit. */
static void take_df_as_quota(struct quota *quota)
{
	if (known(quota->bytes.size) && quota->bytes.size < LARGEST_DF_QUOTA_BYTES) {
		quota->basis = QUOTA_DIRECTORY;
		quota->from_df = true;
		quota->bytes.hard = limit_of(quota->bytes.size, "the quota");
		quota->files.hard = limit_of(quota->files.size, "the quota");
		quota->bytes.size = quota->files.size = UNKNOWN;
	}
}

static struct quota_usage scanned_usage(int64_t used, struct kept_scan scan)
{
	struct quota_usage usage = QUOTA_USAGE_UNKNOWN;

	usage.used = used;
	if (known(used)) {
		usage.accuracy = scan.is_partial ? USE_AT_LEAST : USE_SCANNED;
	}
	return usage;
}

/* QUOTA's figures, which are a whole filesystem's, give way to those of a kept scan, if any. */
static void take_scan(const struct cluster *cluster, struct quota *quota)
{
	struct kept_scan scan = kept_scan_load(cluster, quota->real_path);

	quota->bytes = scanned_usage(scan.bytes, scan);
	quota->files = scanned_usage(scan.files, scan);
	quota->scanned_s = known(scan.bytes) ? scan.taken_s : 0;
}

static void set_published(struct quota_usage *usage, struct site_limits limits)
{
	usage->soft = limit_of(limits.soft, "the profile");
	usage->hard = limit_of(limits.hard, "the profile");
	usage->soft.advice = usage->hard.advice = true;
}

static bool is_limited(const struct quota *first)
{
	for (const struct quota *quota = first; quota; quota = quota->next) {
		if (quota->basis != QUOTA_FILESYSTEM && quota_has_limit(quota)) {
			return true;
		}
	}
	return false;
}

/* FIRST, where no tool reports a limit, becomes the one that SITE publishes. */
static void take_published(struct place_list *places, const struct site_place *site,
			   struct quota *first, struct arena *arena)
{
	struct quota published = *first;

	if (!known(site->bytes.soft) && !known(site->bytes.hard) && !known(site->files.soft) &&
	    !known(site->files.hard)) {
		return;
	}
	if (first->basis == QUOTA_FILESYSTEM) {
		published.real_path = text_or(first->within_path, first->real_path);
		take_scan(places->cluster, &published);
		if (published.real_path) {
			words_add_unique(&places->scans, arena, published.real_path);
		}
		published.real_path = first->real_path;
		published.next = arena_copy(arena, first, sizeof *first);
	}
	published.basis = QUOTA_PROFILE;
	published.owner = NULL;
	published.note = arena_printf(
		arena,
		"No tool reports this quota, so this is the limit that the site publishes.%s",
		known(published.bytes.used) ? "" : " 'berth quota --scan' measures the usage.");
	set_published(&published.bytes, site->bytes);
	set_published(&published.files, site->files);
	*first = published;
}

static bool repeats_a_place(struct place_list places, const struct quota *quota)
{
	for (size_t i = 0; quota->real_path && i < places.count; i++) {
		if (places.items[i].quota &&
		    text_equal(places.items[i].quota->real_path, quota->real_path)) {
			return true;
		}
	}
	return false;
}

static void add_place(struct place_list *places, struct place place, struct arena *arena)
{
	const char *name = text_or(place.quota ? place.quota->within : NULL, place.name);
	const struct site_place *site =
		site_storage_origin(&cluster_profile(places->cluster)->storage, name);
	bool was_found = site && site->search.count && name == place.name &&
			 !text_equal(place.name, PLACE_SCRATCH);

	if (!place.quota) { /* most searches find nothing, so they have no row while they run */
		if (!was_found || place.status.error) {
			*ARENA_PUSH(arena, places->items, places->count) = place;
		}
		return;
	}
	if (place.quota->basis == QUOTA_ABSENT ||
	    (was_found && repeats_a_place(*places, place.quota))) {
		places->lacks_scratch =
			places->lacks_scratch || text_equal(place.name, PLACE_SCRATCH);
		return;
	}
	struct quota *first = arena_copy(arena, place.quota, sizeof *first);

	if (site && site->source == FROM_STATVFS && first->basis == QUOTA_FILESYSTEM) {
		take_df_as_quota(first);
	}
	if (site && !is_limited(first) && first->basis != QUOTA_UNREPORTED) {
		take_published(places, site, first, arena);
	}
	if (place_is_scratch(&place) && !first->note &&
	    place_is_in_home(first, places_find(*places, PLACE_HOME))) {
		first->note = "This is a plain directory inside home, and fills home's quota.";
	}
	for (place.quota = first; place.quota; place.quota = place.quota->next) {
		*ARENA_PUSH(arena, places->items, places->count) = place;
	}
}

/* The index of the place whose search found the one at INDEX; else INDEX. */
static size_t finder_of(const struct cluster *cluster, size_t index)
{
	const struct site_place *origin = site_storage_origin(&cluster_profile(cluster)->storage,
							      cluster_place(cluster, index).name);

	for (size_t i = 0; origin && i < index; i++) {
		if (text_equal(cluster_place(cluster, i).name, origin->name)) {
			return i;
		}
	}
	return index;
}

static struct place_list read_disks(const struct cluster *cluster, struct arena *arena)
{
	size_t count = cluster_place_count(cluster);
	size_t *finders = arena_alloc(arena, (count + 1) * sizeof *finders);
	struct place_list places = {.cluster = cluster};

	for (size_t i = 0; i < count; i++) {
		finders[i] = finder_of(cluster, i);
	}
	for (size_t i = 0; i < count; i++) {
		for (size_t j = i; j < count; j++) {
			if (finders[j] == i) {
				add_place(&places, cluster_place(cluster, j), arena);
			}
		}
	}
	return places;
}

static bool asks_paths(const struct cluster *cluster)
{
	return cluster_place_count(cluster) && strchr(cluster_place(cluster, 0).name, '/');
}

struct place_list places_read(const struct cluster *cluster, struct arena *arena)
{
	struct team_list teams = teams_of(&cluster_profile(cluster)->teams,
					  cluster_facts(cluster).user->name, arena);
	struct place_list places = read_disks(cluster, arena);

	for (size_t i = 0; i < teams.count && !asks_paths(cluster); i++) {
		const struct team *team = &teams.items[i];
		bool is_mine = team_includes(team, cluster_facts(cluster).user->name);

		if (known(team->storage_bytes)) {
			struct quota quota =
				team_storage(places, team, is_mine ? &places.scans : NULL, arena);

			*ARENA_PUSH(arena, places.items, places.count) = (struct place){
				.name = "team", .quota = arena_copy(arena, &quota, sizeof quota)};
		}
	}
	if (!cluster_is_here(cluster)) {
		places.scans = (struct words){0};
	}
	return places;
}

struct words places_due_scans(struct place_list places, struct arena *arena)
{
	struct words due = {0};

	for (size_t i = 0; i < places.scans.count; i++) {
		if (kept_scan_load(places.cluster, places.scans.items[i]).is_due) {
			words_add(&due, arena, places.scans.items[i]);
		}
	}
	return due;
}

const struct quota *place_binding(const struct cluster *cluster, const char *name,
				  const struct quota *first, struct arena *arena)
{
	const struct quota *tightest = quota_tightest(first);

	if (!tightest || !quota_is_roomy_disk(tightest)) {
		return tightest;
	}
	if (first->basis == QUOTA_PROFILE || !text_equal(name, PLACE_HOME)) {
		return first;
	}
	/* How full a disk is that thousands share says nothing of one home. */
	struct quota *unreported = arena_copy(arena, first, sizeof *first);

	unreported->basis = QUOTA_UNREPORTED;
	take_scan(cluster, unreported);
	return unreported;
}

struct place_list places_without_disks(struct place_list places, struct arena *arena)
{
	struct place_list kept = places;

	kept.count = 0;
	for (size_t i = 0; i < places.count; i++) {
		const struct quota *quota = places.items[i].quota,
				   *before = i ? places.items[i - 1].quota : NULL;

		if (!quota || !before || before->next != quota || !quota_is_roomy_disk(quota)) {
			*ARENA_PUSH(arena, kept.items, kept.count) = places.items[i];
		}
	}
	return kept;
}

struct place_list places_fullest(struct place_list places, struct arena *arena)
{
	struct place_list tightest = places;

	tightest.count = 0;
	for (size_t i = 0; i < places.count; i++) {
		struct place place = places.items[i];

		if (i == 0 || !places.items[i - 1].quota || !places.items[i - 1].quota->next) {
			place.quota = place_binding(places.cluster, place.name, place.quota, arena);
			*ARENA_PUSH(arena, tightest.items, tightest.count) = place;
		}
	}
	return tightest;
}

const char *places_team_remark(struct place_list places, struct arena *arena)
{
	const struct team_list *teams = &cluster_profile(places.cluster)->teams;
	struct quota mine = team_storage(places, &teams->usual, NULL, arena);

	if (teams->count || !known(teams->usual.storage_bytes) || !known(mine.bytes.used)) {
		return NULL;
	}
	mine.bytes.accuracy = mine.scanned_s ? USE_SCANNED : USE_EXACT;
	return arena_printf(
		arena,
		"You alone keep %s that a team is asked to stay under; 'berth team' adds up "
		"yours.%s%s",
		quota_usage_describe(&mine, &mine.bytes).text, mine.scanned_s ? " " : "",
		text_or(quota_scan_age(&mine, cluster_facts(places.cluster).now_s, arena), ""));
}
