/* What fills a directory: a tree that grows while a child walks the disk. */
#ifndef BERTH_STORAGE_SCAN_H
#define BERTH_STORAGE_SCAN_H

#include "base/table.h"
#include "session/cluster.h"

struct scan_entry {
	const char *name;  /* NULL for the files too small to list */
	const char *label; /* what kind of cache it is, or NULL */
	bool is_directory, in_cache;
	int64_t bytes, files;
	int64_t cache_bytes; /* in caches that berth can move */
	struct scan_entry *parent, *others;
	struct scan_entry **children;
	size_t child_count;
};

enum scan_state { SCAN_RUNNING, SCAN_DONE, SCAN_STOPPED, SCAN_FAILED };

struct scan {
	struct arena arena;
	const char *path;
	enum scan_state state;
	struct error error; /* if it failed */
	struct scan_entry top;
	int64_t unreadable;

	struct scan_entry *current;
	struct child *child;
	struct buf pending;
};

/* Whether the cluster's disks and login node are this machine's, so that they can be looked at. */
bool disks_are_here(const struct cluster *cluster);

/* Signals must be being caught. */
struct scan *scan_start(const char *path);
/* The child_sink for what the walk prints. Its context is the scan. */
bool scan_take(void *context, const char *bytes, size_t length);
/* Call after each children_wait. True once, when it has just ended by itself. */
bool scan_advance(struct scan *scan);
/* What was counted so far stays. */
void scan_stop(struct scan *scan);
void scan_free(struct scan *scan);

/* Whether everything has been counted. */
bool scan_is_whole(const struct scan *scan);
/* "9.1G in 84,211 files", with how far it can be trusted. */
const char *scan_describe(const struct scan *scan, const struct scan_entry *entry,
			  struct arena *arena);
const char *scan_path(const struct scan *scan, const struct scan_entry *entry, struct arena *arena);

struct scan_rows {
	const struct scan_entry *directory;
	bool by_files;
};

/* Sorts the directory's entries, the largest first. */
void scan_sort(const struct scan_rows *rows);
struct table scan_table(const struct scan_rows *rows);

/* walk.c: adds up a directory tree, in a child. What it prints can be shown before it has ended. */

/* A record is one of these letters, "BYTES FILES TEXT", and a NUL. */
enum walk_record {
	WALK_ENTER = 'D', /* a directory; the first is the top */
	WALK_LEAVE = 'U',
	WALK_FILE = 'F',
	WALK_OTHERS = 'S', /* files that are not listed one by one */
	WALK_UNREADABLE = 'E',
	WALK_CACHE = 'C', /* the directory just entered is a cache that berth can move */
	WALK_LABEL = 'L', /* or is something else worth naming */
};

/* Stays on PATH's filesystem, follows no link below it, and counts a hard link once. */
int walk_main(const char *path);

#endif
