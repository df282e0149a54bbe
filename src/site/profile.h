/* What no scheduler can tell about a site. */
#ifndef BERTH_SITE_PROFILE_H
#define BERTH_SITE_PROFILE_H

#include "base/error.h"
#include "base/words.h"

struct site_place {
	const char *name;
	struct words paths; /* to try in order, with ~ and variables filled in */
};

struct profile {
	struct site_place *places;
	size_t place_count;
};

/* Loads the built-in profile for the user of this name. */
bool profile_load(struct profile *profile, struct arena *arena, const char *user,
		  struct error *err);

#endif
