/* Sites and job scripts made up from a seed, for trying on a real Slurm. */
#ifndef BERTH_TESTS_SUPPORT_MADE_UP_H
#define BERTH_TESTS_SUPPORT_MADE_UP_H

#include "tests/support/test.h"

enum { MADE_UP_KINDS = 4, MADE_UP_QUEUES = 4 };

struct made_up_kind {
	int nodes, sockets, cores, threads, mem_mib;
	const char *gpu_type, *other_gpu_type; /* NULL if it has none */
	int gpus, shards;		       /* of each node, and of each GPU */
};

struct made_up_site {
	int release; /* of Slurm, as 2205 */
	struct made_up_kind kinds[MADE_UP_KINDS];
	unsigned queue_kinds[MADE_UP_QUEUES]; /* a bit for each kind; the first is the default */
	bool has_blocks, needs_account;
	bool rewrites_jobs; /* by a filter, or by the user's defaults */
	bool has_standing;  /* a reservation of that name, with no end */
	bool has_class;	    /* one that ends, in a partition of the same name */

	/* The files of a lab's profile; an empty one is left out. */
	const char *slurm_conf, *accounting, *gres_conf, *topology_conf, *job_submit_lua, *setup;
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
struct made_up_site made_up_site(uint64_t *seed, int release);
/* At some sites, adds submit filters and alice's ~/.slurm/defaults. */
void made_up_filters(struct made_up_site *site, uint64_t *seed);
struct made_up_job made_up_job(const struct made_up_site *site, uint64_t *seed);

/*
 * Starts SITE as a lab called NAME. Root has the hidden partition and QOS "nudge" there, with a
 * node of its own, and the schedulers look each second. If BERTH_KEEP_SITES names a directory,
 * the profile stays in it.
 */
const char *made_up_lab(const struct made_up_site *site, const char *name);

#endif
