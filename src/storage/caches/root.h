/* The directory on scratch that the caches go to. */
#ifndef BERTH_STORAGE_CACHES_ROOT_H
#define BERTH_STORAGE_CACHES_ROOT_H

#include "site/places.h"
#include "storage/caches/setup.h"

/*
 * ASKED, which may be NULL; else the one in use, the site's, or scratch. It is absolute, with no
 * last slash; NULL if there is none. OTHERS, if not NULL, gets the user's other scratch
 * directories.
 */
const char *cache_root_choose(const struct cache_setup *setup, const struct site_storage *storage,
			      const char *asked, struct words *others);
/* Whether ROOT is outside home, and exists or could be made. */
bool cache_root_check(const struct cache_setup *setup, const char *root, struct error *err);

#endif
