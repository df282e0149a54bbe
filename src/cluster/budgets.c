#include "cluster/budgets.h"

bool budgets_read(const struct cluster *cluster, struct arena *arena, struct budget_list *out)
{
	struct facts facts = cluster_facts(cluster);

	*out = (struct budget_list){0};
	return cluster_adapter(cluster) && cluster_adapter(cluster)->budgets(&facts, arena, out);
}

unsigned budgets_sources(const struct cluster *cluster)
{
	const struct settings *settings = cluster_facts(cluster).settings;

	return WANT(SOURCE_USAGE) | (settings && settings->hides_usage ? WANT(SOURCE_LIMITS) : 0);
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
				 : label_printf("SU left unknown");
	}
	if (budget->left_msu.value < 0) {
		return label_printf("%s SU over budget", format_su(-budget->left_msu.value).text);
	}
	if (has_limit && !budget->capped_by) {
		return label_printf("%s of %s SU left", left.text, limit.text);
	}
	return label_printf("%s SU left", left.text);
}

struct words budget_notes(const struct cluster *cluster, const struct budget *budget,
			  struct arena *arena)
{
	const struct settings *settings = cluster_facts(cluster).settings;
	struct words notes = {0};

	if (budget->capped_by) {
		words_add(&notes, arena,
			  arena_printf(arena, "What is left in %s is set by the budget of %s.",
				       budget->account, budget->capped_by));
	}
	if (!known(budget->spent_msu) && settings && settings->hides_usage) {
		words_add(&notes, arena,
			  "The site hides other users' usage, so the team's total is unknown.");
	}
	if (budget->limit_msu.kind == LIMIT_SET && budget->limit_msu.advice) {
		words_add(&notes, arena, "The scheduler does not enforce this limit.");
	}
	words_add(&notes, arena,
		  arena_printf(arena,
			       "1 SU is one %s. Reserved is what running jobs may still use.",
			       budget->unit));
	if (settings && settings->usage_half_life_s.kind == LIMIT_SET) {
		words_add(
			&notes, arena,
			arena_printf(arena, "What was spent fades here: it halves every %s.",
				     format_long_duration(settings->usage_half_life_s.value).text));
	}
	if (settings && settings->usage_reset) {
		words_add(&notes, arena,
			  arena_printf(arena, "Usage is reset %s.", settings->usage_reset));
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
	int64_t taken_msu = amount_add(budget->spent_msu, budget->reserved_msu);
	bool has_limit = budget->limit_msu.kind == LIMIT_SET;
	double taken = has_limit ? amount_fraction(taken_msu, budget->limit_msu.value) : -1;

	if (column == ACCOUNT) {
		buf_add(&cell->text, budget->account);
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
