/* Where a request could go, in the order in which a site's staff would send it there. */
#ifndef BERTH_ADVICE_RANK_H
#define BERTH_ADVICE_RANK_H

#include "advice/destinations.h"

/* What counts against an option, the most important first. Price comes next, and then wait. */
enum drawback {
	DRAWBACK_CANNOT_RUN,
	DRAWBACK_LACKS_GPU, /* these two are the hardest to fix */
	DRAWBACK_NO_ACCESS,
	DRAWBACK_UNKNOWN,
	DRAWBACK_RUNS_OUT,
	DRAWBACK_GPU_NODES,
	DRAWBACK_UNPUBLISHED,
	DRAWBACK_SLICE,
	DRAWBACK_PREEMPTIBLE,
	DRAWBACK_SPECIAL,
	DRAWBACK_BIG_MEMORY,
	DRAWBACK_OTHER_ACCOUNT,
	DRAWBACK_PREMIUM_QOS,
	DRAWBACK_OTHER_QUEUE,
	DRAWBACK_SHORT_QUEUE,
	DRAWBACK_COUNT
};

struct ranked_option {
	struct run_option option;
	const struct destination *place; /* NULL while there is no entry */
	bool drawbacks[DRAWBACK_COUNT];
	const char *why_no_memory;
	bool no_node_fits; /* whatever the account and QOS */
	size_t order;
};

enum ranking_goal {
	RANK_EVERY_QUEUE, /* the best of each queue and type of GPU, whatever effort that takes */
	RANK_SOME_QUEUES, /* the same, while the effort lasts */
	RANK_EVERY_QOS,	  /* each account and QOS that runs, while the effort lasts */
	RANK_BEST,	  /* only what could be the first */
	RANK_OWN_QUEUE,	  /* the same, in the job's own queue alone */
};

struct ranking {
	const struct checker *checker;
	struct request request;
	const struct queue *own_queue; /* where the job goes as it is; may be NULL */
	bool owns_memory;	       /* which is berth's guess, and may be left out */

	enum ranking_goal goal;
	bool needs_big_memory;
	struct effort effort;
	struct ranked_option *entries; /* the best first */
	size_t count;
	struct ranked_option ordinary; /* the best ordinary one, whether or not it runs */
};

/* With KEEP_CHOICES, what REQUEST already names is left alone. */
struct ranking ranking_start(const struct checker *checker, const struct request *request,
			     bool keep_choices);
void ranking_run(struct ranking *ranking, struct queue_nodes_list queues, enum ranking_goal goal);
/* For qsort. */
int ranked_option_compare(const void *left, const void *right);
/* Whether it is open to the job, and meant for jobs like it. */
bool ranked_option_is_ordinary(const struct ranked_option *entry);
/* The first finding that keeps the job from running to its end, or NULL. */
const struct finding *check_result_obstacle(const struct checker *checker,
					    const struct check_result *result);

#endif
