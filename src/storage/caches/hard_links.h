/*
 * conda and uv fill an environment with hard links into their caches. A move cuts those links, and
 * bringing the cache back as copies would hold each such file twice.
 */
#ifndef BERTH_STORAGE_CACHES_HARD_LINKS_H
#define BERTH_STORAGE_CACHES_HARD_LINKS_H

#include "base/map.h"
#include "storage/caches/journal.h"

/* From the path of a moved file to that of its other name in HOME. Contents are not compared. */
struct map hard_links_find(const struct journal *journal, const char *home, struct arena *arena);

#endif
