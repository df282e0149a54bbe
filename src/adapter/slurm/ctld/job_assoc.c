#include "adapter/slurm/ctld/job_assoc.h"

#include "adapter/slurm/common/values.h"
#include "adapter/slurm/ctld/relative_qos.h"
#include "adapter/slurm/ctld/releases.h"
#include "base/map.h"
#include "base/sort.h"
#include "base/text.h"

bool slurm_enforces_queue_limits(const struct facts *facts)
{
	const char *mode = slurm_setting(facts, "EnforcePartLimits");

	return mode && !text_equal(mode, "NO");
}

bool slurm_qos_has(const struct qos *qos, const char *flag)
{
	return qos && words_contain_nocase(qos->flags, flag);
}

int64_t slurm_counted_wall_s(const struct qos *qos, int64_t wall_s)
{
	int64_t minutes = wall_s / MINUTE_S;

	if (slurm_qos_has(qos, "UsageFactorSafe") && qos->usage_factor >= 0 &&
	    (wall_s != INT64_MAX || qos->usage_factor == 0)) {
		return (int64_t)((double)minutes * qos->usage_factor) * MINUTE_S;
	}
	return wall_s;
}

static const char *default_qos(const struct assoc *user_assoc)
{
	if (user_assoc && user_assoc->default_qos) {
		return user_assoc->default_qos;
	}
	return user_assoc && user_assoc->qos_names.count == 1 ? user_assoc->qos_names.items[0]
							      : "normal";
}

struct words slurm_qos_list(const struct facts *facts, const char *asked, struct arena *arena)
{
	struct words names = words_split(arena, asked, ","), sorted = {0};

	/* With a stray comma, the whole is taken for one name. */
	if (names.count < 2 || !slurm_does(facts, QOS_MAY_BE_A_LIST)) {
		words_add(&sorted, arena, asked);
		return sorted;
	}
	struct keyed *order = arena_alloc(arena, names.count * sizeof *order);

	for (size_t i = 0; i < names.count; i++) {
		const struct qos *qos = policy_qos(facts->policy, names.items[i]);
		int64_t priority = qos ? amount_parse(native_get(qos->native, "Priority")) : 0;

		order[i] = (struct keyed){-max64(priority, 0), names.items[i]};
	}
	sort_by_key(order, names.count);
	for (size_t i = 0; i < names.count; i++) {
		words_add_unique(&sorted, arena, order[i].item);
	}
	return sorted;
}

struct job_assoc slurm_job_assoc(const struct facts *facts, const struct queue *queue,
				 const char *account, const char *qos)
{
	const struct policy *policy = facts->policy;
	struct job_assoc assoc = {
		.facts = facts, .queue = queue, .account = account, .asked_qos = qos};

	if (!policy) {
		return assoc;
	}
	const char *queue_name = queue ? queue->name : NULL;

	assoc.assoc = policy_assoc(policy, text_or(account, policy->default_account), queue_name);
	if (!assoc.assoc && facts->settings && !facts->settings->enforces_accounts) {
		assoc.assoc = policy_assoc(policy, policy->default_account, queue_name);
	}
	assoc.account =
		assoc.assoc ? assoc.assoc->account : text_or(account, policy->default_account);
	assoc.qos = policy_qos(policy, text_or(qos, default_qos(assoc.assoc)));
	assoc.queue_qos = queue ? policy_qos(policy, queue->qos) : NULL;
	return assoc;
}

/* For a job with no QOS, the limits are tested at submission (_acct_policy_validate). */
bool slurm_denies_on_limit(const struct job_assoc *assoc)
{
	return (assoc->assoc && !assoc->qos && !assoc->queue_qos) ||
	       slurm_qos_has(assoc->qos, "DenyOnLimit") ||
	       slurm_qos_has(assoc->queue_qos, "DenyOnLimit");
}

bool slurm_grants_qos(const struct job_assoc *assoc)
{
	return !assoc->assoc ||
	       !slurm_setting_has(assoc->facts, "AccountingStorageEnforce", "qos") ||
	       (assoc->qos && words_contain_nocase(assoc->assoc->qos_names, assoc->qos->name));
}

/* From 23.02 a partition's lists cover the accounts below those that they name. */
static bool names_account(const struct job_assoc *assoc, struct words names)
{
	const struct policy *policy = assoc->facts->policy;
	const char *name = assoc->account;

	for (int depth = 0; name && depth < MAX_ACCOUNT_DEPTH; depth++) {
		if (words_contain_nocase(names, name)) {
			return true;
		}
		const struct account *account = policy_account(policy, name);

		name = account && slurm_does(assoc->facts, ACCOUNT_LISTS_COVER_CHILDREN)
			       ? account->parent
			       : NULL;
	}
	return false;
}

bool slurm_admits_account(const struct job_assoc *assoc)
{
	const struct access_list *list = &assoc->queue->accounts;

	if (list->allow.count) {
		return names_account(assoc, list->allow);
	}
	return !list->deny.count || !names_account(assoc, list->deny);
}

bool slurm_admits_qos(const struct job_assoc *assoc)
{
	const struct access_list *list = &assoc->queue->qos_names;

	if (list->allow.count) {
		return assoc->qos && words_contain_nocase(list->allow, assoc->qos->name);
	}
	return !assoc->qos || !words_contain_nocase(list->deny, assoc->qos->name);
}

enum access slurm_admits_user(const struct facts *facts, const struct queue *queue)
{
	const struct user *user = facts->user;

	if (user->uid == 0) {
		return ACCESS_OPEN;
	}
	if (queue->users.allow.count && !words_contain(queue->users.allow, user->name)) {
		return ACCESS_CLOSED;
	}
	for (size_t i = 0; i < user->groups.count; i++) {
		if (words_contain(queue->groups.allow, user->groups.items[i])) {
			return ACCESS_OPEN;
		}
	}
	if (!queue->groups.allow.count) {
		return ACCESS_OPEN;
	}
	return user->groups.count ? ACCESS_CLOSED : ACCESS_UNKNOWN;
}

int64_t slurm_tier(const struct queue *queue)
{
	return amount_parse(native_get(queue->native, "PriorityTier"));
}

static bool outranked_on_its_nodes(const struct facts *facts, const struct queue *queue)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct map sharing = {0}; /* the partitions that have a node of QUEUE */

	for (size_t k = 0; facts->inventory && k < facts->inventory->kind_count; k++) {
		struct words names = facts->inventory->kinds[k]->queues;
		bool is_shared = words_contain(names, queue->name);

		for (size_t i = 0; is_shared && i < names.count; i++) {
			map_add(&sharing, &arena, names.items[i]);
		}
	}
	for (size_t i = 0; facts->queues && i < facts->queues->count; i++) {
		const struct queue *other = &facts->queues->items[i];

		if (map_find(&sharing, other->name) && slurm_tier(other) > slurm_tier(queue)) {
			return true;
		}
	}
	return false;
}

static enum preemption qos_preemption(const struct job_assoc *assoc)
{
	const struct policy *policy = assoc->facts->policy;
	const char *usual = slurm_setting(assoc->facts, "PreemptMode");

	if (!assoc->qos) {
		return PREEMPT_NEVER;
	}
	const char *own = native_get(assoc->qos->native, "PreemptMode");
	/* With PreemptMode=WITHIN, jobs of one QOS preempt each other
	 * (preempt_p_preemptable, 26.05). */
	bool exposed = slurm_list_has(own, "within") || slurm_list_has(usual, "within");

	for (size_t i = 0; i < policy->qos_count && !exposed; i++) {
		exposed = words_contain_nocase(policy->qos[i].preempts, assoc->qos->name);
	}
	return exposed ? slurm_preempt_mode(!own || slurm_list_has(own, "cluster") ? usual : own)
		       : PREEMPT_NEVER;
}

enum preemption slurm_preemption(const struct job_assoc *assoc)
{
	const char *type = slurm_setting(assoc->facts, "PreemptType");

	if (facts_published(assoc->facts)) {
		return assoc->queue->preemption;
	}
	if (text_contains_nocase(type, "qos")) {
		return qos_preemption(assoc);
	}
	return text_contains_nocase(type, "partition_prio") &&
			       outranked_on_its_nodes(assoc->facts, assoc->queue)
		       ? assoc->queue->preemption
		       : PREEMPT_NEVER;
}

static void add_account_qos(struct queue_access *out, const struct job_assoc *assoc,
			    bool is_default, struct arena *arena)
{
	const char *qos = assoc->qos ? assoc->qos->name : NULL;

	/* The entries of one account are together, except the default one, which is first. */
	for (size_t i = out->account_qos_count; i-- > 0;) {
		if (!text_equal(out->account_qos[i].account, assoc->account)) {
			if (i > 1) {
				i = 1;
			}
		} else if (text_equal(out->account_qos[i].qos, qos)) {
			return;
		}
	}
	if ((assoc->assoc || !assoc->facts->settings->enforces_accounts) &&
	    slurm_grants_qos(assoc) && slurm_admits_account(assoc) && slurm_admits_qos(assoc) &&
	    !slurm_qos_has(assoc->qos, "RequiresReservation") &&
	    !slurm_qos_is_for_partition(assoc->facts, assoc->qos)) {
		*ARENA_PUSH(arena, out->account_qos, out->account_qos_count) = (struct account_qos){
			assoc->account, qos, is_default,
			!qos || text_equal_nocase(qos, default_qos(assoc->assoc))};
	}
}

__attribute__((nonnull)) static void add_all_account_qos(struct queue_access *out,
							 const struct facts *facts,
							 const struct queue *queue,
							 struct arena *arena)
{
	struct words accounts = policy_my_accounts(facts->policy, arena);
	struct job_assoc plain = slurm_job_assoc(facts, queue, NULL, NULL);

	add_account_qos(out, &plain, true, arena);
	for (size_t i = 0; i < accounts.count; i++) {
		struct job_assoc assoc = slurm_job_assoc(facts, queue, accounts.items[i], NULL);
		const struct assoc *user_assoc = assoc.assoc;

		if (!text_equal_nocase(assoc.account, accounts.items[i]) ||
		    !slurm_admits_account(&assoc)) {
			continue;
		}
		add_account_qos(out, &assoc, false, arena);
		for (size_t q = 0; user_assoc && q < user_assoc->qos_names.count; q++) {
			assoc.asked_qos = user_assoc->qos_names.items[q];
			assoc.qos = policy_qos(facts->policy, assoc.asked_qos);
			add_account_qos(out, &assoc, false, arena);
		}
	}
}

static const char *why_no_account_qos(const struct facts *facts, const struct queue *queue,
				      struct arena *arena)
{
	if (!facts->policy->assoc_count && facts->settings->enforces_accounts) {
		return "you have no account here";
	}
	if (queue->accounts.allow.count) {
		return arena_printf(arena, "only for account %s",
				    words_phrase(arena, queue->accounts.allow, "or"));
	}
	if (queue->qos_names.allow.count) {
		return arena_printf(arena, "only for QOS %s",
				    words_phrase(arena, queue->qos_names.allow, "or"));
	}
	return "not open to your accounts";
}

static const char *what_it_needs(const struct facts *facts, const struct account_qos *account_qos,
				 struct arena *arena)
{
	bool needs_account = !text_equal(account_qos->account, facts->policy->default_account);
	bool needs_qos = !account_qos->has_default_qos;

	if (needs_account && needs_qos) {
		return arena_printf(arena, "needs account %s and QOS %s", account_qos->account,
				    text_or(account_qos->qos, "?"));
	}
	return arena_printf(arena, "needs %s %s", needs_account ? "account" : "QOS",
			    text_or(needs_account ? account_qos->account : account_qos->qos, "?"));
}

static const char *why_closed(const struct facts *facts, const struct queue *queue,
			      struct arena *arena)
{
	if (!queue->accepts_jobs) {
		return "accepts no new jobs";
	}
	if (slurm_admits_user(facts, queue) == ACCESS_OPEN) {
		return text_equal(native_get(queue->native, "ReqResv"), "YES")
			       ? "only within a reservation"
			       : NULL;
	}
	if (queue->users.allow.count) {
		return "only for administrators";
	}
	return arena_printf(arena, "only for group %s",
			    words_phrase(arena, queue->groups.allow, "or"));
}

/* A queue is open to all unless the site says whom it is for, and then nobody can be asked. */
static struct queue_access published_access(const struct facts *facts, const struct queue *queue,
					    struct arena *arena)
{
	bool restricted = queue->users.allow.count || queue->groups.allow.count ||
			  queue->accounts.allow.count || queue->qos_names.allow.count;
	struct queue_access out = {
		.access = restricted ? ACCESS_UNKNOWN : ACCESS_OPEN,
		.why = restricted ? "not open to everyone" : NULL,
		.whole_nodes = queue->whole_nodes,
		.preemption = queue->preemption,
	};

	*ARENA_PUSH(arena, out.account_qos, out.account_qos_count) =
		(struct account_qos){NULL, NULL, true, true};
	out.max_wall_s = tres_limits_get(slurm_limits(facts, queue, out.account_qos, arena),
					 SCOPE_JOB, RESOURCE_WALL);
	if (out.max_wall_s.kind != LIMIT_SET) {
		out.max_wall_s = queue->max_wall_s;
	}
	return out;
}

struct queue_access slurm_queue_access(const struct facts *facts, const struct queue *queue,
				       struct arena *arena)
{
	if (facts_published(facts)) {
		return published_access(facts, queue, arena);
	}
	struct job_assoc assoc = slurm_job_assoc(facts, queue, NULL, NULL);
	struct queue_access out = {
		.why = why_closed(facts, queue, arena),
		.max_wall_s = queue->max_wall_s,
		.whole_nodes = queue->whole_nodes ||
			       text_contains_nocase(slurm_setting(facts, "SelectType"), "linear"),
		.preemption = slurm_preemption(&assoc),
	};

	if (out.why) {
		bool unsure = slurm_admits_user(facts, queue) == ACCESS_UNKNOWN;

		out.access = unsure && queue->accepts_jobs ? ACCESS_UNKNOWN : ACCESS_CLOSED;
		return out;
	}
	if (!facts->policy || !facts->settings) {
		out.why = "your accounts and limits could not be read";
		out.max_wall_s = (struct limit){0};
		return out;
	}
	add_all_account_qos(&out, facts, queue, arena);
	if (!out.account_qos_count) {
		out.access = ACCESS_CLOSED;
		out.why = why_no_account_qos(facts, queue, arena);
		return out;
	}
	assoc = slurm_job_assoc(facts, queue, out.account_qos->account, out.account_qos->qos);
	out.access = ACCESS_OPEN;
	out.why = out.account_qos->is_default ? NULL : what_it_needs(facts, out.account_qos, arena);
	out.preemption = slurm_preemption(&assoc);
	out.max_wall_s = tres_limits_get(slurm_limits(facts, queue, out.account_qos, arena),
					 SCOPE_JOB, RESOURCE_WALL);
	return out;
}
