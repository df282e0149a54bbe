#include "base/arena.h"

#include "base/amount.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_BYTES = 0 }; /* one block a piece, so that the sanitizer sees every overrun */
#else
enum { BLOCK_BYTES = 16 * 1024 };
#endif
/* Most arenas hold a few words for a moment, so blocks start small. */
enum { FIRST_BLOCK_BYTES = BLOCK_BYTES / 32 };

struct arena_block {
	struct arena_block *next;
	size_t size, used;
	size_t total; /* the size of this and all that follow it */
	_Alignas(int64_t) char bytes[];
};

size_t arena_size(const struct arena *arena)
{
	return arena->block ? arena->block->total : 0;
}

static void *take(struct arena *arena, size_t size, size_t alignment)
{
	struct arena_block *block = arena->block;
	size_t start = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;

	if (!block || start > block->size || size > block->size - start) {
		size_t room = (size_t)min64(FIRST_BLOCK_BYTES + 2 * (int64_t)arena_size(arena),
					    BLOCK_BYTES);

		room = room > size ? room : size;
		block = xcalloc(1, sizeof *block + room);
		block->size = room;
		block->total = arena_size(arena) + sizeof *block + room;
		block->next = arena->block;
		arena->block = block;
		start = 0;
	}
	block->used = start + size;
	return block->bytes + start;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	return take(arena, size, sizeof(int64_t));
}

void *arena_copy(struct arena *arena, const void *memory, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, memory, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	return memcpy(take(arena, length + 1, 1), text, length);
}

char *arena_strcut(struct arena *arena, const char *text, const char *stops)
{
	return arena_strndup(arena, text, strcspn(text, stops));
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	va_list again;
	char usual[256];

	va_copy(again, args);
	int length = vsnprintf(usual, sizeof usual, format, again);
	va_end(again);
	if (length < (int)sizeof usual) {
		return arena_strndup(arena, usual, length > 0 ? (size_t)length : 0);
	}
	char *text = arena_alloc(arena, (size_t)length + 1);

	vsnprintf(text, (size_t)length + 1, format, args);
	return text;
}

char *arena_lower(struct arena *arena, const char *text)
{
	char *copy = arena_strdup(arena, text);

	for (char *at = copy; at && *at; at++) {
		*at = (char)tolower((unsigned char)*at);
	}
	return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = arena_vprintf(arena, format, args);
	va_end(args);
	return text;
}

void *arena_grow(struct arena *arena, const void *items, size_t count, size_t size)
{
	if (count & (count - 1)) {
		return (void *)items; /* not at a power of two, so there is room */
	}
	void *grown = arena_alloc(arena, (count ? count * 2 : 1) * size);

	return count ? memcpy(grown, items, count * size) : grown;
}

void *arena_append(struct arena *arena, const void *items, size_t *count, const void *more,
		   size_t more_count, size_t size)
{
	char *list = (char *)items;

	for (size_t i = 0; i < more_count; i++) {
		list = arena_grow(arena, list, *count, size);
		memcpy(list + (*count)++ * size, (const char *)more + i * size, size);
	}
	return list;
}

struct arena_mark arena_mark(const struct arena *arena)
{
	return (struct arena_mark){arena->block, arena->block ? arena->block->used : 0};
}

void arena_rewind(struct arena *arena, struct arena_mark mark)
{
	while (arena->block != mark.block) {
		struct arena_block *next = arena->block->next;

		free(arena->block);
		arena->block = next;
	}
	if (arena->block) {
		memset(arena->block->bytes + mark.used, 0, arena->block->used - mark.used);
		arena->block->used = mark.used;
	}
}

void arena_fini(struct arena *arena)
{
	arena_rewind(arena, (struct arena_mark){0});
}
