/* Small string tests, and other people's text made safe for a terminal, a shell, CSV or JSON. */
#ifndef BERTH_BASE_TEXT_H
#define BERTH_BASE_TEXT_H

#include "base/buf.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ASCII_ALNUM "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_equal_nocase(const char *a, const char *b);
/* What follows PREFIX in TEXT, or NULL if TEXT is NULL or does not start with it. */
const char *text_after(const char *text, const char *prefix);
const char *text_after_nocase(const char *text, const char *prefix);
/* False if TEXT is NULL. */
bool text_contains_nocase(const char *text, const char *part);
/* Whether WORD, which may be NULL, is one of the blank-separated words of LIST. */
bool text_listed(const char *list, const char *word);
/* Whether a part of TEXT fits the extended regular expression; FLAGS are regcomp's. */
bool text_matches(const char *text, const char *pattern, int flags);
/* As memmem, for a MARK that is not empty. It is quick if that holds a newline. */
char *text_find_mark(const char *bytes, size_t length, const char *mark);
/* The value of NAME in ENVIRONMENT, which ends in NULL and may be NULL; or NULL. */
const char *text_variable(char *const *environment, const char *name);
/* TEXT, unless it is NULL or empty. */
const char *text_or(const char *text, const char *fallback);
/* Cuts blanks and line ends off both ends, in place. */
char *text_trim(char *text);
/* Whether NAME is safe as a file's name: up to 64 letters, digits, '.', '_' and '-'. */
bool text_is_safe_name(const char *name);
/* Orders as people do: node2 before node10. NULL comes first. */
int text_compare_natural(const char *a, const char *b);

/* The first of the COUNT ITEMS whose MEMBER is TEXT, or NULL. */
#define FIND_BY(items, count, member, text) FIND_WITH(text_equal, items, count, member, text)
#define FIND_WITH(equal, items, count, member, text) \
	((__typeof__(&*(items)))text_find_member(items, count, sizeof *(items), \
						 offsetof(__typeof__(*(items)), member), text, \
						 equal))
void *text_find_member(const void *items, size_t count, size_t size, size_t offset,
		       const char *text, bool (*equal)(const char *, const char *));

/* Whether the terminal takes UTF-8. Where it does not, text_clean gives ASCII alone. */
void text_set_unicode(bool unicode);
bool text_is_unicode(void);

/* Decodes one character and moves past it. An invalid byte gives -1 and is passed. */
int32_t text_decode(const char **cursor);
/* Whether it is printable ASCII, which is clean, and as wide as it is long. */
bool text_is_plain(const char *text);
/* Whether TEXT, which may be NULL, has an ASCII control character that is not in ALLOWED. */
bool text_has_control(const char *text, const char *allowed);
/* Appends RAW with controls, invalid bytes and direction overrides spelt out, as \n or \x1b. */
void text_clean(struct buf *out, const char *raw);
/* Appends RAW with each invalid byte replaced by U+FFFD. */
void text_make_valid(struct buf *out, const char *raw);
/* Appends WORD so that a POSIX shell reads it back as one word. */
void text_quote_shell(struct buf *out, const char *word);
/* Appends TEXT, which may be NULL, as a field of CSV that no spreadsheet takes for a formula. */
void text_quote_csv(struct buf *out, const char *text);

/* The rest take clean text, and measure it in terminal columns. */
int text_width(const char *text);
/* The length in bytes of the longest start of TEXT that fits COLUMNS. */
size_t text_prefix(const char *text, int columns);
/* Appends TEXT, cut with an ellipsis if it is wider than COLUMNS. */
void text_fit(struct buf *out, const char *text, int columns);
/* Puts the next line of at most COLUMNS into LINE and moves past it. False at the end. */
bool text_wrap(const char **cursor, int columns, struct buf *line);
/* The same, but it keeps the items of a list whole where it can. */
bool text_wrap_list(const char **cursor, int columns, struct buf *line);

#endif
