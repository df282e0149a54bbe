#include "ui/theme.h"

#include "base/amount.h"
#include "base/document.h"
#include "base/embedded.h"
#include "base/file.h"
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

		if (text_equal_nocase(word, "on") && i + 1 == words.count) {
			document_fail(doc, entry, "a background's colour must follow 'on'");
		} else if (emphasis >= 0) {
			style.emphasis |= 1U << emphasis;
		} else if (text_equal_nocase(word, "on")) {
			colour = &style.background;
		} else if (number >= 0 && *colour != DEFAULT_COLOUR) {
			document_fail(doc, entry,
				      "'%s' is a second colour; put 'on' before a background, and "
				      "alternatives in [ ]",
				      word);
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
	document_allow(doc, doc->root, "format styles");
	const struct entry *styles = document_require(doc, doc->root, "styles", ENTRY_MAP);

	document_allow(doc, styles, TONE_NAMES);
	for (size_t i = 0; styles && !doc->failed && i < styles->count; i++) {
		const struct entry *entry = &styles->items[i];
		int tone = index_of(doc->arena, TONE_NAMES, entry->key);
		bool is_list = entry->kind == ENTRY_LIST;
		size_t count = is_list ? entry->count : 1;

		if (tone < 0 || count < 1 || count > MAX_STYLE_CHOICES) {
			document_fail(doc, entry, "give from 1 to %d styles", MAX_STYLE_CHOICES);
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

static struct words own_files(struct arena *arena)
{
	return file_list_yaml(arena, file_user_path(arena, USER_CONFIG, "themes"));
}

struct words theme_names(struct arena *arena)
{
	struct words names = {0}, own = own_files(arena);

	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		if (text_after(file->path, "themes/")) {
			words_add(&names, arena, file_stem(arena, file->path));
		}
	}
	for (size_t i = 0; i < own.count; i++) {
		words_add_unique(&names, arena, file_stem(arena, own.items[i]));
	}
	return names;
}

static const struct embedded_file *find_built_in(struct arena *arena, const char *name)
{
	return embedded_find(arena_printf(arena, "themes/%s.yaml",
					  text_equal(name, "color-blind") ? "colour-blind" : name));
}

/* NULL if the user has no theme of that name. */
static const char *find_own(struct arena *arena, const char *name)
{
	struct words own = own_files(arena);

	for (size_t i = 0; i < own.count; i++) {
		if (text_equal(file_stem(arena, own.items[i]), name)) {
			return own.items[i];
		}
	}
	return strpbrk(name, "/.") ? name : NULL;
}

static const char *usual_name(void)
{
	/* Some terminals set this to "foreground;background". */
	const char *colours = getenv("COLORFGBG");
	const char *background = colours ? strrchr(colours, ';') : NULL;

	return text_equal(background, ";15") || text_equal(background, ";7") ? "light" : "dark";
}

const char *theme_choose(const char *asked, const char *configured)
{
	const char *by_environment =
		*text_or(getenv("NO_COLOR"), "") ? "mono" : getenv("BERTH_THEME");

	return text_or(asked, text_or(by_environment, text_or(configured, usual_name())));
}

bool theme_load(struct theme *theme, const char *name, struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};
	const struct embedded_file *built_in = find_built_in(&arena, name);
	const char *path = find_own(&arena, name);
	struct document doc;

	*theme = (struct theme){.name = label_printf("%s", name)};
	if (!built_in && !path) {
		return error_set(err,
				 "there is no theme '%s'; give %s, or the path of a .yaml file",
				 name, words_join(&arena, theme_names(&arena), ", "));
	}

	/* What the user's file leaves out stays as usual. */
	if (!built_in) {
		built_in = find_built_in(&arena, usual_name());
	}
	return document_parse(&doc, &arena, built_in->path, built_in->text, built_in->length,
			      THEME_FORMAT, err) &&
	       read_theme(theme, &doc) &&
	       (!path ||
		(document_read(&doc, &arena, path, THEME_FORMAT, err) && read_theme(theme, &doc)));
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
