#include "adapter/slurm/read/recent_jobs.h"

#include "adapter/slurm/common/command.h"
#include "adapter/slurm/read/job_fields.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* So that one large array does not push out every other job. */
enum { MAX_OF_A_KIND = 10 };
/* After this many, the next and wider window would cost more than it could add. */
enum { ENOUGH_LISTED = 400 };
enum { MAX_HALVINGS = 4 };

/* The name comes first: only there can a line end in it not be taken for the record's. */
#define FIELDS "JobName,Partition,QOS,Account,TimelimitRaw,Submit,JobID,JobIDRaw"
enum { SUBMITTED = 5, ID, NUMBER, FIELD_TOTAL };

/* Each window lies between two of these ages. */
static const int64_t ages_s[] = {0, 3 * HOUR_S, 3 * DAY_S, (int64_t)HISTORY_DAYS *DAY_S};

bool recent_jobs_plan(struct query *query, struct command_spec *command)
{
	const struct recent_jobs *recent = &((struct job_reading *)query->state)->recent;
	struct arena *arena = &query->scratch;
	int64_t newest_s = ages_s[recent->window];
	int64_t oldest_s = newest_s + ((ages_s[recent->window + 1] - newest_s) >> recent->halvings);

	query->snapshot->jobs.since_s = query->snapshot->taken_ms / 1000 - oldest_s;
	slurm_plan_sacct(query, command,
			 arena_printf(arena,
				      "--allocations --format=" FIELDS " --starttime=now-%" PRId64
				      " --endtime=now%+" PRId64,
				      oldest_s, newest_s ? MINUTE_S - newest_s : (int64_t)HOUR_S));
	words_printf(&command->argv, arena, "--user=%s", query->user->name);
	return query->settings->keeps_accounts;
}

static bool is_older(const struct recent_job *job, const struct recent_job *other)
{
	return job->submit_s == other->submit_s ? job->number < other->number
						: job->submit_s < other->submit_s;
}

static void sample(struct recent_jobs *recent, const struct recent_job *job)
{
	struct recent_job *oldest = recent->items, *oldest_alike = NULL;
	size_t alike = 0;

	for (struct recent_job *kept = recent->items; kept < recent->items + recent->count;
	     kept++) {
		if (kept->number == job->number) { /* it spans two windows, or was requeued */
			return;
		}
		if (is_older(kept, oldest)) {
			oldest = kept;
		}
		if (kept->kind == job->kind && (alike++ == 0 || is_older(kept, oldest_alike))) {
			oldest_alike = kept;
		}
	}
	if (alike == MAX_OF_A_KIND) {
		oldest = oldest_alike;
	}
	if (alike < MAX_OF_A_KIND && recent->count < MAX_RECENT_JOBS) {
		recent->items[recent->count++] = *job;
	} else if (is_older(oldest, job)) {
		*oldest = *job;
	}
}

bool recent_jobs_record(struct query *query, char *text)
{
	struct recent_jobs *recent = &((struct job_reading *)query->state)->recent;
	const char *fields[FIELD_TOTAL];

	if (slurm_split_job(query, text, fields, FIELD_TOTAL) != FIELD_TOTAL ||
	    !known(amount_parse(fields[NUMBER]))) {
		return false;
	}
	struct recent_job job = {.submit_s = amount_parse(fields[SUBMITTED]),
				 .number = amount_parse(fields[NUMBER])};
	/* The waiting tasks of an array, "6_[3-90]", can be named only by the whole array. */
	bool is_single = *fields[ID] && !fields[ID][strspn(fields[ID], "0123456789_+")];

	for (size_t i = 0; i < SUBMITTED; i++) {
		job.kind = job.kind * 31 + map_hash(fields[i]);
	}
	if (!recent->items) {
		recent->items = arena_alloc(&query->scratch, MAX_RECENT_JOBS * sizeof job);
	}
	recent->listed++;
	if (is_single && snprintf(job.id, sizeof job.id, "%s", fields[ID]) < (int)sizeof job.id) {
		sample(recent, &job);
	}
	return true;
}

enum outcome recent_jobs_finish(struct query *query, const struct command_end *end,
				struct error *err)
{
	struct recent_jobs *recent = &((struct job_reading *)query->state)->recent;

	if (sacct_span_was_too_wide(end)) {
		query->repeats_stage = ++recent->halvings <= MAX_HALVINGS;
		return OUTCOME_COMPLETE;
	}
	query->repeats_stage = ++recent->window + 1 < COUNT_OF(ages_s) && !recent->halvings &&
			       recent->listed < ENOUGH_LISTED;
	return slurm_finish(query, end, err);
}

const char *recent_jobs_ids(const struct recent_jobs *recent, struct arena *arena)
{
	struct words ids = {0};

	for (size_t i = 0; i < recent->count; i++) {
		words_add(&ids, arena, recent->items[i].id);
	}
	return words_join(arena, ids, ",");
}
