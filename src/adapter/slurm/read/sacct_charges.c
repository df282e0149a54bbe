/* sacct: the jobs that were charged, to the user's accounts lately or to the teams. */
#include "adapter/slurm/read/sacct_charges.h"

#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/read/job_fields.h"
#include "adapter/slurm/slurm.h"
#include "base/date.h"
#include "base/map.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* The name comes first: only there can a line end in it not be taken for the record's. */
#define FIELDS \
	"JobName,JobID,User,Account,Partition,QOS,State,Start,ElapsedRaw,TimelimitRaw,AllocTRES"
enum { NAME, ID, USER, ACCOUNT, QUEUE, QOS, STATE, START, ELAPSED, LIMIT, TRES, FIELD_TOTAL };

/* A slice that is kept is worth a longer wait than a poll. */
enum { SLICE_DEADLINE_MS = 120000 };

struct past_state {
	struct job_reading reading;
	size_t indexed;	    /* how many of the list are in COUNTED */
	struct map counted; /* the runs that an earlier call gave, by id and start */
};

bool sacct_span_is_own(const struct query *query)
{
	const struct span *span = query->span;

	return span && !span->either && span->users.count == 1 &&
	       text_equal(span->users.items[0], query->user->name);
}

bool sacct_plan_privacy(struct query *query, struct command_spec *command)
{
	return slurm_plan(query, command, "sacctmgr show config") &&
	       query->settings->keeps_accounts && !sacct_span_is_own(query);
}

/* The database has a PrivateData of its own, and just leaves out what that hides. */
bool sacct_record_privacy(struct query *query, char *text)
{
	struct job_reading *reading = query->state;

	if (text_equal(text_trim(strsep(&text, "=")), "PrivateData") && text &&
	    slurm_list_has(text_trim(text), "jobs")) {
		reading->slices.database_hides_jobs = true;
	}
	return true;
}

void sacct_add_owners(struct query *query, struct command_spec *command, struct words users,
		      struct words accounts)
{
	struct arena *arena = &query->scratch;

	command_add_words(command, arena, users.count ? "" : "--allusers");
	slurm_add_setting(command, arena, "--user", text_or(words_join(arena, users, ","), NULL));
	slurm_add_setting(command, arena, "--accounts",
			  text_or(words_join(arena, accounts, ","), NULL));
	if (query->span) {
		command->deadline_ms = SLICE_DEADLINE_MS;
	}
}

/* A job that was requeued has a record for each run. */
static struct label run_key(const struct job *job)
{
	return label_printf("%" PRId64 " %s", job->start_s, job->id);
}

static void plan_sacct(struct query *query, struct command_spec *command, int64_t since_s,
		       struct words users, struct words accounts)
{
	struct past_state *state = query->state;
	struct job_list *jobs = &query->snapshot->jobs;
	struct arena *arena = &query->scratch;

	for (; state->indexed < jobs->count; state->indexed++) {
		map_add(&state->counted, arena, run_key(jobs->items[state->indexed]).text);
	}
	jobs->since_s = since_s;
	slurm_plan_sacct(query, command,
			 arena_printf(arena, "--allocations --format=" FIELDS " %s",
				      sacct_slice_options(query)));
	sacct_add_owners(query, command, users, accounts);
}

static bool plan_past(struct query *query, struct command_spec *command)
{
	const struct past_state *state = query->state;

	plan_sacct(query, command,
		   date_midnight(query->snapshot->taken_ms / 1000, 1 - CHARTED_DAYS),
		   (struct words){0}, state->reading.accounts);
	return state->reading.accounts.count > 0;
}

/* sacct joins --user and --accounts by "and", so teams of both kinds take a call each. */
static bool plan_teams(struct query *query, struct command_spec *command)
{
	struct team_scope scope = teams_scope(&query->profile->teams, true, &query->scratch);
	struct words all = {0};

	plan_sacct(query, command, scope.since_s,
		   scope.any_user && !scope.any_account ? all : scope.users,
		   scope.any_account ? all : scope.accounts);
	return true;
}

static bool plan_team_accounts(struct query *query, struct command_spec *command)
{
	struct team_scope scope = teams_scope(&query->profile->teams, true, &query->scratch);

	if (!scope.any_user || !scope.any_account) {
		return false;
	}
	plan_sacct(query, command, scope.since_s, (struct words){0}, scope.accounts);
	return true;
}

/* A record in any other state, as RESIZING, is of a run that is over. */
static enum job_state read_state(const char *word)
{
	static const enum job_state states[] = {JOB_RUNNING, JOB_SUSPENDED, JOB_COMPLETED,
						JOB_CANCELLED};

	for (size_t i = 0; i < COUNT_OF(states); i++) {
		if (text_after_nocase(word, job_state_name(states[i]))) {
			return states[i];
		}
	}
	return JOB_FAILED;
}

static bool record_job(struct query *query, char *text)
{
	struct past_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	struct job_list *jobs = &query->snapshot->jobs;
	const char *fields[FIELD_TOTAL];
	if (slurm_split_job(query, text, fields, FIELD_TOTAL) != FIELD_TOTAL ||
	    !known(amount_parse(fields[ELAPSED]))) {
		return false;
	}
	if (!*fields[TRES] || !known(amount_parse(fields[START]))) { /* it never started */
		return true;
	}
	struct job job = job_unknown();

	job.id = arena_strdup(arena, fields[ID]);
	job.tasks = 1;
	job.name = arena_strdup(arena, fields[NAME]);
	job.user = arena_strdup(arena, fields[USER]);
	job.account = arena_strdup(arena, fields[ACCOUNT]);
	job.queue = arena_strdup(arena, fields[QUEUE]);
	job.qos = arena_strdup(arena, fields[QOS]);
	job.state = read_state(fields[STATE]);
	job.start_s = amount_parse(fields[START]);
	job.elapsed_s = amount_parse(fields[ELAPSED]);
	job.wall_s = slurm_read_raw_limit(fields[LIMIT]);
	job.billing = 0; /* a rate of 0 is left out of the list */
	if (state->counted.count && map_find(&state->counted, run_key(&job).text)) {
		return true;
	}
	job.node_count = slurm_read_job_tres(query, &job, fields[TRES]);
	*ARENA_PUSH(arena, jobs->items, jobs->count) = arena_copy(arena, &job, sizeof job);
	return true;
}

/* A job that changed its size leaves a record of the part before, in the state RESIZING. */
static void end_resized_runs(struct job_list *jobs)
{
	for (size_t i = 0; i < jobs->count; i++) {
		struct job *job = jobs->items[i];

		if (job_is_active(job) && known(job_detail_of(job)->end_s)) {
			job->state = JOB_COMPLETED;
			job->reason_words = "resized";
		}
	}
}

enum outcome sacct_finish_charges(struct query *query, const struct command_end *end,
				  struct error *err)
{
	const struct job_reading *reading = query->state;
	struct job_list *jobs = &query->snapshot->jobs;
	enum outcome outcome = sacct_finish_slice(query, end, err);

	end_resized_runs(jobs);
	/* An account's coordinator still sees its jobs. */
	jobs->hides_others = reading->slices.database_hides_jobs;
	for (size_t i = 0; i < jobs->count && jobs->hides_others; i++) {
		jobs->hides_others = text_equal_nocase(jobs->items[i]->user, query->user->name);
	}
	if (outcome == OUTCOME_COMPLETE && end->bad_records) {
		error_format(err, "%s of sacct could not be read, so the totals are too low",
			     format_counted((int64_t)end->bad_records, "record").text);
		return OUTCOME_PARTIAL;
	}
	return outcome;
}

static const struct stage past_stages[] = {
	{"privacy", sacct_plan_privacy, sacct_record_privacy, slurm_finish_nonempty},
	{"accounts", slurm_plan_my_accounts, slurm_record_my_account, slurm_finish},
	{"sacct", plan_past, record_job, sacct_finish_charges},
};

static const struct stage team_stages[] = {
	{"privacy", sacct_plan_privacy, sacct_record_privacy, slurm_finish_nonempty},
	{"sacct", plan_teams, record_job, sacct_finish_charges},
	{"sacct-accounts", plan_team_accounts, record_job, sacct_finish_charges},
};

const struct reader slurm_past_jobs_reader = {past_stages, COUNT_OF(past_stages),
					      sizeof(struct past_state), true};
const struct reader slurm_team_jobs_reader = {team_stages, COUNT_OF(team_stages),
					      sizeof(struct past_state), true};
