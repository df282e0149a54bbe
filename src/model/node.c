#include "model/node.h"

#include "base/hostlist.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

const char *node_state_name(enum node_state state)
{
	static const char *const names[NODE_STATE_COUNT] = {
		[NODE_UNKNOWN] = "unknown",   [NODE_IDLE] = "idle",
		[NODE_MIXED] = "mixed",	      [NODE_FULL] = "full",
		[NODE_ASLEEP] = "asleep",     [NODE_RESERVED] = "reserved",
		[NODE_DRAINING] = "draining", [NODE_DOWN] = "down",
	};

	return names[state];
}

bool node_takes_jobs(const struct node *node)
{
	return node->state == NODE_IDLE || node->state == NODE_MIXED || node->state == NODE_FULL ||
	       node->state == NODE_ASLEEP;
}

static int64_t free_amount(const struct node *node, int64_t total, int64_t used)
{
	int64_t left = amount_subtract(total, used);

	if (node->state == NODE_UNKNOWN) {
		return UNKNOWN;
	}
	if (!node_takes_jobs(node)) {
		return 0;
	}
	return known(left) ? max64(left, 0) : UNKNOWN;
}

int64_t node_free_cpus(const struct node *node)
{
	return free_amount(node, node->kind->cpus, node->cpus_used);
}

int64_t node_free_mem_bytes(const struct node *node)
{
	return free_amount(node, kind_usable_bytes(node->kind), node->mem_used_bytes);
}

int64_t node_free_gpus(const struct node *node, size_t gpu_index)
{
	return free_amount(node, node->kind->gpus[gpu_index].count, node->gpus_used[gpu_index]);
}

int64_t node_free_gres(const struct node *node, size_t gres_index)
{
	return free_amount(node, node->kind->gres[gres_index].count,
			   node->gres_used ? node->gres_used[gres_index] : 0);
}

double node_load(const struct node *node)
{
	int64_t gpus_used = 0;

	for (size_t i = 0; i < node->kind->gpu_count; i++) {
		gpus_used = amount_add(gpus_used, node->gpus_used[i]);
	}
	double cpus = amount_fraction(node->cpus_used, node->kind->cpus);
	double memory = amount_fraction(node->mem_used_bytes, node->kind->mem_bytes);
	double gpus = amount_fraction(gpus_used, kind_gpus(node->kind, NULL));
	double load = memory > cpus ? memory : cpus;

	return gpus > load ? gpus : load;
}

int64_t kind_usable_bytes(const struct node_kind *kind)
{
	return amount_subtract(kind->mem_bytes, kind->reserved_mem_bytes);
}

int64_t kind_gpus(const struct node_kind *kind, const char *type)
{
	int64_t count = 0;

	for (size_t i = 0; i < kind->gpu_count; i++) {
		if (!type || text_equal(kind->gpus[i].type, type)) {
			count = amount_add(count, kind->gpus[i].count);
		}
	}
	return count;
}

bool gpu_is_slice(const char *type)
{
	for (const char *at = text_or(type, ""); *at; at++) {
		if (isdigit((unsigned char)at[0]) && at[1] == 'g' && at[2] && strchr("._", at[2]) &&
		    isdigit((unsigned char)at[3])) {
			return true;
		}
	}
	return text_contains_nocase(type, "mig");
}

bool node_is_among(const char *hosts, const struct node *node)
{
	return hosts && node->name && hostlist_contains(hosts, node->name);
}
