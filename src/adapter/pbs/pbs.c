#include "adapter/pbs/pbs.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

static const char *const programs[] = {"qstat", "pbsnodes", "qsub", "qdel", NULL};
static const char *const variables[] = {"PBS_CONF_FILE", "PBS_DEFAULT", "PBS_SERVER", NULL};

static const char *const pro_paths[] = {"/etc/pbs.conf", NULL};
static const char *const torque_paths[] = {"/var/spool/torque/server_name",
					   "/var/lib/torque/server_name", "/etc/torque/server_name",
					   "/var/spool/pbs/server_name", NULL};

static bool is_pro_version(const char *printed)
{
	return strstr(printed, "pbs_version = ") != NULL;
}

/* "Version: 6.1.3", or in Torque 2 "version: 2.5.13". Slurm's qstat has no such option. */
static bool is_torque_version(const char *printed)
{
	for (const char *at = printed; (at = strcasestr(at, "version: ")); at++) {
		if ((at == printed || at[-1] == '\n') &&
		    isdigit((unsigned char)at[strlen("version: ")])) {
			return true;
		}
	}
	return false;
}

/* PBS keeps no budgets. A site's bank is read by the command that its profile names. */
static bool budgets(const struct facts *facts, struct arena *arena, struct budget_list *out)
{
	(void)facts, (void)arena;
	*out = (struct budget_list){0};
	return true;
}

static int64_t job_cost_msu(const struct facts *facts, const struct job *job, int64_t seconds)
{
	(void)facts, (void)job, (void)seconds;
	return UNKNOWN;
}

static void plan_pro_action(const struct action *action, struct arena *arena, struct step *step)
{
	pbs_plan_action(DIALECT_PRO, action, arena, step);
}

static void plan_torque_action(const struct action *action, struct arena *arena, struct step *step)
{
	pbs_plan_action(DIALECT_TORQUE, action, arena, step);
}

/* clang-format off */
#define COMMON_MEMBERS(dialect) \
	.queue_word = "queue", \
	.launcher = "mpiexec", \
	.programs = programs, \
	.variables = variables, \
	.readers = { \
		[SOURCE_SETTINGS] = &pbs_settings_readers[dialect], \
		[SOURCE_MY_JOBS] = &pbs_my_jobs_readers[dialect], \
		[SOURCE_ALL_JOBS] = &pbs_all_jobs_readers[dialect], \
		[SOURCE_NODES] = &pbs_nodes_readers[dialect], \
		[SOURCE_QUEUES] = &pbs_queues_readers[dialect], \
		[SOURCE_USAGE] = &pbs_usage_readers[dialect], \
		[SOURCE_HISTORY] = &pbs_history_readers[dialect], \
	}, \
	.rules = &pbs_rules[dialect], \
	.convert_ops = &pbs_convert_ops[dialect], \
	.job_ops = &pbs_job_ops[dialect], \
	.budgets = budgets, \
	.job_cost_msu = job_cost_msu, \
	.finish_action = pbs_finish_action
/* clang-format on */

const struct adapter pbs_adapter = {
	.name = "pbs",
	.title = "PBS",
	.cpus_variable = "NCPUS",
	.task_variable = "PBS_ARRAY_INDEX",
	.task_pattern = "^array_index^",
	.owns_version = is_pro_version,
	.configuration_paths = pro_paths,
	.plan_action = plan_pro_action,
	COMMON_MEMBERS(DIALECT_PRO),
};

const struct adapter torque_adapter = {
	.name = "torque",
	.title = "Torque",
	.cpus_variable = "PBS_NUM_PPN",
	.task_variable = "PBS_ARRAYID",
	.task_pattern = "${PBS_ARRAYID}",
	.owns_version = is_torque_version,
	.configuration_paths = torque_paths,
	.plan_action = plan_torque_action,
	COMMON_MEMBERS(DIALECT_TORQUE),
};
