#include "cli/json.h"
#include "cli/output.h"

static json_t *queue_json(const void *context, size_t index)
{
	const struct queue_rows *rows = context;
	const struct queue_row *row = &rows->items[index];
	const struct queue_access *effective = &row->effective;
	struct availability cpus = row->group.cpus, memory = row->group.mem_bytes;

	if (!row->nodes_known) {
		cpus = memory = (struct availability){UNKNOWN, UNKNOWN};
	}
	return object_of(
		"name", text_json(row->queue->name), "default",
		row->queue->default_unknown ? json_null() : json_boolean(row->queue->is_default),
		"native_state", text_json(row->queue->native_state), "open",
		effective->access == ACCESS_UNKNOWN
			? json_null()
			: json_boolean(effective->access == ACCESS_OPEN),
		"why", text_json(effective->why), "about", text_json(row->queue->about), "access",
		text_json(row->queue->access), "source", text_json(row->queue->source),
		"max_time_s", limit_json(effective->max_wall_s, amount_json), "queue_max_time_s",
		limit_json(row->queue->max_wall_s, amount_json), "whole_nodes",
		json_boolean(effective->whole_nodes), "preemption",
		text_json(preemption_name(effective->preemption)), "node_count",
		amount_json(row->nodes_known ? (int64_t)row->group.count : UNKNOWN), "cpus",
		amount_json(cpus.total), "cpus_free", amount_json(cpus.free), "mem_bytes",
		amount_json(memory.total), "mem_free_bytes", amount_json(memory.free), "gpus",
		row->nodes_known ? gpus_json(&row->group) : json_null());
}

static enum exit_code run(struct invocation *call)
{
	fetch_sources(call, WANT_RULES & ~WANT(SOURCE_USAGE));

	bool is_known = cluster_facts(call->cluster).queues != NULL;
	struct queue_rows rows =
		queues_choose(call->cluster, &(struct node_choice){0}, false, &call->arena);
	struct table table = queues_table(&rows);

	if (call->json) {
		json_print_list(call, "queues", is_known, rows.count, queue_json, &rows);
	} else if (rows.count) {
		print_table(&table);
	} else if (is_known) {
		output_line(stdout, TONE_PLAIN, "%s no %ss.",
			    cluster_mode(call->cluster) == CLUSTER_OFFLINE ? "The site publishes"
									   : "This cluster has",
			    rows.queue_word);
	}
	return print_source_errors(call, EXIT_OK);
}

const struct command queues_command = {
	.name = "queues",
	.alias = "partitions",
	.summary = "the partitions or queues open to you; also 'berth partitions'",
	.about = "Lists Slurm's partitions or PBS's queues; an HTCondor pool has none. 'berth "
		 "partitions' is the same command. TIME is the longest that your job may run "
		 "there, with your own limits applied.",
	.examples = "berth queues\twhere may I run, and for how long?\n"
		    "berth queues --json\tthe same for a script",
	.run = run,
};
