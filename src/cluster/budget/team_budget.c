#include "cluster/budget/team_budget.h"

#include "base/text.h"
#include "cluster/budget/ledger.h"

static struct budget_member *enter_member(struct budget *budget, const char *user,
					  struct arena *arena)
{
	for (size_t i = 0; i < budget->member_count; i++) {
		if (text_equal_nocase(budget->members[i].user, user)) {
			return &budget->members[i];
		}
	}
	struct budget_member *member = ARENA_PUSH(arena, budget->members, budget->member_count);

	member->user = user;
	return member;
}

static void add_up_members(const struct cluster *cluster, struct budget *budget,
			   struct arena *arena)
{
	const struct team *team = &cluster_profile(cluster)->team;
	const char *viewer = cluster_facts(cluster).viewer->name;
	struct ledger ledger = ledger_read(cluster, budget, arena);

	for (size_t i = 0; i < team->members.count; i++) {
		struct budget_member *member = enter_member(budget, team->members.items[i], arena);

		if (!ledger.known ||
		    (ledger.only_mine && !text_equal_nocase(member->user, viewer))) {
			member->spent_msu = member->reserved_msu = UNKNOWN;
		}
	}
	for (size_t i = 0; i < ledger.count; i++) {
		const struct charge *charge = &ledger.items[i];
		struct budget_member *member = enter_member(budget, charge->job->user, arena);

		member->spent_msu = amount_add(member->spent_msu, charge->spent_msu);
		member->reserved_msu = amount_add(member->reserved_msu, charge->reserved_msu);
	}
	if (!ledger.known || (ledger.only_mine && !team->members.count)) {
		budget->spent_msu = budget->reserved_msu = UNKNOWN;
	}
	for (size_t i = 0; i < budget->member_count; i++) {
		budget->spent_msu = amount_add(budget->spent_msu, budget->members[i].spent_msu);
		budget->reserved_msu =
			amount_add(budget->reserved_msu, budget->members[i].reserved_msu);
	}
	budget_sort_members(budget);
}

static void set_figure(struct budget *budget, int64_t figure_msu)
{
	int64_t taken_msu = amount_add(budget->spent_msu, budget->reserved_msu);

	budget->limit_msu = budget->left_msu = NO_LIMIT;
	if (known(figure_msu)) {
		budget->limit_msu = limit_of(figure_msu, "the team");
		budget->left_msu = limit_of(amount_subtract(figure_msu, taken_msu), "the team");
		budget->limit_msu.advice = budget->left_msu.advice = true;
	}
}

/* Makes room at the head by moving the first COUNT along. */
static void put_first(struct budget_list *budgets, size_t count, struct budget budget)
{
	for (size_t i = count; i > 0; i--) {
		budgets->items[i] = budgets->items[i - 1];
	}
	budgets->items[0] = budget;
}

void team_budget_add(const struct cluster *cluster, struct budget_list *budgets,
		     struct arena *arena)
{
	const struct team *team = &cluster_profile(cluster)->team;
	size_t at = 0;

	if (!team_is_set(team)) {
		return;
	}
	while (at < budgets->count &&
	       !text_equal_nocase(budgets->items[at].account, team->account)) {
		at++;
	}
	const struct budget *account = at < budgets->count ? &budgets->items[at] : NULL;

	if (team_counts_jobs(team)) {
		const struct budget *model = account	      ? account
					     : budgets->count ? budgets->items
							      : NULL;
		struct budget budget = {
			.kind = BUDGET_TEAM,
			.name = text_or(team->name, "team"),
			.account = team->account,
			.resource = model ? model->resource : NULL,
			.unit = model ? model->unit : NULL,
		};

		add_up_members(cluster, &budget, arena);
		set_figure(&budget, team->budget_msu);
		*ARENA_PUSH(arena, budgets->items, budgets->count) = budget;
		put_first(budgets, budgets->count - 1, budget);
	} else if (account && !team->members.count) {
		struct budget budget = *account;

		if (budget.left_msu.kind == LIMIT_NONE) {
			set_figure(&budget, team->budget_msu);
		}
		put_first(budgets, at, budget);
	}
}
