#include "model/payer.h"

static void add_qos(struct payers *payers, const struct facts *facts, const char *name)
{
	const struct qos *qos = name ? policy_qos(facts->policy, name) : NULL;

	if (qos) {
		currencies_add_budgets(&payers->currencies, facts, qos->bounds);
	}
}

struct payers payers_find(const struct facts *facts, const struct queue *queue, const char *account,
			  const char *qos)
{
	const struct policy *policy = facts->policy;
	struct payers payers = {.is_known = facts->settings && !facts->settings->keeps_accounts};

	if (!policy) {
		return payers;
	}
	const struct membership *member =
		policy_membership(policy, account, queue ? queue->name : NULL);
	const struct account *above = policy_account(policy, account);

	payers.is_known = above || !member;
	add_qos(&payers, facts, qos);
	add_qos(&payers, facts, queue ? queue->qos : NULL);
	if (member) {
		currencies_add_budgets(&payers.currencies, facts, member->bounds);
	}
	for (int depth = 0; above && depth < DEEPEST_ACCOUNT; depth++) {
		currencies_add_budgets(&payers.currencies, facts, above->bounds);
		above = policy_account(policy, above->parent);
	}
	return payers;
}
