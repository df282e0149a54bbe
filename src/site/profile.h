/* What no scheduler can tell about a site. */
#ifndef BERTH_SITE_PROFILE_H
#define BERTH_SITE_PROFILE_H

#include "base/error.h"
#include "site/places.h"

#include <stdint.h>

/* People who share a budget that the scheduler may know nothing of. */
struct team {
	const char *name;
	struct words members;  /* empty if no team is set up */
	int64_t storage_bytes; /* what they are asked to stay under together, or UNKNOWN */
};

struct profile {
	struct site_storage storage;
	struct team team;
};

/* Loads the built-in profile, then the file SITE if it is not NULL, for the user of this name. */
bool profile_load(struct profile *profile, struct arena *arena, const char *site, const char *user,
		  struct error *err);

#endif
