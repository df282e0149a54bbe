/*
 * The options that this site's "sbatch --help" lists beyond berth's table: those of SPANK plugins,
 * and of a newer sbatch. They are kept among the settings' native keys, as "--name".
 */
#ifndef BERTH_ADAPTER_SLURM_SBATCH_SITE_OPTIONS_H
#define BERTH_ADAPTER_SLURM_SBATCH_SITE_OPTIONS_H

#include "run/query.h"

/* The stage of the settings' reader that runs it. It never fails the source. */
#define SITE_OPTIONS_STATE_SIZE sizeof(bool)
bool site_options_plan(struct query *query, struct command_spec *command);
bool site_options_record(struct query *query, char *text);
enum outcome site_options_finish(struct query *query, const struct command_end *end,
				 struct error *err);

/* What the help shows after a name. A plugin words that itself, so it may leave a value out. */
enum shown_value { SHOWS_NO_VALUE, SHOWS_VALUE, SHOWS_OPTIONAL_VALUE };

struct site_option {
	const char *name; /* NULL if there is no such option */
	enum shown_value value;
};

/* Whether the whole list was read, so that an option that it lacks does not exist. */
bool site_options_are_known(const struct facts *facts);
struct site_option site_option_by_name(const struct facts *facts, const char *name);
struct site_option site_option_by_letter(const struct facts *facts, char letter);
/* The names that start with PREFIX. */
struct words site_options_starting(const struct facts *facts, const char *prefix,
				   struct arena *arena);

#endif
