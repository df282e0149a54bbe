/* Where each cache is, and how large. */
#ifndef BERTH_STORAGE_CACHES_SIZES_H
#define BERTH_STORAGE_CACHES_SIZES_H

#include "storage/caches/setup.h"
#include "storage/scan.h"

/* Scans PATH to its end. */
typedef struct scan *cache_scanner(const char *path);

struct cache_row {
	const struct cache_kind *kind;
	const char *path, *shown;
	bool in_home, in_use, exists;
	int64_t bytes, files; /* UNKNOWN unless all of it was counted */
};

struct cache_rows {
	struct cache_row *items;
	size_t count;
	int64_t freed_bytes;  /* in home, if the caches were moved */
	int64_t shared_bytes; /* that would stay, as hard links in environments */
	cache_scanner *scan;
};

/* Where each tool writes now, and what it has left in its default directories. */
struct cache_rows caches_measure(const struct cache_setup *setup, cache_scanner *scan);
struct table caches_table(const struct cache_rows *rows);

#endif
