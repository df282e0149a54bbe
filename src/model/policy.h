/* Who may use what: accounts, the user's associations with them, and QOS; and their usage. */
#ifndef BERTH_MODEL_POLICY_H
#define BERTH_MODEL_POLICY_H

#include "base/name_index.h"
#include "base/words.h"
#include "model/job.h"
#include "model/limit.h"
#include "model/native.h"

/* A class of service that a job may ask for. */
struct qos {
	const char *name;
	double usage_factor;
	struct words flags;    /* the scheduler's own words */
	struct words preempts; /* the QOS whose jobs it may displace */
	struct tres_limits limits;
	struct native native;
};

struct account {
	const char *name;
	const char *parent; /* NULL at the top */
	struct tres_limits limits;
};

/* An association: the user's right to use one account. */
struct assoc {
	const char *account;
	const char *queue; /* NULL if it holds in every queue */
	struct words qos_names;
	const char *default_qos;
	struct tres_limits limits;
};

/* Filled only through policy_add_*, which keep the indexes. */
struct policy {
	const char *default_account;
	struct qos *qos;
	struct account *accounts;
	struct assoc *assocs;
	size_t qos_count, account_count, assoc_count;
	struct words my_accounts;
	struct name_index qos_index, account_index, assoc_index;
};

/* The strings are borrowed. Of two with the same names, only the first is kept. */
void policy_add_qos(struct policy *policy, struct arena *arena, struct qos qos);
void policy_add_account(struct policy *policy, struct arena *arena, struct account account);
void policy_add_assoc(struct policy *policy, struct arena *arena, struct assoc assoc);

/* Each gives NULL if there is none, or either argument is NULL. These names ignore case. */
const struct qos *policy_qos(const struct policy *policy, const char *name);
const struct account *policy_account(const struct policy *policy, const char *name);
/* The association that a job in ACCOUNT and QUEUE falls under. */
const struct assoc *policy_assoc(const struct policy *policy, const char *account,
				 const char *queue);
/* The user's accounts, the default first. */
struct words policy_my_accounts(const struct policy *policy, struct arena *arena);

/* None if QOS is NULL. */
struct limit qos_max_wall_s(const struct qos *qos);

/* Accounts nest no deeper than this, which also ends a walk up a loop. */
enum { MAX_ACCOUNT_DEPTH = 32 };

enum usage_owner {
	OWNER_ACCOUNT,	  /* everyone in the account and below it */
	OWNER_USER_ASSOC, /* one user in one account */
	OWNER_QOS,	  /* SCOPE_USER here is the user's use */
	OWNER_QOS_ACCOUNT,
};

/* What past use does to the priority of an owner's jobs. Each is negative if it is unknown. */
struct fair_share {
	double factor;	    /* from 0 to 1; the higher, the sooner */
	double share, used; /* the fractions that are due to the owner, and that it has had */
};

/* What one owner uses now, and has used. */
struct assoc_usage {
	enum usage_owner owner;
	const char *account, *user, *queue, *qos; /* those that name the owner */
	const char *parent;			  /* of an account */
	bool is_default;			  /* a member's default account */
	bool has_other_accounts;	     /* a QOS that accounts besides the user's have used */
	struct tres_limits used;	     /* what is absent is 0 */
	struct tres_limits limits;	     /* the SCOPE_GROUP ones, as they stood then */
	const struct fair_share *fair_share; /* or NULL */
};

struct usage {
	struct assoc_usage *items; /* added by usage_enter */
	size_t count;
	struct name_index index;
	struct native native;
	bool members_known; /* every member of the user's accounts was asked for */
	/* The user's own, where the scheduler keeps no usage, so that it is counted from these. */
	const struct job_list *jobs;
};

/* The record whose owner and names are those of KEY; NULL where it is hidden or not yet made. */
const struct assoc_usage *usage_find(const struct usage *usage, struct assoc_usage key);
/* The same, made if need be with copies of KEY's names. Valid until the next. */
struct assoc_usage *usage_enter(struct usage *usage, struct arena *arena, struct assoc_usage key);
/* The accounts in which USER has an association. */
struct words usage_accounts_of(const struct usage *usage, const char *user, struct arena *arena);
int64_t assoc_usage_used(const struct assoc_usage *record, enum scope scope, const char *resource);

#endif
