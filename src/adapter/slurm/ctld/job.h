/* One component of a job, as sbatch hands it to the controller. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_JOB_H
#define BERTH_ADAPTER_SLURM_CTLD_JOB_H

#include "adapter/slurm/ctld/cons_tres/placement.h"
#include "adapter/slurm/ctld/constraint.h"
#include "adapter/slurm/ctld/job_assoc.h"
#include "adapter/slurm/sbatch/request.h"

struct sbatch_job {
	const struct script *script;
	const struct facts *facts;
	const struct part *part;
	const struct request *request;
	struct arena *arena;
	struct job_resources resources; /* no partition's defaults yet: its node counts may be 0 */
	int64_t array_tasks;		/* 1 if it is no array */
	int64_t min_wall_s;		/* --time-min, or 0 */
	const char *req_nodes, *exc_nodes; /* host lists, or NULL */
	const char *eligible_nodes; /* the nodes to choose from, where --nodelist names more than it
				   takes */
	struct constraint constraint;
	struct constraint preferred; /* --prefer; its count is 0 if there is none */
	const struct reservation *reservation;
	int64_t partition_min_nodes; /* the lowest MinNodes of its partitions, or 0 */
	bool is_ruled_out; /* by a GPU type or feature that no node has, which has been reported */
	bool malformed;	   /* too much so to be placed */
};

/* Reports the options that contradict each other. */
struct sbatch_job slurm_job_of(const struct script *script, const struct part *part);
/* Adds the job's GRES, which can set its numbers of nodes and tasks. */
void slurm_add_gres(struct sbatch_job *job);
/* Reports an error about DIRECTIVE, whose fix is to remove it. */
void slurm_conflict(struct sbatch_job *job, const struct directive *directive, const char *format,
		    ...) PRINTF_LIKE(3, 4);
/* An error about the option ID, which names what no node has. Offline, it does not refuse. */
struct finding *slurm_rule_out(struct sbatch_job *job, enum rule rule, enum option_id id,
			       const char *message);

/* Each reports the names that the cluster does not know, or that are not the user's. */
void slurm_check_hosts(struct sbatch_job *job);
void slurm_check_resources(struct sbatch_job *job);
void slurm_check_reservation(struct sbatch_job *job);
/* Whether ATTRIBUTE is known of every node that the job could get. */
bool slurm_lists_all(const struct sbatch_job *job, enum node_attribute attribute);
/* The features, or with GPU_TYPES the types of GPU, that any node has. */
struct words slurm_node_names(const struct sbatch_job *job, bool gpu_types);
/* Reports features that are given to --gres or joined by colons. True if the option ID has any. */
bool slurm_report_misplaced_features(struct sbatch_job *job, enum option_id id);
/* NAME is NULL for the default. */
void slurm_report_unknown_queue(const struct sbatch_job *job, const char *name);
/* The partitions that the job may go to; none if one of them does not exist. */
struct words slurm_find_queues(struct sbatch_job *job);
/* False if the account or the QOS is not the user's. */
bool slurm_check_identity(const struct sbatch_job *job, const struct job_assoc *assoc);

/* Reports a deadline that the job cannot meet with WALL_S. */
void slurm_check_deadline(const struct sbatch_job *job, int64_t wall_s);
/* Notes what the job itself says to wait for. */
void slurm_note_delays(const struct sbatch_job *job);

#endif
