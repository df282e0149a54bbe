/* --constraint: "a&b", "a|b", "(a|b)&c", "[rack1|rack2]" and "[a*2&b*4]". */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONSTRAINT_H
#define BERTH_ADAPTER_SLURM_CTLD_CONSTRAINT_H

#include "model/node.h"

struct feature_term {
	const char *name;
	size_t offset;	    /* of the name in the expression */
	int64_t count;	    /* of nodes that must have it, or 0 */
	bool either;	    /* "|" joins it to what went before, not "&" */
	bool opens, closes; /* a pair of parentheses */
	bool bracketed;
};

struct constraint {
	struct feature_term *terms;
	size_t count;
	size_t alternatives; /* at least 1; all of a job's nodes must meet the same one */
};

/* False if Slurm would refuse TEXT, which may be NULL. */
bool constraint_parse(const char *text, struct constraint *constraint, struct arena *arena);
/* There is no precedence: Slurm reads from left to right. */
bool constraint_admits(const struct constraint *constraint, size_t alternative,
		       const struct node_kind *kind);
/* Whether any of its alternatives does. */
bool constraint_may_admit(const struct constraint *constraint, const struct node_kind *kind);
/* Whether KIND has the feature, or meets the parentheses, that end at term LAST. */
bool constraint_group_admits(const struct constraint *constraint, size_t last,
			     const struct node_kind *kind);

#endif
