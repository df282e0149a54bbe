#include "inventory/capacity.h"

#include "base/text.h"
#include "forecast/queue_outlook.h"
#include "forecast/start_words.h"

#include <ctype.h>

struct label availability_format(struct availability share, struct label (*format)(int64_t))
{
	return label_printf("%s/%s", format(share.free).text, format(share.total).text);
}

double availability_used(struct availability amount)
{
	return amount_fraction(amount_subtract(amount.total, amount.free), amount.total);
}

enum tone node_tone(enum node_state state)
{
	static const enum tone tones[NODE_STATE_COUNT] = {
		[NODE_UNKNOWN] = TONE_MUTED,	[NODE_IDLE] = TONE_GOOD,
		[NODE_ASLEEP] = TONE_MUTED,	[NODE_FULL] = TONE_MUTED,
		[NODE_RESERVED] = TONE_WARNING, [NODE_DRAINING] = TONE_WARNING,
		[NODE_DOWN] = TONE_BAD,
	};

	return tones[state];
}

/* Where the load is unknown, as offline, only the total is shown. */
static struct label format_available(const struct node_group *group, struct availability share,
				     struct label (*format)(int64_t))
{
	return node_group_load_is_known(group) ? availability_format(share, format)
					       : format(share.total);
}

const char *queues_title(const struct cluster *cluster, struct arena *arena)
{
	const char *word = cluster_queue_word(cluster);

	return arena_printf(arena, "%c%ss", toupper((unsigned char)*word), word + 1);
}

struct table table_with_queue_word(struct table table, const char *queue_word,
				   struct table_titles *titles)
{
	for (size_t i = 0; i < table.column_count; i++) {
		const char *plural = text_after(table.columns[i].title, "QUEUE");

		titles->columns[i] = table.columns[i];
		if (plural) {
			titles->queue = label_printf("%s%s", queue_word, plural);
			for (char *at = titles->queue.text; *at; at++) {
				*at = (char)toupper((unsigned char)*at);
			}
			titles->columns[i].title = titles->queue.text;
		}
	}
	table.columns = titles->columns;
	return table;
}

/* Where the load of GROUP is unknown, the titles also lose "FREE". */
static struct table fit_titles(struct table table, const struct node_group *group,
			       const char *queue_word, struct table_titles *titles)
{
	table = table_with_queue_word(table, queue_word, titles);
	for (size_t i = 0; group && !node_group_load_is_known(group) && i < table.column_count;
	     i++) {
		struct column *column = &titles->columns[i];

		column->title = text_or(text_after(column->title, "FREE "), column->title);
		column->optional = column->optional || column->gauge;
	}
	return table;
}

/* What sets a queue apart, as "default; whole nodes" or "closed: only for account biology". */
static void queue_describe(const struct queue_row *row, struct buf *out)
{
	const struct queue_access *effective = &row->effective;

	if (!row->queue) {
		return;
	}
	if (effective->access == ACCESS_CLOSED) {
		buf_printf(out, "closed: %s", text_or(effective->why, "not for you"));
		return;
	}
	buf_add_item(out, "; ", row->queue->is_default ? "default" : NULL);
	buf_add_item(out, "; ", effective->whole_nodes ? "whole nodes" : NULL);
	buf_add_item(out, "; ", effective->preemption != PREEMPT_NEVER ? "preemptible" : NULL);
	buf_add_item(out, "; ",
		     text_or(row->queue->access, effective->access == ACCESS_UNKNOWN
							 ? "access unknown"
							 : effective->why));
	buf_add_item(out, "; ", out->length ? NULL : "shared");
}

/* The columns that the three tables have in common are numbered alike in each. */
enum sum_column { SUM_NODES, SUM_CPUS, SUM_GAUGE, SUM_MEMORY, SUM_GPUS };

static void fill_sum(const struct node_group *group, enum sum_column column, struct cell *cell)
{
	if (column == SUM_NODES) {
		buf_add(&cell->text, format_count((int64_t)group->count).text);
	} else if (column == SUM_CPUS) {
		buf_add(&cell->text, format_available(group, group->cpus, format_count).text);
	} else if (column == SUM_GAUGE) {
		cell->fraction = availability_used(group->cpus);
		cell->tone = TONE_ACCENT;
	} else if (column == SUM_MEMORY) {
		buf_add(&cell->text, format_available(group, group->mem_bytes, format_bytes).text);
	} else {
		for (size_t i = 0; i < group->gpu_count; i++) {
			buf_printf(
				&cell->text, "%s%s %s", i ? ", " : "",
				text_or(group->gpus[i].type, "gpu"),
				format_available(group, group->gpus[i].share, format_count).text);
		}
	}
}

enum {
	QUEUE_NAME,
	QUEUE_TIME,
	QUEUE_SUM,
	QUEUE_WAITING = QUEUE_SUM + SUM_GPUS + 1,
	QUEUE_WAIT,
	QUEUE_PRICE,
	QUEUE_NOTES
};

static const struct column queue_columns[] = {
	{"QUEUE", .min_width = 14},
	{"TIME", .right = true, .optional = true},
	{"NODES", .right = true, .spare = 3},
	{"FREE CPUS", .right = true},
	{"USED", .spare = 4, .gauge = 8},
	{"FREE MEM", .right = true, .spare = 2},
	{"FREE GPUS", .min_width = 18, .wraps = true, .optional = true},
	{"WAITING", .right = true, .optional = true},
	{"WAIT", .right = true, .spare = 1, .optional = true},
	{"PRICE/H", .right = true, .spare = 1, .optional = true},
	{"NOTES", .min_width = 19, .wraps = true, .optional = true},
};

static void fill_outlook(const struct cluster *cluster, const struct queue_row *row, size_t column,
			 struct cell *cell)
{
	if (column == QUEUE_PRICE) {
		buf_add(&cell->text,
			row->queue ? queue_price(cluster, row->queue, &row->effective).brief : "");
		return;
	}
	struct queue_waits waits = queue_waits(cluster, row->queue ? row->queue->name : NULL);

	if (column == QUEUE_WAITING && known(waits.waiting)) {
		buf_add(&cell->text, format_count(waits.waiting).text);
	} else if (column == QUEUE_WAIT && known(waits.usual_s) && !waits.are_own) {
		buf_add(&cell->text, format_usual_wait(waits.usual_s).text);
	}
}

static void fill_queue(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct queue_rows *rows = context;
	const struct queue_row *row = &rows->items[index];

	if (column == QUEUE_NAME) {
		buf_add(&cell->text, row->queue ? row->queue->name : "all nodes");
		cell->tone = row->queue ? TONE_STRONG : TONE_MUTED;
	} else if (column == QUEUE_TIME) {
		buf_add(&cell->text,
			row->queue ? limit_format(row->effective.max_wall_s, format_duration).text
				   : "");
	} else if (column == QUEUE_NOTES) {
		queue_describe(row, &cell->text);
		cell->tone = TONE_MUTED;
	} else if (column >= QUEUE_WAITING) {
		if (rows->outlook_of) {
			fill_outlook(rows->outlook_of, row, column, cell);
		}
	} else if (row->nodes_known) {
		fill_sum(&row->group, (enum sum_column)(column - QUEUE_SUM), cell);
	} else if (column != QUEUE_SUM + SUM_GAUGE) {
		buf_add(&cell->text, "?");
	}
	if (row->effective.access == ACCESS_CLOSED) {
		cell->tone = TONE_MUTED;
	}
}

struct table queues_table(const struct queue_rows *rows)
{
	static struct table_titles titles;

	return fit_titles((struct table){queue_columns, COUNT_OF(queue_columns), rows->count,
					 fill_queue, rows},
			  rows->count ? &rows->items[0].group : NULL, rows->queue_word, &titles);
}

static void add_words(struct buf *out, struct words words)
{
	for (size_t i = 0; i < words.count; i++) {
		buf_printf(out, "%s%s", i ? "," : "", words.items[i]);
	}
}

enum { KIND_SHAPE, KIND_SUM, KIND_FEATURES = KIND_SUM + SUM_GPUS + 1 };

static const struct column kind_columns[] = {
	{.title = "EACH NODE HAS"},
	{"NODES", .right = true},
	{"FREE CPUS", .right = true},
	{"USED", .spare = 3, .gauge = 8},
	{"FREE MEM", .right = true, .spare = 2},
	{"FREE GPUS", .min_width = 18, .wraps = true, .optional = true},
	{"FEATURES", .min_width = 18, .wraps = true, .optional = true},
};

static void fill_kind(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct node_group *group = &((const struct node_groups *)context)->items[index];
	const struct node_kind *kind = group->nodes[0]->kind;

	if (column == KIND_SHAPE && !known(kind->cpus) && !known(kind->mem_bytes)) {
		buf_add(&cell->text, "not published");
		cell->tone = TONE_MUTED;
	} else if (column == KIND_SHAPE) {
		buf_printf(&cell->text, "%s %s, %s", format_count(kind->cpus).text,
			   node_group_cpu_word(group), format_bytes(kind->mem_bytes).text);
	} else if (column == KIND_FEATURES) {
		add_words(&cell->text, kind->features);
		cell->tone = TONE_MUTED;
	} else {
		fill_sum(group, (enum sum_column)(column - KIND_SUM), cell);
	}
}

struct table kinds_table(const struct node_groups *kinds)
{
	static struct table_titles titles;

	return fit_titles((struct table){kind_columns, COUNT_OF(kind_columns), kinds->count,
					 fill_kind, kinds},
			  kinds->count ? kinds->items : NULL, "", &titles);
}

enum {
	NODE_NAME,
	NODE_STATE,
	NODE_CPUS,
	NODE_QUEUES = NODE_CPUS + SUM_GPUS,
	NODE_FEATURES,
	NODE_REASON
};

static const struct column node_columns[] = {
	{"NODE", .min_width = 16},
	{.title = "STATE"},
	{"FREE CPUS", .right = true},
	{"USED", .spare = 5, .gauge = 8},
	{"FREE MEM", .right = true},
	{"FREE GPUS", .min_width = 18, .wraps = true, .optional = true},
	{"QUEUES", .min_width = 12, .spare = 4, .optional = true},
	{"FEATURES", .min_width = 12, .spare = 2, .optional = true},
	{"REASON", .min_width = 12, .spare = 3, .optional = true},
};

static void fill_node(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct node *node = ((const struct node_group *)context)->nodes[index];
	struct arena arena = {0};
	struct node_group one = {0};

	if (column == NODE_NAME) {
		buf_add(&cell->text, text_or(node->name, "?"));
	} else if (column == NODE_STATE) {
		buf_add(&cell->text, node_state_name(node->state));
		cell->tone = node_tone(node->state);
	} else if (column == NODE_REASON) {
		buf_add(&cell->text, text_or(node->reason, ""));
	} else if (column >= NODE_QUEUES) {
		add_words(&cell->text,
			  column == NODE_QUEUES ? node->kind->queues : node->kind->features);
		cell->tone = TONE_MUTED;
	} else {
		node_group_add(&one, node, &arena);
		fill_sum(&one, (enum sum_column)(column - NODE_CPUS + SUM_CPUS), cell);
		arena_fini(&arena);
	}
}

struct table nodes_table(const struct node_group *group, const char *queue_word)
{
	static struct table_titles titles;

	return fit_titles((struct table){node_columns, COUNT_OF(node_columns), group->count,
					 fill_node, group},
			  group, queue_word, &titles);
}
