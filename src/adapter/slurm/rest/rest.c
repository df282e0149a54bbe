#include "adapter/slurm/rest/rest.h"

#include "adapter/slurm/ctld/check.h"
#include "adapter/slurm/sbatch/launch.h"
#include "adapter/slurm/sbatch/request.h"
#include "adapter/slurm/slurm.h"

static const char *const nothing[] = {NULL};

/* REST reports usage only through the shares, which have only TRES minutes. */
static int64_t in_use(const struct facts *facts, const struct queue *queue,
		      const struct account_qos *account, const struct tres_limit *limit)
{
	bool is_reported =
		limit->scope == SCOPE_GROUP_MINUTES || limit->scope == SCOPE_GROUP_RUN_MINUTES;

	return is_reported ? slurm_in_use(facts, queue, account, limit) : UNKNOWN;
}

static const struct rules rules = {
	.has_field = slurm_has_field,
	.queue_access = slurm_queue_access,
	.limits = slurm_limits,
	.in_use = in_use,
	.read = slurm_read,
	.check = rest_check,
	.write = slurm_write,
	.interactive = slurm_interactive,
	.launch = slurm_launch,
	.takes_gpu_total = slurm_takes_gpu_total,
};

static const struct job_ops job_ops = {.explain = slurm_explain, .hold_cause = slurm_hold_cause};

const struct adapter slurm_rest_adapter = {
	.name = "slurm-rest",
	.title = "Slurm",
	.queue_word = "partition",
	.launcher = "srun",
	.cpus_variable = "SLURM_CPUS_PER_TASK",
	.task_variable = "SLURM_ARRAY_TASK_ID",
	.task_pattern = "%a",
	.programs = nothing,
	.variables = nothing,
	.configuration_paths = nothing,
	.readers =
		{
			[SOURCE_SETTINGS] = &rest_settings_reader,
			[SOURCE_MY_JOBS] = &rest_my_jobs_reader,
			[SOURCE_ALL_JOBS] = &rest_all_jobs_reader,
			[SOURCE_NODES] = &rest_nodes_reader,
			[SOURCE_QUEUES] = &rest_queues_reader,
			[SOURCE_LIMITS] = &rest_limits_reader,
			[SOURCE_USAGE] = &rest_usage_reader,
		},
	.rules = &rules,
	.convert_ops = &slurm_convert_ops,
	.job_ops = &job_ops,
	.budgets = slurm_budgets,
	.job_cost_msu = slurm_job_cost_msu,
	.plan_action = rest_plan_action,
	.finish_action = rest_finish_action,
};

/* 'scontrol token' writes "sun"; the others come from an identity provider. */
static const char *const user_claims[] = {"sun", "username", "preferred_username", NULL};

const struct rest_auth slurm_rest_auth = {
	.user_header = "X-SLURM-USER-NAME",
	.token_header = "X-SLURM-USER-TOKEN",
	.variable = "SLURM_JWT",
	.token_command = "scontrol token",
	.user_claims = user_claims,
};
