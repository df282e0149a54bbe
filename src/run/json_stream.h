/* Cuts the elements of one list out of JSON as it arrives, so that each can be parsed alone. */
#ifndef BERTH_RUN_JSON_STREAM_H
#define BERTH_RUN_JSON_STREAM_H

#include "base/buf.h"

#include <stdbool.h>

/* Zeroed, and with LIST set, it is ready for use. */
struct json_stream {
	const char *list;    /* the list's key, in any case and at any depth */
	struct buf envelope; /* the text so far, with that list left empty */
	size_t depth;	     /* of brackets; above 0 at the end, the text was cut */
	size_t list_depth;   /* 0 outside the list */
	bool found_list, in_string, escaped;
};

/* Adds to ELEMENT from the bytes at *CURSOR. True once it is whole; false when they run out. */
bool json_stream_next(struct json_stream *stream, const char **cursor, const char *end,
		      struct buf *element);
/* Leaves STREAM zeroed. */
void json_stream_fini(struct json_stream *stream);

#endif
