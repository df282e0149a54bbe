/* Running HTCondor's query commands, and reading the ads that they print. */
#ifndef BERTH_ADAPTER_CONDOR_READ_REPLY_H
#define BERTH_ADAPTER_CONDOR_READ_REPLY_H

#include "adapter/condor/classad/classad.h"
#include "base/map.h"
#include "run/query.h"

/* The start of the state of a reader of ads. */
struct ad_stream {
	struct map *shared; /* by which ads in one arena share their texts; or NULL */
	bool is_open;	    /* the list has begun, and not ended */
};

/* False counts AD as bad. */
typedef bool ad_taker(struct query *query, const struct ad *ad, struct arena *scratch);

bool condor_plan(struct query *query, struct step *step, const char *words);
/* Keeps the command to the user's jobs. */
void condor_plan_owner(struct query *query, struct step *step);
enum outcome condor_finish(struct query *query, const struct step_end *end, struct error *err);

/* Adds -json to the command WORDS. A record is then one ad, or the end of the list. */
bool condor_plan_ads(struct query *query, struct step *step, const char *words);
/* False if RECORD is neither. *AD lives in ARENA, and is NULL unless there is one. */
bool condor_read_ad(struct query *query, char *record, struct arena *arena, const struct ad **ad);
/* The same, for an ad that is needed only while TAKE runs. */
bool condor_take_ad(struct query *query, char *record, ad_taker *take);
enum outcome condor_finish_ads(struct query *query, const struct step_end *end, struct error *err);

#endif
