#include "budget/team_budget.h"

#include "base/text.h"
#include "budget/ledger.h"
#include "budget/members.h"

static void add_up_members(const struct cluster *cluster, struct budget *budget,
			   struct arena *arena)
{
	const char *user_name = cluster_facts(cluster).user->name;
	struct ledger ledger = ledger_read(cluster, budget, arena);
	struct name_index index = {0};

	for (size_t i = 0; i < budget->users.count; i++) {
		struct budget_member *member =
			members_enter(budget, &index, budget->users.items[i], arena);

		if (!ledger.known ||
		    (ledger.only_mine && !text_equal_nocase(member->user, user_name))) {
			member->spent_msu = member->reserved_msu = UNKNOWN;
		}
	}
	for (size_t i = 0; i < ledger.count; i++) {
		const struct charge *charge = &ledger.items[i];
		struct budget_member *member =
			members_enter(budget, &index, charge->job->user, arena);

		member->spent_msu = amount_add(member->spent_msu, charge->spent_msu);
		member->reserved_msu = amount_add(member->reserved_msu, charge->reserved_msu);
	}
	if (!ledger.known || (ledger.only_mine && !budget->users.count)) {
		budget->spent_msu = budget->reserved_msu = UNKNOWN;
	}
	for (size_t i = 0; i < budget->member_count; i++) {
		budget->spent_msu = amount_add(budget->spent_msu, budget->members[i].spent_msu);
		budget->reserved_msu =
			amount_add(budget->reserved_msu, budget->members[i].reserved_msu);
	}
	budget_sort_members(budget);
}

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
				 struct budget_list accounts, struct arena *arena)
{
	const struct budget *model = find_account(accounts, team->account);
	struct budget budget = {
		.kind = BUDGET_TEAM,
		.name = team->name,
		.team = team->name,
		.account = team->account,
		.users = team->members,
		.since_s = team->since_s,
		.excludes_user = !team_includes(team, cluster_facts(cluster).user->name),
	};

	if (accounts.count) {
		budget.currency = (model ? model : accounts.items)->currency;
		budget.unit = (model ? model : accounts.items)->unit;
	}
	add_up_members(cluster, &budget, arena);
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
				    struct arena *arena)
{
	const struct team_list *teams = &cluster_profile(cluster)->teams;
	struct budget_list all = {0}, others = {0};
	struct words listed = {0};

	for (size_t i = 0; i < teams->count; i++) {
		const struct team *team = &teams->items[i];
		const struct budget *account = find_account(accounts, team->account);

		if (team_counts_jobs(team)) {
			struct budget budget = sum_of_jobs(cluster, team, accounts, arena);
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
	for (size_t i = 0; i < others.count; i++) {
		*ARENA_PUSH(arena, all.items, all.count) = others.items[i];
	}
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
