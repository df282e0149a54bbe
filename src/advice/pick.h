/* What berth chooses for a new job, where its author leaves the choice open. */
#ifndef BERTH_ADVICE_PICK_H
#define BERTH_ADVICE_PICK_H

#include "advice/advice.h"

struct picked_request {
	struct request request; /* names a queue, account or QOS only if the default will not do */
	const char *why_not_default; /* why it left a default, to follow "since"; or NULL */
	const char *why_no_memory;   /* why it left the memory out, in the same form */
};

/*
 * REQUEST with a queue, account, QOS and GPU type, as a site's staff would choose them. A job that
 * could run only in a special queue, such as one for debugging, is left where it cannot run, and
 * its fixes offer the rest. With OWNS_MEMORY, the memory is berth's guess, and may be left out.
 */
struct picked_request advice_pick(const struct checker *checker, const struct request *request,
				  bool owns_memory);

/* As advice_pick, but every place that berth could choose unasked, the best first. */
struct run_option_list advice_runners_up(const struct checker *checker,
					 const struct request *request, bool owns_memory);

/* As advice_rank; but at a large site, only the likeliest queues. */
struct run_option_list advice_rank_briefly(const struct checker *checker,
					   const struct request *request, bool keep_choices);

#endif
