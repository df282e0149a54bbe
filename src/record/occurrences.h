/* The places in a transcript where a word could be replaced by its pseudonym. */
#ifndef BERTH_RECORD_OCCURRENCES_H
#define BERTH_RECORD_OCCURRENCES_H

#include "base/buf.h"
#include "record/name_map.h"

struct occurrence {
	const char *start;
	size_t length;
	struct term *term; /* NULL for a command line, which is dropped */
	/* The same for the words of one column or key. It is a guess, used only to save replays. */
	uint64_t field;
	uint64_t group; /* a group is tried together */
	bool replaced;
};

struct occurrences {
	struct name_map *name_map;
	struct arena *arena;
	const char *text, *end;
	const char *token;
	/* A replay cannot show what the checker needs, so only clearly private words are replaced.
	 */
	bool is_opaque;
	struct occurrence *items; /* in the order of the text */
	size_t count;
};

/* Fills ITEMS. The transcript's heading lies from HEADING to BODY, and is left alone. */
void occurrences_find(struct occurrences *occurrences, const char *heading, const char *body);
/* Appends the text, with pseudonyms for the occurrences that are replaced. */
void occurrences_render(const struct occurrences *occurrences, struct buf *out);

#endif
