#include "adapter/slurm/ctld/nodes.h"

#include "adapter/slurm/ctld/runs.h"
#include "base/hostlist.h"
#include "base/text.h"

static bool is_among(const char *list, const struct node *node)
{
	return list && node->name && hostlist_contains(list, node->name);
}

bool slurm_may_use(const struct sbatch_job *job, const struct node *node)
{
	const char *reserved = job->reservation ? job->reservation->nodes : NULL;

	return !is_among(job->unwanted, node) && (!reserved || is_among(reserved, node));
}

static struct pool pool_of_kind(const struct ground *ground, const struct node_kind *kind)
{
	const struct sbatch_job *job = ground->job;
	struct pool pool = {offer_make(ground->demand, kind, NULL), (int64_t)kind->node_count, 0};

	for (size_t i = 0;
	     (job->wanted || job->unwanted || job->reservation) && i < kind->node_count; i++) {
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
	struct ground ground = {
		.job = job,
		.demand = demand,
		.pools.items = arena_alloc(job->arena, inventory->kind_count * sizeof(struct pool)),
		.pool_of = arena_alloc(job->arena, inventory->kind_count * sizeof *ground.pool_of),
	};

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		struct pool pool = {0};

		if (words_contain(kind->queues, queue->name) &&
		    constraint_admits(&job->constraint, alternative, kind)) {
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
	return node_takes_jobs(node) || (node->state == NODE_RESERVED && ground->job->reservation);
}

/* Leaves out the nodes that offer no more than SMALL CPUs. */
static struct runs find_runs(const struct ground *ground, const struct filling *filling,
			     int64_t small)
{
	const struct sbatch_job *job = ground->job;
	const struct inventory *inventory = job->facts->inventory;
	bool by_name = job->wanted || job->unwanted || job->reservation;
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
				runs_add(&runs, filling, open, adjoins);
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

static bool place_without(const struct ground *ground, int64_t small, struct filling *filling)
{
	return placement_start(filling, ground->demand, ground->pools, ground->job->arena) &&
	       runs_fill(find_runs(ground, filling, small), filling);
}

bool slurm_needs_second_try(const struct ground *ground)
{
	struct filling filling;

	return !place_without(ground, 0, &filling);
}

/* If the nodes that come first leave it short, Slurm tries again without the smallest. */
bool slurm_place_on_idle(const struct ground *ground, struct filling *filling)
{
	for (int64_t small = 0; small < INT64_MAX && named_nodes_in_service(ground);) {
		int64_t next = INT64_MAX;

		if (place_without(ground, small, filling)) {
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

/* The first reservation of others that would claim NODE before the job's time is up. */
static const struct reservation *claimant(const struct sbatch_job *job, const struct node *node,
					  int64_t wall_s)
{
	const struct queue_list *queues = job->facts->queues;

	for (size_t i = 0; i < queues->reservation_count; i++) {
		const struct reservation *reservation = &queues->reservations[i];

		if (reservation->end_s > job->facts->now_s &&
		    reservation->start_s < amount_add(job->facts->now_s, wall_s) &&
		    is_among(reservation->nodes, node)) {
			return reservation;
		}
	}
	return NULL;
}

/* Whether OFFER carries its share of what is lacking, so that the last node is not left short. */
static bool pulls_its_weight(const struct filling *filling, const struct offer *offer)
{
	int64_t slots = max64(filling->max_nodes - filling->nodes, 1);
	int64_t devices[MOST_DEVICES];

	for (size_t i = 0; i < MOST_DEVICES; i++) {
		devices[i] = amount_multiply(offer->devices[i], slots);
	}
	return offer->cpus > 0 &&
	       filling_would_suffice(filling, filling->min_nodes,
				     amount_multiply(offer->cpus, slots), devices);
}

static void take_free(const struct ground *ground, bool named, int64_t wall_s,
		      struct filling *filling, const struct reservation **obstacle)
{
	const struct sbatch_job *job = ground->job;

	for (size_t i = 0; i < ground->pools.count; i++) {
		const struct offer *idle = &ground->pools.items[i].offer;
		const struct node_kind *kind = idle->kind;

		for (size_t n = 0; idle->cpus && n < kind->node_count; n++) {
			const struct node *node = kind->nodes[n];

			if (!named && filling_suffices(filling)) {
				return;
			}
			if (node_free_cpus(node) <= 0 || is_among(job->wanted, node) != named) {
				continue;
			}
			struct offer offer = offer_make(ground->demand, kind, node);

			if (!(named || pulls_its_weight(filling, &offer)) ||
			    !slurm_may_use(job, node)) {
				continue;
			}
			const struct reservation *reservation = claimant(job, node, wall_s);

			*obstacle = reservation ? reservation : *obstacle;
			if (!reservation) {
				filling_require(filling, &offer, 1);
			}
		}
	}
}

void slurm_judge_start(const struct ground *ground, int64_t wall_s, struct report *report)
{
	const struct sbatch_job *job = ground->job;
	struct filling filling = filling_start(ground->demand, job->arena);
	const struct reservation *obstacle = NULL;
	int64_t named = 0;

	if (job->reservation) {
		return; /* its nodes show as reserved, whether or not they are in use */
	}
	for (size_t i = 0; job->wanted && i < ground->pools.count; i++) {
		named += ground->pools.items[i].required;
	}
	if (named) {
		take_free(ground, true, wall_s, &filling, &obstacle);
	}
	if (filling.nodes >= named) {
		take_free(ground, false, wall_s, &filling, &obstacle);
	}
	report->judgement.start =
		filling.nodes >= named && filling_suffices(&filling) ? START_FITS_NOW : START_WAITS;
	if (report->judgement.start == START_FITS_NOW) {
		return;
	}
	if (obstacle) {
		report_wait(
			report, FIELD_TIME,
			"The job would not end before %s %s takes its nodes at %s, so it may wait "
			"until %s.",
			obstacle->maintenance ? "the maintenance" : "reservation", obstacle->name,
			format_time(obstacle->start_s, job->facts->now_s).text,
			format_time(obstacle->end_s, job->facts->now_s).text);
	} else if (!slurm_place_on_idle(ground, &filling)) {
		report_wait(
			report, FIELD_NONE,
			"The job needs nodes that are down, drained or reserved, and waits until "
			"they are back.");
	}
}
