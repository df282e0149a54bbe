#include "jobs/history.h"

#include "base/map.h"
#include "base/text.h"
#include "jobs/rerun.h"

#include <stdlib.h>
#include <string.h>

static struct label cpu_words(const struct job *job, const struct job_use *use)
{
	return use->cpu < 0 ? label_printf("not measured")
			    : label_printf("%s of %s", format_percent(use->cpu).text,
					   format_counted(job->cpus, "CPU").text);
}

static struct label memory_words(const struct job *job, const struct job_use *use)
{
	if (!known(use->peak_mem_bytes)) {
		return label_printf("not measured");
	}
	struct label peak = label_printf("%s%s", use->memory_is_estimate ? "an estimated " : "",
					 format_bytes(use->peak_mem_bytes).text);

	return use->memory < 0
		       ? peak
		       : label_printf("%s of %s (%s)", peak.text, format_bytes(job->mem_bytes).text,
				      format_percent(use->memory).text);
}

static const char *gpu_words(const struct job *job, const struct job_use *use, struct arena *arena)
{
	if (use->gpu < 0) {
		return arena_printf(arena, "%s; use not measured", job_gpus(job).text);
	}
	return arena_printf(arena, "%s; %s%s busy, and idle for %s", job_gpus(job).text,
			    use->gpu_is_peak && use->gpu > 0 ? "at most " : "",
			    format_percent(use->gpu).text, job_use_idle_gpus(use).text);
}

static struct label time_words(const struct job *job, const struct job_use *use)
{
	if (use->time < 0) {
		return known(use->elapsed_s) ? format_duration(use->elapsed_s)
					     : label_printf("it never started");
	}
	return label_printf("%s of %s (%s)", format_duration(use->elapsed_s).text,
			    format_duration(job->wall_s.value).text,
			    format_percent(use->time).text);
}

static const char *ending_words(const struct job *job, int64_t now_s, struct arena *arena)
{
	const struct job_detail *detail = job_detail_of(job);
	struct buf out = {0};

	buf_add(&out, job_outcome(job).text);
	if (job->native_state && !text_equal_nocase(job->native_state, out.data)) {
		buf_printf(&out, " (%s)", job->native_state);
	}
	buf_printf(&out, ", at %s", format_time(detail->end_s, now_s).text);
	return buf_finish(&out, arena);
}

static const char *cost_words(const struct job_use *use, struct arena *arena)
{
	struct buf out = {0};

	if (use->unpriced) {
		return "unknown";
	}
	buf_add(&out, job_use_cost(use, arena));
	if (known(use->spent->unused_msu)) {
		buf_printf(&out, ", of which about %s was wasted",
			   format_su(use->spent->unused_msu).text);
	}
	return buf_finish(&out, arena);
}

static const char *place_words(const struct job *job, const char *queue_word, struct arena *arena)
{
	const char *const parts[][2] = {
		{queue_word, job->queue}, {"account", job->account}, {"on", job->nodes}};
	struct buf out = {0};

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		if (parts[i][1]) {
			buf_separate(&out, ", ");
			buf_printf(&out, "%s %s", parts[i][0], parts[i][1]);
		}
	}
	return buf_finish(&out, arena);
}

struct fact_list history_describe(const struct cluster *cluster, struct job_set jobs,
				  struct arena *arena)
{
	const struct job *job = rerun_lead(jobs);
	struct job_use use = job_use_of(cluster, jobs);
	struct fact_list facts = {0};

	fact_add(&facts, arena, "Name", job->name);
	if (jobs.count > 1) {
		struct buf tally = {0};

		job_counts_describe(job_row_counts(&(struct job_row){.jobs = jobs}), &tally);
		buf_add(&tally, "; time and memory are the maximum of any task");
		fact_add(&facts, arena, "Array", buf_finish(&tally, arena));
	} else {
		fact_add(&facts, arena, "Outcome",
			 ending_words(job, cluster_facts(cluster).now_s, arena));
	}
	fact_add(&facts, arena, "Time", time_words(job, &use).text);
	if (known(job->start_s)) {
		fact_add(&facts, arena, "CPU", cpu_words(job, &use).text);
		fact_add(&facts, arena, "Memory", memory_words(job, &use).text);
		fact_add(&facts, arena, "GPUs", job->gpus ? gpu_words(job, &use, arena) : NULL);
	}
	fact_add(&facts, arena, "Cost", cost_words(&use, arena));
	fact_add(&facts, arena, "Where", place_words(job, cluster_queue_word(cluster), arena));
	fact_add(&facts, arena, "Work dir", job->directory);
	fact_add(&facts, arena, "Command", job_detail_of(job)->command);
	return facts;
}

struct user_jobs {
	struct job_set jobs;
	struct job_use use;
};

static int compare_owners(const void *left, const void *right)
{
	const struct user_jobs *a = *(struct user_jobs *const *)left,
			       *b = *(struct user_jobs *const *)right;
	int order = compare64(b->use.spent->unused_msu, a->use.spent->unused_msu);

	return order ? order : text_compare_natural(a->jobs.items[0]->user, b->jobs.items[0]->user);
}

struct fact_list history_by_user(const struct cluster *cluster, struct job_set jobs,
				 struct arena *arena)
{
	struct user_jobs **owners = NULL;
	struct map by_name = {0};
	struct fact_list facts = {0};
	size_t count = 0;

	for (size_t i = 0; i < jobs.count; i++) {
		struct user_jobs *owner = map_find_or_add(
			&by_name, arena, text_or(jobs.items[i]->user, "?"), sizeof *owner);

		if (!owner->jobs.count) {
			*ARENA_PUSH(arena, owners, count) = owner;
		}
		job_set_add(&owner->jobs, arena, jobs.items[i]);
	}
	for (size_t i = 0; i < count; i++) {
		owners[i]->use = job_use_of(cluster, owners[i]->jobs);
	}
	ARENA_SORT(owners, count, compare_owners);
	for (size_t i = 0; i < count; i++) {
		fact_add(&facts, arena, text_or(owners[i]->jobs.items[0]->user, "?"),
			 job_use_summary(&owners[i]->use, arena));
	}
	return facts;
}

/* The limits and queues give the prices, and the usage names the user's accounts. */
unsigned history_sources(enum whose whose)
{
	return WANT(SOURCE_LIMITS) | WANT(SOURCE_QUEUES) |
	       (whose == WHOSE_MINE ? WANT(SOURCE_HISTORY) | WANT(SOURCE_MY_JOBS)
				    : WANT(SOURCE_TEAM_HISTORY) | WANT(SOURCE_USAGE));
}

const char *history_caveat(const struct cluster *cluster, enum whose whose)
{
	struct facts facts = cluster_facts(cluster);
	const struct job_list *team = facts.team_history;

	if (cluster_source_status(cluster,
				  whose == WHOSE_MINE ? SOURCE_HISTORY : SOURCE_TEAM_HISTORY)
		    .unused) {
		return whose == WHOSE_MINE ? "berth cannot read a history of jobs here"
					   : "berth cannot read a team's history here";
	}
	if (whose == WHOSE_MINE && facts.history &&
	    facts.history->since_s > facts.now_s - (HISTORY_DAYS - 1) * DAY_S) {
		return "the history is cut short: the scheduler gives only its latest jobs, so "
		       "older ones may be missing";
	}
	return whose != WHOSE_MINE && team && team->hides_others
		       ? "the site hides other users' jobs, so some may be missing"
		       : NULL;
}

static void describe_use(struct buf *out, struct job_set completed)
{
	struct job_use use = job_use_of(NULL, completed);

	buf_printf(out, "%s that completed took %s%s", format_counted(use.jobs, "run").text,
		   use.jobs > 1 ? "up to " : "", format_duration(use.elapsed_s).text);
	if (known(use.peak_mem_bytes)) {
		buf_printf(out, ", %s%s of memory", use.memory_is_estimate ? "about " : "",
			   format_bytes(use.peak_mem_bytes).text);
	}
	if (use.cpu >= 0) {
		buf_printf(out, ", and %s CPUs", format_busy_cpus(use.busy_cpus).text);
	}
	buf_add(out, ".");
}

/* A sentence on what the user's earlier jobs of this NAME used, or NULL. */
static const char *describe_previous_runs(const struct facts *facts, const char *name,
					  struct arena *arena)
{
	const struct job_list *jobs = facts->recent_jobs ? facts->recent_jobs : facts->history;
	struct job_set completed = {0};
	const struct job *last = NULL;
	struct buf out = {0};

	for (size_t i = 0; name && jobs && i < jobs->count; i++) {
		const struct job *job = jobs->items[i];

		if (!text_equal(job->name, name) || !known(job->start_s) || !job_has_ended(job)) {
			continue;
		}
		if (!last || job_detail_of(job)->end_s >= job_detail_of(last)->end_s) {
			last = job;
		}
		if (job->state == JOB_COMPLETED) {
			job_set_add(&completed, arena, job);
		}
	}
	enum job_end end = last ? job_detail_of(last)->end : END_UNKNOWN;

	if (end == END_OUT_OF_TIME || end == END_OUT_OF_MEMORY) {
		buf_printf(&out, "the last, job %s, ran %s with %s.", last->id,
			   job_outcome(last).text,
			   (end == END_OUT_OF_TIME ? limit_format(last->wall_s, format_duration)
						   : format_bytes(last->mem_bytes))
				   .text);
	}
	if (completed.count) {
		buf_separate(&out, " ");
		describe_use(&out, completed);
	}
	const char *told = buf_finish(&out, arena);

	return *told ? arena_printf(arena, "Earlier runs of %s: %s", name, told) : NULL;
}

void history_note_previous_runs(const struct facts *facts, struct review *review, const char *path,
				struct arena *arena)
{
	struct check_result *result = &review->result;
	const char *note = describe_previous_runs(
		facts, text_or(review->request.name, path ? basename(path) : NULL), arena);

	if (note) {
		*ARENA_PUSH(arena, result->findings, result->finding_count) =
			(struct finding){.rule = "earlier-runs", .message = note};
	}
}
