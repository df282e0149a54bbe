#include "model/queue.h"

#include "base/text.h"

const struct queue *queue_find(const struct queue_list *queues, const char *name)
{
	for (size_t i = 0; queues && i < queues->count; i++) {
		const struct queue *queue = &queues->items[i];

		if (name ? text_equal(queue->name, name) : queue->is_default) {
			return queue;
		}
	}
	return NULL;
}

const char *preemption_name(enum preemption preemption)
{
	static const char *const names[] = {"never", "cancel", "requeue", "suspend"};

	return names[preemption];
}
