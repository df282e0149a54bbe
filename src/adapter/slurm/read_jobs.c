/*
 * squeue. A job's name may hold any byte but NUL, so fields and records end in marks that
 * carry the query's random token, and a newline means nothing.
 */
#include "adapter/slurm/command.h"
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
	JOB_FIELD_COUNT,
};

static const char *const field_names[JOB_FIELD_COUNT] = {
	"JobArrayID", "ArrayJobID", "ArrayTaskID",   "UserName",     "Account",	   "Partition",
	"QOS",	      "State",	    "TimeLimit",     "TimeUsed",     "SubmitTime", "StartTime",
	"NumNodes",   "tres-alloc", "tres-per-node", "tres-per-job", "NodeList",   "PriorityLong",
	"Dependency", "Reason",	    "WorkDir",	     "Name",
};

static const struct {
	const char *name;
	enum job_state state;
} states[] = {
	{"PENDING", JOB_PENDING},      {"RUNNING", JOB_RUNNING},     {"CONFIGURING", JOB_STARTING},
	{"COMPLETING", JOB_ENDING},    {"STAGE_OUT", JOB_ENDING},    {"SIGNALING", JOB_RUNNING},
	{"RESIZING", JOB_RUNNING},     {"SUSPENDED", JOB_SUSPENDED}, {"STOPPED", JOB_SUSPENDED},
	{"REQUEUED", JOB_PENDING},     {"REQUEUE_FED", JOB_PENDING}, {"REQUEUE_HOLD", JOB_HELD},
	{"RESV_DEL_HOLD", JOB_HELD},   {"SPECIAL_EXIT", JOB_HELD},   {"COMPLETED", JOB_COMPLETED},
	{"CANCELLED", JOB_CANCELLED},  {"REVOKED", JOB_CANCELLED},   {"PREEMPTED", JOB_CANCELLED},
	{"FAILED", JOB_FAILED},	       {"TIMEOUT", JOB_FAILED},	     {"NODE_FAIL", JOB_FAILED},
	{"OUT_OF_MEMORY", JOB_FAILED}, {"BOOT_FAIL", JOB_FAILED},    {"DEADLINE", JOB_FAILED},
};

struct jobs_state {
	const char *separator;
	struct map strings; /* users, accounts and the like repeat from job to job */
};

static bool plan_all(struct query *query, struct step *step)
{
	struct jobs_state *state = query->state;
	struct buf format = {0};

	slurm_plan(query, step, "squeue --noheader --all");
	/* --local saves an RPC, but would hide the rest of a federation that is shown as one. */
	if (!query->settings ||
	    !slurm_list_has(native_get(query->settings->native, "FederationParameters"),
			    "fed_display")) {
		step_add_words(step, &query->scratch, "--local");
	}
	state->separator = arena_printf(&query->scratch, "\x1f%s", query->token);
	step->terminator = arena_printf(&query->scratch, "\x1e%s\n", query->token);
	for (size_t i = 0; i + 1 < JOB_FIELD_COUNT; i++) {
		buf_printf(&format, "%s:%s,", field_names[i], state->separator);
	}
	buf_printf(&format, "%s:\x1e%s", field_names[JOB_FIELD_COUNT - 1], query->token);
	words_add(&step->argv, &query->scratch, "-O");
	words_add(&step->argv, &query->scratch, buf_finish(&format, &query->scratch));
	return true;
}

/* One user is the only filter that the controller applies itself. */
static bool plan_mine(struct query *query, struct step *step)
{
	plan_all(query, step);
	step_add_words(step, &query->scratch, "--me");
	return true;
}

static bool split(char *text, const char *separator, const char *fields[JOB_FIELD_COUNT])
{
	size_t count = 0, length = strlen(separator);

	for (char *end; count + 1 < JOB_FIELD_COUNT && (end = strstr(text, separator));) {
		*end = '\0';
		fields[count++] = text;
		text = end + length;
	}
	fields[count++] = text;
	return count == JOB_FIELD_COUNT && !strstr(text, separator);
}

static const char *shared(struct query *query, const char *text)
{
	struct jobs_state *state = query->state;

	if (!slurm_text(text)) {
		return NULL;
	}
	struct map_entry *entry = map_enter(&state->strings, &query->scratch, text);

	if (!entry->value) {
		entry->value = arena_strdup(&query->snapshot->arena, text);
	}
	return entry->value;
}

/* Where the site does not account for GPUs, only the request shows them. */
static void read_requested_gpus(struct query *query, struct job *job, const char *text,
				int64_t times)
{
	bool counted = job->gpus != 0;

	for (struct slurm_gres gres; slurm_next_gres(&text, &gres);) {
		if (strcmp(gres.name, RESOURCE_GPU) == 0) {
			job->gpu_type = job->gpu_type ? job->gpu_type : shared(query, gres.type);
			if (!counted) {
				job->gpus =
					amount_add(job->gpus, amount_multiply(gres.count, times));
			}
		}
	}
}

static void read_resources(struct query *query, struct job *job, const char *const *fields)
{
	const char *cursor = fields[NODE_COUNT];

	job->node_count = amount_scan(&cursor); /* a pending job may give a range */
	job->cpus = job->mem_bytes = job->billing = UNKNOWN;
	cursor = fields[TRES];
	for (struct slurm_tres tres; slurm_next_tres(&cursor, &tres);) {
		int64_t amount = slurm_tres_amount(tres.resource, tres.value);
		const char *gpu_type = text_after(tres.resource, RESOURCE_GPU ":");

		if (strcmp(tres.resource, RESOURCE_CPU) == 0) {
			job->cpus = amount;
		} else if (strcmp(tres.resource, RESOURCE_MEMORY) == 0) {
			job->mem_bytes = amount;
		} else if (strcmp(tres.resource, RESOURCE_GPU) == 0) {
			job->gpus = amount;
		} else if (gpu_type) {
			job->gpu_type = shared(query, job->gpu_type ? "mixed" : gpu_type);
		} else if (strcmp(tres.resource, RESOURCE_BILLING) == 0 && job_is_active(job)) {
			job->billing = amount; /* before the start it is no quote */
		}
	}
	read_requested_gpus(query, job, fields[TRES_PER_JOB], 1);
	read_requested_gpus(query, job, fields[TRES_PER_NODE], job->node_count);
}

static void read_state(struct query *query, struct job *job, const char *const *fields)
{
	job->native_state = shared(query, fields[STATE]);
	for (size_t i = 0; i < COUNT_OF(states) && job->state == JOB_UNKNOWN; i++) {
		if (strcmp(states[i].name, fields[STATE]) == 0) {
			job->state = states[i].state;
		}
	}
	job->reason = strcmp(fields[REASON], "None") == 0 ? NULL : shared(query, fields[REASON]);
	slurm_explain_reason(job);
}

static bool record(struct query *query, char *text)
{
	const struct jobs_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	struct job_list *jobs = &query->snapshot->jobs;
	const char *fields[JOB_FIELD_COUNT];

	if (!split(text, state->separator, fields)) {
		return false;
	}
	/* A site's wrapper may print a notice before the first job. */
	const char *notice_end = strrchr(fields[ID], '\n');
	const char *id = notice_end ? notice_end + 1 : fields[ID];

	if (*id < '0' || *id > '9' || !*fields[STATE]) {
		return false;
	}
	struct job *job = arena_alloc(arena, sizeof *job);
	const char *tasks = slurm_text(fields[ARRAY_TASKS]);

	job->id = arena_strdup(arena, id);
	job->group = tasks ? shared(query, fields[ARRAY_ID]) : NULL;
	job->tasks = tasks ? slurm_count_indexes(tasks) : 1;
	job->name = arena_strdup(arena, fields[NAME]);
	job->user = shared(query, fields[USER]);
	job->account = shared(query, fields[ACCOUNT]);
	job->queue = shared(query, fields[PARTITION]);
	job->qos = shared(query, fields[QOS]);
	job->dependency = arena_strdup(arena, slurm_text(fields[DEPENDENCY]));
	job->directory = shared(query, fields[DIRECTORY]);
	job->nodes = arena_strdup(arena, slurm_text(fields[NODES]));
	job->priority = amount_parse(fields[PRIORITY]);
	job->wall_s = slurm_time_limit(fields[TIME_LIMIT], NULL);
	job->submit_s = amount_parse(fields[SUBMITTED]);
	job->start_s = amount_parse(fields[STARTED]);
	job->elapsed_s = slurm_seconds(fields[TIME_USED]);
	read_state(query, job, fields);
	read_resources(query, job, fields);
	*ARENA_PUSH(arena, jobs->items, jobs->count) = job;
	return true;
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
