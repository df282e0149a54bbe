/*
 * How a source is read, with no I/O: a reader plans commands and parses their output a record
 * at a time. Runners do the rest, so one parser serves a live cluster, the cache and a recording.
 */
#ifndef BERTH_RUN_QUERY_H
#define BERTH_RUN_QUERY_H

#include "model/snapshot.h"
#include "model/span.h"
#include "run/command.h"
#include "site/profile.h"

/* What is known already, by which a query can ask for less. Each may be NULL. */
struct prior_facts {
	const struct policy *policy;
	const struct queue_list *queues;
	const struct usage *usage;
	const struct inventory *inventory;
};

struct query;
struct json_t;

/* ARENA lasts no longer than the call. False if the record is bad. */
typedef bool record_taker(struct query *query, const struct json_t *record, struct arena *arena);

struct query {
	struct snapshot *snapshot; /* being filled */
	struct arena scratch;	   /* freed when the query ends */
	const struct user *user;
	const struct settings *settings; /* NULL if not yet known, unless the reader needs them */
	struct prior_facts prior; /* only for planning the first stage, and not in a replay */
	const struct profile *profile;
	const struct site_place *place; /* for storage; in a replay, only its name is set */
	const struct span *span;	/* for a slice of accounting */
	const char *token;		/* random letters and digits, for separators */
	bool has_local_times;		/* as its transcript says, in a replay */
	void *state;			/* the reader's own: zeroed, of its state_size */
	record_taker *take;		/* set by a stage's plan, where the records are JSON */
	size_t repeats;			/* how often the stage has run already */
	bool repeats_stage;		/* set by a stage's finish, to have it planned once more */
};

struct stage {
	const char *name; /* stable: recordings carry it */
	/* Fills COMMAND from QUERY's scratch arena. False skips the stage. */
	bool (*plan)(struct query *query, struct command_spec *command);
	/* May change TEXT. False counts the record as bad. */
	bool (*record)(struct query *query, char *text);
	/* Fills ERR unless complete. The query goes on if complete or partial. */
	enum outcome (*finish)(struct query *query, const struct command_end *end,
			       struct error *err);
};

struct reader {
	const struct stage *stages;
	size_t stage_count, state_size;
	bool needs_settings;
};

#endif
