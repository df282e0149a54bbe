/* How each tone looks. Reading a theme needs no terminal. */
#ifndef BERTH_UI_THEME_H
#define BERTH_UI_THEME_H

#include "base/error.h"
#include "base/table.h"
#include "base/units.h"
#include "base/words.h"

enum { DEFAULT_COLOUR = -1, MAX_STYLE_CHOICES = 4 };

enum emphasis { EMPHASIS_BOLD = 1, EMPHASIS_DIM = 2, EMPHASIS_REVERSE = 4, EMPHASIS_UNDERLINE = 8 };

struct style {
	int foreground, background; /* 0 to 255, or DEFAULT_COLOUR */
	unsigned emphasis;
};

struct theme {
	struct label name;
	struct style styles[TONE_COUNT][MAX_STYLE_CHOICES];
	size_t counts[TONE_COUNT];
};

/* The built-in themes, then the user's. */
struct words theme_names(struct arena *arena);
/* The name that wins: ASKED, the environment's, or CONFIGURED. Either may be NULL. */
const char *theme_choose(const char *asked, const char *configured);
/* NAME is one of those, or a file's path. */
bool theme_load(struct theme *theme, const char *name, struct error *err);
/* The first of the tone's styles that a terminal of so many COLOURS can show. */
struct style theme_style(const struct theme *theme, enum tone tone, int colours);

#endif
