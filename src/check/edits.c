#include "check/edits.h"

#include "base/buf.h"
#include "base/text.h"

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
		done = edit->offset + edit->removed > done ? edit->offset + edit->removed : done;
	}
	buf_append(&out, text + done, *length - done);
	*length = out.length;

	const char *edited = arena_copy(arena, buf_text(&out), out.length + 1);

	buf_fini(&out);
	return edited;
}
