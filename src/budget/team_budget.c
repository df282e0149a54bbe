/* Teams that the scheduler knows nothing of: their budgets, and which of them is meant. */
#include "budget/budgets.h"

#include "base/text.h"

static void set_amount(struct budget *budget, int64_t limit_msu)
{
	int64_t taken_msu = amount_add(budget->spent_msu, budget->reserved_msu);

	budget->limit_msu = budget->left_msu = NO_LIMIT;
	if (known(limit_msu)) {
		budget->limit_msu = limit_of(limit_msu, "the team");
		budget->left_msu = limit_of(amount_subtract(limit_msu, taken_msu), "the team");
		budget->limit_msu.advice = budget->left_msu.advice = true;
	}
}

static const struct budget *find_account(struct budget_list accounts, const char *name)
{
	for (size_t i = 0; name && i < accounts.count; i++) {
		if (text_equal_nocase(accounts.items[i].account, name) &&
		    accounts.items[i].kind != BUDGET_ASSOCIATION) {
			return &accounts.items[i];
		}
	}
	return NULL;
}

static struct budget sum_of_jobs(const struct cluster *cluster, const struct team *team,
				 struct budget_list accounts, struct job_groups *groups,
				 struct arena *arena)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	const struct budget *model = find_account(accounts, team->account);
	struct budget budget = {
		.kind = BUDGET_TEAM,
		.name = team->name,
		.team = team->name,
		.account = team->account,
		.users = team->members,
		.since_s = team->since_s,
		.until_s = team->until_s,
		.excludes_user = !team_includes(team, cluster_facts(cluster).user->name),
	};

	if (accounts.count) {
		budget.currency = (model ? model : accounts.items)->currency;
		budget.unit = (model ? model : accounts.items)->unit;
	}
	struct ledger ledger = ledger_of(cluster, &budget, groups, &scratch);

	ledger_add_up(&ledger, cluster_facts(cluster).user->name, &budget, arena);
	set_amount(&budget, team->budget_msu);
	return budget;
}

/* It takes the place of ACCOUNT, unless another team in LISTED has done so. */
static struct budget whole_account(const struct team *team, const struct budget *account,
				   struct words *listed, struct arena *arena)
{
	struct budget budget = *account;

	budget.team = team->name;
	if (words_contain(*listed, account->name)) {
		budget.name = team->name;
	}
	words_add(listed, arena, account->name);
	if (budget.left_msu.kind == LIMIT_NONE) {
		set_amount(&budget, team->budget_msu);
	}
	return budget;
}

struct budget_list team_budgets_add(const struct cluster *cluster, struct budget_list accounts,
				    bool only_own, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct job_groups groups = {.jobs = facts.team_jobs};
	const struct team_list *teams = &cluster_profile(cluster)->teams;
	struct budget_list all = {0}, others = {0};
	struct words listed = {0};

	for (size_t i = 0; i < teams->count; i++) {
		const struct team *team = &teams->items[i];
		const struct budget *account = find_account(accounts, team->account);

		if (only_own && !team_includes(team, facts.user->name)) {
			continue;
		}
		if (team_counts_jobs(team)) {
			struct budget budget = sum_of_jobs(cluster, team, accounts, &groups, arena);
			struct budget_list *list = budget.excludes_user ? &others : &all;

			*ARENA_PUSH(arena, list->items, list->count) = budget;
		} else if (account && !team->members.count) {
			*ARENA_PUSH(arena, all.items, all.count) =
				whole_account(team, account, &listed, arena);
		}
	}
	for (size_t i = 0; i < accounts.count; i++) {
		const struct budget *budget = &accounts.items[i];

		if (!words_contain(listed, budget->name) ||
		    find_account(accounts, budget->name) != budget) {
			*ARENA_PUSH(arena, all.items, all.count) = *budget;
		}
	}
	ARENA_APPEND(arena, all.items, all.count, others.items, others.count);
	arena_fini(&groups.arena);
	return all;
}

struct team *teams_choose(const struct team_list *teams, const char *name)
{
	if (name) {
		return teams_find(teams, name);
	}
	return teams->count == 1 ? teams->items : NULL;
}

/* Options that make a whole team must not replace the people of another. */
const char *teams_name_for(const struct team_list *teams, const struct team *given, bool has_since)
{
	if (given->members.count) {
		return has_since || !teams->count ? team_usual_name(given) : NULL;
	}
	for (size_t i = 0; given->account && i < teams->count; i++) {
		if (!teams->items[i].members.count &&
		    text_equal_nocase(teams->items[i].account, given->account)) {
			return teams->items[i].name;
		}
	}
	return given->account;
}
