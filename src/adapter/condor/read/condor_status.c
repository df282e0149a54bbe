/*
 * condor_status. A machine is the sum of its slots, without the dynamic ones, which are parts of
 * the others. Ads are kept whole, since a job may test any attribute.
 */
#include "adapter/condor/condor.h"
#include "adapter/condor/read/reply.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_GPUS = 256 };

struct slots_state {
	struct ad_stream stream;
	struct map texts, machines, slots, kinds;
};

/* A node whose slots are being read. It has its own kind until equal kinds are merged. */
struct machine_builder {
	struct node node;
	struct node_kind kind;
	struct machine machine;
	size_t gpus_used_count, spec_count;
};

static bool plan(struct query *query, struct command_spec *command)
{
	struct slots_state *state = query->state;

	state->stream.shared = &state->texts;
	return condor_plan_ads(query, command, "condor_status -constraint SlotType=!=\"Dynamic\"",
			       NULL);
}

/* The attribute that holds the ad of each of SLOT's GPUs. */
static struct words gpu_attributes(const struct ad *slot, struct arena *arena)
{
	struct words ids = words_split(arena, ad_text(slot, "AssignedGPUs", arena), ", ");

	for (size_t i = 0; i < ids.count; i++) {
		char *name = arena_printf(arena, "GPUs_%s", ids.items[i]);

		for (char *c = name; *c; c++) {
			if (!isalnum((unsigned char)*c)) {
				*c = '_';
			}
		}
		ids.items[i] = name;
	}
	return ids;
}

struct ads condor_slot_gpus(const struct ad *slot, struct arena *arena)
{
	struct value list = ad_value(slot, "AvailableGPUs", arena);
	struct ads gpus = {0};

	for (size_t i = 0; list.type == VALUE_LIST && i < list.count; i++) {
		if (list.items[i].type == VALUE_AD) {
			*ARENA_PUSH(arena, gpus.items, gpus.count) = list.items[i].scope->ad;
		}
	}
	return gpus;
}

static bool is_false(const struct expr *expr)
{
	return expr && expr->kind == EXPR_LITERAL && !value_is_true(expr->value);
}

static struct ad as_if_idle(const struct ad *slot, struct arena *arena, struct arena *scratch)
{
	struct words resources = words_split(
		scratch,
		text_or(ad_text(slot, "MachineResources", scratch), "Cpus Memory Disk GPUs"), ", ");
	struct words gpus = gpu_attributes(slot, scratch);
	struct ad idle = {.base = slot};

	for (size_t i = 0; ad_is_true(slot, "PartitionableSlot", scratch) && i < resources.count;
	     i++) {
		const struct expr *total =
			ad_find(slot, arena_printf(scratch, "TotalSlot%s", resources.items[i]));

		if (total) {
			ad_set(&idle, arena_strdup(arena, resources.items[i]), total, arena);
		}
	}
	if (gpus.count && ad_find(slot, "AvailableGPUs")) {
		ad_set(&idle, "AvailableGPUs",
		       expr_read(arena_printf(arena, "{%s}", words_join(scratch, gpus, ",")),
				 SYNTAX_JSON, arena),
		       arena);
	}
	/* A slot that drains, or is claimed, may refuse all for now. */
	if (!text_equal(ad_text(slot, "State", scratch), "Unclaimed") &&
	    is_false(ad_find(slot, "Requirements"))) {
		ad_set(&idle, "Requirements",
		       expr_read(ad_find(slot, "WithinResourceLimits")
					 ? "START && WithinResourceLimits"
					 : "START ?: true",
				 SYNTAX_JSON, arena),
		       arena);
	}
	if (text_equal(ad_text(slot, "State", scratch), "Drained") &&
	    is_false(ad_find(slot, "Start"))) {
		ad_set_value(&idle, "Start", value_unknown("the policy of a drained machine"),
			     arena);
	}
	return idle;
}

/* "a100" for "NVIDIA A100-SXM4-40GB", and "gtx1060" for "NVIDIA GeForce GTX 1060 6GB". */
static const char *gpu_type(const char *model, struct arena *arena)
{
	struct words words = words_split(arena, model, " -");

	for (size_t i = 0; i < words.count; i++) {
		if (strpbrk(words.items[i], "0123456789")) {
			bool is_bare = i > 0 && isdigit((unsigned char)*words.items[i]) &&
				       strlen(words.items[i - 1]) > 2;

			return arena_lower(arena, arena_printf(arena, "%s%s",
							       is_bare ? words.items[i - 1] : "",
							       words.items[i]));
		}
	}
	return words.count ? words.items[words.count - 1] : NULL;
}

/* From the GPU's own ad, or else from the slot's, under the flat names old and new. */
static struct value gpu_fact(const struct ad *slot, const struct ad *gpu, const char *name,
			     struct arena *arena)
{
	struct value value = gpu ? ad_value(gpu, name, arena)
				 : ad_value(slot, arena_printf(arena, "GPUs_%s", name), arena);

	return value.type != VALUE_UNDEFINED
		       ? value
		       : ad_value(slot, arena_printf(arena, "CUDA%s", name), arena);
}

static const char *as_label(struct value value, struct arena *arena)
{
	if (value_is_number(value)) {
		return arena_printf(arena, "%.1f", value_number(value));
	}
	return value.type == VALUE_STRING ? value.text : NULL;
}

static void add_gpu(struct query *query, struct machine_builder *to, const struct ad *slot,
		    const struct ad *gpu, bool is_used)
{
	struct arena *arena = &query->snapshot->arena, *scratch = &query->scratch;
	struct node_kind *kind = &to->kind;
	struct gpu_spec spec = {
		as_label(gpu_fact(slot, gpu, "DeviceName", scratch), arena),
		as_label(gpu_fact(slot, gpu, "Capability", scratch), arena),
		as_label(gpu_fact(slot, gpu, "DriverVersion", scratch), arena),
		amount_multiply(value_amount(gpu_fact(slot, gpu, "GlobalMemoryMb", scratch)), MIB),
	};
	size_t at = 0;

	while (at < kind->gpu_count && !text_equal(kind->gpu_specs[at].model, spec.model)) {
		at++;
	}
	if (at == kind->gpu_count) {
		*ARENA_PUSH(arena, kind->gpus, kind->gpu_count) =
			(struct gres){RESOURCE_GPU, gpu_type(spec.model, arena), 0};
		*ARENA_PUSH(arena, kind->gpu_specs, to->spec_count) = spec;
		ARENA_PUSH(arena, to->node.gpus_used, to->gpus_used_count);
	}
	kind->gpus[at].count++;
	to->node.gpus_used[at] += is_used;
}

static void add_gpus(struct query *query, struct machine_builder *to, const struct slot *slot,
		     bool is_taken)
{
	struct arena *scratch = &query->scratch;
	struct ads all = condor_slot_gpus(&slot->idle, scratch);
	struct ads spare = condor_slot_gpus(slot->now, scratch);
	int64_t total = min64(ad_amount(&slot->idle, "GPUs", scratch), MAX_GPUS);

	for (int64_t i = 0; i < total; i++) {
		const struct ad *gpu = (size_t)i < all.count ? all.items[i] : NULL;
		bool is_free = !gpu && i < ad_amount(slot->now, "GPUs", scratch);

		for (size_t j = 0; j < spare.count; j++) {
			is_free = is_free || spare.items[j] == gpu;
		}
		add_gpu(query, to, slot->now, gpu, is_taken || !is_free);
	}
}

/* Adds the slot's share of the attribute NAME to *TOTAL, and what is taken of that to *USED. */
static void add_share(const struct slot *slot, const char *name, int64_t unit, bool is_taken,
		      int64_t *total, int64_t *used, struct arena *scratch)
{
	int64_t all = amount_multiply(ad_amount(&slot->idle, name, scratch), unit);
	int64_t left = is_taken ? 0 : amount_multiply(ad_amount(slot->now, name, scratch), unit);

	*total = amount_add(*total, all);
	*used = amount_add(*used, amount_subtract(all, left));
}

static void add_slot(struct query *query, struct machine_builder *to, const struct ad *ad)
{
	static const char *const tags[] = {"Arch", "OpSysAndVer", "Microarch"};
	struct arena *arena = &query->snapshot->arena, *scratch = &query->scratch;
	const char *state = ad_text(ad, "State", scratch);
	bool drains = text_equal(state, "Drained") || ad_is_true(ad, "Draining", scratch);
	bool is_kept = text_equal(state, "Owner"), is_unclaimed = text_equal(state, "Unclaimed");
	/* What is left of a partitionable slot tells its use, whatever its state. */
	bool is_taken = !is_unclaimed && !is_kept && !text_equal(state, "Drained") &&
			!ad_is_true(ad, "PartitionableSlot", scratch);
	struct slot *slot = ARENA_PUSH(arena, to->machine.slots, to->machine.slot_count);
	int64_t disk_used = 0;

	*slot = (struct slot){ad, as_if_idle(ad, arena, scratch), is_unclaimed};
	if (ad_is_true(ad, "BackfillSlot", scratch)) { /* the same hardware over again */
		return;
	}
	add_share(slot, "Cpus", 1, is_taken, &to->kind.cpus, &to->node.cpus_used, scratch);
	add_share(slot, "Memory", MIB, is_taken, &to->kind.mem_bytes, &to->node.mem_used_bytes,
		  scratch);
	add_share(slot, "Disk", KIB, is_taken, &to->kind.disk_bytes, &disk_used, scratch);
	add_gpus(query, to, slot, is_taken);
	for (size_t i = 0; i < COUNT_OF(tags); i++) {
		if (ad_text(ad, tags[i], scratch)) {
			words_add_unique(&to->kind.features, arena, ad_text(ad, tags[i], arena));
		}
	}
	if (drains || !to->node.native_state || (to->node.state == NODE_RESERVED && !is_kept)) {
		to->node.native_state = state;
		to->node.reason = drains ? ad_text(ad, "DrainReason", arena) : NULL;
		to->node.state = state ? NODE_IDLE : NODE_UNKNOWN;
		if (drains || is_kept) {
			to->node.state = drains ? NODE_DRAINING : NODE_RESERVED;
		}
	}
	/* That is the whole machine's, of which the pool may have only a part. */
	to->kind.cores = ad_amount(ad, "DetectedCpus", scratch) == to->kind.cpus
				 ? ad_amount(ad, "DetectedPhysicalCpus", scratch)
				 : UNKNOWN;
}

static bool record(struct query *query, char *text)
{
	struct slots_state *state = query->state;
	struct arena *arena = &query->snapshot->arena, *scratch = &query->scratch;
	struct inventory *inventory = &query->snapshot->inventory;
	const struct ad *ad;
	bool is_valid = condor_read_ad(query, text, arena, &ad);
	const char *machine = ad ? ad_text(ad, "Machine", arena) : NULL,
		   *name = ad ? ad_text(ad, "Name", arena) : NULL;

	if (!machine || !name) {
		return is_valid && !ad;
	}
	if (ad_is_true(ad, "DynamicSlot", scratch) || !map_add(&state->slots, scratch, name)) {
		return true;
	}

	struct map_entry *entry = map_enter(&state->machines, scratch, machine);
	struct machine_builder *builder = entry->value;

	if (!builder) {
		entry->value = builder = arena_alloc(arena, sizeof *builder);
		builder->node = (struct node){.name = machine, .own = &builder->machine};
		builder->kind.cores = builder->kind.sockets = builder->kind.threads_per_core =
			UNKNOWN;
		*ARENA_PUSH(arena, inventory->nodes, inventory->node_count) = &builder->node;
	}
	add_slot(query, builder, ad);
	return true;
}

static const char *kind_key(const struct node_kind *kind, struct arena *arena)
{
	struct buf key = {0};

	buf_printf(&key, "%" PRId64 " %" PRId64 " %" PRId64 " %s", kind->cpus, kind->cores,
		   kind->mem_bytes, words_join(arena, kind->features, " "));
	for (size_t i = 0; i < kind->gpu_count; i++) {
		buf_printf(&key, " %" PRId64 " %s %s", kind->gpus[i].count,
			   text_or(kind->gpu_specs[i].model, ""),
			   text_or(kind->gpu_specs[i].driver, ""));
	}
	return buf_finish(&key, arena);
}

static int compare_nodes(const void *left, const void *right)
{
	return text_compare_natural((*(struct node *const *)left)->name,
				    (*(struct node *const *)right)->name);
}

static enum outcome finish(struct query *query, const struct command_end *end, struct error *err)
{
	struct slots_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	struct inventory *inventory = &query->snapshot->inventory;

	ARENA_SORT(inventory->nodes, inventory->node_count, compare_nodes);
	for (size_t i = 0; i < inventory->node_count; i++) {
		struct node *node = inventory->nodes[i];
		struct node_kind *own =
			&((struct machine_builder *)map_find(&state->machines, node->name))->kind;
		struct map_entry *entry =
			map_enter(&state->kinds, &query->scratch, kind_key(own, &query->scratch));

		if (!entry->value) {
			own->index = inventory->kind_count;
			entry->value = *ARENA_PUSH(arena, inventory->kinds, inventory->kind_count) =
				own;
		}
		struct node_kind *kind = entry->value;

		/* It differs as disks fill. */
		kind->disk_bytes = min64(kind->disk_bytes, own->disk_bytes);
		node->kind = kind;
		*ARENA_PUSH(arena, kind->nodes, kind->node_count) = node;
		if (node->state == NODE_IDLE && !known(node->cpus_used)) {
			node->state = NODE_UNKNOWN;
		} else if (node->state == NODE_IDLE && node->cpus_used) {
			node->state = node->cpus_used >= kind->cpus ? NODE_FULL : NODE_MIXED;
		}
	}
	return condor_finish_ads(query, end, err);
}

static const struct stage stages[] = {{"slots", plan, record, finish}};

const struct reader condor_slots_reader = {
	.stages = stages, .stage_count = 1, .state_size = sizeof(struct slots_state)};
