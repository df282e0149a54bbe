#include "base/text.h"
#include "forecast/start_words.h"
#include "inventory/capacity.h"
#include "jobs/failure.h"
#include "jobs/list.h"

enum {
	ID,
	NAME,
	USER,
	ACCOUNT,
	STATE,
	QUEUE,
	CPUS,
	MEMORY,
	GPUS,
	USED,
	GAUGE,
	LIMIT,
	START,
	WHERE,
	COLUMN_COUNT
};

static const struct column columns[COLUMN_COUNT] = {
	[ID] = {"ID", .min_width = 12},
	[NAME] = {"NAME", .min_width = 12},
	[USER] = {"USER", .min_width = 8, .optional = true},
	[ACCOUNT] = {"ACCOUNT", .min_width = 8, .spare = 8},
	[STATE] = {.title = "STATE"},
	[QUEUE] = {"QUEUE", .min_width = 10, .spare = 2, .optional = true},
	[CPUS] = {"CPUS", .right = true, .spare = 4},
	[MEMORY] = {"MEM", .right = true, .spare = 7},
	[GPUS] = {"GPUS", .min_width = 8, .spare = 5, .optional = true},
	[USED] = {"USED", .right = true, .spare = 1, .optional = true},
	[GAUGE] = {"", .spare = 6, .optional = true, .gauge = 8},
	[LIMIT] = {"LIMIT", .right = true, .spare = 3},
	[START] = {"START", .right = true, .optional = true},
	[WHERE] = {"NODES OR REASON", .min_width = 20},
};

enum tone job_tone(const struct job *job)
{
	switch (job->state) {
	case JOB_RUNNING:
	case JOB_STARTING:
		return TONE_GOOD;
	case JOB_PENDING:
		return job->stuck ? TONE_BAD : TONE_WARNING;
	case JOB_FAILED:
		return TONE_BAD;
	default:
		return TONE_MUTED;
	}
}

int64_t job_elapsed_s(const struct job_rows *rows, const struct job *job)
{
	return amount_add(job->elapsed_s, job->state == JOB_RUNNING ? rows->age_s : 0);
}

struct label job_gpus(const struct job *job)
{
	if (job->gpus == 0) {
		return job->gpu_shards ? format_counted(job->gpu_shards, "shard")
				       : (struct label){""};
	}
	return label_printf("%s x %s", format_count(job->gpus).text, text_or(job->gpu_type, "GPU"));
}

void job_row_fill_id(const struct job_row *row, struct cell *cell)
{
	if (row->is_array) {
		const char *open = text_is_unicode() ? "▾" : "-",
			   *shut = text_is_unicode() ? "▸" : "+";

		buf_printf(&cell->text, "%s %s", row->job->group, row->is_open ? open : shut);
	} else {
		buf_add(&cell->text, row->is_member ? "  " : "");
		buf_add(&cell->text, row->job->id);
	}
}

static void fill_where(const struct job_row *row, int64_t now_s, struct cell *cell)
{
	const struct job *job = row->job;
	struct job_counts counts = job_row_counts(row);
	bool several = row->is_array && job_counts_total(counts) > 1;

	if (several) {
		job_counts_describe(counts, &cell->text);
	}
	if (job_has_ended(job)) {
		if (!several) {
			buf_printf(&cell->text, "%s at %s",
				   text_equal(job_outcome(job).text, job_state_word(job))
					   ? "ended"
					   : job_outcome(job).text,
				   format_time(job_detail_of(job)->end_s, now_s).text);
		}
		cell->tone = counts.failed ? TONE_PLAIN : TONE_MUTED;
		return;
	}
	if (several && job_counts_total(counts) != job->tasks) {
		return;
	}
	buf_separate(&cell->text, ": ");
	buf_add(&cell->text, text_or(job->reason_words, text_or(job->nodes, "")));
	cell->tone = job->reason_words && !job->stuck ? TONE_MUTED : TONE_PLAIN;
}

static void fill_time(const struct job_rows *rows, const struct job *job, size_t column,
		      struct cell *cell)
{
	int64_t elapsed_s = job_elapsed_s(rows, job);

	if (column == LIMIT) {
		buf_add(&cell->text, limit_format(job->wall_s, format_duration).text);
	} else if (column == USED &&
		   (job_is_active(job) || (job_has_ended(job) && known(job->start_s)))) {
		buf_add(&cell->text,
			format_duration(elapsed_s >= MINUTE_S ? elapsed_s - elapsed_s % MINUTE_S
							      : elapsed_s)
				.text);
	} else if (job_is_active(job) && job->wall_s.kind == LIMIT_SET) {
		cell->fraction = amount_fraction(elapsed_s, job->wall_s.value);
		cell->tone = cell->fraction > 0.9 ? TONE_WARNING : TONE_ACCENT;
	}
}

/* Of an array, its next task. */
static struct label start_of_row(const struct job_rows *rows, const struct job_row *row)
{
	for (size_t i = 0; rows->starts_on && i < row->jobs.count; i++) {
		if (row->jobs.items[i]->state == JOB_PENDING) {
			return start_brief(start_of_job(cluster_forecaster(rows->starts_on),
							row->jobs.items[i]));
		}
	}
	return (struct label){""};
}

static void fill(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct job_rows *rows = context;
	const struct job_row *row = &rows->items[index];
	const struct job *job = row->job;

	switch (column) {
	case ID:
		if (rows->marks && map_find(rows->marks, job_row_key(row))) {
			buf_add(&cell->text, "* ");
			cell->tone = TONE_ACCENT;
		}
		job_row_fill_id(row, cell);
		break;
	case NAME:
		buf_add(&cell->text, text_or(job->name, ""));
		break;
	case USER:
		buf_add(&cell->text, rows->show_users ? text_or(job->user, "?") : "");
		break;
	case ACCOUNT:
		buf_add(&cell->text, text_or(job->account, "-"));
		break;
	case STATE:
		if (job_has_ended(job) &&
		    failure_latest(row->jobs)) { /* an array is as its worst task */
			job = failure_latest(row->jobs);
		}
		buf_add(&cell->text, job_state_word(job));
		cell->tone = job_tone(job);
		break;
	case QUEUE:
		buf_add(&cell->text, text_or(job->queue, ""));
		break;
	case CPUS:
		buf_add(&cell->text, format_count(job->cpus).text);
		break;
	case MEMORY:
		buf_add(&cell->text, format_bytes(job->mem_bytes).text);
		break;
	case GPUS:
		buf_add(&cell->text, job_gpus(job).text);
		break;
	case START:
		buf_add(&cell->text, start_of_row(rows, row).text);
		break;
	case WHERE:
		fill_where(row, rows->now_s, cell);
		break;
	default:
		fill_time(rows, job, column, cell);
	}
}

struct table jobs_table(const struct job_rows *rows)
{
	static struct table_titles titles;

	return table_with_queue_word((struct table){columns, COLUMN_COUNT, rows->count, fill, rows},
				     text_or(rows->queue_word, "queue"), &titles);
}
