/* TRESBillingWeights, as assoc_mgr_tres_weighted applies them. */
#ifndef BERTH_ADAPTER_SLURM_COMMON_TRES_BILLING_H
#define BERTH_ADAPTER_SLURM_COMMON_TRES_BILLING_H

#include "check/allocation.h"

/* How a queue's weights make one rate. With no weights, each CPU counts 1. */
struct billing_weights {
	const struct weight *weights;
	size_t weight_count;
	bool max_tres; /* MAX_TRES: of the TRES of a node, only the most expensive is charged */
	bool max_tres_gres; /* MAX_TRES_GRES: GRES are added to that */
};

/* The rate, rounded down. */
int64_t tres_billing(const struct billing_weights *billing_weights,
		     const struct allocation *allocation);
/* The weight that adds most to it; that of a CPU if none adds anything. */
struct weight tres_billing_max_weight(const struct billing_weights *billing_weights,
				      const struct allocation *allocation);

#endif
