/*
 * Compares a rebuilt script with the job's record. An SBATCH_ variable or 'scontrol
 * update' can give a job what neither its script nor its submit line shows.
 */
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/resubmit/job_record.h"
#include "adapter/slurm/resubmit/restate.h"
#include "adapter/slurm/sbatch/request.h"
#include "base/text.h"
#include "model/job_lookup.h"

#include <inttypes.h>
#include <string.h>

struct record_check {
	struct restated *restated;
	const struct job *job;
	const struct job_origin *origin;
	const struct script *script;
	const struct part *part;
	int64_t cpus, mem_bytes, nodes, gpus; /* of the whole job; UNKNOWN if not reported */
	struct arena *arena;
};

static void take(const struct record_check *check, enum option_id id, const char *value)
{
	restated_set(check->restated, (struct given_option){OPTION(id), value}, check->arena);
	words_printf(&check->restated->notes, check->arena, "It gets %s, which the job had.",
		     sbatch_spell(OPTION(id), value, check->arena));
}

static void differs(const struct record_check *check, const char *had, const char *asked)
{
	restated_doubt(check->restated, check->arena,
		       "The job had %s, but its script and submit line ask for %s.", had, asked);
}

/* squeue makes up a path for a job that was given none. */
static bool is_default_log(const char *path)
{
	const char *rest = text_after(basename(path), "slurm-");

	return rest && text_equal(rest + strspn(rest, "0123456789%Aaj_"), ".out");
}

static void check_log(const struct record_check *check, enum option_id id, const char *key)
{
	const char *had = text_or(native_get(check->origin->record, key), NULL);
	const char *asked = part_text(check->part, id);

	if (!had || is_default_log(had) || (asked && submit_line_same_path(had, asked)) ||
	    (!asked && id == OPT_ERROR &&
	     text_equal(had, native_get(check->origin->record, "StdOut"))) ||
	    text_equal_nocase(asked, "none")) {
		return;
	}
	take(check, id, had);
}

static int64_t min_cpus(const struct record_check *check)
{
	const struct request *request = &check->part->request;

	return amount_multiply(request_processes(request), max64(request->cpus_per_task, 1));
}

/* A site rounds CPUs up, to cores or for memory, and would do so again. */
static void check_counts(const struct record_check *check)
{
	const struct request *request = &check->part->request;
	bool line_is_known = check->origin->command || check->origin->sent;
	bool lacks = check->cpus < min_cpus(check) && !check->part->given[OPT_OVERCOMMIT];

	if (check->cpus > 0 &&
	    (lacks || (check->restated->count_in_doubt && check->cpus != min_cpus(check)))) {
		differs(check, format_counted(check->cpus, "CPU").text,
			format_count(min_cpus(check)).text);
	} else if (!line_is_known && check->cpus > min_cpus(check) && check->nodes == 1 &&
		   min_cpus(check) == max64(request->cpus_per_task, 1)) {
		take(check, OPT_CPUS_PER_TASK, arena_printf(check->arena, "%" PRId64, check->cpus));
	}
	if (request->nodes && check->nodes > 0 &&
	    (check->nodes > max64(request->nodes, request->max_nodes) ||
	     (check->nodes < request->nodes &&
	      (!request->tasks || request->tasks >= request->nodes)))) {
		differs(check, format_counted(check->nodes, "node").text,
			format_count(request->nodes).text);
	}
}

static struct memory default_memory(const struct facts *facts, const struct job *job)
{
	const struct queue *queue = job_queue(facts, job);

	if (!queue || job->gpus != 0) { /* DefMemPerGPU may apply */
		return (struct memory){0};
	}
	return slurm_default_memory(facts, queue);
}

/* With MaxMemPerCPU, Slurm trades memory for each CPU against more CPUs. */
static void check_memory(const struct record_check *check, const struct facts *facts)
{
	struct memory asked = check->part->request.memory;

	if (!asked.per) {
		asked = default_memory(facts, check->job);
	}
	if (asked.bytes <= 0 || asked.per == MEMORY_PER_GPU || check->mem_bytes <= 0 ||
	    check->nodes <= 0 || check->cpus <= 0) {
		return;
	}
	bool per_cpu = asked.per == MEMORY_PER_CPU;
	int64_t min = amount_multiply(asked.bytes, per_cpu ? min_cpus(check) : check->nodes);
	int64_t max = amount_multiply(asked.bytes, per_cpu ? check->cpus : check->nodes);

	if (check->mem_bytes >= min - check->cpus * MIB * per_cpu && check->mem_bytes <= max) {
		return;
	}
	if (!per_cpu && check->mem_bytes == asked.bytes) {
		return; /* counted before Slurm chose how many nodes */
	}
	if (check->nodes == 1 || !per_cpu) {
		take(check, OPT_MEM,
		     sbatch_format_bytes(check->mem_bytes / check->nodes, check->arena));
	} else {
		take(check, OPT_MEM_PER_CPU,
		     sbatch_format_bytes(check->mem_bytes / check->cpus, check->arena));
	}
}

static void check_gpus(const struct record_check *check)
{
	struct gpu_request asked = check->part->request.gpus;
	const char *gres = part_text(check->part, OPT_GRES);
	int64_t count = asked.per == GPUS_PER_NODE ? amount_multiply(asked.count, check->nodes)
						   : asked.count;
	const char *type = text_or(asked.type, "");

	if (check->gpus <= 0 || check->nodes <= 0 || check->gpus == count ||
	    asked.per > GPUS_PER_JOB || (gres && strchr(gres, ',')) ||
	    check->part->request.whole_nodes ||
	    script_find(check->script, 0, OPTION(OPT_TRES_PER_TASK))) {
		return;
	}
	if (asked.count && check->part->holds[FIELD_GPUS]->option != OPTION(OPT_GRES)) {
		differs(check, format_counted(check->gpus, "GPU").text, format_count(count).text);
	} else if (asked.count && check->gpus % check->nodes == 0) {
		take(check, OPT_GRES,
		     arena_printf(check->arena, "gpu:%s%s%" PRId64, type, *type ? ":" : "",
				  check->gpus / check->nodes));
	} else { /* of what type, and how spread, is not recorded */
		differs(check, format_counted(check->gpus, "GPU").text,
			count ? format_count(count).text : "none");
	}
}

/* A directive may spell a quote with a backslash, so the script's text did not show the name. */
static bool is_same_name(const char *recorded, const char *asked)
{
	for (; asked && *recorded && (*recorded == *asked || (*recorded == '`' && *asked == '"'));
	     asked++) {
		recorded++;
	}
	return asked && !*recorded && !*asked;
}

void restated_check_record(struct restated *restated, const struct facts *facts,
			   const struct job *job, const struct job_origin *origin,
			   struct arena *arena)
{
	struct script script = script_of_text(restated->script, arena);
	const char *features = text_or(native_get(origin->record, "Constraints"), NULL);
	struct record_check check = {
		.restated = restated,
		.job = job,
		.origin = origin,
		.script = &script,
		.part = script_parts(&script),
		.cpus = slurm_recorded_amount(origin, RESOURCE_CPU),
		.mem_bytes = slurm_recorded_amount(origin, RESOURCE_MEMORY),
		.nodes = slurm_recorded_amount(origin, RESOURCE_NODE),
		.gpus = slurm_recorded_amount(origin, RESOURCE_GPU),
		.arena = arena,
	};

	if (script.part_count > 1) {
		return; /* the record is of one component */
	}
	/* The allocation can exceed the request, but nothing else is known. */
	if (!known(check.cpus) && !origin->command && !origin->sent) {
		check.cpus = job->cpus;
		check.mem_bytes = job->mem_bytes;
		check.nodes = job->node_count;
		check.gpus = job->gpus;
	}
	if (text_or(job->name, NULL) && !is_same_name(job->name, check.part->request.name)) {
		restated_set(restated, (struct given_option){OPTION(OPT_JOB_NAME), job->name},
			     arena);
	}
	if (features && !text_equal(features, check.part->request.features) &&
	    !check.part->given[OPT_PREFER]) {
		take(&check, OPT_CONSTRAINT, features);
	}
	check_log(&check, OPT_OUTPUT, "StdOut");
	check_log(&check, OPT_ERROR, "StdErr");
	check_counts(&check);
	check_memory(&check, facts);
	check_gpus(&check);
}
