/*
 * Slurm 22.05 can refuse a job that fits, if the job gives a total of GPUs. It takes the lightest
 * nodes though they have too few. When that fails, it gives up the nodes with the fewest CPUs and
 * GPUs and tries again, and those may be the very ones that would do. It also settles on one node
 * that has the CPUs before --cpus-per-gpu is held against them.
 */
#include "adapter/slurm/ctld/runs.h"
#include "adapter/slurm/ctld/trial.h"
#include "base/text.h"

#include <inttypes.h>

struct candidate {
	struct pool pool; /* of this node alone; first, so that a stretch leads back here */
	int64_t gpus, size;
	size_t place; /* in the table of nodes */
	bool given_up;
};

struct search {
	const struct demand *demand;
	struct candidate *items;
	size_t count;
	int64_t left; /* that are not given up */
};

/* Slurm looks at a node before it knows how many GPUs the others will bring. */
static struct candidate size_up(const struct demand *demand, const struct node_kind *kind)
{
	struct demand open = *demand;

	open.max_nodes = max64(open.max_nodes, 2);
	struct candidate candidate = {.pool = {offer_make(&open, kind, NULL), 1, 0},
				      .gpus = kind_devices(kind, demand->devices)};

	open.device_count = 0;
	candidate.size = offer_make(&open, kind, NULL).cpus + candidate.gpus;
	return candidate;
}

/* *HEAVIEST is the greatest weight that it takes in, and becomes the next, or INT64_MAX. */
static struct search gather(const struct ground *ground, const struct candidate *by_kind,
			    int64_t *heaviest, struct arena *arena)
{
	const struct inventory *inventory = ground->job->facts->inventory;
	struct search search = {.demand = ground->demand};
	int64_t next = INT64_MAX;

	for (size_t i = 0; i < inventory->node_count; i++) {
		const struct node *node = inventory->nodes[i];
		struct candidate candidate = by_kind[node->kind->index];

		if (!candidate.pool.offer.cpus || !slurm_may_use(ground->job, node)) {
			continue;
		}
		if (slurm_weight(node->kind) > *heaviest) {
			next = min64(next, slurm_weight(node->kind));
		} else {
			candidate.place = i;
			*ARENA_PUSH(arena, search.items, search.count) = candidate;
		}
	}
	search.left = (int64_t)search.count;
	*heaviest = next;
	return search;
}

/* A node that a failed try took only a part of counts as that part from then on. */
static void shrink_taken(struct search *search, struct runs runs)
{
	for (size_t r = 0; r < runs.count; r++) {
		for (size_t i = 0; i < runs.items[r].stretch_count; i++) {
			const struct stretch *stretch = &runs.items[r].stretches[i];
			struct candidate *node =
				search->items +
				((const struct candidate *)stretch->pool - search->items);

			if (stretch->trimmed_cpus) {
				node->pool.offer.cpus = stretch->trimmed_cpus;
				node->size = stretch->trimmed_cpus + node->gpus;
			}
		}
	}
}

static bool try_those_left(struct search *search)
{
	struct arena arena = {0};
	struct filling filling = filling_start(search->demand, &arena);
	struct runs runs = {0};

	for (size_t i = 0; i < search->count; i++) {
		const struct candidate *node = &search->items[i];

		if (!node->given_up) {
			runs_add(&runs, &filling, (struct stretch){.pool = &node->pool, .count = 1},
				 i && !node[-1].given_up && node[-1].place + 1 == node->place);
		}
	}
	bool placed = runs_fill(runs, &filling);

	shrink_taken(search, runs);
	arena_fini(&arena);
	return placed;
}

/* It keeps as many as the job needs. False if it gave up none. */
static bool give_up_small(struct search *search, int64_t size)
{
	int64_t before = search->left;

	for (size_t i = 0; i < search->count && search->left > search->demand->min_nodes; i++) {
		struct candidate *node = &search->items[i];

		if (!node->given_up && node->size <= size) {
			node->given_up = true;
			search->left--;
		}
	}
	return search->left < before;
}

static bool finds_nodes(struct search search)
{
	int64_t largest = 0;
	bool found = try_those_left(&search);

	for (size_t i = 0; i < search.count; i++) {
		largest = max64(largest, search.items[i].size);
	}
	/* The same nodes once more, as the first try may have shrunk some. */
	found = found || try_those_left(&search);
	for (int64_t size = 2; !found && size < min64(largest, UINT16_MAX); size++) {
		found = give_up_small(&search, size) && try_those_left(&search);
	}
	return found;
}

/* Each of these makes Slurm choose nodes in another way. */
static bool searches_plainly(const struct trial *trial)
{
	const struct sbatch_job *job = trial->job;
	const char *topology = slurm_setting(job->facts, "TopologyPlugin");

	return !slurm_since(job->facts, 2302) && !facts_published(job->facts) && !job->wanted &&
	       job->constraint.alternatives == 1 && !job->part->given[OPT_SPREAD_JOB] &&
	       !job->part->given[OPT_CONTIGUOUS] &&
	       (!topology || text_contains_nocase(topology, "none")) &&
	       !slurm_setting_has(job->facts, "SelectTypeParameters", "CR_LLN") &&
	       !text_equal(native_get(trial->terms.queue->native, "LLN"), "YES");
}

static bool overlooks_nodes(const struct ground *ground, int64_t most_nodes, struct arena *arena)
{
	const struct demand *demand = ground->demand;
	struct candidate *by_kind =
		arena_alloc(arena, ground->job->facts->inventory->kind_count * sizeof *by_kind);
	bool misleads = demand_outgrows_gpus(demand);

	for (size_t i = 0; i < ground->pools.count; i++) {
		const struct pool *pool = &ground->pools.items[i];
		struct candidate *candidate = &by_kind[pool->offer.kind->index];

		if (pool->required) {
			return false;
		}
		*candidate = size_up(demand, pool->offer.kind);
		misleads = misleads || (candidate->pool.offer.cpus &&
					amount_multiply(candidate->gpus, most_nodes) <
						demand->devices->per_job);
	}
	/* It begins with the lightest nodes alone, and takes in one weight more at a time. */
	for (int64_t heaviest = 0; misleads && heaviest < INT64_MAX;) {
		misleads = !finds_nodes(gather(ground, by_kind, &heaviest, arena));
	}
	return misleads;
}

/* A count for each node keeps Slurm from those that have too few. */
static void propose_even_shares(struct trial *trial, struct finding *finding, int64_t nodes)
{
	const struct script *script = trial->job->script;
	const struct part *part = trial->job->part;
	const struct device_demand *device = trial->demand.devices;
	int64_t total = device->per_task ? trial->demand.tasks : device->per_job;
	enum option_id id = device->per_task ? OPT_NTASKS_PER_NODE : OPT_GPUS_PER_NODE;
	const char *type = device->per_task ? NULL : device->type;
	const char *value = arena_printf(script->arena, "%s%s%" PRId64, text_or(type, ""),
					 type ? ":" : "", total / nodes);

	if (nodes != trial->demand.min_nodes || total % nodes ||
	    !(device->per_task || part->given[OPT_GPUS])) {
		finding->fix = "Give --nodes and --gpus-per-node.";
		return;
	}
	finding->edits = device->per_task
				 ? script_set(script, part->index, NULL, OPTION(id), value)
				 : script_change(script, part->given[OPT_GPUS], OPTION(id), value);
	report_advise(&trial->report, finding, "Write %s.",
		      sbatch_spell(OPTION(id), value, script->arena));
}

static void report_capped_cpus(struct trial *trial)
{
	const struct script *script = trial->job->script;
	const struct demand *demand = &trial->demand;
	struct finding *finding = report_add(
		&trial->report, RULE_NO_SUCH_NODE, FIELD_CPUS,
		"The tasks need %" PRId64 " CPUs, and --cpus-per-gpu keeps this Slurm from giving "
		"that many on the nodes that it tries.",
		demand->cpus);
	const char *value = arena_printf(script->arena, "%" PRId64,
					 divide_up(demand->cpus, demand->devices->per_job));

	script_propose(script, finding, trial->job->part->given[OPT_CPUS_PER_GPU], value);
}

void slurm_follow_search(struct trial *trial, const struct ground *ground)
{
	const struct demand *demand = &trial->demand;
	struct arena arena = {0};
	int64_t most_nodes = filling_start(demand, &arena).max_nodes;
	bool overlooked = demand->device_count == 1 && demand->devices->per_job &&
			  text_equal(demand->devices->name, RESOURCE_GPU) &&
			  searches_plainly(trial) && overlooks_nodes(ground, most_nodes, &arena);

	arena_fini(&arena);
	if (!overlooked) {
		return;
	}
	trial->misfit = true;
	if (demand_outgrows_gpus(demand) && trial->job->part->given[OPT_CPUS_PER_GPU]) {
		report_capped_cpus(trial);
		return;
	}
	propose_even_shares(
		trial,
		report_add(&trial->report, RULE_NO_SUCH_NODE, FIELD_GPUS,
			   "The job fits %s, but given a total of GPUs this Slurm tries "
			   "nodes that have too few, and then gives up.",
			   slurm_queue_phrase(trial)),
		most_nodes);
}
