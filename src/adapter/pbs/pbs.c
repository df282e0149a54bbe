#include "adapter/pbs/pbs.h"

#include "adapter/pbs/server/queue_test.h"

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

static void plan_pro_action(const struct action *action, struct arena *arena,
			    struct command_spec *command)
{
	pbs_plan_action(DIALECT_PRO, action, arena, command);
}

static void plan_torque_action(const struct action *action, struct arena *arena,
			       struct command_spec *command)
{
	pbs_plan_action(DIALECT_TORQUE, action, arena, command);
}

static const struct field_words fields[FIELD_COUNT] = {
	[FIELD_QUEUE] =
		{.label = "Queue",
		 .help = "Each queue has its own nodes and limits. If empty, berth picks one."},
	[FIELD_ACCOUNT] = {.help = "The project to charge (-A), if the site asks for one."},
	[FIELD_QOS] = {.unsupported = true},
	[FIELD_FEATURES] =
		{.help = "Only nodes with these properties or resources, such as bigmem or a:b."},
	[FIELD_WHOLE_NODES] = {.help = "Do not share the nodes with other jobs."},
	[FIELD_TIME] = {.label = "Walltime",
			.help = "The job is stopped after this long: 30m, 2h, 1.5 days."},
	[FIELD_OUTPUT] = {.help = "Where the output is put when the job ends. In a directory, each "
				  "job gets its own file."},
};

static struct tres_limits limits(enum pbs_dialect dialect, const struct facts *facts,
				 const struct queue *queue, struct arena *arena)
{
	struct effective_limits limits =
		pbs_effective_limits(dialect, facts, queue, NULL, NULL, arena);
	struct tres_limits tres = {0};

	for (size_t i = 0; i < limits.count; i++) {
		*ARENA_PUSH(arena, tres.items, tres.count) = limits.items[i].limit;
	}
	return tres;
}

static struct request read_request(enum pbs_dialect dialect, const struct check_input *input,
				   struct arena *arena)
{
	struct qsub_script script = qsub_load(dialect, input, report_scratch(arena));

	return qsub_request(&script);
}

/* The operations of struct rules have no dialect argument, so each dialect has wrappers. */
#define DEFINE_OPERATIONS(name, dialect) \
	static struct queue_access name##_access(const struct facts *facts, \
						 const struct queue *queue, struct arena *arena) \
	{ \
		return pbs_queue_access(dialect, facts, queue, arena); \
	} \
	static struct tres_limits name##_limits( \
		const struct facts *facts, const struct queue *queue, \
		const struct account_qos *account, struct arena *arena) \
	{ \
		(void)account; \
		return limits(dialect, facts, queue, arena); \
	} \
	static struct request name##_read(const struct check_input *input, struct arena *arena) \
	{ \
		return read_request(dialect, input, arena); \
	} \
	static struct request name##_check(const struct check_input *input, struct report *report) \
	{ \
		return pbs_check(dialect, input, report); \
	} \
	static const char *name##_write(const struct check_input *original, \
					const struct request *request, struct arena *arena, \
					enum field *fault, struct error *err) \
	{ \
		return pbs_write(dialect, original, request, arena, fault, err); \
	} \
	static struct words name##_interactive(const struct request *request, const char *shell, \
					       struct arena *arena) \
	{ \
		return pbs_interactive(dialect, request, shell, arena); \
	} \
	static void name##_describe(const struct check_input *input, struct report *report, \
				    struct body_job *job) \
	{ \
		pbs_describe_job(dialect, input, report, job); \
	} \
	static bool name##_command(const struct facts *facts, struct words argv, \
				   struct arena *arena, struct typed_command *command) \
	{ \
		(void)facts; \
		return pbs_read_command(dialect, argv, arena, command); \
	} \
	static struct launch name##_launch(const struct facts *facts, \
					   const struct request *request, struct arena *arena) \
	{ \
		return pbs_launch(dialect, facts, request, arena); \
	}

DEFINE_OPERATIONS(pro, DIALECT_PRO)
DEFINE_OPERATIONS(torque, DIALECT_TORQUE)

#define RULES(name) \
	{ \
		.fields = fields, .extension = ".pbs", .queue_access = name##_access, \
		.limits = name##_limits, .in_use = pbs_in_use, .read = name##_read, \
		.check = name##_check, .write = name##_write, .interactive = name##_interactive, \
		.launch = name##_launch, .describe_job = name##_describe, \
		.read_command = name##_command \
	}

static const struct rules rules[DIALECT_COUNT] = {
	[DIALECT_PRO] = RULES(pro), [DIALECT_TORQUE] = RULES(torque)};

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
	.rules = &rules[dialect], \
	.convert_ops = &pbs_convert_ops[dialect], \
	.job_ops = &pbs_job_ops[dialect], \
	.budgets = budgets, \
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
