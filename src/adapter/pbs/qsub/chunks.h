/* The two ways of asking for nodes: "select=2:ncpus=4:ngpus=1" and "nodes=2:ppn=4:gpus=1". */
#ifndef BERTH_ADAPTER_PBS_QSUB_CHUNKS_H
#define BERTH_ADAPTER_PBS_QSUB_CHUNKS_H

#include "adapter/pbs/qsub/features.h"
#include "adapter/pbs/read/values.h"
#include "base/error.h"

enum { MAX_CHUNK_KINDS = 4096, MAX_FEATURES = 32 };

#define TOO_MANY_FEATURES "berth reads at most 32 features of a node"

/* COUNT equal chunks, each on one node. A zero amount was not asked for. */
struct chunk {
	int64_t count, cpus, ranks, gpus, mem_bytes;
	struct words features;
};

struct chunks {
	struct chunk *items;
	size_t count;
	struct words keys; /* by which the amounts were given; either syntax's are understood */
};

/* What could be read is in OUT, even on failure. */
bool chunks_parse(const char *text, bool is_select, struct arena *arena, struct chunks *out,
		  struct error *err);
/* The amounts over all pieces, with a CPU for each that names none. */
struct chunk chunks_total(struct chunks chunks);

#endif
