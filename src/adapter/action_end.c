#include "adapter/action_end.h"

#include "base/text.h"

bool failure_shows_any(const char *error_text, const char *const *signs)
{
	while (*signs && !text_contains_nocase(error_text, *signs)) {
		signs++;
	}
	return *signs != NULL;
}

/* A command may lose one server's reply, and then fail to reach the next. */
static bool lost_a_reply(const char *error_text, struct failure_signs signs)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct words lines = words_split(&arena, error_text, "\r\n");
	bool lost = false;

	for (size_t i = 0; i < lines.count && !lost; i++) {
		lost = failure_shows_any(lines.items[i], signs.lost) &&
		       !failure_shows_any(lines.items[i], signs.never_sent);
	}
	return lost;
}

enum action_outcome action_failure(const struct command_end *end, struct failure_signs signs)
{
	if (end->how == ENDED_UNSTARTED) {
		return ACTION_NOT_SENT;
	}
	if (end->how != ENDED_EXITED || end->status == 0 || lost_a_reply(end->error_text, signs)) {
		return ACTION_UNKNOWN;
	}
	return failure_shows_any(end->error_text, signs.never_sent) ? ACTION_NOT_SENT
								    : ACTION_REFUSED;
}

const char *action_failure_message(const struct command_end *end, const char *error_text,
				   struct arena *arena)
{
	struct error err;

	if (end->how == ENDED_EXITED && error_text) {
		return error_text;
	}
	return command_outcome(arena, end, &err) == OUTCOME_COMPLETE
		       ? arena_printf(arena, "%s printed no job id", end->program)
		       : arena_strdup(arena, err.text);
}
