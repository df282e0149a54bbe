#include "model/payer.h"

static void add_qos(struct payers *payers, const struct facts *facts, const char *name)
{
	const struct qos *qos = policy_qos(facts->policy, name);

	if (qos) {
		currencies_add_budgets(&payers->currencies, facts, qos->limits);
	}
}

/* False if some account above NAME is hidden. */
static bool add_accounts(struct payers *payers, const struct facts *facts, const char *name)
{
	for (int depth = 0; name && depth < MAX_ACCOUNT_DEPTH; depth++) {
		const struct account *account = policy_account(facts->policy, name);
		struct assoc_usage key = {.owner = OWNER_ACCOUNT, .account = name};
		const struct assoc_usage *record =
			!account && facts->usage ? usage_find(facts->usage, key) : NULL;

		if (!account && !record) {
			return false;
		}
		currencies_add_budgets(&payers->currencies, facts,
				       account ? account->limits : record->limits);
		name = account ? account->parent : record->parent;
	}
	return true;
}

struct payers payers_find(const struct facts *facts, const struct queue *queue, const char *account,
			  const char *qos)
{
	const struct policy *policy = facts->policy;
	struct payers payers = {.is_known = facts->settings && !facts->settings->keeps_accounts};

	if (!policy) {
		return payers;
	}
	const struct assoc *assoc = policy_assoc(policy, account, queue ? queue->name : NULL);

	add_qos(&payers, facts, qos);
	add_qos(&payers, facts, queue ? queue->qos : NULL);
	if (assoc) {
		currencies_add_budgets(&payers.currencies, facts, assoc->limits);
	}
	payers.is_known = add_accounts(&payers, facts, account) ||
			  !(account && words_contain_nocase(policy->my_accounts, account));
	return payers;
}
