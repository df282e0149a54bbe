/* Budgets from a site's own tool, where the scheduler does not keep them. */
#ifndef BERTH_ADAPTER_BALANCE_H
#define BERTH_ADAPTER_BALANCE_H

#include "run/query.h"

/* It detects the format: sbalance's, sbank's, Gold's and MAM's, and Open OnDemand's JSON. */
extern const struct reader balance_reader;

/* The command that prints SOURCE; empty if the profile names none. */
struct words balance_command(const struct balance_source *source, struct arena *arena);

#endif
