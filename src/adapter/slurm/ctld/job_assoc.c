#include "adapter/slurm/ctld/job_assoc.h"

#include "adapter/slurm/ctld/relative_qos.h"
#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/read/values.h"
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

static const char *default_qos(const struct assoc *member)
{
	if (member && member->default_qos) {
		return member->default_qos;
	}
	return member && member->qos_names.count == 1 ? member->qos_names.items[0] : "normal";
}

static int64_t qos_priority(const struct facts *facts, const char *name)
{
	const struct qos *qos = facts->policy ? policy_qos(facts->policy, name) : NULL;

	return qos ? max64(amount_parse(native_get(qos->native, "Priority")), 0) : 0;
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
		order[i] = (struct keyed){-qos_priority(facts, names.items[i]), names.items[i]};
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
	struct job_assoc terms = {
		.facts = facts, .queue = queue, .account = account, .asked_qos = qos};

	if (!policy) {
		return terms;
	}
	const char *queue_name = queue ? queue->name : NULL;

	terms.member = policy_assoc(policy, text_or(account, policy->default_account), queue_name);
	if (!terms.member && facts->settings && !facts->settings->enforces_accounts) {
		terms.member = policy_assoc(policy, policy->default_account, queue_name);
	}
	terms.account =
		terms.member ? terms.member->account : text_or(account, policy->default_account);
	terms.qos = policy_qos(policy, text_or(qos, default_qos(terms.member)));
	terms.queue_qos = queue && queue->qos ? policy_qos(policy, queue->qos) : NULL;
	return terms;
}

/* A job that has no QOS at all is held to its limits at once. */
bool slurm_denies_on_limit(const struct job_assoc *terms)
{
	return (terms->member && !terms->qos && !terms->queue_qos) ||
	       slurm_qos_has(terms->qos, "DenyOnLimit") ||
	       slurm_qos_has(terms->queue_qos, "DenyOnLimit");
}

bool slurm_grants_qos(const struct job_assoc *terms)
{
	return !terms->member ||
	       !slurm_setting_has(terms->facts, "AccountingStorageEnforce", "qos") ||
	       (terms->qos && words_contain_nocase(terms->member->qos_names, terms->qos->name));
}

/* From 23.02 a partition's lists cover the accounts below those that they name. */
static bool names_account(const struct job_assoc *terms, struct words names)
{
	const struct policy *policy = terms->facts->policy;
	const char *name = terms->account;

	for (int depth = 0; name && depth < DEEPEST_ACCOUNT; depth++) {
		if (words_contain_nocase(names, name)) {
			return true;
		}
		const struct account *account = policy ? policy_account(policy, name) : NULL;

		name = account && slurm_does(terms->facts, ACCOUNT_LISTS_COVER_CHILDREN)
			       ? account->parent
			       : NULL;
	}
	return false;
}

bool slurm_admits_account(const struct job_assoc *terms)
{
	const struct access_list *list = &terms->queue->accounts;

	if (list->allow.count) {
		return names_account(terms, list->allow);
	}
	return !list->deny.count || !names_account(terms, list->deny);
}

bool slurm_admits_qos(const struct job_assoc *terms)
{
	const struct access_list *list = &terms->queue->qos_names;

	if (list->allow.count) {
		return terms->qos && words_contain_nocase(list->allow, terms->qos->name);
	}
	return !terms->qos || !words_contain_nocase(list->deny, terms->qos->name);
}

enum access slurm_admits_viewer(const struct facts *facts, const struct queue *queue)
{
	const struct user *viewer = facts->viewer;

	if (viewer->uid == 0) {
		return ACCESS_OPEN;
	}
	if (queue->users.allow.count && !words_contain(queue->users.allow, viewer->name)) {
		return ACCESS_CLOSED;
	}
	for (size_t i = 0; i < viewer->groups.count; i++) {
		if (words_contain(queue->groups.allow, viewer->groups.items[i])) {
			return ACCESS_OPEN;
		}
	}
	if (!queue->groups.allow.count) {
		return ACCESS_OPEN;
	}
	return viewer->groups.count ? ACCESS_CLOSED : ACCESS_UNKNOWN;
}

int64_t slurm_tier(const struct queue *queue)
{
	return amount_parse(native_get(queue->native, "PriorityTier"));
}

static bool outranked_on_its_nodes(const struct facts *facts, const struct queue *queue)
{
	struct arena arena = {0};
	struct map sharing = {0}; /* the partitions that have a node of QUEUE */
	bool is_outranked = false;

	for (size_t k = 0; facts->inventory && k < facts->inventory->kind_count; k++) {
		struct words names = facts->inventory->kinds[k]->queues;

		for (size_t i = words_contain(names, queue->name) ? 0 : names.count;
		     i < names.count; i++) {
			map_enter(&sharing, &arena, names.items[i])->value = &sharing;
		}
	}
	for (size_t i = 0; facts->queues && i < facts->queues->count && !is_outranked; i++) {
		const struct queue *other = &facts->queues->items[i];

		is_outranked =
			map_find(&sharing, other->name) && slurm_tier(other) > slurm_tier(queue);
	}
	arena_fini(&arena);
	return is_outranked;
}

static enum preemption qos_preemption(const struct job_assoc *terms)
{
	const struct policy *policy = terms->facts->policy;
	const char *usual = slurm_setting(terms->facts, "PreemptMode");

	if (!terms->qos) {
		return PREEMPT_NEVER;
	}
	const char *own = native_get(terms->qos->native, "PreemptMode");
	/* With WITHIN, jobs of one QOS preempt each other (preempt_p_preemptable, 26.05). */
	bool exposed = slurm_list_has(own, "within") || slurm_list_has(usual, "within");

	for (size_t i = 0; i < policy->qos_count && !exposed; i++) {
		exposed = words_contain_nocase(policy->qos[i].preempts, terms->qos->name);
	}
	return exposed ? slurm_preempt_mode(!own || slurm_list_has(own, "cluster") ? usual : own)
		       : PREEMPT_NEVER;
}

enum preemption slurm_preemption(const struct job_assoc *terms)
{
	const char *type = slurm_setting(terms->facts, "PreemptType");

	if (facts_published(terms->facts)) {
		return terms->queue->preemption;
	}
	if (text_contains_nocase(type, "qos")) {
		return qos_preemption(terms);
	}
	return text_contains_nocase(type, "partition_prio") &&
			       outranked_on_its_nodes(terms->facts, terms->queue)
		       ? terms->queue->preemption
		       : PREEMPT_NEVER;
}

static void add_route(struct queue_access *out, const struct job_assoc *terms, bool is_default,
		      struct arena *arena)
{
	const char *qos = terms->qos ? terms->qos->name : NULL;

	/* The routes of one account stand together, but for the default one, which comes first. */
	for (size_t i = out->route_count; i-- > 0;) {
		if (!text_equal(out->routes[i].account, terms->account)) {
			i = i > 1 ? 1 : i;
		} else if (text_equal(out->routes[i].qos, qos)) {
			return;
		}
	}
	if ((terms->member || !terms->facts->settings->enforces_accounts) &&
	    slurm_grants_qos(terms) && slurm_admits_account(terms) && slurm_admits_qos(terms) &&
	    !slurm_qos_has(terms->qos, "RequiresReservation") &&
	    !slurm_qos_is_for_partition(terms->facts, terms->qos)) {
		*ARENA_PUSH(arena, out->routes, out->route_count) = (struct account_qos){
			terms->account, qos, is_default,
			!qos || text_equal_nocase(qos, default_qos(terms->member))};
	}
}

__attribute__((nonnull)) static void add_routes(struct queue_access *out, const struct facts *facts,
						const struct queue *queue, struct arena *arena)
{
	struct words accounts = policy_my_accounts(facts->policy, arena);
	struct job_assoc plain = slurm_job_assoc(facts, queue, NULL, NULL);

	add_route(out, &plain, true, arena);
	for (size_t i = 0; i < accounts.count; i++) {
		struct job_assoc terms = slurm_job_assoc(facts, queue, accounts.items[i], NULL);
		const struct assoc *member = terms.member;

		if (!text_equal_nocase(terms.account, accounts.items[i]) ||
		    !slurm_admits_account(&terms)) {
			continue;
		}
		add_route(out, &terms, false, arena);
		for (size_t q = 0; member && q < member->qos_names.count; q++) {
			terms.asked_qos = member->qos_names.items[q];
			terms.qos = policy_qos(facts->policy, terms.asked_qos);
			add_route(out, &terms, false, arena);
		}
	}
}

static const char *why_no_route(const struct facts *facts, const struct queue *queue,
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

static const char *way_in(const struct facts *facts, const struct account_qos *route,
			  struct arena *arena)
{
	bool needs_account = !text_equal(route->account, facts->policy->default_account);
	bool needs_qos = !route->has_default_qos;

	if (needs_account && needs_qos) {
		return arena_printf(arena, "needs account %s and QOS %s", route->account,
				    text_or(route->qos, "?"));
	}
	return arena_printf(arena, "needs %s %s", needs_account ? "account" : "QOS",
			    text_or(needs_account ? route->account : route->qos, "?"));
}

static const char *why_shut(const struct facts *facts, const struct queue *queue,
			    struct arena *arena)
{
	if (!queue->accepts_jobs) {
		return "takes no new jobs";
	}
	if (slurm_admits_viewer(facts, queue) == ACCESS_OPEN) {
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
static struct queue_access published_terms(const struct facts *facts, const struct queue *queue,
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

	*ARENA_PUSH(arena, out.routes, out.route_count) =
		(struct account_qos){NULL, NULL, true, true};
	out.max_wall_s = tres_limits_get(slurm_limits(facts, queue, out.routes, arena), SCOPE_JOB,
					 RESOURCE_WALL);
	out.max_wall_s = out.max_wall_s.kind == LIMIT_SET ? out.max_wall_s : queue->max_wall_s;
	return out;
}

struct queue_access slurm_queue_access(const struct facts *facts, const struct queue *queue,
				       struct arena *arena)
{
	if (facts_published(facts)) {
		return published_terms(facts, queue, arena);
	}
	struct job_assoc terms = slurm_job_assoc(facts, queue, NULL, NULL);
	struct queue_access out = {
		.why = why_shut(facts, queue, arena),
		.max_wall_s = queue->max_wall_s,
		.whole_nodes = queue->whole_nodes ||
			       text_contains_nocase(slurm_setting(facts, "SelectType"), "linear"),
		.preemption = slurm_preemption(&terms),
	};

	if (out.why) {
		bool unsure = slurm_admits_viewer(facts, queue) == ACCESS_UNKNOWN;

		out.access = unsure && queue->accepts_jobs ? ACCESS_UNKNOWN : ACCESS_CLOSED;
		return out;
	}
	if (!facts->policy || !facts->settings) {
		out.why = "your accounts and limits could not be read";
		out.max_wall_s = (struct limit){0};
		return out;
	}
	add_routes(&out, facts, queue, arena);
	if (!out.route_count) {
		out.access = ACCESS_CLOSED;
		out.why = why_no_route(facts, queue, arena);
		return out;
	}
	terms = slurm_job_assoc(facts, queue, out.routes->account, out.routes->qos);
	out.access = ACCESS_OPEN;
	out.why = out.routes->is_default ? NULL : way_in(facts, out.routes, arena);
	out.preemption = slurm_preemption(&terms);
	out.max_wall_s = tres_limits_get(slurm_limits(facts, queue, out.routes, arena), SCOPE_JOB,
					 RESOURCE_WALL);
	return out;
}
