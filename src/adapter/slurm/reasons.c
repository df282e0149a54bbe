/* Slurm's reasons for a job's waiting, in plain words. */
#include "adapter/slurm/slurm.h"

#include <fnmatch.h>
#include <string.h>

enum outlook { WAITS, STUCK, HELD };

/* The first pattern that matches wins. */
static const struct reason {
	const char *pattern;
	enum outlook outlook;
	const char *words;
} reasons[] = {
	{"Priority", WAITS, "other jobs are ahead"},
	{"Resources", WAITS, "next, when nodes free up"},
	{"Dependency", WAITS, "needs another job first"},
	{"DependencyNeverSatisfied", STUCK, "a job it needs has failed"},
	{"BeginTime", WAITS, "set to start later"},
	{"JobArrayTaskLimit", WAITS, "array's own task limit"},
	{"JobHeldUser", HELD, "held by its owner"},
	{"JobHeldAdmin", HELD, "held by an administrator"},
	{"JobHoldMaxRequeue", HELD, "requeued too often"},
	{"*requeued*held*", HELD, "failed to launch"},
	{"Nodes required for job are*", WAITS, "its nodes are busy or down"},
	{"ReqNodeNotAvail*maintenance*", WAITS, "maintenance comes first"},
	{"ReqNodeNotAvail*", WAITS, "its nodes are unavailable"},
	{"Reservation", WAITS, "its reservation is to come"},
	{"Licenses", WAITS, "its licences are in use"},
	{"PartitionDown", WAITS, "partition is down"},
	{"PartitionInactive", WAITS, "partition is inactive"},
	{"PartitionTimeLimit", STUCK, "too long for the partition"},
	{"PartitionNodeLimit", STUCK, "node count not allowed"},
	{"PartitionConfig", STUCK, "does not fit the partition"},
	{"BadConstraints", STUCK, "no node can ever match"},
	{"MaxMemPerLimit", STUCK, "over the memory limit"},
	{"InvalidAccount", STUCK, "account is not valid"},
	{"InvalidQOS", STUCK, "QOS is not valid"},
	{"*QOS not permitted*", STUCK, "QOS not allowed there"},
	{"QOSNotAllowed", STUCK, "QOS not allowed there"},
	{"*account not permitted*", STUCK, "account not allowed there"},
	{"AccountNotAllowed", STUCK, "account not allowed there"},
	{"QOSMaxWall*", STUCK, "too long for its QOS"},
	{"AssocMaxWall*", STUCK, "too long for its account"},
	{"QOSMin*", STUCK, "too small for its QOS"},
	{"QOSMax*PerJob*", STUCK, "too big for its QOS"},
	{"QOSMax*PerNode*", STUCK, "too big for its QOS"},
	{"AssocMax*PerJob*", STUCK, "too big for its account"},
	{"AssocMax*PerNode*", STUCK, "too big for its account"},
	{"*Grp*RunMinutes*", WAITS, "too much reserved already"},
	{"*Grp*Minutes*", WAITS, "not enough budget left"},
	{"QOSMaxCpuPerUser*", WAITS, "at the per-user CPU limit"},
	{"QOSMaxGRESPerUser*", WAITS, "at the per-user GPU limit"},
	{"QOSMaxJobsPerUser*", WAITS, "at the per-user job limit"},
	{"*PerUser*", WAITS, "at a per-user limit"},
	{"*PerAccount*", WAITS, "at an account limit"},
	{"Assoc*", WAITS, "at an account limit"},
	{"QOS*", WAITS, "at a limit of its QOS"},
};

void slurm_explain_reason(struct job *job)
{
	if (job->state != JOB_PENDING && job->state != JOB_HELD) {
		return;
	}
	job->reason_words = job->reason ? job->reason : "not yet considered";
	for (size_t i = 0; job->reason && i < COUNT_OF(reasons); i++) {
		const struct reason *reason = &reasons[i];

		if ((reason->pattern[0] == '*' || reason->pattern[0] == job->reason[0]) &&
		    fnmatch(reason->pattern, job->reason, 0) == 0) {
			job->reason_words = reason->words;
			job->state = reason->outlook == HELD ? JOB_HELD : job->state;
			job->stuck = reason->outlook == STUCK && job->state == JOB_PENDING;
			return;
		}
	}
}
