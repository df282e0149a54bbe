/* Which jobs to ask the accounting for: those of some people that ran or ended in a period. */
#ifndef BERTH_MODEL_SPAN_H
#define BERTH_MODEL_SPAN_H

#include "base/words.h"

#include <stdint.h>

/* The end of a span that goes on. */
#define NO_END INT64_MAX

struct span {
	int64_t since_s, until_s;     /* the second is the first instant that is left out */
	struct words users, accounts; /* an empty list stands for any */
	bool either;		      /* a job need be in only one of the two lists */
	bool only_ended; /* then also those that were cancelled before they could start */
};

#endif
