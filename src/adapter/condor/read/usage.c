/* The user's projects and fair share. HTCondor keeps no allocation, so there is no balance. */
#include "adapter/condor/condor.h"
#include "adapter/condor/read/reply.h"
#include "base/patience.h"
#include "base/text.h"

#include <string.h>

#define HIDDEN "hidden"

static bool take_project(struct query *query, const struct ad *job, struct arena *scratch)
{
	struct assoc_usage project = {OWNER_USER_ASSOC, condor_project(job, scratch),
				      .user = query->user->name};

	if (project.account) {
		usage_enter(&query->snapshot->usage, &query->snapshot->arena, project);
	}
	return true;
}

static bool plan_projects(struct query *query, struct command_spec *command)
{
	return condor_plan_own_ads(query, command,
				   "condor_q -allusers -attributes ClusterId,ProjectName,AcctGroup",
				   take_project);
}

static bool plan_share(struct query *query, struct command_spec *command)
{
	condor_plan(query, command,
		    "condor_userprio -allusers -af Name Priority WeightedAccumulatedUsage");
	command->deadline_ms = patience_scale(OPTIONAL_DEADLINE_MS);
	return true;
}

/* A submitter is USER@DOMAIN, or GROUP.USER@DOMAIN. Its use is in weighted seconds. */
static bool record_share(struct query *query, char *text)
{
	struct words words = words_split(&query->scratch, text, " \t\r");
	const char *own = arena_printf(&query->scratch, ".%s@", query->user->name);

	if (words.count != 3) {
		return false;
	}
	double priority = amount_scan_real(&words.items[1]),
	       used_s = amount_scan_real(&words.items[2]);

	if (priority >= 0 && used_s >= 0 &&
	    (text_after(words.items[0], own + 1) || strstr(words.items[0], own))) {
		native_add(&query->snapshot->usage.native, &query->snapshot->arena, words.items[0],
			   arena_printf(&query->scratch,
					"has used %s weighted hours, and has priority %s",
					format_count(amount_from_real(used_s / HOUR_S)).text,
					format_count(amount_from_real(priority)).text));
	}
	return true;
}

/* Many pools keep their negotiator from users. No verdict rests on it, so that is no fault. */
static enum outcome finish_share(struct query *query, const struct command_end *end,
				 struct error *err)
{
	if (condor_finish(query, end, err) != OUTCOME_COMPLETE) {
		native_add(&query->snapshot->usage.native, &query->snapshot->arena, HIDDEN, "");
	}
	return OUTCOME_COMPLETE;
}

static const struct stage stages[] = {
	{"projects", plan_projects, condor_record_ad, condor_finish_ads},
	{"priorities", plan_share, record_share, finish_share},
};

const struct reader condor_usage_reader = {
	.stages = stages, .stage_count = COUNT_OF(stages), .state_size = sizeof(struct ad_stream)};

static const char *describe_share(const struct usage *usage, struct arena *arena)
{
	struct buf note = {0};

	buf_add(&note, "HTCondor keeps no balance, so what is left is unknown.");
	if (native_get(usage->native, HIDDEN)) {
		buf_add(&note, " So is your fair share, as the negotiator does not answer.");
		return buf_finish(&note, arena);
	}
	for (size_t i = 0; i < usage->native.count; i++) {
		buf_printf(&note, " For fair share, %s %s (lower starts first).",
			   usage->native.items[i].key, usage->native.items[i].value);
	}
	return buf_finish(&note, arena);
}

bool condor_budgets(const struct facts *facts, struct arena *arena, struct budget_list *out)
{
	const struct usage *usage = facts->usage;

	for (size_t i = 0; usage && (i < usage->count || i == 0); i++) {
		const char *project = usage->count ? usage->items[i].account : NULL;

		*ARENA_PUSH(arena, out->items, out->count) = (struct budget){
			.name = text_or(project, facts->user->name),
			.account = project,
			.note = describe_share(usage, arena),
			.spent_msu = UNKNOWN,
			.reserved_msu = UNKNOWN,
		};
	}
	return usage != NULL;
}
