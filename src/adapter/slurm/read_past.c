/* sacct: the jobs that were charged, to the viewer's accounts lately or to the team. */
#include "adapter/slurm/command.h"
#include "adapter/slurm/slurm.h"
#include "adapter/slurm/values.h"
#include "base/date.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* The name comes first: only there can a line end in it not be taken for the record's. */
#define FIELDS \
	"JobName,JobID,User,Account,Partition,QOS,State,Start,ElapsedRaw,TimelimitRaw,AllocTRES"
enum { NAME, ID, USER, ACCOUNT, QUEUE, QOS, STATE, START, ELAPSED, LIMIT, TRES, FIELD_TOTAL };

struct past_state {
	struct words accounts;
	const char *separator;
	bool database_hides_jobs, saw_another_user;
};

static bool plan_privacy(struct query *query, struct step *step)
{
	return slurm_plan(query, step, "sacctmgr show config") && query->settings->keeps_accounts;
}

/* The database has a PrivateData of its own, and just leaves out what that hides. */
static bool record_privacy(struct query *query, char *text)
{
	struct past_state *state = query->state;

	if (text_equal(text_trim(strsep(&text, "=")), "PrivateData") && text) {
		state->database_hides_jobs =
			state->database_hides_jobs || slurm_list_has(text_trim(text), "jobs");
	}
	return true;
}

static bool plan_accounts(struct query *query, struct step *step)
{
	slurm_plan(query, step, "sacctmgr --noheader --parsable2 show assoc format=Account");
	words_add(&step->argv, &query->scratch,
		  arena_printf(&query->scratch, "users=%s", query->viewer->name));
	return query->settings->keeps_accounts;
}

static bool record_account(struct query *query, char *text)
{
	struct past_state *state = query->state;

	words_add_unique(&state->accounts, &query->scratch, arena_strdup(&query->scratch, text));
	return team_name_is_plain(text);
}

static void add_list(struct query *query, struct step *step, const char *option, struct words list)
{
	if (list.count) {
		words_add(&step->argv, &query->scratch,
			  arena_printf(&query->scratch, "%s=%s", option,
				       words_join(&query->scratch, list, ",")));
	}
}

static void plan_sacct(struct query *query, struct step *step, int64_t since_s, struct words users,
		       struct words accounts)
{
	struct past_state *state = query->state;
	struct arena *arena = &query->scratch;
	int64_t ago_s = max64(query->snapshot->taken_ms / 1000 - since_s, 0);

	query->snapshot->jobs.since_s = since_s;
	state->separator = arena_printf(arena, "\x1e%s", query->token);
	slurm_plan(query, step,
		   "sacct --noheader --parsable --allocations --duplicates --format=" FIELDS);
	/* Counted back from now, a time needs no zone. */
	step_add_words(step, arena,
		       arena_printf(arena, "--delimiter=%s --starttime=now-%" PRId64 "%s",
				    state->separator, ago_s + MINUTE_S,
				    users.count ? "" : " --allusers"));
	add_list(query, step, "--user", users);
	add_list(query, step, "--accounts", accounts);
	step->terminator = arena_printf(arena, "%s\n", state->separator);
}

static bool plan_past(struct query *query, struct step *step)
{
	const struct past_state *state = query->state;

	plan_sacct(query, step, date_midnight(query->snapshot->taken_ms / 1000, 1 - CHARTED_DAYS),
		   (struct words){0}, state->accounts);
	return state->accounts.count > 0;
}

static bool plan_team(struct query *query, struct step *step)
{
	const struct team *team = &query->profile->team;

	plan_sacct(query, step, team->since_s, team->members,
		   words_split(&query->scratch, team->account, ","));
	return true;
}

static bool split(const struct past_state *state, char *text, char *fields[FIELD_TOTAL])
{
	for (size_t i = 0; i < FIELD_TOTAL; i++) {
		char *end = strstr(text, state->separator);

		fields[i] = text;
		if (!end) {
			return i + 1 == FIELD_TOTAL;
		}
		*end = '\0';
		text = end + strlen(state->separator);
	}
	return false;
}

static void read_allocation(struct job *job, const char *text)
{
	job->cpus = job->node_count = job->mem_bytes = UNKNOWN;
	/* A rate of 0 is left out of the list. */
	for (struct slurm_tres tres; slurm_next_tres(&text, &tres);) {
		int64_t *amount = text_equal(tres.resource, RESOURCE_BILLING)  ? &job->billing
				  : text_equal(tres.resource, RESOURCE_CPU)    ? &job->cpus
				  : text_equal(tres.resource, RESOURCE_GPU)    ? &job->gpus
				  : text_equal(tres.resource, RESOURCE_NODE)   ? &job->node_count
				  : text_equal(tres.resource, RESOURCE_MEMORY) ? &job->mem_bytes
									       : NULL;

		if (amount) {
			*amount = slurm_tres_amount(tres.resource, tres.value);
		}
	}
}

static enum job_state read_state(const char *word)
{
	return text_equal(word, "RUNNING")     ? JOB_RUNNING
	       : text_equal(word, "SUSPENDED") ? JOB_SUSPENDED
	       : text_equal(word, "COMPLETED") ? JOB_COMPLETED
	       : text_after(word, "CANCELLED") ? JOB_CANCELLED
					       : JOB_FAILED;
}

static bool record_job(struct query *query, char *text)
{
	struct past_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	struct job_list *jobs = &query->snapshot->jobs;
	char *fields[FIELD_TOTAL];

	if (!split(state, text, fields) || !known(amount_parse(fields[ELAPSED]))) {
		return false;
	}
	state->saw_another_user =
		state->saw_another_user || !text_equal_nocase(fields[USER], query->viewer->name);
	if (!*fields[TRES] || !known(amount_parse(fields[START]))) { /* it never started */
		return true;
	}
	struct job job = {
		.id = arena_strdup(arena, fields[ID]),
		.tasks = 1,
		.name = arena_strdup(arena, fields[NAME]),
		.user = arena_strdup(arena, fields[USER]),
		.account = arena_strdup(arena, fields[ACCOUNT]),
		.queue = arena_strdup(arena, fields[QUEUE]),
		.qos = arena_strdup(arena, fields[QOS]),
		.state = read_state(fields[STATE]),
		.start_s = amount_parse(fields[START]),
		.elapsed_s = amount_parse(fields[ELAPSED]),
		.wall_s = text_equal(fields[LIMIT], "UNLIMITED")
				  ? NO_LIMIT
				  : limit_of(amount_multiply(amount_parse(fields[LIMIT]), MINUTE_S),
					     NULL),
		.submit_s = UNKNOWN,
		.priority = UNKNOWN,
	};

	read_allocation(&job, fields[TRES]);
	*ARENA_PUSH(arena, jobs->items, jobs->count) = arena_copy(arena, &job, sizeof job);
	return true;
}

static enum outcome finish_jobs(struct query *query, const struct step_end *end, struct error *err)
{
	const struct past_state *state = query->state;
	enum outcome outcome = slurm_finish(query, end, err);

	/* An account's coordinator sees its jobs all the same. */
	query->snapshot->jobs.hides_others = state->database_hides_jobs && !state->saw_another_user;
	if (outcome == OUTCOME_COMPLETE && end->bad_records) {
		error_format(err, "%s of sacct could not be read, so the totals are too low",
			     format_counted((int64_t)end->bad_records, "record").text);
		return OUTCOME_PARTIAL;
	}
	return outcome;
}

static const struct stage past_stages[] = {
	{"privacy", plan_privacy, record_privacy, slurm_finish_nonempty},
	{"accounts", plan_accounts, record_account, slurm_finish},
	{"sacct", plan_past, record_job, finish_jobs},
};

static const struct stage team_stages[] = {
	{"privacy", plan_privacy, record_privacy, slurm_finish_nonempty},
	{"sacct", plan_team, record_job, finish_jobs},
};

const struct reader slurm_past_jobs_reader = {past_stages, COUNT_OF(past_stages),
					      sizeof(struct past_state), true};
const struct reader slurm_team_jobs_reader = {team_stages, COUNT_OF(team_stages),
					      sizeof(struct past_state), true};
