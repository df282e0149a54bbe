#include "record/occurrences.h"

#include "base/text.h"
#include "run/transcript.h"

#include <string.h>

enum { LONGEST_LINE = 1024 };

#define NAME_CHARACTERS ASCII_ALNUM "_.-"

/* Where a scan stands. */
struct position {
	uint64_t part, column;
	uint32_t key;
	bool key_is_private; /* the last one, on this line or an earlier */
	bool has_tokens;     /* between its fields, so that no other mark counts */
	bool is_stderr, is_opaque;
};

static const char *find(const char *start, const char *end, const char *wanted)
{
	const char *found = memmem(start, (size_t)(end - start), wanted, strlen(wanted));

	return found ? found : end;
}

static void pass_marks(struct position *position, const char *at, const char *end)
{
	for (; at < end && !position->has_tokens; at++) {
		if (*at == '\n' || *at == '|') {
			position->column = *at == '|' ? position->column + 1 : 0;
			position->key = 0;
		} else if (!position->key && (*at == ':' || (*at == ' ' && at[1] != ' '))) {
			position->column++;
		} else if (!position->key && *at == '(') { /* as in "user alice (uid 1001)" */
			position->column += 100;
		}
	}
}

/* The text ends in NUL. */
static bool is_key(const char *after)
{
	after += *after == '_' ? strspn(after, NAME_CHARACTERS) : 0;
	return after[strspn(after, " ")] == '=' || text_after(after, "\":");
}

/* Whether the word from START to END is part of a path or a host's name. */
static bool is_joined(const char *start, const char *end)
{
	return strchr("/@.:", start[-1]) || strchr("/@", *end) ||
	       (strchr(".:", *end) && !strchr(" \n", end[1]));
}

/* Whether the text around WORD, on its line, holds any of MARKS. */
static bool line_holds(const char *word, const char *marks)
{
	const char *start = word;

	while (start[-1] != '\n' && word - start < LONGEST_LINE) {
		start--;
	}
	for (const char *at = start; *at && *at != '\n' && at - word < LONGEST_LINE; at++) {
		if (strchr(marks, *at)) {
			return true;
		}
	}
	return false;
}

static bool is_quoted(const char *word)
{
	const char *start = word;

	while (start[-1] && strchr(NAME_CHARACTERS, start[-1]) && word - start < LONGEST_LINE) {
		start--;
	}
	return start[-1] == '"';
}

/* A person in quotes, an address, a path, or a private key's value that is no formula. */
static bool is_plainly_private(const struct term *term, const struct position *position,
			       const char *start, const char *end)
{
	if (term->is_number || is_key(end) || (term->is_public && term->role < ROLE_HOST)) {
		return false;
	}
	return (term->role >= ROLE_GROUP && is_quoted(start)) || strchr(term->text, '.') ||
	       ((position->key_is_private || line_holds(start, "@/")) && !line_holds(start, "("));
}

/* Error output stays readable. Elsewhere, all but the cluster's own words may be replaced. */
static bool may_replace(const struct term *term, const struct position *position, const char *start,
			const char *end)
{
	if (position->is_opaque && !position->is_stderr) {
		return is_plainly_private(term, position, start, end);
	}
	return term->is_number || term->role >= ROLE_JOB ||
	       (!term->is_public && (!position->is_stderr || term->role || is_joined(start, end)));
}

/* One number for each place that a word can have in a record; a key and its value differ. */
static uint64_t field_at(const struct position *position, bool keyed)
{
	return position->part << 52 | position->column << 33 | (uint64_t)position->key << 1 | keyed;
}

static void scan_words(struct occurrences *occurrences, struct position *position, const char *at,
		       const char *end)
{
	const char *last = at;

	for (size_t length; (length = word_find(&at, end)); last = at += length) {
		struct term *term = name_map_enter(occurrences->name_map, at, length);
		bool keyed = is_key(at + length);

		pass_marks(position, last, at);
		if (term && may_replace(term, position, at, at + length)) {
			*ARENA_PUSH(occurrences->arena, occurrences->items, occurrences->count) =
				(struct occurrence){at, length, term,
						    .field = field_at(position, keyed)};
		}
		if (term && keyed && !term->is_number) {
			position->key =
				(at > occurrences->text && at[-1] == '_' ? position->key * 31 : 0) +
				(uint32_t)term->serial;
			position->key_is_private =
				position->is_opaque && role_of_key(term->text) != ROLE_PUBLIC;
		}
	}
	pass_marks(position, last, end);
}

static void scan_part(struct occurrences *occurrences, struct position position, const char *at,
		      const char *end)
{
	position.has_tokens = find(at, end, occurrences->token) != end;
	while (at < end) {
		const char *token = find(at, end, occurrences->token);

		scan_words(occurrences, &position, at, token);
		at = token == end ? end : token + TOKEN_LENGTH;
		position.column = *at == '\n' ? 0 : position.column + 1;
		position.key = 0;
	}
}

void occurrences_find(struct occurrences *occurrences, const char *heading, const char *body)
{
	const char *mark = arena_printf(occurrences->arena, "\n--%s ", occurrences->token);
	struct position position = {0};

	scan_part(occurrences, position, occurrences->text, heading);
	position.is_opaque = occurrences->is_opaque;
	for (const char *at = body; at < occurrences->end;) {
		const char *boundary = find(at, occurrences->end, mark);

		position.part++;
		scan_part(occurrences, position, at, boundary);
		if (boundary == occurrences->end) {
			break;
		}
		at = find(boundary + 1, occurrences->end, "\n");
		position.is_stderr = !text_after(boundary + strlen(mark), "step ");
		if (!position.is_stderr && text_after(at, "\n$")) {
			const char *command = at + strlen("\n$");

			at = find(command, occurrences->end, "\n");
			*ARENA_PUSH(occurrences->arena, occurrences->items, occurrences->count) =
				(struct occurrence){command, (size_t)(at - command),
						    .replaced = true};
		}
	}
}

void occurrences_render(const struct occurrences *occurrences, struct buf *out)
{
	const char *at = occurrences->text;

	for (size_t i = 0; i < occurrences->count; i++) {
		const struct occurrence *occurrence = &occurrences->items[i];

		if (occurrence->replaced) {
			buf_append(out, at, (size_t)(occurrence->start - at));
			buf_add(out, occurrence->term ? name_map_pseudonym(occurrences->name_map,
									   occurrence->term)
						      : "");
			at = occurrence->start + occurrence->length;
		}
	}
	buf_append(out, at, (size_t)(occurrences->end - at));
}
