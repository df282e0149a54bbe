/* The nodes that a job may use, those that Slurm would pick, and those that are free. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_NODES_H
#define BERTH_ADAPTER_SLURM_CTLD_NODES_H

#include "adapter/slurm/ctld/job.h"

/* A job's nodes in one partition. */
struct candidate_nodes {
	const struct sbatch_job *job;
	const struct queue *queue;
	const struct job_resources *resources;
	struct node_sets sets;
	const struct node_set **set_of_kind; /* by the index of a kind; NULL if it has none */
	bool lacks_required;		     /* a node that is named or counted is not among them */
};

/* Whether neither its lists of nodes nor its reservation keep it from NODE. */
bool slurm_may_use(const struct sbatch_job *job, const struct node *node);
/* ALTERNATIVE is one of the constraint's. */
struct candidate_nodes slurm_candidate_nodes(const struct sbatch_job *job,
					     const struct queue *queue,
					     const struct job_resources *resources,
					     size_t alternative);
/* How many of them it must have, if it gives a --nodelist. */
int64_t slurm_named_nodes(const struct candidate_nodes *candidates);
/* Places the job as Slurm would if the nodes in service were all idle. */
bool slurm_place_on_idle(const struct candidate_nodes *candidates,
			 struct node_selection *selection);
/* Whether the nodes that it tries first leave the job short, though others would not. */
bool slurm_needs_second_try(const struct candidate_nodes *candidates);
/*
 * For a job that fits CANDIDATES, reports what reservations and --prefer still do to it. The
 * verdict is the caller's to raise.
 */
enum verdict slurm_check_candidates(const struct candidate_nodes *candidates, int64_t wall_s,
				    struct report *report);
/* Whether QUEUE has nodes that are not listed, as are cloud nodes that are off before 23.02. */
bool slurm_hides_nodes(const struct facts *facts, const struct queue *queue);
/* Sets REPORT's start by what is free now, and notes a cause of waiting other than load. */
void slurm_check_start(const struct candidate_nodes *candidates, int64_t wall_s,
		       struct report *report);

#endif
