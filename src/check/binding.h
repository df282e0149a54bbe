/* The limits that bind one job once precedence is applied, and what counts against each. */
#ifndef BERTH_CHECK_BINDING_H
#define BERTH_CHECK_BINDING_H

#include "model/limit.h"

struct binding {
	struct bound bound;
	int64_t used;	    /* 0 where the scope is one job; UNKNOWN if hidden */
	int64_t reserved;   /* of a budget, what running jobs may yet use */
	bool at_submission; /* the scheduler also tests it before it accepts a job */
};

struct bindings {
	struct binding *items;
	size_t count;
};

#endif
