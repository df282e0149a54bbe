/* A command to run, and how it ended. */
#ifndef BERTH_RUN_COMMAND_H
#define BERTH_RUN_COMMAND_H

#include "base/amount.h"
#include "base/error.h"
#include "base/words.h"

/* From best to worst. */
enum outcome {
	OUTCOME_COMPLETE,
	OUTCOME_PARTIAL,     /* worth keeping; the error says what is missing */
	OUTCOME_UNSUPPORTED, /* this scheduler does not report it */
	OUTCOME_DENIED,
	OUTCOME_UNREACHABLE,
	OUTCOME_UNCONFIGURED, /* its commands are installed, but belong to no cluster */
	OUTCOME_FAILED,
};

/* berth runs itself with this argument and a URL, to print what is at that URL. */
#define DOWNLOAD_ARGUMENT "--fetch-url"
#define OWN_PROGRAM "/proc/self/exe"
#define DOWNLOAD_COMMAND OWN_PROGRAM " " DOWNLOAD_ARGUMENT

/* Follows each reply, where one command makes several REST requests. */
#define REPLY_END "\x1e"

/* One command line, or a request to a REST server. */
struct command_spec {
	struct words argv;
	struct words set_variables;	   /* "NAME=value" */
	const char *const *unset_prefixes; /* of variables to remove; ended by NULL */
	const char *directory;		   /* to run it in, or NULL */
	int64_t deadline_ms;
	const char *terminator;	  /* what ends a record; a newline if NULL */
	bool keeps_last_record;	  /* even without a terminator, which files often lack */
	bool keeps_blank_records; /* which are otherwise passed over */
	const char *json_list;	  /* the output is JSON, and its records are the list of this key */

	const char *shell_fallback; /* a script of sh that does the work of OWN_PROGRAM over ssh */
	bool as_login; /* it needs the user's login environment, as a submission does */

	/* ARGV is then a method and paths, and the exit status is HTTP's, with 0 for success. */
	bool is_request;
	const char *body;

	const char *refusal; /* why it must not be started, or NULL */
};

enum end_reason {
	ENDED_EXITED,
	ENDED_KILLED,	 /* by the signal in STATUS */
	ENDED_TIMED_OUT, /* after STATUS seconds */
	ENDED_FLOODED,	 /* it printed more than any real reply */
	ENDED_UNSTARTED, /* STATUS is an errno; ENOTCONN if the cluster could not be reached */
	ENDED_UNRECORDED,
	ENDED_CUT_OFF, /* the connection broke; ERROR_TEXT says how */
	ENDING_COUNT
};

struct command_end {
	const char *program;
	enum end_reason how;
	int status;
	const char *error_text; /* standard error; never NULL */
	size_t good_records, bad_records;
	bool cut_short;	      /* the output ended inside a record */
	const char *envelope; /* of JSON output: everything except the records */
	bool has_list;	      /* the JSON had the list of records */
};

/* Adds the blank-separated WORDS to the arguments. */
void command_add_words(struct command_spec *command, struct arena *arena, const char *words);
/* The last line of standard error, without any "error: " prefix; empty if there is none. */
const char *command_error_line(struct arena *arena, const struct command_end *end);
/* Complete only if it exited 0 and its output could be read. */
enum outcome command_outcome(struct arena *arena, const struct command_end *end, struct error *err);

#endif
