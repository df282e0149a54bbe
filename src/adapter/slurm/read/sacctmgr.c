/* sacctmgr: every QOS, the user's associations, and the tree of accounts above them. */
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/read/records.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <string.h>

#define SHARED_COLUMNS \
	"GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpSubmit,GrpWall," \
	"MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall"
#define ASSOCIATION_COLUMNS SHARED_COLUMNS ",MaxJobs,MaxSubmit"
#define QOS_COLUMNS \
	"Name,Priority,Flags,UsageFactor,LimitFactor,Preempt,PreemptMode," SHARED_COLUMNS \
	",MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,MaxJobsPA,MaxSubmitPA,MinTRES," \
	"MaxTRESRunMinsPU,MaxTRESRunMinsPA"

static const struct limit_column {
	const char *title;
	enum scope scope;
	const char *resource; /* NULL for a list of TRES */
} limit_columns[] = {
	{"MaxWall", SCOPE_JOB, RESOURCE_WALL},
	{"MaxTRES", SCOPE_JOB, NULL},
	{"MinTRES", SCOPE_JOB_MIN, NULL},
	{"MaxTRESPerNode", SCOPE_NODE, NULL},
	{"MaxTRESMins", SCOPE_JOB_MINUTES, NULL},
	{"MaxTRESPU", SCOPE_USER, NULL},
	{"MaxJobsPU", SCOPE_USER, RESOURCE_RUNNING},
	{"MaxJobs", SCOPE_USER, RESOURCE_RUNNING},
	{"MaxSubmitPU", SCOPE_USER, RESOURCE_QUEUED},
	{"MaxSubmit", SCOPE_USER, RESOURCE_QUEUED},
	{"MaxTRESRunMinsPU", SCOPE_USER_RUN_MINUTES, NULL},
	{"MaxTRESPA", SCOPE_ACCOUNT, NULL},
	{"MaxJobsPA", SCOPE_ACCOUNT, RESOURCE_RUNNING},
	{"MaxSubmitPA", SCOPE_ACCOUNT, RESOURCE_QUEUED},
	{"MaxTRESRunMinsPA", SCOPE_ACCOUNT_RUN_MINUTES, NULL},
	{"GrpTRES", SCOPE_GROUP, NULL},
	{"GrpJobs", SCOPE_GROUP, RESOURCE_RUNNING},
	{"GrpSubmit", SCOPE_GROUP, RESOURCE_QUEUED},
	{"GrpTRESRunMins", SCOPE_GROUP_RUN_MINUTES, NULL},
	{"GrpTRESMins", SCOPE_GROUP_MINUTES, NULL},
	{"GrpWall", SCOPE_GROUP_MINUTES, RESOURCE_WALL},
};

struct sacctmgr_state {
	struct slurm_table table; /* first, for slurm_read_row */
	bool lacks_a_column;
	struct words accounts; /* those to ask for, of which the first ASKED have been */
	size_t asked;
	int levels;
};

static struct tres_limits read_tres_limits(struct arena *arena, struct native row,
					   const char *source)
{
	struct tres_limits limits = {0};

	for (size_t i = 0; i < COUNT_OF(limit_columns); i++) {
		const struct limit_column *column = &limit_columns[i];
		const char *text = native_get(row, column->title);
		int64_t value = text_equal(column->resource, RESOURCE_WALL) ? slurm_seconds(text)
									    : amount_parse(text);

		if (!column->resource) {
			slurm_add_tres(&limits, arena, column->scope, text, source);
		} else if (known(value)) {
			tres_limits_set(&limits, arena,
					(struct tres_limit){column->scope, column->resource, value,
							    source});
		}
	}
	return limits;
}

/* Without accounting there are no accounts and no QOS: the empty policy is the true one. */
static bool plan_sacctmgr(struct query *query, struct command_spec *command, const char *words)
{
	struct sacctmgr_state *state = query->state;

	state->table.titles = (struct words){0};
	slurm_plan(query, command, "sacctmgr --parsable2 show");
	command_add_words(command, &query->scratch, words);
	return query->settings->keeps_accounts;
}

static bool plan_qos(struct query *query, struct command_spec *command)
{
	return plan_sacctmgr(query, command, "qos format=" QOS_COLUMNS);
}

/* A release that lacks one of the columns still has its own choice of them. */
static bool plan_plain_qos(struct query *query, struct command_spec *command)
{
	const struct sacctmgr_state *state = query->state;

	return state->lacks_a_column && plan_sacctmgr(query, command, "qos");
}

static bool plan_assocs(struct query *query, struct command_spec *command)
{
	bool wanted =
		plan_sacctmgr(query, command,
			      "user withassoc format=DefaultAccount,Account,User,Partition,QOS,"
			      "DefaultQOS," ASSOCIATION_COLUMNS);

	slurm_add_setting(command, &query->scratch, "name", text_or(query->user->name, ""));
	slurm_add_setting(command, &query->scratch, "cluster",
			  text_or(query->settings->cluster, ""));
	return wanted;
}

/* A user's row shows neither the account's parent nor its Grp limits. */
static bool plan_accounts(struct query *query, struct command_spec *command)
{
	struct sacctmgr_state *state = query->state;
	struct words mine = query->snapshot->policy.my_accounts;

	if (state->levels++ == 0) {
		words_add_all(&state->accounts, &query->scratch, mine);
		words_add_unique(&state->accounts, &query->scratch, "root");
	}
	struct words next = words_from(state->accounts, state->asked);

	state->asked = state->accounts.count;
	plan_sacctmgr(query, command,
		      "assoc user= format=Account,ParentName,User," ASSOCIATION_COLUMNS);
	slurm_add_setting(command, &query->scratch, "cluster",
			  text_or(query->settings->cluster, ""));
	slurm_add_setting(command, &query->scratch, "account",
			  words_join(&query->scratch, next, ","));
	return mine.count > 0;
}

static const char *keep(struct query *query, struct native row, const char *title)
{
	return arena_strdup(&query->snapshot->arena, slurm_text(native_get(row, title)));
}

bool slurm_take_qos(struct query *query, struct native row)
{
	struct arena *arena = &query->snapshot->arena;
	const char *factor = text_or(native_get(row, "UsageFactor"), "1");
	struct qos qos = {0};

	qos.name = keep(query, row, "Name");
	qos.usage_factor = amount_scan_real(&factor);
	qos.flags = words_split(arena, native_get(row, "Flags"), ",");
	qos.preempts = words_split(arena, native_get(row, "Preempt"), ",");
	qos.limits = read_tres_limits(arena, row, arena_printf(arena, "QOS %s", qos.name));
	for (size_t i = 0; i < row.count; i++) {
		if (*row.items[i].value) {
			native_add(&qos.native, arena, row.items[i].key, row.items[i].value);
		}
	}
	policy_add_qos(&query->snapshot->policy, arena, qos);
	return true;
}

bool slurm_take_assoc(struct query *query, struct native row)
{
	struct arena *arena = &query->snapshot->arena;
	struct policy *policy = &query->snapshot->policy;

	if (!slurm_text(native_get(row, "Account"))) {
		return true; /* a user with no association here has an empty row */
	}
	struct assoc assoc = {0};

	policy->default_account = keep(query, row, "Def Acct");
	assoc.account = keep(query, row, "Account");
	assoc.queue = keep(query, row, "Partition");
	assoc.qos_names = words_split(arena, native_get(row, "QOS"), ",");
	assoc.default_qos = keep(query, row, "Def QOS");
	assoc.limits = read_tres_limits(
		arena, row,
		arena_printf(arena, "user %s in account %s", query->user->name, assoc.account));
	policy_add_assoc(policy, arena, assoc);
	return true;
}

bool slurm_take_account(struct query *query, struct native row)
{
	struct arena *arena = &query->snapshot->arena;

	if (slurm_text(native_get(row, "User"))) {
		return true;
	}
	struct account account = {0};

	account.name = keep(query, row, "Account");
	account.parent = text_or(keep(query, row, "ParentName"), keep(query, row, "Par Name"));
	account.limits =
		read_tres_limits(arena, row, arena_printf(arena, "account %s", account.name));
	policy_add_account(&query->snapshot->policy, arena, account);
	return true;
}

static bool record_qos(struct query *query, char *text)
{
	return slurm_read_row(query, text, "Name", slurm_take_qos);
}

static bool record_assoc(struct query *query, char *text)
{
	return slurm_read_row(query, text, "User", slurm_take_assoc);
}

static bool record_account(struct query *query, char *text)
{
	return slurm_read_row(query, text, "Account", slurm_take_account);
}

static enum outcome finish_qos(struct query *query, const struct command_end *end,
			       struct error *err)
{
	struct sacctmgr_state *state = query->state;

	state->lacks_a_column = end->status != 0 && strstr(end->error_text, "Unknown field");
	return state->lacks_a_column ? OUTCOME_COMPLETE : slurm_finish_nonempty(query, end, err);
}

/* sacctmgr cannot list the accounts above one, so it is asked for a level at a time. */
static enum outcome finish_accounts(struct query *query, const struct command_end *end,
				    struct error *err)
{
	struct sacctmgr_state *state = query->state;
	const struct policy *policy = &query->snapshot->policy;

	for (size_t i = 0; i < policy->account_count; i++) {
		const char *parent = policy->accounts[i].parent;

		if (parent && !policy_account(policy, parent)) {
			words_add_unique(&state->accounts, &query->scratch, parent);
		}
	}
	/* An older recording has them all in one stage. */
	if (end->how == ENDED_UNRECORDED && state->levels > 1) {
		return OUTCOME_COMPLETE;
	}
	query->repeats_stage =
		state->accounts.count > state->asked && state->levels < MAX_ACCOUNT_DEPTH;
	return slurm_finish_nonempty(query, end, err);
}

static const struct stage stages[] = {
	{"qos", plan_qos, record_qos, finish_qos},
	{"plain-qos", plan_plain_qos, record_qos, slurm_finish_nonempty},
	{"memberships", plan_assocs, record_assoc, slurm_finish_nonempty},
	{"accounts", plan_accounts, record_account, finish_accounts},
};

const struct reader slurm_limits_reader = {stages, COUNT_OF(stages), sizeof(struct sacctmgr_state),
					   true};
