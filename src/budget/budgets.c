#include "budget/budgets.h"

#include "base/date.h"
#include "base/text.h"
#include "budget/hidden_jobs.h"

/* Where the scheduler sets a limit, its numbers win over those of the site's tool. */
static void add_balance(struct budget_list *budgets, const struct budget *balance,
			struct arena *arena)
{
	for (size_t i = 0; i < budgets->count; i++) {
		struct budget *budget = &budgets->items[i];
		bool is_default = budget->is_default;

		if (budget->kind == BUDGET_ACCOUNT &&
		    text_equal_nocase(budget->account, balance->account)) {
			if (budget->left_msu.kind != LIMIT_SET) {
				*budget = *balance;
			}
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
	ARENA_APPEND(arena, out->items, out->count, accounts.items, accounts.count);
	for (size_t i = 0; facts.balances && i < facts.balances->count; i++) {
		add_balance(out, &facts.balances->items[i], arena);
	}
	return is_known;
}

bool budgets_read(const struct cluster *cluster, struct arena *arena, struct budget_list *out)
{
	struct budget_list accounts;
	bool is_known = read_accounts(cluster, arena, &accounts);

	*out = team_budgets_add(cluster, accounts, false, arena);
	return is_known || out->count;
}

struct budget_list budgets_read_own(const struct cluster *cluster, struct arena *arena)
{
	struct budget_list accounts;

	read_accounts(cluster, arena, &accounts);
	return team_budgets_add(cluster, accounts, true, arena);
}

unsigned budgets_sources(const struct cluster *cluster)
{
	if (cluster_scheduler_error(cluster) &&
	    !cluster_source_status(cluster, SOURCE_BALANCE).unused) {
		return WANT(SOURCE_BALANCE);
	}
	/* Limits and queues tell which QOS and associations the user's jobs draw on. */
	bool needs_limits = !cluster_source_status(cluster, SOURCE_LIMITS).unused;

	return WANT(SOURCE_USAGE) | WANT(SOURCE_TEAM_JOBS) | WANT(SOURCE_BALANCE) |
	       (needs_limits ? WANT(SOURCE_LIMITS) | WANT(SOURCE_QUEUES) : 0);
}

unsigned budgets_optional_sources(const struct cluster *cluster)
{
	const struct settings *settings = cluster_facts(cluster).settings;
	/* Limits give the QOS factors of a team's jobs. */
	bool needs_limits = (settings && settings->hides_usage) ||
			    teams_count_jobs(&cluster_profile(cluster)->teams);

	return WANT(SOURCE_QUEUES) | (needs_limits ? 0 : WANT(SOURCE_LIMITS));
}

double budget_used_fraction(const struct budget *budget)
{
	if (budget->limit_msu.kind != LIMIT_SET) {
		return -1;
	}
	int64_t taken_msu = amount_add(budget->spent_msu, budget->reserved_msu);

	/* A site's tool may report only what is left. */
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

bool budget_parse_mark(const char *text, double *fraction, struct error *err)
{
	const char *rest = text;
	double percent = amount_scan_real(&rest);

	*fraction = percent / 100;
	return (percent >= 0 && percent <= 100 && (!*rest || text_equal(rest, "%"))) ||
	       error_set(err, "--warn takes a percentage from 0 to 100, not '%s'", text);
}

bool budget_is_past(const struct budget *budget, double mark)
{
	return budget_is_spent(budget) || budget_used_fraction(budget) >= mark;
}

struct label budget_headline(const struct budget *budget)
{
	struct currency currency = budget->currency;
	struct label limit = currency_format(currency, budget->limit_msu.value);
	bool has_limit = budget->limit_msu.kind == LIMIT_SET;
	int64_t left_msu = budget->left_msu.value;

	if (budget->left_msu.kind == LIMIT_NONE) {
		return label_printf("no %slimit", currency_is_su(currency) ? "SU " : "");
	}
	if (budget_is_unknown(budget)) {
		return has_limit ? label_printf("? of %s left", limit.text)
				 : label_printf("balance unknown");
	}
	if (left_msu < 0) {
		return label_printf("%s over budget", currency_format(currency, -left_msu).text);
	}
	if (has_limit && !budget->capped_by) {
		return label_printf("%s of %s left", format_su(left_msu).text, limit.text);
	}
	return label_printf("%s left", currency_format(currency, left_msu).text);
}

static void note_decay(struct words *notes, const struct settings *settings,
		       const struct budget *budget, struct arena *arena)
{
	const char *owner = budget->kind == BUDGET_QOS ? budget_title(budget, arena) : NULL;

	if (settings->usage_half_life_s.kind == LIMIT_SET && budget->never_decays) {
		words_printf(notes, arena, "The usage of %s does not decay.", owner);
	} else if (settings->usage_half_life_s.kind == LIMIT_SET) {
		words_printf(notes, arena, "The usage of %s decays here: it halves every %s.",
			     text_or(owner, "an account"),
			     format_long_duration(settings->usage_half_life_s.value).text);
	}
	if (settings->usage_reset) {
		words_printf(notes, arena, "%s usage is reset %s.",
			     owner ? "A QOS's" : "An account's", settings->usage_reset);
	}
}

static void note_schedulers(struct words *notes, const struct settings *settings,
			    const struct budget *budget, struct arena *arena)
{
	const char *title = budget_title(budget, arena);

	if (budget->capped_by) {
		words_printf(notes, arena, "What is left in %s is set by the budget of %s.", title,
			     budget->capped_by);
	}
	if (budget->kind == BUDGET_QOS && budget->queues.count) {
		words_printf(notes, arena, "%s counts everyone's jobs in partition %s.", title,
			     words_phrase(arena, budget->queues, "and"));
	}
	if (budget->has_other_accounts) {
		words_printf(notes, arena, "Other accounts use %s too; their jobs are not listed.",
			     title);
	}
	if (budget->limit_msu.kind == LIMIT_SET && budget->limit_msu.advice) {
		words_printf(notes, arena, "The scheduler does not enforce the limit of %s.",
			     title);
	}
	if (settings && settings->hides_usage && budget->kind == BUDGET_ACCOUNT &&
	    !known(budget->spent_msu)) {
		words_add(notes, arena,
			  "The site hides other users' usage, so the account's total is unknown.");
	}
	if (settings) {
		note_decay(notes, settings, budget, arena);
	}
}

static void note_team(struct words *notes, const struct cluster *cluster,
		      const struct budget *budget, struct arena *arena)
{
	struct budget_list all;

	words_printf(notes, arena, "%s is the sum of its jobs since %s%s%s%s.", budget->name,
		     date_write(budget->since_s).text, budget->until_s ? " and before " : "",
		     budget->until_s ? date_write(budget->until_s).text : "",
		     budget->limit_msu.kind == LIMIT_SET
			     ? "; the scheduler does not enforce its limit"
			     : "");
	read_accounts(cluster, arena, &all);
	for (size_t i = 0; i < all.count; i++) {
		const struct budget *account = &all.items[i];

		if (account->account && !account->queues.count &&
		    text_equal_nocase(account->account, budget->account) &&
		    currency_equal(account->currency, budget->currency) &&
		    budget->left_msu.kind == LIMIT_SET &&
		    limit_exceeded(account->left_msu, budget->left_msu.value)) {
			words_printf(notes, arena,
				     "Its account, %s, has less left, and runs out first.",
				     account->name);
		}
	}
}

struct words budget_notes(const struct cluster *cluster, const struct budget *budget,
			  const struct ledger *ledger, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct words notes = {0};

	if (budget_is_schedulers(budget)) {
		note_schedulers(&notes, facts.settings, budget, arena);
	} else if (budget->kind == BUDGET_TEAM) {
		note_team(&notes, cluster, budget, arena);
	} else {
		words_printf(&notes, arena, "The numbers for %s come from the site's own tool.",
			     budget->name);
	}
	words_add_if_set(&notes, arena, budget->note);
	if (ledger->seems_hidden) {
		words_add(&notes, arena, UNSEEN_JOBS_NOTE);
	} else if (ledger->only_mine) {
		words_add(&notes, arena, "The site hides other users' past jobs.");
	}
	if (ledger->guessed) {
		words_add(&notes, arena,
			  "Some jobs ran under a QOS that no longer exists, and are counted at the "
			  "full rate.");
	}
	const char *unit = budget_unit(budget, arena);

	if (unit && !currency_is_su(budget->currency)) {
		words_printf(&notes, arena,
			     "%s are what a job is allocated, times the usage factor of "
			     "the job's QOS.",
			     currency_name(budget->currency).text);
	} else if (unit) {
		words_printf(&notes, arena,
			     "1 SU is one %s. Reserved is what running jobs may still use.", unit);
	}
	return notes;
}

enum { ACCOUNT, FIGURES, COLUMN_COUNT = FIGURES + BUDGET_USED + 1 };

#define BUDGET_COLUMNS(owner, limit) \
	{ \
		{owner, .min_width = 12}, {limit, .right = true}, {"SPENT", .right = true}, \
			{"RESERVED", .right = true}, {"LEFT", .right = true}, \
			{"UNIT", .optional = true}, \
			{"", .spare = 2, .optional = true, .gauge = 16}, \
			{"USED", .right = true, .spare = 1, .optional = true}, \
	}

static const struct column su_columns[COLUMN_COUNT] = BUDGET_COLUMNS("ACCOUNT", "LIMIT SU");
static const struct column any_columns[COLUMN_COUNT] = BUDGET_COLUMNS("BUDGET", "LIMIT");

/* Without any amount, its unit is not shown. */
static bool has_amount(const struct budget *budget)
{
	return budget->limit_msu.kind == LIMIT_SET || budget->left_msu.kind == LIMIT_SET ||
	       known(budget->spent_msu);
}

static void fill_name(const struct budget *budget, struct cell *cell)
{
	SCOPED(arena_fini) struct arena scratch = {0};

	buf_add(&cell->text, budget_title(budget, &scratch));
	if (budget->kind == BUDGET_TEAM) {
		buf_add(&cell->text, " (team)");
	} else if (budget->team && !text_equal_nocase(budget->team, budget->name)) {
		buf_printf(&cell->text, " (team %s)", budget->team);
	}
	cell->tone = TONE_STRONG;
}

void budget_fill(const struct budget *budget, enum budget_column column, struct cell *cell)
{
	double used = budget_used_fraction(budget);
	enum tone tone = budget_tone(budget);

	if (column == BUDGET_LIMIT) {
		buf_add(&cell->text, limit_format(budget->limit_msu, format_su).text);
	} else if (column == BUDGET_SPENT) {
		buf_add(&cell->text, format_su(budget->spent_msu).text);
	} else if (column == BUDGET_RESERVED) {
		buf_add(&cell->text, format_su(budget->reserved_msu).text);
	} else if (column == BUDGET_LEFT) {
		buf_add(&cell->text, budget->left_msu.kind == LIMIT_NONE
					     ? "unlimited"
					     : limit_format(budget->left_msu, format_su).text);
		cell->tone = tone;
	} else if (column == BUDGET_GAUGE) {
		cell->fraction = used;
		cell->tone = tone == TONE_GOOD ? TONE_ACCENT : tone;
	} else if (column == BUDGET_USED && budget->limit_msu.kind == LIMIT_SET) {
		buf_add(&cell->text, format_percent(used).text);
	}
}

static void fill_in_su(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct budget *budget = &((const struct budget_list *)context)->items[index];

	if (column == ACCOUNT) {
		fill_name(budget, cell);
	} else {
		budget_fill(budget, (enum budget_column)(column - FIGURES), cell);
	}
}

static void fill_with_unit(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct budget *budget = &((const struct budget_list *)context)->items[index];

	fill_in_su(context, index, column, cell);
	if (column == FIGURES + BUDGET_UNIT && has_amount(budget)) {
		buf_add(&cell->text, currency_name(budget->currency).text);
	}
}

struct table budgets_table(const struct budget_list *budgets)
{
	bool has_su = false, has_other = false;

	for (size_t i = 0; i < budgets->count; i++) {
		const struct budget *budget = &budgets->items[i];

		has_su = has_su || has_amount(budget);
		has_other = has_other || budget->kind == BUDGET_QOS ||
			    (has_amount(budget) && !currency_is_su(budget->currency));
	}
	bool in_su = has_su && !has_other;

	return (struct table){in_su ? su_columns : any_columns, COLUMN_COUNT, budgets->count,
			      in_su ? fill_in_su : fill_with_unit, budgets};
}
