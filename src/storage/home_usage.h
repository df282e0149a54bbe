/* What was last counted of home, kept in the cache for the screens that cannot wait for a scan. */
#ifndef BERTH_STORAGE_HOME_USAGE_H
#define BERTH_STORAGE_HOME_USAGE_H

#include "storage/scan.h"

enum tally_of { TALLY_HOME, TALLY_CACHES };

struct disk_tally {
	int64_t bytes, files, age_s;
};

/* All UNKNOWN if there is none from the last day. */
struct disk_tally tally_recall(const struct cluster *cluster, enum tally_of what);
/* UNKNOWN bytes forget what was known. */
void tally_keep(const struct cluster *cluster, enum tally_of what, int64_t bytes, int64_t files);
/* Keeps both, if SCAN is of home and went to its end. */
void tally_keep_scan(const struct cluster *cluster, const struct scan *scan);

#endif
