/* What a site's submit filter does, as far as its profile states it. */
#ifndef BERTH_MODEL_FILTER_RULES_H
#define BERTH_MODEL_FILTER_RULES_H

#include "base/words.h"
#include "model/dry_run.h"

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

#endif
