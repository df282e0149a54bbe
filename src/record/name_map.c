#include "record/name_map.h"

#include "base/buf.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { MIN_TELLING_DIGITS = 4, MAX_UNIT_LETTERS = 2, FIRST_NUMBER = 7000000 };

/* Schedulers write these in place of a name, and rules look for them. */
#define PLACEHOLDERS "all false generic no nobody none null pbs root true yes"

static const char *const stems[ROLE_COUNT] = {
	[ROLE_PROSE] = "word",	[ROLE_JOB] = "name",	    [ROLE_HOST] = "host",
	[ROLE_GROUP] = "group", [ROLE_ACCOUNT] = "account", [ROLE_USER] = "user",
};

/* JSON may spell a letter as \u00e9. */
static bool starts_letter(const char *at, const char *end)
{
	return *at & 0x80 || isalnum((unsigned char)*at) ||
	       (*at == '\\' && at + 1 < end && at[1] == 'u');
}

static size_t ip_address_length(const char *start, const char *end)
{
	const char *at = start;

	for (int part = 0; part < 4; part++) {
		if (part && (at == end || *at++ != '.')) {
			return 0;
		}
		const char *digits = at;

		while (at < end && isdigit((unsigned char)*at)) {
			at++;
		}
		if (at == digits) {
			return 0;
		}
	}
	return (size_t)(at - start);
}

size_t word_find(const char **cursor, const char *end)
{
	const char *at = *cursor;

	while (at < end && !starts_letter(at, end)) {
		at += *at == '\\' && at + 1 < end && at[1] && strchr("\\bfnrt", at[1]) ? 2 : 1;
	}
	*cursor = at;
	at += ip_address_length(at, end);
	while (at < end && starts_letter(at, end)) {
		at++;
	}
	return (size_t)(at - *cursor);
}

static struct term *enter(struct name_map *name_map, const char *word)
{
	struct map_entry *entry = map_enter(&name_map->terms, &name_map->arena, word);

	if (!entry->value) {
		struct term term = {.text = entry->key, .serial = name_map->terms.count};

		entry->value = arena_copy(&name_map->arena, &term, sizeof term);
	}
	return entry->value;
}

struct term *name_map_enter(struct name_map *name_map, const char *word, size_t length)
{
	size_t digits = 0;

	for (size_t i = 0; i < length; i++) {
		digits += isdigit((unsigned char)word[i]) != 0;
	}
	bool is_number = isdigit((unsigned char)*word) && length - digits <= MAX_UNIT_LETTERS;

	if (length < 2 || (is_number && digits < MIN_TELLING_DIGITS)) {
		return NULL;
	}
	SCOPED(buf_fini) struct buf lower = {0};

	buf_append(&lower, word, length);
	for (char *c = lower.data; *c; c++) {
		*c = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
	}
	struct term *term =
		text_listed(PLACEHOLDERS, lower.data) ? NULL : enter(name_map, lower.data);

	if (term) {
		term->is_number = is_number;
	}
	return term;
}

struct term *name_map_next(struct name_map *name_map, const char **cursor, const char *end)
{
	struct term *term = NULL;

	for (size_t length; !term && (length = word_find(cursor, end)); *cursor += length) {
		term = name_map_enter(name_map, *cursor, length);
	}
	return term;
}

static void learn(struct visitor *visitor, enum role role, const char *text, size_t length)
{
	const char *end = text + length;

	for (struct term *term; (term = name_map_next(visitor->context, &text, end));) {
		if (role <= ROLE_REMARK) {
			term->is_public = true;
		} else if (role > term->role) {
			term->role = role;
		}
	}
}

struct visitor name_map_learner(struct name_map *name_map)
{
	return (struct visitor){.text = learn, .context = name_map};
}

const char *name_map_pseudonym(struct name_map *name_map, struct term *term)
{
	while (!term->pseudonym) {
		enum role role = term->role ? term->role : ROLE_PROSE;
		struct label text =
			term->is_number
				? label_printf("%zu", FIRST_NUMBER + ++name_map->issued_numbers)
				: label_printf("%s%zu", stems[role], ++name_map->issued[role]);

		if (!map_find(&name_map->terms, text.text)) { /* somebody may be called so */
			struct term *made = enter(name_map, text.text);

			made->is_pseudonym = true;
			made->role = role;
			term->pseudonym = made->text;
		}
	}
	return term->pseudonym;
}

const char *name_map_rename(struct name_map *name_map, const char *text, enum role min_role)
{
	struct buf out = {0};

	if (!text) {
		return NULL;
	}
	const char *cursor = text, *end = text + strlen(text);

	for (struct term *term; (term = name_map_next(name_map, &cursor, end));) {
		if (term->role >= min_role) {
			buf_append(&out, text, (size_t)(cursor - text) - strlen(term->text));
			buf_add(&out, name_map_pseudonym(name_map, term));
			text = cursor;
		}
	}
	buf_add(&out, text);
	return buf_finish(&out, &name_map->arena);
}
