/* A growing string. A zeroed buf is empty and ready for use. */
#ifndef BERTH_BASE_BUF_H
#define BERTH_BASE_BUF_H

#include "base/alloc.h"
#include "base/arena.h"

#include <stdarg.h>
#include <stddef.h>

struct buf {
	char *data; /* NULL until something is added; then ends in NUL */
	size_t length, capacity;
};

void buf_append(struct buf *buf, const char *bytes, size_t length);
void buf_add(struct buf *buf, const char *text);
void buf_add_char(struct buf *buf, char c);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list args) PRINTF_LIKE(2, 0);
/* Adds SEPARATOR unless BUF is empty: the step between the items of a list. */
void buf_separate(struct buf *buf, const char *separator);
/* Adds TEXT as the next item of such a list, unless it is NULL. */
void buf_add_item(struct buf *buf, const char *separator, const char *text);
/* Replaces the REMOVED bytes at OFFSET with INSERTED. */
void buf_splice(struct buf *buf, size_t offset, size_t removed, const char *inserted);
void buf_clear(struct buf *buf);
/* Replaces all of it with TEXT, which must not point into it. */
void buf_set(struct buf *buf, const char *text);
/* Never NULL. */
const char *buf_text(const struct buf *buf);
/* Moves the text into ARENA and frees BUF. */
char *buf_finish(struct buf *buf, struct arena *arena);
void buf_fini(struct buf *buf);

#endif
