#include "adapter/condor/condor.h"

#include "adapter/condor/submit/submit.h"
#include "base/text.h"

static const char *const programs[] = {
	"condor_q",	  "condor_status",     "condor_history", "condor_userprio",
	"condor_version", "condor_config_val", "condor_submit",	 NULL};
static const char *const variables[] = {"CONDOR_CONFIG",	  "_CONDOR_CONDOR_HOST",
					"_condor_CONDOR_HOST",	  "_CONDOR_COLLECTOR_HOST",
					"_condor_COLLECTOR_HOST", "_CONDOR_SCHEDD_HOST",
					"_condor_SCHEDD_HOST",	  "_CONDOR_SCHEDD_NAME",
					"_condor_SCHEDD_NAME",	  NULL};
static const char *const configuration_paths[] = {NULL};

static const struct field_words fields[FIELD_COUNT] = {
	[FIELD_NAME] =
		{.help = "The batch name in the queue, and the name of the saved submit file."},
	[FIELD_QUEUE] = {.unsupported = true},
	[FIELD_ACCOUNT] =
		{.label = "Project",
		 .help = "The project to charge (+ProjectName), if you have more than one."},
	[FIELD_QOS] = {.unsupported = true},
	[FIELD_NODES] = {.unsupported = true},
	[FIELD_TASKS] = {.unsupported = true},
	[FIELD_TASKS_PER_NODE] = {.unsupported = true},
	[FIELD_CPUS] =
		{.help = "More CPUs help only a program that uses threads, and fewer slots match."},
	[FIELD_MEMORY] =
		{.help = "For example 8G or 2G/core. A job that uses more is put on hold."},
	[FIELD_FEATURES] = {.is_expression = true,
			    .label = "Requires",
			    .help = "A ClassAd test of the machine, such as OpSysMajorVer == 9. "
				    "Best left empty."},
	[FIELD_WHOLE_NODES] = {.unsupported = true},
	[FIELD_TIME] = {.help = "The job is put on hold after this long: 30m, 2h, 1.5 days. Empty "
				"for no limit."},
	[FIELD_OUTPUT] = {.label = "Output"},
	[FIELD_REQUEUE] = {.unsupported = true},
	[FIELD_GPU_CAPABILITY] =
		{.help = "Minimum compute capability: 7.0 is a V100, 8.0 an A100, 9.0 an H100."},
	[FIELD_GPU_MEMORY] = {.help = "Minimum memory per GPU, such as 20G. A 40 GB card reports "
				      "less than 40G."},
	[FIELD_GPU_CUDA] =
		{.help = "The CUDA release that the GPU's driver must support, such as 12.6."},
	[FIELD_DISK] =
		{.help = "Scratch space for the input, the container and the output, such as 10G."},
	[FIELD_CONTAINER] =
		{.help = "An image to run in: docker://NAME, a .sif file, or osdf:///PATH."},
	[FIELD_INPUTS] =
		{.help = "Files to send besides those that the command names, with commas."},
	[FIELD_OUTPUTS] = {.help = "What to bring back, with commas. If empty, all that is new."},
};

/* A pool has no queues: all of its machines are open to every job that they match. */
static const struct reader queues_reader = {0};

static struct queue_access queue_access(const struct facts *facts, const struct queue *queue,
					struct arena *arena)
{
	(void)facts;
	(void)queue;
	(void)arena;
	return (struct queue_access){.access = ACCESS_OPEN};
}

static const struct rules rules = {
	.fields = fields,
	.extension = ".sub",
	.interactive_option = "-append",
	.queue_access = queue_access,
	.read = condor_read,
	.check = condor_check,
	.write = condor_write,
	.interactive = condor_interactive,
};

static struct words job_shell(const struct job *job, const char *shell, struct arena *arena)
{
	struct words command = words_split(arena, "condor_ssh_to_job", " ");

	(void)shell; /* HTCondor starts one of its own */
	words_add(&command, arena, job->id);
	return command;
}

static struct words peek_log(const struct job *job, bool errors, struct arena *arena)
{
	const struct job_detail *detail = job_detail_of(job);
	struct words command = {0};

	if (detail->logs_at_end && job->state == JOB_RUNNING) {
		/* condor_tail asks again for ever if the file is not there (23.9.6). */
		command = words_split(arena, "timeout 8 condor_tail -maxbytes 4194304", " ");
		if (errors && detail->errors && !text_equal(detail->errors, detail->output)) {
			words_add_all(&command, arena, WORDS("-no-stdout", "-stderr"));
		}
		words_add(&command, arena, arena_strdup(arena, job->id));
	}
	return command;
}

static const struct job_ops job_ops = {
	.explain = condor_explain,
	.can_change = condor_can_change,
	.obstacle = condor_obstacle,
	.reach = condor_reach,
	.hold_cause = condor_hold_cause,
	.holds_running_jobs = true,
	.forgets_ended_jobs = true,
	.script_paths = condor_script_paths,
	.restate = condor_restate,
	.keep_tasks = condor_keep_tasks,
	.peek_log = peek_log,
	.names_jobs_by_program = true,
	.shell = job_shell,
};

static int64_t job_cost_msu(const struct facts *facts, const struct job *job, int64_t seconds)
{
	int64_t cost = amount_multiply(
		credits_hourly(facts->credits, job->cpus, job->mem_bytes, job->gpus), seconds);

	return known(cost) ? cost / HOUR_S : UNKNOWN;
}

const struct adapter condor_adapter = {
	.name = "condor",
	.title = "HTCondor",
	.queue_word = "queue",
	.launcher = "",
	.cpus_variable = "OMP_NUM_THREADS", /* which HTCondor sets to the job's CPUs */
	.task_variable = TASK_VARIABLE,
	.task_pattern = "%a",
	.programs = programs,
	.variables = variables,
	.no_file_word = "ONLY_ENV",
	.configuration_paths = configuration_paths,
	.readers =
		{
			[SOURCE_SETTINGS] = &condor_settings_reader,
			[SOURCE_MY_JOBS] = &condor_my_jobs_reader,
			[SOURCE_ALL_JOBS] = &condor_all_jobs_reader,
			[SOURCE_NODES] = &condor_slots_reader,
			[SOURCE_QUEUES] = &queues_reader,
			[SOURCE_USAGE] = &condor_usage_reader,
			[SOURCE_HISTORY] = &condor_history_reader,
		},
	.rules = &rules,
	.job_ops = &job_ops,
	.convert_ops = &condor_convert_ops,
	.budgets = condor_budgets,
	.job_cost_msu = job_cost_msu,
	.plan_action = condor_plan_action,
	.finish_action = condor_finish_action,
};
