/* Sorting jobs by a column, and then by id. */
#ifndef BERTH_JOBS_LIST_ORDER_H
#define BERTH_JOBS_LIST_ORDER_H

#include "model/job_lookup.h"

enum job_order {
	ORDER_STATE,
	ORDER_ID,
	ORDER_NAME,
	ORDER_USER,
	ORDER_QUEUE,
	ORDER_TIME,
	ORDER_CPUS,
	ORDER_COUNT
};

extern const char *const job_order_names[ORDER_COUNT];

/* Jobs that have ENDED go by their end in place of their state, the latest first. */
void jobs_sort(struct job_set jobs, enum job_order order, bool ended, bool reversed);

#endif
