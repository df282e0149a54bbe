/* HTCondor's two syntaxes for a job's arguments: bare words, or all within double quotes. */
#include "adapter/condor/submit/submit.h"
#include "base/buf.h"

#include <string.h>

#define BLANKS " \t\r\n"

static bool split_bare(const char *text, struct words *words, struct arena *arena,
		       struct error *err)
{
	*words = words_split(arena, replace_one(text, "\\\"", "\"", arena), BLANKS);
	return !strchr(replace_one(text, "\\\"", "", arena), '"') ||
	       error_set(err, "double quotes do not group words here, as they do in a shell");
}

/* Either kind of quote stands for itself when it is doubled. */
static bool split_quoted(const char *at, struct words *words, struct arena *arena,
			 struct error *err)
{
	struct buf word = {0};
	bool in_word = false, in_quotes = false;

	for (;; at++) {
		bool ends = !*at || (*at == '"' && at[1] != '"');

		if (ends || (!in_quotes && strchr(BLANKS, *at))) {
			if (in_word) {
				words_add(words, arena, buf_finish(&word, arena));
			}
			in_word = false;
			if (ends) {
				break;
			}
			continue;
		}
		in_word = true;
		if (*at == '\'' && !(in_quotes && at[1] == '\'')) {
			in_quotes = !in_quotes;
		} else {
			at += *at == '"' || *at == '\'';
			buf_add_char(&word, *at);
		}
	}
	if (!*at || at[1]) {
		return error_set(err, *at ? "text follows the closing double quote; within the "
					    "quotes, write each as two"
					  : "the double quote is never closed");
	}
	return !in_quotes || error_set(err, "a single quote is never closed");
}

bool submit_split_arguments(const char *text, struct words *words, struct arena *arena,
			    struct error *err)
{
	*words = (struct words){0};
	return *text == '"' ? split_quoted(text + 1, words, arena, err)
			    : split_bare(text, words, arena, err);
}

const char *submit_quote_argument(const char *word, struct arena *arena)
{
	static const char *const doubled[][2] = {{"\"", "\"\""}, {"'", "''"}};
	const char *quote = !*word || strpbrk(word, BLANKS "'") ? "'" : "";

	return arena_printf(arena, "%s%s%s", quote, replace_each(word, doubled, 2, arena), quote);
}
