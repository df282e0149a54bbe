/* The warning for a job that can be preempted, and is not ready for it. */
#ifndef BERTH_CHECK_PREEMPTION_H
#define BERTH_CHECK_PREEMPTION_H

#include "check/report.h"

struct preemption_risk {
	const char *place; /* as "partition gpu-preempt" */
	enum preemption mode;
	const char *requeue_option; /* as the scheduler spells it */
	bool asks_requeue;
	bool is_requeued; /* where preemption requeues: by that option, or by default */
	bool gets_signal; /* on which it can save its work */
};

/* NULL if there is nothing to warn of. */
struct finding *preemption_warn(struct report *report, const struct preemption_risk *risk);

#endif
