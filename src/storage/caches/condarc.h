/* The lists of directories in ~/.condarc, edited as text so that the rest stays as it is. */
#ifndef BERTH_STORAGE_CACHES_CONDARC_H
#define BERTH_STORAGE_CACHES_CONDARC_H

#include "base/error.h"
#include "base/words.h"

/* The first directory under KEY, or NULL, into *FIRST. False if TEXT is not YAML. */
bool condarc_first(struct arena *arena, const char *text, const char *key, const char **first,
		   struct error *err);
/* Adds marked lines to LINES, which put DIRECTORY first under KEY. */
bool condarc_put_first(struct arena *arena, struct words *lines, const char *key,
		       const char *directory, struct error *err);

#endif
