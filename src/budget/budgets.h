/* The user's budgets, in tables and in words. */
#ifndef BERTH_BUDGET_BUDGETS_H
#define BERTH_BUDGET_BUDGETS_H

#include "base/table.h"
#include "budget/ledger.h"
#include "session/cluster.h"

/* False, with OUT empty, if not even the user's accounts are known. See also members_read. */
bool budgets_read(const struct cluster *cluster, struct arena *arena, struct budget_list *out);
/* Without the teams that the user is not in, which can be a whole class to add up. */
struct budget_list budgets_read_own(const struct cluster *cluster, struct arena *arena);
unsigned budgets_sources(const struct cluster *cluster);
/* Those of them whose failure leaves the balances correct. */
unsigned budgets_optional_sources(const struct cluster *cluster);

/* The part of the limit that is spent or reserved; negative if there is none, or it is unknown. */
double budget_used_fraction(const struct budget *budget);
bool budget_is_spent(const struct budget *budget);
/* Whether a figure that should be there could not be read. */
bool budget_is_unknown(const struct budget *budget);
enum tone budget_tone(const struct budget *budget);
/* Takes "80" and "80%". */
bool budget_parse_mark(const char *text, double *fraction, struct error *err);
/* Whether the fraction MARK of it, or more, is known to be spent or reserved. */
bool budget_is_past(const struct budget *budget, double mark);
/* "3,336 of 9,000 SU left", or what stands in its place. */
struct label budget_headline(const struct budget *budget);
/* Sentences on how to read the figures: the unit, decay, what is hidden. */
struct words budget_notes(const struct cluster *cluster, const struct budget *budget,
			  const struct ledger *ledger, struct arena *arena);

/* The figures that the tables of budgets and of teams share, in their order. */
enum budget_column {
	BUDGET_LIMIT,
	BUDGET_SPENT,
	BUDGET_RESERVED,
	BUDGET_LEFT,
	BUDGET_UNIT, /* each table fills this itself */
	BUDGET_GAUGE,
	BUDGET_USED
};

void budget_fill(const struct budget *budget, enum budget_column column, struct cell *cell);
struct table budgets_table(const struct budget_list *budgets);

/* team_budget.c */

/* The user's teams, then the rest of ACCOUNTS, then the other teams unless ONLY_OWN. */
struct budget_list team_budgets_add(const struct cluster *cluster, struct budget_list accounts,
				    bool only_own, struct arena *arena);

/* The one called NAME or, if that is NULL, the only one. NULL if there is none such. */
struct team *teams_choose(const struct team_list *teams, const char *name);
/* The name of the team that the members and account of GIVEN make; NULL if they make none. */
const char *teams_name_for(const struct team_list *teams, const struct team *given, bool has_since);

#endif
