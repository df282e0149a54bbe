/* Host lists such as "cn[01-04,07],gpu1". Only hostlist_expand costs more for a longer one. */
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
/* Each host of LIST, whose count the caller has found to be known and small enough. */
struct words hostlist_expand(struct arena *arena, const char *list);
/* The first of those alone. */
const char *hostlist_first(struct arena *arena, const char *list);
/* Folds runs of HOSTS, in the order given, into one list. */
const char *hostlist_fold(struct arena *arena, struct words hosts);

#endif
