/* A script with one part of its request changed, and how far that is from running. */
#ifndef BERTH_ADVICE_VARIANT_H
#define BERTH_ADVICE_VARIANT_H

#include "advice/review.h"

struct variant {
	struct request request; /* the part that is varied */
	const char *script;
	struct check_result result;
	double distance; /* 0 once that part has no fault */
};

struct variation {
	const struct checker *checker;
	const char *script;
	struct request *parts;
	size_t part;
	bool within_budget;  /* a variant must fit what is left of a budget, not merely what is
				unspent */
	bool keeps_gpu_type; /* a change of size must not leave it open */
	struct variant origin;
};

/* Starts to vary PART of SCRIPT. */
struct variation variation_start(const struct checker *checker, const char *script, size_t part,
				 bool within_budget);
struct variant variant_try(const struct variation *variation, const struct request *request);
/* Whether FINDING is a fault that a fix must not leave. */
bool variant_fault(const struct variation *variation, const struct finding *finding);
/* How much of what the origin asked for is lost, from 0 for none. */
double variant_loss(const struct variation *variation, const struct request *request);
/* What has changed since the origin, as "Use QOS high and shorten it to 1 day". */
const char *variant_summary(const struct variation *variation, const struct request *request);

/* The nearest to START that runs, by changing its size. Its distance is not 0 if none was found. */
struct variant variant_resize(const struct variation *variation, struct variant start,
			      bool keep_time);

/* variant_search.c */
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
