#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"

static const struct option_spec options[] = {
	{"feature", 'f', "FEATURE", "only nodes with this feature; may be repeated"},
	{"gpu", 'g', "TYPE", "only nodes with this type of GPU, or 'any'"},
	{"queue|partition", 'p', "NAME", "only the nodes of this queue"},
	{"free", 0, NULL, "only nodes with a CPU free, and with --gpu, such a GPU"},
	{"kinds", 0, NULL, "one row for each kind of node"},
	{0},
};

static void add_gpu_spec(json_t *gpus, const char *type, const struct gpu_spec *spec)
{
	for (size_t i = 0; i < json_array_size(gpus); i++) {
		json_t *gpu = json_array_get(gpus, i);

		if (text_equal(json_string_value(json_object_get(gpu, "type")), type)) {
			object_with(gpu, "model", text_json(spec->model), "capability",
				    text_json(spec->capability), "driver", text_json(spec->driver),
				    "mem_bytes", amount_json(spec->mem_bytes));
		}
	}
}

static json_t *node_json(const void *context, size_t index)
{
	const struct node *node = ((const struct node_group *)context)->nodes[index];
	const struct node_kind *kind = node->kind;
	SCOPED(arena_fini) struct arena arena = {0};
	struct node_group one = {0};

	node_group_add(&one, node, &arena);
	json_t *object = object_of(
		"name", text_json(node->name), "state", text_json(node_state_name(node->state)),
		"native_state", text_json(node->native_state), "reason", text_json(node->reason),
		"queues", words_json(kind->queues), "features", words_json(kind->features), "cores",
		amount_json(kind->cores), "cpus", amount_json(kind->cpus), "cpus_free",
		amount_json(one.cpus.free), "cpus_used", amount_json(node->cpus_used), "mem_bytes",
		amount_json(kind->mem_bytes), "mem_free_bytes", amount_json(one.mem_bytes.free),
		"gpus", gpus_json(&one), "sockets", amount_json(kind->sockets), "disk_bytes",
		amount_json(kind->disk_bytes), "processor", text_json(kind->processor), "about",
		text_json(kind->about), "source", text_json(kind->source));

	for (size_t i = 0; kind->gpu_specs && i < kind->gpu_count; i++) {
		add_gpu_spec(json_object_get(object, "gpus"), kind->gpus[i].type,
			     &kind->gpu_specs[i]);
	}
	return object;
}

/* A name that no node has is answered with no nodes, and a hint. */
static void hint_at_names(struct invocation *call, const struct inventory *inventory,
			  const struct node_choice *choice)
{
	struct node_group all =
		node_group_choose(inventory, &(struct node_choice){0}, &call->arena);
	struct words features = node_group_features(&all, &call->arena), types = {0}, queues = {0};

	for (size_t i = 0; i < choice->features.count; i++) {
		name_exists(call, "feature", choice->features.items[i], features);
	}
	for (size_t i = 0; i < all.gpu_count; i++) {
		words_add(&types, &call->arena, text_or(all.gpus[i].type, "any"));
	}
	if (!text_equal(choice->gpu, "any") && !words_contain_nocase(types, choice->gpu)) {
		name_exists(call, "GPU type", choice->gpu, types);
	}
	for (size_t i = 0; i < inventory->kind_count; i++) {
		words_merge(&queues, &call->arena, inventory->kinds[i]->queues);
	}
	name_exists(call, cluster_queue_word(call->cluster), choice->queue, queues);
}

static void print_nodes(struct invocation *call, const struct node_group *group)
{
	struct node_groups kinds = node_group_kinds(group, &call->arena);
	struct table table = option_value(call, "kinds")
				     ? kinds_table(&kinds)
				     : nodes_table(group, cluster_queue_word(call->cluster));

	if (group->count) {
		print_table(&table);
	} else {
		output_line(stdout, TONE_PLAIN, "No node matches.");
	}
}

static enum exit_code run(struct invocation *call)
{
	struct node_choice choice = {
		.queue = option_value(call, "queue"),
		.features = words_split(
			&call->arena, words_join(&call->arena, option_values(call, "feature"), ","),
			","),
		.gpu = option_value(call, "gpu"),
		.only_free = option_value(call, "free") != NULL,
	};

	fetch_sources(call, WANT(SOURCE_NODES));
	const struct inventory *inventory = cluster_facts(call->cluster).inventory;
	bool is_whole = cluster_mode(call->cluster) != CLUSTER_OFFLINE ||
			published_is_whole(&cluster_profile(call->cluster)->published);
	struct node_group group = node_group_choose(inventory, &choice, &call->arena);

	if (call->json) {
		json_out_begin(call);
		json_out_member("inventory_complete",
				inventory ? json_boolean(is_whole) : json_null());
		json_out_list("nodes", inventory != NULL, group.count, node_json, &group);
		json_out_end();
	} else if (inventory && (is_whole || inventory->node_count)) {
		print_nodes(call, &group);
	}
	if (!is_whole) {
		output_error("the site publishes %s of its nodes",
			     inventory && inventory->node_count ? "only some" : "no list");
	}
	if (inventory && inventory->node_count && !group.count) {
		hint_at_names(call, inventory, &choice);
	}
	return print_source_errors(call, EXIT_OK);
}

const struct command nodes_command = {
	.name = "nodes",
	.summary = "the nodes, and what is free on each",
	.about = "Lists the nodes, with CPUs, memory and GPUs as free/total. Nothing is free on a "
		 "node that takes no jobs.",
	.examples = "berth nodes --kinds\twhat hardware is there?\n"
		    "berth nodes --gpu a100 --free\twhere is an A100 free now?\n"
		    "berth nodes -f avx512 -f gpu\tnodes with both features",
	.options = options,
	.run = run,
};
