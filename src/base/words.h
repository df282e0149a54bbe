/* A list of strings in an arena. */
#ifndef BERTH_BASE_WORDS_H
#define BERTH_BASE_WORDS_H

#include "base/arena.h"

#include <stdbool.h>

struct words {
	const char **items;
	size_t count;
};

/* Its arguments as a list, which lasts to the end of the block and cannot be added to. */
#define WORDS(...) \
	((struct words){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))})

/* WORD is borrowed. */
void words_add(struct words *words, struct arena *arena, const char *word);
/* Adds nothing if WORD is NULL. */
void words_add_if_set(struct words *words, struct arena *arena, const char *word);
void words_add_unique(struct words *words, struct arena *arena, const char *word);
void words_add_all(struct words *words, struct arena *arena, struct words more);
/* Adds those of MORE that WORDS lacks. */
void words_merge(struct words *words, struct arena *arena, struct words more);
void words_printf(struct words *words, struct arena *arena, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Splits a copy of TEXT at any of SEPARATORS and drops the empty pieces. TEXT may be NULL. */
struct words words_split(struct arena *arena, const char *text, const char *separators);
/* The same for strings that each end in NUL, as "env -0" prints. Empty ones are kept. */
struct words words_split_nul(struct arena *arena, const char *bytes, size_t length);
/* Those from the index FIRST on, as a list that cannot be added to. */
struct words words_from(struct words words, size_t first);
/* The strings are copied too. */
struct words words_copy(struct arena *arena, struct words words);
struct words words_without(struct arena *arena, struct words words, const char *word);
struct words words_except(struct arena *arena, struct words words, struct words unwanted);
/* The first of each. It is quick on a long list. */
struct words words_unique(struct arena *arena, struct words words);
bool words_contain(struct words words, const char *word);
bool words_contain_nocase(struct words words, const char *word);
const char *words_join(struct arena *arena, struct words words, const char *separator);
/* A line that a POSIX shell reads back as WORDS. */
const char *words_quote_shell(struct arena *arena, struct words words);
/* As argv and environ are. */
char *const *words_null_ended(struct arena *arena, struct words words);
/* "a, b and c", with LAST in place of "and". */
const char *words_phrase(struct arena *arena, struct words words, const char *last);
void words_sort(struct words words);
/* The word that TYPO most likely meant, or NULL if none is close. */
const char *words_nearest(struct words words, const char *typo);

#endif
