/* What a team keeps outside home: by its group's quota, its members' quotas, or scans. */
#include "base/text.h"
#include "storage/disks.h"
#include "storage/kept_scans.h"

#include <string.h>

/* A class's teams are small; a large one would have each member scan all the others. */
enum { MAX_SCANNED_MEMBERS = 12 };

struct team_sum {
	struct place_list places;
	struct arena *arena;
	struct quota quota;
	struct words *scans; /* gets the directories that only a scan can measure; may be NULL */
};

/* Sites name a group after its account, some with a prefix: "zt-cs100" for "cs100". */
static bool names_team(const char *group, const struct team *team)
{
	const char *name = team->members.count ? team->name : team->account;
	const char *dash = group ? strchr(group, '-') : NULL;

	return name && (text_equal(group, name) || (dash && text_equal(dash + 1, name)));
}

static const char *user_name(const struct team_sum *sum)
{
	return cluster_facts(sum->places.cluster).user->name;
}

static bool is_outside_home(const struct place *place)
{
	return place->quota && place->quota->basis != QUOTA_TEAM &&
	       !text_equal(place->name, PLACE_HOME);
}

/* What the tools report for MEMBER, or with none for the team's own group; or UNKNOWN. */
static int64_t bytes_reported(const struct team_sum *sum, const struct team *team,
			      const char *member)
{
	struct words counted = {0};
	int64_t bytes = UNKNOWN;

	for (size_t i = 0; i < sum->places.count; i++) {
		const struct place *place = &sum->places.items[i];

		for (const struct quota *quota = is_outside_home(place) ? place->quota : NULL;
		     quota; quota = quota == place->quota ? quota->others : quota->next) {
			const char *where = text_or(quota->volume, text_or(quota->mount, ""));
			bool is_theirs =
				member ? quota->basis == QUOTA_USER &&
						 text_equal(text_or(quota->owner, user_name(sum)),
							    member)
				       : quota->basis != QUOTA_USER &&
						 names_team(quota->owner, team);

			if (is_theirs && known(quota->bytes.used) &&
			    !words_contain(counted, where)) {
				words_add(&counted, sum->arena, where);
				bytes = amount_add(max64(bytes, 0), quota->bytes.used);
			}
		}
	}
	return bytes;
}

/* MEMBER's directory beside the user's own scratch, which QUOTA is of; or NULL. */
static const char *scratch_of(const struct team_sum *sum, const struct quota *quota,
			      const char *member)
{
	const char *name = strrchr(text_or(quota->real_path, ""), '/');

	if (text_equal(member, user_name(sum))) {
		return quota->is_shared ? NULL : quota->real_path;
	}
	return name && text_equal(name + 1, user_name(sum)) && text_is_safe_name(member)
		       ? arena_printf(sum->arena, "%.*s/%s", (int)(name - quota->real_path),
				      quota->real_path, member)
		       : NULL;
}

static int64_t bytes_scanned(struct team_sum *sum, const char *member)
{
	struct words counted = {0};
	int64_t bytes = UNKNOWN;

	for (size_t i = 0; i < sum->places.count; i++) {
		const struct place *place = &sum->places.items[i];
		const char *path = place->quota && place_is_scratch(place)
					   ? scratch_of(sum, place->quota, member)
					   : NULL;

		if (!path || words_contain(counted, path)) {
			continue;
		}
		struct kept_scan scan = kept_scan_load(sum->places.cluster, path);

		words_add(&counted, sum->arena, path);
		if (sum->scans) {
			words_add_unique(sum->scans, sum->arena, path);
		}
		if (known(scan.bytes)) {
			bytes = amount_add(max64(bytes, 0), scan.bytes);
			sum->quota.scanned_s =
				min64(sum->quota.scanned_s ? sum->quota.scanned_s : INT64_MAX,
				      scan.taken_s);
			if (sum->quota.bytes.accuracy != USE_AT_LEAST) {
				sum->quota.bytes.accuracy =
					scan.is_partial ? USE_AT_LEAST : USE_SCANNED;
			}
		}
	}
	return bytes;
}

/* Few tools show one user another's use, so this is often a lower bound. */
static void add_up_members(struct team_sum *sum, const struct team *team)
{
	const char *user = user_name(sum);
	struct quota *quota = &sum->quota;
	struct words members = team->members, unseen = {0};

	if (!members.count) {
		members = (struct words){&user, 1};
		words_add(&unseen, sum->arena, "the others in the account");
	}
	for (size_t i = 0; i < members.count; i++) {
		int64_t bytes = bytes_reported(sum, team, members.items[i]);

		if (!known(bytes) &&
		    (members.count <= MAX_SCANNED_MEMBERS || text_equal(members.items[i], user))) {
			bytes = bytes_scanned(sum, members.items[i]);
		}
		if (known(bytes)) {
			quota->bytes.used = amount_add(max64(quota->bytes.used, 0), bytes);
		} else {
			words_add(&unseen, sum->arena, members.items[i]);
		}
	}
	if (unseen.count) {
		quota->bytes.accuracy = USE_AT_LEAST;
		quota->note = arena_printf(sum->arena, "No tool reports the usage of %s.",
					   words_phrase(sum->arena, unseen, "or"));
	}
}

struct quota team_storage(struct place_list places, const struct team *team, struct words *scans,
			  struct arena *arena)
{
	struct team_sum sum = {places,
			       arena,
			       {.basis = QUOTA_TEAM,
				.owner = team->name,
				.bytes = QUOTA_USAGE_UNKNOWN,
				.files = QUOTA_USAGE_UNKNOWN},
			       scans};

	sum.quota.bytes.soft = limit_of(team->storage_bytes, "the team");
	sum.quota.bytes.soft.advice = true;
	sum.quota.bytes.used = bytes_reported(&sum, team, NULL);
	if (!known(sum.quota.bytes.used)) {
		add_up_members(&sum, team);
	}
	return sum.quota;
}
