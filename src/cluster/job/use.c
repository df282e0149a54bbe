#include "cluster/job/use.h"

#include "cluster/jobs.h"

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
			      .busy_cpus = -1,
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
			use.busy_cpus = larger(use.busy_cpus, (double)detail->cpu_ms / 1000 /
								      (double)job->elapsed_s);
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

struct label format_busy_cpus(double cpus)
{
	return cpus < 0.1 ? label_printf("under 0.1") : label_printf("%.1f", cpus);
}
