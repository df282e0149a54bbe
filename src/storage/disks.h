/* The user's storage: what the tools said, completed from the profile. */
#ifndef BERTH_STORAGE_DISKS_H
#define BERTH_STORAGE_DISKS_H

#include "storage/scan.h"

struct place_list {
	struct place *items;
	size_t count;
};

/* An item for each quota, and one for each place not yet read; none for a place that is absent. */
struct place_list places_read(const struct cluster *cluster, struct arena *arena);
/* Of those, for each place the one that would stop a write first. */
struct place_list places_fullest(struct place_list places, struct arena *arena);
/* NULL if there is no such place, or it has not been read. */
const struct quota *places_find(struct place_list places, const char *name);
/* Whether SCRATCH is no more than a directory of HOME. Either may be NULL. */
bool place_is_in_home(const struct quota *scratch, const struct quota *home);
/* What any TEAM keeps outside home, as far as PLACES show it: a lower bound or UNKNOWN if not all.
 */
struct quota team_storage(const struct cluster *cluster, struct place_list places,
			  const struct team *team, struct arena *arena);

enum tone quota_usage_tone(const struct quota_usage *usage);
/* "9.1G of 10G", or "9.1G, no limit"; a count of files if USAGE is QUOTA's of them. */
struct label quota_usage_describe(const struct quota *quota, const struct quota_usage *usage);
/* Whose figures they are, as "user alice", "group team1" or "whole filesystem". */
struct label quota_basis_words(const struct quota *quota);
/* A sentence on being over a limit, or NULL. */
const char *quota_alarm(const struct quota *quota, int64_t now_s, struct arena *arena);
/* Sentences on how far the figures can be trusted, or NULL. */
const char *quota_notes(const struct quota *quota, struct arena *arena);
/* "6.2G of home is caches", if that is known and is much of it; else NULL. */
const char *caches_note(const struct cluster *cluster, const struct quota *home,
			struct arena *arena);

struct table places_table(const struct place_list *places);

#endif
