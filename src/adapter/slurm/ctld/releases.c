/*
 * Each row was measured on 22.05.8, 24.11.5 and 26.05.5. Where it changed between two of those,
 * the release is that in which the named function did.
 */
#include "adapter/slurm/ctld/releases.h"

#include "adapter/slurm/conf.h"

enum { OLDEST_MEASURED = 2205, NEWEST_MEASURED = 2605 };

static const struct {
	int since, until; /* the first release with it, and the first without; 0 for none */
} behaviours[BEHAVIOUR_COUNT] = {
	/* AllowAccounts and DenyAccounts reach sub-accounts (part_policy_valid_acct). */
	[ACCOUNT_LISTS_COVER_CHILDREN] = {.since = 2302},
	/* Without EnforcePartLimits, AllowGroups leaves a job pending (_part_access_check). */
	[GROUPS_REFUSE_ONLY_IF_ENFORCED] = {.since = 2302},

	/* --nodelist may name more nodes than --nodes (_job_create). */
	[NODELIST_IS_A_CHOICE] = {.since = 2302},
	/* A --deadline that the time limit would pass is refused at once (_valid_job_part). */
	[DEADLINE_REFUSES_TIME_LIMIT] = {.since = 2302},
	/* --qos takes several, with commas (_get_qos_ptr_list). */
	[QOS_MAY_BE_A_LIST] = {.since = 2411},
};

bool slurm_does(const struct facts *facts, enum behaviour behaviour)
{
	int until = behaviours[behaviour].until;

	return slurm_since(facts, behaviours[behaviour].since) &&
	       !(until && slurm_since(facts, until));
}

bool slurm_release_is_unmeasured(const struct facts *facts)
{
	return facts->settings && facts->settings->version &&
	       (!slurm_since(facts, OLDEST_MEASURED) || slurm_since(facts, NEWEST_MEASURED + 1));
}
