/*
 * Holding a restated script against what the job really had. An SBATCH_ variable, or scontrol
 * update, gives a job what neither its script nor its submit line shows.
 */
#include "adapter/slurm/conf.h"
#include "adapter/slurm/resubmit/job_record.h"
#include "adapter/slurm/resubmit/restate.h"
#include "adapter/slurm/sbatch/request.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

struct holding {
	struct restated *restated;
	const struct job *job;
	const struct job_origin *origin;
	const struct script *script;
	const struct part *part;
	int64_t cpus, mem_bytes, nodes, gpus; /* of the whole job; UNKNOWN if not told */
	struct arena *arena;
};

static void take(const struct holding *held, enum option_id id, const char *value)
{
	restated_set(held->restated, (struct given_option){OPTION(id), value}, held->arena);
	words_add(&held->restated->notes, held->arena,
		  arena_printf(held->arena, "It gets %s, which the job had.",
			       sbatch_spell(OPTION(id), value, held->arena)));
}

static void differs(const struct holding *held, const char *had, const char *asked)
{
	restated_doubt(held->restated, held->arena,
		       "The job had %s, but its script and submit line ask for %s.", had, asked);
}

/* squeue makes up a path for a job that was given none. */
static bool is_default_log(const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *rest = text_after(slash ? slash + 1 : path, "slurm-");

	return rest && text_equal(rest + strspn(rest, "0123456789%Aaj_"), ".out");
}

static void hold_log(const struct holding *held, enum option_id id, const char *key)
{
	const char *had = text_or(native_get(held->origin->record, key), NULL);
	const char *asked = part_text(held->part, id);

	if (!had || is_default_log(had) || (asked && submit_line_same_path(had, asked)) ||
	    (!asked && id == OPT_ERROR &&
	     text_equal(had, native_get(held->origin->record, "StdOut"))) ||
	    text_equal_nocase(asked, "none")) {
		return;
	}
	take(held, id, had);
}

static int64_t least_cpus(const struct holding *held)
{
	const struct request *request = &held->part->request;
	int64_t tasks = request->tasks ? request->tasks
				       : amount_multiply(max64(request->nodes, 1),
							 max64(request->tasks_per_node, 1));

	return amount_multiply(tasks, max64(request->cpus_per_task, 1));
}

/* A site rounds CPUs up, to cores or for memory, and would do so again. */
static void hold_counts(const struct holding *held)
{
	const struct request *request = &held->part->request;
	bool line_is_known = held->origin->command || held->origin->sent;
	bool lacks = held->cpus < least_cpus(held) && !held->part->given[OPT_OVERCOMMIT];

	if (held->cpus > 0 &&
	    (lacks || (held->restated->count_in_doubt && held->cpus != least_cpus(held)))) {
		differs(held, format_counted(held->cpus, "CPU").text,
			format_count(least_cpus(held)).text);
	} else if (!line_is_known && held->cpus > least_cpus(held) && held->nodes == 1 &&
		   least_cpus(held) == max64(request->cpus_per_task, 1)) {
		take(held, OPT_CPUS_PER_TASK, arena_printf(held->arena, "%" PRId64, held->cpus));
	}
	if (request->nodes && held->nodes > 0 &&
	    (held->nodes > max64(request->nodes, request->max_nodes) ||
	     (held->nodes < request->nodes &&
	      (!request->tasks || request->tasks >= request->nodes)))) {
		differs(held, format_counted(held->nodes, "node").text,
			format_count(request->nodes).text);
	}
}

static struct memory default_memory(const struct facts *facts, const struct job *job)
{
	const struct queue *queue =
		facts->queues && job->queue ? queue_find(facts->queues, job->queue) : NULL;

	if (!queue || job->gpus != 0) { /* DefMemPerGPU may apply */
		return (struct memory){0};
	}
	return slurm_default_memory(facts, queue);
}

/* With MaxMemPerCPU, Slurm trades memory for each CPU against more CPUs. */
static void hold_memory(const struct holding *held, const struct facts *facts)
{
	struct memory asked = held->part->request.memory;

	asked = asked.per ? asked : default_memory(facts, held->job);
	if (asked.bytes <= 0 || asked.per == MEMORY_PER_GPU || held->mem_bytes <= 0 ||
	    held->nodes <= 0 || held->cpus <= 0) {
		return;
	}
	bool per_cpu = asked.per == MEMORY_PER_CPU;
	int64_t least = amount_multiply(asked.bytes, per_cpu ? least_cpus(held) : held->nodes);
	int64_t most = amount_multiply(asked.bytes, per_cpu ? held->cpus : held->nodes);

	if (held->mem_bytes >= least - held->cpus * MIB * per_cpu && held->mem_bytes <= most) {
		return;
	}
	if (!per_cpu && held->mem_bytes == asked.bytes) {
		return; /* counted before Slurm chose how many nodes */
	}
	if (held->nodes == 1 || !per_cpu) {
		take(held, OPT_MEM,
		     sbatch_format_bytes(held->mem_bytes / held->nodes, held->arena));
	} else {
		take(held, OPT_MEM_PER_CPU,
		     sbatch_format_bytes(held->mem_bytes / held->cpus, held->arena));
	}
}

static void hold_gpus(const struct holding *held)
{
	struct gpu_request asked = held->part->request.gpus;
	const char *gres = part_text(held->part, OPT_GRES);
	int64_t count = asked.per == GPUS_PER_NODE ? amount_multiply(asked.count, held->nodes)
						   : asked.count;
	const char *type = text_or(asked.type, "");

	if (held->gpus <= 0 || held->nodes <= 0 || held->gpus == count ||
	    asked.per > GPUS_PER_JOB || (gres && strchr(gres, ',')) ||
	    held->part->request.whole_nodes ||
	    script_find(held->script, 0, sbatch_option_by_name("tres-per-task"))) {
		return;
	}
	if (asked.count && held->part->holds[FIELD_GPUS]->option != OPTION(OPT_GRES)) {
		differs(held, format_counted(held->gpus, "GPU").text, format_count(count).text);
	} else if (asked.count && held->gpus % held->nodes == 0) {
		take(held, OPT_GRES,
		     arena_printf(held->arena, "gpu:%s%s%" PRId64, type, *type ? ":" : "",
				  held->gpus / held->nodes));
	} else { /* of what type, and how spread, is not recorded */
		differs(held, format_counted(held->gpus, "GPU").text,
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

void restated_hold(struct restated *restated, const struct facts *facts, const struct job *job,
		   const struct job_origin *origin, struct arena *arena)
{
	struct script script = script_of_text(restated->script, arena);
	const char *features = text_or(native_get(origin->record, "Constraints"), NULL);
	struct holding held = {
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
		return; /* the record is of one part */
	}
	/* What it was given can be more than it asked for, but is all there is to go by. */
	if (!known(held.cpus) && !origin->command && !origin->sent) {
		held.cpus = job->cpus;
		held.mem_bytes = job->mem_bytes;
		held.nodes = job->node_count;
		held.gpus = job->gpus;
	}
	if (text_or(job->name, NULL) && !is_same_name(job->name, held.part->request.name)) {
		restated_set(restated, (struct given_option){OPTION(OPT_JOB_NAME), job->name},
			     arena);
	}
	if (features && !text_equal(features, held.part->request.features) &&
	    !held.part->given[OPT_PREFER]) {
		take(&held, OPT_CONSTRAINT, features);
	}
	hold_log(&held, OPT_OUTPUT, "StdOut");
	hold_log(&held, OPT_ERROR, "StdErr");
	hold_counts(&held);
	hold_memory(&held, facts);
	hold_gpus(&held);
}
