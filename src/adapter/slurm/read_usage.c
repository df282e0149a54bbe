/*
 * What is in use, by the controller's own count, which is the one that it enforces:
 * scontrol show assoc_mgr for the viewer's accounts and each QOS, then sshare for their members.
 */
#include "adapter/slurm/command.h"
#include "adapter/slurm/slurm.h"
#include "adapter/slurm/values.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* Each value is "limit(used)", with N for no limit. */
static const struct counter {
	const char *key;
	enum scope scope;
	const char *resource; /* NULL for a list of TRES */
} counters[] = {
	{"GrpJobs", SCOPE_GROUP, RESOURCE_RUNNING},
	{"GrpSubmitJobs", SCOPE_GROUP, RESOURCE_QUEUED},
	{"GrpWall", SCOPE_GROUP_MINUTES, RESOURCE_WALL},
	{"GrpTRES", SCOPE_GROUP, NULL},
	{"GrpTRESMins", SCOPE_GROUP_MINUTES, NULL},
	{"GrpTRESRunMins", SCOPE_GROUP_RUN_MINUTES, NULL},
	{"MaxJobsPU", SCOPE_USER, RESOURCE_RUNNING},
	{"MaxSubmitJobsPU", SCOPE_USER, RESOURCE_QUEUED},
	{"MaxTRESPU", SCOPE_USER, NULL},
	{"MaxTRESRunMinsPU", SCOPE_USER_RUN_MINUTES, NULL},
	{"MaxJobsPA", SCOPE_ACCOUNT, RESOURCE_RUNNING},
	{"MaxSubmitJobsPA", SCOPE_ACCOUNT, RESOURCE_QUEUED},
	{"MaxTRESPA", SCOPE_ACCOUNT, NULL},
	{"MaxTRESRunMinsPA", SCOPE_ACCOUNT_RUN_MINUTES, NULL},
};

struct usage_state {
	struct words my_accounts;
	struct slurm_table table;
};

static bool plan_controller(struct query *query, struct step *step)
{
	slurm_plan(query, step, "scontrol --oneliner show assoc_mgr flags=assoc,qos");
	words_add(&step->argv, &query->scratch,
		  arena_printf(&query->scratch, "users=%s", query->viewer->name));
	return query->settings->keeps_accounts;
}

static bool plan_shares(struct query *query, struct step *step)
{
	const struct usage_state *state = query->state;

	slurm_plan(query, step,
		   "sshare --parsable2 --all --partition "
		   "--format=Account,User,Partition,GrpTRESMins,GrpTRESRaw,TRESRunMins --accounts");
	words_add(&step->argv, &query->scratch,
		  words_join(&query->scratch, state->my_accounts, ","));
	return state->my_accounts.count > 0;
}

static struct tally *enter_tally(struct query *query, struct tally key)
{
	return usage_enter(&query->snapshot->usage, &query->snapshot->arena, key);
}

static void set_amount(struct bounds *bounds, struct arena *arena, enum scope scope,
		       const char *resource, const char *text)
{
	bool in_minutes = text_equal(resource, RESOURCE_WALL);
	int64_t value =
		amount_multiply(slurm_tres_amount(resource, text), in_minutes ? MINUTE_S : 1);

	if (known(value)) {
		bounds_set(bounds, arena,
			   (struct bound){scope, arena_strdup(arena, resource), value, NULL});
	}
}

static void read_counter(struct tally *tally, struct arena *arena, enum scope scope,
			 const char *resource, const char *text)
{
	const char *used = text + strcspn(text, "(,");

	set_amount(&tally->limits, arena, scope, resource, text);
	if (*used == '(' && !text_after(used, "(0)")) {
		set_amount(&tally->used, arena, scope, resource, used + 1);
	}
}

static void read_counters(struct tally *tally, struct arena *arena, struct native pairs)
{
	for (size_t i = 0; i < COUNT_OF(counters); i++) {
		const struct counter *counter = &counters[i];
		const char *text = native_get(pairs, counter->key);

		if (text && counter->resource) {
			read_counter(tally, arena, counter->scope, counter->resource, text);
			continue;
		}
		for (struct slurm_tres tres; slurm_next_tres(&text, &tres);) {
			read_counter(tally, arena, counter->scope, tres.resource, tres.value);
		}
	}
}

/* "alice(1001)" without the number; NULL if empty. */
static const char *bare_name(struct arena *arena, const char *text)
{
	return slurm_text(text) ? arena_strndup(arena, text, strcspn(text, "(")) : NULL;
}

static bool record_association(struct query *query, char *text)
{
	struct usage_state *state = query->state;
	struct native_pair storage[SLURM_MOST_FIELDS];
	struct native pairs = slurm_split_pairs(text, storage);
	struct tally key = {
		.account = slurm_text(native_get(pairs, "Account")),
		.user = bare_name(&query->scratch, native_get(pairs, "UserName")),
		.queue = slurm_text(native_get(pairs, "Partition")),
	};

	if (!key.account || !native_get(pairs, "GrpTRESRunMins")) {
		return false;
	}
	key.holder = key.user ? HOLDER_MEMBER : HOLDER_ACCOUNT;
	if (key.user && !text_equal_nocase(key.user, query->viewer->name)) {
		return true;
	}
	key.user = key.user ? query->viewer->name : NULL;
	struct tally *tally = enter_tally(query, key);

	tally->parent = bare_name(&query->snapshot->arena, native_get(pairs, "ParentAccount"));
	tally->is_default = text_equal(native_get(pairs, "DefAssoc"), "Yes");
	read_counters(tally, &query->snapshot->arena, pairs);
	if (key.user) {
		words_add_unique(&state->my_accounts, &query->scratch, tally->account);
	}
	return true;
}

/* A user is "1001" before 23.11, and "alice(1001)" since. */
static bool is_viewer(const struct viewer *viewer, const char *name)
{
	const char *number = strchr(name, '(');

	number = number ? number + 1 : name;
	return amount_scan(&number) == viewer->uid;
}

/* Reads the blocks "NAME={...}" of TEXT that concern the viewer. */
static void read_blocks(struct query *query, const char *qos, char *text, enum holder holder)
{
	const struct usage_state *state = query->state;
	struct native_pair storage[SLURM_MOST_FIELDS];

	for (char *open; text && (open = strstr(text, "={"));) {
		char *inside = open + 2;

		*open = '\0';
		const char *name = text_trim(text);
		bool by_user = holder == HOLDER_QOS;
		struct tally key = {.holder = holder, .qos = qos, .account = by_user ? NULL : name};

		text = inside;
		strsep(&text, "}");
		if (by_user ? is_viewer(query->viewer, name)
			    : words_contain(state->my_accounts, name)) {
			read_counters(enter_tally(query, key), &query->snapshot->arena,
				      slurm_split_pairs(inside, storage));
		}
	}
}

/* Ends TEXT where MARK starts, and gives what follows the mark. */
static char *cut_at(char *text, const char *mark)
{
	char *found = strstr(text, mark);

	if (!found) {
		return NULL;
	}
	*found = '\0';
	return found + strlen(mark);
}

static bool record_qos(struct query *query, char *text)
{
	struct native_pair storage[SLURM_MOST_FIELDS];
	char *users = cut_at(text, " User Limits=");
	char *accounts = cut_at(text, " Account Limits=");
	struct native pairs = slurm_split_pairs(text, storage);
	const char *name = bare_name(&query->scratch, native_get(pairs, "QOS"));

	if (!name) {
		return false;
	}
	read_counters(enter_tally(query, (struct tally){.holder = HOLDER_QOS, .qos = name}),
		      &query->snapshot->arena, pairs);
	read_blocks(query, name, accounts, HOLDER_QOS_ACCOUNT);
	read_blocks(query, name, users, HOLDER_QOS);
	return true;
}

static bool record_controller(struct query *query, char *text)
{
	if (text_after(text, "ClusterName=")) {
		return record_association(query, text);
	}
	if (text_after(text, "QOS=")) {
		return record_qos(query, text);
	}
	return text_after(text, "Current Association") || strstr(text, " Records") ||
	       strstr(text, "currently cached") || text_after(text, "UserName=");
}

static bool record_share(struct query *query, char *text)
{
	struct usage_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	struct native row;
	enum slurm_row kind = slurm_read_row(&state->table, &query->scratch, text, "Account", &row);

	if (kind != SLURM_ROW_DATA) {
		return kind == SLURM_ROW_HEADER;
	}
	struct tally key = {
		.account = native_get(row, "Account"),
		.user = slurm_text(native_get(row, "User")),
		.queue = slurm_text(native_get(row, "Partition")),
	};

	key.holder = key.user ? HOLDER_MEMBER : HOLDER_ACCOUNT;
	struct tally *tally = enter_tally(query, key);

	slurm_add_tres(&tally->limits, arena, SCOPE_GROUP_MINUTES, native_get(row, "GrpTRESMins"),
		       NULL);
	slurm_add_tres(&tally->used, arena, SCOPE_GROUP_MINUTES, native_get(row, "GrpTRESRaw"),
		       NULL);
	slurm_add_tres(&tally->used, arena, SCOPE_GROUP_RUN_MINUTES, native_get(row, "TRESRunMins"),
		       NULL);
	return true;
}

/* The accounts' own figures stand without it; sshare needs the multifactor priority plugin. */
static enum outcome finish_shares(struct query *query, const struct step_end *end,
				  struct error *err)
{
	enum outcome outcome = slurm_finish_nonempty(query, end, err);

	query->snapshot->usage.members_known = outcome == OUTCOME_COMPLETE;
	if (outcome == OUTCOME_FAILED || outcome == OUTCOME_DENIED) {
		error_format(err, "members' shares are unknown: %s", err->text);
		return OUTCOME_PARTIAL;
	}
	return outcome;
}

static const struct stage stages[] = {
	{"assoc_mgr", plan_controller, record_controller, slurm_finish_nonempty},
	{"sshare", plan_shares, record_share, finish_shares},
};

const struct reader slurm_usage_reader = {stages, COUNT_OF(stages), sizeof(struct usage_state),
					  true};
