#include "inventory/limits.h"

#include "base/text.h"
#include "inventory/capacity.h"

#include <stdlib.h>

static struct limit_row *enter_row(struct limit_rows *rows, const struct tres_limit *limit,
				   int64_t in_use, struct arena *arena)
{
	for (size_t i = 0; i < rows->count; i++) {
		struct limit_row *row = &rows->items[i];

		if (row->limit.scope == limit->scope && row->limit.value == limit->value &&
		    text_equal(row->limit.resource, limit->resource) &&
		    text_equal(row->limit.source, limit->source)) {
			row->in_use = max64(row->in_use, in_use);
			return row;
		}
	}
	struct limit_row *row = ARENA_PUSH(arena, rows->items, rows->count);

	*row = (struct limit_row){
		.limit = *limit, .subject = tres_limit_subject(arena, limit), .in_use = in_use};
	return row;
}

static void add_limits(struct limit_rows *rows, const struct rules *rules,
		       const struct facts *facts, const struct queue *queue,
		       const struct account_qos *account_qos, struct arena *arena)
{
	struct tres_limits limits = rules->limits(facts, queue, account_qos, arena);

	for (size_t i = 0; i < limits.count; i++) {
		const struct tres_limit *limit = &limits.items[i];
		struct limit_row *row = enter_row(
			rows, limit, rules->in_use(facts, queue, account_qos, limit), arena);

		words_add_unique(&row->queues, arena, queue->name);
	}
}

static int compare_rows(const void *left, const void *right)
{
	const struct tres_limit *a = &((const struct limit_row *)left)->limit;
	const struct tres_limit *b = &((const struct limit_row *)right)->limit;
	int order = text_compare_natural(a->source, b->source);

	if (!order) {
		order = (int)a->scope - (int)b->scope;
	}
	return order ? order : text_compare_natural(a->resource, b->resource);
}

/* The queue NAME, and each that it may pass a job on to. */
static struct words with_destinations(const struct queue_list *queues, const char *name,
				      struct arena *arena)
{
	struct words names = {0};

	words_add(&names, arena, name);
	for (size_t i = 0; i < names.count; i++) {
		const struct queue *queue = queue_find(queues, names.items[i]);

		if (queue) {
			words_merge(&names, arena, queue->moves_to);
		}
	}
	return names;
}

struct limit_rows limits_choose(const struct cluster *cluster, const char *queue,
				const char *account, const char *qos, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct limit_rows rows = {
		.queue_word = cluster_queue_word(cluster),
		.known = facts.settings && facts.queues &&
			 (facts.policy || cluster_source_status(cluster, SOURCE_LIMITS).unused)};

	struct words chosen = rows.known && queue ? with_destinations(facts.queues, queue, arena)
						  : (struct words){0};
	size_t open_queues = 0;

	for (size_t i = 0; rows.known && i < facts.queues->count; i++) {
		const struct rules *rules = cluster_adapter(cluster)->rules;
		const struct queue *each = &facts.queues->items[i];

		if (queue && !words_contain(chosen, each->name)) {
			continue;
		}
		struct queue_access effective = rules->queue_access(&facts, each, arena);

		open_queues += effective.access != ACCESS_CLOSED || effective.by_route;
		if (effective.by_route && !account && !qos) {
			add_limits(&rows, rules, &facts, each, &(struct account_qos){0}, arena);
		}
		for (size_t j = 0;
		     effective.access != ACCESS_CLOSED && j < effective.account_qos_count; j++) {
			const struct account_qos *account_qos = &effective.account_qos[j];

			if ((!account || text_equal_nocase(account_qos->account, account)) &&
			    (!qos || text_equal_nocase(account_qos->qos, qos))) {
				add_limits(&rows, rules, &facts, each, account_qos, arena);
			}
		}
	}
	for (size_t i = 0; i < rows.count; i++) {
		struct words queues = rows.items[i].queues;

		rows.items[i].where = queues.count == open_queues && open_queues > 1
					      ? "all"
					      : words_join(arena, queues, ", ");
	}
	ARENA_SORT(rows.items, rows.count, compare_rows);
	return rows;
}

enum { SOURCE, SUBJECT, VALUE, IN_USE, WHERE, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
	{"SET BY", .min_width = 18},
	{"ON", .min_width = 24},
	{"LIMIT", .right = true},
	{"IN USE", .right = true, .optional = true},
	{"QUEUES", .min_width = 10, .wraps = true},
};

static void fill(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct limit_row *row = &((const struct limit_rows *)context)->items[index];
	enum scope scope = row->limit.scope;
	bool per_job = scope <= SCOPE_NODE || scope == SCOPE_JOB_MINUTES;

	if (column == SOURCE) {
		buf_add(&cell->text, text_or(row->limit.source, "?"));
	} else if (column == SUBJECT) {
		buf_add(&cell->text, row->subject);
	} else if (column == VALUE) {
		buf_add(&cell->text, tres_limit_format(&row->limit, row->limit.value).text);
	} else if (column == IN_USE && !per_job) {
		buf_add(&cell->text, tres_limit_format(&row->limit, row->in_use).text);
		cell->tone = row->in_use >= row->limit.value ? TONE_WARNING : TONE_PLAIN;
	} else if (column == WHERE) {
		buf_add(&cell->text, row->where);
		cell->tone = TONE_MUTED;
	}
}

struct table limits_table(const struct limit_rows *rows)
{
	static struct table_titles titles;

	return table_with_queue_word((struct table){columns, COLUMN_COUNT, rows->count, fill, rows},
				     rows->queue_word, &titles);
}
