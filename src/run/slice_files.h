/*
 * Slices of accounting in the cache's private directory. A file never changes, and its name says
 * what it holds, so instances need no lock. Nothing here is ever fatal: without a file, berth asks.
 */
#ifndef BERTH_RUN_SLICE_FILES_H
#define BERTH_RUN_SLICE_FILES_H

#include "run/cache.h"

struct slice_name {
	uint64_t scope;		    /* a hash of the cluster, and of whose jobs they are */
	int64_t first_day, end_day; /* since 1970, in UTC; the second is left out, or is NO_END */
	int64_t taken_ms;
};

/* The slices of SCOPE that are on disk. */
struct slice_name *slice_files_list(const struct cache *cache, uint64_t scope, size_t *count,
				    struct arena *arena);
/* NULL if the file is gone or damaged. */
struct snapshot *slice_files_load(const struct cache *cache, struct slice_name name);
/* Also removes files, the oldest first, to keep within 128 MiB and 30 days. */
void slice_files_save(const struct cache *cache, struct slice_name name,
		      const struct job_list *jobs);
void slice_files_remove(const struct cache *cache, struct slice_name name);

#endif
