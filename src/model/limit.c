#include "model/limit.h"

#include "base/text.h"

static const struct {
	const char *name, *words;
} scopes[SCOPE_COUNT] = {
	[SCOPE_JOB] = {"per-job", "per job"},
	[SCOPE_JOB_LEAST] = {"least-per-job", "per job, at least"},
	[SCOPE_NODE] = {"per-node", "per node"},
	[SCOPE_USER] = {"per-user", "per user"},
	[SCOPE_ACCOUNT] = {"per-account", "per account"},
	[SCOPE_GROUP] = {"together", "in all at once"},
	[SCOPE_JOB_MINUTES] = {"minutes-per-job", "per job"},
	[SCOPE_USER_RUN_MINUTES] = {"running-minutes-per-user", "reserved per user"},
	[SCOPE_ACCOUNT_RUN_MINUTES] = {"running-minutes-per-account", "reserved per account"},
	[SCOPE_GROUP_RUN_MINUTES] = {"running-minutes", "reserved in all"},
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
	return format(limit.kind == LIMIT_SET ? limit.value : UNKNOWN);
}

const struct tres_limit *tres_limits_find(struct tres_limits bounds, enum scope scope,
					  const char *resource)
{
	for (size_t i = 0; i < bounds.count; i++) {
		if (bounds.items[i].scope == scope &&
		    text_equal(bounds.items[i].resource, resource)) {
			return &bounds.items[i];
		}
	}
	return NULL;
}

struct limit tres_limits_get(struct tres_limits bounds, enum scope scope, const char *resource)
{
	const struct tres_limit *bound = tres_limits_find(bounds, scope, resource);

	return bound ? limit_of(bound->value, bound->source) : NO_LIMIT;
}

void tres_limits_set(struct tres_limits *bounds, struct arena *arena, struct tres_limit bound)
{
	const struct tres_limit *old = tres_limits_find(*bounds, bound.scope, bound.resource);

	if (old) {
		bounds->items[old - bounds->items] = bound;
	} else {
		*ARENA_PUSH(arena, bounds->items, bounds->count) = bound;
	}
}

const char *scope_name(enum scope scope)
{
	return scopes[scope].name;
}

static bool counts_hours(const struct tres_limit *bound)
{
	return bound->scope >= SCOPE_JOB_MINUTES && !text_equal(bound->resource, RESOURCE_WALL);
}

const char *tres_limit_subject(struct arena *arena, const struct tres_limit *bound)
{
	const char *gpu_type = text_after(bound->resource, RESOURCE_GPU ":");
	const char *noun = bound->resource;

	for (size_t i = 0; i < COUNT_OF(resources); i++) {
		if (text_equal(resources[i].resource, gpu_type ? RESOURCE_GPU : bound->resource)) {
			noun = counts_hours(bound) ? resources[i].singular : resources[i].plural;
		}
	}
	return arena_printf(arena, "%s%s%s%s %s", text_or(gpu_type, ""), gpu_type ? " " : "", noun,
			    counts_hours(bound) ? "-hours" : "", scopes[bound->scope].words);
}

struct label tres_limit_format(const struct tres_limit *bound, int64_t value)
{
	if (text_equal(bound->resource, RESOURCE_WALL)) {
		return format_duration(value);
	}
	if (text_equal(bound->resource, RESOURCE_MEMORY)) {
		return format_bytes(counts_hours(bound) && known(value) ? value / 60 : value);
	}
	if (counts_hours(bound) && known(value)) {
		return format_su(amount_multiply(value, 1000) / 60);
	}
	return format_count(value);
}
