/* Budgets that are only advice: a team's, or one that the scheduler does not enforce. */
#include "advice/review.h"

static void warn(struct report *report, const struct budget *budget)
{
	int64_t cost_msu = cost_max_msu(&report->result.cost, budget->currency);
	bool is_left = budget->left_msu.kind == LIMIT_SET;
	int64_t max_msu = is_left ? max64(budget->left_msu.value, 0) : budget->limit_msu.value;

	if (known(cost_msu) && cost_msu > max_msu) {
		report_add(report, RULE_TEAM_BUDGET, FIELD_TIME,
			   "The job costs %s, and %s has %s %s. The scheduler does not enforce "
			   "that budget.",
			   cost_format(report->result.cost).text,
			   budget_title(budget, report->arena),
			   currency_format(budget->currency, max_msu).text,
			   is_left ? "left" : "in total")
			->fix =
			"Ask for less time or a smaller job, or agree on it with your team.";
	}
}

static void lower_left(struct cost *cost, const struct budget *budget)
{
	if (!cost->prices.count) {
		cost->prices = cost_prices(cost);
	}
	for (size_t i = 0; i < cost->prices.count; i++) {
		struct price *price = &cost->prices.items[i];

		if (currency_equal(price->currency, budget->currency) &&
		    (!known(price->left_msu) || budget->left_msu.value < price->left_msu)) {
			price->left_msu = budget->left_msu.value;
			cost->is_free = false;
		}
	}
}

void budgets_check_advisory(struct budget_list budgets, struct report *report)
{
	struct check_result *result = &report->result;

	for (size_t i = 0; i < budgets.count; i++) {
		const struct budget *budget = &budgets.items[i];

		if (budget->limit_msu.kind != LIMIT_SET || !budget->limit_msu.advice ||
		    budget->excludes_user ||
		    !budget_pays(budget, result->account ? result->account : budget->account,
				 result->queue, result->qos)) {
			continue;
		}
		if (!check_result_find(result, RULE_OVER_BUDGET)) {
			warn(report, budget);
		}
		if (budget->left_msu.kind == LIMIT_SET) {
			lower_left(&result->cost, budget);
		}
	}
}
