#include "adapter/slurm/ctld/pending.h"

#include "adapter/slurm/common/values.h"
#include "base/text.h"

#include <inttypes.h>

static int64_t count_of(struct native record, const char *field)
{
	return max64(slurm_tres_amount(RESOURCE_CPU, text_or(native_get(record, field), "")), 0);
}

static int64_t bytes_of(struct native record, const char *field)
{
	return slurm_tres_amount(RESOURCE_MEMORY, text_or(native_get(record, field), ""));
}

static int64_t tres_count(const char *list, const char *resource)
{
	return max64(slurm_tres_find(list, resource), 0);
}

static struct gpu_request gres_of(struct native record, const char *field, const char *name,
				  struct arena *arena)
{
	const char *list = native_get(record, field);

	for (struct slurm_gres gres; slurm_next_gres(&list, &gres);) {
		if (text_equal(gres.name, name)) {
			return (struct gpu_request){
				.count = max64(gres.count, 0),
				.type = arena_strdup(arena, text_or(gres.type, NULL))};
		}
	}
	return (struct gpu_request){0};
}

static struct gpu_request read_gpus(struct native record, struct arena *arena)
{
	static const char *const fields[] = {
		[GPUS_PER_NODE] = "tres-per-node",
		[GPUS_PER_JOB] = "tres-per-job",
		[GPUS_PER_TASK] = "tres-per-task",
	};

	for (size_t per = 0; per < COUNT_OF(fields); per++) {
		struct gpu_request gpus = gres_of(record, fields[per], RESOURCE_GPU, arena);

		if (gpus.count) {
			gpus.per = (enum gpus_per)per;
			return gpus;
		}
	}
	return (struct gpu_request){0};
}

static bool is_about(int64_t total, int64_t each, int64_t count)
{
	double ratio = amount_fraction(total, amount_multiply(each, count));

	return ratio > 0.99 && ratio < 1.01; /* both are printed rounded */
}

/*
 * squeue prints memory for each CPU just as it does memory for each node; the total tells. Where
 * MaxMemPerCPU has raised the CPUs of a task, 22.05 leaves the job's count of CPUs as it was.
 */
static void read_memory(struct pending_job *job, int64_t bytes)
{
	int64_t total = job->mem_bytes;
	bool by_node = is_about(total, bytes, job->min_nodes);
	bool by_cpu = is_about(total, bytes, job->cpus) ||
		      is_about(total, bytes, job->adjusted_cpus) ||
		      is_about(total, bytes, amount_multiply(job->tasks, job->cpus_per_task));

	if (known(bytes)) {
		job->memory.per = by_cpu && !by_node ? MEMORY_PER_CPU : MEMORY_PER_NODE;
		job->memory.bytes = bytes / MIB * MIB;
		job->memory_may_be_per_cpu = by_cpu || !by_node;
	}
}

/*
 * Up to 25.11, OverSubscribe=NO means --exclusive. From 26.05 every plain job has it, and the field
 * Exclusive tells (get_job_oversubscribe_value and get_job_exclusive_display_value).
 */
static bool has_whole_nodes(struct native record)
{
	const char *exclusive = text_or(native_get(record, "Exclusive"), NULL);

	if (exclusive) {
		return text_equal(exclusive, "NODE") || text_equal(exclusive, "TOPO");
	}
	return text_equal(native_get(record, "OverSubscribe"), "NO");
}

/*
 * For a job with no maximum, squeue repeats NumNodes (_print_job_max_nodes). From 26.05, which has
 * the field Exclusive, a job with tasks always has one (JOB_IMPLICIT_MAX_NODES).
 */
static int64_t read_max_nodes(const struct pending_job *job, struct native record)
{
	int64_t shown = count_of(record, "MaxNodes");
	bool always_set = native_get(record, "Exclusive") && job->tasks > job->min_nodes;

	return always_set || shown != job->estimated_nodes ? shown : 0;
}

static void read_licenses(struct pending_job *job, struct arena *arena)
{
	const char *list = job->tres;

	for (struct slurm_tres tres; slurm_next_tres(&list, &tres);) {
		const char *name = text_after(tres.resource, "license/");

		if (name) {
			*ARENA_PUSH(arena, job->licenses, job->license_count) =
				(struct gres){arena_strdup(arena, name), NULL,
					      slurm_tres_amount(NULL, tres.value)};
		}
	}
}

struct pending_job slurm_pending_job(const struct job *queued, struct arena *arena)
{
	struct native record = *queued->detail->record;
	const char *tres = native_get(record, "tres-alloc");
	struct pending_job job = {
		.partitions = queued->queue,
		.estimated_nodes = count_of(record, "NumNodes"),
		.min_nodes = max64(tres_count(tres, RESOURCE_NODE), 1),
		.tasks = count_of(record, "NumTasks"),
		.tasks_per_node = count_of(record, "NTPerNode"),
		.cpus_per_task = count_of(record, "cpus-per-task"),
		.cpus = tres_count(tres, RESOURCE_CPU),
		.mem_bytes = tres_count(tres, RESOURCE_MEMORY),
		.adjusted_cpus = count_of(record, "NumCPUs"),
		.cpus_per_node = count_of(record, "MinCPUs"),
		.cpus_per_gpu = gres_of(record, "cpus-per-tres", RESOURCE_GPU, arena).count,
		.one_thread_per_core = count_of(record, "Threads") == 1,
		.mem_per_gpu_bytes = amount_multiply(
			gres_of(record, "mem-per-tres", RESOURCE_GPU, arena).count, MIB),
		.disk_bytes = max64(bytes_of(record, "MinTmpDisk"), 0),
		.gpus = read_gpus(record, arena),
		.whole_nodes = has_whole_nodes(record),
		.min_wall_s = max64(slurm_seconds(native_get(record, "MinTime")), 0),
		.features = slurm_text(native_get(record, "Feature")),
		.preferred = slurm_text(native_get(record, "Prefer")),
		.shards = gres_of(record, "tres-per-node", "shard", arena).count,
		.reservation = slurm_text(native_get(record, "Reservation")),
		.required_nodes = slurm_text(native_get(record, "ReqNodes")),
		.excluded_nodes = slurm_text(native_get(record, "ExcNodes")),
		.tres = tres,
	};

	job.max_nodes = read_max_nodes(&job, record);
	read_memory(&job, bytes_of(record, "MinMemory"));
	read_licenses(&job, arena);
	return job;
}

static void add_option(struct request *request, struct arena *arena, const char *option,
		       const char *value)
{
	if (value) {
		native_add(&request->native, arena, option, value);
	}
}

static void add_count(struct request *request, struct arena *arena, const char *option,
		      int64_t count)
{
	add_option(request, arena, option, count ? label_printf("%" PRId64, count).text : NULL);
}

/* The total is what the job was submitted with, while the other figures may be a partition's. */
static struct memory likely_memory(const struct pending_job *job, int64_t gpus)
{
	if (job->mem_per_gpu_bytes && is_about(job->mem_bytes, job->mem_per_gpu_bytes, gpus)) {
		return (struct memory){MEMORY_PER_GPU, job->mem_per_gpu_bytes};
	}
	if (!job->memory.bytes || job->memory.per == MEMORY_PER_CPU) {
		return job->memory;
	}
	return (struct memory){MEMORY_PER_NODE, job->mem_bytes / job->min_nodes / MIB * MIB};
}

struct request slurm_pending_request(const struct job *job, struct arena *arena)
{
	struct pending_job held = slurm_pending_job(job, arena);
	int64_t spread_tasks = amount_multiply(held.min_nodes, max64(held.tasks_per_node, 1));
	int64_t tasks = held.tasks > held.min_nodes ? held.tasks : spread_tasks;
	bool is_range = held.max_nodes > held.min_nodes && held.max_nodes != held.tasks;
	struct request request = {
		.queue = job->queue,
		.account = job->account,
		.qos = job->qos,
		.nodes = held.min_nodes > 1 || held.max_nodes == 1 || is_range ? held.min_nodes : 0,
		.max_nodes = is_range ? held.max_nodes : 0,
		.tasks = tasks != spread_tasks || held.gpus.per == GPUS_PER_TASK ? tasks : 0,
		.tasks_per_node = held.tasks_per_node,
		.cpus_per_task =
			held.cpus_per_gpu ? 0 : max64(held.cpus_per_task, held.cpus / tasks),
		.memory = likely_memory(&held, job->gpus),
		.gpus = held.gpus,
		.features = held.features,
		.whole_nodes = held.whole_nodes,
		.wall_s = job->wall_s.kind == LIMIT_NONE ? INT64_MAX : limit_or(job->wall_s, 0),
	};

	add_option(&request, arena, "--reservation", held.reservation);
	add_option(&request, arena, "--prefer", held.preferred);
	add_option(&request, arena, "--nodelist", held.required_nodes);
	add_option(&request, arena, "--exclude", held.excluded_nodes);
	add_option(&request, arena, "--gres",
		   held.shards ? label_printf("shard:%" PRId64, held.shards).text : NULL);
	add_count(&request, arena, "--cpus-per-gpu", held.cpus_per_gpu);
	add_count(&request, arena, "--time-min", held.min_wall_s / MINUTE_S);
	add_count(&request, arena, "--tmp", held.disk_bytes / MIB);
	return request;
}
