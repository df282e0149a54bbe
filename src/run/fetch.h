/* Carries one query through its stages, against the live cluster or against a transcript. */
#ifndef BERTH_RUN_FETCH_H
#define BERTH_RUN_FETCH_H

#include "run/query.h"
#include "run/transcript.h"

struct remote;

struct fetch_params {
	const struct remote *remote; /* NULL for this machine */
	const struct reader *reader;
	const struct user *user;
	struct snapshot *settings; /* may be NULL; the fetch holds it */
	const struct profile *profile;
	const struct site_place *place;
	const struct span *span;
	struct prior_facts prior; /* borrowed for fetch_start alone */
};

struct fetch_result {
	enum outcome outcome;
	struct snapshot *snapshot; /* the caller's to free; NULL unless complete or partial */
	struct error error;	   /* without a snapshot */
	int transcript_failure;	   /* an errno, or 0 */
};

struct fetch;

/* Starts the first command. What the commands print is also written to TRANSCRIPT_FD, or -1. */
struct fetch *fetch_start(const struct fetch_params *params, int transcript_fd);
/*
 * Call at once after fetch_start, if TRANSCRIPT_FD can be read. The first command's output then
 * waits in that file, and is parsed by the fetch_advance that follows its end.
 */
void fetch_defer_parsing(struct fetch *fetch);
/* Whether that is next, and the command has succeeded. */
bool fetch_is_about_to_parse(const struct fetch *fetch);
/* Call after each children_wait. True, with RESULT filled, once the query has ended. */
bool fetch_advance(struct fetch *fetch, struct fetch_result *result);
void fetch_free(struct fetch *fetch);

struct fetch_result fetch_replay(const struct fetch_params *params,
				 const struct transcript *transcript);

#endif
