/* An account's service units, in thousandths. */
#ifndef BERTH_MODEL_BUDGET_H
#define BERTH_MODEL_BUDGET_H

#include "model/limit.h"

struct budget_member {
	const char *user;
	int64_t spent_msu, reserved_msu;
};

struct budget {
	const char *account;
	bool is_default;
	const char *unit; /* what one SU is here, as "billing-hour" */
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

#endif
