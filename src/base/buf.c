#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void grow(struct buf *buf, size_t needed)
{
	buf->capacity = needed < 64 ? 128 : needed * 2;
	buf->data = xrealloc(buf->data, buf->capacity);
	buf->data[buf->length] = '\0';
}

static inline void reserve(struct buf *buf, size_t more)
{
	if (!buf->data || buf->length + more + 1 > buf->capacity) {
		grow(buf, buf->length + more + 1);
	}
}

void buf_append(struct buf *buf, const char *bytes, size_t length)
{
	reserve(buf, length);
	memcpy(buf->data + buf->length, bytes, length);
	buf->length += length;
	buf->data[buf->length] = '\0';
}

void buf_add(struct buf *buf, const char *text)
{
	buf_append(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char c)
{
	reserve(buf, 1);
	buf->data[buf->length++] = c;
	buf->data[buf->length] = '\0';
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
	va_list again;
	char usual[256];

	va_copy(again, args);
	int length = vsnprintf(usual, sizeof usual, format, again);
	va_end(again);
	if (length >= (int)sizeof usual) {
		reserve(buf, (size_t)length);
		vsnprintf(buf->data + buf->length, (size_t)length + 1, format, args);
		buf->length += (size_t)length;
	} else if (length > 0) {
		buf_append(buf, usual, (size_t)length);
	}
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buf_vprintf(buf, format, args);
	va_end(args);
}

void buf_separate(struct buf *buf, const char *separator)
{
	if (buf->length) {
		buf_add(buf, separator);
	}
}

void buf_add_item(struct buf *buf, const char *separator, const char *text)
{
	if (text) {
		buf_separate(buf, separator);
		buf_add(buf, text);
	}
}

void buf_splice(struct buf *buf, size_t offset, size_t removed, const char *inserted)
{
	size_t added = strlen(inserted);

	reserve(buf, added);
	memmove(buf->data + offset + added, buf->data + offset + removed,
		buf->length - offset - removed);
	memmove(buf->data + offset, inserted, added);
	buf->length = buf->length - removed + added;
	buf->data[buf->length] = '\0';
}

void buf_clear(struct buf *buf)
{
	buf->length = 0;
	if (buf->data) {
		buf->data[0] = '\0';
	}
}

void buf_set(struct buf *buf, const char *text)
{
	buf_clear(buf);
	buf_add(buf, text);
}

const char *buf_text(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

char *buf_finish(struct buf *buf, struct arena *arena)
{
	char *text = arena_strndup(arena, buf_text(buf), buf->length);

	buf_fini(buf);
	return text;
}

void buf_fini(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){0};
}
