/*
 * squeue. A job's name may hold any byte but NUL, so fields and records end in marks that
 * carry the query's random token, and a newline means nothing.
 */
#include "adapter/indexes.h"
#include "adapter/slurm/command.h"
#include "adapter/slurm/job_fields.h"
#include "adapter/slurm/records.h"
#include "adapter/slurm/slurm.h"
#include "adapter/slurm/values.h"
#include "base/buf.h"
#include "base/map.h"
#include "base/text.h"

#include <string.h>

/* Recordings hold these in order: add at the end, and let the new ones be absent. */
enum job_field {
	ID,
	ARRAY_ID,
	ARRAY_TASKS,
	USER,
	ACCOUNT,
	PARTITION,
	QOS,
	STATE,
	TIME_LIMIT,
	TIME_USED,
	SUBMITTED,
	STARTED,
	NODE_COUNT,
	TRES,
	TRES_PER_NODE,
	TRES_PER_JOB,
	NODES,
	PRIORITY,
	DEPENDENCY,
	REASON,
	DIRECTORY,
	NAME,
	NUMBER, /* from here on, only for the viewer's own */
	IS_BATCH,
	COMMAND,
	OUTPUT,
	ERRORS,
	EXIT,
	ENDED,
	TASKS,
	TASKS_PER_NODE,
	CPUS_PER_TASK,
	MEMORY,
	TRES_PER_TASK,
	SHARING,
	FEATURES,
	RESERVATION,
	NAMED_NODES,
	JOB_FIELD_COUNT,
};

static const char *const field_names[JOB_FIELD_COUNT] = {
	"JobArrayID",	"ArrayJobID",	 "ArrayTaskID",	 "UserName",	  "Account",
	"Partition",	"QOS",		 "State",	 "TimeLimit",	  "TimeUsed",
	"SubmitTime",	"StartTime",	 "NumNodes",	 "tres-alloc",	  "tres-per-node",
	"tres-per-job", "NodeList",	 "PriorityLong", "Dependency",	  "Reason",
	"WorkDir",	"Name",		 "JobID",	 "BatchFlag",	  "Command",
	"StdOut",	"StdErr",	 "exit_code",	 "EndTime",	  "NumTasks",
	"NTPerNode",	"cpus-per-task", "MinMemory",	 "tres-per-task", "OverSubscribe",
	"Feature",	"Reservation",	 "ReqNodes",
};

struct jobs_state {
	struct job_reading reading;
	struct map requests; /* by the fields that they are read from */
};

static void plan_squeue(struct query *query, struct step *step, size_t field_count)
{
	struct job_reading *reading = query->state;
	struct buf format = {0};

	slurm_plan(query, step, "squeue --noheader --all --sort=i"); /* the cheapest order */
	/* --local saves an RPC, but would hide the rest of a federation that is shown as one. */
	if (!query->settings ||
	    !slurm_list_has(native_get(query->settings->native, "FederationParameters"),
			    "fed_display")) {
		step_add_words(step, &query->scratch, "--local");
	}
	reading->separator = arena_printf(&query->scratch, "\x1f%s", query->token);
	step->terminator = arena_printf(&query->scratch, "\x1e%s\n", query->token);
	for (size_t i = 0; i + 1 < field_count; i++) {
		buf_printf(&format, "%s:%s,", field_names[i], reading->separator);
	}
	buf_printf(&format, "%s:\x1e%s", field_names[field_count - 1], query->token);
	words_add(&step->argv, &query->scratch, "-O");
	words_add(&step->argv, &query->scratch, buf_finish(&format, &query->scratch));
}

static bool plan_all(struct query *query, struct step *step)
{
	plan_squeue(query, step, NUMBER);
	return true;
}

/* One user is the only filter that the controller applies; it sends ended jobs in any case. */
static bool plan_mine(struct query *query, struct step *step)
{
	plan_squeue(query, step, JOB_FIELD_COUNT);
	step_add_words(step, &query->scratch, "--states=all --me");
	return true;
}

static struct gpu_request read_gpus(struct query *query, const char *text, enum gpus_per per)
{
	for (struct slurm_gres gres; slurm_next_gres(&text, &gres);) {
		if (text_equal(gres.name, RESOURCE_GPU)) {
			return (struct gpu_request){gres.count, slurm_shared(query, gres.type),
						    per};
		}
	}
	return (struct gpu_request){0};
}

/* Where the site does not account for GPUs, only the request shows them. */
static void read_requested_gpus(struct query *query, struct job *job, const char *text,
				int64_t times)
{
	bool counted = job->gpus != 0;

	for (struct slurm_gres gres; slurm_next_gres(&text, &gres);) {
		if (strcmp(gres.name, RESOURCE_GPU) == 0) {
			job->gpu_type =
				job->gpu_type ? job->gpu_type : slurm_shared(query, gres.type);
			if (!counted) {
				job->gpus =
					amount_add(job->gpus, amount_multiply(gres.count, times));
			}
		}
	}
}

/* squeue prints memory for each CPU just as it does memory for each node; the total tells. */
static struct memory read_memory(const struct job *job, const char *text, int64_t nodes)
{
	int64_t bytes = slurm_tres_amount(RESOURCE_MEMORY, text);

	if (bytes <= 0 || job->mem_bytes <= 0) {
		return (struct memory){0};
	}
	double each = (double)job->mem_bytes / (double)max64(job->cpus, 1) / (double)bytes;

	if (job->cpus > nodes && each > 0.99 && each < 1.01) { /* both are printed rounded */
		return (struct memory){MEMORY_PER_CPU, bytes / MIB * MIB};
	}
	return (struct memory){MEMORY_PER_NODE, job->mem_bytes / nodes / MIB * MIB};
}

/* squeue does not say whether the count of nodes was asked for, so it is taken as the least. */
static struct request read_request(struct query *query, const struct job *job,
				   const char *const *fields, int64_t nodes)
{
	struct arena *arena = &query->snapshot->arena;
	int64_t tasks = max64(amount_parse(fields[TASKS]), nodes);
	struct request request = {
		.queue = job->queue,
		.account = job->account,
		.qos = job->qos,
		.nodes = nodes > 1 ? nodes : 0,
		.max_nodes = nodes > 1 && tasks > nodes ? tasks : 0,
		.tasks = tasks > nodes ? tasks : 0,
		.tasks_per_node = max64(amount_parse(fields[TASKS_PER_NODE]), 0),
		.cpus_per_task =
			max64(max64(amount_parse(fields[CPUS_PER_TASK]), 0), job->cpus / tasks),
		.memory = read_memory(job, fields[MEMORY], nodes),
		.gpus = read_gpus(query, fields[TRES_PER_NODE], GPUS_PER_NODE),
		.features = slurm_shared(query, fields[FEATURES]),
		.whole_nodes = text_equal(fields[SHARING], "NO"),
		.wall_s = job->wall_s.kind == LIMIT_SET	   ? job->wall_s.value
			  : job->wall_s.kind == LIMIT_NONE ? INT64_MAX
							   : 0,
	};

	if (!request.gpus.count) {
		request.gpus = read_gpus(query, fields[TRES_PER_JOB], GPUS_PER_JOB);
	}
	if (!request.gpus.count) {
		request.gpus = read_gpus(query, fields[TRES_PER_TASK], GPUS_PER_TASK);
		request.tasks = request.gpus.count ? tasks : request.tasks;
	}
	if (slurm_text(fields[RESERVATION])) {
		native_add(&request.native, arena, "--reservation", fields[RESERVATION]);
	}
	if (slurm_text(fields[NAMED_NODES])) {
		native_add(&request.native, arena, "--nodelist", fields[NAMED_NODES]);
	}
	return request;
}

static const struct request *shared_request(struct query *query, const struct job *job,
					    const char *const *fields, int64_t nodes)
{
	enum { LONGEST_KEY = 1024 };
	static const enum job_field asked[] = {
		ACCOUNT,	PARTITION,     QOS,	     TIME_LIMIT,
		TRES,		TRES_PER_NODE, TRES_PER_JOB, TASKS,
		TASKS_PER_NODE, CPUS_PER_TASK, MEMORY,	     TRES_PER_TASK,
		SHARING,	FEATURES,      RESERVATION,  NAMED_NODES};
	struct jobs_state *state = query->state;
	char key[LONGEST_KEY], *end = key;

	for (size_t i = 0; i < COUNT_OF(asked) && end; i++) {
		end = memccpy(end, fields[asked[i]], '\0', (size_t)(key + sizeof key - 1 - end));
		if (end) {
			end[-1] = '\n';
			*end = '\0';
		}
	}
	struct map_entry unshared = {0};
	struct map_entry *entry =
		end ? map_enter(&state->requests, &query->scratch, key) : &unshared;
	if (!entry->value) {
		struct request request = read_request(query, job, fields, nodes);

		entry->value = arena_copy(&query->snapshot->arena, &request, sizeof request);
	}
	return entry->value;
}

/* For want of a path, squeue makes one up, which is wrong for a task of an array. */
static const char *read_log(struct query *query, const struct job *job, const char *number,
			    const char *path)
{
	const char *in_directory = text_after(path, text_or(job->directory, ""));
	const char *numbered = in_directory ? text_after(in_directory, "/slurm-") : NULL;

	return !slurm_text(path) || (numbered && text_equal(text_after(numbered, number), ".out"))
		       ? NULL
		       : slurm_shared(query, path);
}

static void read_detail(struct query *query, struct job *job, const char *const *fields,
			enum job_end end, int64_t nodes)
{
	struct arena *arena = &query->snapshot->arena;
	struct job_detail detail = job_detail_unknown();
	const char *command = slurm_text(fields[COMMAND]);
	const char *in_directory =
		command ? text_after(command, text_or(job->directory, "")) : NULL;

	detail.number =
		text_equal(fields[NUMBER], job->id) ? job->id : arena_strdup(arena, fields[NUMBER]);
	detail.indexes = slurm_shared(query, fields[ARRAY_TASKS]);
	detail.interactive = text_equal(fields[IS_BATCH], "0");
	detail.output = text_or(read_log(query, job, detail.number, fields[OUTPUT]),
				slurm_default_log(job));
	detail.errors = read_log(query, job, detail.number, fields[ERRORS]);
	if (command && strchr(text_or(in_directory, command), ' ')) { /* it has arguments */
		detail.command = arena_printf(arena, "sbatch .%s", text_or(in_directory, command));
	}
	if (job_is_waiting(job)) {
		detail.request = shared_request(query, job, fields, max64(nodes, 1));
	} else if (job_has_ended(job)) {
		detail.end = end;
		detail.end_s = amount_parse(fields[ENDED]);
		job->start_s = job->nodes ? job->start_s : UNKNOWN;
		slurm_read_exit(job, &detail, fields[EXIT]);
	}
	job->detail = arena_copy(arena, &detail, sizeof detail);
}

static void read_job(struct query *query, struct job *job, const char *const *fields)
{
	struct arena *arena = &query->snapshot->arena;
	const char *tasks = slurm_text(fields[ARRAY_TASKS]), *cursor = fields[NODE_COUNT];

	job->group = tasks ? slurm_shared(query, fields[ARRAY_ID]) : NULL;
	job->tasks = tasks ? indexes_count(tasks) : 1;
	job->name = arena_strdup(arena, fields[NAME]);
	job->user = slurm_shared(query, fields[USER]);
	job->account = slurm_shared(query, fields[ACCOUNT]);
	job->queue = slurm_shared(query, fields[PARTITION]);
	job->qos = slurm_shared(query, fields[QOS]);
	job->dependency = arena_strdup(arena, slurm_text(fields[DEPENDENCY]));
	job->directory = slurm_shared(query, fields[DIRECTORY]);
	job->nodes = arena_strdup(arena, slurm_text(fields[NODES]));
	job->node_count = amount_scan(&cursor); /* a pending job may give a range */
	job->priority = amount_parse(fields[PRIORITY]);
	job->wall_s = slurm_time_limit(fields[TIME_LIMIT], NULL);
	job->submit_s = amount_parse(fields[SUBMITTED]);
	job->start_s = amount_parse(fields[STARTED]);
	job->elapsed_s = slurm_seconds(fields[TIME_USED]);
	job->reason =
		text_equal(fields[REASON], "None") ? NULL : slurm_shared(query, fields[REASON]);
	job->billing = UNKNOWN;

	enum job_end end = slurm_read_state(query, job, fields[STATE]);
	int64_t nodes = slurm_read_job_tres(query, job, fields[TRES]);

	/* Before the start it is no quote. */
	job->billing = job_is_waiting(job) ? UNKNOWN : job->billing;
	read_requested_gpus(query, job, fields[TRES_PER_JOB], 1);
	read_requested_gpus(query, job, fields[TRES_PER_NODE], job->node_count);
	slurm_explain_reason(job);
	if (fields[NUMBER]) {
		read_detail(query, job, fields, end, nodes);
	}
}

static bool take(struct query *query, const char *const *fields)
{
	struct arena *arena = &query->snapshot->arena;
	struct job_list *jobs = &query->snapshot->jobs;
	/* A site's wrapper may print a notice before the first job. */
	const char *notice_end = strrchr(fields[ID], '\n');
	const char *id = notice_end ? notice_end + 1 : fields[ID];

	if (*id < '0' || *id > '9' || !*fields[STATE]) {
		return false;
	}
	struct job *job = arena_alloc(arena, sizeof *job);

	job->id = arena_strdup(arena, id);
	read_job(query, job, fields);
	if (job->detail && job_has_ended(job)) {
		*ARENA_PUSH(arena, jobs->ended, jobs->ended_count) = job;
	} else {
		*ARENA_PUSH(arena, jobs->items, jobs->count) = job;
	}
	return true;
}

static bool record(struct query *query, char *text)
{
	const char *fields[JOB_FIELD_COUNT] = {0};
	size_t count = slurm_split_job(query, text, fields, JOB_FIELD_COUNT);

	return (count == NUMBER || count == JOB_FIELD_COUNT) && take(query, fields);
}

bool slurm_take_job(struct query *query, struct native pairs)
{
	const char *fields[JOB_FIELD_COUNT] = {0};
	size_t count = native_get(pairs, field_names[NUMBER]) ? JOB_FIELD_COUNT : NUMBER;

	for (size_t i = 0; i < count; i++) {
		fields[i] = text_or(native_get(pairs, field_names[i]), "");
	}
	return take(query, fields);
}

static enum outcome finish(struct query *query, const struct step_end *end, struct error *err)
{
	enum outcome outcome = slurm_finish(query, end, err);
	/* Where partitions are private, squeue complains of that and still lists the jobs. */
	bool complained = strstr(end->complaint, "error") &&
			  !strstr(end->complaint, "Access/permission denied");

	if (outcome == OUTCOME_COMPLETE && complained) {
		error_format(err, "squeue: %s", step_complaint(&query->scratch, end));
		return end->good_records ? OUTCOME_PARTIAL : OUTCOME_FAILED;
	}
	return outcome;
}

static const struct stage my_stages[] = {{"squeue", plan_mine, record, finish}};
static const struct stage all_stages[] = {{"squeue", plan_all, record, finish}};

const struct reader slurm_my_jobs_reader = {my_stages, 1, sizeof(struct jobs_state), false};
const struct reader slurm_all_jobs_reader = {all_stages, 1, sizeof(struct jobs_state), false};
