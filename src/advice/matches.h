/* The machines that a script's jobs match, in words. */
#ifndef BERTH_ADVICE_MATCHES_H
#define BERTH_ADVICE_MATCHES_H

#include "model/verdict.h"

/* How many machines each kind of job matches; and where all are alike, what each need costs. */
struct words matches_describe(const struct check_result *result, struct arena *arena);
/* How many more machines the first kind of job would match, for each need under FIELD. */
int64_t matches_cost(const struct check_result *result, enum field field);

#endif
