#include "adapter/slurm/common/tres_billing.h"

#include "base/text.h"

#include <string.h>

static bool competes(const struct billing_weights *billing_weights, const char *resource)
{
	if (text_after(resource, RESOURCE_GPU) || text_after(resource, "gres/")) {
		return billing_weights->max_tres && !billing_weights->max_tres_gres;
	}
	return billing_weights->max_tres && !strchr(resource, '/');
}

static double charge_for(const struct weight *weight, const struct allocation *allocation)
{
	return text_equal(weight->resource, RESOURCE_BILLING)
		       ? 0
		       : weight->per_unit * (double)allocation_amount(allocation, weight->resource);
}

int64_t tres_billing(const struct billing_weights *billing_weights,
		     const struct allocation *allocation)
{
	double sum = 0, best = 0;

	if (!billing_weights->weight_count) {
		return allocation->cpus;
	}
	for (size_t i = 0; i < billing_weights->weight_count; i++) {
		double charge = charge_for(&billing_weights->weights[i], allocation);

		if (!competes(billing_weights, billing_weights->weights[i].resource)) {
			sum += charge;
		} else if (charge > best) {
			best = charge;
		}
	}
	return sum + best < 9e18 && sum + best >= 0 ? (int64_t)(sum + best) : INT64_MAX;
}

struct weight tres_billing_max_weight(const struct billing_weights *billing_weights,
				      const struct allocation *allocation)
{
	struct weight largest = {RESOURCE_CPU, billing_weights->weight_count ? 0 : 1};

	for (size_t i = 0; i < billing_weights->weight_count; i++) {
		if (charge_for(&billing_weights->weights[i], allocation) >
		    charge_for(&largest, allocation)) {
			largest = billing_weights->weights[i];
		}
	}
	return largest;
}
