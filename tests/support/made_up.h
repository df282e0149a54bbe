/* Sites and job scripts made up from a seed, for trying on a real Slurm. */
#ifndef BERTH_TESTS_SUPPORT_MADE_UP_H
#define BERTH_TESTS_SUPPORT_MADE_UP_H

#include "tests/support/test.h"

enum { MADE_UP_KINDS = 4, MADE_UP_QUEUES = 4 };

struct made_up_kind {
	int nodes, sockets, cores, threads, mem_mib;
	const char *gpu_type, *other_gpu_type; /* NULL if it has none */
	int gpus;
};

struct made_up_site {
	struct made_up_kind kinds[MADE_UP_KINDS];
	unsigned queue_kinds[MADE_UP_QUEUES]; /* a bit for each kind; the first is the default */
	const char *slurm_conf, *accounting;  /* as a lab's profile holds them */
};

struct made_up_job {
	const char *script;
	bool bills_alike; /* wherever it may be placed */
};

/* The next number of the sequence, below LIMIT; and whether one is below PERCENT of 100. */
int made_up_below(uint64_t *seed, int limit);
bool made_up_chance(uint64_t *seed, int percent);
/* One of the words of CHOICES, which has blanks between them. */
const char *made_up_pick(uint64_t *seed, const char *choices);

/* Alice has the accounts team and side; the queues are p0 to p3, and the nodes a1, b1 and so on. */
struct made_up_site made_up_site(uint64_t *seed);
struct made_up_job made_up_job(const struct made_up_site *site, uint64_t *seed);

#endif
