/*
 * What "qstat -f" and "pbsnodes -a" print: a heading, then "key = value" lines, for each entry.
 * PBS's JSON and Torque's XML are not used, since any user's job can make them unreadable.
 */
#ifndef BERTH_ADAPTER_PBS_READ_LISTING_H
#define BERTH_ADAPTER_PBS_READ_LISTING_H

#include "adapter/pbs/common/values.h"
#include "run/query.h"

/* What a client says when it does not reach the server. */
#define NO_CONNECTION "cannot connect"

/* Takes one entry, whose strings last only for the call. False counts it as bad. */
typedef bool entry_taker(struct query *query, const char *name, struct native attributes);

/* The first member of every reader's state. */
struct pbs_listing {
	enum pbs_dialect dialect;
	const char *heading; /* what starts an entry; empty for a node's bare name */
	entry_taker *take;
	size_t named; /* how many jobs were asked for by id; some may be gone */
	size_t taken;

	char *text; /* the entry so far, a line for each attribute */
	size_t length, capacity, line_start;
	struct native_pair *pairs;
	size_t pair_capacity;
	bool continues;
	bool is_closed; /* by a blank line, which PBS prints after each entry */
};

/* Plans the blank-separated WORDS, to be read as entries. */
bool listing_plan(struct query *query, struct command_spec *command, const char *words,
		  const char *heading, entry_taker *take);
bool listing_plan_queues(struct query *query, struct command_spec *command, entry_taker *take);
/* The option that keeps qstat from folding its lines. */
const char *listing_unfolded(const struct query *query);
/* An entry that is not closed when the output ends was cut short. */
bool listing_record(struct query *query, char *line);
/* An empty listing is complete only if the command exited 0 and had no complaint. */
enum outcome listing_finish(struct query *query, const struct command_end *end, struct error *err);
/* For a stage that only adds detail: its failure is no failure of the query. */
enum outcome listing_finish_optional(struct query *query, const struct command_end *end,
				     struct error *err);

/* A copy of an entry's attributes that outlasts the call. */
struct native listing_keep(struct native attributes, struct arena *arena);

/* Stages that run nothing. */
bool listing_use_pro(struct query *query, struct command_spec *command);
bool listing_use_torque(struct query *query, struct command_spec *command);

/* Defines NAME, a reader for each dialect, from the stages that they share. */
#define PBS_READERS(name, state, needs_settings, ...) \
	static const struct stage name##_pro[] = {{.plan = listing_use_pro}, __VA_ARGS__}; \
	static const struct stage name##_torque[] = {{.plan = listing_use_torque}, __VA_ARGS__}; \
	const struct reader name[DIALECT_COUNT] = { \
		{name##_pro, COUNT_OF(name##_pro), sizeof(state), needs_settings}, \
		{name##_torque, COUNT_OF(name##_torque), sizeof(state), needs_settings}}

#endif
