#include "forecast/pool.h"

#include "base/hostlist.h"
#include "base/sort.h"
#include "base/text.h"
#include "forecast/doublings.h"

#include <string.h>

/* Older jobs add little to a forecast, and each costs time in every one. */
enum { MAX_STARTED = 2000, MAX_STILL_WAITING = 300 };
/* Far past any real cluster, and small enough that sums cannot overflow. */
enum { MAX_UNITS = 1 << 30, MAX_HOSTS = 1000000 };

enum overlap { OVERLAP_NONE, OVERLAP_SOME, OVERLAP_ALL };

struct pool_member {
	const struct seen_job *seen;
	int64_t units;
	struct job_traits traits;
};

struct pool_draft {
	struct pool_maker *maker;
	struct pool_key key;
	struct pool *pool;
	struct arena scratch;
	bool *has_kind; /* by its index */
	struct pool_member *members;
	size_t member_count;
};

static int64_t bounded(int64_t units)
{
	return min64(max64(units, 0), MAX_UNITS);
}

int64_t pool_units(const struct pool *pool, int64_t cpus, int64_t mem_bytes, int64_t gpus)
{
	int64_t by_memory = pool->unit_bytes && mem_bytes > 0 ? mem_bytes / pool->unit_bytes : 0;

	return max64(bounded(pool->of_gpus ? gpus : max64(cpus, by_memory)), 1);
}

static int64_t kind_units(const struct pool_draft *draft, const struct node_kind *kind)
{
	return bounded(draft->key.of_gpus ? kind_gpus(kind, draft->key.gpu_type) : kind->cpus);
}

static int64_t node_free_units(const struct pool_draft *draft, const struct node *node)
{
	int64_t cpus = node_free_cpus(node), bytes = node_free_mem_bytes(node), gpus = 0;

	if (cpus <= 0) {
		return cpus;
	}
	if (!draft->key.of_gpus) {
		return bounded(draft->pool->unit_bytes && known(bytes)
				       ? min64(cpus, bytes / draft->pool->unit_bytes + (bytes > 0))
				       : cpus);
	}
	for (size_t i = 0; i < node->kind->gpu_count; i++) {
		if (!draft->key.gpu_type ||
		    text_equal(node->kind->gpus[i].type, draft->key.gpu_type)) {
			gpus = amount_add(gpus, node_free_gpus(node, i));
		}
	}
	return known(gpus) ? bounded(gpus) : UNKNOWN;
}

static void add_nodes(struct pool_draft *draft)
{
	const struct facts *facts = draft->maker->facts;
	const struct inventory *inventory = facts->inventory;
	struct pool *pool = draft->pool;
	int64_t bytes = 0;

	draft->has_kind = arena_alloc(&draft->scratch, inventory->kind_count + 1);
	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		int64_t units = kind_units(draft, kind), count = (int64_t)kind->node_count;

		if (units && (!draft->key.queue || words_contain(kind->queues, draft->key.queue))) {
			draft->has_kind[i] = true;
			pool->units += units * count;
			pool->node_units = max64(pool->node_units, units);
			bytes = amount_add(bytes, amount_multiply(kind->mem_bytes, count));
		}
	}
	if (pool->units && !pool->of_gpus &&
	    !(facts->settings && facts->settings->ignores_memory)) {
		pool->unit_bytes = max64(bytes, 0) / pool->units;
	}
	for (size_t i = 0; i < inventory->node_count; i++) {
		const struct node *node = inventory->nodes[i];

		if (draft->has_kind[node->kind->index]) {
			pool->line.free_units =
				amount_add(pool->line.free_units, node_free_units(draft, node));
		}
	}
}

/* What the node of that NAME gives to the pool. */
static int64_t host_units(struct pool_draft *draft, const char *name)
{
	struct pool_maker *maker = draft->maker;
	const struct inventory *inventory = maker->facts->inventory;

	name_index_reserve(&maker->nodes, maker->arena, inventory->node_count);
	for (size_t i = maker->nodes.count; i < inventory->node_count; i++) {
		name_index_add(&maker->nodes, maker->arena,
			       (struct name_key){{inventory->nodes[i]->name}});
	}
	struct name_search search = name_index_search(&maker->nodes, (struct name_key){{name}});

	while (name_search_next(&search)) {
		const struct node *node = inventory->nodes[search.position];

		if (text_equal(node->name, name)) {
			return draft->has_kind[node->kind->index] ? kind_units(draft, node->kind)
								  : 0;
		}
	}
	return 0;
}

static bool names_hosts(const char *list)
{
	int64_t count = list ? hostlist_count(list) : 0;

	return count > 0 && count <= MAX_HOSTS;
}

static void add_reservations(struct pool_draft *draft)
{
	const struct facts *facts = draft->maker->facts;
	struct pool *pool = draft->pool;

	for (size_t i = 0; facts->queues && i < facts->queues->reservation_count; i++) {
		const struct reservation *reservation = &facts->queues->reservations[i];
		struct arena scratch = {0};
		struct words hosts = names_hosts(reservation->nodes)
					     ? hostlist_expand(&scratch, reservation->nodes)
					     : (struct words){0};
		int64_t units = 0;

		for (size_t k = 0; reservation->end_s > facts->now_s && k < hosts.count; k++) {
			units += host_units(draft, hosts.items[k]);
		}
		arena_fini(&scratch);
		if (!units || !known(reservation->start_s)) {
			continue;
		}
		struct pool_reservation *at = ARENA_PUSH(draft->maker->arena, pool->reservations,
							 pool->reservation_count);

		for (;
		     at > pool->reservations && at[-1].reservation->start_s > reservation->start_s;
		     at--) {
			*at = at[-1];
		}
		*at = (struct pool_reservation){reservation, pool->units - units};
	}
}

/* How many of the nodes on which the jobs of QUEUE could run are the pool's. */
static enum overlap find_overlap(const struct pool_draft *draft, const struct seen_queue *queue)
{
	const struct inventory *inventory = draft->maker->facts->inventory;
	bool inside = false, outside = false;

	for (size_t i = 0; i < inventory->kind_count && !(inside && outside); i++) {
		const struct node_kind *kind = inventory->kinds[i];
		bool serves = !queue->names.count;

		for (size_t k = 0; !serves && k < queue->names.count; k++) {
			serves = words_contain(kind->queues, queue->names.items[k]);
		}
		if (serves && (!draft->key.of_gpus || kind->gpu_count)) {
			inside = inside || draft->has_kind[i];
			outside = outside || !draft->has_kind[i];
		}
	}
	if (!inside) {
		return OVERLAP_NONE;
	}
	return outside ? OVERLAP_SOME : OVERLAP_ALL;
}

static bool competes(struct pool_draft *draft, const struct seen_job *seen, enum overlap overlap,
		     bool names_queue)
{
	const struct job *job = seen->job;
	const char *type = draft->key.gpu_type;

	if ((draft->key.of_gpus && job->gpus <= 0) ||
	    (type && job->gpu_type && !text_equal(type, job->gpu_type)) ||
	    (!known(seen->start_s) && !job_is_in_line(job))) {
		return false;
	}
	if (overlap == OVERLAP_ALL || !known(seen->start_s) || !job->nodes) {
		return overlap == OVERLAP_ALL || names_queue;
	}
	struct arena_mark mark = arena_mark(&draft->scratch);
	bool is_here = names_hosts(job->nodes) &&
		       host_units(draft, hostlist_first(&draft->scratch, job->nodes));

	arena_rewind(&draft->scratch, mark);
	return is_here;
}

static void add_members(struct pool_draft *draft)
{
	const struct seen_jobs *seen = &draft->maker->seen;
	enum overlap *overlaps =
		arena_alloc(&draft->scratch, (seen->queue_count + 1) * sizeof *overlaps);
	size_t most = 1;

	for (size_t i = 0; i < seen->queue_count; i++) {
		overlaps[i] = find_overlap(draft, seen->queues[i]);
		most += overlaps[i] == OVERLAP_NONE ? 0 : seen->queues[i]->count;
	}
	draft->members = arena_alloc(&draft->scratch, most * sizeof *draft->members);
	for (size_t i = 0; i < seen->queue_count; i++) {
		const struct seen_queue *queue = seen->queues[i];
		enum overlap overlap = overlaps[i];
		bool names_queue =
			!draft->key.queue || words_contain(queue->names, draft->key.queue);

		for (size_t k = 0; overlap != OVERLAP_NONE && k < queue->count; k++) {
			const struct job *job = queue->jobs[k].job;

			if (competes(draft, &queue->jobs[k], overlap, names_queue)) {
				draft->members[draft->member_count++] = (struct pool_member){
					&queue->jobs[k],
					.units = pool_units(draft->pool, job->cpus, job->mem_bytes,
							    job->gpus)};
			}
		}
	}
}

static struct job_traits make_traits(int64_t units, int64_t wall_s, int64_t waiting,
				     int64_t own_waiting)
{
	return (struct job_traits){
		.size = (float)doublings_of((double)units),
		.time = (float)doublings_of((double)min64(wall_s, 30 * DAY_S) / 300 + 1),
		.crowd = (float)doublings_of((double)waiting + 2),
		.own_crowd = (float)doublings_of((double)own_waiting + 1),
	};
}

struct job_traits pool_newcomer(const struct pool *pool, const struct submitter *owner,
				int64_t units, int64_t wall_s, int64_t now_s)
{
	int64_t own = 0;

	for (size_t i = 0; i < pool->line.waiting_count; i++) {
		own += pool->line.waiting[i].seen->owner == owner;
	}
	struct job_traits traits =
		make_traits(units, wall_s, (int64_t)pool->line.waiting_count, own);

	traits.owner = owner;
	traits.submit_s = now_s;
	traits.did_fit = units <= pool->line.free_units;
	return traits;
}

enum moment_kind { AT_SUBMIT, AT_START, AT_END, MOMENT_KINDS };

struct moments {
	struct keyed *items;
	size_t count, next;
};

static struct moments sort_moments(struct pool_draft *draft, enum moment_kind kind)
{
	size_t most =
		draft->member_count - (kind == AT_SUBMIT ? 0 : draft->pool->line.waiting_count);
	struct moments moments = {
		.items = arena_alloc(&draft->scratch, (most + 1) * sizeof(struct keyed))};

	for (size_t i = 0; i < draft->member_count; i++) {
		const struct seen_job *seen = draft->members[i].seen;
		const int64_t times_s[] = {seen->submit_s, seen->start_s, seen->end_s};

		/* A job that started at once is counted when it is submitted. */
		if (known(seen->submit_s) && known(times_s[kind]) &&
		    (kind != AT_START || seen->start_s > seen->submit_s)) {
			moments.items[moments.count++] =
				(struct keyed){times_s[kind], &draft->members[i]};
		}
	}
	sort_by_key(moments.items, moments.count);
	return moments;
}

static const struct pool_member *take_until(struct moments *moments, int64_t time_s)
{
	return moments->next < moments->count && moments->items[moments->next].key <= time_s
		       ? moments->items[moments->next++].item
		       : NULL;
}

/* Goes through the past, to find how the pool stood as each job came. Gives them in that order. */
static struct moments recall_traits(struct pool_draft *draft, int64_t usable_units)
{
	struct moments submits = sort_moments(draft, AT_SUBMIT),
		       starts = sort_moments(draft, AT_START), ends = sort_moments(draft, AT_END);
	int64_t used = 0, waiting = 0;

	for (size_t i = 0; i < draft->member_count; i++) {
		draft->members[i].seen->owner->waiting = 0;
	}
	for (size_t i = 0; i < submits.count; i++) {
		struct pool_member *member = (struct pool_member *)submits.items[i].item;
		const struct seen_job *seen = member->seen;

		for (const struct pool_member *other;
		     (other = take_until(&starts, seen->submit_s));) {
			used += other->units;
			waiting--;
			other->seen->owner->waiting--;
		}
		for (const struct pool_member *other;
		     (other = take_until(&ends, seen->submit_s));) {
			used -= other->units;
		}
		member->traits = make_traits(member->units, wall_or_never(seen->job->wall_s),
					     waiting, seen->owner->waiting);
		member->traits.owner = seen->owner;
		member->traits.submit_s = seen->submit_s;
		member->traits.still_waits = !known(seen->start_s);
		member->traits.wait_s =
			(known(seen->start_s) ? seen->start_s : draft->maker->facts->now_s) -
			seen->submit_s;
		/* Where others' jobs are hidden, only a job's own wait shows whether it fitted. */
		member->traits.did_fit = draft->pool->is_played
						 ? used + member->units <= usable_units
						 : member->traits.wait_s < PASSED_OVER_S;
		if (seen->start_s == seen->submit_s) {
			used += member->units;
		} else {
			waiting++;
			seen->owner->waiting++;
		}
	}
	return submits;
}

static void keep_recent(struct pool_draft *draft, struct moments submits)
{
	size_t room[] = {MAX_STARTED, MAX_STILL_WAITING};
	size_t most = submits.count < room[0] + room[1] ? submits.count : room[0] + room[1];
	struct job_traits *end =
		(struct job_traits *)arena_alloc(draft->maker->arena, (most + 1) * sizeof *end) +
		most;
	struct job_traits *first = end;

	for (size_t i = submits.count; i-- > 0;) {
		const struct pool_member *member = submits.items[i].item;

		if (room[member->traits.still_waits]) {
			room[member->traits.still_waits]--;
			*--first = member->traits;
		}
	}
	draft->pool->recent = first;
	draft->pool->recent_count = (size_t)(end - first);
}

/* Returns the units that are free or in use, which leaves out those of nodes that are down. */
static int64_t form_line(struct pool_draft *draft)
{
	struct job_line *line = &draft->pool->line;
	struct arena *arena = draft->maker->arena;
	int64_t usable_units = max64(line->free_units, 0);
	size_t waiting_count = 0;

	for (size_t i = 0; i < draft->member_count; i++) {
		waiting_count += !known(draft->members[i].seen->start_s);
	}
	line->waiting = arena_alloc(arena, waiting_count * sizeof *line->waiting);
	for (size_t i = 0; i < draft->member_count; i++) {
		struct line_job job = {draft->members[i].seen, draft->members[i].units};

		if (!known(job.seen->start_s)) {
			line->waiting[line->waiting_count++] = job;
		} else if (!known(job.seen->end_s)) {
			*ARENA_PUSH(arena, line->running, line->running_count) = job;
			usable_units += job.units;
		}
	}
	return usable_units;
}

static void keep_waiting_traits(struct pool_draft *draft)
{
	struct pool *pool = draft->pool;
	size_t played = (size_t)min64((int64_t)pool->line.waiting_count, PLAYED_TASKS);

	pool->waiting_traits =
		arena_alloc(draft->maker->arena, (played + 1) * sizeof *pool->waiting_traits);
	for (size_t i = 0; i < draft->member_count; i++) {
		const struct seen_job *seen = draft->members[i].seen;
		/* A line that was played is in order of priority. */
		bool is_out = known(seen->start_s) ||
			      (pool->is_played &&
			       seen->priority < pool->line.waiting[played - 1].seen->priority);
		const struct line_job *place =
			is_out ? NULL : line_place(&pool->line, seen->job->id);

		if (place && place < pool->line.waiting + played) {
			pool->waiting_traits[place - pool->line.waiting] = draft->members[i].traits;
		}
	}
}

struct pool *pool_make(struct pool_maker *maker, struct pool_key key)
{
	struct pool *pool = arena_alloc(maker->arena, sizeof *pool);
	struct pool_draft draft = {.maker = maker, .key = key, .pool = pool};

	pool->of_gpus = key.of_gpus;
	add_nodes(&draft);
	add_reservations(&draft);
	add_members(&draft);
	pool->is_played = maker->seen.has_everyone && pool->units && known(pool->line.free_units);
	keep_recent(&draft, recall_traits(&draft, form_line(&draft)));
	if (pool->is_played) {
		line_play(&pool->line, maker->facts->now_s, maker->arena);
	}
	line_index(&pool->line, maker->arena);
	keep_waiting_traits(&draft);
	arena_fini(&draft.scratch);
	return pool;
}
