#include "jobs/efficiency.h"

#include "base/text.h"
#include "budget/charge.h"

static double larger(double a, double b)
{
	return a > b ? a : b;
}

static int64_t cpu_ms_held(const struct job *job)
{
	return amount_multiply(amount_multiply(job->elapsed_s, job->cpus), 1000);
}

/* NULL if there is no room for one more currency. */
static struct spending *enter_spending(struct job_use *use, struct currency currency)
{
	size_t at = 0;

	while (at < use->spent_count && currency_compare(use->spent[at].currency, currency) < 0) {
		at++;
	}
	if (at < use->spent_count && currency_equal(use->spent[at].currency, currency)) {
		return &use->spent[at];
	}
	if (use->spent_count == MAX_CURRENCIES) {
		return NULL;
	}
	for (size_t i = use->spent_count++; i > at; i--) {
		use->spent[i] = use->spent[i - 1];
	}
	use->spent[at] = (struct spending){.currency = currency, .unused_msu = UNKNOWN};
	return &use->spent[at];
}

static void add_spending(struct spending *spent, const struct job *job, int64_t parts)
{
	double unused = charge_unused_share(job);
	int64_t before_msu = spent->cost_msu;

	spent->cost_parts = amount_add(spent->cost_parts, parts);
	spent->cost_msu = charge_round(spent->cost_parts);
	int64_t msu = amount_subtract(spent->cost_msu, before_msu);

	/* A GPU job's waste is that of its GPUs, which says nothing of CPU-hours. */
	if (unused >= 0 && !(job->gpus > 0 && text_equal(spent->currency.resource, RESOURCE_CPU))) {
		spent->measured_msu = amount_add(spent->measured_msu, msu);
		spent->unused_msu = amount_add(max64(spent->unused_msu, 0),
					       amount_from_real((double)msu * unused));
	}
}

static void add_cost(struct job_use *use, const struct adapter *adapter, const struct facts *facts,
		     const struct job *job)
{
	struct currencies currencies = charge_currencies(facts, job);
	bool is_priced = currencies.count || !known(job->start_s);

	if (!currencies.count && is_priced && !use->spent_count) {
		use->spent[0].cost_msu = 0;
	}
	for (size_t i = 0; i < currencies.count; i++) {
		struct currency currency = currencies.items[i];
		int64_t parts = known(job->start_s) ? charge_parts(adapter, facts, job, currency,
								   job->elapsed_s)
						    : 0;

		if (parts == 0 && i > 0) {
			continue;
		}
		struct spending *spent = known(parts) ? enter_spending(use, currency) : NULL;

		if (spent) {
			add_spending(spent, job, parts);
		}
		is_priced = is_priced && spent;
	}
	use->unpriced += is_priced ? 0 : max64(job->tasks, 1);
}

static void add_gpus(struct job_use *use, struct job_set jobs)
{
	double held_s = 0, idle_s = 0;

	for (size_t i = 0; i < jobs.count; i++) {
		const struct job *job = jobs.items[i];
		const struct job_detail *detail = job_detail_of(job);
		double share =
			amount_fraction(detail->gpu_percent, amount_multiply(job->gpus, 100));
		double gpu_s = (double)job->gpus * (double)max64(job->elapsed_s, 0);

		if (share >= 0) {
			held_s += gpu_s;
			idle_s += gpu_s * larger(1 - share, 0);
			use->gpu_is_peak = use->gpu_is_peak || detail->gpu_is_peak;
		}
	}
	use->gpu = held_s > 0 ? larger(1 - idle_s / held_s, 0) : -1;
	use->idle_gpu_s = held_s > 0 ? amount_from_real(idle_s) : UNKNOWN;
}

struct job_use job_use_of(const struct cluster *cluster, struct job_set jobs)
{
	struct facts facts = cluster ? cluster_facts(cluster) : (struct facts){0};
	struct job_use use = {.in_credits = facts.credits != NULL,
			      .spent = {{.cost_msu = UNKNOWN, .unused_msu = UNKNOWN}},
			      .memory = -1,
			      .time = -1,
			      .busy_cpus = -1,
			      .peak_mem_bytes = UNKNOWN,
			      .elapsed_s = UNKNOWN};
	int64_t used_ms = 0, held_ms = 0;

	for (size_t i = 0; i < jobs.count; i++) {
		const struct job *job = jobs.items[i];
		const struct job_detail *detail = job_detail_of(job);

		use.jobs = amount_add(use.jobs, max64(job->tasks, 1));
		if (cluster) {
			add_cost(&use, cluster_adapter(cluster), &facts, job);
		}
		if (!known(job->start_s)) {
			continue;
		}
		if (known(detail->cpu_ms) && cpu_ms_held(job) > 0) {
			used_ms = amount_add(used_ms, detail->cpu_ms);
			held_ms = amount_add(held_ms, cpu_ms_held(job));
			use.busy_cpus = larger(use.busy_cpus, (double)detail->cpu_ms / 1000 /
								      (double)job->elapsed_s);
		}
		use.memory =
			larger(use.memory, amount_fraction(detail->peak_mem_bytes, job->mem_bytes));
		use.time = larger(use.time,
				  amount_fraction(job->elapsed_s, limit_or(job->wall_s, UNKNOWN)));
		use.peak_mem_bytes = max64(use.peak_mem_bytes, detail->peak_mem_bytes);
		use.elapsed_s = max64(use.elapsed_s, job->elapsed_s);
		use.memory_is_estimate = use.memory_is_estimate || detail->peak_is_estimate;
	}
	use.cpu = amount_fraction(used_ms, held_ms);
	add_gpus(&use, jobs);
	return use;
}

const char *job_use_cost(const struct job_use *use, struct arena *arena)
{
	struct words amounts = {0};

	if (use->in_credits) {
		return arena_printf(arena, "%s credits (an estimate)",
				    format_su(use->spent->cost_msu).text);
	}
	for (const struct spending *spent = use->spent; spent < use->spent + use->spent_count;
	     spent++) {
		words_add(&amounts, arena,
			  arena_strdup(arena,
				       currency_format(spent->currency, spent->cost_msu).text));
	}
	return amounts.count ? words_phrase(arena, amounts, "and") : "nothing";
}

static struct label format_spent(const struct job_use *use, int64_t msu)
{
	return use->in_credits ? label_printf("%s credits", format_su(msu).text)
			       : currency_format(use->spent->currency, msu);
}

struct label job_use_idle_gpus(const struct job_use *use)
{
	return label_printf("%s%s GPU-hours", use->gpu_is_peak ? "at least " : "",
			    format_su(amount_multiply(use->idle_gpu_s, 1000) / HOUR_S).text);
}

static void describe_waste(const struct job_use *use, struct buf *out)
{
	const struct spending *first = use->spent;

	if (!known(first->unused_msu)) {
		buf_add(out, known(use->idle_gpu_s) ? "" : " The wasted part was not measured.");
		return;
	}
	buf_printf(out, " About %s was wasted", format_spent(use, first->unused_msu).text);
	if (first->measured_msu < first->cost_msu) {
		buf_printf(out, ", out of %s measured",
			   format_spent(use, first->measured_msu).text);
	}
	buf_add(out, ".");
}

const char *job_use_summary(const struct job_use *use, struct arena *arena)
{
	struct buf out = {0};

	buf_add(&out, format_counted(use->jobs, "job").text);
	if (!known(use->spent->cost_msu) || (use->unpriced && !use->spent->cost_msu)) {
		buf_add(&out, ", at an unknown cost.");
	} else {
		buf_printf(&out, " cost %s%s.", use->unpriced ? "at least " : "",
			   job_use_cost(use, arena));
		describe_waste(use, &out);
	}
	if (use->idle_gpu_s > 0) {
		buf_printf(&out, " GPUs were idle for %s.", job_use_idle_gpus(use).text);
	}
	return buf_finish(&out, arena);
}

struct label format_busy_cpus(double cpus)
{
	return cpus < 0.1 ? label_printf("under 0.1") : label_printf("%.1f", cpus);
}
