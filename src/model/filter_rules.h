/* What a site's submit filter does, as far as its profile states it. */
#ifndef BERTH_MODEL_FILTER_RULES_H
#define BERTH_MODEL_FILTER_RULES_H

#include "base/words.h"
#include "model/dry_run.h"
#include "model/queue.h"

enum filter_gpus { FILTER_ANY_JOB, FILTER_WITH_GPUS, FILTER_WITHOUT_GPUS };

/* Which jobs a rule is for. What is zero or empty holds for all. Options are named as "--mem". */
struct filter_condition {
	struct words queues, accounts, qos_names, gpu_types;
	enum filter_gpus gpus;
	int64_t longer_than_s, at_most_s;
	struct words without; /* it gives none of these options */
};

struct filter_rule {
	struct filter_condition when;
	bool refuses;
	struct words required, forbidden;
	int64_t max_wall_s; /* a longer job is refused; 0 for no cap */
	struct imposed sets;
	const char *says; /* a sentence for the user, or NULL */
};

struct filter_rules {
	struct filter_rule *items; /* each sees the job as the earlier ones left it */
	size_t count;
	bool are_complete; /* the filter does nothing else */
};

/* A queue that a rule is for and that QUEUES lack, or NULL. Either may be NULL. */
const char *filter_rules_unknown_queue(const struct filter_rules *rules,
				       const struct queue_list *queues);
/* Rules that name such a queue are misspelt or out of date, whatever they say of themselves. */
bool filter_rules_are_complete(const struct filter_rules *rules, const struct queue_list *queues);

#endif
