/* Changes to the text of a script, kept in the order of their offsets. */
#ifndef BERTH_CHECK_EDITS_H
#define BERTH_CHECK_EDITS_H

#include "model/verdict.h"

void edits_add(struct edits *edits, struct arena *arena, struct edit edit);
void edits_merge(struct edits *edits, struct arena *arena, struct edits more);
/* Whether any edit of A touches bytes that one of B changes. */
bool edits_collide(struct edits a, struct edits b);
/* TEXT with EDITS made; insertions at one offset keep their order. Updates *LENGTH. */
const char *edits_apply(struct edits edits, const char *text, size_t *length, struct arena *arena);

#endif
