#include "adapter/slurm/read/sacct_slices.h"

#include "adapter/slurm/common/command.h"
#include "adapter/slurm/read/job_fields.h"
#include "base/units.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

/* The span ends this much after now, in case the database's clock is ahead. */
enum { SLACK_S = HOUR_S };
enum { MAX_SLICES = 100 };

static const int64_t widths_in_days[] = {180, 90, 30, 14, 7, 3, 1};

static int64_t span_s(const struct query *query)
{
	int64_t since_s = query->snapshot->jobs.since_s;

	if (query->span && query->span->until_s != NO_END) {
		return query->span->until_s - since_s;
	}
	return max64(query->snapshot->taken_ms / 1000 - since_s, 0) + SLACK_S;
}

/* Queries run with TZ=UTC0. */
static struct label utc(int64_t time_s)
{
	struct label label = {""};
	struct tm parts;

	if (gmtime_r(&(time_t){time_s}, &parts)) {
		strftime(label.text, sizeof label.text, "%Y-%m-%dT%H:%M:%S", &parts);
	}
	return label;
}

const char *sacct_slice_options(struct query *query)
{
	const struct sacct_slices *slices = &((struct job_reading *)query->state)->slices;
	int64_t start_s = query->snapshot->jobs.since_s + slices->done_s;
	int64_t left_s = span_s(query) - slices->done_s;

	if (!slices->width_s && !query->span) {
		return arena_printf(&query->scratch,
				    "--starttime=now-%" PRId64 " --endtime=now+1hour",
				    span_s(query) - SLACK_S + MINUTE_S);
	}
	/* "now" would move between the calls, and leave gaps. */
	return arena_printf(
		&query->scratch, "--starttime=%s --endtime=%s", utc(start_s).text,
		utc(start_s + (slices->width_s ? min64(slices->width_s, left_s) : left_s)).text);
}

/* ESLURM_DB_QUERY_TOO_WIDE, from _get_jobs_cond in slurmdbd's proc_req.c (22.05 to 26.05). */
bool sacct_span_was_too_wide(const struct command_end *end)
{
	return strstr(end->error_text, "Too wide of a date range") != NULL;
}

static bool narrow(struct sacct_slices *slices, int64_t whole_s)
{
	int64_t refused_s = slices->width_s ? slices->width_s : whole_s;

	for (size_t i = 0; i < COUNT_OF(widths_in_days); i++) {
		if (widths_in_days[i] * DAY_S < refused_s) {
			slices->width_s = widths_in_days[i] * DAY_S;
			return whole_s / slices->width_s < MAX_SLICES;
		}
	}
	return false;
}

enum outcome sacct_finish_slice(struct query *query, const struct command_end *end,
				struct error *err)
{
	struct sacct_slices *slices = &((struct job_reading *)query->state)->slices;

	if (sacct_span_was_too_wide(end)) {
		query->repeats_stage = narrow(slices, span_s(query));
		if (query->repeats_stage) {
			return OUTCOME_COMPLETE;
		}
		error_format(err, "the site's MaxQueryTimeRange is too short for sacct to read a "
				  "period this long");
		return OUTCOME_FAILED;
	}
	enum outcome outcome = slurm_finish(query, end, err);

	slices->done_s += slices->width_s;
	query->repeats_stage = slices->width_s && slices->done_s < span_s(query);
	if (!query->repeats_stage) {
		slices->done_s = 0;
	}
	return outcome;
}
