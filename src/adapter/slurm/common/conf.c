#include "adapter/slurm/common/conf.h"

#include "adapter/slurm/common/values.h"
#include "base/text.h"

#include <string.h>

const char *slurm_setting(const struct facts *facts, const char *key)
{
	return facts->settings ? slurm_text(native_get(facts->settings->native, key)) : NULL;
}

bool slurm_setting_has(const struct facts *facts, const char *key, const char *word)
{
	return slurm_list_has(slurm_setting(facts, key), word);
}

bool slurm_has_blocks(const struct facts *facts)
{
	return text_contains_nocase(slurm_setting(facts, "TopologyPlugin"), "block");
}

bool slurm_since(const struct facts *facts, int release)
{
	const char *at = facts->settings ? facts->settings->version : NULL;

	if (!at) {
		return true; /* a newer release takes more, so less is wrongly refused */
	}
	int64_t year = amount_scan(&at);

	at += *at == '.';
	return amount_add(amount_multiply(year, 100), amount_scan(&at)) >= release;
}

int64_t slurm_parameter(const char *list, const char *key)
{
	const char *at = list ? strstr(list, key) : NULL;

	if (!at) {
		return UNKNOWN;
	}
	at += strlen(key);
	return amount_scan(&at);
}

int64_t slurm_job_default(const struct facts *facts, const struct queue *partition, const char *key)
{
	int64_t value = slurm_parameter(native_get(partition->native, "JobDefaults"), key);

	if (!known(value)) {
		value = slurm_parameter(slurm_setting(facts, "JobDefaults"), key);
	}
	return max64(value, 0);
}

const char *slurm_select_parameters(const struct facts *facts, const struct queue *partition)
{
	const char *own = native_get(partition->native, "SelectTypeParameters");

	return text_contains_nocase(own, "CR_") ? own
						: slurm_setting(facts, "SelectTypeParameters");
}

bool slurm_allocates_cores(const struct facts *facts, const struct queue *partition)
{
	const char *parameters = slurm_select_parameters(facts, partition);

	return slurm_list_has(parameters, "CR_CORE") ||
	       slurm_list_has(parameters, "CR_CORE_MEMORY");
}

bool slurm_allocates_memory(const struct facts *facts, const struct queue *partition)
{
	return text_contains_nocase(slurm_select_parameters(facts, partition), "MEMORY");
}

struct billing_weights slurm_billing_weights(const struct facts *facts,
					     const struct queue *partition)
{
	bool adds_gres = slurm_setting_has(facts, "PriorityFlags", "MAX_TRES_GRES");

	return (struct billing_weights){
		partition->weights, partition->weight_count,
		adds_gres || slurm_setting_has(facts, "PriorityFlags", "MAX_TRES"), adds_gres};
}

struct memory slurm_default_memory(const struct facts *facts, const struct queue *partition)
{
	return partition->default_memory.per || !facts->settings ? partition->default_memory
								 : facts->settings->default_memory;
}

struct memory slurm_max_memory(const struct facts *facts, const struct queue *partition)
{
	return partition->max_memory.per || !facts->settings ? partition->max_memory
							     : facts->settings->max_memory;
}
