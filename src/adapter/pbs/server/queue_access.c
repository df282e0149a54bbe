/* Who may use a queue. */
#include "adapter/pbs/common/values.h"
#include "adapter/pbs/server/queue_test.h"
#include "base/text.h"
#include "check/published.h"

#include <string.h>

/* A list that is switched on admits only those whom it names, unless it has a lone "+". */
static bool list_admits(const char *list, const char *name, struct arena *arena)
{
	struct words entries = words_split(arena, list, ", ");

	for (size_t i = 0; i < entries.count; i++) {
		const char *entry = entries.items[i];
		const char *rest = text_after(entry + strspn(entry, "+-"), name);

		if (rest && (!*rest || *rest == '@')) {
			return *entry != '-';
		}
	}
	return words_contain(entries, "+");
}

const char *pbs_setting(const struct facts *facts, const struct queue *queue, const char *key)
{
	return text_or(native_get(queue->native, key),
		       facts->settings ? native_get(facts->settings->native, key) : NULL);
}

/* ATTRIBUTES are a queue's or the server's. */
static bool user_is_denied(struct native attributes, const struct facts *facts, struct arena *arena)
{
	return pbs_true(native_get(attributes, "acl_user_enable")) &&
	       !list_admits(native_get(attributes, "acl_users"), facts->user->name, arena);
}

/* Torque looks only at the group that the job runs under, which is the first by default. */
static struct admission admit_group(enum pbs_dialect dialect, const struct facts *facts,
				    const struct queue *queue, const char *named,
				    struct arena *arena)
{
	const char *list = native_get(queue->native, "acl_groups");
	struct words own = facts->user->groups;
	bool any =
		dialect == DIALECT_PRO || pbs_true(pbs_setting(facts, queue, "acl_group_sloppy"));
	const char *needs =
		arena_printf(arena, "for group %s", words_phrase(arena, queue->groups.allow, "or"));

	if (!pbs_true(native_get(queue->native, "acl_group_enable"))) {
		return (struct admission){.access = ACCESS_OPEN};
	}
	if (!own.count) {
		return (struct admission){ACCESS_UNKNOWN, needs, NULL};
	}
	for (size_t i = 0; i < own.count; i++) {
		const char *group = own.items[i], *used = text_or(named, own.items[0]);

		if (!list_admits(list, group, arena)) {
			continue;
		}
		if (any || list_admits(list, used, arena)) {
			return (struct admission){.access = ACCESS_OPEN};
		}
		return (struct admission){
			ACCESS_OPEN, arena_printf(arena, "with -W group_list=%s", group), group};
	}
	return (struct admission){ACCESS_CLOSED, needs, NULL};
}

struct admission pbs_admission(enum pbs_dialect dialect, const struct facts *facts,
			       const struct queue *queue, const char *group, bool routed,
			       struct arena *arena)
{
	if (facts_published(facts)) {
		return (struct admission){ACCESS_UNKNOWN, queue->access, NULL};
	}
	if (!queue->accepts_jobs) {
		return (struct admission){ACCESS_CLOSED, "disabled", NULL};
	}
	if (!routed && pbs_true(native_get(queue->native, "from_route_only"))) {
		return (struct admission){ACCESS_CLOSED, "reached only through a routing queue",
					  NULL};
	}
	if (facts->settings && user_is_denied(facts->settings->native, facts, arena)) {
		return (struct admission){ACCESS_CLOSED,
					  "only for users on the server's access list", NULL};
	}
	struct admission by_group = admit_group(dialect, facts, queue, group, arena);
	bool denied = user_is_denied(queue->native, facts, arena);
	bool either = pbs_true(pbs_setting(facts, queue, "acl_logic_or")) &&
		      pbs_true(native_get(queue->native, "acl_user_enable")) &&
		      pbs_true(native_get(queue->native, "acl_group_enable"));

	if (either) {
		return denied ? by_group : (struct admission){.access = ACCESS_OPEN};
	}
	return denied ? (struct admission){ACCESS_CLOSED, "for listed users", NULL} : by_group;
}

/* A routing queue lets a job run as long as its most generous destination does. */
static struct limit longest_wall(enum pbs_dialect dialect, const struct facts *facts,
				 const struct queue *queue, struct arena *arena)
{
	struct limit longest = {0};

	for (size_t i = 0; i < queue->moves_to.count; i++) {
		const struct queue *next = queue_find(facts->queues, queue->moves_to.items[i]);

		if (next && longest.kind != LIMIT_NONE &&
		    pbs_admission(dialect, facts, next, NULL, true, arena).access !=
			    ACCESS_CLOSED &&
		    (next->max_wall_s.kind != LIMIT_SET ||
		     next->max_wall_s.value > longest.value)) {
			longest = next->max_wall_s;
		}
	}
	return queue->moves_to.count ? limit_tighter(longest, queue->max_wall_s)
				     : queue->max_wall_s;
}

/* Whether the user's jobs can come to QUEUE from a routing queue that is open to them. */
static bool is_routed_to(enum pbs_dialect dialect, const struct facts *facts,
			 const struct queue *queue, struct arena *arena)
{
	struct words reached = {0}; /* the queues that lead to it */

	words_add(&reached, arena, queue->name);
	for (size_t i = 0; facts->queues && i < reached.count; i++) {
		const struct queue *next = queue_find(facts->queues, reached.items[i]);

		if (!next || pbs_admission(dialect, facts, next, NULL, true, arena).access ==
				     ACCESS_CLOSED) {
			continue;
		}
		if (i && pbs_admission(dialect, facts, next, NULL, false, arena).access !=
				 ACCESS_CLOSED) {
			return true;
		}
		for (size_t k = 0; k < facts->queues->count; k++) {
			if (words_contain(facts->queues->items[k].moves_to, next->name)) {
				words_add_unique(&reached, arena, facts->queues->items[k].name);
			}
		}
	}
	return false;
}

struct queue_access pbs_queue_access(enum pbs_dialect dialect, const struct facts *facts,
				     const struct queue *queue, struct arena *arena)
{
	struct admission admission = pbs_admission(dialect, facts, queue, NULL, false, arena);
	struct queue_access access = {
		.access = admission.access,
		.why = admission.why,
		.by_route = admission.access == ACCESS_CLOSED &&
			    is_routed_to(dialect, facts, queue, arena),
		.max_wall_s = longest_wall(dialect, facts, queue, arena),
		.whole_nodes = queue->whole_nodes,
		.preemption = queue->preemption,
	};

	if (access.access != ACCESS_CLOSED) {
		*ARENA_PUSH(arena, access.account_qos, access.account_qos_count) =
			(struct account_qos){.is_default = true, .has_default_qos = true};
	}
	if (!access.why && !queue->starts_jobs) {
		access.why = pbs_is_reservation(queue->name, queue->native)
				     ? "a reservation, not yet begun"
				     : "stopped: jobs wait";
	} else if (!access.why && queue->moves_to.count) {
		access.why = arena_printf(arena, "routes to %s",
					  words_phrase(arena, queue->moves_to, "or"));
	}
	return access;
}
