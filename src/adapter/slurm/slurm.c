#include "adapter/slurm/slurm.h"

#include "adapter/slurm/dry_run.h"
#include "adapter/slurm/rest/rest.h"
#include "base/text.h"

#include <string.h>

static const char *const programs[] = {"squeue", "scontrol", "sacctmgr", "sshare",
				       "sacct",	 "sbatch",   NULL};
static const char *const variables[] = {"SLURM_CONF", "SLURM_CONF_SERVER", NULL};
/* The first beats the others (env_vars in sbatch's and salloc's opt.c, 22.05 to 26.05). */
static const char *const cluster_variables[] = {"SLURM_CLUSTERS", "SBATCH_CLUSTERS",
						"SALLOC_CLUSTERS", NULL};

static const char *const configuration_paths[] = {
	"/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/run/slurm/conf/slurm.conf", NULL};

/* These go to slurmdbd. A poll of any other source costs slurmctld two RPCs. */
#define FROM_SLURMDBD \
	(WANT(SOURCE_LIMITS) | WANT(SOURCE_HISTORY) | WANT(SOURCE_TEAM_HISTORY) | \
	 WANT(SOURCE_PAST_JOBS) | WANT(SOURCE_RECENT_JOBS) | WANT(SOURCE_TEAM_JOBS) | \
	 WANT(SOURCE_SPAN) | WANT(SOURCE_WAITS))

static const char *configured_name(char *configuration)
{
	while (configuration) {
		char *value = strsep(&configuration, "\n");

		if (text_equal_nocase(text_trim(strsep(&value, "=")), "ClusterName") && value) {
			return text_trim(strsep(&value, "#"));
		}
	}
	return NULL;
}

const struct adapter slurm_adapter = {
	.name = "slurm",
	.title = "Slurm",
	.queue_word = "partition",
	.launcher = "srun",
	.cpus_variable = "SLURM_CPUS_PER_TASK",
	.task_variable = "SLURM_ARRAY_TASK_ID",
	.task_pattern = "%a",
	.programs = programs,
	.variables = variables,
	.configuration_paths = configuration_paths,
	.configured_name = configured_name,
	.other_clusters = &slurm_other_clusters_reader,
	.add_cluster_flag = slurm_add_cluster_flag,
	.cluster_variables = cluster_variables,
	.over_rest = &slurm_rest_adapter,
	.rest_auth = &slurm_rest_auth,
	.readers =
		{
			[SOURCE_SETTINGS] = &slurm_settings_reader,
			[SOURCE_MY_JOBS] = &slurm_my_jobs_reader,
			[SOURCE_ALL_JOBS] = &slurm_all_jobs_reader,
			[SOURCE_NODES] = &slurm_nodes_reader,
			[SOURCE_QUEUES] = &slurm_queues_reader,
			[SOURCE_LIMITS] = &slurm_limits_reader,
			[SOURCE_USAGE] = &slurm_usage_reader,
			[SOURCE_MEMBERS] = &slurm_members_reader,
			[SOURCE_HISTORY] = &slurm_history_reader,
			[SOURCE_TEAM_HISTORY] = &slurm_team_history_reader,
			[SOURCE_PAST_JOBS] = &slurm_past_jobs_reader,
			[SOURCE_RECENT_JOBS] = &slurm_recent_jobs_reader,
			[SOURCE_SPAN] = &slurm_span_reader,
			[SOURCE_WAITS] = &slurm_waits_reader,
			[SOURCE_FAIR_SHARE] = &slurm_fair_share_reader,
			[SOURCE_TEAM_JOBS] = &slurm_team_jobs_reader,
		},
	.database_sources = FROM_SLURMDBD,
	.rules = &slurm_rules,
	.convert_ops = &slurm_convert_ops,
	.job_ops = &slurm_job_ops,
	.budgets = slurm_budgets,
	.job_cost_msu = slurm_job_cost_msu,
	.plan_action = slurm_plan_action,
	.finish_action = slurm_finish_action,
	.plan_dry_run = slurm_plan_dry_run,
	.finish_dry_run = slurm_finish_dry_run,
};
