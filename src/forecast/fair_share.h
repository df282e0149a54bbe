/* The user's fair share in words: where it stands, what it does, and how it recovers. */
#ifndef BERTH_FORECAST_FAIR_SHARE_H
#define BERTH_FORECAST_FAIR_SHARE_H

#include "model/snapshot.h"

#define FAIR_SHARE_MEANING \
	"The less you have used lately, the higher it is, and the sooner your jobs start."

/* The user's in ACCOUNT, or in their default one if that is NULL; NULL if there is none. */
const struct assoc_usage *fair_share_find(const struct facts *facts, const char *account,
					  const char *queue);
/* As "0.25 of 1 in account physics: you have had 62% of the recent use, and your share is 25%." */
const char *fair_share_standing(const struct assoc_usage *record, struct arena *arena);
/* As "Past use counts half after 7 days. If you run nothing, ...". May be empty. */
const char *fair_share_recovery(const struct facts *facts, const struct assoc_usage *record,
				struct arena *arena);

#endif
