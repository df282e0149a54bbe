#include "budget/hidden_jobs.h"

#include "base/text.h"

bool team_jobs_seem_hidden(const struct facts *facts, const struct budget *team)
{
	const char *user = facts->user->name;
	bool is_alone = team->users.count == 1 && text_equal_nocase(team->users.items[0], user);
	bool shows_account = false;

	if (is_alone || !team_jobs_could_be_hidden(facts)) {
		return false;
	}
	for (size_t i = 0; facts->members && i < facts->members->count; i++) {
		const struct assoc_usage *assoc = &facts->members->items[i];

		if (assoc->owner != OWNER_USER_ASSOC ||
		    (team->account && !text_equal_nocase(assoc->account, team->account))) {
			continue;
		}
		if (assoc->used.count && !text_equal_nocase(assoc->user, user) &&
		    (!team->users.count || words_contain_nocase(team->users, assoc->user))) {
			return true;
		}
		shows_account = true;
	}
	return !shows_account || facts->settings->hides_usage;
}
