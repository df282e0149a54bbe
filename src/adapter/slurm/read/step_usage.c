#include "adapter/slurm/read/step_usage.h"

#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/common/values.h"
#include "base/hostlist.h"
#include "base/text.h"

#include <string.h>

enum { MAX_EXPANDED_NODES = 1024 };

int64_t step_cpu_ms(const char *text)
{
	struct label whole = label_printf("%.*s", (int)strcspn(text, ".,"), text);
	const char *rest = text + strlen(whole.text);

	return amount_add(amount_multiply(slurm_seconds(whole.text), 1000),
			  *rest == '.' ? amount_scan(&(const char *){rest + 1}) : 0);
}

struct step_usage step_usage_read(const char *text)
{
	struct step_usage usage = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};

	for (struct slurm_tres tres; slurm_next_tres(&text, &tres);) {
		/* Unlike a request for memory, a measure of it without a unit is in bytes. */
		int64_t amount = slurm_tres_amount("bytes", tres.value);

		if (text_equal(tres.resource, RESOURCE_CPU)) {
			usage.cpu_ms = step_cpu_ms(tres.value);
		} else if (text_equal(tres.resource, RESOURCE_MEMORY)) {
			usage.mem_bytes = amount;
		} else if (text_equal(tres.resource, "gres/gpuutil")) {
			usage.gpu_percent = amount;
		} else if (text_equal(tres.resource, "gres/gpumem")) {
			usage.gpu_mem_bytes = amount;
		}
	}
	return usage;
}

/*
 * NVML gives 0 for a MIG slice (_get_gpuutil). From 23.02 to 24.05.0, Slurm kept the figure of a
 * node's last GPU alone (gpu_p_usage_read).
 */
bool step_gpus_are_measured(const struct facts *facts, const struct job *job)
{
	bool keeps_last =
		facts->settings && slurm_since(facts, 2302) &&
		(!slurm_since(facts, 2405) || text_equal(facts->settings->version, "24.05.0"));

	return job->gpus > 0 && !gpu_is_slice(job->gpu_type) && !keeps_last;
}

static void enter_names(struct step_nodes *measured, const char *nodes, struct arena *arena)
{
	struct words names = hostlist_expand(arena, nodes);

	for (size_t i = 0; i < names.count; i++) {
		map_add(&measured->names, arena, names.items[i]);
	}
}

/*
 * What a job starts on its other nodes by ssh is in no step, unless pam_slurm_adopt puts it in the
 * extern one. That step is on every node in any case, so it counts only if it did some work.
 */
void step_nodes_add(struct step_nodes *measured, const struct job *job, const char *id,
		    const char *nodes, int64_t cpu_ms, struct arena *arena)
{
	if (strstr(id, ".extern") && cpu_ms <= amount_multiply(job->elapsed_s, 100)) {
		return;
	}
	int64_t count = max64(hostlist_count(nodes), 1);

	measured->count = max64(measured->count, count);
	if (measured->count >= job->node_count || count > MAX_EXPANDED_NODES ||
	    !known(hostlist_count(nodes))) {
		return;
	}
	if (!measured->first.text[0] && !measured->names.count &&
	    strlen(nodes) < sizeof measured->first.text) {
		measured->first = label_printf("%s", nodes);
		return;
	}
	if (!measured->names.count && measured->first.text[0]) {
		enter_names(measured, measured->first.text, arena);
	}
	enter_names(measured, nodes, arena);
	measured->count = max64(measured->count, (int64_t)measured->names.count);
}
