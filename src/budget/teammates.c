#include "budget/teammates.h"

#include "base/text.h"
#include "budget/budgets.h"

bool teammates_find(const struct cluster *cluster, const struct team *team, bool ended,
		    struct arena *arena, struct teammates *out)
{
	const char *user_name = cluster_facts(cluster).user->name;
	struct budget_list budgets;

	*out = (struct teammates){
		.teams = teams_of(&cluster_profile(cluster)->teams, user_name, arena)};
	if (team) {
		out->teams.items = arena_copy(arena, team, sizeof *team);
		out->teams.count = 1;
	}
	if (ended && out->teams.count) {
		return true;
	}
	out->user_name = user_name;
	if (teams_scope(&out->teams, false, arena).users.count) {
		return true;
	}
	bool found = budgets_read(cluster, arena, &budgets);

	for (size_t i = 0; i < budgets.count; i++) {
		if (budgets.items[i].account && !budgets.items[i].excludes_user) {
			words_add(&out->accounts, arena, budgets.items[i].account);
		}
	}
	return found;
}

static bool team_has_job(const struct team *team, const struct job *job)
{
	int64_t end_s = job_has_ended(job) ? job_detail_of(job)->end_s : UNKNOWN;

	return (!team->account || text_equal_nocase(job->account, team->account)) &&
	       team_includes(team, job->user) &&
	       (!known(team->since_s) || !known(end_s) || end_s >= team->since_s) &&
	       (!team->until_s || !known(end_s) || job->start_s < team->until_s);
}

bool teammates_have_job(const struct teammates *teammates, const struct job *job)
{
	for (size_t i = 0; i < teammates->teams.count; i++) {
		if (team_has_job(&teammates->teams.items[i], job)) {
			return true;
		}
	}
	return (job->account && words_contain_nocase(teammates->accounts, job->account)) ||
	       (teammates->user_name && text_equal(job->user, teammates->user_name));
}
