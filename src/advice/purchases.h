/* The part of a budget's forecast that needs the checker's prices. */
#ifndef BERTH_ADVICE_PURCHASES_H
#define BERTH_ADVICE_PURCHASES_H

#include "budget/forecast.h"

/* As forecast_read, with the cost of the waiting jobs and what the rest of the budget buys. */
struct forecast purchases_forecast(const struct cluster *cluster, const struct budget *budget,
				   struct arena *arena);
/* A sentence on what the rest buys, or NULL. */
const char *purchases_describe(const struct forecast *forecast, struct arena *arena);

/* What an SU is, and what one buys here. NULL if jobs are not charged in SUs. */
const char *purchases_explain_su(const struct cluster *cluster, const struct budget_list *budgets,
				 struct arena *arena);

#endif
