/* Slurm, through its command-line clients. Their text is stable across releases; JSON is not. */
#ifndef BERTH_ADAPTER_SLURM_SLURM_H
#define BERTH_ADAPTER_SLURM_SLURM_H

#include "adapter/adapter.h"

extern const struct adapter slurm_adapter;

/* The parts of the table, each in the file of its name. */
extern const struct reader slurm_settings_reader, slurm_my_jobs_reader, slurm_all_jobs_reader,
	slurm_nodes_reader, slurm_queues_reader, slurm_limits_reader, slurm_usage_reader,
	slurm_members_reader, slurm_history_reader, slurm_team_history_reader,
	slurm_past_jobs_reader, slurm_recent_jobs_reader, slurm_team_jobs_reader, slurm_span_reader,
	slurm_waits_reader, slurm_fair_share_reader, slurm_other_clusters_reader;
extern const struct rules slurm_rules;
extern const struct convert_ops slurm_convert_ops;
extern const struct job_ops slurm_job_ops;

struct words slurm_add_cluster_flag(struct words argv, const char *other_cluster,
				    struct arena *arena);
bool slurm_budgets(const struct facts *facts, struct arena *arena, struct budget_list *out);
int64_t slurm_job_cost_msu(const struct facts *facts, const struct job *job, int64_t seconds);

struct explanation slurm_explain(const struct job *job);
struct hold_cause slurm_hold_cause(const struct job *job);
void slurm_plan_sample(const struct facts *facts, const struct job *job, enum sample_query query,
		       struct arena *arena, struct command_spec *command);
void slurm_read_sample(const struct facts *facts, const struct job *job, enum sample_query query,
		       const char *output, struct job_sample *sample, struct arena *arena);
bool slurm_can_change(const struct request *change);
void slurm_plan_action(const struct action *action, struct arena *arena,
		       struct command_spec *command);
struct action_result slurm_finish_action(const struct action *action, const char *output,
					 const struct command_end *end, struct arena *arena);

static inline const char *slurm_default_log(const struct job *job)
{
	return job->group ? "slurm-%A_%a.out" : "slurm-%j.out";
}

#endif
