#include "base/words.h"

#include "base/amount.h"
#include "base/buf.h"
#include "base/map.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_TYPO = 64 };

void words_add(struct words *words, struct arena *arena, const char *word)
{
	*ARENA_PUSH(arena, words->items, words->count) = word;
}

void words_add_if_set(struct words *words, struct arena *arena, const char *word)
{
	if (word) {
		words_add(words, arena, word);
	}
}

void words_add_unique(struct words *words, struct arena *arena, const char *word)
{
	if (!words_contain(*words, word)) {
		words_add(words, arena, word);
	}
}

void words_add_all(struct words *words, struct arena *arena, struct words more)
{
	ARENA_APPEND(arena, words->items, words->count, more.items, more.count);
}

void words_merge(struct words *words, struct arena *arena, struct words more)
{
	for (size_t i = 0; i < more.count; i++) {
		words_add_unique(words, arena, more.items[i]);
	}
}

void words_printf(struct words *words, struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	words_add(words, arena, arena_vprintf(arena, format, args));
	va_end(args);
}

struct words words_split(struct arena *arena, const char *text, const char *separators)
{
	struct words words = {0};

	while (text && *(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);

		words_add(&words, arena, arena_strndup(arena, text, length));
		text += length;
	}
	return words;
}

struct words words_split_nul(struct arena *arena, const char *bytes, size_t length)
{
	const char *copy = arena_strndup(arena, length ? bytes : "", length);
	struct words words = {0};

	for (size_t at = 0; at < length; at += strlen(copy + at) + 1) {
		words_add(&words, arena, copy + at);
	}
	return words;
}

struct words words_from(struct words words, size_t first)
{
	return first < words.count ? (struct words){words.items + first, words.count - first}
				   : (struct words){0};
}

struct words words_copy(struct arena *arena, struct words words)
{
	struct words copy = {0};

	for (size_t i = 0; i < words.count; i++) {
		words_add(&copy, arena, arena_strdup(arena, words.items[i]));
	}
	return copy;
}

struct words words_without(struct arena *arena, struct words words, const char *word)
{
	return words_except(arena, words, WORDS(word));
}

struct words words_except(struct arena *arena, struct words words, struct words unwanted)
{
	struct words rest = {0};

	for (size_t i = 0; i < words.count; i++) {
		if (!words_contain(unwanted, words.items[i])) {
			words_add(&rest, arena, words.items[i]);
		}
	}
	return rest;
}

struct words words_unique(struct arena *arena, struct words words)
{
	struct words unique = {0};
	struct map seen = {0};

	for (size_t i = 0; i < words.count; i++) {
		if (map_add(&seen, arena, words.items[i])) {
			words_add(&unique, arena, words.items[i]);
		}
	}
	return unique;
}

bool words_contain(struct words words, const char *word)
{
	for (size_t i = 0; i < words.count; i++) {
		const char *a = words.items[i], *b = word;

		/* Without a call: a check looks for its queue in every kind of node. */
		while (a && b && *a && *a == *b) {
			a++;
			b++;
		}
		if (a && b ? *a == *b : a == b) {
			return true;
		}
	}
	return false;
}

bool words_contain_nocase(struct words words, const char *word)
{
	for (size_t i = 0; i < words.count; i++) {
		if (text_equal_nocase(words.items[i], word)) {
			return true;
		}
	}
	return false;
}

char *const *words_null_ended(struct arena *arena, struct words words)
{
	char **list = arena_alloc(arena, (words.count + 1) * sizeof *list);

	for (size_t i = 0; i < words.count; i++) {
		list[i] = (char *)words.items[i];
	}
	return list;
}

const char *words_join(struct arena *arena, struct words words, const char *separator)
{
	struct buf joined = {0};

	for (size_t i = 0; i < words.count; i++) {
		buf_add(&joined, i ? separator : "");
		buf_add(&joined, words.items[i]);
	}
	return buf_finish(&joined, arena);
}

const char *words_quote_shell(struct arena *arena, struct words words)
{
	struct buf line = {0};

	for (size_t i = 0; i < words.count; i++) {
		buf_separate(&line, " ");
		text_quote_shell(&line, words.items[i]);
	}
	return buf_finish(&line, arena);
}

const char *words_phrase(struct arena *arena, struct words words, const char *last)
{
	if (words.count < 2) {
		return words_join(arena, words, "");
	}
	words.count--;
	return arena_printf(arena, "%s %s %s", words_join(arena, words, ", "), last,
			    words.items[words.count]);
}

static int compare_words(const void *a, const void *b)
{
	return text_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

void words_sort(struct words words)
{
	ARENA_SORT(words.items, words.count, compare_words);
}

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	int64_t rows[3][LONGEST_TYPO + 1] = {{0}};

	for (size_t i = 0; i <= a_length; i++) {
		int64_t *row = rows[i % 3];
		const int64_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

		for (size_t j = 0; j <= b_length; j++) {
			if (i == 0 || j == 0) {
				row[j] = (int64_t)(i + j);
				continue;
			}
			row[j] = min64(min64(above[j], row[j - 1]) + 1,
				       above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1])) {
				row[j] = min64(row[j], two_above[j - 2] + 1);
			}
		}
	}
	return (size_t)rows[a_length % 3][b_length];
}

const char *words_nearest(struct words words, const char *typo)
{
	size_t length = strlen(typo), best = 1 + (length + 1) / 3;
	const char *nearest = NULL, *completion = NULL;

	for (size_t i = 0; i < words.count && length <= LONGEST_TYPO; i++) {
		const char *word = words.items[i];
		size_t distance = edit_distance(word, strlen(word), typo, length);

		if (distance < best) {
			best = distance;
			nearest = word;
		}
		if (!completion && length >= 3 && strncasecmp(word, typo, length) == 0) {
			completion = word;
		}
	}
	return nearest ? nearest : completion;
}
