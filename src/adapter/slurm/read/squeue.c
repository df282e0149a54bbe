/*
 * squeue. A job's name may hold any byte but NUL, so fields and records end in marks that
 * carry the query's random token, and a newline means nothing.
 */
#include "adapter/action_end.h"
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/reasons.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/ctld/pending.h"
#include "adapter/slurm/read/job_fields.h"
#include "adapter/slurm/read/records.h"
#include "adapter/slurm/slurm.h"
#include "base/buf.h"
#include "base/map.h"
#include "base/text.h"
#include "model/array_indexes.h"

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
	NUMBER, /* from here on, only for the user's own */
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
	CPUS, /* from here on, recordings may lack them */
	CPUS_PER_NODE,
	MAX_NODES,
	MIN_TIME,
	EXCLUDED_NODES,
	DISK,
	CPUS_PER_TRES,
	MEMORY_PER_TRES,
	THREADS,
	EXCLUSIVE,
	TRES_PER_SOCKET, /* and these */
	SOCKETS,
	PREFER,
	RESTARTS, /* from here on, they are no part of the request */
	SLUID,
	JOB_FIELD_COUNT,
};

static const char *const field_names[JOB_FIELD_COUNT] = {
	"JobArrayID",	"ArrayJobID",	 "ArrayTaskID",	 "UserName",	    "Account",
	"Partition",	"QOS",		 "State",	 "TimeLimit",	    "TimeUsed",
	"SubmitTime",	"StartTime",	 "NumNodes",	 "tres-alloc",	    "tres-per-node",
	"tres-per-job", "NodeList",	 "PriorityLong", "Dependency",	    "Reason",
	"WorkDir",	"Name",		 "JobID",	 "BatchFlag",	    "Command",
	"StdOut",	"StdErr",	 "exit_code",	 "EndTime",	    "NumTasks",
	"NTPerNode",	"cpus-per-task", "MinMemory",	 "tres-per-task",   "OverSubscribe",
	"Feature",	"Reservation",	 "ReqNodes",	 "NumCPUs",	    "MinCPUs",
	"MaxNodes",	"MinTime",	 "ExcNodes",	 "MinTmpDisk",	    "cpus-per-tres",
	"mem-per-tres", "Threads",	 "Exclusive",	 "tres-per-socket", "Sockets",
	"Prefer",	"RestartCnt",	 "SLUID",
};

/* What a list of everyone's jobs has after NAME, where tres-alloc may lack their GPUs. */
static const enum job_field gres_fields[] = {TASKS, TRES_PER_TASK, TRES_PER_SOCKET, SOCKETS};

/* What pending jobs with the same request share. */
struct pending {
	struct native record;
	struct request request;
};

struct squeue_state {
	struct job_reading reading;
	struct map pending; /* by the fields that they are read from */
	struct map reasons;
};

static void plan_squeue(struct query *query, struct command_spec *command, size_t field_count,
			size_t gres_count)
{
	struct job_reading *reading = query->state;
	struct buf format = {0};

	slurm_plan(query, command, "squeue --noheader --all --sort=i"); /* the cheapest order */
	/* --local saves an RPC, but would hide the rest of a federation that is shown as one. */
	if (!query->settings ||
	    !slurm_list_has(native_get(query->settings->native, "FederationParameters"),
			    "fed_display")) {
		command_add_words(command, &query->scratch, "--local");
	}
	reading->separator = arena_printf(&query->scratch, "\x1f%s", query->token);
	command->terminator = arena_printf(&query->scratch, "\x1e%s\n", query->token);
	for (size_t i = 0; i < field_count + gres_count; i++) {
		buf_printf(&format, "%s%s%s:", i ? reading->separator : "", i ? "," : "",
			   field_names[i < field_count ? i : gres_fields[i - field_count]]);
	}
	buf_printf(&format, "\x1e%s", query->token);
	words_add(&command->argv, &query->scratch, "-O");
	words_add(&command->argv, &query->scratch, buf_finish(&format, &query->scratch));
}

/* Whether tres-alloc counts every GPU and shard. By default, it counts none. */
static bool accounts_for_gres(const struct settings *settings)
{
	const char *types = settings ? native_get(settings->native, "GresTypes") : NULL;
	const char *tres = settings ? native_get(settings->native, "AccountingStorageTRES") : NULL;

	return settings &&
	       (!slurm_list_has(types, RESOURCE_GPU) || slurm_list_has(tres, "gres/gpu")) &&
	       (!slurm_list_has(types, SLURM_SHARD) || slurm_list_has(tres, "gres/shard"));
}

static bool plan_all(struct query *query, struct command_spec *command)
{
	plan_squeue(query, command, NUMBER,
		    accounts_for_gres(query->settings) ? 0 : COUNT_OF(gres_fields));
	return true;
}

/* slurmctld filters only by a single user, and sends ended jobs in any case. */
static bool plan_mine(struct query *query, struct command_spec *command)
{
	plan_squeue(query, command, JOB_FIELD_COUNT, 0);
	command_add_words(command, &query->scratch, "--states=all --me");
	return true;
}

/* Where the site does not account for GPUs or shards, only the request shows them. */
static void read_requested_gres(struct query *query, struct job *job, const char *text,
				int64_t times)
{
	bool has_gpus = job->gpus != 0, has_shards = job->gpu_shards != 0;

	for (struct slurm_gres gres; text && slurm_next_gres(&text, &gres);) {
		int64_t count = amount_multiply(gres.count, times);

		if (strcmp(gres.name, RESOURCE_GPU) == 0) {
			if (!job->gpu_type) {
				job->gpu_type = slurm_shared(query, gres.type);
			}
			if (!has_gpus) {
				job->gpus = amount_add(job->gpus, count);
			}
		} else if (strcmp(gres.name, SLURM_SHARD) == 0 && !has_shards) {
			job->gpu_shards = amount_add(job->gpu_shards, count);
		}
	}
}

static const struct pending *shared_pending(struct query *query, const struct job *job,
					    const char *const *fields)
{
	static const enum job_field asked[] = {ACCOUNT,	   PARTITION, QOS,	     TIME_LIMIT,
					       NODE_COUNT, TRES,      TRES_PER_NODE, TRES_PER_JOB};
	struct squeue_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	enum job_field keys[JOB_FIELD_COUNT];
	size_t count = COUNT_OF(asked), length = 0;
	char key[16384];

	memcpy(keys, asked, sizeof asked);
	for (enum job_field field = TASKS; field < RESTARTS && fields[field]; field++) {
		keys[count++] = field;
	}
	for (size_t i = 0; i < count && length < sizeof key; i++) {
		for (const char *at = fields[keys[i]]; *at && length + 1 < sizeof key; at++) {
			key[length++] = *at;
		}
		key[length++] = i + 1 < count ? '\n' : '\0';
	}
	/* A request too long for the key, as with a list of nodes, is not shared. */
	struct map_entry own = {0};
	struct map_entry *entry =
		length < sizeof key ? map_enter(&state->pending, &query->scratch, key) : &own;

	if (!entry->value) {
		struct pending *pending = arena_alloc(arena, sizeof *pending);

		for (size_t i = 0; i < count; i++) {
			if (keys[i] > TIME_LIMIT && slurm_text(fields[keys[i]])) {
				native_add(&pending->record, arena, field_names[keys[i]],
					   fields[keys[i]]);
			}
		}
		struct job recorded = *job;

		recorded.detail = &(struct job_detail){.record = &pending->record};
		pending->request = slurm_pending_request(&recorded, arena);
		entry->value = pending;
	}
	return entry->value;
}

/* Without --output, squeue makes up a path, which is wrong for a task of an array. */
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
			enum job_end end)
{
	struct arena *arena = &query->snapshot->arena;
	struct job_detail detail = job_detail_unknown();
	const char *command = slurm_text(fields[COMMAND]);
	const char *in_directory =
		command ? text_after(command, text_or(job->directory, "")) : NULL;

	detail.number =
		text_equal(fields[NUMBER], job->id) ? job->id : arena_strdup(arena, fields[NUMBER]);
	detail.indexes = slurm_shared(query, fields[ARRAY_TASKS]);
	detail.unique_id = arena_strdup(arena, slurm_text(fields[SLUID]));
	detail.restarts = amount_parse(fields[RESTARTS]);
	detail.interactive = text_equal(fields[IS_BATCH], "0");
	detail.output = text_or(read_log(query, job, detail.number, fields[OUTPUT]),
				slurm_default_log(job));
	detail.errors = read_log(query, job, detail.number, fields[ERRORS]);
	if (command && strchr(text_or(in_directory, command), ' ')) { /* it has arguments */
		detail.command = arena_printf(arena, "sbatch .%s", text_or(in_directory, command));
	}
	if (job_is_waiting(job)) {
		const struct pending *pending = shared_pending(query, job, fields);

		detail.record = &pending->record;
		detail.request = &pending->request;
	} else if (job_has_ended(job)) {
		detail.end = end;
		detail.end_s = amount_parse(fields[ENDED]);
		if (!job->nodes) {
			job->start_s = UNKNOWN;
		}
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
	enum job_end end = slurm_read_state(query, job, fields[STATE]);

	slurm_read_job_tres(query, job, fields[TRES]);
	if (job_is_waiting(job)) { /* its rate may change once it has nodes */
		job->billing = UNKNOWN;
	}
	read_requested_gres(query, job, fields[TRES_PER_JOB], 1);
	read_requested_gres(query, job, fields[TRES_PER_NODE], job->node_count);
	read_requested_gres(query, job, fields[TRES_PER_TASK], amount_parse(fields[TASKS]));
	read_requested_gres(query, job, fields[TRES_PER_SOCKET],
			    amount_multiply(job->node_count, amount_parse(fields[SOCKETS])));
	if (fields[NUMBER]) {
		read_detail(query, job, fields, end);
	}
	slurm_read_reason(job, &((struct squeue_state *)query->state)->reasons, &query->scratch);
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

	*job = job_unknown();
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

	if (count == NUMBER + COUNT_OF(gres_fields)) {
		for (size_t i = 0; i < COUNT_OF(gres_fields); i++) {
			fields[gres_fields[i]] = fields[NUMBER + i];
			fields[NUMBER + i] = NULL;
		}
		count = NUMBER;
	}
	return (count == NUMBER || count == CPUS || count == TRES_PER_SOCKET ||
		count == JOB_FIELD_COUNT) &&
	       take(query, fields);
}

bool slurm_take_job(struct query *query, struct native pairs)
{
	const char *fields[JOB_FIELD_COUNT] = {0};

	for (size_t i = 0; i < JOB_FIELD_COUNT; i++) {
		fields[i] = text_or(native_get(pairs, field_names[i]), "");
	}
	fields[NUMBER] = text_or(fields[NUMBER], NULL);
	return take(query, fields);
}

/* Older releases lack these fields, and leave them empty (parse_long_format). */
static bool lacks_newer_field(const char *line)
{
	return strstr(line, "format specification: Exclusive") ||
	       strstr(line, "format specification: ExcNodes") ||
	       strstr(line, "format specification: Prefer") ||
	       strstr(line, "format specification: SLUID");
}

/*
 * The first line of ERROR_TEXT that means that the list may be incomplete, or NULL.
 * Slurm's commands also print errors about slurm.conf and plugins, and then work.
 */
static const char *find_error(struct arena *arena, const char *error_text)
{
	static const char *const signs[] = {
		"slurm_load",	"format specification",
		"Invalid user", "contact",
		"connect",	"timed out",
		"Zero Bytes",	"receive",
		"protocol",	"unpack",
		"authenticat",	"munge",
		NULL,
	};
	struct words lines = words_split(arena, error_text, "\n");

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i];

		/* Where partitions are private, squeue complains and still lists the jobs. */
		if (strstr(line, "error") && !strstr(line, "Access/permission denied") &&
		    !lacks_newer_field(line) && failure_shows_any(line, signs)) {
			return text_or(text_after(line, "squeue: error: "), line);
		}
	}
	return NULL;
}

static enum outcome finish(struct query *query, const struct command_end *end, struct error *err)
{
	enum outcome outcome = slurm_finish(query, end, err);
	const char *error = find_error(&query->scratch, end->error_text);

	if (outcome == OUTCOME_COMPLETE && error) {
		error_format(err, "squeue: %s", error);
		return end->good_records ? OUTCOME_PARTIAL : OUTCOME_FAILED;
	}
	return outcome;
}

static const struct stage my_stages[] = {
	{"squeue", plan_mine, record, finish},
	{"federation", slurm_plan_federation, record, slurm_finish_federation},
	{"joined-tasks", slurm_plan_joined_tasks, record, slurm_finish_joined_tasks},
};
static const struct stage all_stages[] = {{"squeue", plan_all, record, finish}};

const struct reader slurm_my_jobs_reader = {my_stages, 3, sizeof(struct squeue_state), false};
const struct reader slurm_all_jobs_reader = {all_stages, 1, sizeof(struct squeue_state), false};
