#include "tests/bench/forecast/replay.h"

#include "model/waits.h"

/* The only way from the log to the forecaster, so that nothing after NOW_S reaches it. */
static void add_as_seen(struct job_list *list, const struct logged_job *logged, int64_t now_s,
			struct arena *arena)
{
	struct job job = job_unknown();

	job.id = logged->id;
	job.user = logged->user;
	job.tasks = 1;
	job.cpus = logged->cpus;
	job.gpus = 0;
	job.wall_s = limit_of(logged->wall_s, NULL);
	job.submit_s = logged->submit_s;
	job.state = JOB_PENDING;
	if (logged->start_s <= now_s) {
		job.state = logged->end_s <= now_s ? JOB_COMPLETED : JOB_RUNNING;
		job.start_s = logged->start_s;
		job.elapsed_s = min64(logged->end_s, now_s) - logged->start_s;
	}
	*ARENA_PUSH(arena, list->items, list->count) = arena_copy(arena, &job, sizeof job);
}

/* As a dashboard that is left open does: by the clock, whatever is submitted. */
static void read_accounting(struct replayed_cluster *cluster, const struct instant *instant)
{
	int64_t read_s = instant->now_s - instant->now_s % source_specs[SOURCE_WAITS].dashboard_s;
	int64_t since_s = read_s - recent_waits_span_s(cluster->facts.inventory);

	if (read_s == cluster->waits_read_s) {
		return;
	}
	arena_fini(&cluster->waits_arena);
	cluster->waits = (struct job_list){.since_s = since_s};
	cluster->waits_read_s = read_s;
	for (size_t i = instant->next; i-- > 0 && cluster->waits.count < MAX_RECENT_WAITS / 2;) {
		const struct logged_job *job = &instant->trace->jobs[i];

		if (job->start_s < read_s && job->end_s >= since_s) {
			add_as_seen(&cluster->waits, job, read_s, &cluster->waits_arena);
		}
	}
	for (size_t i = 0, k = cluster->waits.count; i + 1 < k; i++, k--) { /* sacct's order */
		struct job *job = cluster->waits.items[i];

		cluster->waits.items[i] = cluster->waits.items[k - 1];
		cluster->waits.items[k - 1] = job;
	}
}

/* A log has only a count of processors, so they are one node. */
static const struct inventory *make_inventory(const struct instant *instant, struct arena *arena)
{
	struct inventory *inventory = arena_alloc(arena, sizeof *inventory);
	struct node_kind *kind = arena_alloc(arena, sizeof *kind);
	struct node *node = arena_alloc(arena, sizeof *node);

	*kind = (struct node_kind){.cpus = instant->trace->cpus, .mem_bytes = UNKNOWN};
	*node = (struct node){
		.kind = kind, .state = NODE_MIXED, .cpus_used = kind->cpus - instant->free_cpus};
	*ARENA_PUSH(arena, kind->nodes, kind->node_count) = node;
	*ARENA_PUSH(arena, inventory->nodes, inventory->node_count) = node;
	*ARENA_PUSH(arena, inventory->kinds, inventory->kind_count) = kind;
	return inventory;
}

void replay_show(struct replayed_cluster *cluster, const struct instant *instant)
{
	static const struct job_ops no_ops;
	struct arena *arena = &cluster->arena;

	arena_fini(arena);

	struct job_list *queue = arena_alloc(arena, sizeof *queue);
	struct user user = {.name = instant->trace->jobs[instant->next].user};

	for (size_t i = 0; i < instant->queued_count; i++) {
		add_as_seen(queue, instant->queued[i], instant->now_s, arena);
	}
	cluster->facts = (struct facts){.user = arena_copy(arena, &user, sizeof user),
					.now_s = instant->now_s,
					.all_jobs = queue,
					.waits = &cluster->waits,
					.inventory = make_inventory(instant, arena)};
	read_accounting(cluster, instant);
	cluster->forecaster = forecaster_new(&cluster->facts, &no_ops, arena);
}

struct start_forecast replay_forecast_new(struct replayed_cluster *cluster,
					  const struct instant *instant)
{
	const struct logged_job *job = &instant->trace->jobs[instant->next];
	struct request request = {.tasks = job->cpus, .wall_s = job->wall_s};
	struct check_result result = {
		.verdict = VERDICT_RUNS,
		.start = job->cpus <= instant->free_cpus ? START_FITS_NOW : START_WAITS,
		.wall_s = limit_of(job->wall_s, NULL),
	};

	return start_of_request(cluster->forecaster, &request, &result, &cluster->arena);
}

struct start_forecast replay_forecast_queued(struct replayed_cluster *cluster, size_t index)
{
	return start_of_job(cluster->forecaster, cluster->facts.all_jobs->items[index]);
}

void replay_fini(struct replayed_cluster *cluster)
{
	arena_fini(&cluster->waits_arena);
	arena_fini(&cluster->arena);
}
