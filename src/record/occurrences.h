/* The places in a transcript where a word could give way to its stand-in. */
#ifndef BERTH_RECORD_OCCURRENCES_H
#define BERTH_RECORD_OCCURRENCES_H

#include "base/buf.h"
#include "record/name_map.h"

struct spot {
	const char *start;
	size_t length;
	struct term *term; /* NULL for a command line, which is dropped */
	/* Alike for the words of one column or key: a guess, which only saves trials. */
	uint64_t field;
	uint64_t batch; /* those of one batch are tried together */
	bool replaced;
};

struct spots {
	struct name_map *name_map;
	struct arena *arena;
	const char *text, *end;
	const char *token;
	/* No trial can tell what rules need of it, so only the plainly private goes. */
	bool is_opaque;
	struct spot *items; /* in the order of the text */
	size_t count;
};

/* Fills ITEMS. The transcript's heading lies from HEADING to BODY, and is left alone. */
void spots_find(struct spots *spots, const char *heading, const char *body);
/* Appends the text, with a stand-in at each spot that is replaced. */
void spots_render(const struct spots *spots, struct buf *out);

#endif
