#include "base/date.h"
#include "base/text.h"
#include "budget/charge.h"
#include "inventory/capacity.h"
#include "jobs/history.h"

enum {
	ID,
	NAME,
	USER,
	ENDED,
	OUTCOME,
	RAN,
	TIME,
	CPU,
	MEMORY,
	GPU,
	PEAK,
	SU,
	CPU_HOURS,
	GPU_HOURS,
	OTHER_COST,
	UNUSED,
	QUEUE,
	COLUMN_COUNT
};

static const struct column columns[COLUMN_COUNT] = {
	[ID] = {"ID", .min_width = 10},
	[NAME] = {"NAME", .min_width = 10},
	[USER] = {"USER", .min_width = 8, .optional = true},
	[ENDED] = {"ENDED", .spare = 3},
	[OUTCOME] = {"OUTCOME", .min_width = 14},
	[RAN] = {"RAN", .right = true, .spare = 4},
	[TIME] = {"TIME", .right = true, .spare = 2},
	[CPU] = {"CPU", .right = true, .spare = 1},
	[MEMORY] = {"MEM", .right = true, .spare = 1},
	[GPU] = {"GPU", .right = true, .spare = 1, .optional = true},
	[PEAK] = {"PEAK", .right = true, .spare = 6},
	[SU] = {"SU", .right = true, .optional = true},
	[CPU_HOURS] = {"CPU-H", .right = true, .optional = true},
	[GPU_HOURS] = {"GPU-H", .right = true, .optional = true},
	[OTHER_COST] = {"COST", .right = true, .optional = true},
	[UNUSED] = {"WASTED", .right = true, .spare = 5, .optional = true},
	[QUEUE] = {"QUEUE", .min_width = 10, .spare = 7, .optional = true},
};

static void fill_share(struct cell *cell, double share, bool is_estimate)
{
	buf_printf(&cell->text, "%s%s", is_estimate && share >= 0 ? "~" : "",
		   format_percent(share).text);
	if (share < 0) {
		cell->tone = TONE_MUTED;
	} else {
		cell->tone = share < 0.25 || share > 1 ? TONE_WARNING : TONE_PLAIN;
	}
}

static bool is_cost(size_t column)
{
	return column >= SU && column <= OTHER_COST;
}

static size_t column_of(const struct job_use *use, struct currency currency)
{
	struct label name = currency_name(currency);

	if (use->in_credits) {
		return OTHER_COST;
	}
	if (currency_is_su(currency)) {
		return SU;
	}
	if (text_equal(name.text, "CPU-hours")) {
		return CPU_HOURS;
	}
	return text_equal(name.text, "GPU-hours") ? GPU_HOURS : OTHER_COST;
}

static void fill_cost(const struct history_rows *history, const struct job_row *row, size_t column,
		      struct cell *cell)
{
	struct job_use use = job_use_of(history->cluster, row->jobs);

	if (use.unpriced) {
		struct facts facts = cluster_facts(history->cluster);
		struct currencies own = charge_currencies(&facts, row->job);

		size_t own_column = own.count ? column_of(&use, own.items[0]) : OTHER_COST;

		buf_add(&cell->text, column == own_column ? "?" : "");
		return;
	}
	for (const struct spending *spent = use.spent; spent < use.spent + use.spent_count;
	     spent++) {
		if (column_of(&use, spent->currency) == column) {
			buf_add_item(&cell->text, ", ",
				     (column == OTHER_COST && !use.in_credits
					      ? currency_format(spent->currency, spent->cost_msu)
					      : format_su(spent->cost_msu))
					     .text);
		}
	}
}

static void fill_use(const struct job_use *use, size_t column, struct cell *cell)
{
	if (column == GPU) {
		if (use->gpu >= 0) {
			fill_share(cell, use->gpu, use->gpu_is_peak && use->gpu > 0);
		}
	} else if (!known(use->elapsed_s)) {
		buf_add(&cell->text, "-");
		cell->tone = TONE_MUTED;
	} else if (column == RAN) {
		buf_add(&cell->text, format_duration(use->elapsed_s).text);
	} else if (column == PEAK) {
		buf_add(&cell->text, format_bytes(use->peak_mem_bytes).text);
	} else if (column == UNUSED) {
		buf_add(&cell->text, format_su(use->spent->unused_msu).text);
	} else if (column == MEMORY) {
		fill_share(cell, use->memory, use->memory_is_estimate);
	} else {
		fill_share(cell, column == TIME ? use->time : use->cpu, false);
	}
}

static void fill_outcome(const struct job_row *row, struct cell *cell)
{
	struct job_counts counts = job_row_counts(row);

	if (row->jobs.count > 1) {
		job_counts_describe(counts, &cell->text);
	} else {
		buf_add(&cell->text, job_outcome(row->job).text);
	}
	if (counts.failed) {
		cell->tone = TONE_BAD;
	} else {
		cell->tone = counts.completed ? TONE_GOOD : TONE_MUTED;
	}
}

static void fill(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct history_rows *history = context;
	const struct job_row *row = &history->rows->items[index];
	int64_t end_s = job_detail_of(row->job)->end_s;

	if (column == ID && !cluster_is_watched(history->cluster)) { /* nothing unfolds in print */
		buf_add(&cell->text, row->jobs.count > 1 ? row->job->group : row->job->id);
	} else if (column == ID) {
		job_row_fill_id(row, cell);
	} else if (column == NAME || column == QUEUE) {
		buf_add(&cell->text, column == NAME ? text_or(row->job->name, "-")
						    : text_or(row->job->queue, ""));
	} else if (column == USER) {
		buf_add(&cell->text, history->rows->show_users ? text_or(row->job->user, "?") : "");
	} else if (column == ENDED) {
		int64_t now_s = cluster_facts(history->cluster).now_s;

		buf_add(&cell->text, (known(end_s) && end_s < date_midnight(now_s, 0)
					      ? date_format(end_s, now_s)
					      : format_time(end_s, now_s))
					     .text);
	} else if (column == OUTCOME) {
		fill_outcome(row, cell);
	} else if (is_cost(column)) {
		fill_cost(history, row, column, cell);
	} else {
		struct job_use use =
			job_use_of(column == UNUSED ? history->cluster : NULL, row->jobs);

		fill_use(&use, column, cell);
	}
}

static void fill_without_costs(const void *context, size_t index, size_t column, struct cell *cell)
{
	if (!is_cost(column) && column != UNUSED) {
		fill(context, index, column, cell);
	}
}

struct table history_table(const struct history_rows *history)
{
	struct job_set jobs = history->rows->jobs;
	struct facts facts = cluster_facts(history->cluster);
	bool has_prices = false;
	static struct table_titles titles;

	for (size_t i = 0; i < jobs.count && !has_prices; i++) {
		struct currencies own = charge_currencies(&facts, jobs.items[i]);

		has_prices = own.count && known(charge_msu(cluster_adapter(history->cluster),
							   &facts, jobs.items[i], own.items[0], 0));
	}
	return table_with_queue_word((struct table){columns, COLUMN_COUNT, history->rows->count,
						    has_prices ? fill : fill_without_costs,
						    history},
				     cluster_queue_word(history->cluster), &titles);
}
