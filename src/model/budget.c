#include "model/budget.h"

#include "base/text.h"

#include <stdlib.h>

static int compare_members(const void *left, const void *right)
{
	const struct budget_member *a = left, *b = right;

	if (a->spent_msu != b->spent_msu) {
		return a->spent_msu > b->spent_msu ? -1 : 1;
	}
	return text_compare_natural(a->user, b->user);
}

void budget_sort_members(struct budget *budget)
{
	if (budget->member_count > 1) {
		qsort(budget->members, budget->member_count, sizeof *budget->members,
		      compare_members);
	}
}
