#include "cluster/job/history.h"

#include "base/map.h"
#include "base/text.h"
#include "cluster/job/rerun.h"

#include <stdlib.h>
#include <string.h>

static double larger(double a, double b)
{
	return a > b ? a : b;
}

static int64_t cpu_ms_held(const struct job *job)
{
	return amount_multiply(amount_multiply(job->elapsed_s, job->cpus), 1000);
}

static void add_cost(struct job_use *use, const struct cluster *cluster, const struct job *job)
{
	const struct job_detail *detail = job_detail_of(job);
	int64_t msu = !known(job->start_s) ? 0 : job_cost_msu(cluster, job, job->elapsed_s);
	double cpu = amount_fraction(detail->cpu_ms, cpu_ms_held(job));
	double memory = amount_fraction(detail->peak_mem_bytes, job->mem_bytes);

	if (!known(msu)) {
		use->unpriced += max64(job->tasks, 1);
		return;
	}
	use->cost_msu = amount_add(max64(use->cost_msu, 0), msu);
	/* A GPU's use is not measured, and it is the GPU that such a job pays for. */
	if (cpu >= 0 && memory >= 0 && job->gpus == 0) {
		use->measured_msu = amount_add(use->measured_msu, msu);
		use->unused_msu = amount_add(
			max64(use->unused_msu, 0),
			amount_from_real((double)msu * larger(1 - larger(cpu, memory), 0)));
	}
}

struct job_use job_use_of(const struct cluster *cluster, struct job_set jobs)
{
	struct job_use use = {.cost_msu = UNKNOWN,
			      .unused_msu = UNKNOWN,
			      .memory = -1,
			      .time = -1,
			      .peak_mem_bytes = UNKNOWN,
			      .elapsed_s = UNKNOWN};
	int64_t used_ms = 0, held_ms = 0;

	use.in_credits = cluster && cluster_facts(cluster).credits;
	for (size_t i = 0; i < jobs.count; i++) {
		const struct job *job = jobs.items[i];
		const struct job_detail *detail = job_detail_of(job);

		use.jobs = amount_add(use.jobs, max64(job->tasks, 1));
		if (cluster) {
			add_cost(&use, cluster, job);
		}
		if (!known(job->start_s)) {
			continue;
		}
		if (known(detail->cpu_ms) && cpu_ms_held(job) > 0) {
			used_ms = amount_add(used_ms, detail->cpu_ms);
			held_ms = amount_add(held_ms, cpu_ms_held(job));
		}
		use.memory =
			larger(use.memory, amount_fraction(detail->peak_mem_bytes, job->mem_bytes));
		use.time = larger(use.time,
				  amount_fraction(job->elapsed_s, job->wall_s.kind == LIMIT_SET
									  ? job->wall_s.value
									  : UNKNOWN));
		use.peak_mem_bytes = max64(use.peak_mem_bytes, detail->peak_mem_bytes);
		use.elapsed_s = max64(use.elapsed_s, job->elapsed_s);
		use.memory_is_estimate = use.memory_is_estimate || detail->peak_is_estimate;
	}
	use.cpu = amount_fraction(used_ms, held_ms);
	return use;
}

const char *job_use_summary(const struct job_use *use, struct arena *arena)
{
	struct buf out = {0};

	buf_add(&out, format_counted(use->jobs, "job").text);
	if (!known(use->cost_msu) || (use->unpriced && !use->cost_msu)) {
		buf_add(&out, ", at an unknown cost.");
		return buf_finish(&out, arena);
	}
	buf_printf(&out, " cost %s%s SU. ", use->unpriced ? "at least " : "",
		   format_su(use->cost_msu).text);
	if (!known(use->unused_msu)) {
		buf_add(&out, "How much of that went unused was not measured.");
	} else {
		buf_printf(&out, "About %s SU went to unused CPUs and memory",
			   format_su(use->unused_msu).text);
		if (use->measured_msu < use->cost_msu) {
			buf_printf(&out, ", of the %s SU whose use was measured",
				   format_su(use->measured_msu).text);
		}
		buf_add(&out, ".");
	}
	buf_add(&out, use->in_credits ? " An SU here is a credit, and an estimate." : "");
	return buf_finish(&out, arena);
}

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
	return label_printf("%s%s of %s (%s)", use->memory_is_estimate ? "an estimated " : "",
			    format_bytes(use->peak_mem_bytes).text,
			    format_bytes(job->mem_bytes).text, format_percent(use->memory).text);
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

static void add_fact(struct fact_list *facts, struct arena *arena, const char *label,
		     const char *text)
{
	if (text) {
		*ARENA_PUSH(arena, facts->items, facts->count) =
			(struct labelled){label, arena_strdup(arena, text)};
	}
}

static const char *ending_words(const struct job *job, int64_t now_s, struct arena *arena)
{
	enum job_end end = job_detail_of(job)->end;

	return arena_printf(
		arena, "%s (%s), at %s%s", job_outcome(job).text, text_or(job->native_state, "?"),
		format_time(job_detail_of(job)->end_s, now_s).text,
		end == END_NOT_LAUNCHED ? ". Most often, the directory of its log is missing."
					: "");
}

struct fact_list history_describe(const struct cluster *cluster, struct job_set jobs,
				  struct arena *arena)
{
	const struct job *job = rerun_lead(jobs);
	struct job_use use = job_use_of(cluster, jobs);
	struct fact_list facts = {0};

	add_fact(&facts, arena, "Name", job->name);
	if (jobs.count > 1) {
		add_fact(&facts, arena, "Array",
			 arena_printf(arena, "%s; time and memory are the most that one used",
				      format_counted(use.jobs, "task").text));
	} else {
		add_fact(&facts, arena, "Outcome",
			 ending_words(job, cluster_facts(cluster).now_s, arena));
	}
	add_fact(&facts, arena, "Time", time_words(job, &use).text);
	if (known(job->start_s)) {
		add_fact(&facts, arena, "CPU", cpu_words(job, &use).text);
		add_fact(&facts, arena, "Memory", memory_words(job, &use).text);
		add_fact(&facts, arena, "GPUs",
			 job->gpus ? label_printf("%s; use not measured", job_gpus(job).text).text
				   : NULL);
	}
	add_fact(&facts, arena, "Cost",
		 use.unpriced
			 ? "unknown"
			 : arena_printf(arena, "%s %s%s", format_su(use.cost_msu).text,
					use.in_credits ? "credits (an estimate)" : "SU",
					known(use.unused_msu)
						? label_printf(", about %s for what it did not use",
							       format_su(use.unused_msu).text)
							  .text
						: ""));
	add_fact(&facts, arena, "Where",
		 arena_printf(arena, "%saccount %s%s%s",
			      job->queue ? arena_printf(arena, "queue %s, ", job->queue) : "",
			      text_or(job->account, "none"), job->nodes ? ", on " : "",
			      text_or(job->nodes, "")));
	add_fact(&facts, arena, "In", job->directory);
	add_fact(&facts, arena, "Sent as", job_detail_of(job)->command);
	return facts;
}

struct owner {
	struct job_set jobs;
	struct job_use use;
};

static int compare_owners(const void *left, const void *right)
{
	const struct owner *a = *(struct owner *const *)left, *b = *(struct owner *const *)right;

	if (a->use.unused_msu != b->use.unused_msu) {
		return a->use.unused_msu > b->use.unused_msu ? -1 : 1;
	}
	return text_compare_natural(a->jobs.items[0]->user, b->jobs.items[0]->user);
}

struct fact_list history_by_user(const struct cluster *cluster, struct job_set jobs,
				 struct arena *arena)
{
	struct owner **owners = NULL;
	struct map by_name = {0};
	struct fact_list facts = {0};
	size_t count = 0;

	for (size_t i = 0; i < jobs.count; i++) {
		struct map_entry *entry =
			map_enter(&by_name, arena, text_or(jobs.items[i]->user, "?"));

		if (!entry->value) {
			entry->value = arena_alloc(arena, sizeof(struct owner));
			*ARENA_PUSH(arena, owners, count) = entry->value;
		}
		job_set_add(&((struct owner *)entry->value)->jobs, arena, jobs.items[i]);
	}
	for (size_t i = 0; i < count; i++) {
		owners[i]->use = job_use_of(cluster, owners[i]->jobs);
	}
	if (count) {
		qsort((void *)owners, count, sizeof *owners, compare_owners);
	}
	for (size_t i = 0; i < count; i++) {
		add_fact(&facts, arena, text_or(owners[i]->jobs.items[0]->user, "?"),
			 job_use_summary(&owners[i]->use, arena));
	}
	return facts;
}

/* The limits give each QOS's factor, and the usage names the viewer's accounts. */
unsigned history_sources(enum whose whose)
{
	return WANT(SOURCE_LIMITS) |
	       (whose == WHOSE_MINE ? WANT(SOURCE_HISTORY) | WANT(SOURCE_MY_JOBS)
				    : WANT(SOURCE_TEAM_HISTORY) | WANT(SOURCE_USAGE));
}

const char *history_caveat(const struct cluster *cluster, enum whose whose)
{
	struct facts facts = cluster_facts(cluster);
	const struct job_list *team = facts.team_history;

	if (cluster_standing(cluster, whose == WHOSE_MINE ? SOURCE_HISTORY : SOURCE_TEAM_HISTORY)
		    .unused) {
		return whose == WHOSE_MINE ? "berth cannot read a history of jobs here"
					   : "berth cannot read a team's history here";
	}
	if (whose == WHOSE_MINE && facts.history &&
	    facts.history->since_s > facts.now_s - (HISTORY_DAYS - 1) * DAY_S) {
		return "this scheduler soon forgets jobs that have ended, so these may not be all";
	}
	return whose != WHOSE_MINE && team && team->hides_others
		       ? "the site hides other users' jobs, so these may not be all"
		       : NULL;
}

struct label format_busy_cpus(double cpus)
{
	return cpus < 0.1 ? label_printf("under 0.1") : label_printf("%.1f", cpus);
}

static void describe_use(struct buf *out, struct job_set completed)
{
	struct job_use use = job_use_of(NULL, completed);
	double cpus = 0;

	for (size_t i = 0; i < completed.count; i++) {
		const struct job *job = completed.items[i];

		cpus = larger(cpus, amount_fraction(job_detail_of(job)->cpu_ms,
						    amount_multiply(job->elapsed_s, 1000)));
	}
	buf_printf(out, "%s that completed took %s%s", format_counted(use.jobs, "run").text,
		   use.jobs > 1 ? "up to " : "", format_duration(use.elapsed_s).text);
	if (known(use.peak_mem_bytes)) {
		buf_printf(out, ", %s%s of memory", use.memory_is_estimate ? "about " : "",
			   format_bytes(use.peak_mem_bytes).text);
	}
	if (use.cpu >= 0) {
		buf_printf(out, ", and %s CPUs", format_busy_cpus(cpus).text);
	}
	buf_add(out, ".");
}

/* A sentence on what the viewer's earlier jobs of this NAME used, or NULL. */
static const char *history_precedent(const struct facts *facts, const char *name,
				     struct arena *arena)
{
	struct job_set completed = {0};
	const struct job *last = NULL;
	struct buf out = {0};

	for (size_t i = 0; name && facts->history && i < facts->history->count; i++) {
		const struct job *job = facts->history->items[i];

		if (!text_equal(job->name, name) || !known(job->start_s)) {
			continue;
		}
		last = !last || job_detail_of(job)->end_s >= job_detail_of(last)->end_s ? job
											: last;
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
	const char *facts_told = buf_finish(&out, arena);

	return *facts_told ? arena_printf(arena, "Earlier runs of %s: %s", name, facts_told) : NULL;
}

void history_note_precedent(const struct facts *facts, struct review *review, const char *path,
			    struct arena *arena)
{
	struct judgement *judgement = &review->judgement;
	const char *slash = path ? strrchr(path, '/') : NULL;
	const char *precedent = history_precedent(
		facts, text_or(review->request.name, slash ? slash + 1 : path), arena);

	if (precedent) {
		*ARENA_PUSH(arena, judgement->findings, judgement->finding_count) =
			(struct finding){.rule = "earlier-runs", .message = precedent};
	}
}
