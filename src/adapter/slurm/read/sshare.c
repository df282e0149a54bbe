/* sshare: what each member of the user's accounts has used, and the user's fair share. */
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

enum { MAX_COUNTS = 128 };

/* Empty if the user is in none; NULL if that is unknown. */
static const char *own_accounts(struct query *query)
{
	const struct prior_facts *prior = &query->prior;

	if (!prior->usage && !prior->policy) {
		return NULL;
	}
	return words_join(
		&query->scratch,
		prior->usage ? usage_accounts_of(prior->usage, query->user->name, &query->scratch)
			     : prior->policy->my_accounts,
		",");
}

static bool plan(struct query *query, struct command_spec *command)
{
	const char *accounts = own_accounts(query);

	slurm_plan(query, command,
		   "sshare --parsable2 --all --partition "
		   "--format=Account,User,Partition,GrpTRESRaw,TRESRunMins");
	words_add_all(&command->argv, &query->scratch,
		      WORDS(accounts ? "--accounts" : "--users",
			    accounts ? accounts : query->user->name));
	return query->settings->keeps_accounts && (!accounts || *accounts);
}

/* An account can have tens of thousands of members, so no room is spent on what is 0. */
static void add_counts(struct tres_limits *used, struct arena *arena, enum scope scope,
		       const char *text)
{
	for (struct slurm_tres tres; used->count < MAX_COUNTS && slurm_next_tres(&text, &tres);) {
		int64_t value = slurm_tres_amount(tres.resource, tres.value);

		if (value > 0) {
			used->items[used->count++] = (struct tres_limit){
				scope, arena_strdup(arena, tres.resource), value, NULL};
		}
	}
}

static bool take_row(struct query *query, struct native row)
{
	struct arena *arena = &query->snapshot->arena;
	struct assoc_usage key = {
		.account = native_get(row, "Account"),
		.user = slurm_text(native_get(row, "User")),
		.queue = slurm_text(native_get(row, "Partition")),
	};
	struct tres_limit counts[MAX_COUNTS];
	struct tres_limits used = {counts, 0};

	key.owner = key.user ? OWNER_USER_ASSOC : OWNER_ACCOUNT;
	add_counts(&used, arena, SCOPE_GROUP_MINUTES, native_get(row, "GrpTRESRaw"));
	add_counts(&used, arena, SCOPE_GROUP_RUN_MINUTES, native_get(row, "TRESRunMins"));
	used.items = arena_copy(arena, counts, used.count * sizeof *counts);
	usage_enter(&query->snapshot->usage, arena, key)->used = used;
	return true;
}

static bool record(struct query *query, char *text)
{
	return slurm_read_row(query, text, "Account", take_row);
}

/* The accounts' own figures stand without it; sshare needs the multifactor priority plugin. */
static enum outcome finish(struct query *query, const struct command_end *end, struct error *err)
{
	if (end->how == ENDED_UNRECORDED) { /* the user was in no account */
		return OUTCOME_COMPLETE;
	}
	enum outcome outcome = slurm_finish_nonempty(query, end, err);

	query->snapshot->usage.members_known = outcome == OUTCOME_COMPLETE;
	if (outcome == OUTCOME_FAILED || outcome == OUTCOME_DENIED) {
		error_format(err, "members' usage is unknown: %s", err->text);
		return OUTCOME_PARTIAL;
	}
	return outcome;
}

static const struct stage stages[] = {{"sshare", plan, record, finish}};

const struct reader slurm_members_reader = {
	.stages = stages,
	.stage_count = COUNT_OF(stages),
	.state_size = sizeof(struct slurm_table),
	.needs_settings = true,
};

/* With no weight, or under another priority plugin, fair share moves no job. */
static bool plan_shares(struct query *query, struct command_spec *command)
{
	struct native settings = query->settings->native;

	slurm_plan(query, command,
		   "sshare --parsable2 --partition "
		   "--format=Account,User,Partition,NormShares,EffectvUsage,FairShare");
	words_printf(&command->argv, &query->scratch, "--users=%s", query->user->name);
	words_add(&command->argv, &query->scratch, "--Users");
	return query->settings->keeps_accounts &&
	       text_contains_nocase(native_get(settings, "PriorityType"), "multifactor") &&
	       amount_parse(native_get(settings, "PriorityWeightFairShare")) > 0;
}

static double read_fraction(struct native row, const char *title)
{
	const char *text = text_or(native_get(row, title), "");
	double value = amount_scan_real(&text);

	return value <= 1 ? value : -1;
}

static bool take_share(struct query *query, struct native row)
{
	struct arena *arena = &query->snapshot->arena;
	struct assoc_usage key = {
		.owner = OWNER_USER_ASSOC,
		.account = text_trim(arena_strdup(&query->scratch, native_get(row, "Account"))),
		.user = slurm_text(native_get(row, "User")),
		.queue = slurm_text(native_get(row, "Partition")),
	};
	struct fair_share share = {read_fraction(row, "FairShare"),
				   read_fraction(row, "NormShares"),
				   read_fraction(row, "EffectvUsage")};

	/* Until the priorities are first worked out, sshare prints 0 for each. */
	if (share.factor == 0 && share.used == 0) {
		share.factor = -1;
	}
	if (key.user) {
		usage_enter(&query->snapshot->usage, arena, key)->fair_share =
			arena_copy(arena, &share, sizeof share);
	}
	return true;
}

static bool record_share(struct query *query, char *text)
{
	return slurm_read_row(query, text, "Account", take_share);
}

static const struct stage share_stages[] = {{"sshare", plan_shares, record_share, slurm_finish}};

const struct reader slurm_fair_share_reader = {share_stages, COUNT_OF(share_stages),
					       sizeof(struct slurm_table), true};
