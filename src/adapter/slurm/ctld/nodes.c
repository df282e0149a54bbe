#include "adapter/slurm/ctld/nodes.h"

#include "adapter/slurm/ctld/cons_tres/consecutive_nodes.h"
#include "adapter/slurm/ctld/reservation.h"
#include "base/hostlist.h"
#include "base/text.h"

static bool is_among(const char *list, const struct node *node)
{
	return list && node->name && hostlist_contains(list, node->name);
}

bool slurm_may_use(const struct sbatch_job *job, const struct node *node)
{
	return !is_among(job->unwanted, node) &&
	       (!job->candidates || is_among(job->candidates, node)) &&
	       (!reservation_confines(job->reservation) || is_among(job->reservation->nodes, node));
}

static bool chooses_by_name(const struct sbatch_job *job)
{
	return job->wanted || job->unwanted || job->candidates || job->reservation;
}

static struct pool pool_of_kind(const struct ground *ground, const struct node_kind *kind)
{
	const struct sbatch_job *job = ground->job;
	struct pool pool = {offer_make(ground->demand, kind, NULL), (int64_t)kind->node_count, 0};

	for (size_t i = 0; chooses_by_name(job) && i < kind->node_count; i++) {
		bool usable = slurm_may_use(job, kind->nodes[i]);

		pool.count -= !usable;
		pool.required += usable && is_among(job->wanted, kind->nodes[i]);
	}
	return pool;
}

/* "a*2" requires two nodes that have a. */
static bool require_counted(struct ground *ground, size_t term)
{
	const struct constraint *constraint = &ground->job->constraint;
	int64_t lacking = constraint->terms[term].count;

	for (size_t i = 0; i < ground->pools.count && lacking > 0; i++) {
		struct pool *pool = &ground->pools.items[i];

		if (pool->offer.cpus &&
		    constraint_group_admits(constraint, term, pool->offer.kind)) {
			int64_t taken = min64(lacking, pool->count - pool->required);

			pool->required += taken;
			lacking -= taken;
		}
	}
	return lacking == 0;
}

struct ground slurm_ground(const struct sbatch_job *job, const struct queue *queue,
			   const struct demand *demand, size_t alternative)
{
	const struct inventory *inventory = job->facts->inventory;
	bool *is_in_queue = arena_alloc(job->arena, inventory->kind_count);
	size_t kinds_in_queue = 0;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		is_in_queue[i] = words_contain(inventory->kinds[i]->queues, queue->name);
		kinds_in_queue += is_in_queue[i];
	}
	struct ground ground = {
		.job = job,
		.queue = queue,
		.demand = demand,
		.pools.items = arena_alloc(job->arena, kinds_in_queue * sizeof(struct pool)),
		.pool_of = arena_alloc(job->arena, inventory->kind_count * sizeof *ground.pool_of),
	};

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		struct pool pool = {0};

		if (is_in_queue[i] && constraint_admits(&job->constraint, alternative, kind)) {
			pool = pool_of_kind(&ground, kind);
		}
		if (pool.count) {
			ground.pool_of[i] = &ground.pools.items[ground.pools.count];
			ground.pools.items[ground.pools.count++] = pool;
		}
		for (size_t n = 0; job->wanted && n < kind->node_count && !ground.lacks_required;
		     n++) {
			ground.lacks_required =
				is_among(job->wanted, kind->nodes[n]) &&
				(!pool.count || !slurm_may_use(job, kind->nodes[n]));
		}
	}
	for (size_t i = 0; i < job->constraint.count; i++) {
		ground.lacks_required = !require_counted(&ground, i) || ground.lacks_required;
	}
	return ground;
}

static bool in_service(const struct ground *ground, const struct node *node)
{
	const struct sbatch_job *job = ground->job;

	if (job->reservation && is_among(job->reservation->nodes, node)) {
		return node_takes_jobs(node) || node->state == NODE_RESERVED;
	}
	/* A node's state lags behind its reservations by up to half a minute. */
	struct reserved reserved = slurm_reserved_on(job, node, 1);

	return !reserved.obstacle &&
	       (node_takes_jobs(node) || (node->state == NODE_RESERVED && reserved.is_open));
}

/* Leaves out the nodes that offer no more than SMALL CPUs. */
static struct runs find_runs(const struct ground *ground, const struct node_selection *selection,
			     int64_t small)
{
	const struct sbatch_job *job = ground->job;
	const struct inventory *inventory = job->facts->inventory;
	bool by_name = chooses_by_name(job);
	struct runs runs = {0};
	struct stretch open = {0};
	bool adjoins = false;

	for (size_t i = 0; i <= inventory->node_count; i++) {
		const struct node *node = i < inventory->node_count ? inventory->nodes[i] : NULL;
		const struct pool *pool = node ? ground->pool_of[node->kind->index] : NULL;

		if (pool &&
		    (pool->offer.cpus <= small || !in_service(ground, node) ||
		     (by_name && (!slurm_may_use(job, node) || is_among(job->wanted, node))))) {
			pool = NULL;
		}
		if (pool != open.pool) {
			if (open.pool) {
				runs_add(&runs, selection, open, adjoins);
			}
			adjoins = open.pool != NULL;
			open = (struct stretch){.pool = pool};
		}
		open.count++;
	}
	return runs;
}

static bool named_nodes_in_service(const struct ground *ground)
{
	const struct inventory *inventory = ground->job->facts->inventory;

	for (size_t i = 0; ground->job->wanted && i < inventory->node_count; i++) {
		const struct node *node = inventory->nodes[i];

		if (!in_service(ground, node) && is_among(ground->job->wanted, node)) {
			return false;
		}
	}
	return true;
}

static bool place_without(const struct ground *ground, int64_t small,
			  struct node_selection *selection)
{
	return placement_start(selection, ground->demand, ground->pools, ground->job->arena) &&
	       runs_fill(find_runs(ground, selection, small), selection);
}

bool slurm_needs_second_try(const struct ground *ground)
{
	struct node_selection selection;

	return !place_without(ground, 0, &selection);
}

/* If the nodes that come first leave it short, Slurm tries again without the smallest. */
bool slurm_place_on_idle(const struct ground *ground, struct node_selection *selection)
{
	for (int64_t small = 0; small < INT64_MAX && named_nodes_in_service(ground);) {
		int64_t next = INT64_MAX;

		if (place_without(ground, small, selection)) {
			return true;
		}
		for (size_t i = 0; i < ground->pools.count; i++) {
			int64_t cpus = ground->pools.items[i].offer.cpus;

			next = cpus > small ? min64(next, cpus) : next;
		}
		small = next;
	}
	return false;
}

/* Takes out the nodes that a reservation never leaves free for WALL_S, and gives one such. */
static const struct reservation *drop_barred(struct ground *ground, int64_t wall_s)
{
	const struct sbatch_job *job = ground->job;
	const struct reservation *cause = NULL;

	for (size_t i = 0; i < ground->pools.count; i++) {
		struct pool *pool = &ground->pools.items[i];

		for (size_t n = 0; n < pool->offer.kind->node_count; n++) {
			const struct node *node = pool->offer.kind->nodes[n];
			const struct reservation *bar =
				reservation_barring(job->facts, node, wall_s);

			if (bar && bar != job->reservation && slurm_may_use(job, node)) {
				cause = bar;
				pool->count--;
				ground->lacks_required =
					ground->lacks_required || is_among(job->wanted, node);
			}
		}
		ground->lacks_required = ground->lacks_required || pool->required > pool->count;
	}
	return cause;
}

/*
 * Whether JOB, a variant of GROUND's, fits its partition. With BAR, only on nodes that can be free
 * for WALL_S, and *BAR is set to a reservation that takes others.
 */
static bool fits_as(const struct sbatch_job *job, const struct ground *ground, int64_t wall_s,
		    const struct reservation **bar)
{
	struct placements placements = {0};

	for (size_t i = 0; i < job->constraint.alternatives && !placements.count; i++) {
		struct ground other = slurm_ground(job, ground->queue, ground->demand, i);
		const struct reservation *cause = bar ? drop_barred(&other, wall_s) : NULL;

		if (cause) {
			*bar = cause;
		}
		if (!other.lacks_required) {
			placements_survey(&placements, other.demand, other.pools,
					  &(struct billing_weights){0}, job->arena);
		}
	}
	return placements.count > 0;
}

/* Unlike a dry run, a new job is tested on its --prefer nodes alone (job_allocate). */
static enum verdict check_preference(const struct ground *ground, struct report *report)
{
	struct sbatch_job job = *ground->job;
	const struct directive *given = job.part->given[OPT_PREFER];

	if (!job.preferred.count || job.part->given[OPT_HOLD] ||
	    slurm_setting_has(job.facts, "SchedulerParameters", "ignore_prefer_validation")) {
		return VERDICT_RUNS;
	}
	job.constraint = job.preferred;
	if (fits_as(&job, ground, 0, NULL)) {
		return VERDICT_RUNS;
	}
	/* Once one partition of a list has let it in, it may run in any. */
	struct words listed = words_split(job.arena, job.request->queue, ",");

	for (size_t i = 0; listed.count > 1 && i < listed.count; i++) {
		struct ground other = {.queue = queue_find(job.facts->queues, listed.items[i]),
				       .demand = ground->demand};

		if (other.queue && fits_as(&job, &other, 0, NULL)) {
			return VERDICT_RUNS;
		}
	}
	struct finding *finding =
		report_add(report, RULE_NO_SUCH_NODE, FIELD_NONE,
			   "No nodes of partition %s with %s can hold the job, and Slurm refuses a "
			   "--prefer that cannot be met.",
			   ground->queue->name, given->value);

	finding->line = given->line.number;
	script_propose(job.script, finding, given, NULL);
	return VERDICT_REFUSED;
}

/* Slurm accepts such a job by the size of the nodes, and then finds too few cores in them. */
static enum verdict check_reserved_cores(const struct ground *ground, struct report *report)
{
	const struct reservation *reservation = ground->job->reservation;
	const struct demand *demand = ground->demand;
	int64_t total = 0, most = 0;
	bool has_whole_node = false;

	if (!reservation_is_of_cores(reservation)) {
		return VERDICT_RUNS;
	}
	for (size_t i = 0; i < ground->pools.count; i++) {
		const struct node_kind *kind = ground->pools.items[i].offer.kind;

		for (size_t n = 0; n < kind->node_count; n++) {
			int64_t cpus = reservation_cpus_on(reservation, kind->nodes[n]);

			total = amount_add(total, cpus);
			most = max64(most, cpus);
			has_whole_node = has_whole_node || cpus >= kind->cpus;
		}
	}
	bool by_node = demand->cpus <= total;
	int64_t asked = by_node ? demand->cpus_per_node : demand->cpus,
		held = by_node ? most : total;

	if (demand->whole_nodes && !has_whole_node) {
		report_add(report, RULE_BAD_RESERVATION, FIELD_WHOLE_NODES,
			   "The job takes whole nodes, and reservation %s holds only some of their "
			   "cores.",
			   reservation->name)
			->fix = "Share the nodes, or run it outside the reservation.";
	} else if (asked > held) {
		struct finding *finding = report_add(
			report, RULE_SIZE_LIMIT, field_for_resource(report, RESOURCE_CPU),
			"The job needs %s%s, and reservation %s holds %s.",
			format_counted(asked, "CPU").text, by_node ? " on one node" : "",
			reservation->name, format_count(held).text);

		finding->fix = "Ask for fewer CPUs, or run it outside the reservation.";
		finding->overage = (struct overage){
			RESOURCE_CPU, by_node ? SCOPE_NODE : SCOPE_JOB, asked, held,
			arena_printf(report->arena, "reservation %s", reservation->name)};
	} else {
		/* The job may still not pack into those cores. */
		report->result.needs_dry_run |= demand->cpus > most;
		return VERDICT_RUNS;
	}
	return VERDICT_NEVER_STARTS;
}

static enum verdict check_standing_reservations(const struct ground *ground, int64_t wall_s,
						struct report *report)
{
	struct sbatch_job job = *ground->job;
	const struct queue_list *queues = job.facts->queues;
	const struct reservation *bar = NULL, *other = NULL;

	if (!reservations_may_bar(job.facts, wall_s) || fits_as(&job, ground, wall_s, &bar) ||
	    !bar) {
		return VERDICT_RUNS;
	}
	for (size_t i = 0; !ground->job->reservation && i < queues->reservation_count; i++) {
		job.reservation = &queues->reservations[i];
		if (slurm_may_attract(&job, job.reservation, wall_s) &&
		    fits_as(&job, ground, wall_s, &other)) {
			return VERDICT_RUNS;
		}
	}
	reservation_report_bar(report, job.facts, bar, wall_s);
	return VERDICT_NEVER_STARTS;
}

enum verdict slurm_check_ground(const struct ground *ground, int64_t wall_s, struct report *report)
{
	const struct sbatch_job *job = ground->job;
	int64_t least_s = job->least_wall_s ? min64(job->least_wall_s, wall_s) : wall_s;
	enum verdict verdict = check_preference(ground, report);

	if (verdict == VERDICT_RUNS && reservation_confines(job->reservation)) {
		verdict = check_reserved_cores(ground, report);
	} else if (verdict == VERDICT_RUNS) {
		verdict = check_standing_reservations(ground, least_s, report);
	}
	return verdict == VERDICT_RUNS && job->reservation
		       ? slurm_check_reservation_end(job, wall_s, report)
		       : verdict;
}

bool slurm_hides_nodes(const struct facts *facts, const struct queue *queue)
{
	int64_t listed = 0;

	for (size_t i = 0; facts->inventory && i < facts->inventory->kind_count; i++) {
		const struct node_kind *kind = facts->inventory->kinds[i];

		listed += words_contain(kind->queues, queue->name) ? (int64_t)kind->node_count : 0;
	}
	return listed < amount_parse(native_get(queue->native, "TotalNodes"));
}
