/* Memory that is handed out in pieces and freed all at once. A zeroed arena is ready for use. */
#ifndef BERTH_BASE_ARENA_H
#define BERTH_BASE_ARENA_H

#include "base/alloc.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

struct arena {
	struct arena_block *block;
};

/* The memory is zeroed, and aligned for any type but long double. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *memory, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
/* TEXT up to the first of the characters in STOPS. */
char *arena_strcut(struct arena *arena, const char *text, const char *stops);
/* NULL stays NULL. */
char *arena_strdup(struct arena *arena, const char *text);
/* The same, in lower case. */
char *arena_lower(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);
/* How many bytes it has taken from the system. */
size_t arena_size(const struct arena *arena);
/* How full an arena was, so that what a search then tries and rejects can be freed. */
struct arena_mark {
	const struct arena_block *block;
	size_t used;
};

struct arena_mark arena_mark(const struct arena *arena);
/* Frees all that was handed out since MARK, the growth of older lists included. */
void arena_rewind(struct arena *arena, struct arena_mark mark);
/* Frees everything; the arena can be used again. */
void arena_fini(struct arena *arena);

/*
 * Appends a zeroed element and yields its address. ITEMS must have been built by this macro
 * alone, since its capacity is implied by COUNT; earlier addresses into it go out of date.
 */
#define ARENA_PUSH(arena, items, count) \
	((items) = arena_grow(arena, items, count, sizeof *(items)), &(items)[(count)++])
void *arena_grow(struct arena *arena, const void *items, size_t count, size_t size)
	__attribute__((returns_nonnull));
/* Appends copies of the MORE_COUNT elements of MORE. */
#define ARENA_APPEND(arena, items, count, more, more_count) \
	((items) = arena_append(arena, items, &(count), more, more_count, sizeof *(items)))
void *arena_append(struct arena *arena, const void *items, size_t *count, const void *more,
		   size_t more_count, size_t size);
/* Such a list is NULL while it is empty, which qsort does not allow. */
#define ARENA_SORT(items, count, compare) \
	((count) ? qsort((void *)(items), count, sizeof *(items), compare) : (void)0)

#endif
