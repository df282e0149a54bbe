/* Anonymizing a recording, so that it can be shared. */
#ifndef BERTH_RECORD_ANONYMIZE_H
#define BERTH_RECORD_ANONYMIZE_H

#include "base/buf.h"
#include "record/name_map.h"
#include "run/fetch.h"
#include "session/cluster.h"

/*
 * Copies the recording that CLUSTER replays into the empty DIRECTORY, with pseudonyms for
 * names and paths, or writes nothing. KEPT gets the names that stay because they are also
 * the cluster's own words. Afterwards, only the status of CLUSTER's sources may be used.
 */
bool cluster_anonymize(struct cluster *cluster, const char *directory, struct arena *arena,
		       struct words *kept, struct error *err);

/* redact.c */

/*
 * NAME_MAP must have seen the whole recording. Appends the new transcript to OUT, and adds
 * to KEPT the names that stay as the cluster's own words. Fails if a name cannot be
 * replaced without changing the figures.
 */
bool redact(struct name_map *name_map, enum source source, const struct fetch_params *params,
	    const struct transcript *transcript, struct buf *out, struct words *kept,
	    struct error *err);

#endif
