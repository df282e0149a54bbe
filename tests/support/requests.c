#include "tests/support/requests.h"

#include "base/text.h"
#include "tests/support/test.h"

#include <inttypes.h>

const char *any_of(uint64_t *seed, const char *choices)
{
	struct words words = words_split(&test_arena, choices, "|");
	uint64_t index = test_random(seed, words.count + 1);

	return index < words.count ? words.items[index] : NULL;
}

const char *request_outline(struct request request)
{
	const char *const texts[] = {
		request.name,	       request.queue,	  request.account,
		request.qos,	       request.features,  request.array,
		request.output,	       request.container, request.inputs,
		request.body,	       request.gpus.type, request.gpu_needs.capability,
		request.gpu_needs.cuda};
	const int64_t amounts[] = {
		request.nodes,	       request.tasks,	    request.tasks_per_node,
		request.cpus_per_task, request.memory.per,  request.memory.bytes,
		request.disk_bytes,    request.gpus.count,  request.gpu_needs.mem_bytes,
		request.wall_s,	       request.whole_nodes, request.requeue};
	struct buf out = {0};

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		buf_printf(&out, "%s|", text_or(texts[i], ""));
	}
	for (size_t i = 0; i < COUNT_OF(amounts); i++) {
		buf_printf(&out, "%" PRId64 "|", amounts[i]);
	}
	return buf_finish(&out, &test_arena);
}
