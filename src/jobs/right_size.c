/* Resizing a rerun: more of what the job ran out of, or less of what it did not use. */
#include "jobs/efficiency.h"
#include "jobs/rerun.h"

#include <inttypes.h>

/* The margins over what was used. A smaller request must be at most WORTHWHILE of the old. */
#define TIME_MARGIN 1.5
#define SIZE_MARGIN 1.25
#define WORTHWHILE 0.75
/* A fraction of 0.3 CPUs or more is rounded up. */
#define ROUNDS_UP 0.7

struct sizing {
	struct rerun *rerun;
	const struct checker *checker;
	struct request *request;
	const struct job *job;
	struct job_use use;
};

static int64_t round_up(double amount, int64_t step)
{
	return amount_multiply((max64(amount_from_real(amount), 1) - 1) / step + 1, step);
}

static int64_t round_time(double seconds)
{
	return round_up(seconds, seconds > 2 * HOUR_S ? 30 * MINUTE_S : 5 * MINUTE_S);
}

static int64_t round_bytes(double bytes)
{
	return round_up(bytes, bytes > 2.0 * GIB ? GIB : 128 * MIB);
}

static void say_change(struct sizing *sizing, const char *what, struct label from, struct label to,
		       const char *why)
{
	struct arena *arena = sizing->checker->arena;

	words_printf(&sizing->rerun->changes, arena, "%s: %s instead of %s, since %s.", what,
		     to.text, from.text, why);
}

/* WANTED, cut to the limits. Adds a note if that is no more than HAD. */
static int64_t within_limit(struct sizing *sizing, enum field field, int64_t had, int64_t wanted)
{
	struct arena *arena = sizing->checker->arena;
	struct limit limit = advice_max(sizing->checker, sizing->request, field);

	if (limit_exceeded(limit, wanted) && limit.value <= had) {
		words_add(&sizing->rerun->notes, arena,
			  field == FIELD_TIME ? "It already had the maximum time allowed here. Use "
						"checkpoints, or run it elsewhere."
					      : "It already had the maximum memory allowed here. "
						"Run it elsewhere.");
	}
	return limit_exceeded(limit, wanted) ? max64(limit.value, had) : wanted;
}

static void size_time(struct sizing *sizing, bool ran_out)
{
	int64_t had_s = sizing->job->wall_s.value, wall_s;

	if (sizing->job->wall_s.kind != LIMIT_SET || !known(sizing->use.elapsed_s)) {
		return;
	}
	wall_s = ran_out ? within_limit(sizing, FIELD_TIME, had_s, amount_multiply(had_s, 2))
			 : round_time((double)sizing->use.elapsed_s * TIME_MARGIN);
	if (ran_out ? wall_s > had_s : (double)wall_s <= (double)had_s * WORTHWHILE) {
		sizing->request->wall_s = wall_s;
		say_change(sizing, "Time", format_duration(had_s), format_duration(wall_s),
			   ran_out ? "it ran out of time"
				   : label_printf("it took %s",
						  format_duration(sizing->use.elapsed_s).text)
					     .text);
	}
}

/* Asks explicitly for the memory that the job had. Returns its count of nodes, CPUs or GPUs. */
static int64_t pin_memory(struct sizing *sizing, int64_t cpus)
{
	struct request *request = sizing->request;
	bool spreads = request->tasks > 1 && !request->nodes;
	enum memory_per per = request->memory.per;
	int64_t shares = max64(sizing->job->node_count, 1);

	if (!per) {
		per = spreads ? MEMORY_PER_CPU : MEMORY_PER_NODE;
	}
	if (per != MEMORY_PER_NODE) {
		shares = max64(per == MEMORY_PER_CPU ? cpus : sizing->job->gpus, 1);
	}
	request->memory = (struct memory){
		per, round_up((double)sizing->job->mem_bytes / (double)shares, MIB)};
	return shares;
}

static void say_memory(struct sizing *sizing, int64_t shares, const char *why)
{
	say_change(sizing, "Memory", format_bytes(sizing->job->mem_bytes),
		   format_bytes(amount_multiply(sizing->request->memory.bytes, shares)), why);
}

static void raise_memory(struct sizing *sizing)
{
	double peak = (double)max64(sizing->use.peak_mem_bytes, 0) * TIME_MARGIN,
	       twice = 2 * (double)sizing->job->mem_bytes;
	int64_t shares = pin_memory(sizing, sizing->job->cpus), had = sizing->request->memory.bytes;

	sizing->request->memory.bytes =
		within_limit(sizing, FIELD_MEMORY, had,
			     round_bytes((peak > twice ? peak : twice) / (double)shares));
	if (sizing->request->memory.bytes > had) {
		say_memory(sizing, shares, "it ran out of memory");
	}
}

/* The total over several nodes does not show what the fullest node needs. */
static void lower_memory(struct sizing *sizing, int64_t cpus)
{
	double wanted = (double)max64(sizing->use.peak_mem_bytes, 0) * SIZE_MARGIN;
	bool lowers = known(sizing->use.peak_mem_bytes) && sizing->job->node_count == 1 &&
		      (double)round_bytes(wanted) <= (double)sizing->job->mem_bytes * WORTHWHILE;

	if (!lowers && cpus == sizing->job->cpus) {
		return;
	}
	int64_t shares = pin_memory(sizing, cpus); /* fewer CPUs must not take memory with them */

	if (lowers) {
		sizing->request->memory.bytes = round_bytes(wanted / (double)shares);
		say_memory(sizing, shares,
			   label_printf("its peak was %s",
					format_bytes(sizing->use.peak_mem_bytes).text)
				   .text);
	}
}

/* Returns the job's new count of CPUs. A GPU job keeps its CPUs. */
static int64_t lower_cpus(struct sizing *sizing)
{
	struct request *request = sizing->request;
	int64_t had = request->cpus_per_task, cpus = sizing->job->cpus;
	int64_t tasks =
		max64(max64(request->tasks, amount_multiply(max64(request->tasks_per_node, 1),
							    sizing->job->node_count)),
		      1);
	double busy = sizing->use.busy_cpus / (double)tasks;
	int64_t each = max64((int64_t)(busy * SIZE_MARGIN + ROUNDS_UP), 1);

	if (busy < 0 || sizing->job->gpus != 0 || each * 2 > had) {
		return cpus;
	}
	request->cpus_per_task = each;
	say_change(sizing, "CPUs", format_count(had), format_count(each),
		   label_printf("it kept %s busy", format_busy_cpus(busy).text).text);
	return each * tasks;
}

/*
 * Only a scheduler that accounts for steps shows which nodes it measured. The others count what
 * they started themselves, which may be the first node's work alone.
 */
static bool is_all_measured(const struct checker *checker, struct job_set jobs)
{
	const struct job_ops *ops = checker->adapter->job_ops;

	for (size_t i = 0; i < jobs.count; i++) {
		const struct job_detail *detail = job_detail_of(jobs.items[i]);

		if ((jobs.items[i]->node_count > 1 && !(ops && ops->plan_sample)) ||
		    (jobs.items[i]->elapsed_s >= WELL_SAMPLED_S && !known(detail->cpu_ms) &&
		     !known(detail->peak_mem_bytes))) {
			return false;
		}
	}
	return true;
}

void rerun_right_size(struct rerun *rerun, const struct checker *checker, struct request *request,
		      struct job_set jobs)
{
	struct sizing sizing = {rerun, checker, request, rerun_lead(jobs), job_use_of(NULL, jobs)};
	bool completed = true, out_of_time = false, out_of_memory = false;

	for (size_t i = 0; i < jobs.count; i++) {
		enum job_end end = job_detail_of(jobs.items[i])->end;

		completed = completed && jobs.items[i]->state == JOB_COMPLETED;
		out_of_time = out_of_time || end == END_OUT_OF_TIME;
		out_of_memory = out_of_memory || end == END_OUT_OF_MEMORY;
	}
	if (request->next) {
		words_add(&rerun->notes, checker->arena,
			  "berth does not resize a heterogeneous job.");
		return;
	}
	if (completed && sizing.use.elapsed_s < WELL_SAMPLED_S) {
		words_add(&rerun->notes, checker->arena,
			  "It asks for the same as before: the run was too short to show what it "
			  "needs.");
		return;
	}
	if (out_of_time || completed) {
		size_time(&sizing, out_of_time);
	}
	if (out_of_memory && sizing.job->mem_bytes > 0) {
		raise_memory(&sizing);
	} else if (completed && !is_all_measured(checker, jobs)) {
		words_add(&rerun->notes, checker->arena,
			  "It keeps its CPUs and memory: their use was not measured everywhere.");
	} else if (completed && sizing.job->mem_bytes > 0) {
		lower_memory(&sizing, lower_cpus(&sizing));
	}
	if (!rerun->changes.count) {
		words_add(&rerun->notes, checker->arena, "It asks for the same as before.");
	}
}

/* The charge is for the time that a job runs, at a rate that its size sets. */
int64_t rerun_saving_msu(const struct check_result *before, const struct check_result *after,
			 struct job_set jobs)
{
	double elapsed_s = 0;

	for (size_t i = 0; i < jobs.count; i++) {
		if (jobs.items[i]->state != JOB_COMPLETED) {
			return UNKNOWN;
		}
		elapsed_s += (double)max64(jobs.items[i]->elapsed_s, 0) / (double)jobs.count;
	}
	struct price price = cost_price(&after->cost);
	int64_t old_msu = cost_max_msu(&before->cost, price.currency);
	double old_rate = amount_fraction(old_msu, before->wall_s.value);
	double new_rate = amount_fraction(price.max_msu, after->wall_s.value);

	return known(old_msu) && after->cost.known && old_rate >= 0 && new_rate >= 0
		       ? amount_from_real((old_rate - new_rate) * elapsed_s)
		       : UNKNOWN;
}

const char *rerun_price(const struct rerun *rerun, struct arena *arena)
{
	struct cost cost = rerun->review.result.cost, before = rerun->cost_before;
	struct price price = cost_price(&cost);
	int64_t old_msu = cost_max_msu(&before, price.currency);
	struct buf out = {0};

	if (!cost.known) {
		return "Its cost is unknown.";
	}
	buf_printf(&out, "Maximum cost: %s", cost_format(cost).text);
	if (known(old_msu) && old_msu != price.max_msu) {
		buf_printf(&out, " instead of %s, %s %s", cost_format(before).text,
			   currency_format(price.currency, imaxabs(price.max_msu - old_msu)).text,
			   price.max_msu < old_msu ? "less" : "more");
	}
	buf_add(&out, ".");
	if (rerun->saving_msu > 0) {
		buf_printf(&out, " A run as long as the last saves %s.",
			   currency_format(price.currency, rerun->saving_msu).text);
	}
	return buf_finish(&out, arena);
}
