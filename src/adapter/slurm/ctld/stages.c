#include "adapter/slurm/ctld/stages.h"

#include "base/text.h"

/* Slurm's own words, from slurm_errno.c and job_state_reason.c. */
static const struct {
	const char *text, *reason;
} errors[ERROR_COUNT] = {
	[ERROR_ACCESS_DENIED] = {.text = "Access/permission denied", "PartitionConfig"},
	[ERROR_MISSING_PARTITION_GROUP] =
		{.text = "User's group not permitted to use this partition"},
	[ERROR_INVALID_ACCOUNT] =
		{.text = "Invalid account or account/partition combination specified"},
	[ERROR_INVALID_QOS] = {.text = "Invalid qos specification"},
	[ERROR_TOO_MANY_CPUS] = {.text = "More processors requested than permitted",
				 "PartitionConfig"},
	[ERROR_INVALID_NODE_COUNT] = {.text = "Node count specification invalid",
				      "PartitionNodeLimit"},
	[ERROR_NODES_NOT_IN_PARTITION] = {.text = "Requested nodes not in this partition"},
	[ERROR_INVALID_TIME_LIMIT] =
		{.text = "Requested time limit is invalid (missing or exceeds some limit)",
		 "PartitionTimeLimit"},
	[ERROR_INVALID_TIME_MIN] =
		{.text = "Invalid time-min specification (exceeds job's time or other limits)"},
	[ERROR_INVALID_TASK_MEMORY] = {.text = "Memory required by task is not available",
				       "MaxMemPerLimit"},
	[ERROR_BAD_TASK_COUNT] = {.text = "Task count specification invalid", "BadConstraints"},
	[ERROR_INVALID_GRES] = {.text = "Invalid generic resource (gres) specification"},
	[ERROR_ACCOUNTING_POLICY] = {.text = "Job violates accounting/QOS policy"},
	[ERROR_PART_CONFIG_UNAVAILABLE] =
		{.text = "Requested partition configuration not available now",
		 "PartitionNodeLimit"},
	[ERROR_NODE_CONFIG_UNAVAILABLE] = {.text = "Requested node configuration is not available",
					   "BadConstraints"},
	[ERROR_NODES_BUSY] = {NULL, "Resources"},
};

const char *slurm_error_text(struct stage_result result)
{
	return errors[result.error].text;
}

static const char *tres_word(const struct effective_limit *limit)
{
	const char *resource = limit->limit.resource;
	enum scope scope = limit->limit.scope;

	if (text_equal(resource, RESOURCE_CPU)) {
		return scope >= SCOPE_GROUP_RUN_MINUTES ? "CPU" : "Cpu";
	}
	if (text_equal(resource, RESOURCE_MEMORY)) {
		return limit->qos && scope != SCOPE_GROUP ? "Memory" : "Mem";
	}
	if (text_equal(resource, RESOURCE_NODE)) {
		return "Node";
	}
	if (text_equal(resource, RESOURCE_BILLING)) {
		return "Billing";
	}
	return text_after(resource, "license/") ? "License" : "GRES";
}

/* As QOSMaxCpuPerJobLimit or AssocGrpBillingMinutes. The oldest of them end in "Limit". */
static const char *tres_reason(const struct effective_limit *limit, struct arena *arena)
{
	static const struct {
		const char *before, *after;
		const char *oldest;
		bool has_no_prefix;
	} forms[SCOPE_COUNT] = {
		[SCOPE_JOB] = {"Max", .after = "PerJob", "Cpu Node"},
		[SCOPE_JOB_MIN] = {"Min", .after = ""},
		[SCOPE_NODE] = {"Max", .after = "PerNode"},
		[SCOPE_USER] = {"Max", .after = "PerUser", "Cpu Node"},
		[SCOPE_ACCOUNT] = {"Max", .after = "PerAccount", .has_no_prefix = true},
		[SCOPE_GROUP] = {"Grp", .after = "", "Cpu Node Mem"},
		[SCOPE_JOB_MINUTES] = {"Max", .after = "MinutesPerJob", "Cpu"},
		[SCOPE_USER_RUN_MINUTES] = {"Max", .after = "RunMinsPerUser",
					    .has_no_prefix = true},
		[SCOPE_ACCOUNT_RUN_MINUTES] = {"Max", .after = "RunMinsPerAccount",
					       .has_no_prefix = true},
		[SCOPE_GROUP_RUN_MINUTES] = {"Grp", .after = "RunMinutes", "CPU"},
		[SCOPE_GROUP_MINUTES] = {"Grp", .after = "Minutes", "CPU"},
	};
	enum scope scope = limit->limit.scope;
	const char *tres = tres_word(limit), *prefix = limit->qos ? "QOS" : "Assoc";

	if (scope == SCOPE_JOB_MIN && text_equal(tres, "Cpu")) {
		return "QOSMinCpuNotSatisfied";
	}
	return arena_printf(arena, "%s%s%s%s%s", forms[scope].has_no_prefix ? "" : prefix,
			    forms[scope].before, tres, forms[scope].after,
			    text_listed(text_or(forms[scope].oldest, ""), tres) ? "Limit" : "");
}

const char *slurm_pending_reason(struct stage_result result, struct arena *arena)
{
	const struct effective_limit *limit = result.limit;

	if (!limit) {
		return errors[result.error].reason;
	}
	if (text_equal(limit->limit.resource, RESOURCE_WALL)) {
		return arena_printf(arena, "%s%s", limit->qos ? "QOS" : "Assoc",
				    limit->limit.scope == SCOPE_JOB ? "MaxWallDurationPerJobLimit"
								    : "GrpWallLimit");
	}
	return effective_limit_ignores_size(limit) ? NULL : tres_reason(limit, arena);
}
