/* A meter's figures as gauges and sentences. */
#include "base/clock.h"
#include "base/text.h"
#include "budget/charge.h"
#include "jobs/efficiency.h"
#include "jobs/meter.h"

#define LOW_SHARE 0.25
#define HIGH_SHARE 0.9

enum { MAX_GPUS = 4096, OLD_GPUS_S = 10 };

static void add_gauge(struct meter_report *report, struct arena *arena, struct meter_gauge gauge)
{
	bool is_low = gauge.kind != METER_MEMORY && gauge.share < LOW_SHARE;
	bool is_high = gauge.kind == METER_MEMORY && gauge.share > HIGH_SHARE;

	gauge.tone = is_low || is_high ? TONE_WARNING : TONE_ACCENT;
	*ARENA_PUSH(arena, report->gauges, report->gauge_count) = gauge;
}

static void add_cpus(struct meter_report *report, const struct meter *meter, struct arena *arena)
{
	const char *text = arena_printf(arena, "%.1f of %s busy%s", meter->cpus_busy,
					format_count(meter->job.cpus).text,
					meter->span_s ? "" : " on average");

	add_gauge(report, arena,
		  (struct meter_gauge){.kind = METER_CPU,
				       "CPUs",
				       meter->cpus_busy < 0 ? "not measured" : text,
				       meter->points[meter->point_count - 1].cpu});
}

static void add_memory(struct meter_report *report, const struct meter *meter, struct arena *arena)
{
	int64_t now = meter->last.sample.mem_bytes;
	struct label peak = format_bytes(meter->peak_mem_bytes), has = {""};
	const char *text = "not measured";

	if (meter->job.mem_bytes > 0) {
		has = label_printf(" of %s", format_bytes(meter->job.mem_bytes).text);
	}
	if (known(now)) {
		text = arena_printf(arena, "%s%s, peak %s", format_bytes(now).text, has.text,
				    peak.text);
	} else if (known(meter->peak_mem_bytes)) {
		text = arena_printf(arena, "peak %s%s", peak.text, has.text);
	}
	add_gauge(report, arena,
		  (struct meter_gauge){.kind = METER_MEMORY,
				       "Memory",
				       text,
				       meter->points[meter->point_count - 1].memory});
}

static const char *describe_gpu(const struct gpu_use *gpu, const char *suffix, struct arena *arena)
{
	struct buf out = {0};

	buf_printf(&out, "%s busy", format_percent(amount_fraction(gpu->busy_percent, 100)).text);
	if (known(gpu->mem_used_bytes)) {
		buf_printf(&out, ", %s", format_bytes(gpu->mem_used_bytes).text);
	}
	if (known(gpu->mem_bytes)) {
		buf_printf(&out, " of %s", format_bytes(gpu->mem_bytes).text);
	}
	buf_add(&out, suffix);
	return buf_finish(&out, arena);
}

/* The scheduler gives only the sum over a job's GPUs. */
static void add_all_gpus(struct meter_report *report, const struct meter *meter,
			 struct arena *arena)
{
	const struct job_sample *sample = &meter->last.sample;
	int64_t count = meter->job.gpus;
	struct meter_gauge gauge = {.kind = METER_GPU,
				    arena_strdup(arena, format_counted(count, "GPU").text),
				    "not measured by the scheduler",
				    -1};

	if (meter->point_count && known(sample->gpu_percent) && count <= MAX_GPUS) {
		struct gpu_use mean = {NULL, min64(sample->gpu_percent / count, 100),
				       known(sample->gpu_mem_bytes) ? sample->gpu_mem_bytes / count
								    : UNKNOWN,
				       UNKNOWN};

		while ((int64_t)report->gpu_count < count) {
			*ARENA_PUSH(arena, report->gpus, report->gpu_count) = mean;
		}
		gauge.text = describe_gpu(
			&mean, count > 1 || !known(sample->mem_bytes) ? " on average" : "", arena);
		gauge.share = amount_fraction(mean.busy_percent, 100);
	}
	if (meter->point_count && (report->gpu_count || !meter->gpus.sample.gpu_count)) {
		add_gauge(report, arena, gauge);
	}
}

static void add_each_gpu(struct meter_report *report, const struct meter *meter,
			 struct arena *arena)
{
	const struct job_sample *sample = &meter->gpus.sample;
	int64_t age_s = (clock_steady_ms() - meter->gpus.taken_ms) / 1000;

	report->gpus = sample->gpus;
	report->gpu_count = sample->gpu_count;
	for (size_t i = 0; i < sample->gpu_count; i++) {
		const struct gpu_use *gpu = &sample->gpus[i];
		const char *where =
			meter->job.node_count > 1 ? arena_printf(arena, " on %s", gpu->node) : "";

		add_gauge(report, arena,
			  (struct meter_gauge){.kind = METER_ONE_GPU,
					       arena_printf(arena, "GPU %zu", i + 1),
					       describe_gpu(gpu, where, arena),
					       amount_fraction(gpu->busy_percent, 100)});
	}
	if (age_s >= OLD_GPUS_S) {
		words_printf(&report->notes, arena, "nvidia-smi was run %s ago.",
			     format_age(age_s).text);
	}
}

static bool misses_nodes(const struct meter *meter)
{
	return known(meter->last.sample.nodes) && meter->last.sample.nodes < meter->job.node_count;
}

/* A step that did not answer is in neither list of steps. */
static bool misses_steps(const struct meter *meter)
{
	return meter->complaint.text[0] && !meter->last.sample.has_ended_steps;
}

/* By the steps' own records where they show it, and else for as long as berth has watched. */
static int64_t gpus_idle_s(const struct meter *meter, int64_t now_s)
{
	const struct job_sample *sample = &meter->last.sample;
	int64_t run_s = (meter->last.taken_ms - meter->started_ms) / 1000;

	if (sample->gpu_percent != 0 || misses_nodes(meter) || misses_steps(meter) ||
	    meter->trouble.text[0]) {
		return UNKNOWN;
	}
	for (size_t i = 0; i < meter->gpus.sample.gpu_count; i++) {
		if (meter->gpus.sample.gpus[i].busy_percent > 0 &&
		    meter->gpus.taken_ms > meter->last.taken_ms - MINUTE_S * 1000) {
			return UNKNOWN;
		}
	}
	if (sample->gpus_in_use || !sample->has_ended_steps) {
		return (meter->last.taken_ms - meter->gpus_idle_ms) / 1000;
	}
	now_s -= (clock_steady_ms() - meter->last.taken_ms) / 1000;
	return known(sample->gpus_used_s) ? max64(min64(now_s - sample->gpus_used_s, run_s), 0)
					  : run_s;
}

/* As ", at 288 SU an hour". */
static struct label hourly_cost(const struct cluster *cluster, const struct job *job)
{
	struct facts facts = cluster_facts(cluster);
	struct currencies currencies = charge_currencies(&facts, job);

	for (size_t i = 0; i < currencies.count; i++) {
		struct currency currency = currencies.items[i];
		int64_t msu = charge_msu(cluster_adapter(cluster), &facts, job, currency, HOUR_S);

		if (msu > 0 && facts.credits) {
			return label_printf(", at about %s credits an hour", format_su(msu).text);
		}
		if (msu > 0 && (!currency.resource || text_equal(currency.resource, RESOURCE_GPU) ||
				currency_is_su(currency))) {
			return label_printf(", at %s an hour", currency_format(currency, msu).text);
		}
	}
	return (struct label){""};
}

static void warn_of_idle_gpus(struct meter_report *report, const struct meter *meter,
			      const struct cluster *cluster, struct arena *arena)
{
	const struct job_sample *sample = &meter->last.sample;
	int64_t idle_s = gpus_idle_s(meter, cluster_facts(cluster).now_s);
	struct label gpus =
		meter->job.gpus == 1 ? label_printf("GPU") : format_counted(meter->job.gpus, "GPU");
	struct label cost = hourly_cost(cluster, &meter->job);
	bool is_past_start = meter->last.taken_ms - meter->started_ms >= WELL_SAMPLED_S * 1000L;

	report->gpus_idle_s = idle_s;
	if (idle_s >= WELL_SAMPLED_S) {
		report->warning = arena_printf(
			arena, "This job has not %s its %s for %s%s.",
			sample->gpu_mem_bytes > 0 ? "computed on" : "touched", gpus.text,
			format_long_duration(idle_s - idle_s % MINUTE_S).text, cost.text);
	} else if (known(idle_s) && is_past_start && !sample->gpus_in_use &&
		   !sample->has_ended_steps) {
		report->warning = arena_printf(arena, "No running step has used its %s%s.",
					       gpus.text, cost.text);
	}
}

static void add_notes(struct meter_report *report, const struct meter *meter,
		      const struct cluster *cluster, struct arena *arena)
{
	const struct job_sample *sample = &meter->last.sample;

	if (cluster_mode(cluster) == CLUSTER_DEMO) {
		words_add(&report->notes, arena, "These figures are made up, for the demo.");
	} else if (!sample->steps.count) {
		words_add(&report->notes, arena,
			  "These are its node's last report, which may be minutes old.");
	} else if (!sample->has_ended_steps && !meter->span_s) {
		words_add(&report->notes, arena, "Steps that have ended are not counted.");
	}
	if (misses_steps(meter)) {
		words_printf(&report->notes, arena, "Some of its use may be missing: %s.",
			     meter->complaint.text);
	} else if (misses_nodes(meter)) {
		words_printf(&report->notes, arena,
			     "Only %s of its %s runs a step. The rest are idle, or were reached by "
			     "ssh, which is not measured.",
			     format_count(sample->nodes).text,
			     format_counted(meter->job.node_count, "node").text);
	}
}

struct meter_report meter_report(const struct meter *meter, const struct cluster *cluster,
				 struct arena *arena)
{
	struct meter_report report = {.gpus_idle_s = UNKNOWN};

	if (meter->point_count) {
		add_cpus(&report, meter, arena);
		add_memory(&report, meter, arena);
		add_notes(&report, meter, cluster, arena);
	}
	if (meter->job.gpus > 0) {
		add_all_gpus(&report, meter, arena);
	}
	if (meter->job.gpus > 0 && meter->point_count) {
		warn_of_idle_gpus(&report, meter, cluster, arena);
	}
	if (meter->gpus.sample.gpu_count) {
		add_each_gpu(&report, meter, arena);
	}
	if (meter->trouble.text[0] && meter->point_count) {
		words_printf(&report.notes, arena, "Stale, %s old: %s.",
			     format_age((clock_steady_ms() - meter->last.taken_ms) / 1000).text,
			     meter->trouble.text);
	} else if (meter->trouble.text[0]) {
		words_printf(&report.notes, arena, "Not measured: %s.", meter->trouble.text);
	}
	if (meter->gpu_trouble.text[0]) {
		words_printf(&report.notes, arena, "No answer from nvidia-smi: %s.",
			     meter->gpu_trouble.text);
	}
	return report;
}
