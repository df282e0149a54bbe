/* scontrol show node: a fifteenth of the CPU that sinfo takes to say the same. */
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/read/records.h"
#include "adapter/slurm/slurm.h"
#include "base/buf.h"
#include "base/map.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* Nodes that agree in all of these are of one kind. */
static const char *const kind_keys[] = {
	"CPUTot",	"CPUEfctv", "Sockets", "CoresPerSocket",    "ThreadsPerCore", "RealMemory",
	"MemSpecLimit", "TmpDisk",  "Gres",    "AvailableFeatures", "Partitions",     "Weight",
};

/* The first that a node's state holds wins. */
static const struct {
	const char *sign;
	enum node_state state;
} state_signs[] = {
	{"+DOWN", NODE_DOWN},
	{"+FAIL", NODE_DOWN},
	{"+ERROR", NODE_DOWN},
	{"+FUTURE", NODE_DOWN},
	{"+INVAL", NODE_DOWN},
	{"+REBOOT_ISSUED", NODE_DOWN},
	{"+DRAIN", NODE_DRAINING},
	{"+MAINT", NODE_RESERVED},
	{"+RESERVED", NODE_RESERVED},
	{"+BLOCKED", NODE_RESERVED},	/* by a job with --exclusive=topo */
	{"+POWERING_UP", NODE_UNKNOWN}, /* see read_state */
	{"+IDLE~", NODE_ASLEEP},
	{"+POWERED_DOWN", NODE_ASLEEP},
	{"+POWERING_DOWN", NODE_ASLEEP},
	{"+NOT_RESPONDING", NODE_DOWN},
	{"*", NODE_DOWN},
};

struct scontrol_node_state {
	struct map kinds, states;
};

static bool plan(struct query *query, struct command_spec *command)
{
	return slurm_plan(query, command, "scontrol --all --details --oneliner show node");
}

static void add_gres(struct node_kind *kind, struct arena *arena, const struct slurm_gres *gres)
{
	bool is_gpu = strcmp(gres->name, RESOURCE_GPU) == 0;
	struct gres **list = is_gpu ? &kind->gpus : &kind->gres;
	size_t *count = is_gpu ? &kind->gpu_count : &kind->gres_count;
	const char *type = slurm_text(gres->type);

	for (size_t i = 0; i < *count; i++) { /* a type is listed again for each socket */
		struct gres *resource = &(*list)[i];

		if (text_equal(resource->name, gres->name) && text_equal(resource->type, type)) {
			resource->count = amount_add(resource->count, gres->count);
			return;
		}
	}
	if (gres->count > 0) {
		*ARENA_PUSH(arena, *list, *count) = (struct gres){
			arena_strdup(arena, gres->name), arena_strdup(arena, type), gres->count};
	}
}

static int64_t number(struct native pairs, const char *key)
{
	return amount_parse(native_get(pairs, key));
}

/* From 23.11 GresUsed shows what each GPU has, as in "shard:1(1/8,0/8)". 0 if it does not. */
static int64_t max_shards_per_gpu(struct native pairs)
{
	const char *cursor = native_get(pairs, "GresUsed");
	int64_t max = 0;

	for (struct slurm_gres gres; slurm_next_gres(&cursor, &gres);) {
		const char *at = text_equal(gres.name, "shard") ? gres.detail : NULL;

		while (at && *(at += strcspn(at, "/)")) == '/') {
			at++;
			max = max64(max, amount_scan(&at));
		}
	}
	return max;
}

static struct node_kind *new_kind(struct snapshot *snapshot, struct native pairs)
{
	struct arena *arena = &snapshot->arena;
	struct inventory *inventory = &snapshot->inventory;
	struct node_kind *kind = arena_alloc(arena, sizeof *kind);
	const char *cursor = native_get(pairs, "Gres");

	kind->index = inventory->kind_count;
	kind->cpus = number(pairs, known(number(pairs, "CPUEfctv")) ? "CPUEfctv" : "CPUTot");
	kind->sockets = number(pairs, "Sockets");
	kind->cores = amount_multiply(kind->sockets, number(pairs, "CoresPerSocket"));
	kind->threads_per_core = number(pairs, "ThreadsPerCore");
	kind->mem_bytes = amount_multiply(number(pairs, "RealMemory"), MIB);
	kind->reserved_mem_bytes = amount_multiply(max64(number(pairs, "MemSpecLimit"), 0), MIB);
	kind->disk_bytes = amount_multiply(number(pairs, "TmpDisk"), MIB);
	kind->features =
		words_split(arena, slurm_text(native_get(pairs, "AvailableFeatures")), ",");
	kind->queues = words_split(arena, slurm_text(native_get(pairs, "Partitions")), ",");
	for (struct slurm_gres gres; slurm_next_gres(&cursor, &gres);) {
		add_gres(kind, arena, &gres);
	}
	for (size_t i = 0; i < COUNT_OF(kind_keys); i++) {
		native_add(&kind->native, arena, kind_keys[i], native_get(pairs, kind_keys[i]));
	}
	if (max_shards_per_gpu(pairs)) {
		native_add(&kind->native, arena, "ShardsPerGPU",
			   label_printf("%" PRId64, max_shards_per_gpu(pairs)).text);
	}
	if (native_get(pairs, "RestrictedCoresPerGPU")) {
		native_add(&kind->native, arena, "RestrictedCoresPerGPU",
			   native_get(pairs, "RestrictedCoresPerGPU"));
	}
	*ARENA_PUSH(arena, inventory->kinds, inventory->kind_count) = kind;
	return kind;
}

static struct node_kind *find_kind(struct query *query, struct native pairs)
{
	struct scontrol_node_state *state = query->state;
	SCOPED(buf_fini) struct buf key = {0};

	for (size_t i = 0; i < COUNT_OF(kind_keys); i++) {
		buf_add(&key, text_or(native_get(pairs, kind_keys[i]), ""));
		buf_add_char(&key, ' ');
	}
	if (strstr(text_or(native_get(pairs, "Gres"), ""), "shard")) {
		buf_printf(&key, "%" PRId64, max_shards_per_gpu(pairs));
	}
	struct map_entry *entry = map_enter(&state->kinds, &query->scratch, buf_text(&key));

	if (!entry->value) {
		entry->value = new_kind(query->snapshot, pairs);
	}
	return entry->value;
}

static enum node_state read_state(const char *flags)
{
	for (size_t i = 0; i < COUNT_OF(state_signs); i++) {
		if (!strstr(flags, state_signs[i].sign)) {
			continue;
		}
		if (state_signs[i].state == NODE_UNKNOWN) {
			break; /* a booting node is silent, but not down */
		}
		return state_signs[i].state;
	}
	if (text_after(flags, "+ALLOC")) {
		return NODE_FULL;
	}
	if (text_after(flags, "+MIX")) {
		return NODE_MIXED;
	}
	return text_after(flags, "+IDLE") ? NODE_IDLE : NODE_UNKNOWN;
}

static void set_state(struct query *query, struct node *node, const char *text)
{
	struct scontrol_node_state *state = query->state;
	struct map_entry *entry = map_enter(&state->states, &query->scratch, text);
	const struct node *like = entry->value;

	if (like) {
		node->state = like->state;
		node->native_state = like->native_state;
	} else {
		node->state = read_state(arena_printf(&query->scratch, "+%s", text));
		node->native_state = arena_strdup(&query->snapshot->arena, text);
		entry->value = node;
	}
}

/* 22.05 tells only which GPUs have given out shares, as "shard:1(IDX:0)". NULL for another form. */
static const char *shared_indexes(const struct slurm_gres *gres)
{
	return gres->detail ? text_after(gres->detail, "IDX:") : NULL;
}

static bool shares_gpus(const struct slurm_gres *gres)
{
	return text_equal(gres->name, "shard") || text_equal(gres->name, "mps");
}

/* A GPU that has given out a share, as in "shard:1(1/4,0/4)", cannot be allocated whole. */
static int64_t count_shared_gpus(const struct slurm_gres *gres)
{
	const char *detail = gres->detail;
	int64_t count = 0;

	if (shared_indexes(gres)) {
		return slurm_count_ids(shared_indexes(gres));
	}
	while (detail && *detail && *detail != ')') {
		count += amount_scan(&detail) > 0 && *detail == '/';
		detail += strcspn(detail, ",)");
		detail += *detail == ',';
	}
	return count;
}

static int64_t gpus_in_gres(const struct node_kind *kind, const struct gres *gpu, const char *text)
{
	int64_t used = 0;

	for (struct slurm_gres gres; slurm_next_gres(&text, &gres);) {
		int64_t count = shares_gpus(&gres) ? count_shared_gpus(&gres) : 0;

		if (text_equal(gres.name, RESOURCE_GPU)) {
			count = gres.count;
		}
		if (kind->gpu_count == 1 || text_equal(gpu->type, slurm_text(gres.type))) {
			used = amount_add(used, count);
		} else if (count && !*gres.type && kind_gpus(kind, NULL) != gpu->count &&
			   gpu->type) {
			return UNKNOWN; /* a GPU is in use, but of an unknown type */
		}
	}
	return used;
}

static int64_t gpus_in_tres(const struct node *node, const struct gres *gpu, const char *text)
{
	for (struct slurm_tres tres; slurm_next_tres(&text, &tres);) {
		bool only_type =
			node->kind->gpu_count == 1 && text_equal(tres.resource, RESOURCE_GPU);

		if (only_type ||
		    (gpu->type &&
		     text_equal(text_after(tres.resource, RESOURCE_GPU ":"), gpu->type))) {
			return slurm_tres_amount(tres.resource, tres.value);
		}
	}
	return node->cpus_used == 0 ? 0 : UNKNOWN;
}

/* GresUsed gives a type to some GRES for which Gres has none, such as shards. */
static int64_t count_gres_used(const struct gres *resource, const char *text)
{
	int64_t used = 0;

	for (struct slurm_gres gres; slurm_next_gres(&text, &gres);) {
		if (text_equal(gres.name, resource->name) &&
		    (!resource->type || !slurm_text(gres.type) ||
		     text_equal(gres.type, resource->type))) {
			bool is_unknown = gres.count && shares_gpus(&gres) && shared_indexes(&gres);

			used = amount_add(used, is_unknown ? UNKNOWN : gres.count);
		}
	}
	return used;
}

static void read_use(struct node *node, struct arena *arena, struct native pairs)
{
	const struct node_kind *kind = node->kind;
	const char *gres_used = slurm_text(native_get(pairs, "GresUsed"));

	node->cpus_used = number(pairs, "CPUAlloc");
	node->mem_used_bytes = amount_multiply(number(pairs, "AllocMem"), MIB);
	node->gpus_used = arena_alloc(arena, kind->gpu_count * sizeof *node->gpus_used);
	for (size_t i = 0; i < kind->gpu_count; i++) {
		node->gpus_used[i] = gres_used ? gpus_in_gres(kind, &kind->gpus[i], gres_used)
					       : gpus_in_tres(node, &kind->gpus[i],
							      native_get(pairs, "AllocTRES"));
	}
	node->gres_used = arena_alloc(arena, kind->gres_count * sizeof *node->gres_used);
	for (size_t i = 0; i < kind->gres_count; i++) {
		node->gres_used[i] = gres_used || node->cpus_used == 0
					     ? count_gres_used(&kind->gres[i], gres_used)
					     : UNKNOWN;
	}
}

bool slurm_take_node(struct query *query, struct native pairs)
{
	struct arena *arena = &query->snapshot->arena;
	struct inventory *inventory = &query->snapshot->inventory;
	const char *name = native_get(pairs, "NodeName"), *state = native_get(pairs, "State");

	if (!slurm_text(name) || !state || number(pairs, "CPUTot") < 1 ||
	    !known(number(pairs, "RealMemory"))) {
		return false;
	}
	struct node_kind *kind = find_kind(query, pairs);
	struct node *node = arena_alloc(arena, sizeof *node);

	node->name = arena_strdup(arena, name);
	node->kind = kind;
	node->reason = arena_strdup(arena, slurm_text(native_get(pairs, "Reason")));
	set_state(query, node, state);
	read_use(node, arena, pairs);
	*ARENA_PUSH(arena, kind->nodes, kind->node_count) = node;
	*ARENA_PUSH(arena, inventory->nodes, inventory->node_count) = node;
	return true;
}

static bool record(struct query *query, char *text)
{
	struct native_pair storage[SLURM_MAX_FIELDS];

	return text_after(text, "No nodes in the system") ||
	       slurm_take_node(query, slurm_split_pairs(text, storage));
}

static const struct stage stages[] = {{"nodes", plan, record, slurm_finish_nonempty}};

const struct reader slurm_nodes_reader = {stages, COUNT_OF(stages),
					  sizeof(struct scontrol_node_state), false};
