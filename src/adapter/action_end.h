/* The outcome of an action whose command failed. */
#ifndef BERTH_ADAPTER_ACTION_END_H
#define BERTH_ADAPTER_ACTION_END_H

#include "adapter/adapter.h"

/* Phrases of a scheduler's errors, matched in any case. Each list ends with NULL. */
struct failure_signs {
	const char *const *never_sent;
	const char *const *lost; /* the reply was lost, so the action may have been done */
};

bool failure_shows_any(const char *error_text, const char *const *signs);
/* A command that exited 0 is taken to have printed no job id. */
enum action_outcome action_failure(const struct command_end *end, struct failure_signs signs);
/* ERROR_TEXT, if there is any and the command exited by itself; otherwise how it ended. */
const char *action_failure_message(const struct command_end *end, const char *error_text,
				   struct arena *arena);

#endif
