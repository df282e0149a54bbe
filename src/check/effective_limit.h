/* The limits that apply to one job after precedence, and whether the job is within each. */
#ifndef BERTH_CHECK_EFFECTIVE_LIMIT_H
#define BERTH_CHECK_EFFECTIVE_LIMIT_H

#include "check/allocation.h"
#include "check/report.h"
#include "model/policy.h"

struct effective_limit {
	struct tres_limit limit;
	int64_t used;		/* 0 where the scope is one job; UNKNOWN if hidden */
	int64_t reserved;	/* of a budget, what running jobs may yet use */
	bool is_leaked;		/* USED is counted for running jobs, though none runs */
	bool at_submission;	/* the scheduler also tests it before it accepts a job */
	const struct qos *qos;	/* that sets it, if one does */
	int64_t minutes_per_su; /* of billing; 0 for an hour */
};

struct effective_limits {
	struct effective_limit *items;
	size_t count;
	const char *hidden_account; /* one whose limits bind the job too, but could not be read */
	const char *unread; /* other limits that bind it but could not be worked out, as a phrase */
};

/* What one job counts against the limits. */
struct limit_input {
	const struct allocation *allocation;
	int64_t wall_s;		  /* INT64_MAX for no limit */
	int64_t jobs;		  /* the tasks of an array */
	int64_t other_components; /* what the other components of a heterogeneous job count against
				     the limit */
	bool alone;		  /* as if nothing had been used */
	bool prepaid;		  /* a budget must cover all of its time before it starts */
};

/* From best to worst. */
enum limit_state {
	LIMIT_WITHIN,
	LIMIT_USAGE_HIDDEN,
	LIMIT_BUDGET_RESERVED, /* it starts, but a budget cannot cover both it and the jobs that are
				  running */
	LIMIT_MUST_WAIT,
	LIMIT_BUDGET_RUNS_OUT,
	LIMIT_BUDGET_HIDDEN,
	LIMIT_EXCEEDED
};

struct limit_result {
	enum limit_state kind;
	int64_t asked, allowed; /* in the limit's unit; of a budget, ALLOWED is what is unspent */
};

/* Whether other jobs count against a limit in SCOPE too. */
bool scope_is_shared(enum scope scope);

struct limit_result effective_limit_test(const struct effective_limit *limit,
					 const struct limit_input *input);
/* Whether it limits time or the number of jobs, and so needs no allocation to be tested. */
bool effective_limit_ignores_size(const struct effective_limit *limit);
/* Adds the finding for OUTCOME, if it calls for one. The verdict is the caller's to raise. */
void effective_limit_report(struct report *report, const struct effective_limit *limit,
			    struct limit_result outcome);
/* The field that most likely sets how much of RESOURCE the report's request takes. */
enum field field_for_resource(const struct report *report, const char *resource);

#endif
