/*
 * Takes people out of one transcript, with no knowledge of its syntax. The source's own reader
 * is the judge: a word is replaced wherever the transcript still gives the same figures without it.
 */
#ifndef BERTH_RECORD_REDACT_H
#define BERTH_RECORD_REDACT_H

#include "base/buf.h"
#include "record/name_map.h"
#include "run/fetch.h"

/*
 * NAME_MAP must have learnt the whole recording. Appends the new transcript to OUT, and adds to
 * KEPT the names that stay in it as the cluster's own words. Fails if a name cannot be parted
 * from the figures.
 */
bool redact(struct name_map *name_map, enum source source, const struct fetch_order *order,
	    const struct transcript *transcript, struct buf *out, struct words *kept,
	    struct error *err);

#endif
