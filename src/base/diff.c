#include "base/diff.h"

#include "base/text.h"

#include <stddef.h>
#include <string.h>

enum { MAX_CHANGES = 500 };

struct text_line {
	const char *start;
	size_t length, end_length;
};

struct text_lines {
	struct text_line *items;
	size_t count;
};

struct diff_state {
	struct text_lines before, after;
	bool *removed, *added; /* for each line */
};

static struct text_lines split_lines(const char *text, struct arena *arena)
{
	struct text_lines lines = {0};

	while (*text) {
		size_t length = strcspn(text, "\r\n");
		size_t end_length = text_after(text + length, "\r\n") ? 2 : text[length] != '\0';

		*ARENA_PUSH(arena, lines.items, lines.count) =
			(struct text_line){text, length, end_length};
		text += length + end_length;
	}
	return lines;
}

/* Passes the lines that are equal from line X before and line X - SHIFT after, and gives X. */
static ptrdiff_t pass_equal(const struct diff_state *texts, ptrdiff_t x, ptrdiff_t shift)
{
	for (; (size_t)x < texts->before.count && (size_t)(x - shift) < texts->after.count; x++) {
		const struct text_line *a = &texts->before.items[x],
				       *b = &texts->after.items[x - shift];

		if (a->length != b->length || memcmp(a->start, b->start, a->length) != 0) {
			break;
		}
	}
	return x;
}

/* Whether the best way to SHIFT in CHANGES ends in an added line. LAST is for one change fewer. */
static bool ends_in_addition(const ptrdiff_t *last, ptrdiff_t changes, ptrdiff_t shift)
{
	return shift == -changes || (shift != changes && last[shift - 1] < last[shift + 1]);
}

static void mark_changes(const struct diff_state *texts, ptrdiff_t *const *furthest,
			 ptrdiff_t changes, ptrdiff_t shift)
{
	for (; changes > 0; changes--) {
		const ptrdiff_t *last = furthest[changes - 1];

		if (ends_in_addition(last, changes, shift)) {
			shift++;
			texts->added[last[shift] - shift] = true;
		} else {
			shift--;
			texts->removed[last[shift]] = true;
		}
	}
}

/*
 * Myers's method. FURTHEST[CHANGES][SHIFT] is how many of the lines before can be passed with so
 * many changes, where SHIFT more are removed than added. False if there are too many changes.
 */
static bool find_fewest_changes(const struct diff_state *texts, struct arena *arena)
{
	ptrdiff_t *furthest[MAX_CHANGES + 1];

	for (ptrdiff_t changes = 0; changes <= MAX_CHANGES; changes++) {
		ptrdiff_t *row = arena_alloc(arena, (size_t)(2 * changes + 1) * sizeof *row);

		furthest[changes] = row + changes;
		for (ptrdiff_t shift = -changes; shift <= changes; shift += 2) {
			ptrdiff_t x = 0;

			if (changes) {
				const ptrdiff_t *last = furthest[changes - 1];

				x = ends_in_addition(last, changes, shift) ? last[shift + 1]
									   : last[shift - 1] + 1;
			}
			x = pass_equal(texts, x, shift);
			furthest[changes][shift] = x;
			if ((size_t)x == texts->before.count &&
			    (size_t)(x - shift) == texts->after.count) {
				mark_changes(texts, furthest, changes, shift);
				return true;
			}
		}
	}
	return false;
}

static void add_line(struct diff *diff, struct text_lines lines, size_t index, bool is_added,
		     struct arena *arena)
{
	const struct text_line *line = &lines.items[index];

	*ARENA_PUSH(arena, diff->lines, diff->count) = (struct diff_line){
		is_added, index + 1, arena_strndup(arena, line->start, line->length)};
}

static bool end_equally(const struct text_line *a, const struct text_line *b)
{
	return a->end_length == b->end_length && a->start[a->length] == b->start[b->length];
}

struct diff diff_texts(const char *before, const char *after, struct arena *arena)
{
	struct diff_state texts = {.before = split_lines(before, arena),
				   .after = split_lines(after, arena)};
	struct diff diff = {0};

	texts.removed = arena_alloc(arena, texts.before.count * sizeof(bool));
	texts.added = arena_alloc(arena, texts.after.count * sizeof(bool));

	bool is_found = find_fewest_changes(&texts, arena);

	for (size_t x = 0, y = 0; x < texts.before.count || y < texts.after.count;) {
		if (x < texts.before.count &&
		    (!is_found || y >= texts.after.count || texts.removed[x])) {
			add_line(&diff, texts.before, x++, false, arena);
		} else if (x >= texts.before.count || texts.added[y]) {
			add_line(&diff, texts.after, y++, true, arena);
		} else {
			diff.changed_ends +=
				!end_equally(&texts.before.items[x++], &texts.after.items[y++]);
		}
	}
	return diff;
}
