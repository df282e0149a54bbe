/*
 * How a source is read, with no I/O: a reader plans commands and parses their output a record
 * at a time. Runners do the rest, so one parser serves a live cluster, the cache and a recording.
 */
#ifndef BERTH_RUN_QUERY_H
#define BERTH_RUN_QUERY_H

#include "base/error.h"
#include "base/words.h"
#include "model/snapshot.h"
#include "site/profile.h"

enum outcome {
	OUTCOME_COMPLETE,
	OUTCOME_PARTIAL,     /* worth keeping; the error says what is missing */
	OUTCOME_UNSUPPORTED, /* this scheduler cannot tell */
	OUTCOME_DENIED,
	OUTCOME_UNREACHABLE,
	OUTCOME_UNCONFIGURED, /* its commands are installed, but belong to no cluster */
	OUTCOME_FAILED,
};

/* berth starts itself so, with an address after it, to print what is there. */
#define DOWNLOAD_ARGUMENT "--fetch-url"
#define OWN_PROGRAM "/proc/self/exe"
#define DOWNLOAD_COMMAND OWN_PROGRAM " " DOWNLOAD_ARGUMENT

/* What follows each reply to a step of several requests. */
#define REPLY_END "\x1e"

/* One command, or a request to a REST server. */
struct step {
	struct words argv;
	struct words set_variables;	   /* "NAME=value" */
	const char *const *unset_prefixes; /* of variables to remove; ended by NULL */
	const char *directory;		   /* to run it in, or NULL */
	int64_t deadline_ms;
	const char *terminator; /* what ends a record; a newline if NULL */
	bool keeps_last_record; /* though it lacks one, as files often do */
	const char *json_list;	/* the output is JSON, and its records are the list of this key */

	/* Where berth is not installed, a script of sh to take the arguments of OWN_PROGRAM's job.
	 */
	const char *stand_in;
	bool as_login; /* it needs all that the user's login would set up, as a submission does */

	/* ARGV is then a method and paths, and the exit status is HTTP's, with 0 for success. */
	bool is_request;
	const char *body;

	const char *refusal; /* why it is not even to be started, or NULL */
};

enum ending {
	ENDED_EXITED,
	ENDED_KILLED,	 /* by the signal in STATUS */
	ENDED_TIMED_OUT, /* after STATUS seconds */
	ENDED_FLOODED,	 /* it printed more than any real reply */
	ENDED_UNSTARTED, /* STATUS is an errno; ENOTCONN if the cluster could not be reached */
	ENDED_UNRECORDED,
	ENDED_CUT_OFF, /* the connection broke; the complaint says how */
	ENDING_COUNT
};

struct step_end {
	const char *program;
	enum ending how;
	int status;
	const char *error_text; /* standard error; never NULL */
	size_t good_records, bad_records;
	bool cut_short;	      /* the output ended inside a record */
	const char *envelope; /* of JSON output: all of it but its records */
	bool has_list;	      /* it had the list that they belong in */
};

/* What is known already, by which a query can ask for less. Each may be NULL. */
struct earlier {
	const struct policy *policy;
	const struct queue_list *queues;
	const struct usage *usage;
};

struct query {
	struct snapshot *snapshot; /* being filled */
	struct arena scratch;	   /* freed when the query ends */
	const struct user *viewer;
	const struct settings *settings; /* NULL if not yet known, unless the reader needs them */
	struct earlier earlier; /* only for the plan of the first step, and not in a replay */
	const struct profile *profile;
	const struct site_place
		*place;	    /* for a storage reader; in a replay, only its name is set */
	const char *token;  /* letters and digits that nobody could have foreseen */
	void *state;	    /* the reader's own: zeroed, of its state_size */
	size_t repeats;	    /* how often the stage has run already */
	bool repeats_stage; /* set by a stage's finish, to have it planned once more */
};

struct stage {
	const char *name; /* stable: recordings carry it */
	/* Fills STEP from QUERY's scratch arena. False skips the stage. */
	bool (*plan)(struct query *query, struct step *step);
	/* May change TEXT. False counts the record as bad. */
	bool (*record)(struct query *query, char *text);
	/* Fills ERR unless complete. The query goes on if complete or partial. */
	enum outcome (*finish)(struct query *query, const struct step_end *end, struct error *err);
};

struct reader {
	const struct stage *stages;
	size_t stage_count, state_size;
	bool needs_settings;
};

/* Splits the blank-separated WORDS onto the step's arguments. */
void step_add_words(struct step *step, struct arena *arena, const char *words);
/* The most telling line of what the command said on standard error; empty if it said nothing. */
const char *step_complaint(struct arena *arena, const struct step_end *end);
/* The judgement that holds for any command: complete only if it exited 0 and made sense. */
enum outcome step_outcome(struct arena *arena, const struct step_end *end, struct error *err);

#endif
