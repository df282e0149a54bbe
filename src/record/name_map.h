/*
 * The words of a recording, and their pseudonyms. These are numbered in order of use, so
 * they reveal nothing of the word.
 */
#ifndef BERTH_RECORD_NAME_MAP_H
#define BERTH_RECORD_NAME_MAP_H

#include "base/map.h"
#include "record/contents.h"

/* A run of letters and digits, or an IP address. Case does not count. */
struct term {
	const char *text;
	size_t serial;	/* in the order of first sight */
	enum role role; /* the last of its private ones */
	bool is_public; /* it is also one of the cluster's own words */
	bool is_number; /* perhaps with a unit */
	bool is_pseudonym;
	const char *pseudonym;
};

struct name_map {
	struct arena arena;
	struct map terms;
	size_t issued[ROLE_COUNT], issued_numbers;
};

/* Moves *CURSOR to the next word before END, and gives its length; 0 if there is none. */
size_t word_find(const char **cursor, const char *end);
/* NULL for a word that identifies no one: a letter, a short number, "none" and the like. */
struct term *name_map_enter(struct name_map *name_map, const char *word, size_t length);
/* The term of the next word that has one, or NULL. Moves *CURSOR past it. */
struct term *name_map_next(struct name_map *name_map, const char **cursor, const char *end);
/* A visitor that notes the role of each word. */
struct visitor name_map_learner(struct name_map *name_map);

const char *name_map_pseudonym(struct name_map *name_map, struct term *term);
/* TEXT, with a pseudonym for each word whose role is MIN_ROLE or later. NULL stays NULL. */
const char *name_map_rename(struct name_map *name_map, const char *text, enum role min_role);

#endif
