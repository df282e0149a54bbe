#include "quota/shared.h"

#include "base/text.h"
#include "quota/state.h"
#include "quota/tools.h"

enum { MAX_OTHER_GROUPS = 8 };

bool shared_plan_group(struct query *query, struct command_spec *command)
{
	struct quota_state *state = query->state;

	state->shared = QUOTA_GROUP;
	state->asking_charged = true;
	return !state->settled && step_plan(query, command, quota_tools[state->source].group);
}

bool shared_plan_project(struct query *query, struct command_spec *command)
{
	struct quota_state *state = query->state;

	state->shared = QUOTA_PROJECT;
	return !state->settled && step_plan(query, command, quota_tools[state->source].project);
}

/* Many sites keep no such quotas, or let no user see them: only a timeout is a failure. */
enum outcome shared_finish(struct query *query, const struct command_end *end, struct error *err)
{
	struct quota_state *state = query->state;

	step_take_quotas(query, end, state->source, state->shared, err);
	state->settled = end->how == ENDED_TIMED_OUT;
	return state->settled ? OUTCOME_PARTIAL : OUTCOME_COMPLETE;
}

bool shared_plan_pool(struct query *query, struct command_spec *command)
{
	const struct quota_state *state = query->state;

	return !state->settled && state->source == FROM_LUSTRE &&
	       step_plan(query, command, "lfs getstripe -d --pool {real}");
}

/* A directory with no pool gives an empty line. */
bool shared_record_pool(struct query *query, char *text)
{
	if (text_is_safe_name(text_trim(text))) {
		quota_set_fact(query, "pool", text_trim(text));
	}
	return true;
}

bool shared_plan_pool_quota(struct query *query, struct command_spec *command)
{
	static const struct {
		const char *command;
		enum quota_basis basis;
	} asks[] = {
		{"lfs quota -u {user} --pool {pool} {path}", QUOTA_USER},
		{"lfs quota -g {group} --pool {pool} {path}", QUOTA_GROUP},
		{"lfs quota -p {project} --pool {pool} {path}", QUOTA_PROJECT},
	};
	struct quota_state *state = query->state;

	state->asking_pool = !state->settled && query->repeats < COUNT_OF(asks) &&
			     step_plan(query, command, asks[query->repeats].command);
	if (state->asking_pool) {
		state->shared = asks[query->repeats].basis;
	}
	return state->asking_pool;
}

enum outcome shared_finish_repeated(struct query *query, const struct command_end *end,
				    struct error *err)
{
	query->repeats_stage = end->how == ENDED_EXITED;
	return shared_finish(query, end, err);
}

/* Where nothing limits a place, a site may limit the groups that users give their files to. */
bool shared_plan_groups(struct query *query, struct command_spec *command)
{
	const struct quota_state *state = query->state;
	const struct quota *tightest = quota_tightest(&query->snapshot->quota);

	return !state->settled && quota_tools[state->source].group &&
	       (!quota_has_limit(tightest) || tightest->basis == QUOTA_FILESYSTEM) &&
	       step_plan(query, command, "id -Gn");
}

bool shared_record_groups(struct query *query, char *text)
{
	struct quota_state *state = query->state;

	state->groups = words_without(&query->scratch, words_split(&query->scratch, text, " "),
				      text_or(quota_fact(query, "group"), ""));
	return true;
}

bool shared_plan_other_group(struct query *query, struct command_spec *command)
{
	struct quota_state *state = query->state;

	state->asking_pool = state->asking_charged = false;
	state->shared = QUOTA_GROUP;
	if (state->settled || query->repeats >= state->groups.count ||
	    query->repeats >= MAX_OTHER_GROUPS) {
		return false;
	}
	const char *charged = quota_fact(query, "group");

	quota_set_fact(query, "group", state->groups.items[query->repeats]);

	bool complete = step_plan(query, command, quota_tools[state->source].group);

	quota_set_fact(query, "group", charged);
	return complete;
}
