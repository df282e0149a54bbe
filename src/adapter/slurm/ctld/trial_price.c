/* The time and the cost that a trial's judgement carries. */
#include "adapter/slurm/ctld/price.h"
#include "adapter/slurm/ctld/trial.h"

void slurm_price(struct trial *trial, struct placements placements)
{
	const struct sbatch_job *job = trial->job;
	struct judgement *judgement = &trial->report.judgement;
	struct pricing pricing = {
		.terms = &trial->terms,
		.bindings = trial->bindings,
		.tariff = &trial->tariff,
		.placements = placements,
		.wall_s = trial->wall_s,
		.least_wall_s = job->least_wall_s,
		.array_tasks = job->array_tasks,
		.whole_nodes = trial->demand.whole_nodes,
		.goes_without_qos = job->facts->policy && trial->identified && job->request->qos,
	};

	if (job->least_wall_s && trial->terms.queue->max_wall_s.kind == LIMIT_SET &&
	    trial->parked) {
		pricing.wall_s = min64(pricing.wall_s, trial->terms.queue->max_wall_s.value);
	}
	judgement->wall_s = pricing.wall_s == INT64_MAX ? NO_LIMIT : limit_of(pricing.wall_s, NULL);
	if (trial->wall_is_derived && !job->facts->policy) {
		judgement->wall_s = (struct limit){0};
	}
	judgement->cost = slurm_cost(&pricing, job->arena);
	judgement->budget_left_msu = cost_price(&judgement->cost).left_msu;
}
