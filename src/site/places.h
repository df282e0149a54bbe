/* The part of a profile that is about disks. */
#ifndef BERTH_SITE_PLACES_H
#define BERTH_SITE_PLACES_H

#include "base/words.h"

struct document;

/* The keys at the top of a profile that site_storage_read takes. */
#define SITE_STORAGE_KEYS "storage"

struct site_place {
	const char *name;
	struct words paths; /* to try in order, with ~ and variables filled in */
};

struct site_storage {
	struct site_place *places;
	size_t place_count;
};

/* Lays one more profile over STORAGE: a place replaces an earlier one of its name. */
void site_storage_read(struct site_storage *storage, struct document *doc, const char *user);
/* Adds to COMMANDS each one that STORAGE would have berth run, as a line for a shell. */
void site_storage_commands(const struct site_storage *storage, struct arena *arena,
			   struct words *commands);
/* A text that differs whenever reading PLACE could give another answer. */
const char *site_place_identity(const struct site_place *place, struct arena *arena);

#endif
