/* Adds the profile's and the teams' limits to what the quota tools reported. */
#include "base/text.h"

#include "run/paths.h"
#include "storage/disks.h"
#include "storage/home_usage.h"

#include <string.h>

const struct quota *places_find(struct place_list places, const char *name)
{
	for (size_t i = 0; i < places.count; i++) {
		if (text_equal(places.items[i].name, name)) {
			return places.items[i].quota;
		}
	}
	return NULL;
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
		quota->bytes.hard = limit_of(quota->bytes.size, "the quota");
		quota->files.hard = limit_of(quota->files.size, "the quota");
		quota->bytes.size = quota->files.size = UNKNOWN;
	}
}

static struct quota_usage published_usage(struct site_limits limits, int64_t scanned)
{
	struct quota_usage usage = QUOTA_USAGE_UNKNOWN;

	usage.used = scanned;
	usage.accuracy = known(scanned) ? USE_SCANNED : USE_EXACT;
	usage.soft = limit_of(limits.soft, "the profile");
	usage.hard = limit_of(limits.hard, "the profile");
	usage.soft.advice = usage.hard.advice = true;
	return usage;
}

/* QUOTA is a whole filesystem's, which says nothing of the user's own use. */
static void take_published(const struct cluster *cluster, const struct site_place *site,
			   struct quota *quota, struct arena *arena)
{
	struct home_usage usage = {UNKNOWN, UNKNOWN, UNKNOWN};
	struct quota published = *quota;

	if (text_equal(site->name, PLACE_HOME)) {
		usage = home_usage_load(cluster, HOME_USAGE_ALL);
	}
	published.basis = QUOTA_PROFILE;
	published.bytes = published_usage(site->bytes, usage.bytes);
	published.files = published_usage(site->files, usage.files);
	published.note = arena_printf(
		arena,
		"No tool reports this quota, so this is the limit that the site publishes. %s",
		known(usage.bytes) ? arena_printf(arena, "The usage is from a scan %s ago.",
						  format_age(usage.age_s).text)
				   : "'berth quota --scan' measures the usage.");
	published.next = arena_copy(arena, quota, sizeof *quota);
	if (quota_has_limit(&published)) {
		*quota = published;
	}
}

static void add_place(struct place_list *places, const struct cluster *cluster, struct place place,
		      struct arena *arena)
{
	const struct site_place *site =
		site_storage_find(&cluster_profile(cluster)->storage, place.name);
	struct quota *first = arena_copy(arena, place.quota, sizeof *first);

	if (site && site->source == FROM_STATVFS && first->basis == QUOTA_FILESYSTEM) {
		take_df_as_quota(first);
	}
	if (site && first->basis == QUOTA_FILESYSTEM) {
		take_published(cluster, site, first, arena);
	}
	if (text_equal(place.name, PLACE_SCRATCH) && !first->note &&
	    place_is_in_home(first, places_find(*places, PLACE_HOME))) {
		first->note = "This is a plain directory inside home, and fills home's quota.";
	}
	for (place.quota = first; place.quota; place.quota = place.quota->next) {
		*ARENA_PUSH(arena, places->items, places->count) = place;
	}
}

/* Sites name a group after its account, some with a prefix: "zt-cs100" for "cs100". */
static bool names_team(const char *group, const struct team *team)
{
	const char *name = team->members.count ? team->name : team->account;
	const char *dash = group ? strchr(group, '-') : NULL;

	return name && (text_equal(group, name) || (dash && text_equal(dash + 1, name)));
}

/* What OWNER, or with none the team's own group, holds outside home; or UNKNOWN. */
static int64_t bytes_held(struct place_list places, const struct cluster *cluster,
			  const struct team *team, const char *owner, struct arena *arena)
{
	const char *user_name = cluster_facts(cluster).user->name;
	struct words counted = {0};
	int64_t bytes = UNKNOWN;

	for (size_t i = 0; i < places.count; i++) {
		const struct quota *quota = places.items[i].quota;

		if (!quota || quota->basis == QUOTA_TEAM || !known(quota->bytes.used) ||
		    text_equal(places.items[i].name, PLACE_HOME)) {
			continue;
		}
		const char *where = text_or(quota->volume, text_or(quota->mount, ""));
		bool is_theirs =
			owner ? quota->basis == QUOTA_USER &&
					text_equal(text_or(quota->owner, user_name), owner)
			      : quota->basis != QUOTA_USER && names_team(quota->owner, team);

		if (is_theirs && !words_contain(counted, where)) {
			words_add(&counted, arena, where);
			bytes = amount_add(max64(bytes, 0), quota->bytes.used);
		}
	}
	return bytes;
}

/* Few tools show one user another's use, so this is often a lower bound. */
static void add_up_members(struct place_list places, const struct cluster *cluster,
			   const struct team *team, struct quota *quota, struct arena *arena)
{
	const char *user_name = cluster_facts(cluster).user->name;
	struct words members = team->members, unseen = {0};

	if (!members.count) {
		members = (struct words){&user_name, 1};
		words_add(&unseen, arena, "the others in the account");
	}
	for (size_t i = 0; i < members.count; i++) {
		int64_t bytes = bytes_held(places, cluster, team, members.items[i], arena);

		if (known(bytes)) {
			quota->bytes.used = amount_add(max64(quota->bytes.used, 0), bytes);
		} else {
			words_add(&unseen, arena, members.items[i]);
		}
	}
	if (unseen.count) {
		quota->bytes.accuracy = USE_AT_LEAST;
		quota->note = arena_printf(arena, "No tool reports the usage of %s.",
					   words_phrase(arena, unseen, "or"));
	}
}

struct quota team_storage(const struct cluster *cluster, struct place_list places,
			  const struct team *team, struct arena *arena)
{
	struct quota quota = {.basis = QUOTA_TEAM,
			      .owner = team->name,
			      .bytes = QUOTA_USAGE_UNKNOWN,
			      .files = QUOTA_USAGE_UNKNOWN};

	quota.bytes.soft = limit_of(team->storage_bytes, "the team");
	quota.bytes.soft.advice = true;
	quota.bytes.used = bytes_held(places, cluster, team, NULL, arena);
	if (!known(quota.bytes.used)) {
		add_up_members(places, cluster, team, &quota, arena);
	}
	return quota;
}

struct place_list places_read(const struct cluster *cluster, struct arena *arena)
{
	struct team_list teams = teams_of(&cluster_profile(cluster)->teams,
					  cluster_facts(cluster).user->name, arena);
	struct place_list places = {0};

	for (size_t i = 0; i < cluster_place_count(cluster); i++) {
		struct place place = cluster_place(cluster, i);

		if (!place.quota) {
			*ARENA_PUSH(arena, places.items, places.count) = place;
		} else if (place.quota->basis != QUOTA_ABSENT) {
			add_place(&places, cluster, place, arena);
		}
	}
	for (size_t i = 0; i < teams.count; i++) {
		struct quota quota = team_storage(cluster, places, &teams.items[i], arena);

		if (known(teams.items[i].storage_bytes)) {
			*ARENA_PUSH(arena, places.items, places.count) = (struct place){
				.name = "team", .quota = arena_copy(arena, &quota, sizeof quota)};
		}
	}
	return places;
}

struct place_list places_fullest(struct place_list places, struct arena *arena)
{
	struct place_list tightest = {0};

	for (size_t i = 0; i < places.count; i++) {
		struct place place = places.items[i];

		if (i == 0 || !text_equal(place.name, places.items[i - 1].name)) {
			place.quota = quota_tightest(place.quota);
			*ARENA_PUSH(arena, tightest.items, tightest.count) = place;
		}
	}
	return tightest;
}
