#include "check/preemption.h"

static bool is_prepared(const struct preemption_risk *risk)
{
	switch (risk->mode) {
	case PREEMPT_CANCEL: /* whoever asks for a requeue here expects what will not happen */
		return risk->gets_signal && !risk->asks_requeue;
	case PREEMPT_REQUEUE:
		return risk->gets_signal || risk->asks_requeue;
	default:
		return true;
	}
}

struct finding *preemption_warn(struct report *report, const struct preemption_risk *risk)
{
	if (is_prepared(risk)) {
		return NULL;
	}
	const char *then = "It is then queued again, and starts from the beginning";

	if (risk->mode == PREEMPT_CANCEL) {
		then = arena_printf(report->arena,
				    "It is then cancelled, and %s does not restart it",
				    risk->requeue_option);
	} else if (!risk->is_requeued) {
		then = arena_printf(report->arena, "Without %s, it is then cancelled",
				    risk->requeue_option);
	}
	struct finding *finding =
		report_add(report, RULE_PREEMPTIBLE, FIELD_REQUEUE,
			   "In %s, a job with higher priority can stop this one at any time. %s.",
			   risk->place, then);

	finding->fix = "Save checkpoints as it runs, or run it where it cannot be preempted.";
	return finding;
}
