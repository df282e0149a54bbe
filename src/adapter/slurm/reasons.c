/* Slurm's reasons for a job's waiting, in plain words. */
#include "adapter/slurm/slurm.h"

#include <fnmatch.h>
#include <string.h>

enum outlook { WAITS, STUCK, HELD };

/* The first pattern that matches wins. The words fit a list of jobs at 80 columns. */
static const struct reason {
	const char *pattern;
	enum outlook outlook;
	const char *words;
} reasons[] = {
	{"Priority", WAITS, "other jobs are ahead"},
	{"Resources", WAITS, "next for free nodes"},
	{"Dependency", WAITS, "needs another job"},
	{"DependencyNeverSatisfied", STUCK, "dependency failed"},
	{"BeginTime", WAITS, "set to start later"},
	{"JobArrayTaskLimit", WAITS, "array's task limit"},
	{"JobHeldUser", HELD, "held by its owner"},
	{"JobHeldAdmin", HELD, "held by the site"},
	{"JobHoldMaxRequeue", HELD, "requeued too often"},
	{"*requeued*held*", HELD, "failed to launch"},
	{"Nodes required for job are*", WAITS, "nodes busy or down"},
	{"ReqNodeNotAvail*maintenance*", WAITS, "maintenance is due"},
	{"ReqNodeNotAvail*", WAITS, "nodes unavailable"},
	{"Reservation", WAITS, "reservation to come"},
	{"Licenses", WAITS, "licences in use"},
	{"PartitionDown", WAITS, "queue is down"},
	{"PartitionInactive", WAITS, "queue is inactive"},
	{"PartitionTimeLimit", STUCK, "too long for queue"},
	{"PartitionNodeLimit", STUCK, "over a node limit"},
	{"PartitionConfig", STUCK, "unfit for its queue"},
	{"BadConstraints", STUCK, "no node can match"},
	{"MaxMemPerLimit", STUCK, "over a memory limit"},
	{"InvalidAccount", STUCK, "account is not valid"},
	{"InvalidQOS", STUCK, "QOS is not valid"},
	{"*QOS not permitted*", STUCK, "QOS not allowed"},
	{"QOSNotAllowed", STUCK, "QOS not allowed"},
	{"*account not permitted*", STUCK, "account not allowed"},
	{"AccountNotAllowed", STUCK, "account not allowed"},
	{"QOSMaxWall*", STUCK, "too long for its QOS"},
	{"AssocMaxWall*", STUCK, "too long for account"},
	{"QOSMin*", STUCK, "too small for QOS"},
	{"QOSMax*PerJob*", STUCK, "too big for its QOS"},
	{"QOSMax*PerNode*", STUCK, "too big for its QOS"},
	{"AssocMax*PerJob*", STUCK, "too big for account"},
	{"AssocMax*PerNode*", STUCK, "too big for account"},
	{"*Grp*RunMinutes*", WAITS, "too much reserved"},
	{"*Grp*Minutes*", WAITS, "short of budget"},
	{"QOSMaxCpuPerUser*", WAITS, "per-user CPU limit"},
	{"QOSMaxGRESPerUser*", WAITS, "per-user GPU limit"},
	{"QOSMaxJobsPerUser*", WAITS, "per-user job limit"},
	{"*PerUser*", WAITS, "at a per-user limit"},
	{"*PerAccount*", WAITS, "at an account limit"},
	{"Assoc*", WAITS, "at an account limit"},
	{"QOS*", WAITS, "at a QOS limit"},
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
