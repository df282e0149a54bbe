#include "adapter/slurm/ctld/nodes.h"

#include "adapter/slurm/ctld/cons_tres/consecutive_nodes.h"
#include "adapter/slurm/ctld/reservation.h"

bool slurm_may_use(const struct sbatch_job *job, const struct node *node)
{
	return !node_is_among(job->exc_nodes, node) &&
	       (!job->eligible_nodes || node_is_among(job->eligible_nodes, node)) &&
	       (!reservation_confines(job->reservation) ||
		node_is_among(job->reservation->nodes, node));
}

static bool chooses_by_name(const struct sbatch_job *job)
{
	return job->req_nodes || job->exc_nodes || job->eligible_nodes || job->reservation;
}

static struct node_set new_node_set(const struct candidate_nodes *candidates,
				    const struct node_kind *kind)
{
	const struct sbatch_job *job = candidates->job;
	struct node_set set = {node_avail_of(candidates->resources, kind, NULL),
			       (int64_t)kind->node_count, 0};

	for (size_t i = 0; chooses_by_name(job) && i < kind->node_count; i++) {
		bool usable = slurm_may_use(job, kind->nodes[i]);

		set.count -= !usable;
		set.required += usable && node_is_among(job->req_nodes, kind->nodes[i]);
	}
	return set;
}

/* "a*2" requires two nodes that have a. */
static bool require_counted(struct candidate_nodes *candidates, size_t term)
{
	const struct constraint *constraint = &candidates->job->constraint;
	int64_t lacking = constraint->terms[term].count;

	for (size_t i = 0; i < candidates->sets.count && lacking > 0; i++) {
		struct node_set *set = &candidates->sets.items[i];

		if (set->avail.cpus && constraint_group_admits(constraint, term, set->avail.kind)) {
			int64_t taken = min64(lacking, set->count - set->required);

			set->required += taken;
			lacking -= taken;
		}
	}
	return lacking == 0;
}

struct candidate_nodes slurm_candidate_nodes(const struct sbatch_job *job,
					     const struct queue *queue,
					     const struct job_resources *resources,
					     size_t alternative)
{
	const struct inventory *inventory = job->facts->inventory;
	bool *is_in_queue = arena_alloc(job->arena, inventory->kind_count);
	size_t kinds_in_queue = 0;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		is_in_queue[i] = words_contain(inventory->kinds[i]->queues, queue->name);
		kinds_in_queue += is_in_queue[i];
	}
	struct candidate_nodes candidates = {
		.job = job,
		.queue = queue,
		.resources = resources,
		.sets.items = arena_alloc(job->arena, kinds_in_queue * sizeof(struct node_set)),
		.set_of_kind = arena_alloc(job->arena,
					   inventory->kind_count * sizeof *candidates.set_of_kind),
	};

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		struct node_set set = {0};

		if (is_in_queue[i] && constraint_admits(&job->constraint, alternative, kind)) {
			set = new_node_set(&candidates, kind);
		}
		if (set.count) {
			candidates.set_of_kind[i] = &candidates.sets.items[candidates.sets.count];
			candidates.sets.items[candidates.sets.count++] = set;
		}
		for (size_t n = 0;
		     job->req_nodes && n < kind->node_count && !candidates.lacks_required; n++) {
			candidates.lacks_required =
				node_is_among(job->req_nodes, kind->nodes[n]) &&
				(!set.count || !slurm_may_use(job, kind->nodes[n]));
		}
	}
	for (size_t i = 0; i < job->constraint.count; i++) {
		candidates.lacks_required =
			!require_counted(&candidates, i) || candidates.lacks_required;
	}
	return candidates;
}

int64_t slurm_named_nodes(const struct candidate_nodes *candidates)
{
	int64_t named = 0;

	for (size_t i = 0; i < candidates->sets.count && candidates->job->req_nodes; i++) {
		named += candidates->sets.items[i].required;
	}
	return named;
}

static bool in_service(const struct candidate_nodes *candidates, const struct node *node)
{
	const struct sbatch_job *job = candidates->job;

	if (job->reservation && node_is_among(job->reservation->nodes, node)) {
		return node_takes_jobs(node) || node->state == NODE_RESERVED;
	}
	/* A node's state lags behind its reservations by up to half a minute. */
	struct reserved reserved = slurm_reserved_on(job, node, 1);

	return !reserved.obstacle &&
	       (node_takes_jobs(node) || (node->state == NODE_RESERVED && reserved.is_open));
}

/* Leaves out the nodes that give no more than SMALL CPUs. */
static struct consecutive_list find_consecutive(const struct candidate_nodes *candidates,
						const struct node_selection *selection,
						int64_t small)
{
	const struct sbatch_job *job = candidates->job;
	const struct inventory *inventory = job->facts->inventory;
	bool by_name = chooses_by_name(job);
	struct consecutive_list list = {0};
	struct node_range open = {0};
	bool adjoins = false;

	for (size_t i = 0; i <= inventory->node_count; i++) {
		const struct node *node = i < inventory->node_count ? inventory->nodes[i] : NULL;
		const struct node_set *set =
			node ? candidates->set_of_kind[node->kind->index] : NULL;

		if (set && (set->avail.cpus <= small || !in_service(candidates, node) ||
			    (by_name &&
			     (!slurm_may_use(job, node) || node_is_among(job->req_nodes, node))))) {
			set = NULL;
		}
		if (set != open.set) {
			if (open.set) {
				consecutive_add(&list, selection, open, adjoins);
			}
			adjoins = open.set != NULL;
			open = (struct node_range){.set = set};
		}
		open.count++;
	}
	return list;
}

static bool named_nodes_in_service(const struct candidate_nodes *candidates)
{
	const struct inventory *inventory = candidates->job->facts->inventory;

	for (size_t i = 0; candidates->job->req_nodes && i < inventory->node_count; i++) {
		const struct node *node = inventory->nodes[i];

		if (!in_service(candidates, node) &&
		    node_is_among(candidates->job->req_nodes, node)) {
			return false;
		}
	}
	return true;
}

static bool place_without(const struct candidate_nodes *candidates, int64_t small,
			  struct node_selection *selection)
{
	return placement_start(selection, candidates->resources, candidates->sets,
			       candidates->job->arena) &&
	       consecutive_select(find_consecutive(candidates, selection, small), selection);
}

bool slurm_needs_second_try(const struct candidate_nodes *candidates)
{
	struct node_selection selection;

	return !place_without(candidates, 0, &selection);
}

/*
 * If the first nodes are too few, Slurm tries again without the smallest
 * (common_topo_choose_nodes).
 */
bool slurm_place_on_idle(const struct candidate_nodes *candidates, struct node_selection *selection)
{
	for (int64_t small = 0; small < INT64_MAX && named_nodes_in_service(candidates);) {
		int64_t next = INT64_MAX;

		if (place_without(candidates, small, selection)) {
			return true;
		}
		for (size_t i = 0; i < candidates->sets.count; i++) {
			int64_t cpus = candidates->sets.items[i].avail.cpus;

			if (cpus > small) {
				next = min64(next, cpus);
			}
		}
		small = next;
	}
	return false;
}

/* Takes out the nodes that a reservation never leaves free for WALL_S, and gives one such. */
static const struct reservation *drop_blocked(struct candidate_nodes *candidates, int64_t wall_s)
{
	const struct sbatch_job *job = candidates->job;
	const struct reservation *cause = NULL;

	for (size_t i = 0; i < candidates->sets.count; i++) {
		struct node_set *set = &candidates->sets.items[i];

		for (size_t n = 0; n < set->avail.kind->node_count; n++) {
			const struct node *node = set->avail.kind->nodes[n];
			const struct reservation *blocker =
				reservation_blocking(job->facts, node, wall_s);

			if (blocker && blocker != job->reservation && slurm_may_use(job, node)) {
				cause = blocker;
				set->count--;
				candidates->lacks_required = candidates->lacks_required ||
							     node_is_among(job->req_nodes, node);
			}
		}
		candidates->lacks_required =
			candidates->lacks_required || set->required > set->count;
	}
	return cause;
}

/*
 * Whether JOB, a variant of CANDIDATES's, fits its partition. With BLOCKER, only on nodes that can
 * be free for WALL_S, and *BLOCKER is set to a reservation that takes others.
 */
static bool fits_as(const struct sbatch_job *job, const struct candidate_nodes *candidates,
		    int64_t wall_s, const struct reservation **blocker)
{
	struct placements placements = {0};

	for (size_t i = 0; i < job->constraint.alternatives && !placements.count; i++) {
		struct candidate_nodes other =
			slurm_candidate_nodes(job, candidates->queue, candidates->resources, i);
		const struct reservation *cause = blocker ? drop_blocked(&other, wall_s) : NULL;

		if (cause) {
			*blocker = cause;
		}
		if (!other.lacks_required) {
			placements_find(&placements, other.resources, other.sets,
					&(struct billing_weights){0}, job->arena);
		}
	}
	return placements.count > 0;
}

/* Unlike a dry run, a new job is tested on its --prefer nodes alone (job_allocate). */
static enum verdict check_preference(const struct candidate_nodes *candidates,
				     struct report *report)
{
	struct sbatch_job job = *candidates->job;
	const struct directive *given = job.part->given[OPT_PREFER];

	if (!job.preferred.count || job.part->given[OPT_HOLD] ||
	    slurm_setting_has(job.facts, "SchedulerParameters", "ignore_prefer_validation")) {
		return VERDICT_RUNS;
	}
	job.constraint = job.preferred;
	if (fits_as(&job, candidates, 0, NULL)) {
		return VERDICT_RUNS;
	}
	/* Once one partition of a list has let it in, it may run in any. */
	struct words listed = words_split(job.arena, job.request->queue, ",");

	for (size_t i = 0; listed.count > 1 && i < listed.count; i++) {
		struct candidate_nodes other = {
			.queue = queue_find(job.facts->queues, listed.items[i]),
			.resources = candidates->resources};

		if (other.queue && fits_as(&job, &other, 0, NULL)) {
			return VERDICT_RUNS;
		}
	}

	script_blame(
		job.script, given,
		report_add(report, RULE_NO_SUCH_NODE, FIELD_NONE,
			   "No nodes of partition %s with %s are large enough for the job, and "
			   "Slurm refuses a --prefer that cannot be met.",
			   candidates->queue->name, given->value));
	return VERDICT_REFUSED;
}

/* Slurm accepts such a job by the size of the nodes, and then finds too few cores in them. */
static enum verdict check_reserved_cores(const struct candidate_nodes *candidates,
					 struct report *report)
{
	const struct reservation *reservation = candidates->job->reservation;
	const struct job_resources *resources = candidates->resources;
	int64_t total = 0, max = 0;
	bool has_whole_node = false;

	if (!reservation_is_of_cores(reservation)) {
		return VERDICT_RUNS;
	}
	for (size_t i = 0; i < candidates->sets.count; i++) {
		const struct node_kind *kind = candidates->sets.items[i].avail.kind;

		for (size_t n = 0; n < kind->node_count; n++) {
			int64_t cpus = reservation_cpus_on(reservation, kind->nodes[n]);

			total = amount_add(total, cpus);
			max = max64(max, cpus);
			has_whole_node = has_whole_node || cpus >= kind->cpus;
		}
	}
	bool by_node = resources->cpus <= total;
	int64_t asked = by_node ? resources->cpus_per_node : resources->cpus,
		held = by_node ? max : total;

	if (resources->whole_nodes && !has_whole_node) {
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
		report->result.needs_dry_run |= resources->cpus > max;
		return VERDICT_RUNS;
	}
	return VERDICT_NEVER_STARTS;
}

static enum verdict check_standing_reservations(const struct candidate_nodes *candidates,
						int64_t wall_s, struct report *report)
{
	struct sbatch_job job = *candidates->job;
	const struct queue_list *queues = job.facts->queues;
	const struct reservation *blocker = NULL, *other = NULL;

	if (!reservations_may_block(job.facts, wall_s) ||
	    fits_as(&job, candidates, wall_s, &blocker) || !blocker) {
		return VERDICT_RUNS;
	}
	for (size_t i = 0; !candidates->job->reservation && i < queues->reservation_count; i++) {
		job.reservation = &queues->reservations[i];
		if (slurm_may_use_magnetic(&job, job.reservation, wall_s) &&
		    fits_as(&job, candidates, wall_s, &other)) {
			return VERDICT_RUNS;
		}
	}
	reservation_report_blocking(report, job.facts, blocker, wall_s);
	return VERDICT_NEVER_STARTS;
}

enum verdict slurm_check_candidates(const struct candidate_nodes *candidates, int64_t wall_s,
				    struct report *report)
{
	const struct sbatch_job *job = candidates->job;
	int64_t min_s = job->min_wall_s ? min64(job->min_wall_s, wall_s) : wall_s;
	enum verdict verdict = check_preference(candidates, report);

	if (verdict == VERDICT_RUNS && reservation_confines(job->reservation)) {
		verdict = check_reserved_cores(candidates, report);
	} else if (verdict == VERDICT_RUNS) {
		verdict = check_standing_reservations(candidates, min_s, report);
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
