/* Limits. Unknown, unlimited and zero are three different things. */
#ifndef BERTH_MODEL_LIMIT_H
#define BERTH_MODEL_LIMIT_H

#include "base/amount.h"
#include "base/arena.h"
#include "base/units.h"

enum limit_kind { LIMIT_UNKNOWN, LIMIT_NONE, LIMIT_SET }; /* zeroed memory means unknown */

struct limit {
	enum limit_kind kind;
	bool advice; /* a request to users, which no scheduler enforces */
	int64_t value;
	const char *source; /* whose limit it is, as "QOS normal" */
};

#define NO_LIMIT ((struct limit){.kind = LIMIT_NONE})

/* An UNKNOWN value gives an unknown limit. */
struct limit limit_of(int64_t value, const char *source);
/* Its value, if it is set. */
int64_t limit_or(struct limit limit, int64_t otherwise);
/* False where the limit is unknown: test the kind to tell that from "within it". */
bool limit_exceeded(struct limit limit, int64_t asked);
/* The lower of the two; unknown if either is. */
struct limit limit_tighter(struct limit a, struct limit b);
/* Unknown if either is, and else none if either is. */
struct limit limit_sum(struct limit a, struct limit b);
/* "none", "?", or the value as FORMAT writes it. */
struct label limit_format(struct limit limit, struct label (*format)(int64_t));

/*
 * What a limit counts (Slurm's TRES). Any other name is the scheduler's own, such as
 * "license/matlab"; GPUs of one type are "gpu:TYPE".
 */
#define RESOURCE_CPU "cpu"
#define RESOURCE_MEMORY "mem" /* bytes */
#define RESOURCE_NODE "node"
#define RESOURCE_GPU "gpu"
#define RESOURCE_BILLING "billing" /* the rate at which a job is charged */
#define RESOURCE_WALL "wall"	   /* seconds, in every scope */
#define RESOURCE_RUNNING "running" /* jobs */
#define RESOURCE_QUEUED "queued"   /* jobs, running or waiting */

/* Over what a resource is counted. */
enum scope {
	SCOPE_JOB,
	SCOPE_JOB_MIN, /* a minimum */
	SCOPE_NODE,    /* one job's share of one node */
	SCOPE_USER,    /* one user's jobs together */
	SCOPE_ACCOUNT,
	SCOPE_GROUP, /* all jobs of the account or QOS that sets it (Slurm's Grp) */
	/* The rest count the resource times minutes. */
	SCOPE_JOB_MINUTES,
	SCOPE_USER_RUN_MINUTES, /* what running jobs may yet use */
	SCOPE_ACCOUNT_RUN_MINUTES,
	SCOPE_GROUP_RUN_MINUTES,
	SCOPE_GROUP_MINUTES, /* used so far: a budget */
	SCOPE_COUNT
};

struct tres_limit {
	enum scope scope;
	const char *resource;
	int64_t value;
	const char *source;
};

/* The limits that one association, QOS or queue sets, or the use that counts against them. */
struct tres_limits {
	struct tres_limit *items;
	size_t count;
};

/* NULL if there is none. */
const struct tres_limit *tres_limits_find(struct tres_limits limits, enum scope scope,
					  const char *resource);
/* LIMIT_NONE if there is none. */
struct limit tres_limits_get(struct tres_limits limits, enum scope scope, const char *resource);
/* Adds LIMIT, or replaces the one of its scope and resource. Its strings are borrowed. */
void tres_limits_set(struct tres_limits *limits, struct arena *arena, struct tres_limit limit);

/* A stable name for scripts, as "per-user". */
const char *scope_name(enum scope scope);
/* What LIMIT counts, as "CPUs per user" or "time per job". */
const char *tres_limit_subject(struct arena *arena, const struct tres_limit *limit);
/* VALUE in the unit of LIMIT, as "512", "500G" or "3d". */
struct label tres_limit_format(const struct tres_limit *limit, int64_t value);

#endif
