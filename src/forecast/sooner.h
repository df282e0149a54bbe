/* Where, and with what time limit, a job would start sooner; and at what price. */
#ifndef BERTH_FORECAST_SOONER_H
#define BERTH_FORECAST_SOONER_H

#include "advice/advice.h"
#include "forecast/start.h"

enum option_standing {
	STANDING_PLAIN,
	STANDING_SECOND_BEST, /* it may be preempted, or its queue is for other work */
	STANDING_POOR,	      /* as a GPU node for a job with no GPU, or another account */
	STANDING_CANNOT_RUN,
};

struct start_option {
	struct run_option run;
	struct start_forecast start;
	int64_t end_s; /* from now, if it uses all of its time; or UNKNOWN */
	enum option_standing standing;
	bool is_shorter;    /* than the job asks for */
	const char *before; /* what a shorter one ends before, as "before reservation x"; or NULL */
	size_t order;	    /* by price and fit alone */
};

struct start_options {
	struct start_option *items; /* by standing; then by start, end and cost */
	size_t count, runnable;
	struct start_option own; /* the job as it is */
};

struct start_search {
	struct run_option own;
	/* What to rank. Its queue and type of GPU are varied; its account and QOS unless they are
	 * set. */
	struct request request;
	const struct job *queued; /* the waiting job that would be changed, or NULL */
	bool is_brief;		  /* at a large site, only the likeliest queues are tried */
};

/* It all lives in the checker's arena. */
struct start_options start_options_rank(struct forecaster *forecaster,
					const struct checker *checker,
					const struct start_search *search);
/* Whether OPTION is a fair place for the job, and starts so much sooner that it is worth a word. */
bool start_option_is_sooner(const struct start_options *options, const struct start_option *option);
/* As "Use h100 GPUs: free now", or "Shorten it to 2 hours: it fits before reservation x". */
const char *start_option_summary(const struct start_options *options,
				 const struct start_option *option, const struct checker *checker);
/* As "144 SU instead of 48 SU". */
const char *start_option_price(const struct start_options *options,
			       const struct start_option *option, struct arena *arena);

#endif
