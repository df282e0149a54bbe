/*
 * What is in use, by the controller's own count, which is the one that it enforces:
 * scontrol show assoc_mgr, for the user's associations, the accounts above them, and their QOS.
 */
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"
#include "check/effective_limit.h"

#include <string.h>

/* Each value is "limit(used)", with N for no limit. */
static const struct counter {
	const char *key;
	enum scope scope;
	const char *resource; /* NULL for a list of TRES */
} counters[] = {
	{"GrpJobs", SCOPE_GROUP, RESOURCE_RUNNING},
	{"GrpSubmitJobs", SCOPE_GROUP, RESOURCE_QUEUED},
	{"GrpWall", SCOPE_GROUP_MINUTES, RESOURCE_WALL},
	{"GrpTRES", SCOPE_GROUP, NULL},
	{"GrpTRESMins", SCOPE_GROUP_MINUTES, NULL},
	{"GrpTRESRunMins", SCOPE_GROUP_RUN_MINUTES, NULL},
	{"MaxJobsPU", SCOPE_USER, RESOURCE_RUNNING},
	{"MaxSubmitJobsPU", SCOPE_USER, RESOURCE_QUEUED},
	{"MaxTRESPU", SCOPE_USER, NULL},
	{"MaxTRESRunMinsPU", SCOPE_USER_RUN_MINUTES, NULL},
	{"MaxJobsPA", SCOPE_ACCOUNT, RESOURCE_RUNNING},
	{"MaxSubmitJobsPA", SCOPE_ACCOUNT, RESOURCE_QUEUED},
	{"MaxTRESPA", SCOPE_ACCOUNT, NULL},
	{"MaxTRESRunMinsPA", SCOPE_ACCOUNT_RUN_MINUTES, NULL},
};

/* Well within what the system lets one argument hold. */
enum { LONGEST_LIST_BYTES = 64000 };

/* False if one of them is hidden, and so its parent. */
static bool list_accounts(const struct policy *policy, struct words *names, struct arena *arena)
{
	for (size_t i = 0; i < policy->my_accounts.count; i++) {
		const char *name = policy->my_accounts.items[i];

		for (int depth = 0; name && depth < MAX_ACCOUNT_DEPTH; depth++) {
			const struct account *account = policy_account(policy, name);

			if (!account) {
				return false;
			}
			words_add_unique(names, arena, account->name);
			name = account->parent;
		}
	}
	return true;
}

static bool has_shared_limit(const struct qos *qos)
{
	for (size_t i = 0; i < qos->limits.count; i++) {
		if (scope_is_shared(qos->limits.items[i].scope)) {
			return true;
		}
	}
	return false;
}

static bool could_apply(const struct query *query, const struct qos *qos)
{
	const struct policy *policy = query->prior.policy;
	const struct queue_list *queues = query->prior.queues;

	if (queues && FIND_WITH(text_equal_nocase, queues->items, queues->count, qos, qos->name)) {
		return true;
	}
	for (size_t i = 0; i < policy->assoc_count; i++) {
		if (words_contain_nocase(policy->assocs[i].qos_names, qos->name) ||
		    text_equal_nocase(policy->assocs[i].default_qos, qos->name)) {
			return true;
		}
	}
	return !queues ||
	       !slurm_list_has(native_get(query->settings->native, "AccountingStorageEnforce"),
			       "qos");
}

/* A QOS comes with a line for each user that it has had, so only those with a limit to count. */
static struct words list_qos(struct query *query)
{
	const struct policy *policy = query->prior.policy;
	struct words names = {0};

	for (size_t i = 0; i < policy->qos_count; i++) {
		if (has_shared_limit(&policy->qos[i]) && could_apply(query, &policy->qos[i])) {
			words_add(&names, &query->scratch, policy->qos[i].name);
		}
	}
	return names;
}

static void narrow(struct query *query, struct command_spec *command, const char *key,
		   struct words names)
{
	const char *list = words_join(&query->scratch, names, ",");

	if (*list && strlen(list) < LONGEST_LIST_BYTES) {
		words_printf(&command->argv, &query->scratch, "%s=%s", key, list);
	}
}

/* users= alone leaves every account and QOS in the reply (_assoc_passes_filter, 26.05). */
static bool plan_controller(struct query *query, struct command_spec *command)
{
	const struct policy *policy = query->prior.policy;
	struct words accounts = {0}, qos = policy ? list_qos(query) : (struct words){0};

	slurm_plan(query, command, "scontrol --oneliner show assoc_mgr");
	words_add(&command->argv, &query->scratch,
		  policy && !qos.count ? "flags=assoc" : "flags=assoc,qos");
	words_printf(&command->argv, &query->scratch, "users=%s", query->user->name);
	if (policy && !policy->assoc_count) {
		words_add(&command->argv, &query->scratch, "accounts=root");
	} else if (policy && list_accounts(policy, &accounts, &query->scratch)) {
		narrow(query, command, "accounts", accounts);
	}
	narrow(query, command, "qos", qos);
	return query->settings->keeps_accounts;
}

static struct assoc_usage *enter_assoc_usage(struct query *query, struct assoc_usage key)
{
	return usage_enter(&query->snapshot->usage, &query->snapshot->arena, key);
}

static void set_amount(struct tres_limits *limits, struct arena *arena, enum scope scope,
		       const char *resource, const char *text)
{
	bool in_minutes = text_equal(resource, RESOURCE_WALL);
	int64_t value =
		amount_multiply(slurm_tres_amount(resource, text), in_minutes ? MINUTE_S : 1);

	if (known(value)) {
		tres_limits_set(
			limits, arena,
			(struct tres_limit){scope, arena_strdup(arena, resource), value, NULL});
	}
}

static void read_counter(struct assoc_usage *record, struct arena *arena, enum scope scope,
			 const char *resource, const char *text)
{
	const char *used = text + strcspn(text, "(,");

	set_amount(&record->limits, arena, scope, resource, text);
	if (*used == '(' && !text_after(used, "(0)")) {
		set_amount(&record->used, arena, scope, resource, used + 1);
	}
}

static void read_counters(struct assoc_usage *record, struct arena *arena, struct native pairs)
{
	for (size_t i = 0; i < COUNT_OF(counters); i++) {
		const struct counter *counter = &counters[i];
		const char *text = native_get(pairs, counter->key);

		if (text && counter->resource) {
			read_counter(record, arena, counter->scope, counter->resource, text);
			continue;
		}
		for (struct slurm_tres tres; slurm_next_tres(&text, &tres);) {
			read_counter(record, arena, counter->scope, tres.resource, tres.value);
		}
	}
}

/* "alice(1001)" without the number; NULL if empty. */
static const char *bare_name(struct arena *arena, const char *text)
{
	return slurm_text(text) ? arena_strcut(arena, text, "(") : NULL;
}

static bool record_association(struct query *query, char *text)
{
	struct words *my_accounts = query->state;
	struct native_pair storage[SLURM_MAX_FIELDS];
	struct native pairs = slurm_split_pairs(text, storage);
	struct assoc_usage key = {
		.account = slurm_text(native_get(pairs, "Account")),
		.user = bare_name(&query->scratch, native_get(pairs, "UserName")),
		.queue = slurm_text(native_get(pairs, "Partition")),
	};

	if (!key.account || !native_get(pairs, "GrpTRESRunMins")) {
		return false;
	}
	if (key.user && !text_equal_nocase(key.user, query->user->name)) {
		return true;
	}
	key.owner = key.user ? OWNER_USER_ASSOC : OWNER_ACCOUNT;
	if (key.user) { /* in the case that the rest of berth uses */
		key.user = query->user->name;
	}
	struct assoc_usage *record = enter_assoc_usage(query, key);

	record->parent = bare_name(&query->snapshot->arena, native_get(pairs, "ParentAccount"));
	record->is_default = text_equal(native_get(pairs, "DefAssoc"), "Yes");
	read_counters(record, &query->snapshot->arena, pairs);
	if (key.user) {
		words_add_unique(my_accounts, &query->scratch, record->account);
	}
	return true;
}

/* A user is "1001" before 23.11, and "alice(1001)" since. */
static bool is_user(const struct user *user, const char *name)
{
	const char *open = strchr(name, '('), *number = open ? open + 1 : name;

	return amount_scan(&number) == user->uid;
}

/* Reads the blocks "NAME={...}" of TEXT that concern the user. */
static void read_blocks(struct query *query, const char *qos, char *text, enum usage_owner owner)
{
	const struct words *my_accounts = query->state;
	struct native_pair storage[SLURM_MAX_FIELDS];

	for (char *open; text && (open = strstr(text, "={"));) {
		char *inside = open + 2;

		*open = '\0';
		const char *name = text_trim(text);
		bool by_user = owner == OWNER_QOS;
		struct assoc_usage key = {
			.owner = owner, .qos = qos, .account = by_user ? NULL : name};

		text = inside;
		strsep(&text, "}");
		if (by_user ? is_user(query->user, name) : words_contain(*my_accounts, name)) {
			read_counters(enter_assoc_usage(query, key), &query->snapshot->arena,
				      slurm_split_pairs(inside, storage));
		} else if (!by_user) {
			enter_assoc_usage(query,
					  (struct assoc_usage){.owner = OWNER_QOS, .qos = qos})
				->has_other_accounts = true;
		}
	}
}

/* Ends TEXT where MARK starts, and gives what follows the mark. */
static char *cut_at(char *text, const char *mark)
{
	char *found = strstr(text, mark);

	if (!found) {
		return NULL;
	}
	*found = '\0';
	return found + strlen(mark);
}

static bool record_qos(struct query *query, char *text)
{
	struct native_pair storage[SLURM_MAX_FIELDS];
	char *users = cut_at(text, " User Limits=");
	char *accounts = cut_at(text, " Account Limits=");
	struct native pairs = slurm_split_pairs(text, storage);
	const char *name = bare_name(&query->scratch, native_get(pairs, "QOS"));

	if (!name) {
		return false;
	}
	read_counters(
		enter_assoc_usage(query, (struct assoc_usage){.owner = OWNER_QOS, .qos = name}),
		&query->snapshot->arena, pairs);
	read_blocks(query, name, accounts, OWNER_QOS_ACCOUNT);
	read_blocks(query, name, users, OWNER_QOS);
	return true;
}

static bool record_controller(struct query *query, char *text)
{
	if (text_after(text, "ClusterName=")) {
		return record_association(query, text);
	}
	if (text_after(text, "QOS=")) {
		return record_qos(query, text);
	}
	return text_after(text, "Current Association") || strstr(text, " Records") ||
	       strstr(text, "currently cached") || text_after(text, "UserName=");
}

static const struct stage stages[] = {
	{"assoc_mgr", plan_controller, record_controller, slurm_finish_nonempty},
};

const struct reader slurm_usage_reader = {
	.stages = stages,
	.stage_count = COUNT_OF(stages),
	.state_size = sizeof(struct words), /* the user's accounts */
	.needs_settings = true,
};
