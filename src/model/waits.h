/* How much of accounting is read for the recent waits. */
#ifndef BERTH_MODEL_WAITS_H
#define BERTH_MODEL_WAITS_H

#include "model/node.h"

/* Past this many jobs, those that ended first are dropped. */
enum { MAX_RECENT_WAITS = 20000 };

/* A week on a small cluster, which runs few jobs; a day on a large one, or if INVENTORY is NULL. */
int64_t recent_waits_span_s(const struct inventory *inventory);

#endif
