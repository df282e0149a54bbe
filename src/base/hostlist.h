/* Host lists such as "cn[01-04,07],gpu1". Nothing here expands one, so size costs nothing. */
#ifndef BERTH_BASE_HOSTLIST_H
#define BERTH_BASE_HOSTLIST_H

#include "base/arena.h"
#include "base/words.h"

#include <stdbool.h>
#include <stdint.h>

/* False also if LIST is NULL or malformed. */
bool hostlist_contains(const char *list, const char *host);
/* How many hosts LIST names, repeats included; UNKNOWN if it is malformed. */
int64_t hostlist_count(const char *list);
/* Folds runs of HOSTS, in the order given, into one list. */
const char *hostlist_fold(struct arena *arena, struct words hosts);

#endif
