/* What a job that has started is charged. */
#ifndef BERTH_BUDGET_CHARGE_H
#define BERTH_BUDGET_CHARGE_H

#include "session/cluster.h"

/* Those of the budgets that pay, or else the site's usual one. None if that is unknown. */
struct currencies charge_currencies(const struct facts *facts, const struct job *job);
/* For SECONDS of JOB, in thousandths of CURRENCY; UNKNOWN if that is unknown. */
int64_t charge_msu(const struct adapter *adapter, const struct facts *facts, const struct job *job,
		   struct currency currency, int64_t seconds);
/*
 * The same in parts of a thousandth, which add up exactly. Rounded one by one, the jobs of a term
 * would be some SUs off.
 */
int64_t charge_parts(const struct adapter *adapter, const struct facts *facts,
		     const struct job *job, struct currency currency, int64_t seconds);
int64_t charge_round(int64_t parts);
/* The share of its charge that went to what it did not use; negative if unknown. */
double charge_unused_share(const struct job *job);
/* As "3 SU so far, 12 at most"; NULL if it is unknown. */
const char *charge_so_far(const struct cluster *cluster, const struct job *job, int64_t elapsed_s,
			  struct arena *arena);

#endif
