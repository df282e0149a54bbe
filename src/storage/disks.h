/* The user's storage: what the tools said, completed from the profile. */
#ifndef BERTH_STORAGE_DISKS_H
#define BERTH_STORAGE_DISKS_H

#include "storage/scan.h"

#define NO_SCRATCH_ADVICE \
	"No scratch directory was found. If you have one, set SCRATCH to its path."

struct place_list {
	struct place *items;
	size_t count;
	const struct cluster *cluster;
	bool shortens_home; /* its table writes ~ for the home directory, to save room */
	bool lacks_scratch; /* it was looked for, and there is none */
	struct words scans; /* the directories for which only a scan gives a figure */
};

/* An item for each quota, and one for each place not yet read; none for a place that is absent. */
struct place_list places_read(const struct cluster *cluster, struct arena *arena);
/* Those of its scans that are missing or old. */
struct words places_due_scans(struct place_list places, struct arena *arena);
/* Without the whole disks that stand behind a published limit, unless they are full. */
struct place_list places_without_disks(struct place_list places, struct arena *arena);
/* For each place, the one quota that would stop a write first. */
struct place_list places_fullest(struct place_list places, struct arena *arena);
/* The same of FIRST, which may be NULL, and those after it. For home it is a whole disk only if
 * that is full. */
const struct quota *place_binding(const struct cluster *cluster, const char *name,
				  const struct quota *first, struct arena *arena);
/* NULL if there is no such place, or it has not been read. */
const struct quota *places_find(struct place_list places, const char *name);
bool place_is_scratch(const struct place *place);
/* Where the user's caches would go in SCRATCH. */
const char *place_cache_root(const struct cluster *cluster, const struct quota *scratch,
			     struct arena *arena);
/* Whether SCRATCH is no more than a directory of HOME. Either may be NULL. */
bool place_is_in_home(const struct quota *scratch, const struct quota *home);
/*
 * What any TEAM keeps outside home, as far as PLACES show it: a lower bound or UNKNOWN if not all.
 * It adds to *SCANS, unless that is NULL, the directories that only a scan can measure.
 */
struct quota team_storage(struct place_list places, const struct team *team, struct words *scans,
			  struct arena *arena);
/* For a user with no team at a site that sets teams a limit, a sentence on their own share; else
 * NULL. */
const char *places_team_remark(struct place_list places, struct arena *arena);

/* Whether it is a whole filesystem, and not about to stop a write. */
bool quota_is_roomy_disk(const struct quota *quota);
enum tone quota_usage_tone(const struct quota_usage *usage);
/* "9.1G of 10G", or "9.1G, no limit"; a count of files if USAGE is QUOTA's of them. */
struct label quota_usage_describe(const struct quota *quota, const struct quota_usage *usage);
/* Whose figures they are, as "user alice", "group team1" or "whole filesystem". */
struct label quota_basis_words(const struct quota *quota);
/* A sentence on being over a limit, or NULL. */
const char *quota_alarm(const struct quota *quota, int64_t now_s, struct arena *arena);
/* A sentence on the age of the scan behind its figures, or NULL. */
const char *quota_scan_age(const struct quota *quota, int64_t now_s, struct arena *arena);
/* Sentences on how far the figures can be trusted, or NULL. */
const char *quota_notes(const struct quota *quota, struct arena *arena);
/* "6.2G of home is caches", if that is known and is much of it; else NULL. */
const char *caches_note(const struct cluster *cluster, const struct quota *home,
			struct arena *arena);

struct table places_table(const struct place_list *places);

#endif
