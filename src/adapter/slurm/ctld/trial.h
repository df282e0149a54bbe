/* What becomes of one part of a job in one partition. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_TRIAL_H
#define BERTH_ADAPTER_SLURM_CTLD_TRIAL_H

#include "adapter/slurm/ctld/nodes.h"

/* The parts of a heterogeneous job that have been tried. */
struct company {
	struct trial **trials;
	size_t count;
	int64_t *nodes; /* that they hold, by the index of a kind */
};

struct trial {
	const struct sbatch_job *job;
	struct terms terms;
	const struct queue *first_queue; /* of a list, which sets the defaults for all */
	bool identified;		 /* the account and QOS are valid */
	struct company *company;	 /* NULL for a job of one part */
	const struct queue *whole_by;	 /* another of its list, which makes it take whole nodes */

	struct report report;
	struct bindings bindings;
	struct tariff tariff;
	struct demand demand;
	struct allocation asked; /* as it is submitted */
	struct allocation given; /* on an idle cluster */
	int64_t wall_s;		 /* INT64_MAX for no limit */
	bool wall_is_derived;	 /* from limits, which it therefore meets */
	bool wall_is_open;	 /* Slurm settles it only when the job starts */
	bool adds_cpus;		 /* to cover its memory */

	/* Slurm tests in this order, and where a job fails decides whether it is refused. */
	bool denied;	  /* the viewer may not use the partition */
	bool over_queue;  /* refused only with EnforcePartLimits */
	bool bars_nodes;  /* over a limit that is tested before the nodes even in a list */
	bool over_totals; /* likewise: it is larger than the whole partition */
	bool over_policy; /* refused */
	bool parked;	  /* accepted, with no look at the nodes */
	bool over_nodes;  /* likewise, if some node has the right shape */
	bool misfit;	  /* refused, unless it was parked or over the partition's limits */
	bool has_shape;	  /* some node is large enough for one piece of it */
	bool stuck;
	bool use_hidden; /* so whether it must wait for other jobs is unknown */
};

/* The caller sets the members before its report, and zeroes the rest. */
void slurm_try(struct trial *trial);
bool trial_fails(const struct trial *trial);
/* Reports what Slurm refuses of the parts that share an account, taken as one job. */
void slurm_try_together(const struct company *company, struct report *report);

/* Where the job can run in another of its partitions, a fault in this one is only worth a note. */
void slurm_adopt_findings(struct report *report, const struct trial *trial, bool has_other);
/* As "partition gpu". */
const char *slurm_queue_phrase(const struct trial *trial);
/* The judgement on one part by published figures. Its findings go to the script's report. */
struct judgement slurm_judge_published(const struct sbatch_job *job);

/* The steps of a trial. */

/* Applies the partition's defaults, and tests its limits. */
void slurm_enter_queue(struct trial *trial);
/* What the job asks for, as limits see it before any node is chosen. */
struct allocation slurm_requested(const struct trial *trial, const struct demand *demand);
/* Sets the cost from the cheapest and the dearest of what the job could be given. */
void slurm_price(struct trial *trial, struct placements placements);
/* Whether Slurm is known to fail, at times, to start a job like this one, which fits GROUND. */
bool slurm_is_fragile(const struct trial *trial, const struct ground *ground,
		      struct placements placements);
/* Whether it would be held for want of cores for its GPUs' CPUs. */
bool slurm_runs_out_of_cores(const struct trial *trial, const struct ground *ground);
/* Reports it if Slurm's search would miss the nodes of GROUND on which the job fits. */
void slurm_follow_search(struct trial *trial, const struct ground *ground);
/* Warns of what a job that is placed on GROUND would not expect. */
void slurm_warn(struct trial *trial, const struct ground *ground, const struct allocation *given);

/* The member of the table of rules. */
struct request slurm_judge(const struct proposal *proposal, struct report *report);

#endif
