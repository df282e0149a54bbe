/*
 * Anonymizes one transcript without knowing its syntax. A word is replaced wherever the
 * source's own reader still gets the same figures afterwards.
 */
#ifndef BERTH_RECORD_REDACT_H
#define BERTH_RECORD_REDACT_H

#include "base/buf.h"
#include "record/name_map.h"
#include "run/fetch.h"

/*
 * NAME_MAP must have seen the whole recording. Appends the new transcript to OUT, and adds
 * to KEPT the names that stay as the cluster's own words. Fails if a name cannot be
 * replaced without changing the figures.
 */
bool redact(struct name_map *name_map, enum source source, const struct fetch_params *params,
	    const struct transcript *transcript, struct buf *out, struct words *kept,
	    struct error *err);

#endif
