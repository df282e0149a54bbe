/* Service units, in thousandths: an account's, or a team's. */
#ifndef BERTH_MODEL_BUDGET_H
#define BERTH_MODEL_BUDGET_H

#include "base/words.h"
#include "model/limit.h"

/* How far back an account's jobs are looked at. */
enum { CHARTED_DAYS = 30 };

/* Whose figures they are. */
enum budget_kind {
	BUDGET_ACCOUNT, /* the scheduler's */
	BUDGET_TEAM,	/* berth's sum of the members' jobs */
	BUDGET_SITE,	/* those of the site's own tool */
};

struct budget_member {
	const char *user;
	int64_t spent_msu, reserved_msu;
};

struct budget {
	enum budget_kind kind;
	const char *name;
	const char *account; /* NULL for a team that may use any */
	const char *team;    /* the name of the team whose budget this is, or NULL */
	struct words users;  /* of BUDGET_TEAM: whose jobs count; empty for all of the account */
	int64_t since_s;     /* and from when */
	bool excludes_viewer;
	bool is_default;
	const char *resource; /* what is counted; NULL if that is the site's affair */
	const char *unit;     /* what one SU is here, as "billing-hour"; or NULL */
	const char *note;     /* sentences from the adapter, or NULL */
	struct limit limit_msu;
	int64_t spent_msu;
	int64_t reserved_msu; /* what running jobs may yet use */
	/* Negative when overdrawn. */
	struct limit left_msu;
	/* Another holder, such as a parent account, whose budget leaves less; or NULL. */
	const char *capped_by;
	struct budget_member *members;
	size_t member_count;
};

struct budget_list {
	struct budget *items;
	size_t count;
};

/* Puts those who spent most first. */
void budget_sort_members(struct budget *budget);

#endif
