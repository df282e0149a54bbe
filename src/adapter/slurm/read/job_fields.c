#include "adapter/slurm/read/job_fields.h"

#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/values.h"
#include "base/text.h"

#include <string.h>

/* What Slurm records in place of a signal when it could not set the job up on its node. */
enum { LAUNCH_FAILURE = 53 };

static const struct {
	const char *name;
	enum job_state state;
	enum job_end end;
} states[] = {
	{"PENDING", JOB_PENDING, END_UNKNOWN},
	{"RUNNING", JOB_RUNNING, END_UNKNOWN},
	{"CONFIGURING", JOB_STARTING, END_UNKNOWN},
	{"COMPLETING", JOB_ENDING, END_UNKNOWN},
	{"STAGE_OUT", JOB_ENDING, END_UNKNOWN},
	{"SIGNALING", JOB_RUNNING, END_UNKNOWN},
	{"RESIZING", JOB_RUNNING, END_UNKNOWN},
	{"SUSPENDED", JOB_SUSPENDED, END_UNKNOWN},
	{"STOPPED", JOB_SUSPENDED, END_UNKNOWN},
	{"REQUEUED", JOB_PENDING, END_UNKNOWN},
	{"EXPEDITING", JOB_PENDING, END_UNKNOWN}, /* from 25.11, with --requeue=expedite */
	{"REQUEUE_FED", JOB_PENDING, END_UNKNOWN},
	{"REQUEUE_HOLD", JOB_HELD, END_UNKNOWN},
	{"RESV_DEL_HOLD", JOB_HELD, END_UNKNOWN},
	{"SPECIAL_EXIT", JOB_HELD, END_UNKNOWN},
	{"COMPLETED", JOB_COMPLETED, END_COMPLETED},
	{"CANCELLED", JOB_CANCELLED, END_CANCELLED},
	{"REVOKED", JOB_UNKNOWN, END_UNKNOWN}, /* a sibling in the federation has it */
	{"PREEMPTED", JOB_CANCELLED, END_PREEMPTED},
	{"FAILED", JOB_FAILED, END_EXIT_CODE},
	{"TIMEOUT", JOB_FAILED, END_OUT_OF_TIME},
	{"NODE_FAIL", JOB_FAILED, END_NODE_FAILED},
	{"OUT_OF_MEMORY", JOB_FAILED, END_OUT_OF_MEMORY},
	{"BOOT_FAIL", JOB_FAILED, END_NODE_FAILED},
	{"DEADLINE", JOB_FAILED, END_UNKNOWN},
};

bool slurm_plan_my_accounts(struct query *query, struct command_spec *command)
{
	slurm_plan(query, command, "sacctmgr --noheader --parsable2 show assoc format=Account");
	words_printf(&command->argv, &query->scratch, "users=%s", query->user->name);
	return query->settings->keeps_accounts;
}

bool slurm_record_my_account(struct query *query, char *text)
{
	struct job_reading *reading = query->state;
	words_add_unique(&reading->accounts, &query->scratch, arena_strdup(&query->scratch, text));
	return team_name_is_plain(text);
}

void slurm_plan_sacct(struct query *query, struct command_spec *command, const char *options)
{
	struct job_reading *reading = query->state;
	struct arena *arena = &query->scratch;
	reading->separator = arena_printf(arena, "\x1e%s", query->token);
	command->terminator = arena_printf(arena, "%s\n", reading->separator);
	slurm_plan(query, command,
		   arena_printf(arena, "sacct --noheader --parsable --duplicates --delimiter=%s %s",
				reading->separator, options));
}

struct limit slurm_read_raw_limit(const char *text)
{
	return text_equal(text, "UNLIMITED")
		       ? NO_LIMIT
		       : limit_of(amount_multiply(amount_parse(text), MINUTE_S), NULL);
}

/* A separator is usually two words at most, which need no call to compare. */
static bool is_at(const char *text, const char *separator, size_t length)
{
	const size_t word = sizeof(uint64_t);

	if (length < word || length > 2 * word) {
		return memcmp(text, separator, length) == 0;
	}
	return memcmp(text, separator, word) == 0 &&
	       memcmp(text + length - word, separator + length - word, word) == 0;
}

size_t slurm_split_job(const struct query *query, char *text, const char **fields, size_t max)
{
	const char *separator = ((const struct job_reading *)query->state)->separator;
	size_t length = strlen(separator), count = 0;
	const char *end = text + strlen(text);
	fields[count++] = text;
	/* Most fields are too short to be worth a call of strchr. */
	while ((size_t)(end - text) >= length) {
		if (*text != *separator || !is_at(text, separator, length)) {
			text++;
			continue;
		}
		if (count == max) {
			return 0;
		}
		*text = '\0';
		text += length;
		fields[count++] = text;
	}
	return count;
}

const char *slurm_shared(struct query *query, const char *text)
{
	struct job_reading *reading = query->state;

	if (!slurm_text(text)) {
		return NULL;
	}
	struct map_entry *entry = map_enter(&reading->strings, &query->scratch, text);

	if (!entry->value) {
		entry->value = arena_strdup(&query->snapshot->arena, text);
	}
	return entry->value;
}

enum job_end slurm_read_state(struct query *query, struct job *job, const char *text)
{
	job->native_state = slurm_shared(query, text);
	for (size_t i = 0; i < COUNT_OF(states); i++) {
		const char *rest = text_after(text, states[i].name);

		if (rest && (!*rest || *rest == ' ')) { /* as "CANCELLED by 1001" */
			job->state = states[i].state;
			return states[i].end;
		}
	}
	return END_UNKNOWN;
}

struct job_tres {
	int64_t cpus, mem_bytes, nodes, gpus, shards, billing;
	const char *gpu_type;
};

static struct job_tres read_allocation(struct query *query, const char *text)
{
	struct job_tres read = {
		.cpus = UNKNOWN, .mem_bytes = UNKNOWN, .nodes = UNKNOWN, .billing = UNKNOWN};
	int64_t typed_gpus = 0;

	for (struct slurm_tres tres; slurm_next_tres(&text, &tres);) {
		int64_t amount = slurm_tres_amount(tres.resource, tres.value);
		const char *gpu_type = text_after(tres.resource, RESOURCE_GPU ":");
		if (text_equal(tres.resource, RESOURCE_CPU)) {
			read.cpus = amount;
		} else if (text_equal(tres.resource, RESOURCE_MEMORY)) {
			read.mem_bytes = amount;
		} else if (text_equal(tres.resource, RESOURCE_NODE)) {
			read.nodes = amount;
		} else if (text_equal(tres.resource, RESOURCE_GPU)) {
			read.gpus = amount;
		} else if (text_equal(tres.resource, SLURM_SHARD)) {
			read.shards = amount;
		} else if (gpu_type) {
			typed_gpus = amount_add(typed_gpus, amount);
			read.gpu_type = slurm_shared(query, read.gpu_type ? "mixed" : gpu_type);
		} else if (text_equal(tres.resource, RESOURCE_BILLING)) {
			read.billing = amount;
		}
	}
	/* A site may account for some types of GPU, and not for their total. */
	if (!read.gpus) {
		read.gpus = typed_gpus;
	}
	return read;
}

int64_t slurm_read_job_tres(struct query *query, struct job *job, const char *text)
{
	struct job_reading *reading = query->state;
	struct map_entry *entry = map_enter(&reading->allocations, &query->scratch, text);
	if (!entry->value) {
		struct job_tres read = read_allocation(query, text);
		entry->value = arena_copy(&query->scratch, &read, sizeof read);
	}
	const struct job_tres *allocation = entry->value;
	job->cpus = allocation->cpus;
	job->mem_bytes = allocation->mem_bytes;
	job->gpus = allocation->gpus;
	job->gpu_shards = allocation->shards;
	job->gpu_type = allocation->gpu_type;
	if (known(allocation->billing)) {
		job->billing = allocation->billing;
	}
	return allocation->nodes;
}

void slurm_read_exit(struct job *job, struct job_detail *detail, const char *text)
{
	int64_t status = amount_scan(&text);

	if (*text == ':') {
		detail->exit_code = status;
		detail->signal = amount_parse(text + 1);
	} else if (known(status)) {
		detail->exit_code = status >> 8 & 0xff;
		detail->signal = status & 0x7f;
	}
	if (text_equal(job->native_state, "DEADLINE")) {
		job->reason_words = "missed its deadline";
	} else if (detail->end == END_EXIT_CODE && detail->signal == LAUNCH_FAILURE) {
		detail->end = END_NOT_LAUNCHED;
	} else if (detail->end == END_EXIT_CODE && detail->signal > 0) {
		detail->end = END_SIGNAL;
	} else if (detail->end == END_EXIT_CODE && detail->exit_code <= 0) {
		detail->end = END_UNKNOWN;
	}
}
