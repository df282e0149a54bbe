/* What one source said at one time. */
#ifndef BERTH_MODEL_SNAPSHOT_H
#define BERTH_MODEL_SNAPSHOT_H

#include "base/arena.h"
#include "model/budget.h"
#include "model/credits.h"
#include "model/job.h"
#include "model/node.h"
#include "model/policy.h"
#include "model/queue.h"
#include "model/quota.h"
#include "model/settings.h"
#include "model/source.h"

struct snapshot {
	struct arena arena; /* owns all that the snapshot points to */
	int64_t taken_ms;
	size_t bad_records;
	const char *caveat; /* what is missing from a partial snapshot, or NULL */
	int holders;
	uint64_t serial; /* differs for each snapshot, though an address may be used again */
	union {		 /* by the source's content */
		struct settings settings;
		struct job_list jobs;
		struct inventory inventory;
		struct queue_list queues;
		struct policy policy;
		struct usage usage;
		struct budget_list balances;
		struct quota quota;
	};
};

struct snapshot *snapshot_new(void);
/* Keeps SNAPSHOT, which may be NULL, alive until one more snapshot_free. */
struct snapshot *snapshot_hold(struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

#endif
