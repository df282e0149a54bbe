/* sbatch's options, as "berth new" and the composer take them on every scheduler. */
#ifndef BERTH_ADAPTER_SBATCH_OPTIONS_H
#define BERTH_ADAPTER_SBATCH_OPTIONS_H

#include "adapter/adapter.h"

struct sbatch_spelling {
	const char *name;
	char letter; /* or 0 */
	bool takes_value, may_be_bare;
};

/* For INDEX from 0 until it is false. The name is NULL for one that says nothing of the job. */
bool sbatch_spelling_at(size_t index, struct sbatch_spelling *spelling);
/* "--NAME=VALUE", as sbatch_options_apply reads it. VALUE may be NULL. */
const char *sbatch_option_text(const char *name, const char *value, struct arena *arena);

/*
 * What sbatch makes of a --time or a --mem: INT64_MAX for no limit, 0 for all memory. UNKNOWN if
 * it refuses TEXT, or if TEXT was most likely meant otherwise, as 48:00 and 16 are.
 */
int64_t sbatch_sure_time_s(const char *text, struct arena *arena);
int64_t sbatch_sure_bytes(const char *text, struct arena *arena);

/* The GPUs of a --gres go to *GPUS, with an UNKNOWN count for none. Gives the rest, or NULL. */
const char *sbatch_split_gres(const char *list, struct gpu_request *gpus, struct arena *arena);

/* Sets OPTION among REQUEST's natives, also in a script that is edited. */
void request_add_option(struct request *request, struct native_pair option, struct arena *arena);

enum options_target { FOR_NEW_SCRIPT, FOR_EDITED_SCRIPT, FOR_INTERACTIVE_JOB };

/*
 * Adds the options in TEXT, for which no field stands, to REQUEST's natives in ADAPTER's syntax.
 * Where that takes commands, they become its body. An option with no equal there is an error.
 */
bool sbatch_options_apply(const struct adapter *adapter, const struct facts *facts,
			  const char *text, enum options_target target, struct request *request,
			  struct arena *arena, struct error *err);
/* TEXT, changed as a fix changed a script's natives from BEFORE to AFTER. */
const char *sbatch_options_follow(const char *text, struct native before, struct native after,
				  struct arena *arena);

#endif
