#include "check/edits.h"

#include "base/buf.h"
#include "base/text.h"

#include <string.h>

bool line_next(const char *text, size_t length, struct script_line *line)
{
	size_t start = line->number ? line->end + 1 : 0;

	if (start >= length) {
		return false;
	}
	const char *newline = memchr(text + start, '\n', length - start);

	*line = (struct script_line){line->number + 1, start,
				     newline ? (size_t)(newline - text) : length};
	return true;
}

size_t line_number_at(const char *text, size_t offset)
{
	size_t number = 1;

	for (size_t i = 0; i < offset; i++) {
		number += text[i] == '\n';
	}
	return number;
}

struct edit edit_add_lines(const char *text, size_t offset, const char *lines, struct arena *arena)
{
	bool lacks_newline = offset > 0 && !text[offset] && text[offset - 1] != '\n';

	return (struct edit){offset, 0,
			     arena_printf(arena, "%s%s", lacks_newline ? "\n" : "", lines)};
}

struct edit edit_remove_line(const char *text, struct script_line line)
{
	size_t end = line.end + strspn(text + line.end, "\r");

	return (struct edit){line.start, end + (text[end] == '\n') - line.start, NULL};
}

void edits_add(struct edits *edits, struct arena *arena, struct edit edit)
{
	ARENA_PUSH(arena, edits->items, edits->count);
	size_t at = edits->count - 1;

	/* Kept in order, with an insertion before a removal at the same offset. */
	for (; at > 0; at--) {
		const struct edit *before = &edits->items[at - 1];

		if (before->offset < edit.offset ||
		    (before->offset == edit.offset && (!before->removed || edit.removed))) {
			break;
		}
		edits->items[at] = *before;
	}
	edits->items[at] = edit;
}

void edits_merge(struct edits *edits, struct arena *arena, struct edits more)
{
	for (size_t i = 0; i < more.count; i++) {
		edits_add(edits, arena, more.items[i]);
	}
}

bool edits_collide(struct edits a, struct edits b)
{
	for (size_t i = 0; i < a.count; i++) {
		for (size_t j = 0; j < b.count; j++) {
			const struct edit *x = &a.items[i], *y = &b.items[j];

			if (x->offset < y->offset + y->removed &&
			    y->offset < x->offset + x->removed) {
				return true;
			}
		}
	}
	return false;
}

const char *edits_apply(struct edits edits, const char *text, size_t *length, struct arena *arena)
{
	struct buf out = {0};
	size_t done = 0;

	for (size_t i = 0; i < edits.count; i++) {
		const struct edit *edit = &edits.items[i];

		if (edit->offset > done) {
			buf_append(&out, text + done, edit->offset - done);
		}
		buf_add(&out, text_or(edit->inserted, ""));
		if (edit->offset + edit->removed > done) {
			done = edit->offset + edit->removed;
		}
	}
	buf_append(&out, text + done, *length - done);
	*length = out.length;
	return buf_finish(&out, arena);
}
