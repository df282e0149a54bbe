/*
 * Lists of jobs. One user's are asked for by name, since "qstat -f" burdens a large server, and
 * from the whole list where that fails. Arrays are then opened, and their waiting tasks folded.
 */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/read/arrays.h"
#include "adapter/pbs/read/listing.h"
#include "base/map.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <ctype.h>
#include <string.h>

enum {
	MAX_IDS = 4000,		  /* on one command line */
	SMALL_SERVER_JOBS = 1000, /* listing them all costs less than a second command */
};

#define USUAL_HISTORY_S (14 * DAY_S)

enum purpose { FOR_QUEUE, FOR_OWN_QUEUE, FOR_HISTORY, FOR_USAGE };

struct qstat_state {
	struct pbs_listing listing;
	enum purpose purpose;
	struct words ids; /* as qselect gave them */
	bool selected, listed;
	struct job_list found;
	struct map seen, arrays, requests;
	struct words array_ids;
};

static bool has_ended(const struct job *job)
{
	return job_has_ended(job) || text_equal(job->native_state, "M");
}

static bool is_wanted(const struct qstat_state *state, const struct job *job)
{
	return state->purpose == FOR_USAGE || has_ended(job) == (state->purpose == FOR_HISTORY);
}

static const char *history_option(const struct qstat_state *state)
{
	return state->purpose == FOR_HISTORY && state->listing.dialect == DIALECT_PRO ? " -x" : "";
}

static int64_t history_start_s(const struct query *query)
{
	const struct pbs_listing *listing = query->state;
	bool pro = listing->dialect == DIALECT_PRO;
	int64_t kept_s = pbs_seconds(native_get(query->settings->native,
						pro ? "job_history_duration" : "keep_completed"),
				     listing->dialect);

	return query->snapshot->taken_ms / 1000 - (known(kept_s) ? kept_s : pro * USUAL_HISTORY_S);
}

static void note_array(struct query *query, const struct job *job, struct native attributes)
{
	struct qstat_state *state = query->state;
	struct opened_array *array = arena_alloc(&query->scratch, sizeof *array);
	/* Torque's one letter for an array does not tell whether some tasks have ended. */
	bool pro = state->listing.dialect == DIALECT_PRO;
	const char *left = native_get(attributes, "array_indices_remaining");
	bool begun = !pro || !job_is_waiting(job) || (left && indexes_count(left) != job->tasks);

	if (begun && (is_wanted(state, job) || !has_ended(job)) &&
	    state->array_ids.count < MAX_IDS) {
		array->max_running = amount_parse(native_get(attributes, "max_run_subjobs"));
		array->size = pro ? job->tasks : 0;
		array->last_recorded = UNKNOWN;
		array->has_lost_records =
			state->purpose == FOR_HISTORY && pro && known(job->start_s) &&
			(job->state == JOB_CANCELLED || job->start_s < history_start_s(query));
		map_enter(&state->arrays, &query->scratch, job->id)->value = array;
		words_add(&state->array_ids, &query->scratch, job->id);
	}
}

/* Jobs that ask for the same, such as the tasks of an array, share one request. */
static void add_request(struct query *query, struct job *job, struct native attributes,
			struct arena *scratch)
{
	struct qstat_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	const char *text = pbs_job_directives(attributes, state->listing.dialect, scratch);
	struct map_entry *entry = map_enter(&state->requests, &query->scratch, text);

	if (!entry->value) {
		struct request request = pbs_read_text(state->listing.dialect, text, arena);

		entry->value = arena_copy(arena, &request, sizeof request);
	}
	((struct job_detail *)job->detail)->request = entry->value;
}

static bool take_job(struct query *query, const char *id, struct native attributes)
{
	struct qstat_state *state = query->state;
	const char *owner = native_get(attributes, "Job_Owner");
	const char *host = text_after(owner, query->user->name);
	bool is_own = host && (!*host || *host == '@');

	if (owner && state->purpose != FOR_QUEUE && !is_own) {
		return true;
	}
	SCOPED(arena_fini) struct arena scratch = {0};
	struct job *job = pbs_job(id, attributes, state->listing.dialect, query->has_local_times,
				  &query->snapshot->arena, &scratch);

	if (!job) {
		return false;
	}
	if (!map_add(&state->seen, &query->scratch, job->id)) {
		return true;
	}
	if (is_own) {
		add_request(query, job, attributes, &scratch);
	}

	struct opened_array *array = job->group ? map_find(&state->arrays, job->group) : NULL;

	if (array) {
		array_add_task(array, job, &query->scratch);
		return true;
	}
	if (text_equal(job->id, job->group)) {
		note_array(query, job, attributes);
	}
	*ARENA_PUSH(&query->scratch, state->found.items, state->found.count) = job;
	return true;
}

static bool plan_qstat(struct query *query, struct command_spec *command, const char *options,
		       struct words ids)
{
	listing_plan(query, command,
		     arena_printf(&query->scratch, "qstat%s -f %s %s", history_option(query->state),
				  options, listing_unfolded(query)),
		     "Job Id:", take_job);
	((struct pbs_listing *)query->state)->named = ids.count;
	words_add_all(&command->argv, &query->scratch, ids);
	return true;
}

static bool narrows(const struct query *query)
{
	const struct qstat_state *state = query->state;

	return state->purpose != FOR_HISTORY ||
	       amount_parse(native_get(query->settings->native, "total_jobs")) > SMALL_SERVER_JOBS;
}

/* OpenPBS's qstat prints a table for "-f -u". */
static bool plan_select(struct query *query, struct command_spec *command)
{
	const struct qstat_state *state = query->state;

	listing_plan(query, command,
		     arena_printf(&query->scratch, "qselect%s -u", history_option(state)), "",
		     NULL);
	words_add(&command->argv, &query->scratch, query->user->name);
	return state->listing.dialect == DIALECT_PRO && narrows(query);
}

static bool take_id(struct query *query, char *line)
{
	struct qstat_state *state = query->state;
	const char *id = text_trim(line);

	if (!isdigit((unsigned char)*id) || strpbrk(id, " \t")) {
		return false;
	}
	if (state->listing.taken++ <= MAX_IDS) { /* one more shows that they are too many */
		words_add(&state->ids, &query->scratch, arena_strdup(&query->scratch, id));
	}
	return true;
}

/* If asking for one user's jobs fails and the server is reachable, all jobs are listed instead. */
static enum outcome finish_narrowly(struct query *query, const struct command_end *end,
				    struct error *err, bool *answered)
{
	enum outcome outcome = listing_finish(query, end, err);

	*answered = outcome <= OUTCOME_PARTIAL;
	if (*answered || outcome == OUTCOME_UNREACHABLE) {
		return outcome;
	}
	query->snapshot->bad_records = 0;
	return OUTCOME_COMPLETE;
}

static enum outcome finish_select(struct query *query, const struct command_end *end,
				  struct error *err)
{
	struct qstat_state *state = query->state;
	enum outcome outcome = finish_narrowly(query, end, err, &state->selected);

	state->listed = state->selected && !state->ids.count;
	return outcome;
}

static bool plan_own(struct query *query, struct command_spec *command)
{
	const struct qstat_state *state = query->state;

	if (state->listing.dialect == DIALECT_PRO) {
		return state->selected && !state->listed && state->ids.count <= MAX_IDS &&
		       plan_qstat(query, command, "", state->ids);
	}
	plan_qstat(query, command, "", (struct words){0});
	words_add_all(&command->argv, &query->scratch, WORDS("-u", query->user->name));
	return narrows(query);
}

static enum outcome finish_own(struct query *query, const struct command_end *end,
			       struct error *err)
{
	struct qstat_state *state = query->state;
	enum outcome outcome = finish_narrowly(query, end, err, &state->listed);

	/* A list of others' jobs alone was not narrowed as asked. */
	state->listed = state->listed && (state->found.count || !state->listing.taken);
	return outcome;
}

static bool plan_all(struct query *query, struct command_spec *command)
{
	const struct qstat_state *state = query->state;

	return !state->listed && plan_qstat(query, command, "", (struct words){0});
}

static bool plan_tasks(struct query *query, struct command_spec *command)
{
	const struct qstat_state *state = query->state;

	return state->array_ids.count && plan_qstat(query, command, "-t", state->array_ids);
}

/* An array that lacks some of its tasks is shown as one row. */
static enum outcome finish_tasks(struct query *query, const struct command_end *end,
				 struct error *err)
{
	const struct qstat_state *state = query->state;
	bool has_gaps = false;
	struct error ignored;

	listing_finish(query, end, &ignored);
	for (size_t i = 0; i < state->array_ids.count; i++) {
		struct opened_array *array = map_find(&state->arrays, state->array_ids.items[i]);
		int64_t listed = (int64_t)array->tasks.count;

		if (listed && (listed < array->size || !state->listing.is_closed)) {
			array->tasks.count = 0;
			has_gaps = true;
		}
	}
	if (has_gaps) {
		error_format(err, "the list of an array's tasks was cut short");
	}
	return has_gaps ? OUTCOME_PARTIAL : OUTCOME_COMPLETE;
}

/* Runs nothing: makes the snapshot of what the other stages found. */
static bool gather(struct query *query, struct command_spec *command)
{
	const struct qstat_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	struct job_list jobs = {0};

	(void)command;
	for (size_t i = 0; i < state->found.count; i++) {
		struct job *job = state->found.items[i];
		const struct opened_array *array = map_find(&state->arrays, job->id);
		struct job_list rows = array ? array_rows(array, job, arena) : (struct job_list){0};

		for (size_t k = 0; k < rows.count; k++) {
			if (is_wanted(state, rows.items[k])) {
				*ARENA_PUSH(arena, jobs.items, jobs.count) = rows.items[k];
			}
		}
		if (!rows.count && is_wanted(state, job)) {
			*ARENA_PUSH(arena, jobs.items, jobs.count) = job;
		} else if (!rows.count && state->purpose == FOR_OWN_QUEUE) {
			*ARENA_PUSH(arena, jobs.ended, jobs.ended_count) = job;
		}
	}
	if (state->purpose == FOR_HISTORY) {
		jobs.since_s = history_start_s(query);
	}
	if (state->purpose == FOR_USAGE) {
		query->snapshot->usage.jobs = arena_copy(arena, &jobs, sizeof jobs);
	} else {
		query->snapshot->jobs = jobs;
	}
	return false;
}

/* Torque forgets a job as it ends, unless the server or its queue is told to keep it. */
static enum outcome finish_history(struct query *query, const struct command_end *end,
				   struct error *err)
{
	const struct qstat_state *state = query->state;
	enum outcome outcome = listing_finish(query, end, err);
	bool keeps = state->listing.dialect == DIALECT_PRO ||
		     amount_parse(native_get(query->settings->native, "keep_completed")) > 0;

	for (size_t i = 0; i < state->found.count; i++) {
		keeps = keeps || has_ended(state->found.items[i]);
	}
	if (outcome == OUTCOME_COMPLETE && !keeps) {
		error_format(err, "this Torque server keeps no history of jobs");
		return OUTCOME_UNSUPPORTED;
	}
	return outcome;
}

static bool for_own_queue(struct query *query, struct command_spec *command)
{
	(void)command;
	((struct qstat_state *)query->state)->purpose = FOR_OWN_QUEUE;
	return false;
}

static bool for_history(struct query *query, struct command_spec *command)
{
	(void)command;
	((struct qstat_state *)query->state)->purpose = FOR_HISTORY;
	return false;
}

static bool for_usage(struct query *query, struct command_spec *command)
{
	(void)command;
	((struct qstat_state *)query->state)->purpose = FOR_USAGE;
	return false;
}

/* clang-format off */
#define NARROW_STAGES \
	{"select", plan_select, take_id, finish_select}, \
	{"own", plan_own, listing_record, finish_own}
#define WHOLE_STAGES(finish) \
	{"all", plan_all, listing_record, finish}, \
	{"tasks", plan_tasks, listing_record, finish_tasks}, \
	{.plan = gather}
/* clang-format on */

PBS_READERS(pbs_all_jobs_readers, struct qstat_state, false, WHOLE_STAGES(listing_finish));
PBS_READERS(pbs_my_jobs_readers, struct qstat_state, false, {.plan = for_own_queue}, NARROW_STAGES,
	    WHOLE_STAGES(listing_finish));
PBS_READERS(pbs_usage_readers, struct qstat_state, false, {.plan = for_usage}, NARROW_STAGES,
	    WHOLE_STAGES(listing_finish));
PBS_READERS(pbs_history_readers, struct qstat_state, true, {.plan = for_history}, NARROW_STAGES,
	    WHOLE_STAGES(finish_history));
