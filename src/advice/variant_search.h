/* The ways to make one part of a job run: in another place, on another GPU, or at another size. */
#ifndef BERTH_ADVICE_VARIANT_SEARCH_H
#define BERTH_ADVICE_VARIANT_SEARCH_H

#include "advice/variant.h"

enum { MAX_FIXES = 4, MAX_MOVES = 2 };

struct ranked_variant {
	struct variant variant;
	bool is_last_resort; /* it puts the job where a site's staff would not, as in a debug queue
			      */
	double penalty;	     /* how unwelcome the change is, apart from what it loses */
	int64_t nodes;	     /* of its queue */
	size_t order;
};

struct variants {
	struct ranked_variant *items;
	size_t count;
};

/* The variants that have no fault, the best first. */
struct variants variants_search(struct variation *variation);

#endif
