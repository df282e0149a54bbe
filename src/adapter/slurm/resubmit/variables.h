/* The environment variables that shape what sbatch submits. */
#ifndef BERTH_ADAPTER_SLURM_RESUBMIT_VARIABLES_H
#define BERTH_ADAPTER_SLURM_RESUBMIT_VARIABLES_H

#include "adapter/slurm/resubmit/submit_line.h"

/* The starts of those that act as options, ended by NULL. */
extern const char *const sbatch_variable_prefixes[];

/* Whether ENTRY, as "NAME=value", is one of those. */
bool sbatch_variable_is_option(const char *entry);
/* The option that ENTRY sets; without one if it sets none, or none that berth knows. */
struct given_option sbatch_variable_option(const char *entry, struct arena *arena);
/* These two leave out credentials, and the variables of a login such as PATH. */
/* The variables that SCRIPT reads, as $NAME. */
struct words script_input_variables(const char *script, struct arena *arena);
/* Those that a value of --export, which may be NULL, takes from the shell by name. */
struct words sbatch_exported_names(const char *export, struct arena *arena);
/* The entries of ENVIRONMENT that act as options, or that SCRIPT reads or exports by name. */
struct words sbatch_relevant_variables(const char *script, char *const *environment,
				       struct arena *arena);

#endif
