/* What the files of this folder share. */
#ifndef BERTH_ADAPTER_SLURM_FILTER_FILTERING_H
#define BERTH_ADAPTER_SLURM_FILTER_FILTERING_H

#include "adapter/slurm/ctld/job_assoc.h"
#include "adapter/slurm/sbatch/request.h"

/* One job on its way through the plugins. */
struct filtering {
	const struct facts *facts;
	struct arena *arena;
	struct script script; /* its report takes the plugins' objections */
	const struct part *parts;
	struct imposed imposed;	   /* what they have made of the job so far */
	bool time_was_cut;	   /* to its time limit or less */
	bool lists_all_partitions; /* by job_submit/all_partitions */
	bool lists_for_some_parts; /* only, which IMPOSED cannot say */
};

/* PART's request, as the plugins have left it so far. */
struct request filtered_request(const struct filtering *job, const struct part *part);
/* Its account, QOS and partition, with defaults; of a list, the dry run's or else the first. */
struct job_assoc filtered_assoc(const struct filtering *job, const struct part *part);
/* The result for the job if the plugins made IMPOSED of it. */
struct check_result filter_check_as(const struct filtering *job, struct imposed imposed);
/* Objects that PART lacks OPTION. SAYS is a sentence on why, or NULL. */
void filter_require(struct filtering *job, const struct part *part,
		    const struct sbatch_option *option, const char *says);

/* Whether job_submit/all_partitions or job_submit/require_timelimit is on. */
bool filter_has_stock_plugins(const struct facts *facts);
void filter_apply_stock_plugins(struct filtering *job);
void filter_apply_site_rules(struct filtering *job, const struct filter_rules *rules);

/* The QOS that a job may have once a filter has seen it, which no dry run shows. */
struct qos_candidates {
	struct words likely;   /* the likeliest first; empty if berth has no idea */
	struct words possible; /* the others that a filter could sensibly give */
	struct words priced;   /* the others that the price must allow for */
	const char *own;       /* the one that it asks for, unless no job can run under that */
	bool is_swapped;       /* the job cannot keep the one that it asks for */
	const struct job *previous_run; /* an earlier job that narrowed them, or NULL */
};

/* OWN_IS_REFUSED: the job was accepted, and would not have been under the QOS that it asks for. */
struct qos_candidates filter_qos_candidates(const struct filtering *job, bool own_is_refused);
/* Whether an earlier job like this one kept a time limit of more than WALL_S. */
bool filter_has_let_pass(const struct filtering *job, int64_t wall_s);
/* The QOS that most likely takes the place of one that can run no job; else NULL. */
const char *filter_likeliest_qos(const struct filtering *job);

/* The time limit that a dry run shows the filter to have cut the job's to; or 0. */
int64_t filter_cut_time_s(const struct filtering *job);
/* Whether the filter may have given the job another time limit than it is judged by. */
bool filter_time_is_in_doubt(const struct filtering *job);
bool filter_time_is_untested(const struct filtering *job);
/* Widens COST, under QOS, to any time limit that the filter may have set. */
void filter_cover_any_time(const struct filtering *job, const char *qos, struct cost *cost);
/* Where the time is in doubt, one widens the price and says so; the other doubts the verdict. */
void filter_note_time(const struct filtering *job, struct report *report);
void filter_doubt_time(const struct filtering *job, struct report *report);

/* The result for a job that a dry run accepted, under a filter whose rules berth does not know. */
struct request filter_check_accepted(struct filtering *job, struct report *report);
/* Corrects REPORT, the model's result, by a dry run that did not accept the job. */
void filter_apply_rejection(const struct check_input *input, const struct request *request,
			    struct report *report);

#endif
