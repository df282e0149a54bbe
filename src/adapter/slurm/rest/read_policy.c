/* QOS and associations from the accounting database, and from the shares what has been spent. */
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/read/records.h"
#include "adapter/slurm/rest/reply.h"
#include "adapter/slurm/rest/rest.h"
#include "base/text.h"

#include <inttypes.h>

static const struct rest_field qos_fields[] = {
	{"Name", "name"},
	{"Priority", "priority"},
	{"UsageFactor", "usage_factor"},
	{"LimitFactor", "limits.factor"},
	{"Preempt", "preempt.list"},
	{"PreemptMode", "preempt.mode"},
	{"GrpTRES", "limits.max.tres.total", AS_TRES},
	{"GrpTRESMins", "limits.max.tres.minutes.total", AS_TRES},
	{"GrpTRESRunMins", "limits.max.tres.minutes.per.qos", AS_TRES},
	{"GrpJobs", "limits.max.active_jobs.count"},
	{"GrpSubmit", "limits.max.jobs.count"},
	{"GrpWall", "limits.max.wall_clock.per.qos", AS_MINUTES},
	{"MaxTRES", "limits.max.tres.per.job", AS_TRES},
	{"MaxTRESPerNode", "limits.max.tres.per.node", AS_TRES},
	{"MaxTRESMins", "limits.max.tres.minutes.per.job", AS_TRES},
	{"MaxWall", "limits.max.wall_clock.per.job", AS_MINUTES},
	{"MaxTRESPU", "limits.max.tres.per.user", AS_TRES},
	{"MaxJobsPU", "limits.max.jobs.active_jobs.per.user"},
	{"MaxSubmitPU", "limits.max.jobs.per.user"},
	{"MaxTRESRunMinsPU", "limits.max.tres.minutes.per.user", AS_TRES},
	{"MaxTRESPA", "limits.max.tres.per.account", AS_TRES},
	{"MaxJobsPA", "limits.max.jobs.active_jobs.per.account"},
	{"MaxSubmitPA", "limits.max.jobs.per.account"},
	{"MaxTRESRunMinsPA", "limits.max.tres.minutes.per.account", AS_TRES},
	{"MinTRES", "limits.min.tres.per.job", AS_TRES},
	{0},
};

static const struct native_pair qos_flags[] = {
	{"DenyOnLimit", "DENY_LIMIT"},
	{"EnforceUsageThreshold", "ENFORCE_USAGE_THRESHOLD"},
	{"NoDecay", "NO_DECAY"},
	{"NoReserve", "NO_RESERVE"},
	{"OverPartQOS", "OVERRIDE_PARTITION_QOS"},
	{"PartitionMaxNodes", "PARTITION_MAXIMUM_NODE"},
	{"PartitionMinNodes", "PARTITION_MINIMUM_NODE"},
	{"PartitionTimeLimit", "PARTITION_TIME_LIMIT"},
	{"Relative", "RELATIVE"},
	{"RequiresReservation", "REQUIRED_RESERVATION"},
	{"UsageFactorSafe", "USAGE_FACTOR_SAFE"},
};

static const struct rest_field association_fields[] = {
	{"Account", "account"},
	{"User", "user"},
	{"ParentName", "parent_account"},
	{"Partition", "partition"},
	{"QOS", "qos"},
	{"Def QOS", "default.qos"},
	{"GrpTRES", "max.tres.total", AS_TRES},
	{"GrpTRESMins", "max.tres.group.minutes", AS_TRES},
	{"GrpTRESRunMins", "max.tres.group.active", AS_TRES},
	{"GrpJobs", "max.jobs.per.count"},
	{"GrpSubmit", "max.jobs.per.submitted"},
	{"GrpWall", "max.per.account.wall_clock", AS_MINUTES},
	{"MaxTRES", "max.tres.per.job", AS_TRES},
	{"MaxTRESPerNode", "max.tres.per.node", AS_TRES},
	{"MaxTRESMins", "max.tres.minutes.per.job", AS_TRES},
	{"MaxWall", "max.jobs.per.wall_clock", AS_MINUTES},
	{"MaxJobs", "max.jobs.active"},
	{"MaxSubmit", "max.jobs.total"},
	{0},
};

static bool take_qos(struct query *query, const json_t *record, struct arena *arena)
{
	struct native row = rest_respell(record, qos_fields, arena);
	const char *given = rest_text(record, "flags", arena);
	struct words flags = {0};

	for (size_t i = 0; i < COUNT_OF(qos_flags); i++) {
		if (slurm_list_has(given, qos_flags[i].value)) {
			words_add(&flags, arena, qos_flags[i].key);
		}
	}
	if (rest_api(query->settings) < QOS_BUDGET_API) {
		native_add(&row, arena, "GrpTRESMins", NOT_SENT);
		native_add(&row, arena, "GrpSubmit", NOT_SENT);
	}
	native_add(&row, arena, "Flags", words_join(arena, flags, ","));
	return native_get(row, "Name") && slurm_take_qos(query, row);
}

static bool plan_qos(struct query *query, struct command_spec *command)
{
	return rest_plan(query, command, "slurmdb", "qos", take_qos) &&
	       query->settings->keeps_accounts;
}

struct rest_limits_state {
	struct words accounts; /* the user's, and those above them */
};

/* LINEAGE is as "/physics/team1/0-alice/", and may go on to a partition. */
static void note_accounts(struct query *query, const char *lineage, const char *account)
{
	struct rest_limits_state *state = query->state;
	struct arena *arena = &query->scratch;
	struct words names = words_split(arena, lineage, "/");

	words_add_unique(&state->accounts, arena, "root");
	words_add_unique(&state->accounts, arena, arena_strdup(arena, account));
	for (size_t i = 0; i < names.count && !text_equal(names.items[i], account); i++) {
		words_add_unique(&state->accounts, arena, names.items[i]);
	}
}

static bool take_association(struct query *query, const json_t *record, struct arena *arena)
{
	const char *user = rest_text(record, "user", arena);

	if (!text_equal(rest_text(record, "cluster", arena), query->settings->cluster) ||
	    (user && !text_equal_nocase(user, query->user->name))) {
		return true;
	}
	struct native row = rest_respell(record, association_fields, arena);
	const char *account = native_get(row, "Account");

	native_add(&row, arena, "Def Acct",
		   rest_number(record, "is_default") > 0 ? account
							 : query->snapshot->policy.default_account);
	if (account && user) {
		note_accounts(query, rest_text(record, "lineage", arena), account);
	}
	return account && (user ? slurm_take_assoc : slurm_take_account)(query, row);
}

/* Before v0.0.40, a user's association does not say which accounts lie above it. */
static bool plan_associations(struct query *query, struct command_spec *command)
{
	rest_plan(query, command, "slurmdb", "associations", take_association);
	if (rest_api(query->settings) >= SHARES_API) {
		rest_add_parameter(command, &query->scratch, "user", query->user->name);
	}
	return query->settings->keeps_accounts;
}

static bool take_account(struct query *query, const json_t *record, struct arena *arena)
{
	return rest_text(record, "user", arena) || take_association(query, record, arena);
}

/* The server has no way to leave out those accounts' users. */
static bool plan_accounts(struct query *query, struct command_spec *command)
{
	const struct rest_limits_state *state = query->state;

	rest_plan(query, command, "slurmdb", "associations", take_account);
	rest_add_parameter(command, &query->scratch, "account",
			   words_join(&query->scratch, state->accounts, ","));
	return state->accounts.count && !query->snapshot->policy.account_count;
}

static enum outcome finish_associations(struct query *query, const struct command_end *end,
					struct error *err)
{
	enum outcome outcome = rest_finish(query, end, err);

	if (outcome == OUTCOME_COMPLETE && !query->settings->cluster) {
		error_format(
			err,
			"slurmrestd does not report which of the database's clusters it serves");
		return OUTCOME_FAILED;
	}
	return outcome;
}

/* LIST counts in units of which a minute has PER_MINUTE. */
static void add_minutes(struct tres_limits *tres, struct query *query, enum scope scope,
			const json_t *list, int64_t per_minute)
{
	SCOPED(arena_fini) struct arena arena = {0};

	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *item = json_array_get(list, i);
		const char *name = rest_text(item, "name", &arena);
		const char *text = rest_text(item, "value", &arena);
		double value = text ? amount_scan_real(&text) : -1;

		if (name && value >= 0) {
			slurm_add_tres(tres, &query->snapshot->arena, scope,
				       arena_printf(&arena, "%s=%" PRId64, name,
						    amount_from_real(value) / per_minute),
				       NULL);
		}
	}
}

static bool take_share(struct query *query, const json_t *record, struct arena *arena)
{
	struct arena *kept = &query->snapshot->arena;
	struct usage *usage = &query->snapshot->usage;
	const char *name = rest_text(record, "name", arena);
	const char *parent = rest_text(record, "parent", arena);
	bool is_user = slurm_list_has(rest_text(record, "type", arena), "USER");

	if (!name || (is_user && !parent) || !rest_find(record, "tres.usage")) {
		return false;
	}
	struct assoc_usage *entry =
		usage_enter(usage, kept,
			    (struct assoc_usage){
				    .owner = is_user ? OWNER_USER_ASSOC : OWNER_ACCOUNT,
				    .account = is_user ? parent : name,
				    .user = is_user ? name : NULL,
				    .queue = rest_text(record, "partition", arena),
			    });

	entry->parent = is_user ? NULL : arena_strdup(kept, parent);
	add_minutes(&entry->limits, query, SCOPE_GROUP_MINUTES,
		    rest_find(record, "tres.group_minutes"), 1);
	add_minutes(&entry->used, query, SCOPE_GROUP_MINUTES, rest_find(record, "tres.usage"),
		    MINUTE_S);
	add_minutes(&entry->used, query, SCOPE_GROUP_RUN_MINUTES,
		    rest_find(record, "tres.run_seconds"), MINUTE_S);
	usage->members_known = true;
	return true;
}

static bool plan_shares(struct query *query, struct command_spec *command)
{
	rest_plan(query, command, "slurm", "shares", take_share);
	if (rest_api(query->settings) < SHARES_API) {
		command->refusal =
			"this slurmrestd does not report usage, which needs Slurm 23.11; "
			"--ssh can read it";
	}
	return query->settings->keeps_accounts;
}

static const struct stage limit_stages[] = {
	{"qos", plan_qos, rest_record, rest_finish},
	{"associations", plan_associations, rest_record, finish_associations},
	{"accounts", plan_accounts, rest_record, rest_finish},
};
static const struct stage usage_stages[] = {{"shares", plan_shares, rest_record, rest_finish}};

const struct reader rest_limits_reader = {limit_stages, COUNT_OF(limit_stages),
					  sizeof(struct rest_limits_state), true};
const struct reader rest_usage_reader = {usage_stages, COUNT_OF(usage_stages), 0, true};
