/* What was last counted of home, kept in the cache for the screens that cannot wait for a scan. */
#ifndef BERTH_STORAGE_HOME_USAGE_H
#define BERTH_STORAGE_HOME_USAGE_H

#include "storage/scan.h"

enum home_usage_kind { HOME_USAGE_ALL, HOME_USAGE_CACHES };

struct home_usage {
	int64_t bytes, files, age_s;
};

/* All UNKNOWN if there is none from the last day. */
struct home_usage home_usage_load(const struct cluster *cluster, enum home_usage_kind what);
/* UNKNOWN bytes forget what was known. */
void home_usage_save(const struct cluster *cluster, enum home_usage_kind what, int64_t bytes,
		     int64_t files);
/* Keeps both, if SCAN is of home and went to its end. */
void home_usage_save_scan(const struct cluster *cluster, const struct scan *scan);

#endif
