/* How each team stands: one row for each, for whoever watches a class or a lab. */
#ifndef BERTH_BUDGET_STANDINGS_H
#define BERTH_BUDGET_STANDINGS_H

#include "budget/forecast.h"

struct standing {
	const struct team *team;
	struct budget budget;
	int64_t jobs;		      /* UNKNOWN unless they are added up */
	int64_t wasted_msu;	      /* of the jobs that were measured; UNKNOWN if none was */
	int64_t rate_msu, runs_out_s; /* as in a forecast */
	struct quota_usage storage;
};

/* Each but the first puts the team that most needs a look on top. */
enum standing_order {
	STANDING_BY_NAME,
	STANDING_BY_SPENT,
	STANDING_BY_RESERVED,
	STANDING_BY_LEFT,
	STANDING_BY_USED,
	STANDING_BY_RUN_OUT,
	STANDING_BY_STORAGE,
	STANDING_BY_WASTE,
	STANDING_ORDER_COUNT
};

extern const char *const standing_order_names[STANDING_ORDER_COUNT];

struct standings {
	struct standing *items;
	size_t count;
	int64_t now_s;
	struct words notes; /* sentences on how to read the figures */
};

/* What these give can call for more, so ask again once they are read. */
unsigned standings_sources(const struct cluster *cluster, const struct team_list *teams);
/* Of TEAMS, which are some of the profile's. */
struct standings standings_read(const struct cluster *cluster, const struct team_list *teams,
				struct arena *arena);
/* The members' directories that only a scan can measure, and that have had none lately. */
struct words standings_due_scans(const struct cluster *cluster, const struct team_list *teams,
				 struct arena *arena);
void standings_sort(struct standings *standings, enum standing_order order, bool reversed);
struct table standings_table(const struct standings *standings);
/* As "40 teams spent 210,400 SU; 3 with nothing left." */
const char *standings_summary(const struct standings *standings, struct arena *arena);
/* What of the team is at the fraction MARK or past it, as "20 of 9,000 SU left"; or NULL. */
const char *standing_warning(const struct standing *standing, double mark, struct arena *arena);
/* As "310G of 400G"; empty if neither is known. */
struct label standing_storage(const struct standing *standing);

#endif
