/* What became of an action whose command did not succeed. */
#ifndef BERTH_ADAPTER_ACTION_END_H
#define BERTH_ADAPTER_ACTION_END_H

#include "adapter/adapter.h"

/* What a scheduler's complaints hold, in any case. Each list is ended by NULL. */
struct failure_signs {
	const char *const *never_sent;
	const char *const *lost; /* the reply was, so it may have been done all the same */
};

/* A command that exited 0 is taken to have printed no job id. */
enum action_outcome action_failure(const struct step_end *end, struct failure_signs signs);
/* COMPLAINT, which may be NULL, if the command ended by itself; else how it ended. */
const char *action_failure_message(const struct step_end *end, const char *error_text,
				   struct arena *arena);

#endif
