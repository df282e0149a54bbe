#include "cluster/budget/budgets.h"

#include "base/date.h"
#include "base/text.h"
#include "cluster/budget/team_budget.h"

/* The scheduler's figures stand where it sets a limit; the site's tool fills in the rest. */
static void add_balance(struct budget_list *budgets, const struct budget *balance,
			struct arena *arena)
{
	for (size_t i = 0; i < budgets->count; i++) {
		struct budget *budget = &budgets->items[i];
		bool is_default = budget->is_default;

		if (budget->kind == BUDGET_ACCOUNT &&
		    text_equal_nocase(budget->account, balance->account)) {
			*budget = budget->left_msu.kind == LIMIT_SET ? *budget : *balance;
			budget->is_default = is_default;
			return;
		}
	}
	*ARENA_PUSH(arena, budgets->items, budgets->count) = *balance;
}

static bool read_accounts(const struct cluster *cluster, struct arena *arena,
			  struct budget_list *out)
{
	const struct adapter *adapter = cluster_adapter(cluster);
	struct facts facts = cluster_facts(cluster);
	struct budget_list accounts = {0};
	bool is_known = adapter && adapter->budgets(&facts, arena, &accounts);

	*out = (struct budget_list){0};
	for (size_t i = 0; i < accounts.count; i++) {
		*ARENA_PUSH(arena, out->items, out->count) = accounts.items[i];
	}
	for (size_t i = 0; facts.balances && i < facts.balances->count; i++) {
		add_balance(out, &facts.balances->items[i], arena);
	}
	return is_known;
}

bool budgets_read(const struct cluster *cluster, struct arena *arena, struct budget_list *out)
{
	struct budget_list accounts;
	bool is_known = read_accounts(cluster, arena, &accounts);

	*out = team_budgets_add(cluster, accounts, arena);
	return is_known || out->count;
}

unsigned budgets_sources(const struct cluster *cluster)
{
	const struct settings *settings = cluster_facts(cluster).settings;
	/* Limits give the QOS factors of a team's jobs. */
	bool needs_limits = (settings && settings->hides_usage) ||
			    teams_count_jobs(&cluster_profile(cluster)->teams);

	if (cluster_absence(cluster) && !cluster_standing(cluster, SOURCE_BALANCE).unused) {
		return WANT(SOURCE_BALANCE);
	}
	return WANT(SOURCE_USAGE) | WANT(SOURCE_TEAM_JOBS) | WANT(SOURCE_BALANCE) |
	       (needs_limits ? WANT(SOURCE_LIMITS) : 0);
}

double budget_taken(const struct budget *budget)
{
	if (budget->limit_msu.kind != LIMIT_SET) {
		return -1;
	}
	int64_t taken_msu = amount_add(budget->spent_msu, budget->reserved_msu);

	/* A site's tool may tell only what is left. */
	if (!known(taken_msu) && budget->left_msu.kind == LIMIT_SET && !budget->capped_by) {
		taken_msu = amount_subtract(budget->limit_msu.value, budget->left_msu.value);
	}
	return amount_fraction(taken_msu, budget->limit_msu.value);
}

bool budget_is_spent(const struct budget *budget)
{
	return budget->left_msu.kind == LIMIT_SET && budget->left_msu.value <= 0;
}

bool budget_is_unknown(const struct budget *budget)
{
	return budget->left_msu.kind == LIMIT_UNKNOWN;
}

enum tone budget_tone(const struct budget *budget)
{
	if (budget->left_msu.kind != LIMIT_SET) {
		return TONE_PLAIN;
	}
	if (budget_is_spent(budget)) {
		return TONE_BAD;
	}
	return limit_exceeded(budget->left_msu, budget->limit_msu.value / 10) ? TONE_WARNING
									      : TONE_GOOD;
}

struct label budget_headline(const struct budget *budget)
{
	struct label left = format_su(budget->left_msu.value),
		     limit = format_su(budget->limit_msu.value);
	bool has_limit = budget->limit_msu.kind == LIMIT_SET;

	if (budget->left_msu.kind == LIMIT_NONE) {
		return label_printf("no SU limit");
	}
	if (budget_is_unknown(budget)) {
		return has_limit ? label_printf("? of %s SU left", limit.text)
				 : label_printf("balance unknown");
	}
	if (budget->left_msu.value < 0) {
		return label_printf("%s SU over budget", format_su(-budget->left_msu.value).text);
	}
	if (has_limit && !budget->capped_by) {
		return label_printf("%s of %s SU left", left.text, limit.text);
	}
	return label_printf("%s SU left", left.text);
}

static void note_account(struct words *notes, const struct facts *facts,
			 const struct budget *budget, struct arena *arena)
{
	const struct settings *settings = facts->settings;

	if (budget->capped_by) {
		words_add(notes, arena,
			  arena_printf(arena, "What is left in %s is set by the budget of %s.",
				       budget->name, budget->capped_by));
	}
	if (budget->limit_msu.kind == LIMIT_SET && budget->limit_msu.advice) {
		words_add(notes, arena,
			  arena_printf(arena, "The scheduler does not enforce the limit of %s.",
				       budget->name));
	}
	if (!settings) {
		return;
	}
	if (!known(budget->spent_msu) && settings->hides_usage) {
		words_add(notes, arena,
			  "The site hides other users' usage, so the account's total is unknown.");
	}
	if (settings->usage_half_life_s.kind == LIMIT_SET) {
		words_add(
			notes, arena,
			arena_printf(arena,
				     "What an account has spent fades here: it halves every %s.",
				     format_long_duration(settings->usage_half_life_s.value).text));
	}
	if (settings->usage_reset) {
		words_add(notes, arena,
			  arena_printf(arena, "An account's usage is reset %s.",
				       settings->usage_reset));
	}
}

static void note_team(struct words *notes, const struct cluster *cluster,
		      const struct budget *budget, struct arena *arena)
{
	struct budget_list all;

	words_add(notes, arena,
		  arena_printf(arena, "%s is the sum of its jobs since %s%s.", budget->name,
			       date_write(budget->since_s).text,
			       budget->limit_msu.kind == LIMIT_SET
				       ? "; its limit is advice, which the scheduler does not know"
				       : ""));
	read_accounts(cluster, arena, &all);
	for (size_t i = 0; i < all.count; i++) {
		const struct budget *account = &all.items[i];

		if (text_equal_nocase(account->account, budget->account) &&
		    budget->left_msu.kind == LIMIT_SET &&
		    limit_exceeded(account->left_msu, budget->left_msu.value)) {
			words_add(
				notes, arena,
				arena_printf(arena,
					     "Its account, %s, has less left, and runs out first.",
					     account->name));
		}
	}
}

struct words budget_notes(const struct cluster *cluster, const struct budget *budget,
			  const struct ledger *ledger, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct words notes = {0};

	if (budget->kind == BUDGET_ACCOUNT) {
		note_account(&notes, &facts, budget, arena);
	} else if (budget->kind == BUDGET_TEAM) {
		note_team(&notes, cluster, budget, arena);
	} else {
		words_add(&notes, arena,
			  arena_printf(arena, "The figures of %s are those of the site's own tool.",
				       budget->name));
	}
	if (budget->note) {
		words_add(&notes, arena, budget->note);
	}
	if (ledger->only_mine) {
		words_add(&notes, arena, "The site hides other users' past jobs.");
	}
	if (ledger->guessed) {
		words_add(&notes, arena,
			  "Some jobs ran under a QOS that is gone, and are counted at the full "
			  "rate.");
	}
	if (budget->unit) {
		words_add(
			&notes, arena,
			arena_printf(arena,
				     "1 SU is one %s. Reserved is what running jobs may still use.",
				     budget->unit));
	}
	return notes;
}

enum { ACCOUNT, LIMIT, SPENT, RESERVED, LEFT, TAKEN_GAUGE, TAKEN };

static const struct column budget_columns[] = {
	{"ACCOUNT", .narrowest = 12},
	{"LIMIT SU", .right = true},
	{"SPENT", .right = true},
	{"RESERVED", .right = true},
	{"LEFT", .right = true},
	{"", .spare = 2, .optional = true, .gauge = 16},
	{"TAKEN", .right = true, .spare = 1, .optional = true},
};

static void fill_budget(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct budget *budget = &((const struct budget_list *)context)->items[index];
	bool has_limit = budget->limit_msu.kind == LIMIT_SET;
	double taken = budget_taken(budget);

	if (column == ACCOUNT) {
		buf_add(&cell->text, budget->name);
		if (budget->kind == BUDGET_TEAM) {
			buf_add(&cell->text, " (team)");
		} else if (budget->team && !text_equal_nocase(budget->team, budget->name)) {
			buf_printf(&cell->text, " (team %s)", budget->team);
		}
		cell->tone = TONE_STRONG;
	} else if (column == LIMIT) {
		buf_add(&cell->text, limit_format(budget->limit_msu, format_su).text);
	} else if (column == SPENT || column == RESERVED) {
		buf_add(&cell->text,
			format_su(column == SPENT ? budget->spent_msu : budget->reserved_msu).text);
	} else if (column == LEFT) {
		buf_add(&cell->text, budget->left_msu.kind == LIMIT_NONE
					     ? "unlimited"
					     : limit_format(budget->left_msu, format_su).text);
		cell->tone = budget_tone(budget);
	} else if (column == TAKEN_GAUGE) {
		cell->fraction = taken;
		cell->tone = budget_tone(budget) == TONE_GOOD ? TONE_ACCENT : budget_tone(budget);
	} else if (has_limit) {
		buf_add(&cell->text, format_percent(taken).text);
	}
}

struct table budgets_table(const struct budget_list *budgets)
{
	return (struct table){budget_columns, COUNT_OF(budget_columns), budgets->count, fill_budget,
			      budgets};
}

enum { MEMBER, MEMBER_SPENT, MEMBER_RESERVED, SHARE_GAUGE, SHARE };

static const struct column member_columns[] = {
	{"MEMBER", .narrowest = 12},
	{"SPENT", .right = true},
	{"RESERVED", .right = true},
	{"", .spare = 1, .optional = true, .gauge = 16},
	{"SHARE", .right = true, .optional = true},
};

static void fill_member(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct budget *budget = context;
	const struct budget_member *member = &budget->members[index];
	double share = amount_fraction(member->spent_msu, budget->spent_msu);

	if (column == MEMBER) {
		buf_add(&cell->text, member->user);
	} else if (column == MEMBER_SPENT || column == MEMBER_RESERVED) {
		buf_add(&cell->text,
			format_su(column == MEMBER_SPENT ? member->spent_msu : member->reserved_msu)
				.text);
	} else if (column == SHARE_GAUGE) {
		cell->fraction = share;
		cell->tone = TONE_ACCENT;
	} else if (budget->spent_msu != 0) {
		buf_add(&cell->text, format_percent(share).text);
	}
}

struct table members_table(const struct budget *budget)
{
	return (struct table){member_columns, COUNT_OF(member_columns), budget->member_count,
			      fill_member, budget};
}
