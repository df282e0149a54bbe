/* Brings moved caches back into home, to take no more room there than they did. */
#ifndef BERTH_STORAGE_CACHES_RESTORE_H
#define BERTH_STORAGE_CACHES_RESTORE_H

#include "base/map.h"
#include "storage/caches/move.h"

struct restore {
	const struct journal *journal;
	struct move *moves; /* the journal's, the other way round and the last first */
	size_t count;
	/* For a file on scratch, the one in home that was a hard link to it. */
	struct map hard_links;
	int64_t needed_bytes; /* in home */
};

/* Looks at the disk, and through all of HOME if it has to find hard links; changes nothing. */
struct restore restore_plan(const struct journal *journal, const char *home, struct arena *arena);
/* Whether the old paths lead to the moved files, whatever the start-up files say. */
bool restore_is_linked(const struct restore *restore);
/* Fails if the filesystem or a quota is known not to have the room. */
bool restore_check_room(const struct restore *restore, const char *home, struct error *err);
/* A cache that cannot come back keeps its links. */
bool restore_run(const struct restore *restore, struct move_totals *totals, struct error *err);

#endif
