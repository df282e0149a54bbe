/* The files of data/ and themes/, compiled in so that the binary stands alone. */
#ifndef BERTH_BASE_EMBEDDED_H
#define BERTH_BASE_EMBEDDED_H

#include <stddef.h>

struct embedded_file {
	const char *path; /* from the top of the source tree, as "themes/dark.yaml" */
	const char *text; /* ends in NUL */
	size_t length;
};

/* Sorted by path, and ended by a NULL path. Written by embed.sh. */
extern const struct embedded_file embedded_files[];

const struct embedded_file *embedded_find(const char *path);

#endif
