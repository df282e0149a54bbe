/* Jobs that fit, but that Slurm was seen to refuse or hold. No fix should make one of them. */
#include "adapter/slurm/ctld/runs.h"
#include "adapter/slurm/ctld/trial.h"
#include "base/text.h"

#include <string.h>

/* Each part is planned by itself, so two may want the same nodes, or trip each other's limits. */
static bool has_rival(const struct trial *trial, const struct ground *ground)
{
	const struct company *company = trial->company;

	for (size_t i = 0; i < company->count; i++) {
		if (company->trials[i]->terms.qos != trial->terms.qos ||
		    company->trials[i]->terms.member != trial->terms.member) {
			return true;
		}
	}
	for (size_t i = 0; i < ground->pools.count; i++) {
		const struct pool *pool = &ground->pools.items[i];
		int64_t held = company->nodes[pool->offer.kind->index];

		if (pool->offer.cpus && held && pool->count - held <= trial->given.nodes) {
			return true;
		}
	}
	return strchr(text_or(trial->job->request->queue, ""), ',');
}

/* 22.05 sets cores aside for GPUs as if the job used all of their threads. */
static bool is_short_of_cores(const struct trial *trial, const struct ground *ground)
{
	const struct demand *demand = &trial->demand;
	bool has_threads = false;

	for (size_t i = 0; i < ground->pools.count; i++) {
		has_threads = has_threads || kind_threads(ground->pools.items[i].offer.kind) > 1;
	}
	return has_threads && demand->device_count &&
	       (demand->cpus_per_gpu ||
		demand->cpus_per_node > demand_tasks_on_node(demand) * demand->cpus_per_task ||
		trial->adds_cpus) &&
	       !slurm_since(trial->job->facts, 2302) &&
	       (demand->threads_per_core || demand->tasks_per_core);
}

bool slurm_runs_out_of_cores(const struct trial *trial, const struct ground *ground)
{
	const struct demand *demand = &trial->demand;
	bool counts_tasks =
		demand->tasks_per_node || demand->tasks == 1 || (demand->one_node && demand->tasks);
	int64_t cpus =
		max64(amount_multiply(demand_gpus(demand, demand->one_node), demand->cpus_per_gpu),
		      demand->cpus_per_node);

	for (size_t i = 0; i < ground->pools.count; i++) {
		const struct offer *offer = &ground->pools.items[i].offer;

		if (offer->cpus && kind_threads(offer->kind) == 1) {
			return false;
		}
	}
	return is_short_of_cores(trial, ground) && demand->threads_per_core == 1 && counts_tasks &&
	       demand->grain == GRAIN_CORE && !demand->whole_nodes &&
	       !facts_published(trial->job->facts) &&
	       cpus > amount_multiply(demand_tasks_on_node(demand), demand->cpus_per_task);
}

/* A job for one node is first tried on the lightest that has a GPU, though it has too few. */
static bool has_decoy(const struct trial *trial, const struct ground *ground)
{
	const struct device_demand *device = trial->demand.devices;
	int64_t usable = INT64_MAX, decoy = INT64_MAX;

	for (size_t i = 0; trial->given.nodes == 1 && device->per_job && i < ground->pools.count;
	     i++) {
		const struct offer *offer = &ground->pools.items[i].offer;
		int64_t weight = slurm_weight(offer->kind);
		int64_t count = kind_devices(offer->kind, device);

		if (count && count < device->per_job) {
			decoy = min64(decoy, weight);
		} else if (offer->cpus) {
			usable = min64(usable, weight);
		}
	}
	return decoy < usable;
}

bool slurm_is_fragile(const struct trial *trial, const struct ground *ground,
		      struct placements placements)
{
	const struct demand *demand = &trial->demand;
	int64_t nodes = trial->given.nodes;

	if (facts_published(trial->job->facts)) {
		return false;
	}
	for (size_t i = 0; i < placements.count; i++) {
		if (placements.items[i].overdrawn) {
			return true;
		}
	}
	if ((nodes > 1 && demand->device_count && slurm_needs_second_try(ground)) ||
	    demand_outgrows_gpus(demand) || has_decoy(trial, ground) || demand->idle_gpu_cpus) {
		return true;
	}
	return is_short_of_cores(trial, ground) || (trial->company && has_rival(trial, ground));
}
