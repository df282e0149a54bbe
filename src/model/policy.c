#include "model/policy.h"

#include "base/text.h"

const struct qos *policy_qos(const struct policy *policy, const char *name)
{
	if (!policy || !name) {
		return NULL;
	}
	struct name_search search =
		name_index_search(&policy->qos_index, (struct name_key){{name}});

	while (name_search_next(&search)) {
		if (text_equal_nocase(policy->qos[search.position].name, name)) {
			return &policy->qos[search.position];
		}
	}
	return NULL;
}

const struct account *policy_account(const struct policy *policy, const char *name)
{
	if (!policy || !name) {
		return NULL;
	}
	struct name_search search =
		name_index_search(&policy->account_index, (struct name_key){{name}});

	while (name_search_next(&search)) {
		if (text_equal_nocase(policy->accounts[search.position].name, name)) {
			return &policy->accounts[search.position];
		}
	}
	return NULL;
}

static const struct assoc *find_assoc(const struct policy *policy, const char *account,
				      const char *queue)
{
	struct name_search search =
		name_index_search(&policy->assoc_index, (struct name_key){{account, queue}});

	while (name_search_next(&search)) {
		const struct assoc *assoc = &policy->assocs[search.position];

		if (text_equal_nocase(assoc->account, account) &&
		    text_equal_nocase(assoc->queue, queue)) {
			return assoc;
		}
	}
	return NULL;
}

const struct assoc *policy_assoc(const struct policy *policy, const char *account,
				 const char *queue)
{
	const struct assoc *own = queue ? find_assoc(policy, account, queue) : NULL;

	return own ? own : find_assoc(policy, account, NULL);
}

void policy_add_qos(struct policy *policy, struct arena *arena, struct qos qos)
{
	if (!policy_qos(policy, qos.name)) {
		*ARENA_PUSH(arena, policy->qos, policy->qos_count) = qos;
		name_index_add(&policy->qos_index, arena, (struct name_key){{qos.name}});
	}
}

void policy_add_account(struct policy *policy, struct arena *arena, struct account account)
{
	if (!policy_account(policy, account.name)) {
		*ARENA_PUSH(arena, policy->accounts, policy->account_count) = account;
		name_index_add(&policy->account_index, arena, (struct name_key){{account.name}});
	}
}

void policy_add_assoc(struct policy *policy, struct arena *arena, struct assoc assoc)
{
	if (!find_assoc(policy, assoc.account, assoc.queue)) {
		*ARENA_PUSH(arena, policy->assocs, policy->assoc_count) = assoc;
		name_index_add(&policy->assoc_index, arena,
			       (struct name_key){{assoc.account, assoc.queue}});
		words_add_unique(&policy->my_accounts, arena, assoc.account);
	}
}

struct words policy_my_accounts(const struct policy *policy, struct arena *arena)
{
	struct words accounts = {0};

	if (words_contain(policy->my_accounts, policy->default_account)) {
		words_add(&accounts, arena, policy->default_account);
	}
	words_add_all(&accounts, arena,
		      words_without(arena, policy->my_accounts, policy->default_account));
	return accounts;
}

static struct name_key names_of(struct assoc_usage key)
{
	return (struct name_key){{key.account, key.user, key.queue, key.qos}};
}

const struct assoc_usage *usage_find(const struct usage *usage, struct assoc_usage key)
{
	struct name_search search = name_index_search(&usage->index, names_of(key));

	while (name_search_next(&search)) {
		const struct assoc_usage *record = &usage->items[search.position];

		if (record->owner == key.owner && text_equal(record->account, key.account) &&
		    text_equal(record->user, key.user) &&
		    text_equal_nocase(record->queue, key.queue) &&
		    text_equal(record->qos, key.qos)) {
			return record;
		}
	}
	return NULL;
}

struct assoc_usage *usage_enter(struct usage *usage, struct arena *arena, struct assoc_usage key)
{
	const struct assoc_usage *found = usage_find(usage, key);

	if (found) {
		return &usage->items[found - usage->items];
	}
	struct assoc_usage *record = ARENA_PUSH(arena, usage->items, usage->count);

	record->owner = key.owner;
	record->account = arena_strdup(arena, key.account);
	record->user = arena_strdup(arena, key.user);
	record->queue = arena_strdup(arena, key.queue);
	record->qos = arena_strdup(arena, key.qos);
	name_index_add(&usage->index, arena, names_of(key));
	return record;
}

struct words usage_accounts_of(const struct usage *usage, const char *user, struct arena *arena)
{
	struct words accounts = {0};

	for (size_t i = 0; i < usage->count; i++) {
		const struct assoc_usage *record = &usage->items[i];

		if (record->owner == OWNER_USER_ASSOC && text_equal(record->user, user)) {
			words_add_unique(&accounts, arena, record->account);
		}
	}
	return accounts;
}

int64_t assoc_usage_used(const struct assoc_usage *record, enum scope scope, const char *resource)
{
	if (!record) {
		return UNKNOWN;
	}
	const struct tres_limit *used = tres_limits_find(record->used, scope, resource);

	return used ? used->value : 0;
}

struct limit qos_max_wall_s(const struct qos *qos)
{
	return qos ? tres_limits_get(qos->limits, SCOPE_JOB, RESOURCE_WALL) : NO_LIMIT;
}
