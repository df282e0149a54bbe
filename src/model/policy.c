#include "model/policy.h"

#include "base/text.h"

const struct qos *policy_qos(const struct policy *policy, const char *name)
{
	for (size_t i = 0; i < policy->qos_count; i++) {
		if (text_equal_nocase(policy->qos[i].name, name)) {
			return &policy->qos[i];
		}
	}
	return NULL;
}

const struct account *policy_account(const struct policy *policy, const char *name)
{
	for (size_t i = 0; name && i < policy->account_count; i++) {
		if (text_equal_nocase(policy->accounts[i].name, name)) {
			return &policy->accounts[i];
		}
	}
	return NULL;
}

const struct membership *policy_membership(const struct policy *policy, const char *account,
					   const char *queue)
{
	const struct membership *general = NULL;

	for (size_t i = 0; i < policy->membership_count; i++) {
		const struct membership *membership = &policy->memberships[i];

		if (!text_equal_nocase(membership->account, account)) {
			continue;
		}
		if (!membership->queue) {
			general = membership;
		} else if (text_equal_nocase(membership->queue, queue)) {
			return membership;
		}
	}
	return general;
}

struct words policy_my_accounts(const struct policy *policy, struct arena *arena)
{
	struct words accounts = {0};

	for (size_t i = 0; i < policy->membership_count; i++) {
		if (text_equal(policy->memberships[i].account, policy->default_account)) {
			words_add_unique(&accounts, arena, policy->default_account);
		}
	}
	for (size_t i = 0; i < policy->membership_count; i++) {
		words_add_unique(&accounts, arena, policy->memberships[i].account);
	}
	return accounts;
}

const struct tally *usage_find(const struct usage *usage, struct tally key)
{
	for (size_t i = 0; i < usage->count; i++) {
		const struct tally *tally = &usage->items[i];

		if (tally->holder == key.holder && text_equal(tally->account, key.account) &&
		    text_equal(tally->user, key.user) &&
		    text_equal_nocase(tally->queue, key.queue) && text_equal(tally->qos, key.qos)) {
			return tally;
		}
	}
	return NULL;
}

int64_t tally_used(const struct tally *tally, enum scope scope, const char *resource)
{
	if (!tally) {
		return UNKNOWN;
	}
	const struct bound *used = bounds_find(tally->used, scope, resource);

	return used ? used->value : 0;
}
