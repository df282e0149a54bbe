#include "adapter/slurm/ctld/relative_qos.h"

#include "adapter/slurm/common/values.h"
#include "adapter/slurm/ctld/licenses.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* Only one partition may have it (_calc_part_tres). */
static const struct queue *partition_of(const struct queue_list *queues, const struct qos *qos)
{
	return queues ? FIND_WITH(text_equal_nocase, queues->items, queues->count, qos, qos->name)
		      : NULL;
}

bool slurm_qos_is_for_partition(const struct facts *facts, const struct qos *qos)
{
	return slurm_qos_has(qos, "Relative") && partition_of(facts->queues, qos);
}

static int64_t gres_named(const struct gres *gres, size_t count, const char *resource)
{
	int64_t total = 0;

	for (size_t i = 0; i < count; i++) {
		const char *rest = text_after(resource, gres[i].name);

		if (rest && (!*rest || (*rest == ':' && text_equal(rest + 1, gres[i].type)))) {
			total = amount_add(total, gres[i].count);
		}
	}
	return total;
}

static int64_t on_one_node(const struct node_kind *kind, const char *resource)
{
	if (text_equal(resource, RESOURCE_NODE)) {
		return 1;
	}
	if (text_equal(resource, RESOURCE_CPU)) {
		return kind->cpus;
	}
	if (text_equal(resource, RESOURCE_MEMORY)) {
		return kind->mem_bytes;
	}
	const char *gres = text_or(text_after(resource, "gres/"), resource);

	if (text_equal(resource, RESOURCE_BILLING) || strchr(gres, '/')) {
		return UNKNOWN;
	}
	return amount_add(gres_named(kind->gpus, kind->gpu_count, gres),
			  gres_named(kind->gres, kind->gres_count, gres));
}

/* Of PARTITION, or with NULL of the cluster. Nodes that are down count too. */
static int64_t total_of(const struct facts *facts, const struct queue *partition,
			const char *resource)
{
	const char *license = text_after(resource, "license/");
	const char *stated = partition ? native_get(partition->native, "TRES") : NULL;
	const struct inventory *inventory = facts->inventory;
	int64_t total = 0;

	if (license) {
		return strchr(license, '@') ? UNKNOWN : slurm_license_total(facts, license);
	}
	/* The partition's own figure for memory is rounded. */
	if (stated && (!inventory || !text_equal(resource, RESOURCE_MEMORY)) &&
	    known(slurm_tres_find(stated, resource))) {
		return slurm_tres_find(stated, resource);
	}
	if (!inventory || !facts->queues) {
		return UNKNOWN;
	}
	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (!partition || words_contain(kind->queues, partition->name)) {
			total = amount_add(total, amount_multiply(on_one_node(kind, resource),
								  (int64_t)kind->node_count));
		}
	}
	return total;
}

/* Slurm rounds down, memory in MiB (assoc_mgr_set_tres_cnt_array). */
struct tres_limit slurm_absolute_limit(const struct facts *facts, const struct qos *qos,
				       struct tres_limit tres, struct arena *arena)
{
	if (!slurm_qos_has(qos, "Relative") || text_equal(tres.resource, RESOURCE_WALL) ||
	    text_equal(tres.resource, RESOURCE_RUNNING) ||
	    text_equal(tres.resource, RESOURCE_QUEUED)) {
		return tres;
	}
	const struct queue *partition = partition_of(facts->queues, qos);
	int64_t unit = text_equal(tres.resource, RESOURCE_MEMORY) ? MIB : 1;
	int64_t percent = min64(tres.value / unit, 100);
	int64_t total = total_of(facts, partition, tres.resource);

	tres.value = known(total) ? amount_multiply(total / unit, percent) / 100 * unit : UNKNOWN;
	tres.source = arena_printf(arena, "%s (%" PRId64 "%% of the %s)", tres.source, percent,
				   partition ? "partition" : "cluster");
	return tres;
}
