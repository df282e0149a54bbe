/*
 * What the fuzz targets share. A target is a family of parsers, and an input's first line names
 * the one that gets the rest, so that a saved input keeps its meaning as the family grows.
 */
#ifndef BERTH_TESTS_FUZZ_FUZZ_H
#define BERTH_TESTS_FUZZ_FUZZ_H

#include "advice/advice.h"
#include "base/table.h"
#include "session/cluster.h"

struct input {
	const char *text; /* ends in NUL, may hold others, and has no room to spare */
	size_t length;
	struct arena *arena; /* freed after each input */
	const void *subject; /* the parser's */
};

typedef void parser(const struct input *input);

/* Each target has this, and calls fuzz_add in it. */
void fuzz_set_up(void);
void fuzz_add(const char *name, parser *parse, const void *subject);
/* Lasts as long as the program. */
extern struct arena fuzz_arena;

#define require(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* Puts INPUT in the file NAME under the target's own home directory, and gives its path. */
const char *fuzz_write(const struct input *input, const char *name);
/* Aborts unless TEXT is safe to show on a terminal. */
void require_clean(const char *text);
/* Lays out TABLE's first rows, each cell of which must be clean. */
void fuzz_show_table(struct table table);

/*
 * Calls ADD for each recording that tests/fuzz/run has laid out, and for each adapter, by its
 * name, with no facts at all.
 */
void scenes_open(void (*add)(const char *name, struct cluster *cluster));
/* Works out what the commands and screens would show of CLUSTER. */
void scene_show(const struct cluster *cluster, struct arena *arena);
/* Checks, fixes and edits a script. */
void scene_check(const struct checker *checker, const char *text, size_t length);

#endif
