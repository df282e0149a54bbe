#include "model/waits.h"

enum { CPU_DAYS = 20000, MAX_DAYS = 7 };

int64_t recent_waits_span_s(const struct inventory *inventory)
{
	int64_t cpus = 0;

	for (size_t i = 0; inventory && i < inventory->node_count; i++) {
		cpus = amount_add(cpus, inventory->nodes[i]->kind->cpus);
	}
	return DAY_S * (cpus > 0 ? max64(min64(CPU_DAYS / cpus, MAX_DAYS), 1) : 1);
}
