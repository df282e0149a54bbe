#include "budget/members.h"

#include "base/text.h"

struct budget_member *members_enter(struct budget *budget, struct name_index *index,
				    const char *user, struct arena *arena)
{
	struct name_key key = {{user}};
	struct name_search search = name_index_search(index, key);

	while (name_search_next(&search)) {
		if (text_equal_nocase(budget->members[search.position].user, user)) {
			return &budget->members[search.position];
		}
	}
	struct budget_member *member = ARENA_PUSH(arena, budget->members, budget->member_count);

	name_index_add(index, arena, key);
	member->user = user;
	return member;
}

static int64_t used_msu(const struct assoc_usage *assoc, enum scope scope, struct currency currency)
{
	return currency_convert(currency, assoc_usage_used(assoc, scope, currency.resource));
}

/* A user may have an association, with its own usage, in each partition. */
void members_read(const struct cluster *cluster, struct budget *budget, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	const struct usage *usage =
		facts.members && facts.members->members_known ? facts.members : facts.usage;
	struct name_index index = {0};

	if (budget->kind != BUDGET_ACCOUNT || !budget->currency.resource || !usage) {
		return;
	}
	for (size_t i = 0; i < usage->count; i++) {
		const struct assoc_usage *assoc = &usage->items[i];

		if (assoc->owner != OWNER_USER_ASSOC ||
		    !text_equal(assoc->account, budget->account)) {
			continue;
		}
		struct budget_member *member = members_enter(budget, &index, assoc->user, arena);

		member->spent_msu = amount_add(
			member->spent_msu, used_msu(assoc, SCOPE_GROUP_MINUTES, budget->currency));
		member->reserved_msu =
			amount_add(member->reserved_msu,
				   used_msu(assoc, SCOPE_GROUP_RUN_MINUTES, budget->currency));
	}
	budget_sort_members(budget);
}

enum { MEMBER, MEMBER_SPENT, MEMBER_RESERVED, SHARE_GAUGE, SHARE, JOBS, WASTED };

static const struct column member_columns[] = {
	{"MEMBER", .min_width = 12},
	{"SPENT", .right = true},
	{"RESERVED", .right = true},
	{"", .spare = 4, .optional = true, .gauge = 16},
	{"SHARE", .right = true, .optional = true},
	{"JOBS", .right = true, .spare = 3, .optional = true},
	{"WASTED", .right = true, .spare = 2, .optional = true},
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
	} else if (column == JOBS) {
		buf_add(&cell->text, member->jobs ? format_count(member->jobs).text : "");
	} else if (column == WASTED) {
		buf_add(&cell->text,
			member->measured_jobs ? format_su(member->wasted_msu).text : "");
	} else if (budget->spent_msu != 0) {
		buf_add(&cell->text, format_percent(share).text);
	}
}

struct table members_table(const struct budget *budget)
{
	return (struct table){member_columns, COUNT_OF(member_columns), budget->member_count,
			      fill_member, budget};
}
