#include "model/credits.h"

#include "base/text.h"

static double charge_for(const struct credit_charge *charge, double amount, double shares)
{
	double charged = amount - charge->free_each * shares;
	double measure = charge->by_share ? amount / shares : charged;
	size_t step = 0;

	while (step + 1 < charge->step_count && measure > charge->steps[step].up_to) {
		step++;
	}
	return charged > 0 && charge->step_count ? charged * charge->steps[step].rate : 0;
}

int64_t credits_hourly(const struct credit_rates *rates, int64_t cpus, int64_t mem_bytes,
		       int64_t gpus)
{
	if (!rates || cpus < 1 || mem_bytes < 0 || gpus < 0) {
		return UNKNOWN;
	}
	struct credit_charges charges = gpus ? rates->gpu_jobs : rates->cpu_jobs;
	double total = 0;

	for (size_t i = 0; i < charges.count; i++) {
		const char *resource = charges.items[i].resource;
		double count = (double)(text_equal(resource, RESOURCE_CPU) ? cpus : gpus);
		double amount =
			text_equal(resource, RESOURCE_MEMORY) ? (double)mem_bytes / GIB : count;

		total += charge_for(&charges.items[i], amount, (double)(gpus ? gpus : cpus));
	}
	return charges.count ? amount_from_real(total * 1000) : UNKNOWN;
}
