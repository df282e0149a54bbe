#include "adapter/slurm/slurm.h"

static const char *const programs[] = {"squeue", "scontrol", "sacctmgr", "sshare", "sbatch", NULL};
static const char *const variables[] = {"SLURM_CONF", "SLURM_CONF_SERVER", NULL};

const struct adapter slurm_adapter = {
	.name = "slurm",
	.title = "Slurm",
	.queue_word = "partition",
	.launcher = "srun",
	.cpus_variable = "SLURM_CPUS_PER_TASK",
	.task_variable = "SLURM_ARRAY_TASK_ID",
	.programs = programs,
	.variables = variables,
	.readers =
		{
			[SOURCE_SETTINGS] = &slurm_settings_reader,
			[SOURCE_MY_JOBS] = &slurm_my_jobs_reader,
			[SOURCE_ALL_JOBS] = &slurm_all_jobs_reader,
			[SOURCE_NODES] = &slurm_nodes_reader,
			[SOURCE_QUEUES] = &slurm_queues_reader,
			[SOURCE_LIMITS] = &slurm_limits_reader,
			[SOURCE_USAGE] = &slurm_usage_reader,
		},
	.rules = &slurm_rules,
	.budgets = slurm_budgets,
	.job_cost_msu = slurm_job_cost_msu,
	.plan_action = slurm_plan_action,
	.finish_action = slurm_finish_action,
};
