/* sacct: the jobs that ended lately, and what their steps used. */
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/read/job_fields.h"
#include "adapter/slurm/read/sacct_charges.h"
#include "adapter/slurm/read/step_usage.h"
#include "adapter/slurm/resubmit/submit_line.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <string.h>

/* The name comes first: only there can a line end in it not be taken for the record's. */
#define FIELDS \
	"JobName,JobID,JobIDRaw,User,Account,Partition,QOS,State,ExitCode,Submit,Start,End," \
	"ElapsedRaw,TimelimitRaw,AllocTRES,TotalCPU,MaxRSS,NTasks,TRESUsageInTot,NodeList,WorkDir"

#define ENDED_STATES "--state=BF,CA,CD,DL,F,NF,OOM,PR,RQ,TO"

enum field_index {
	NAME,
	ID,
	NUMBER,
	USER,
	ACCOUNT,
	QUEUE,
	QOS,
	STATE,
	EXIT,
	SUBMITTED,
	STARTED,
	ENDED,
	ELAPSED,
	LIMIT,
	TRES,
	CPU,
	TASK_MEMORY,
	TASKS,
	USAGE,
	NODES,
	DIRECTORY,
	SUBMIT_LINE, /* this and the rest only where the release has them */
	OUTPUT,
	ERRORS,
	SLUID,
	RESTARTS,
	MAX_FIELDS
};

/* A shorter step may end before Slurm first samples it. */
enum { SAMPLED_STEP_S = 60, MAX_STEPS_AT_ONCE = 1024 };

struct running_step {
	int64_t end_s, bytes;
};

/* What the steps of one job have used so far. */
struct step_totals {
	int64_t job_cpu_ms, cpu_ms, peak_mem_bytes;
	int64_t gpu_percent_s; /* each step's peak, times its length */
	bool lacks_gpus;       /* a step's use of them was not measured */
	struct step_nodes nodes;
	size_t running_count;
};

struct history_state {
	struct job_reading reading;
	struct map runs; /* that earlier slices gave */
	struct job *job; /* whose steps follow */
	struct job_detail *detail;
	struct step_totals steps;
	struct running_step running[MAX_STEPS_AT_ONCE];
};

static void plan_sacct(struct query *query, struct command_spec *command, const char *choice,
		       bool with_paths)
{
	struct facts facts = {.settings = query->settings};

	slurm_plan_sacct(
		query, command,
		arena_printf(&query->scratch, "--noconvert %s --format=" FIELDS "%s%s%s", choice,
			     with_paths && slurm_since(&facts, 2108) ? ",SubmitLine" : "",
			     with_paths && slurm_since(&facts, 2405) ? ",StdOut,StdErr" : "",
			     with_paths && slurm_since(&facts, 2411) ? ",SLUID,Restarts" : ""));
}

static void plan_ended(struct query *query, struct command_spec *command, bool with_paths)
{
	query->snapshot->jobs.since_s = query->snapshot->taken_ms / 1000 - HISTORY_DAYS * DAY_S;
	/* Without the states, a job that was cancelled while held is left out. */
	plan_sacct(query, command,
		   arena_printf(&query->scratch, ENDED_STATES " %s", sacct_slice_options(query)),
		   with_paths);
}

static bool plan_mine(struct query *query, struct command_spec *command)
{
	plan_ended(query, command, true);
	words_printf(&command->argv, &query->scratch, "--user=%s", query->user->name);
	if (!query->settings->keeps_accounts) {
		query->snapshot->caveat = "this cluster keeps no accounting, so only the jobs that "
					  "ended in the last minutes are known";
	}
	return query->settings->keeps_accounts;
}

static bool plan_sample(struct query *query, struct command_spec *command)
{
	const struct history_state *state = query->state;

	plan_sacct(query, command,
		   arena_printf(&query->scratch, "--jobs=%s",
				recent_jobs_ids(&state->reading.recent, &query->scratch)),
		   true);
	words_printf(&command->argv, &query->scratch, "--user=%s", query->user->name);
	return state->reading.recent.count > 0;
}

static bool plan_team(struct query *query, struct command_spec *command)
{
	const struct history_state *state = query->state;
	struct arena *arena = &query->scratch;
	struct team_scope scope = teams_scope(&query->profile->teams, false, arena);

	plan_ended(query, command, false);
	query->snapshot->jobs.hides_others = query->settings->hides_jobs;
	if (scope.any_account && !scope.any_user) {
		words_add_all(&command->argv, arena,
			      WORDS("--user", words_join(arena, scope.users, ",")));
		return query->settings->keeps_accounts;
	}
	words_merge(&scope.accounts, arena, state->reading.accounts);
	command_add_words(command, arena, "--allusers --accounts");
	words_add(&command->argv, arena, words_join(arena, scope.accounts, ","));
	return query->settings->keeps_accounts && scope.accounts.count > 0;
}

/* None at all means that it was not measured. */
static int64_t read_cpu_ms(const char *text)
{
	int64_t ms = step_cpu_ms(text);

	return ms > 0 ? ms : UNKNOWN;
}

/* Unlike a request for memory, a measure of it without a unit is in bytes. */
static int64_t read_measured_bytes(const char *text)
{
	int64_t bytes = slurm_tres_amount("bytes", text);

	return bytes > 0 ? bytes : UNKNOWN;
}

/* The memory of this step of srun's and of those that ran beside it. They come as they started. */
static int64_t with_running_steps(struct history_state *state, const char *const *fields,
				  int64_t bytes)
{
	int64_t start_s = amount_parse(fields[STARTED]), total = bytes;
	size_t count = 0;

	if (!known(bytes) || !known(start_s) ||
	    !known(amount_parse(strchr(fields[NUMBER], '.') + 1))) {
		return bytes;
	}
	for (size_t i = 0; i < state->steps.running_count; i++) {
		if (state->running[i].end_s > start_s) {
			total = amount_add(total, state->running[i].bytes);
			state->running[count++] = state->running[i];
		}
	}
	if (count < MAX_STEPS_AT_ONCE) {
		state->running[count++] = (struct running_step){amount_parse(fields[ENDED]), bytes};
	}
	state->steps.running_count = count;
	return total;
}

/*
 * An ended step has only the peak of each task's use of GPUs (_local_jobacctinfo_aggregate), so
 * this gives the most that the mean can have been.
 */
static void add_gpu_use(struct query *query, int64_t percent, const char *const *fields)
{
	struct history_state *state = query->state;
	struct step_totals *steps = &state->steps;
	const struct job *job = state->job;
	int64_t length_s = amount_parse(fields[ELAPSED]);

	if (known(percent)) {
		steps->gpu_percent_s = amount_add(max64(steps->gpu_percent_s, 0),
						  amount_multiply(percent, length_s));
	} else if (length_s >= SAMPLED_STEP_S && !strstr(fields[NUMBER], ".extern")) {
		steps->lacks_gpus = true;
	}
	bool is_measured =
		known(steps->gpu_percent_s) && !steps->lacks_gpus &&
		job->elapsed_s >= SAMPLED_STEP_S && steps->nodes.count >= job->node_count &&
		step_gpus_are_measured(&(struct facts){.settings = query->settings}, job);

	state->detail->gpu_percent = is_measured ? min64(steps->gpu_percent_s / job->elapsed_s,
							 amount_multiply(job->gpus, 100))
						 : UNKNOWN;
	state->detail->gpu_is_peak = true;
}

/* MaxRSS is that of the largest task alone. */
static void add_step(struct query *query, const char *const *fields)
{
	struct history_state *state = query->state;
	struct job_detail *detail = state->detail;
	struct step_totals *steps = &state->steps;
	struct step_usage usage = step_usage_read(fields[USAGE]);
	int64_t tasks = max64(amount_parse(fields[TASKS]), 1);
	int64_t own_bytes =
		usage.mem_bytes > 0
			? usage.mem_bytes
			: amount_multiply(read_measured_bytes(fields[TASK_MEMORY]), tasks);
	int64_t bytes = with_running_steps(state, fields, own_bytes);

	/* TotalCPU lacks the time of processes that were killed. */
	steps->cpu_ms = amount_add(steps->cpu_ms, max64(usage.cpu_ms, 0));
	if (bytes > steps->peak_mem_bytes) {
		steps->peak_mem_bytes = bytes;
		detail->peak_is_estimate = tasks > 1 || bytes > own_bytes;
	}
	step_nodes_add(&steps->nodes, state->job, fields[NUMBER], fields[NODES],
		       read_cpu_ms(fields[CPU]), &query->scratch);
	add_gpu_use(query, usage.gpu_percent, fields);

	bool is_measured =
		steps->nodes.count >= state->job->node_count || state->job->node_count == 1;
	int64_t cpu_ms = max64(steps->cpu_ms, steps->job_cpu_ms);

	detail->cpu_ms = is_measured && cpu_ms > 0 ? cpu_ms : UNKNOWN;
	detail->peak_mem_bytes = is_measured ? steps->peak_mem_bytes : UNKNOWN;
	/* Without cgroups, a job that is killed for its memory is recorded as merely failed. */
	bool over = detail->signal > 0 && state->job->mem_bytes > 0 &&
		    read_measured_bytes(fields[TASK_MEMORY]) >
			    state->job->mem_bytes / max64(state->job->node_count, 1);

	if ((detail->end == END_EXIT_CODE || detail->end == END_SIGNAL) &&
	    (over || text_equal(fields[STATE], "OUT_OF_MEMORY"))) {
		detail->end = END_OUT_OF_MEMORY;
	}
}

/* "5_3" or "6_[3-6%2]". */
static void read_array(struct query *query, struct job *job, struct job_detail *detail)
{
	const char *tasks = strchr(job->id, '_');

	if (tasks) {
		job->group = slurm_shared(
			query, label_printf("%.*s", (int)(tasks - job->id), job->id).text);
		tasks += strspn(tasks, "_[");
		detail->indexes = arena_strcut(&query->snapshot->arena, tasks, "]");
		job->tasks = indexes_count(detail->indexes);
	}
}

static void read_paths(struct query *query, struct job_detail *detail, const char *const *fields)
{
	detail->command = slurm_shared(query, fields[SUBMIT_LINE]);
	detail->interactive = submit_line_is_interactive(fields[SUBMIT_LINE]);
	detail->output = slurm_shared(query, fields[OUTPUT]);
	detail->errors = slurm_shared(query, fields[ERRORS]);
	detail->unique_id = arena_strdup(&query->snapshot->arena, slurm_text(fields[SLUID]));
	detail->restarts = amount_parse(fields[RESTARTS]);
}

static void read_job(struct query *query, struct job *job, struct job_detail *detail,
		     const char *const *fields)
{
	bool started = *fields[TRES] != '\0';

	*job = job_unknown();
	job->billing = 0; /* a rate of 0 is left out of AllocTRES */
	job->id = arena_strdup(&query->snapshot->arena, fields[ID]);
	job->tasks = 1;
	job->name = text_or(slurm_shared(query, fields[NAME]), "");
	job->user = slurm_shared(query, fields[USER]);
	job->account = slurm_shared(query, fields[ACCOUNT]);
	job->queue = slurm_shared(query, fields[QUEUE]);
	job->qos = slurm_shared(query, fields[QOS]);
	job->directory = slurm_shared(query, fields[DIRECTORY]);
	job->nodes = started ? slurm_shared(query, fields[NODES]) : NULL;
	job->wall_s = slurm_read_raw_limit(fields[LIMIT]);
	job->submit_s = amount_parse(fields[SUBMITTED]);
	job->start_s = started ? amount_parse(fields[STARTED]) : UNKNOWN;
	job->elapsed_s = amount_parse(fields[ELAPSED]);
	job->detail = detail;
	*detail = job_detail_unknown();
	detail->number = arena_strdup(&query->snapshot->arena, fields[NUMBER]);
	detail->end = slurm_read_state(query, job, fields[STATE]);
	detail->end_s = amount_parse(fields[ENDED]);
	detail->cpu_ms = read_cpu_ms(fields[CPU]);
	job->node_count = slurm_read_job_tres(query, job, fields[TRES]);
	if (job->state == JOB_PENDING && !text_equal(job->native_state, "PENDING")) {
		job->state = JOB_CANCELLED; /* an earlier run of a requeued job */
		job->reason_words = "requeued";
	}
	slurm_read_exit(job, detail, fields[EXIT]);
	read_array(query, job, detail);
	read_paths(query, detail, fields);
}

/* A job at the edge of two slices is listed in both. */
static bool was_listed(struct query *query, const char *const *fields)
{
	struct history_state *state = query->state;

	return (state->reading.slices.width_s || (query->span && query->span->either)) &&
	       !map_add(&state->runs, &query->scratch,
			label_printf("%s %s %s", fields[NUMBER], fields[SUBMITTED], fields[ENDED])
				.text);
}

static bool record(struct query *query, char *text)
{
	struct history_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	struct job_list *jobs = &query->snapshot->jobs;
	const char *fields[MAX_FIELDS] = {0};

	if (slurm_split_job(query, text, fields, MAX_FIELDS) < SUBMIT_LINE ||
	    !known(amount_parse(fields[ELAPSED]))) {
		return false;
	}
	if (strchr(fields[NUMBER], '.')) {
		const char *rest = state->job ? text_after(fields[ID], state->job->id) : NULL;

		if (rest && *rest == '.') {
			add_step(query, fields);
		}
		return true;
	}
	/* With 22.05, a job that ends before its start is recorded has a bare row for a moment. */
	if ((text_equal(fields[NAME], "allocation") && !*fields[QUEUE] && !*fields[DIRECTORY]) ||
	    was_listed(query, fields)) {
		state->job = NULL;
		return true;
	}
	state->job = arena_alloc(arena, sizeof *state->job);
	state->detail = arena_alloc(arena, sizeof *state->detail);
	read_job(query, state->job, state->detail, fields);
	state->steps = (struct step_totals){.job_cpu_ms = state->detail->cpu_ms,
					    .peak_mem_bytes = UNKNOWN,
					    .gpu_percent_s = UNKNOWN};
	if (job_has_ended(state->job) || state->reading.recent.count ||
	    (query->span && job_is_active(state->job))) {
		*ARENA_PUSH(arena, jobs->items, jobs->count) = state->job;
	}
	return true;
}

/*
 * With no state, sacct gives each job that ran in the slice. Naming SUSPENDED instead has slurmdbd
 * read its whole job table (_state_time_string, 22.05 to 26.05).
 */
static void plan_span(struct query *query, struct command_spec *command, struct words users,
		      struct words accounts)
{
	query->snapshot->jobs.since_s = query->span->since_s;
	plan_sacct(query, command,
		   arena_printf(&query->scratch, "%s%s",
				query->span->only_ended ? ENDED_STATES " " : "",
				sacct_slice_options(query)),
		   sacct_span_is_own(query));
	sacct_add_owners(query, command, users, accounts);
}

static bool plan_span_users(struct query *query, struct command_spec *command)
{
	plan_span(query, command, query->span->users,
		  query->span->either ? (struct words){0} : query->span->accounts);
	return true;
}

/* sacct joins --user and --accounts by "and", so "or" takes a second call. */
static bool plan_span_accounts(struct query *query, struct command_spec *command)
{
	plan_span(query, command, (struct words){0}, query->span->accounts);
	return query->span->either;
}

static const struct stage span_stages[] = {
	{"privacy", sacct_plan_privacy, sacct_record_privacy, slurm_finish_nonempty},
	{"sacct", plan_span_users, record, sacct_finish_charges},
	{"sacct-accounts", plan_span_accounts, record, sacct_finish_charges},
};
static const struct stage my_stages[] = {{"sacct", plan_mine, record, sacct_finish_slice}};
static const struct stage team_stages[] = {
	{"accounts", slurm_plan_my_accounts, slurm_record_my_account, slurm_finish},
	{"sacct", plan_team, record, sacct_finish_slice},
};
static const struct stage recent_stages[] = {
	{"window", recent_jobs_plan, recent_jobs_record, recent_jobs_finish},
	{"sacct", plan_sample, record, slurm_finish},
};

const struct reader slurm_span_reader = {span_stages, COUNT_OF(span_stages),
					 sizeof(struct history_state), true};
const struct reader slurm_history_reader = {my_stages, COUNT_OF(my_stages),
					    sizeof(struct history_state), true};
const struct reader slurm_team_history_reader = {team_stages, COUNT_OF(team_stages),
						 sizeof(struct history_state), true};
const struct reader slurm_recent_jobs_reader = {recent_stages, COUNT_OF(recent_stages),
						sizeof(struct history_state), true};
