/*
 * A long span of accounting as slices of whole days, each read by one query and then kept. A job
 * belongs to the day on which it ended, so it is counted once however the slices overlap.
 *
 * Records can reach the database late. So the last two days are always read again; an earlier slice
 * is good for an eighth of the age that it had when read, up to two weeks; and one is read again at
 * once if a job that it showed as running is missing from the next.
 */
#ifndef BERTH_RUN_ARCHIVE_H
#define BERTH_RUN_ARCHIVE_H

#include "run/cache.h"

struct archive;

struct archive_progress {
	double fraction; /* of the days */
	int64_t jobs;
};

typedef void archive_listener(struct archive_progress progress);

/* SPAN's names are borrowed. Slices that were taken before FRESH_MS are read again. */
struct archive *archive_new(const struct cache *cache, struct span span, int64_t fresh_ms);
void archive_free(struct archive *archive);
/* LISTENER is called after each slice that is not the last. */
void archive_listen(struct archive *archive, archive_listener *listener);
struct archive_progress archive_progress(const struct archive *archive);
struct label archive_describe(struct archive_progress progress);

/*
 * A snapshot that these give points into the archive, and is good until they give the next. Its
 * age is that of the oldest slice that is due to be read again.
 */

/* The whole span from what is kept, if that is newer than SINCE_MS; or NULL. */
struct snapshot *archive_load(struct archive *archive, int64_t since_ms);
/* Starts bringing it up to date, and gives the first slice to read. */
const struct span *archive_begin(struct archive *archive);
/* Takes RESULT of that slice, and gives the next; or else NULL, and RESULT is the whole span's. */
const struct span *archive_continue(struct archive *archive, struct fetch_result *result);

#endif
