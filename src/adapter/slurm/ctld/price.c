/* What a job would be charged. */
#include "adapter/slurm/ctld/trial.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

static int64_t to_msu(const struct trial *trial, double billing_minutes)
{
	return amount_from_real(billing_minutes * 1000 /
				(double)slurm_minutes_per_su(trial->job->facts));
}

static int64_t budget_left_msu(const struct trial *trial)
{
	int64_t left = INT64_MAX;

	for (size_t i = 0; i < trial->bindings.count; i++) {
		const struct binding *binding = &trial->bindings.items[i];
		const struct bound *bound = &binding->bound;

		if (bound->scope == SCOPE_GROUP_MINUTES &&
		    (text_equal(bound->resource, RESOURCE_BILLING) ||
		     (text_equal(bound->resource, RESOURCE_CPU) && !trial->tariff.weight_count))) {
			left = min64(left,
				     amount_subtract(bound->value,
						     amount_add(binding->used, binding->reserved)));
		}
	}
	return known(left) && left != INT64_MAX ? to_msu(trial, (double)left) : UNKNOWN;
}

/* Negative if it is unknown. */
static double usage_factor(const struct trial *trial)
{
	const struct settings *settings = trial->job->facts->settings;

	if (trial->terms.qos) {
		return trial->terms.qos->usage_factor;
	}
	bool goes_without =
		trial->job->facts->policy && trial->identified && trial->job->request->qos;

	return settings && (!settings->keeps_accounts || goes_without) ? 1 : -1;
}

static const char *describe(const struct trial *trial, const struct allocation *dearest,
			    bool varies)
{
	double factor = usage_factor(trial);
	int64_t rate = tariff_rate(&trial->tariff, dearest);
	struct weight chief = tariff_dearest(&trial->tariff, dearest);
	int64_t amount = allocation_amount(dearest, chief.resource);
	bool mostly = chief.per_unit * (double)amount < (double)rate;
	struct buf basis = {0};

	buf_printf(&basis, "%s%s%s%s at %s SU an hour", varies ? "at most " : "",
		   resource_phrase(chief.resource, amount).text, mostly ? " and the rest" : "",
		   trial->demand.whole_nodes ? " (whole nodes)" : "",
		   format_su(to_msu(trial, (double)rate * 60)).text);
	if (factor != 1) {
		buf_printf(&basis, ", times %g for QOS %s", factor, trial->terms.qos->name);
	}
	if (trial->job->array_tasks > 1) {
		buf_printf(&basis, ", for each of %s tasks",
			   format_count(trial->job->array_tasks).text);
	}
	return buf_finish(&basis, trial->job->arena);
}

void slurm_price(struct trial *trial, struct placements placements)
{
	struct judgement *judgement = &trial->report.judgement;
	const struct allocation *cheapest = placements.items, *dearest = placements.items;
	int64_t most_s = trial->wall_s, least_s = trial->job->least_wall_s;
	double each_s = usage_factor(trial) * (double)trial->job->array_tasks / MINUTE_S;

	if (least_s && trial->terms.queue->max_wall_s.kind == LIMIT_SET && trial->parked) {
		most_s = min64(most_s, trial->terms.queue->max_wall_s.value);
	}
	judgement->budget_left_msu = budget_left_msu(trial);
	judgement->wall_s = most_s == INT64_MAX ? NO_LIMIT : limit_of(most_s, NULL);
	if (trial->wall_is_derived && !trial->job->facts->policy) {
		judgement->wall_s = (struct limit){0};
	}
	if (!placements.count || each_s < 0) {
		return;
	}
	for (size_t i = 1; i < placements.count; i++) {
		const struct allocation *other = &placements.items[i];

		cheapest = other->billing < cheapest->billing ? other : cheapest;
		dearest = other->billing > dearest->billing ? other : dearest;
	}
	if (most_s == INT64_MAX && each_s > 0 && dearest->billing > 0) {
		return;
	}
	judgement->cost = (struct cost){
		.known = true,
		.min_msu =
			to_msu(trial, (double)cheapest->billing *
					      (double)(least_s ? min64(least_s, most_s) : most_s) *
					      each_s),
		.max_msu = to_msu(trial, (double)dearest->billing * (double)most_s * each_s),
		.basis = describe(trial, dearest, cheapest->billing != dearest->billing),
	};
}
