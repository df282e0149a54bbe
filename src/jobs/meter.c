#include "jobs/meter.h"

#include "base/clock.h"
#include "base/text.h"
#include "session/job_ops.h"

#include <string.h>

/* The mean of the whole run is the more exact only once it is this many intervals long. */
enum { INTERVALS_FOR_MEAN = 4 };

bool meter_asks_scheduler(const struct cluster *cluster)
{
	return cluster_mode(cluster) == CLUSTER_LIVE && cluster_job_ops(cluster)->plan_sample;
}

static void clear_reading(struct meter_reading *reading)
{
	arena_fini(&reading->arena);
	*reading = (struct meter_reading){.sample = JOB_SAMPLE_UNKNOWN};
}

static bool have_same_steps(const struct job_sample *a, const struct job_sample *b)
{
	bool same = a->steps.count == b->steps.count;

	for (size_t i = 0; same && i < a->steps.count; i++) {
		same = words_contain(b->steps, a->steps.items[i]);
	}
	return same;
}

/*
 * Each step's CPU time comes cut to whole seconds, so a short interval gives a rough rate. Where
 * the mean of the whole run agrees with it that closely, the mean is the better figure.
 */
static void take_rate(struct meter *meter)
{
	const struct job_sample *now = &meter->next.sample, *before = &meter->last.sample;
	int64_t run_ms = meter->next.taken_ms - meter->started_ms;
	int64_t span_ms = meter->next.taken_ms - meter->last.taken_ms;
	double mean = amount_fraction(now->cpu_ms, max64(run_ms, 1000));
	bool compares = meter->last.taken_ms && now->steps.count && now->cpu_ms >= before->cpu_ms &&
			span_ms >= 1000 &&
			(now->has_ended_steps == before->has_ended_steps &&
			 (now->has_ended_steps || have_same_steps(now, before)));

	meter->cpus_busy = mean;
	meter->span_s = 0;
	if (compares) {
		double rate = amount_fraction(now->cpu_ms - before->cpu_ms, span_ms);
		double error = 1000.0 / (double)span_ms;
		bool agrees = rate > 0 && mean > rate - error && mean < rate + error;

		meter->cpus_busy = agrees && run_ms >= INTERVALS_FOR_MEAN * span_ms ? mean : rate;
		meter->span_s = (span_ms + 500) / 1000;
	}
}

static void add_point(struct meter *meter)
{
	const struct job *job = &meter->job;
	const struct job_sample *sample = &meter->last.sample;

	if (meter->point_count == METER_POINTS) {
		memmove(meter->points, meter->points + 1,
			--meter->point_count * sizeof *meter->points);
	}
	meter->points[meter->point_count++] = (struct meter_point){
		job->cpus > 0 ? meter->cpus_busy / (double)job->cpus : -1,
		amount_fraction(known(sample->mem_bytes) ? sample->mem_bytes
							 : meter->peak_mem_bytes,
				job->mem_bytes),
		amount_fraction(sample->gpu_percent, amount_multiply(job->gpus, 100))};
}

static void take_sample(struct meter *meter)
{
	const struct job_sample *sample = &meter->next.sample;

	take_rate(meter);
	meter->peak_mem_bytes = max64(meter->peak_mem_bytes, sample->peak_mem_bytes);
	if (sample->gpu_percent != 0) {
		meter->gpus_idle_ms = 0;
	} else if (!meter->gpus_idle_ms) {
		meter->gpus_idle_ms = meter->next.taken_ms;
	}
	arena_fini(&meter->last.arena);
	meter->last = meter->next;
	meter->next = (struct meter_reading){0};
	meter->trouble.text[0] = '\0';
	add_point(meter);
}

/* PBS and HTCondor list a running job's totals, which are 0 until its node first reports. */
static void take_listed(struct meter *meter)
{
	const struct job_detail *detail = meter->job.detail;
	struct job_sample *sample = &meter->next.sample;

	sample->cpu_ms = detail->cpu_ms > 0 ? detail->cpu_ms : UNKNOWN;
	sample->peak_mem_bytes = detail->peak_mem_bytes > 0 ? detail->peak_mem_bytes : UNKNOWN;
	sample->gpu_percent = detail->gpu_percent;
	sample->gpus_in_use = sample->gpu_percent != 0;
	sample->has_ended_steps = true;
	if (!known(sample->cpu_ms) && !known(sample->peak_mem_bytes)) {
		error_format(&meter->trouble, "the scheduler has reported no use for it");
		return;
	}
	meter->next.taken_ms = meter->started_ms + meter->job.elapsed_s * 1000;
	take_sample(meter);
}

static void make_up_sample(struct meter *meter)
{
	const struct job *job = &meter->job;
	struct job_sample *sample = &meter->next.sample;

	sample->cpu_ms = amount_multiply(amount_multiply(job->elapsed_s, job->cpus), 700);
	sample->mem_bytes = job->mem_bytes / 2;
	sample->peak_mem_bytes = job->mem_bytes / 8 * 5;
	sample->gpu_percent = job->gpus > 0 ? amount_multiply(job->gpus, 88) : UNKNOWN;
	sample->gpu_mem_bytes = amount_multiply(job->gpus, 31 * GIB);
	meter->next.taken_ms = meter->started_ms + job->elapsed_s * 1000;
	take_sample(meter);
}

/* False if the scheduler has no such query. */
static bool start_query(struct meter *meter, struct cluster *cluster, enum sample_query query,
			struct task *capture, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct command_spec command = {0};

	cluster_job_ops(cluster)->plan_sample(&facts, &meter->job, query, arena, &command);
	if (command.argv.count) {
		capture_start(capture, cluster, &command, NULL);
	}
	return command.argv.count > 0;
}

void meter_ask(struct meter *meter, struct cluster *cluster, const struct job *job,
	       int64_t elapsed_s)
{
	task_fini(&meter->capture);
	if (!meter->job.id) {
		clear_reading(&meter->last);
		meter->cpus_busy = -1;
		meter->peak_mem_bytes = UNKNOWN;
	}
	clear_reading(&meter->next);
	arena_fini(&meter->arena);
	meter->job = job_copy(job, &meter->arena);
	meter->job.elapsed_s = max64(min64(job->elapsed_s, INT32_MAX), 0);
	meter->started_ms = clock_steady_ms() - max64(min64(elapsed_s, INT32_MAX), 0) * 1000;
	meter->query = SAMPLE_RUNNING_STEPS;
	if (cluster_mode(cluster) == CLUSTER_DEMO) {
		make_up_sample(meter);
	} else if (!meter_asks_scheduler(cluster) && cluster_job_ops(cluster)->plan_sample) {
		error_format(&meter->trouble, "a recording does not hold what jobs use");
	} else if (!meter_asks_scheduler(cluster)) {
		take_listed(meter);
	} else if (cluster_is_reached_by_flag(cluster)) {
		error_format(&meter->trouble,
			     "sstat reaches only this login node's own cluster; use --ssh");
	} else {
		start_query(meter, cluster, meter->query, &meter->capture, &meter->next.arena);
	}
}

void meter_ask_gpus(struct meter *meter, struct cluster *cluster)
{
	if (meter->gpu_capture.child) {
		return;
	}
	clear_reading(&meter->gpus);
	meter->gpu_trouble.text[0] = '\0';
	if (meter->job.gpus <= 0) {
		error_format(&meter->gpu_trouble, "it has no whole GPU");
	} else if (!meter_asks_scheduler(cluster) ||
		   !start_query(meter, cluster, SAMPLE_GPUS, &meter->gpu_capture,
				&meter->gpus.arena)) {
		error_format(&meter->gpu_trouble, "berth cannot run it inside a job here");
	}
}

/* sstat exits 0 whatever went wrong, so only its standard error tells. */
static void collect(struct meter *meter, const struct cluster *cluster, enum sample_query query,
		    struct task *capture, struct meter_reading *reading, struct error *err)
{
	struct facts facts = cluster_facts(cluster);

	if (capture_succeeded(capture, err)) {
		cluster_job_ops(cluster)->read_sample(&facts, &meter->job, query,
						      buf_text(&capture->output), &reading->sample,
						      &reading->arena);
		error_format(err, "%s", command_error_line(&reading->arena, &capture->child->end));
	}
	task_fini(capture);
}

static void collect_steps(struct meter *meter, struct cluster *cluster)
{
	struct error err;

	collect(meter, cluster, meter->query, &meter->capture, &meter->next, &err);
	if (meter->query == SAMPLE_ENDED_STEPS) {
		take_sample(meter);
		return;
	}
	meter->next.taken_ms = clock_steady_ms();
	meter->complaint = err;
	meter->query = SAMPLE_ENDED_STEPS;
	if (!known(meter->next.sample.cpu_ms)) {
		error_format(&meter->trouble, "%s",
			     text_or(err.text, "no step of it is measured; the site may gather no "
					       "usage"));
	} else if (!start_query(meter, cluster, meter->query, &meter->capture,
				&meter->next.arena)) {
		take_sample(meter);
	}
}

bool meter_advance(struct meter *meter, struct cluster *cluster)
{
	while (task_has_ended(&meter->capture)) {
		collect_steps(meter, cluster);
	}
	if (task_has_ended(&meter->gpu_capture)) {
		struct error err;

		collect(meter, cluster, SAMPLE_GPUS, &meter->gpu_capture, &meter->gpus, &err);
		meter->gpus.taken_ms = clock_steady_ms();
		if (!meter->gpus.sample.gpu_count) {
			error_format(
				&meter->gpu_trouble, "%s",
				text_or(err.text, "its list does not show which are the job's"));
		}
	}
	return !meter->capture.child && !meter->gpu_capture.child;
}

void meter_fini(struct meter *meter)
{
	task_fini(&meter->capture);
	task_fini(&meter->gpu_capture);
	arena_fini(&meter->next.arena);
	arena_fini(&meter->last.arena);
	arena_fini(&meter->gpus.arena);
	arena_fini(&meter->arena);
	*meter = (struct meter){0};
}
