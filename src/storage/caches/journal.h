/* What has been made and moved, kept on scratch since home may be full. */
#ifndef BERTH_STORAGE_CACHES_JOURNAL_H
#define BERTH_STORAGE_CACHES_JOURNAL_H

#include "storage/caches/move.h"

struct journal {
	struct words directories;
	struct move *moves;
	size_t move_count;
};

const char *journal_path(struct arena *arena, const char *root);
/* An empty one if ROOT holds none. */
bool journal_read(struct journal *journal, struct arena *arena, const char *root,
		  struct error *err);
bool journal_write(const struct journal *journal, struct arena *arena, const char *root,
		   struct error *err);
/* Joins MOVE to an earlier one between the same places, such as one that was cut short. */
void journal_add(struct journal *journal, struct arena *arena, const struct move *move);

#endif
