#include "budget/hidden_jobs.h"

#include "base/text.h"

/*
 * From this release, sacctmgr prints the client's PrivateData in place of the database's
 * (_get_config in slurmdbd's proc_req.c sends none).
 */
#define FIRST_SILENT_SLURM "26.05"

bool team_jobs_could_be_hidden(const struct facts *facts)
{
	const struct job_list *jobs = facts->team_jobs;

	if (!jobs || jobs->hides_others || !facts->settings ||
	    text_compare_natural(text_or(facts->settings->version, ""), FIRST_SILENT_SLURM) < 0) {
		return false;
	}
	for (size_t i = 0; i < jobs->count; i++) {
		if (!text_equal_nocase(jobs->items[i]->user, facts->user->name)) {
			return false;
		}
	}
	return true;
}

bool team_jobs_seem_hidden(const struct facts *facts, const struct budget *team)
{
	const char *user = facts->user->name;
	bool is_alone = team->users.count == 1 && text_equal_nocase(team->users.items[0], user);
	bool shows_account = false;

	if (is_alone || !facts->members || !team_jobs_could_be_hidden(facts)) {
		return false;
	}
	for (size_t i = 0; i < facts->members->count; i++) {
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
