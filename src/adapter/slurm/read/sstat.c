/* What a running job uses: sstat for its running steps, sacct for the rest, and nvidia-smi. */
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/read/step_usage.h"
#include "adapter/slurm/resubmit/job_record.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"
#include "model/job_sample.h"

#include <inttypes.h>
#include <string.h>

#define PROBE_NAME "berth-top"

enum { STEP, NODES, TOTAL, LARGEST, SSTAT_FIELDS };
enum { ENDED = 1, USED = TOTAL, CPU, NAME, SACCT_FIELDS };
enum { INDEX, UUID, BUSY, MEMORY_USED, MEMORY, GPU_FIELDS };

/*
 * Unless cgroups hide them, nvidia-smi lists other jobs' GPUs too, so each line says whose are.
 * It never fails, or srun's complaint would follow the cause.
 */
static const char probe[] =
	"gpus=$(nvidia-smi --query-gpu=index,uuid,utilization.gpu,memory.used,memory.total "
	"--format=csv,noheader,nounits) || { printf '%s\\n' \"$gpus\" | head -n 1 >&2; exit 0; }; "
	"printf '%s\\n' \"$gpus\" | while read -r gpu; do "
	"echo \"$SLURMD_NODENAME|$CUDA_VISIBLE_DEVICES|$gpu\"; done";

/* Inside another job, these would size the step. */
static const char *const step_variables[] = {
	"SLURM_JOB",
	"SLURM_STEP",
	"SLURM_N",
	"SLURM_CPU",
	"SLURM_MEM",
	"SLURM_GPU",
	"SLURM_TRES",
	"SLURM_TASKS",
	"SLURM_GRES",
	"SLURM_LABEL",
	"SLURM_CLUSTERS=",
	"SRUN_",
	"CUDA_VISIBLE_DEVICES=",
	NULL,
};

static void plan_probe(const struct job *job, struct arena *arena, struct command_spec *command)
{
	int64_t nodes = max64(job->node_count, 1);

	slurm_plan_query(command, arena,
			 arena_printf(arena,
				      "srun --jobid=%s --overlap --immediate=15 --quiet --mpi=none "
				      "--chdir=/ --job-name=" PROBE_NAME " --nodes=%" PRId64
				      " --ntasks=%" PRId64 " --ntasks-per-node=1 /bin/sh -c",
				      slurm_job_number(job), nodes, nodes));
	words_add(&command->argv, arena, probe);
	command->unset_prefixes = step_variables;
	command->as_login = true;
}

void slurm_plan_sample(const struct facts *facts, const struct job *job, enum sample_query query,
		       struct arena *arena, struct command_spec *command)
{
	if (query == SAMPLE_GPUS) {
		plan_probe(job, arena, command);
	} else if (query == SAMPLE_RUNNING_STEPS) {
		slurm_plan_query(command, arena,
				 "sstat --allsteps --noheader --parsable2 --noconvert "
				 "--format=JobID,Nodelist,TRESUsageInTot,TRESUsageInMax");
		words_printf(&command->argv, arena, "--jobs=%s", slurm_job_number(job));
	} else if (!facts->settings || facts->settings->keeps_accounts) {
		slurm_plan_query(command, arena,
				 "sacct --local --noheader --parsable2 --noconvert "
				 "--format=JobIDRaw,End,TRESUsageInTot,TotalCPU,JobName");
		words_printf(&command->argv, arena, "--jobs=%s", job->id);
	}
}

/* Cuts a copy of LINE into COUNT fields, of which the last has all the rest. */
static bool split(const char *line, const char *marks, const char **fields, size_t count,
		  struct arena *arena)
{
	char *rest = arena_strdup(arena, line);

	for (size_t i = 0; i < count; i++) {
		if (!rest) {
			return false;
		}
		fields[i] = text_trim(i + 1 < count ? strsep(&rest, marks) : rest);
	}
	return true;
}

/* The id of an array is also that of one task, and sstat then lists the steps of them all. */
static bool is_step_of(const struct job *job, const char *id)
{
	const char *rest = text_after(id, slurm_job_number(job));

	if (!rest || *rest != '.') {
		rest = text_after(id, job->id);
	}
	return rest && *rest == '.';
}

static void add(int64_t *total, int64_t amount)
{
	if (known(amount)) {
		*total = amount_add(max64(*total, 0), amount);
	}
}

/* The totals are of this moment; the largest are each the peak of one task. */
static void read_running(const struct facts *facts, const struct job *job, struct words lines,
			 struct job_sample *sample, struct arena *arena)
{
	struct step_nodes nodes = {0};
	bool has_gpus = step_gpus_are_measured(facts, job);

	for (size_t i = 0; i < lines.count; i++) {
		const char *fields[SSTAT_FIELDS];

		if (!split(lines.items[i], "|", fields, SSTAT_FIELDS, arena) ||
		    !is_step_of(job, fields[STEP])) {
			continue;
		}
		struct step_usage now = step_usage_read(fields[TOTAL]),
				  largest = step_usage_read(fields[LARGEST]);

		if (!known(now.cpu_ms)) {
			continue;
		}
		words_add(&sample->steps, arena, strchr(fields[STEP], '.'));
		add(&sample->cpu_ms, now.cpu_ms);
		add(&sample->mem_bytes, now.mem_bytes);
		add(&sample->gpu_percent, has_gpus ? now.gpu_percent : UNKNOWN);
		add(&sample->gpu_mem_bytes, has_gpus ? now.gpu_mem_bytes : UNKNOWN);
		sample->peak_mem_bytes =
			max64(sample->peak_mem_bytes, max64(largest.mem_bytes, sample->mem_bytes));
		sample->gpus_in_use =
			sample->gpus_in_use || now.gpu_percent > 0 || largest.gpu_percent > 0;
		step_nodes_add(&nodes, job, fields[STEP], fields[NODES], now.cpu_ms, arena);
	}
	sample->nodes = nodes.count;
}

static void read_ended(const struct job *job, struct words lines, struct job_sample *sample,
		       struct arena *arena)
{
	bool is_listed = false, lags = false;

	for (size_t i = 0; i < lines.count; i++) {
		const char *fields[SACCT_FIELDS];

		if (!split(lines.items[i], "|", fields, SACCT_FIELDS, arena)) {
			continue;
		}
		is_listed = is_listed || text_equal(fields[STEP], slurm_job_number(job));
		if (!is_step_of(job, fields[STEP]) || text_equal(fields[NAME], PROBE_NAME) ||
		    words_contain(sample->steps, strchr(fields[STEP], '.'))) {
			continue;
		}
		struct step_usage used = step_usage_read(fields[USED]);
		int64_t end_s = amount_parse(fields[ENDED]);

		lags = lags || (!known(end_s) && !strstr(fields[STEP], ".extern"));
		/* TotalCPU lacks the time of processes that were killed. */
		add(&sample->cpu_ms, max64(used.cpu_ms, step_cpu_ms(fields[CPU])));
		sample->peak_mem_bytes = max64(sample->peak_mem_bytes, used.mem_bytes);
		if (used.gpu_percent != 0) {
			sample->gpus_used_s = max64(sample->gpus_used_s, end_s);
		}
	}
	sample->has_ended_steps = is_listed && !lags;
}

static void read_gpus(const struct job *job, struct words lines, struct job_sample *sample,
		      struct arena *arena)
{
	for (size_t i = 0; i < lines.count; i++) {
		const char *parts[3], *fields[GPU_FIELDS];

		if (!split(lines.items[i], "|", parts, COUNT_OF(parts), arena) ||
		    !split(parts[2], ",", fields, GPU_FIELDS, arena) ||
		    !known(amount_parse(fields[INDEX]))) {
			continue;
		}
		struct words own = words_split(arena, parts[1], ",");

		if (!own.count || words_contain(own, fields[INDEX]) ||
		    words_contain(own, fields[UUID])) {
			*ARENA_PUSH(arena, sample->gpus, sample->gpu_count) = (struct gpu_use){
				parts[0], amount_parse(fields[BUSY]),
				amount_multiply(amount_parse(fields[MEMORY_USED]), MIB),
				amount_multiply(amount_parse(fields[MEMORY]), MIB)};
		}
	}
	if ((int64_t)sample->gpu_count > job->gpus) { /* some are other jobs' */
		sample->gpu_count = 0;
	}
}

void slurm_read_sample(const struct facts *facts, const struct job *job, enum sample_query query,
		       const char *output, struct job_sample *sample, struct arena *arena)
{
	struct words lines = words_split(arena, output, "\r\n");

	if (query == SAMPLE_RUNNING_STEPS) {
		read_running(facts, job, lines, sample, arena);
	} else if (query == SAMPLE_ENDED_STEPS) {
		read_ended(job, lines, sample, arena);
	} else {
		read_gpus(job, lines, sample, arena);
	}
}
