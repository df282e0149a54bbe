#include "storage/scan.h"

#include "base/amount.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"
#include "storage/caches/kinds.h"

#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MAX_LISTED = 500000, /* past that, whole directories count among the others */
	SMALL_FILES_LISTED = 30,
	PROGRESS_MS = 200,
	IO_WHO_PROCESS = 1,
	IO_LOWEST = 2 << 13 | 7, /* of the best-effort class; the idle one can starve */
};

struct tree_walk {
	struct arena arena;
	struct map caches; /* kinds, by real path */
	struct map linked; /* the files with several names that have been counted */
	int64_t other_bytes, other_files, listed, reported_ms;
};

static void put_record(enum walk_record record, int64_t bytes, int64_t files, const char *text)
{
	printf("%c%" PRId64 " %" PRId64 " %s%c", record, bytes, files, text, '\0');
}

static void put_others(struct tree_walk *walk)
{
	if (walk->other_files) {
		put_record(WALK_OTHERS, walk->other_bytes, walk->other_files, "");
	}
	walk->other_bytes = walk->other_files = 0;
}

static void find_caches(struct tree_walk *walk)
{
	for (const struct cache_kind *kind = cache_kinds; kind->name; kind++) {
		struct words paths = cache_usual_paths(kind, &walk->arena);
		char real[PATH_MAX];

		for (size_t i = 0; i < paths.count; i++) {
			if (realpath(paths.items[i], real)) {
				map_enter(&walk->caches, &walk->arena, real)->value = (void *)kind;
			}
		}
	}
}

static void put_directory(struct tree_walk *walk, FTSENT *entry, int64_t bytes)
{
	const struct cache_kind *kind = map_find(&walk->caches, entry->fts_path);

	put_others(walk);
	put_record(WALK_ENTER, bytes, 1, entry->fts_name);
	entry->fts_pointer = walk; /* marks it as listed */
	if (kind) {
		put_record(kind->stays ? WALK_LABEL : WALK_CACHE, 0, 0, kind->name);
	} else if (text_equal(entry->fts_name, ".cache") ||
		   text_equal(entry->fts_name, "__pycache__")) {
		put_record(WALK_LABEL, 0, 0, "cache");
	}
}

static bool was_counted(struct tree_walk *walk, const struct stat *status)
{
	return !S_ISDIR(status->st_mode) && status->st_nlink > 1 &&
	       !map_add(&walk->linked, &walk->arena,
			label_printf("%jx", (uintmax_t)status->st_ino).text);
}

/* A quota counts blocks, not lengths. */
static void count(struct tree_walk *walk, FTSENT *entry)
{
	int64_t bytes = (int64_t)entry->fts_statp->st_blocks * 512;
	bool has_room = walk->listed < MAX_LISTED;

	if (has_room && entry->fts_info == FTS_D) {
		walk->listed++;
		put_directory(walk, entry, bytes);
	} else if (has_room &&
		   (bytes >= MIB || entry->fts_parent->fts_number++ < SMALL_FILES_LISTED)) {
		walk->listed++;
		put_record(WALK_FILE, bytes, 1, entry->fts_name);
	} else {
		walk->other_bytes += bytes;
		walk->other_files++;
	}
}

static void visit(struct tree_walk *walk, FTSENT *entry)
{
	int info = entry->fts_info;
	bool failed = info == FTS_DNR || info == FTS_ERR || info == FTS_NS;

	if (failed && entry->fts_errno != ENOENT) {
		put_record(WALK_UNREADABLE, 0, 0, entry->fts_path);
	}
	if ((failed || info == FTS_DP) && entry->fts_pointer) {
		put_others(walk);
		put_record(WALK_LEAVE, 0, 0, "");
	} else if (!failed && info != FTS_DP && !was_counted(walk, entry->fts_statp)) {
		count(walk, entry);
	}
	if (clock_steady_ms() - walk->reported_ms >= PROGRESS_MS) {
		put_others(walk);
		fflush(stdout);
		walk->reported_ms = clock_steady_ms();
	}
}

int walk_main(const char *path)
{
	static char buffer[1 << 16];
	char real[PATH_MAX];
	struct tree_walk walk = {0};
	FTS *tree = realpath(path, real) && chdir(real) == 0 && access(real, R_OK) == 0
			    ? fts_open((char *[]){real, NULL}, FTS_PHYSICAL | FTS_XDEV, NULL)
			    : NULL;

	if (!tree) {
		fprintf(stderr, "%s\n", strerror(errno));
		return 1;
	}
	setpriority(PRIO_PROCESS, 0, 19);
	syscall(SYS_ioprio_set, IO_WHO_PROCESS, 0, IO_LOWEST);
	setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
	find_caches(&walk);
	for (FTSENT *entry; !ferror(stdout) && (entry = fts_read(tree));) {
		visit(&walk, entry);
	}
	fts_close(tree);
	arena_fini(&walk.arena);
	return fflush(stdout) != 0;
}
