#include "adapter/action_end.h"

#include "base/text.h"

static bool shows_any(const char *complaint, const char *const *signs)
{
	while (*signs && !text_contains_nocase(complaint, *signs)) {
		signs++;
	}
	return *signs != NULL;
}

enum action_outcome action_failure(const struct step_end *end, struct failure_signs signs)
{
	if (end->how == ENDED_UNSTARTED) {
		return ACTION_NOT_SENT;
	}
	if (end->how != ENDED_EXITED || end->status == 0) {
		return ACTION_UNKNOWN;
	}
	if (shows_any(end->complaint, signs.never_sent)) {
		return ACTION_NOT_SENT;
	}
	return shows_any(end->complaint, signs.lost) ? ACTION_UNKNOWN : ACTION_REFUSED;
}

const char *action_failure_message(const struct step_end *end, const char *complaint,
				   struct arena *arena)
{
	struct error err;

	if (end->how == ENDED_EXITED && complaint) {
		return complaint;
	}
	return step_outcome(arena, end, &err) == OUTCOME_COMPLETE
		       ? arena_printf(arena, "%s printed no job id", end->program)
		       : arena_strdup(arena, err.text);
}
