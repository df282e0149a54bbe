/* Reservations: who may use one, and what those of others leave of a node. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_RESERVATION_H
#define BERTH_ADAPTER_SLURM_CTLD_RESERVATION_H

#include "adapter/slurm/ctld/job.h"

/* Whether a job in RESERVATION, which may be NULL, can have only its nodes. */
bool reservation_confines(const struct reservation *reservation);
/* Whether it holds cores, and not whole nodes. */
bool reservation_is_of_cores(const struct reservation *reservation);
/* The CPUs of NODE that it holds. */
int64_t reservation_cpus_on(const struct reservation *reservation, const struct node *node);

/* Reports a reservation that ends before the job would. The verdict is the caller's to raise. */
enum verdict slurm_check_reservation_end(const struct sbatch_job *job, int64_t wall_s,
					 struct report *report);

/* What reservations take of one node from a job that names none. */
struct reserved {
	const struct reservation *obstacle; /* one that keeps the job off it, or NULL */
	int64_t cpus;			    /* that those of cores hold */
	bool is_open;			    /* it is reserved now, and still of use to the job */
};

/* For a job that would start now and run WALL_S. */
struct reserved slurm_reserved_on(const struct sbatch_job *job, const struct node *node,
				  int64_t wall_s);

/* Whether RESERVATION is magnetic, and could take in the job now or later. */
bool slurm_may_use_magnetic(const struct sbatch_job *job, const struct reservation *reservation,
			    int64_t wall_s);
/* Whether RESERVATION is magnetic, and could hold somebody's job of NODES nodes. */
bool reservation_may_draw_in(const struct reservation *reservation, int64_t nodes);

/* Whether any reservation that floats, repeats or has no end never leaves WALL_S free. */
bool reservations_may_block(const struct facts *facts, int64_t wall_s);
/* One of those that has NODE, or NULL. */
const struct reservation *reservation_blocking(const struct facts *facts, const struct node *node,
					       int64_t wall_s);
/* Says that BLOCKER keeps a job of WALL_S from starting. The verdict is the caller's to raise. */
void reservation_report_blocking(struct report *report, const struct facts *facts,
				 const struct reservation *blocker, int64_t wall_s);

#endif
