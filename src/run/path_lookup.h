/* The calls on paths that a dead filesystem hangs. Only the path probe's child makes them. */
#ifndef BERTH_RUN_PATH_LOOKUP_H
#define BERTH_RUN_PATH_LOOKUP_H

#include <stddef.h>
#include <stdint.h>

enum lookup_call {
	LOOKUP_STAT,
	LOOKUP_READ,
	LOOKUP_GLOB,
	LOOKUP_REALPATH,
	LOOKUP_RIGHTS,
	LOOKUP_SYNTAX
};

struct path_query {
	enum lookup_call call;
	const char *path; /* for LOOKUP_SYNTAX, a script's text */
	size_t detail;	  /* the most bytes for LOOKUP_READ; the shell_dialect for LOOKUP_SYNTAX */
};

struct path_queries {
	struct path_query *items;
	size_t count;
};

/*
 * What the child prints for a query, followed by LENGTH bytes.
 *
 *   call       NUMBER                   the bytes
 *   STAT       an enum path_kind        none
 *   READ       1 if it was read         the file
 *   GLOB       the names looked at      each path, ended by NUL
 *   REALPATH   the device, or -1        the real name of as much of the path as exists
 *   RIGHTS     0                        a struct path_rights
 *   SYNTAX     1 if the shell ran       what it printed
 */
struct path_reply {
	size_t query; /* its index, or STILL_SEARCHING */
	int64_t number;
	size_t length;
};

/* A glob says this now and then, so that a large directory is not taken for a dead one. */
#define STILL_SEARCHING SIZE_MAX

/* Answers CONTEXT, a struct path_queries, on standard output, in any order. */
void path_lookup_all(const void *context);

#endif
