/* One entry of "qstat -f" as a job. */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/qsub/chunks.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <ctype.h>
#include <signal.h>
#include <string.h>

/* A job's exit status is this plus the signal that ended it. */
enum { SIGNALLED = 256 };

#define DELETED_SUBSTATE "91"

struct job_entry {
	struct native attributes;
	enum pbs_dialect dialect;
	bool has_local_times;
	struct arena *arena, *scratch;
};

static const char *get(const struct job_entry *entry, const char *key)
{
	return native_get(entry->attributes, key);
}

/* What the two dialects call by different names. */
static const char *either(const struct job_entry *entry, const char *pro, const char *torque)
{
	return get(entry, entry->dialect == DIALECT_PRO ? pro : torque);
}

static const char *asked(const struct job_entry *entry, const char *name)
{
	return pbs_attribute(entry->attributes, "Resource_List", name);
}

static enum job_state read_state(char letter)
{
	static const char letters[] = "RBESUQWTHCFX";
	static const enum job_state states[] = {
		JOB_RUNNING, JOB_RUNNING, JOB_ENDING, JOB_SUSPENDED, JOB_SUSPENDED, JOB_PENDING,
		JOB_PENDING, JOB_PENDING, JOB_HELD,   JOB_COMPLETED, JOB_COMPLETED, JOB_COMPLETED,
	};
	const char *found = strchr(letters, letter);

	return found ? states[found - letters] : JOB_UNKNOWN;
}

/* "gpu02/0-11+gpu01/0-11", "gpu02/0*12" or a term for each core. */
static void read_hosts(struct job *job, const struct job_entry *entry)
{
	struct words hosts = words_split(entry->scratch, get(entry, "exec_host"), "+");

	for (size_t i = 0; i < hosts.count; i++) {
		hosts.items[i] = arena_strcut(entry->scratch, hosts.items[i], "/");
	}
	hosts = words_unique(entry->scratch, hosts);
	if (hosts.count) {
		words_sort(hosts);
		job->nodes = arena_strdup(entry->arena, hostlist_fold(entry->scratch, hosts));
		job->node_count = (int64_t)hosts.count;
	}
}

/* OpenPBS adds a job's chunks up; Torque leaves that to the reader. */
static void read_size(struct job *job, const struct job_entry *entry)
{
	bool pro = entry->dialect == DIALECT_PRO;
	const char *spec = asked(entry, pro ? "select" : "nodes");
	struct chunks chunks = {0};
	struct error ignored;

	if (spec) {
		chunks_parse(spec, pro, entry->scratch, &chunks, &ignored);
	}
	struct chunk total = chunks_total(chunks);
	int64_t cpus =
		max64(amount_parse(asked(entry, "ncpus")), amount_parse(asked(entry, "procs")));

	job->node_count = spec ? total.count : amount_parse(asked(entry, "nodect"));
	job->cpus = max64(max64(total.cpus, cpus), 1);
	job->gpus = max64(total.gpus, amount_parse(asked(entry, "ngpus")));
	job->mem_bytes = pbs_bytes(asked(entry, "mem"));
	if (!known(job->mem_bytes)) {
		job->mem_bytes = amount_multiply(pbs_bytes(asked(entry, "pmem")), job->cpus);
	}
	for (size_t i = 0; job->gpus && chunks.count && i < chunks.items->features.count; i++) {
		const char *feature = chunks.items->features.items[i];

		if (resource_names_gpu(feature_name(feature, entry->scratch))) {
			job->gpu_type = arena_strdup(entry->arena, feature_value(feature));
		}
	}
}

/* The list itself is never kept: it may be another's, and may hold secrets. */
const char *pbs_job_variable(struct native attributes, const char *name, struct arena *arena)
{
	const char *at = text_or(native_get(attributes, "Variable_List"), "");
	struct buf value = {0};

	for (bool wanted = false; *at && !wanted; at += *at == ',') {
		wanted = text_after(at, name) && at[strlen(name)] == '=';
		for (at += wanted ? strlen(name) + 1 : 0; *at && *at != ','; at++) {
			at += *at == '\\' && at[1];
			if (wanted) {
				buf_add_char(&value, *at);
			}
		}
	}
	return value.length ? buf_finish(&value, arena) : NULL;
}

/* The script is the last argument, unless that is the value of an option. */
static void read_command(struct job_detail *detail, const struct job_entry *entry)
{
	const char *arguments = either(entry, "Submit_arguments", "submit_args");
	struct words words = words_split(entry->scratch, arguments, " ");
	const char *last = words.count ? words.items[words.count - 1] : "-";
	const char *before = words.count > 1 ? words.items[words.count - 2] : "";
	bool is_value = strlen(before) == 2 && *before == '-' && !strchr("EfhInVxXz", before[1]);

	detail->command = arguments ? arena_printf(entry->arena, "qsub %s", arguments) : NULL;
	detail->interactive = pbs_true(get(entry, "interactive"));
	if (*last != '-' && !is_value && !words_contain(words, "--")) {
		detail->script = arena_strdup(entry->arena, last);
	}
}

static const char *read_indexes(const struct job *job, const struct job_entry *entry)
{
	const char *open = job->group ? strchr(job->id, '[') + 1 : NULL;

	if (open && *open != ']') {
		return arena_strcut(entry->arena, open, "]");
	}
	return arena_strdup(entry->arena,
			    either(entry, "array_indices_submitted", "job_array_request"));
}

/* In a directory, the file gets the usual name. */
static const char *read_path(const struct job *job, const struct job_entry *entry, const char *key)
{
	const char *path = get(entry, key);

	if (!path) {
		return NULL;
	}
	path = pbs_local_path(path);

	const char *variable = entry->dialect == DIALECT_TORQUE ? strstr(path, "$PBS_JOBID") : NULL;

	if (variable) {
		return arena_printf(entry->arena, "%.*s%s%s", (int)(variable - path), path, job->id,
				    variable + strlen("$PBS_JOBID"));
	}
	if (*path && path[strlen(path) - 1] == '/' && entry->dialect == DIALECT_PRO) {
		return arena_printf(entry->arena, "%s%s.%s", path, job->id,
				    *key == 'O' ? "OU" : "ER");
	}
	return arena_strdup(entry->arena, path);
}

/*
 * Where -k has the stream KEY, 'o' or 'e', written from the start: in the directory that the job
 * starts in, whatever -o and -e say (std_file_name). NULL if it does not.
 */
static const char *kept_path(const struct job *job, const struct job_entry *entry, char key)
{
	const char *kept = text_or(get(entry, "Keep_Files"), "");
	const char *home =
		text_or(get(entry, "jobdir"),
			pbs_job_variable(entry->attributes, "PBS_O_HOME", entry->scratch));
	const char *index = text_or(either(entry, "array_index", "job_array_id"), "");
	const char *separator = entry->dialect == DIALECT_PRO ? "." : "-";

	if (!strchr(kept, key) || strchr(kept, 'd') || !home || !job->name) {
		return NULL;
	}
	return arena_printf(entry->arena, "%s/%s.%c%.*s%s%s", home, job->name, key,
			    (int)strspn(job->id, "0123456789"), job->id, *index ? separator : "",
			    index);
}

static const char *log_path(const struct job *job, const struct job_entry *entry, char key)
{
	return text_or(kept_path(job, entry, key),
		       read_path(job, entry, key == 'o' ? "Output_Path" : "Error_Path"));
}

static void read_logs(const struct job *job, struct job_detail *detail,
		      const struct job_entry *entry)
{
	const char *joined = get(entry, "Join_Path");
	char output = text_equal(joined, "eo") ? 'e' : 'o';

	detail->output = log_path(job, entry, output);
	detail->errors = log_path(job, entry, text_equal(joined, "oe") ? 'o' : 'e');
	detail->logs_at_end = !strchr(text_or(get(entry, "Keep_Files"), ""), output);
	detail->logs_lost = job->nodes && text_equal(get(entry, "Stageout_status"), "0");
}

/* OpenPBS makes up a task that has never started from its array, with the array's own figures. */
static bool is_made_up(const struct job *job, const struct job_entry *entry)
{
	return entry->dialect == DIALECT_PRO && job->group && !text_equal(job->id, job->group) &&
	       !job->nodes && !get(entry, "array_index");
}

/* A negative status is PBS's own reason for ending the job. */
static enum job_end read_ending(const struct job_entry *entry, int64_t status)
{
	bool pro = entry->dialect == DIALECT_PRO;

	if (!known(status)) {
		return get(entry, "exec_host") ? END_UNKNOWN : END_CANCELLED;
	}
	if (status == (pro ? -29 : -11) || status == (pro ? -28 : -12)) {
		return END_OUT_OF_TIME;
	}
	if (status == (pro ? -27 : -10) || (pro && status == -26)) {
		return END_OUT_OF_MEMORY;
	}
	if (pro && (status == -14 || status == -20)) {
		return END_NODE_FAILED;
	}
	if (status < 0) {
		return status >= -3 ? END_NOT_LAUNCHED : END_UNKNOWN;
	}
	if (status == SIGNALLED + SIGTERM ||
	    text_contains_nocase(get(entry, "comment"), "and terminated by")) {
		return END_CANCELLED;
	}
	if (status > SIGNALLED) {
		return END_SIGNAL;
	}
	return status ? END_EXIT_CODE : END_COMPLETED;
}

static void read_end(struct job *job, struct job_detail *detail, const struct job_entry *entry)
{
	const char *text = text_or(
		is_made_up(job, entry) ? NULL : either(entry, "Exit_status", "exit_status"), "");
	int64_t status =
		*text == '-' ? amount_multiply(amount_parse(text + 1), -1) : amount_parse(text);

	detail->end = read_ending(entry, status);
	if (text_equal(job->id, job->group)) { /* its status says only whether any task failed */
		if (text_equal(get(entry, "substate"), DELETED_SUBSTATE)) {
			detail->end = END_CANCELLED;
			status = UNKNOWN;
		} else if (!known(status)) {
			detail->end = END_UNKNOWN;
		}
	}
	detail->exit_code = status >= 0 && status < SIGNALLED ? status : UNKNOWN;
	detail->signal = status > SIGNALLED ? status - SIGNALLED : UNKNOWN;
	detail->end_s =
		pbs_date_s(text_or(either(entry, "obittime", "comp_time"), get(entry, "mtime")),
			   entry->has_local_times);
	if (detail->end == END_CANCELLED) {
		job->state = JOB_CANCELLED;
	} else if (known(status) && status != 0) {
		job->state = JOB_FAILED;
	}
}

static const struct job_detail *read_detail(struct job *job, const struct job_entry *entry)
{
	struct job_detail *detail = arena_alloc(entry->arena, sizeof *detail);
	int64_t peak = pbs_bytes(get(entry, "resources_used.mem"));

	*detail = job_detail_unknown();
	read_logs(job, detail, entry);
	detail->indexes = read_indexes(job, entry);
	detail->cpu_ms =
		amount_multiply(pbs_amount("cput", get(entry, "resources_used.cput")), 1000);
	detail->peak_mem_bytes = peak > 0 ? peak : UNKNOWN; /* 0 if it ended before a sample */
	read_command(detail, entry);
	if (job->state == JOB_COMPLETED) {
		read_end(job, detail, entry);
	}
	return detail;
}

static void read_times(struct job *job, const struct job_entry *entry)
{
	const char *wall = asked(entry, "walltime"), *used = get(entry, "resources_used.walltime");
	bool waits = job_is_waiting(job);

	job->wall_s = wall ? limit_of(pbs_amount("walltime", wall), NULL) : NO_LIMIT;
	job->submit_s = pbs_date_s(get(entry, "ctime"), entry->has_local_times);
	job->start_s = pbs_date_s(
		waits ? text_or(get(entry, "estimated.start_time"), get(entry, "Execution_Time"))
		      : either(entry, "stime", "start_time"),
		entry->has_local_times);
	if (!waits && is_made_up(job, entry)) {
		job->start_s = UNKNOWN;
	}
	job->elapsed_s = used || (!waits && known(job->start_s)) ? pbs_amount("walltime", used) : 0;
}

/* The jobs that wait for this one are listed there too. */
static const char *read_dependency(const struct job_entry *entry)
{
	struct words all = words_split(entry->scratch, get(entry, "depend"), ","), own = {0};

	for (size_t i = 0; i < all.count; i++) {
		if (!text_after(all.items[i], "before")) {
			words_add(&own, entry->scratch, all.items[i]);
		}
	}
	return own.count ? words_join(entry->arena, own, ",") : NULL;
}

struct job *pbs_job(const char *id, struct native attributes, enum pbs_dialect dialect,
		    bool has_local_times, struct arena *arena, struct arena *scratch)
{
	const struct job_entry entry = {attributes, dialect, has_local_times, arena, scratch};
	const char *state = get(&entry, "job_state"), *owner = get(&entry, "Job_Owner");

	if (!isdigit((unsigned char)*id) || !owner || !state || strlen(state) != 1) {
		return NULL;
	}
	struct job *job = arena_alloc(arena, sizeof *job);

	*job = job_unknown(); /* Priority is not read: the user sets it, not the scheduler */
	job->gpu_shards = 0;
	job->id = arena_strdup(arena, id);
	job->group = pbs_array_of(id, arena);
	job->name = arena_strdup(arena, get(&entry, "Job_Name"));
	job->user = arena_strcut(arena, owner, "@");
	job->account = arena_strdup(arena, get(&entry, "Account_Name"));
	job->queue = arena_strdup(arena, get(&entry, "queue"));
	job->qos = arena_strdup(arena, asked(&entry, "qos"));
	job->state = read_state(*state);
	if (job->state == JOB_PENDING && job->group &&
	    strpbrk(text_or(get(&entry, "Hold_Types"), ""), "uos")) {
		job->state = JOB_HELD; /* the tasks of a held array still say Q */
	}
	job->native_state = arena_strdup(arena, state);
	job->dependency = read_dependency(&entry);
	job->directory = text_or(pbs_job_variable(attributes, "PBS_O_WORKDIR", arena),
				 arena_strdup(arena, get(&entry, "init_work_dir")));
	read_size(job, &entry);
	read_hosts(job, &entry);
	read_times(job, &entry);
	job->detail = read_detail(job, &entry);
	job->tasks = job->group ? indexes_count(job->detail->indexes) : 1;
	if (job_is_waiting(job)) {
		pbs_explain_wait(job, attributes, arena);
	}
	return job;
}
