#include "model/budget.h"

#include "base/text.h"

#include <stdlib.h>

const char *budget_title(const struct budget *budget, struct arena *arena)
{
	if (budget->kind == BUDGET_ASSOCIATION) {
		return arena_printf(arena, "%s in partition %s", budget->name,
				    *budget->queues.items);
	}
	return budget->kind == BUDGET_QOS ? arena_printf(arena, "QOS %s", budget->name)
					  : budget->name;
}

const char *budget_unit(const struct budget *budget, struct arena *arena)
{
	return budget->currency.resource ? arena_strdup(arena, currency_unit(budget->currency).text)
					 : budget->unit;
}

bool budget_is_schedulers(const struct budget *budget)
{
	return budget->kind != BUDGET_TEAM && budget->kind != BUDGET_SITE;
}

bool budget_pays(const struct budget *budget, const char *account, const char *queue,
		 const char *qos)
{
	bool in_queue = queue && words_contain_nocase(budget->queues, queue);

	if (budget->kind == BUDGET_QOS) {
		return in_queue || text_equal_nocase(qos, budget->qos);
	}
	return (!budget->account || text_equal_nocase(account, budget->account)) &&
	       (in_queue || !budget->queues.count);
}

static int compare_members(const void *left, const void *right)
{
	const struct budget_member *a = left, *b = right;
	int order = compare64(b->spent_msu, a->spent_msu);

	return order ? order : text_compare_natural(a->user, b->user);
}

void budget_sort_members(struct budget *budget)
{
	ARENA_SORT(budget->members, budget->member_count, compare_members);
}
