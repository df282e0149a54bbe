#include "model/limit.h"

#include "base/text.h"

static const struct {
	const char *name, *words;
} scopes[SCOPE_COUNT] = {
	[SCOPE_JOB] = {"per-job", "per job"},
	[SCOPE_JOB_MIN] = {"least-per-job", "per job (minimum)"},
	[SCOPE_NODE] = {"per-node", "per node"},
	[SCOPE_USER] = {"per-user", "per user"},
	[SCOPE_ACCOUNT] = {"per-account", "per account"},
	[SCOPE_GROUP] = {"together", "in total"},
	[SCOPE_JOB_MINUTES] = {"minutes-per-job", "per job"},
	[SCOPE_USER_RUN_MINUTES] = {"running-minutes-per-user", "reserved per user"},
	[SCOPE_ACCOUNT_RUN_MINUTES] = {"running-minutes-per-account", "reserved per account"},
	[SCOPE_GROUP_RUN_MINUTES] = {"running-minutes", "reserved in total"},
	[SCOPE_GROUP_MINUTES] = {"total-minutes", "in the budget"},
};

static const struct {
	const char *resource, *plural, *singular;
} resources[] = {
	{RESOURCE_CPU, "CPUs", "CPU"},
	{RESOURCE_MEMORY, "memory", "memory"},
	{RESOURCE_NODE, "nodes", "node"},
	{RESOURCE_GPU, "GPUs", "GPU"},
	{RESOURCE_BILLING, "billing rate", "billing"},
	{RESOURCE_WALL, "time", "time"},
	{RESOURCE_RUNNING, "running jobs", "job"},
	{RESOURCE_QUEUED, "submitted jobs", "job"},
};

struct limit limit_of(int64_t value, const char *source)
{
	return (struct limit){
		.kind = known(value) ? LIMIT_SET : LIMIT_UNKNOWN, .value = value, .source = source};
}

int64_t limit_or(struct limit limit, int64_t otherwise)
{
	return limit.kind == LIMIT_SET ? limit.value : otherwise;
}

bool limit_exceeded(struct limit limit, int64_t asked)
{
	return limit.kind == LIMIT_SET && asked > limit.value;
}

struct limit limit_tighter(struct limit a, struct limit b)
{
	if (a.kind == LIMIT_UNKNOWN || b.kind == LIMIT_NONE) {
		return a;
	}
	return b.kind == LIMIT_SET && a.kind == LIMIT_SET && a.value <= b.value ? a : b;
}

struct limit limit_sum(struct limit a, struct limit b)
{
	if (a.kind == LIMIT_SET && b.kind == LIMIT_SET) {
		return limit_of(amount_add(a.value, b.value), a.source);
	}
	return a.kind < b.kind ? a : b;
}

struct label limit_format(struct limit limit, struct label (*format)(int64_t))
{
	if (limit.kind == LIMIT_NONE) {
		return label_printf("none");
	}
	return format(limit_or(limit, UNKNOWN));
}

const struct tres_limit *tres_limits_find(struct tres_limits limits, enum scope scope,
					  const char *resource)
{
	for (size_t i = 0; i < limits.count; i++) {
		if (limits.items[i].scope == scope &&
		    text_equal(limits.items[i].resource, resource)) {
			return &limits.items[i];
		}
	}
	return NULL;
}

struct limit tres_limits_get(struct tres_limits limits, enum scope scope, const char *resource)
{
	const struct tres_limit *limit = tres_limits_find(limits, scope, resource);

	return limit ? limit_of(limit->value, limit->source) : NO_LIMIT;
}

void tres_limits_set(struct tres_limits *limits, struct arena *arena, struct tres_limit limit)
{
	const struct tres_limit *old = tres_limits_find(*limits, limit.scope, limit.resource);

	if (old) {
		limits->items[old - limits->items] = limit;
	} else {
		*ARENA_PUSH(arena, limits->items, limits->count) = limit;
	}
}

const char *scope_name(enum scope scope)
{
	return scopes[scope].name;
}

static bool counts_hours(const struct tres_limit *limit)
{
	return limit->scope >= SCOPE_JOB_MINUTES && !text_equal(limit->resource, RESOURCE_WALL);
}

const char *tres_limit_subject(struct arena *arena, const struct tres_limit *limit)
{
	const char *gpu_type = text_after(limit->resource, RESOURCE_GPU ":");
	const char *noun = limit->resource;

	for (size_t i = 0; i < COUNT_OF(resources); i++) {
		if (text_equal(resources[i].resource, gpu_type ? RESOURCE_GPU : limit->resource)) {
			noun = counts_hours(limit) ? resources[i].singular : resources[i].plural;
		}
	}
	return arena_printf(arena, "%s%s%s%s %s", text_or(gpu_type, ""), gpu_type ? " " : "", noun,
			    counts_hours(limit) ? "-hours" : "", scopes[limit->scope].words);
}

struct label tres_limit_format(const struct tres_limit *limit, int64_t value)
{
	if (text_equal(limit->resource, RESOURCE_WALL)) {
		return format_duration(value);
	}
	if (text_equal(limit->resource, RESOURCE_MEMORY)) {
		return format_bytes(counts_hours(limit) && known(value) ? value / 60 : value);
	}
	if (counts_hours(limit) && known(value)) {
		return format_su(amount_multiply(value, 1000) / 60);
	}
	return format_count(value);
}
