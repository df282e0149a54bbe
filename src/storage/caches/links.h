/* The symbolic links that keep a cache's old paths working. */
#ifndef BERTH_STORAGE_CACHES_LINKS_H
#define BERTH_STORAGE_CACHES_LINKS_H

#include "base/arena.h"

#include <stdbool.h>

struct link {
	const char *path, *target;
};

/* What the link at PATH says, or NULL if it is none. */
const char *link_read(struct arena *arena, const char *path);
/* Whether PATH is a link straight to PLACE, which need not exist. */
bool link_leads_to(const char *path, const char *place);
/* Returns 0 or an errno. Where a disk is full, it tries the shorter ways to say TARGET. */
int link_make(const char *path, const char *target);
/* Has a link and what it stands for trade names, at one stroke if it can. Returns 0 or an errno. */
int link_exchange(const char *path, const char *other);
/* Ends an exchange that was killed, one way or the other. */
void link_finish_exchange(const char *path, const char *other);

#endif
