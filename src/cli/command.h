/* A command is one table entry in one file. */
#ifndef BERTH_CLI_COMMAND_H
#define BERTH_CLI_COMMAND_H

#include "dashboard_options.h"

/* A contract with scripts. */
enum exit_code { EXIT_OK, EXIT_PROBLEM, EXIT_USAGE, EXIT_UNKNOWN };

struct option_spec {
	const char *name;  /* and its other spellings, with "|" between */
	char letter;	   /* or 0 */
	const char *value; /* what its value is called; NULL if it takes none */
	const char *help;  /* NULL hides it */
};

struct parsed_option {
	const struct option_spec *spec;
	const char *value;
};

struct rules;

struct invocation {
	const struct command *command; /* NULL for the dashboard */
	struct arena arena;
	struct parsed_option *options;
	size_t option_count;
	struct words operands;
	struct words rest; /* what followed "--" */
	bool json;
	struct cluster_options cluster_options;
	struct cluster *cluster; /* once opened */
	unsigned fetched;
	unsigned optional;  /* those of them whose failure leaves the exit code alone */
	int64_t started_ms; /* steady time */
	int (*dashboard)(const struct dashboard_options *options, struct error *exit_error);
};

struct command {
	const char *name, *operands, *summary;
	const char *alias;    /* another name for it, or NULL */
	const char *about;    /* more than the summary, or NULL */
	const char *examples; /* lines of "command\twhat it does" */
	size_t min_operands, max_operands;
	const struct option_spec *options; /* ended by a NULL name; may be NULL */
	/* In place of OPTIONS. It hides those that RULES, which may be NULL, lack. */
	const struct option_spec *(*make_options)(const struct rules *rules, struct arena *arena);
	bool ignores_profile; /* it must work while this site's cannot be read */
	enum exit_code (*run)(struct invocation *call);
};

extern const struct command status_command, jobs_command, nodes_command, queues_command,
	limits_command, budget_command, team_command, quota_command, caches_command, check_command,
	new_command, submit_command, convert_command, sites_command, site_command, record_command,
	doctor_command, completion_command;
/* Ended by NULL. */
extern const struct command *const commands[];
extern const struct option_spec common_options[];

/* NULL if it has none, or COMMAND is NULL. RULES are the scheduler's, or NULL if it is unknown. */
const struct option_spec *command_options(const struct command *command, const struct rules *rules,
					  struct arena *arena);

/* Fills CALL from the arguments. On failure CALL->command is still set if it was found. */
bool arguments_parse(struct invocation *call, int argc, char **argv, struct error *err);
/* The last value of the option first spelt NAME: "" if it takes none, NULL if it is absent. */
const char *option_value(const struct invocation *call, const char *name);
struct words option_values(struct invocation *call, const char *name);
/* Prints an error and returns EXIT_USAGE. */
enum exit_code usage_error(const struct invocation *call, const char *format, ...)
	PRINTF_LIKE(2, 3);
/* The same, but it yields false. */
#define usage_failure(...) (usage_error(__VA_ARGS__), false)
/* Prints an error that calls it a NOUN, unless NAME is NULL or among NAMES. */
bool name_exists(struct invocation *call, const char *noun, const char *name, struct words names);

/* The options of CALL's command, as help and completion show them on this cluster; or NULL. */
const struct option_spec *help_options(struct invocation *call);
void help_print(struct invocation *call);

/* Waits for SOURCES. A signal that asks berth to end does so here. */
void fetch_sources(struct invocation *call, unsigned sources);
void fetch_within(struct invocation *call, unsigned sources, int64_t patience_ms);
/* The status of each source that was fetched. */
struct source_status *fetched_statuses(struct invocation *call, size_t *count);
/* Says on stderr what could not be read, or is stale. Returns EXIT_UNKNOWN if so, else CODE. */
enum exit_code print_source_errors(struct invocation *call, enum exit_code code);

/* Whether a source that was fetched has only stale data. */
bool has_stale_facts(struct invocation *call);

/* It fills in the cluster, the theme and the configuration of ORDER. */
enum exit_code open_dashboard(struct invocation *call, struct dashboard_options order);

/* multi_cluster.c */

/* Opens the cluster that the call's options name, in place of any that is open; or complains. */
bool open_cluster(struct invocation *call);
/*
 * Runs the call's command, on the open cluster or on each that it concerns in turn. There its
 * operands are ids without a cluster.
 */
enum exit_code run_on_clusters(struct invocation *call);

#endif
