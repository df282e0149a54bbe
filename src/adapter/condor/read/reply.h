/* Running HTCondor's query commands, and reading the ads that they print. */
#ifndef BERTH_ADAPTER_CONDOR_READ_REPLY_H
#define BERTH_ADAPTER_CONDOR_READ_REPLY_H

#include "adapter/condor/classad/classad.h"
#include "base/map.h"
#include "run/query.h"

/* For what berth can do without, where a firewall may swallow the query. */
enum { OPTIONAL_DEADLINE_MS = 8000 };

/* Takes an ad that lasts only for the call. False counts it as bad. */
typedef bool ad_taker(struct query *query, const struct ad *ad, struct arena *scratch);

/* The start of the state of a reader of ads. */
struct ad_stream {
	struct map *shared; /* by which ads in one arena share their texts; or NULL */
	ad_taker *take;
	bool is_open; /* the list has begun, and not ended */
};

bool condor_plan(struct query *query, struct command_spec *command, const char *words);
enum outcome condor_finish(struct query *query, const struct command_end *end, struct error *err);

/* Adds -json to the command WORDS. A record is then one ad, or the end of the list. */
bool condor_plan_ads(struct query *query, struct command_spec *command, const char *words,
		     ad_taker *take);
/* The same, for only the user's jobs. */
bool condor_plan_own_ads(struct query *query, struct command_spec *command, const char *words,
			 ad_taker *take);
/* False if RECORD is neither. *AD lives in ARENA, and is NULL unless there is one. */
bool condor_read_ad(struct query *query, char *record, struct arena *arena, const struct ad **ad);
/* A stage's record, for the TAKE that was planned. */
bool condor_record_ad(struct query *query, char *record);
enum outcome condor_finish_ads(struct query *query, const struct command_end *end,
			       struct error *err);

#endif
