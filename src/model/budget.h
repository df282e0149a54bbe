/* A budget and its use, in thousandths of its currency. */
#ifndef BERTH_MODEL_BUDGET_H
#define BERTH_MODEL_BUDGET_H

#include "base/words.h"
#include "model/currency.h"

/* How far back an account's jobs are looked at. */
enum { CHARTED_DAYS = 30 };

/* Who keeps the count. */
enum budget_kind {
	BUDGET_ACCOUNT,	    /* the scheduler's */
	BUDGET_TEAM,	    /* berth's sum of the members' jobs */
	BUDGET_SITE,	    /* those of the site's own tool */
	BUDGET_ASSOCIATION, /* the scheduler's, of the user in one account and partition */
	BUDGET_QOS,	    /* the scheduler's, of all who use one QOS */
};

struct budget_member {
	const char *user;
	int64_t spent_msu, reserved_msu;
	/* Only where they are added up from jobs. The waste is that of the measured ones. */
	int64_t jobs, measured_jobs, wasted_msu;
};

/* An owner with budgets in several currencies has one of these for each. */
struct budget {
	enum budget_kind kind;
	const char *name;
	const char *account; /* NULL for a QOS, and for a team that may use any */
	const char *qos;     /* of BUDGET_QOS */
	struct words queues; /* an association's one, or those whose every job a QOS counts */
	const char *team;    /* the name of the team whose budget this is, or NULL */
	struct words users;  /* whose jobs count; empty for everyone's */
	int64_t since_s;     /* of a team or a chosen period: from when they do; else 0 */
	int64_t until_s;     /* and until when; 0 for no end */
	bool excludes_user;
	bool is_default;	 /* it pays for a job that names no account, QOS or queue */
	bool never_decays;	 /* though other usage may */
	bool has_other_accounts; /* than the user's, whose jobs berth does not list */
	struct currency currency;
	const char *unit; /* what one SU is by the site's own tool, or NULL */
	const char *note; /* sentences from the adapter, or NULL */
	struct limit limit_msu;
	int64_t spent_msu;
	int64_t reserved_msu; /* what running jobs may yet use */
	/* Negative when overdrawn. */
	struct limit left_msu;
	/* Another owner, such as a parent account, whose budget leaves less; or NULL. */
	const char *capped_by;
	bool repeats_others; /* what is left is the sum of other budgets of the list */
	struct budget_member *members;
	size_t member_count;
};

struct budget_list {
	struct budget *items;
	size_t count;
};

/* As "physics", "QOS grant" or "physics in partition gpu". */
const char *budget_title(const struct budget *budget, struct arena *arena);
/* What one of its currency is, as "billing-hour"; or NULL. */
const char *budget_unit(const struct budget *budget, struct arena *arena);
/* Whether the scheduler itself keeps the count. */
bool budget_is_schedulers(const struct budget *budget);
/* Whether a job in ACCOUNT, QUEUE and QOS draws on it, if it is that of one of its users. */
bool budget_pays(const struct budget *budget, const char *account, const char *queue,
		 const char *qos);
/* Puts those who spent most first. */
void budget_sort_members(struct budget *budget);

#endif
