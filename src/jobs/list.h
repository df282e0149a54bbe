/* Choosing, ordering and folding jobs, and showing them as a table. */
#ifndef BERTH_JOBS_LIST_H
#define BERTH_JOBS_LIST_H

#include "base/map.h"
#include "base/table.h"
#include "jobs/list_order.h"
#include "model/job_lookup.h"
#include "session/cluster.h"

enum whose { WHOSE_MINE, WHOSE_TEAM, WHOSE_ALL, WHOSE_COUNT };

/* What jobs_choose keeps, so as not to sort again for another filter. Zero it for another list. */
struct sorted_jobs {
	struct arena *arena;
	const struct job_list *list;
	enum source source;
	struct job_set jobs; /* all of LIST, in ORDER */
	enum job_order order;
};

struct job_choice {
	enum whose whose;
	bool ended;		 /* from the history, the latest first, and not from the queue */
	int64_t since_s;	 /* if so, only those that ended since then */
	const char *user, *node; /* only those of this user, or on this node */
	const char *id;		 /* only this job or array */
	const struct team *team; /* with WHOSE_TEAM, this one in place of the user's */
	const char *filter;
	const struct job_list *mine; /* from jobs_mine, if that work has been done already */
	struct sorted_jobs *sorted;  /* may be NULL */
	struct job_set lately;	     /* ended jobs, to list below those in the queue */
	enum job_order order;
	bool reversed;
	bool fold;	       /* one row for each array */
	struct words unfolded; /* arrays whose jobs follow their row */
};

/* Counts every task of an array. */
struct job_counts {
	int64_t running, waiting, stuck, held, completed, failed, cancelled, other;
};

struct job_row {
	const struct job *job; /* of an array's row, the first in order */
	struct job_set jobs;   /* all the jobs of the row */
	bool is_array, is_open, is_member;
};

struct job_rows {
	bool known;	     /* false if the jobs, or who is in the team, could not be read */
	enum source missing; /* if so, which */
	struct job_row *items;
	size_t count;
	struct job_set jobs; /* in order, each once */
	struct job_counts counts;
	struct job_counts lately; /* those of the choice's are in rows, but not among JOBS */
	int64_t now_s;
	int64_t unfiltered;	 /* the tally's total without the filter */
	const char *error_text;	 /* about the filter, or NULL */
	const struct map *marks; /* the keys of rows to show as marked; may be NULL */
	const char *queue_word;
	bool show_users, has_filter;
	const struct cluster *starts_on; /* whose forecasts of a start are shown, or NULL */
	int64_t age_s; /* running jobs have run this much longer since they were read */
};

unsigned jobs_sources(enum whose whose);
/* The user's queue with its stuck jobs marked, or their history; NULL if it is unknown. */
const struct job_list *jobs_mine(const struct cluster *cluster, bool ended, struct arena *arena);
/* The rows point into the cluster's snapshots. */
struct job_rows jobs_choose(const struct cluster *cluster, const struct job_choice *choice,
			    struct arena *arena);
/* Moves the running jobs' clocks on. Stale ones stand still, as they may have ended. */
void jobs_note_age(struct job_rows *rows, const struct cluster *cluster);
struct job_counts job_row_counts(const struct job_row *row);

/* What names a row across refreshes. */
const char *job_row_key(const struct job_row *row);

int64_t job_counts_total(struct job_counts counts);
/* "2 running, 18 waiting", or "no jobs". */
void job_counts_describe(struct job_counts counts, struct buf *out);

struct table jobs_table(const struct job_rows *rows);
void job_row_fill_id(const struct job_row *row, struct cell *cell);
enum tone job_tone(const struct job *job);
int64_t job_elapsed_s(const struct job_rows *rows, const struct job *job);
/* "1 x a100", or nothing. */
struct label job_gpus(const struct job *job);

#endif
