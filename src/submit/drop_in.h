/* Standing in for sbatch: finding the real one behind berth, and deciding what to hold back. */
#ifndef BERTH_SUBMIT_DROP_IN_H
#define BERTH_SUBMIT_DROP_IN_H

#include "base/error.h"
#include "base/words.h"
#include "model/verdict.h"

/* With this variable set, "berth sbatch" holds nothing back. */
#define FORCE_VARIABLE "BERTH_FORCE"

/*
 * The first sbatch on the PATH that is not berth under that name, nor a script that calls
 * "berth sbatch"; or NULL.
 */
const char *drop_in_find_sbatch(struct arena *arena);
/* Whether this submission has been checked: berth itself started it, or a wrapper came back. */
bool drop_in_is_repeat(void);
/* Becomes the sbatch at PATH, with ARGUMENTS; returns only if that fails. */
void drop_in_become(const char *path, struct words arguments, struct arena *arena,
		    struct error *err);
/* Whether RESULT leaves no doubt that the job is not worth sending. */
bool drop_in_holds_back(const struct check_result *result);

#endif
