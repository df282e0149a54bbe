/* The options of "berth new", its own and sbatch's, and the draft that they make. */
#ifndef BERTH_CLI_NEW_FIELDS_H
#define BERTH_CLI_NEW_FIELDS_H

#include "cli/command.h"
#include "compose/compose.h"

/* OWN, which a NULL name ends, then those of the fields, then sbatch's others. */
const struct option_spec *new_make_options(const struct option_spec *own, const struct rules *rules,
					   struct arena *arena);
/* The built-in template that the options suggest. */
const char *new_guess_template(struct invocation *call);
bool new_asks_for_several(const struct invocation *call);
/* The file that the script is saved in, or NULL. */
const char *new_script_path(const struct invocation *call);
/* False once a usage error has been printed. */
bool new_fill_fields(struct invocation *call, const struct adapter *adapter, struct draft *draft);

#endif
