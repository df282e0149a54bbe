#include "adapter/slurm/resubmit/job_record.h"

#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/common/values.h"
#include "base/patience.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* Only the user's own jobs are read, so the marks need no token against forgery. */
#define MARK "\x1f"
#define SQUEUE_FIELDS "JobID SubmitTime Command Comment StdOut StdErr Feature Reservation"
#define SQUEUE_KEYS "JobID Submit Command Comment StdOut StdErr Constraints Reservation"
#define SACCT_KEYS "JobIDRaw Submit ReqTRES Constraints Reservation SubmitLine StdOut StdErr"

enum origin_query {
	ASK_QUEUE,
	ASK_CONTROLLER_SCRIPT,
	ASK_DATABASE,
	ASK_CONTROLLER_LINE,
	ASK_DATABASE_SCRIPT,
	ASK_AGAIN, /* from here on, by turns: a pause, and the database */
};

/* slurmdbd gets a job some seconds after slurmctld does. */
enum { MAX_PAUSES = 10, SAME_SUBMISSION_S = 5 };

const char *slurm_job_number(const struct job *job)
{
	return job->detail && job->detail->number ? job->detail->number
						  : text_or(job->group, job->id);
}

int64_t slurm_recorded_amount(const struct job_origin *origin, const char *resource)
{
	return slurm_tres_find(native_get(origin->record, "ReqTRES"), resource);
}

/* The number of an array's last task is also that of the whole array. */
static enum query_plan plan(struct command_spec *command, struct arena *arena, const char *words,
			    const struct job *job)
{
	slurm_plan_query(command, arena, words);
	words_add(&command->argv, arena, job->tasks > 1 ? slurm_job_number(job) : job->id);
	return PLAN_MADE;
}

static enum query_plan plan_queue(const struct job *job, struct arena *arena,
				  struct command_spec *command)
{
	return plan(command, arena,
		    arena_printf(arena,
				 "squeue --noheader --states=all --Format=%s:" MARK " --jobs",
				 words_join(arena, words_split(arena, SQUEUE_FIELDS, " "),
					    ":" MARK ",")),
		    job);
}

static enum query_plan plan_database(const struct facts *facts, const struct job *job,
				     struct arena *arena, struct command_spec *command)
{
	struct words fields = words_split(arena, SACCT_KEYS, " ");

	if (!facts->settings || !slurm_since(facts, 2405)) {
		fields.count -= slurm_since(facts, 2108) ? 2 : 3;
	}
	return plan(
		command, arena,
		arena_printf(arena,
			     "sacct --noheader --parsable --allocations --duplicates --noconvert "
			     "--delimiter=" MARK " --format=%s --jobs",
			     words_join(arena, fields, ",")),
		job);
}

enum query_plan slurm_plan_origin_query(const struct facts *facts, const struct job *job,
					const struct job_origin *origin, int attempt,
					struct arena *arena, struct command_spec *command)
{
	bool in_controller = native_get(origin->record, "Command") != NULL;
	bool has_database = !facts->settings || facts->settings->keeps_accounts;
	bool lacks_line = !origin->command && !origin->sent;
	bool database_answers = native_get(origin->record, "Database") != NULL;

	switch (attempt) {
	case ASK_QUEUE:
		return plan_queue(job, arena, command);
	case ASK_CONTROLLER_SCRIPT:
		if (origin->script || !in_controller) {
			return PLAN_SKIPPED;
		}
		slurm_plan_query(command, arena,
				 arena_printf(arena, "scontrol write batch_script %s -",
					      slurm_job_number(job)));
		return PLAN_MADE;
	case ASK_DATABASE:
		return has_database ? plan_database(facts, job, arena, command) : PLAN_SKIPPED;
	case ASK_CONTROLLER_LINE: /* scontrol shows it from 25.11 on */
		return lacks_line && in_controller && slurm_since(facts, 2511)
			       ? plan(command, arena, "scontrol show job", job)
			       : PLAN_SKIPPED;
	case ASK_DATABASE_SCRIPT: /* with AccountingStoreFlags=job_script */
		return !origin->script && database_answers
			       ? plan(command, arena, "sacct --batch-script --jobs", job)
			       : PLAN_SKIPPED;
	default:
		break;
	}
	if (!lacks_line || !in_controller || !database_answers ||
	    native_get(origin->record, "ReqTRES") ||
	    attempt >= ASK_AGAIN + 2 * patience_scale(MAX_PAUSES)) {
		return PLAN_NONE_LEFT;
	}
	if ((attempt - ASK_AGAIN) % 2) {
		return plan_database(facts, job, arena, command);
	}
	slurm_plan_query(command, arena, "sleep 1");
	return PLAN_MADE;
}

static struct native read_row(char *text, struct words keys, struct arena *arena)
{
	struct native row = {0};

	for (size_t i = 0; text && i < keys.count; i++) {
		native_add(&row, arena, keys.items[i], strsep(&text, MARK));
	}
	return row;
}

/* An id can be used again, so the time of submission has to agree too. */
static bool is_row_of(struct native row, const struct job *job)
{
	int64_t apart_s = amount_subtract(amount_parse(native_get(row, "Submit")), job->submit_s);

	return row.count && known(apart_s) && imaxabs(apart_s) <= SAME_SUBMISSION_S &&
	       (!job_detail_of(job)->number ||
		text_equal(row.items[0].value, job_detail_of(job)->number));
}

static void read_rows(const struct job *job, const char *output, const char *keys,
		      struct job_origin *origin, struct arena *arena)
{
	struct words names = words_split(arena, keys, " ");

	for (const char *end; (end = strstr(output, MARK "\n")); output = end + 2) {
		SCOPED(arena_fini) struct arena scratch = {0};
		struct native row = read_row(
			arena_strndup(&scratch, output, (size_t)(end - output)), names, &scratch);
		/* With 22.05 the database may have a bare row first, with no request in it. */
		bool found = is_row_of(row, job) && !text_equal(native_get(row, "ReqTRES"), "");

		for (size_t i = 0; found && i < row.count; i++) {
			native_add(&origin->record, arena, row.items[i].key,
				   text_or(slurm_text(row.items[i].value), ""));
		}
		if (found) {
			return;
		}
	}
}

static const char *read_controller_line(const char *output, struct arena *arena)
{
	const char *start = strstr(output, "\n   SubmitLine=");
	const char *end = start ? strstr(start, "\n   WorkDir=") : NULL;

	if (!end) {
		return NULL;
	}
	start = strchr(start, '=') + 1;
	return slurm_text(arena_strndup(arena, start, (size_t)(end - start)));
}

/* sacct puts a heading before it. Both commands exit 0 without one. */
static const char *read_script(const char *output)
{
	const char *start = strstr(output, "\n#!");

	if (text_after(output, "#!")) {
		return output;
	}
	return start ? start + 1 : NULL;
}

void slurm_read_origin_reply(const struct job *job, int attempt, const char *output,
			     struct job_origin *origin, struct arena *arena)
{
	if (attempt == ASK_QUEUE) {
		read_rows(job, output, SQUEUE_KEYS, origin, arena);
	} else if (attempt == ASK_CONTROLLER_SCRIPT || attempt == ASK_DATABASE_SCRIPT) {
		origin->script = arena_strdup(arena, read_script(output));
	} else if (attempt == ASK_CONTROLLER_LINE) {
		origin->command = read_controller_line(output, arena);
	} else if (attempt == ASK_DATABASE || (attempt - ASK_AGAIN) % 2) {
		native_add(&origin->record, arena, "Database", ""); /* the database is up */
		read_rows(job, output, SACCT_KEYS, origin, arena);
		origin->command =
			text_or(native_get(origin->record, "SubmitLine"), origin->command);
	}
}
