#include "run/json_stream.h"

#include <string.h>
#include <strings.h>

/* Whether the envelope ends in "LIST":[ */
static bool opens_list(const struct json_stream *stream)
{
	size_t length = strlen(stream->list), whole = length + strlen("\"\":[");

	if (stream->envelope.length < whole) {
		return false;
	}
	const char *key = stream->envelope.data + stream->envelope.length - whole;

	return *key == '"' && strncasecmp(key + 1, stream->list, length) == 0 &&
	       strcmp(key + 1 + length, "\":[") == 0;
}

/* Takes the rest of a string, or as much of it as has come. */
static void pass_string(struct json_stream *stream, const char **cursor, const char *end,
			struct buf *out)
{
	const char *start = *cursor;

	while (*cursor < end && stream->in_string) {
		char c = *(*cursor)++;

		stream->in_string = stream->escaped || c != '"';
		stream->escaped = !stream->escaped && c == '\\';
	}
	buf_append(out, start, (size_t)(*cursor - start));
}

bool json_stream_next(struct json_stream *stream, const char **cursor, const char *end,
		      struct buf *element)
{
	while (*cursor < end) {
		struct buf *out = stream->list_depth ? element : &stream->envelope;

		if (stream->in_string) {
			pass_string(stream, cursor, end, out);
			continue;
		}
		char c = *(*cursor)++;
		bool between = stream->list_depth && stream->depth == stream->list_depth;

		if (c == ' ' || c == '\n' || c == '\t' || c == '\r') {
			continue;
		}
		stream->in_string = c == '"';
		stream->depth += c == '{' || c == '[';
		stream->depth -= (c == '}' || c == ']') && stream->depth > 0;
		if (between && stream->depth < stream->list_depth) {
			stream->list_depth = 0;
			buf_add_char(&stream->envelope, c);
		} else if (!between || c != ',') {
			buf_add_char(out, c);
			if (c == '[' && !stream->list_depth && opens_list(stream)) {
				stream->list_depth = stream->depth;
				stream->found_list = true;
			}
			continue;
		}
		if (element->length) {
			return true;
		}
	}
	return false;
}

void json_stream_fini(struct json_stream *stream)
{
	buf_fini(&stream->envelope);
	*stream = (struct json_stream){0};
}
