#include "model/filter_rules.h"

const char *filter_rules_unknown_queue(const struct filter_rules *rules,
				       const struct queue_list *queues)
{
	for (size_t i = 0; rules && queues && i < rules->count; i++) {
		struct words names = rules->items[i].when.queues;

		for (size_t n = 0; n < names.count; n++) {
			if (!queue_find(queues, names.items[n])) {
				return names.items[n];
			}
		}
	}
	return NULL;
}

bool filter_rules_are_complete(const struct filter_rules *rules, const struct queue_list *queues)
{
	return rules && rules->are_complete && !filter_rules_unknown_queue(rules, queues);
}
