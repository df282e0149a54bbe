#include "base/clock.h"
#include "base/text.h"
#include "budget/charge.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "jobs/meter.h"
#include "run/signals.h"
#include "session/polling_floor.h"

/* Each job costs calls to the controller and to its nodes. */
enum { MAX_MEASURED = 16, GAUGE_WIDTH = 20 };

static const struct option_spec options[] = {
	{"interval", 0, "TIME", "measure the CPUs over this time, 5s by default; 0: the whole run"},
	{"nvidia-smi", 0, NULL, "run it inside each job, for each GPU's own use"},
	{0},
};

struct top {
	struct invocation *call;
	struct job_set jobs;
	struct meter *meters;
	int64_t listed_ms; /* when the queue was read, in steady time */
};

static int64_t elapsed_s(const struct top *top, size_t index)
{
	return amount_add(top->jobs.items[index]->elapsed_s,
			  (clock_steady_ms() - top->listed_ms + 500) / 1000);
}

/* True if any job has figures. */
static bool measure(struct top *top, bool with_gpus)
{
	struct cluster *cluster = top->call->cluster;
	bool is_over = false, any = false;

	signals_catch();
	for (size_t i = 0; i < top->jobs.count; i++) {
		meter_ask(&top->meters[i], cluster, top->jobs.items[i], elapsed_s(top, i));
		if (with_gpus && top->jobs.items[i]->gpus > 0) {
			meter_ask_gpus(&top->meters[i], cluster);
		}
	}
	do {
		is_over = true;
		for (size_t i = 0; i < top->jobs.count; i++) {
			is_over = meter_advance(&top->meters[i], cluster) && is_over;
			any = any || top->meters[i].point_count;
		}
	} while (!is_over && capture_wait_any());
	for (size_t i = 0; !is_over && i < top->jobs.count; i++) {
		meter_fini(&top->meters[i]);
	}
	signals_release();
	signals_die_if_asked();
	return any;
}

static json_t *gpu_use_json(const struct job *job, const struct meter_report *report)
{
	json_t *gpus = report->gpu_count || job->gpus == 0 ? json_array() : json_null();

	for (size_t i = 0; i < report->gpu_count; i++) {
		const struct gpu_use *gpu = &report->gpus[i];

		json_array_append_new(gpus,
				      object_of("busy_percent", amount_json(gpu->busy_percent),
						"mem_used_bytes", amount_json(gpu->mem_used_bytes),
						"mem_bytes", amount_json(gpu->mem_bytes), "node",
						text_json(gpu->node), "is_mean",
						json_boolean(!gpu->node && report->gpu_count > 1)));
	}
	return gpus;
}

static json_t *use_json(const void *context, size_t index)
{
	const struct top *top = context;
	const struct job *job = top->jobs.items[index];
	const struct meter *meter = &top->meters[index];
	struct meter_report report = meter_report(meter, top->call->cluster, &top->call->arena);

	return object_of(
		"id", text_json(job->id), "name", text_json(job->name), "elapsed_s",
		amount_json(elapsed_s(top, index)), "cpus", amount_json(job->cpus), "cpus_busy",
		meter->cpus_busy < 0
			? json_null()
			: json_real((double)amount_from_real(meter->cpus_busy * 100) / 100),
		"interval_s", amount_json(meter->span_s ? meter->span_s : UNKNOWN), "mem_bytes",
		amount_json(meter->last.sample.mem_bytes), "mem_peak_bytes",
		amount_json(meter->peak_mem_bytes), "mem_limit_bytes", amount_json(job->mem_bytes),
		"node_count", amount_json(job->node_count), "nodes_measured",
		amount_json(meter->last.sample.nodes), "gpus", amount_json(job->gpus), "gpu_use",
		gpu_use_json(job, &report), "gpus_idle_s", amount_json(report.gpus_idle_s),
		"warning", text_json(report.warning), "notes", words_json(report.notes));
}

static void print_gauge(const struct meter_gauge *gauge)
{
	int64_t filled = min64(amount_from_real(gauge->share * GAUGE_WIDTH), GAUGE_WIDTH);
	const char *bar = text_is_unicode() ? "━" : "#", *track = text_is_unicode() ? "─" : "-";

	output_part(stdout, TONE_MUTED, "  %-8s", gauge->label);
	for (int i = 0; gauge->share >= 0 && i < GAUGE_WIDTH; i++) {
		output_part(stdout, i < filled ? gauge->tone : TONE_MUTED, "%s",
			    i < filled ? bar : track);
	}
	output_line(stdout, TONE_PLAIN, "%s%s", gauge->share >= 0 ? "  " : "", gauge->text);
}

static void print_use(const struct top *top, size_t index)
{
	struct invocation *call = top->call;
	const struct job *job = top->jobs.items[index];
	struct meter_report report = meter_report(&top->meters[index], call->cluster, &call->arena);
	const char *cost = charge_so_far(call->cluster, job, elapsed_s(top, index), &call->arena);
	struct buf line = {0};

	buf_printf(&line, "%s (%s)%s%s: %s", job->id, text_or(job->name, "no name"),
		   job->nodes ? " on " : "", text_or(job->nodes, ""),
		   format_duration(elapsed_s(top, index)).text);
	if (job->wall_s.kind == LIMIT_SET) {
		buf_printf(&line, " of %s", format_duration(job->wall_s.value).text);
	}
	buf_printf(&line, "%s%s", cost ? "; " : "", text_or(cost, ""));
	output_wrapped(stdout, TONE_STRONG, 0, buf_finish(&line, &call->arena));
	for (size_t i = 0; i < report.gauge_count; i++) {
		print_gauge(&report.gauges[i]);
	}
	output_wrapped(stdout, TONE_WARNING, 2, report.warning);
	output_each(stdout, TONE_MUTED, 2, report.notes);
	if (job->gpus > 0 && !report.gpu_count && !option_value(call, "nvidia-smi") &&
	    meter_asks_scheduler(call->cluster)) {
		output_line(stdout, TONE_MUTED, "  --nvidia-smi asks the GPUs themselves.");
	}
}

static void add_running(struct top *top, const struct job *job)
{
	for (size_t i = 0; i < top->jobs.count && i < MAX_MEASURED; i++) {
		if (top->jobs.items[i] == job) {
			return;
		}
	}
	if (job->state == JOB_RUNNING) {
		job_set_add(&top->jobs, &top->call->arena, job);
	}
}

/* EXIT_PROBLEM if a job that was named is not running. */
static enum exit_code find_running(struct top *top)
{
	struct invocation *call = top->call;
	struct facts facts = cluster_facts(call->cluster);
	enum exit_code code = EXIT_OK;

	for (size_t i = 0; !call->operands.count && facts.my_jobs && i < facts.my_jobs->count;
	     i++) {
		add_running(top, facts.my_jobs->items[i]);
	}
	for (size_t i = 0; i < call->operands.count; i++) {
		const char *id = call->operands.items[i];
		struct job_set found = lookup_mine(&facts, id, &call->arena);
		bool runs = false;

		if (!found.count) {
			return no_such_job(call, id);
		}
		for (size_t k = 0; k < found.count; k++) {
			add_running(top, found.items[k]);
			runs = runs || found.items[k]->state == JOB_RUNNING;
		}
		if (!runs) {
			output_error("job %s is %s, not running; see 'berth %s %s'", id,
				     job_state_word(found.items[0]),
				     job_has_ended(found.items[0]) ? "history" : "why", id);
			code = EXIT_PROBLEM;
		}
	}
	if (top->jobs.count > MAX_MEASURED) {
		output_error("these are the first %d of %zu running jobs; name the others",
			     MAX_MEASURED, top->jobs.count);
		top->jobs.count = MAX_MEASURED;
	}
	return code;
}

static void fetch(struct invocation *call)
{
	fetch_my_jobs(call);
	for (size_t i = 0; i < call->operands.count; i++) {
		struct facts facts = cluster_facts(call->cluster);

		if (!lookup_mine(&facts, call->operands.items[i], &call->arena).count) {
			fetch_sources(call, WANT(SOURCE_HISTORY));
		}
	}
	/* The release says what its GPU accounting is worth, and the rest give the price. */
	fetch_quietly(call, WANT(SOURCE_SETTINGS) | WANT(SOURCE_LIMITS) | WANT(SOURCE_QUEUES));
}

static enum exit_code measure_and_print(struct top *top, int64_t interval_s, enum exit_code code)
{
	struct invocation *call = top->call;
	bool has_gpus = option_value(call, "nvidia-smi") != NULL;
	bool is_known = cluster_facts(call->cluster).my_jobs != NULL;

	top->meters = arena_alloc(&call->arena, (top->jobs.count + 1) * sizeof *top->meters);
	if (measure(top, has_gpus) && interval_s && meter_asks_scheduler(call->cluster) &&
	    interval_s >= cluster_profile(call->cluster)->poll_floor_s) {
		cli_sleep(interval_s * 1000);
		measure(top, false);
	}
	if (call->json) {
		json_print_list(call, "jobs", is_known, top->jobs.count, use_json, top);
	} else if (is_known && !top->jobs.count && !call->operands.count) {
		output_line(stdout, TONE_PLAIN, "None of your jobs is running.");
	}
	for (size_t i = 0; i < top->jobs.count; i++) {
		if (!call->json) {
			print_use(top, i);
		}
		if (!top->meters[i].point_count || top->meters[i].gpu_trouble.text[0]) {
			code = EXIT_UNKNOWN;
		}
		meter_fini(&top->meters[i]);
	}
	return print_source_errors(call, code);
}

static enum exit_code run(struct invocation *call)
{
	const char *interval = option_value(call, "interval");
	int64_t interval_s = interval ? amount_parse(interval) : METER_INTERVAL_MS / 1000;
	struct top top = {.call = call};
	struct error err;

	if ((!known(interval_s) && !parse_duration(interval, &interval_s, &err)) ||
	    interval_s > HOUR_S) {
		return usage_error(call,
				   "--interval takes a time of up to an hour, as 30s; not '%s'",
				   interval);
	}
	if (!operands_are_ids(call)) {
		return EXIT_USAGE;
	}
	fetch(call);
	top.listed_ms = clock_steady_ms() -
			max64(cluster_source_status(call->cluster, SOURCE_MY_JOBS).age_s, 0) * 1000;

	enum exit_code code = find_running(&top);
	bool asks = top.jobs.count && meter_asks_scheduler(call->cluster);

	if (code > EXIT_PROBLEM) {
		return code;
	}
	if (asks && !cluster_claim_sample(call->cluster, true)) {
		return output_failure(
			EXIT_UNKNOWN, "the site allows one measurement in %s; try again later",
			format_duration(cluster_profile(call->cluster)->poll_floor_s).text);
	}
	return measure_and_print(&top, interval_s, code);
}

const struct command top_command = {
	.name = "top",
	.operands = "[JOB...]",
	.summary = "what running jobs really use",
	.about = "Shows the CPUs, memory and GPUs that your running jobs use, beside what they "
		 "asked for. On Slurm it takes five seconds, to see how busy the CPUs are now.",
	.examples = "berth top\tall your running jobs\n"
		    "berth top 4107 --nvidia-smi\tone job, and each of its GPUs",
	.max_operands = SIZE_MAX,
	.options = options,
	.run = run,
};
