#include "ui/theme.h"

#include "base/amount.h"
#include "base/document.h"
#include "base/embedded.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { THEME_FORMAT = 1 };

#define TONE_NAMES "plain muted strong accent good warning bad border cursor badge"
#define COLOUR_NAMES "black red green yellow blue magenta cyan white"
#define EMPHASIS_NAMES "bold dim reverse underline"

static int index_of(struct arena *arena, const char *names, const char *word)
{
	struct words words = words_split(arena, names, " ");

	for (size_t i = 0; i < words.count; i++) {
		if (text_equal_nocase(words.items[i], word)) {
			return (int)i;
		}
	}
	return -1;
}

/* As "bold 16 on 75". */
static struct style read_style(struct document *doc, const struct entry *entry)
{
	struct words words = words_split(doc->arena, entry->text, " \t");
	struct style style = {DEFAULT_COLOUR, DEFAULT_COLOUR, 0};
	int *colour = &style.foreground;

	if (!words.count) {
		document_fail(doc, entry,
			      "a style is missing here; write one like 'bold 16 on 75' ('#' starts "
			      "a comment)");
	}
	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i];
		int emphasis = index_of(doc->arena, EMPHASIS_NAMES, word);
		int named = index_of(doc->arena, COLOUR_NAMES, word);
		int64_t number = named >= 0 ? named : amount_parse(word);

		if (emphasis >= 0) {
			style.emphasis |= 1U << emphasis;
		} else if (text_equal_nocase(word, "on")) {
			colour = &style.background;
		} else if (number >= 0 && number <= 255) {
			*colour = (int)number;
		} else if (!text_equal_nocase(word, "default")) {
			document_fail(doc, entry,
				      "'%s' is not a colour (0 to 255, " COLOUR_NAMES
				      ") or one of: " EMPHASIS_NAMES,
				      word);
		}
	}
	return style;
}

static bool read_theme(struct theme *theme, struct document *doc)
{
	const struct entry *styles;

	document_allow(doc, doc->root, "format styles");
	styles = document_require(doc, doc->root, "styles", ENTRY_MAP);
	document_allow(doc, styles, TONE_NAMES);
	for (size_t i = 0; styles && !doc->failed && i < styles->count; i++) {
		const struct entry *entry = &styles->items[i];
		int tone = index_of(doc->arena, TONE_NAMES, entry->key);
		bool is_list = entry->kind == ENTRY_LIST;
		size_t count = is_list ? entry->count : 1;

		if (tone < 0 || count < 1 || count > MOST_ALTERNATIVES) {
			document_fail(doc, entry, "give from 1 to %d styles", MOST_ALTERNATIVES);
			break;
		}
		theme->counts[tone] = count;
		for (size_t j = 0; j < count; j++) {
			theme->styles[tone][j] =
				read_style(doc, is_list ? &entry->items[j] : entry);
		}
	}
	return !doc->failed;
}

static bool load_built_in(struct theme *theme, const char *name, struct arena *arena,
			  struct error *err)
{
	const struct embedded_file *file =
		embedded_find(arena_printf(arena, "themes/%s.yaml", name));
	struct words names = {0};
	struct document doc;

	if (file) {
		return document_parse(&doc, arena, file->path, file->text, file->length,
				      THEME_FORMAT, err) &&
		       read_theme(theme, &doc);
	}
	for (file = embedded_files; file->path; file++) {
		const char *base = text_after(file->path, "themes/");

		if (base) {
			words_add(&names, arena, arena_strndup(arena, base, strcspn(base, ".")));
		}
	}
	return error_set(err, "there is no theme '%s'; give %s, or the path of a .yaml file", name,
			 words_join(arena, names, ", "));
}

static const char *usual_name(void)
{
	const char *colours =
		getenv("COLORFGBG"); /* "foreground;background", from some terminals */
	const char *background = colours ? strrchr(colours, ';') : NULL;

	return text_equal(background, ";15") || text_equal(background, ";7") ? "light" : "dark";
}

bool theme_load(struct theme *theme, const char *name, struct error *err)
{
	struct arena arena = {0};
	struct document doc;
	bool ok;

	if (!name) {
		name = *text_or(getenv("NO_COLOR"), "")
			       ? "mono"
			       : text_or(getenv("BERTH_THEME"), usual_name());
	}
	if (strchr(name, '/') || strchr(name, '.')) { /* what a file leaves out stays as usual */
		ok = load_built_in(theme, usual_name(), &arena, err) &&
		     document_read(&doc, &arena, name, THEME_FORMAT, err) &&
		     read_theme(theme, &doc);
	} else {
		ok = load_built_in(theme, name, &arena, err);
	}
	arena_fini(&arena);
	return ok;
}

struct style theme_style(const struct theme *theme, enum tone tone, int colours)
{
	struct style style = {DEFAULT_COLOUR, DEFAULT_COLOUR, 0};

	for (size_t i = 0; i < theme->counts[tone]; i++) {
		style = theme->styles[tone][i];
		if (style.foreground < colours && style.background < colours) {
			return style;
		}
	}
	style.emphasis |= style.background == DEFAULT_COLOUR ? 0 : EMPHASIS_REVERSE;
	style.foreground = style.background = DEFAULT_COLOUR;
	return style;
}
