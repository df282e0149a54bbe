/* What the files behind start.h share. */
#ifndef BERTH_FORECAST_FORECASTER_H
#define BERTH_FORECAST_FORECASTER_H

#include "advice/advice.h"
#include "forecast/similar.h"
#include "forecast/start.h"

struct queued_jobs {
	const struct seen_job **items;
	size_t count;
};

struct forecaster {
	struct facts facts;
	const struct job_ops *ops;
	struct arena *arena;
	bool has_seen;
	struct pool_maker maker;
	struct map pools, limited_lines, answers, spreads; /* each is made when first asked for */
	/* The queued jobs, for dependencies and the limits of arrays. */
	struct queued_jobs queued;
	struct name_index by_id; /* of QUEUED */
	struct map by_array;	 /* a struct queued_jobs for each */
	struct map queue_waits, queue_prices;
	int depth; /* of the chain of dependencies being followed */
};

struct seen_jobs *forecaster_seen(struct forecaster *forecaster);
/* The nodes must be known. */
const struct pool *forecaster_pool(struct forecaster *forecaster, struct pool_key key);

/* As start_of_request, where that would be a change to the waiting job QUEUED, which may be NULL.
 */
struct start_forecast start_in_place_of(struct forecaster *forecaster, const struct job *queued,
					const struct run_option *option, struct arena *arena);

/* A time limit under which a job would start sooner, and why, as "before reservation course". */
struct time_gap {
	int64_t wall_s;
	const char *before;
};

struct time_gaps {
	struct time_gap *items;
	size_t count;
};

struct time_gaps start_gaps(struct forecaster *forecaster, const struct run_option *option,
			    struct arena *arena);

/* A job, queued or not, as it asks one queue for nodes. */
struct asker {
	const struct job *job; /* without an id if it is not in the queue */
	enum start start;      /* the checker's word, or else START_UNKNOWN */
	bool whole_nodes;
	struct arena *arena;
	const struct job *replaces; /* the waiting job that would be changed into it, or NULL */
};

/* A job that names several queues starts in whichever is first. DELAY comes before, unless NULL. */
struct start_forecast wait_for_nodes(struct forecaster *forecaster, const struct asker *asker,
				     const struct start_forecast *delay);
/* Whether a reservation keeps it from starting now. */
bool reservation_holds_back(struct forecaster *forecaster, const struct asker *asker);
struct time_gaps gaps_for(struct forecaster *forecaster, const struct asker *asker);

/* These two are waits for something other than nodes, whose basis follows the word "after". */

/* Until the jobs that JOB depends on have started or ended. */
struct start_forecast delay_by_dependency(struct forecaster *forecaster, const struct job *job);
/* Until enough jobs under the same limit have ended. JOB need not be in the queue. */
struct start_forecast delay_by_limit(struct forecaster *forecaster, const struct job *job);

static inline struct start_forecast start_unknown(const char *why)
{
	return (struct start_forecast){.basis = why};
}

#endif
