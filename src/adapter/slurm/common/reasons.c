/* Slurm's reasons for a job's waiting, in plain words. */
#include "adapter/slurm/common/reasons.h"

#include "adapter/slurm/common/values.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

enum reason_kind {
	IN_LINE,
	LIMITED,
	WAITS,
	DOUBTFUL, /* when Slurm last tried; on other nodes the job may be within the limit */
	BARRED,	  /* from the partition and QOS that Slurm tried last */
	STUCK,
	HELD
};

#define RELEASE "'berth release' lets it run."
#define ASK_SITE "Ask the site's support."
#define ASK_LESS "Ask for less, or run it elsewhere."
#define SHORTEN "Shorten it, or run it elsewhere."
#define OTHER_ACCOUNT "Use another account or partition."
#define OTHER_QOS "Use another QOS or partition."

/* The first pattern that matches wins. The words fit a list of jobs at 80 columns. */
static const struct reason {
	const char *pattern;
	enum reason_kind kind;
	const char *words, *meaning, *fix_text;
} reasons[] = {
	{"Priority", IN_LINE, "other jobs are ahead", "Jobs of higher priority go first.",
	 "A shorter or smaller job may fit into a gap sooner."},
	{"Resources", IN_LINE, "next for free nodes",
	 "It is first in line, and waits for running jobs to free its nodes.", NULL},
	{"Nodes required for job are*", IN_LINE, "nodes busy or down",
	 "The nodes that could hold it are busy, down, or kept for another partition.", NULL},
	{"DependencyNeverSatisfied", STUCK, "dependency failed",
	 "What it depends on can no longer happen.", "Drop the dependency, or cancel it."},
	{"Dependency", WAITS, "needs another job", "It depends on another job.", NULL},
	{"BeginTime", WAITS, "set to start later",
	 "It was told to start later, or was requeued a moment ago.", NULL},
	{"JobArrayTaskLimit", WAITS, "array's task limit",
	 "As many of the array's tasks are running as its own % limit allows.", NULL},
	{"JobHeldUser", HELD, "held by its owner", "Its owner has held it.", RELEASE},
	{"JobHeldAdmin", HELD, "held by the site", "The site has held it.", ASK_SITE},
	{"JobHoldMaxRequeue", HELD, "requeued too often",
	 "It was held after being requeued too often.", RELEASE},
	{"*requeued*held*", HELD, "failed to launch",
	 "It was put back in the queue, and held there.", RELEASE},
	{"ReservationDeleted", HELD, "reservation is gone", "Its reservation has been deleted.",
	 "Submit it again without the reservation."},
	{"ReservationInvalid", WAITS, "invalid reservation",
	 "Its reservation does not allow it now.",
	 "Submit it again without the reservation, or ask the reservation's owner."},
	{"Reservation", WAITS, "reservation not open",
	 "Its reservation has not begun, or has no room.", NULL},
	{"ReqNodeNotAvail*maintenance*", WAITS, "maintenance is due",
	 "It would not end before maintenance takes its nodes.",
	 "A time limit that ends before the maintenance lets it start."},
	{"ReqNodeNotAvail*", WAITS, "nodes unavailable",
	 "Nodes that it needs are down, drained or reserved.", NULL},
	{"NodeDown", WAITS, "a node is down", "A node that it needs is down.", NULL},
	{"Licenses", WAITS, "licenses in use", "The licenses that it needs are in use.", NULL},
	{"PartitionDown", WAITS, "partition is down",
	 "Its partition starts no jobs until the site brings it up.", "Use another partition."},
	{"PartitionInactive", WAITS, "partition inactive",
	 "Its partition starts no jobs until the site brings it up.", "Use another partition."},
	{"PartitionTimeLimit", BARRED, "time limit too long",
	 "It asks for more time than its partition allows.", SHORTEN},
	{"PartitionNodeLimit", BARRED, "over a node limit",
	 "Its partition does not allow, or does not have, that number of nodes.", ASK_LESS},
	/* A new job gets this for any limit of its partition, even one that passes
	   (_select_nodes_parts). */
	{"PartitionConfig", DOUBTFUL, "partition mismatch",
	 "When it was last tried, it did not meet its partition's settings.", ASK_LESS},
	{"BadConstraints", BARRED, "no node can match", "No node has all that it asks for.",
	 ASK_LESS},
	{"Constraints", WAITS, "features unavailable",
	 "No node with the features that it asks for is available now.", NULL},
	{"MaxMemPerLimit", BARRED, "over a memory limit",
	 "It asks for more memory than a CPU or node may have.", ASK_LESS},
	{"InvalidAccount", DOUBTFUL, "account is not valid",
	 "Slurm could not match its account to its owner.", OTHER_ACCOUNT},
	{"InvalidQOS", DOUBTFUL, "QOS is not valid", "Slurm could not match its QOS to its owner.",
	 OTHER_QOS},
	{"*QOS not permitted*", BARRED, "QOS not allowed", "Its partition does not allow its QOS.",
	 OTHER_QOS},
	{"QOSNotAllowed", BARRED, "QOS not allowed", "Its partition does not allow its QOS.",
	 OTHER_QOS},
	{"*account not permitted*", BARRED, "account not allowed",
	 "Its partition does not allow its account.", OTHER_ACCOUNT},
	{"AccountNotAllowed", BARRED, "account not allowed",
	 "Its partition does not allow its account.", OTHER_ACCOUNT},
	{"*not in group permitted*", BARRED, "group not allowed",
	 "Its partition does not allow its owner's groups.", "Use another partition."},
	{"Dead[Ll]ine", STUCK, "past its deadline", "It can no longer end by its deadline.",
	 "Submit it again."},
	{"QOSMaxWall*", BARRED, "too long for its QOS",
	 "It asks for more time than its QOS allows.", SHORTEN},
	{"AssocMaxWall*", BARRED, "too long for account",
	 "It asks for more time than its account allows.", SHORTEN},
	{"QOSMin*", DOUBTFUL, "too small for QOS",
	 "On the nodes that Slurm tried, it gets less than its QOS requires.",
	 "Ask for more, or use another QOS."},
	{"QOSMax*Per[JN]*", DOUBTFUL, "too big for its QOS",
	 "On the nodes that Slurm tried, it takes more than its QOS allows one job.", ASK_LESS},
	{"AssocMax*Per[JN]*", DOUBTFUL, "too big for account",
	 "On the nodes that Slurm tried, it takes more than its account allows one job.", ASK_LESS},
	{"*Grp*RunMinutes*", LIMITED, "too much reserved",
	 "Running jobs have reserved as much time as the limit allows.", NULL},
	{"*Grp*Minutes*", LIMITED, "not enough budget",
	 "What is left of the budget does not cover all of its time.",
	 "Shorten it, or use another account."},
	{"*GrpWall*", LIMITED, "not enough hours", "Its account or QOS has used up its hours.",
	 "Shorten it, or use another account."},
	{"QOSUsageThreshold", WAITS, "fair share too low",
	 "Its QOS starts jobs only while their owner's fair share is high enough.", OTHER_QOS},
	{"QOSMaxCpuPerUser*", LIMITED, "per-user CPU limit",
	 "Its owner is using as many CPUs as its QOS allows one user.", NULL},
	{"QOSMaxGRESPerUser*", LIMITED, "per-user GPU limit",
	 "Its owner is using as many GPUs as its QOS allows one user.", NULL},
	{"QOSMaxJobsPerUser*", LIMITED, "per-user job limit",
	 "Its owner is running as many jobs as its QOS allows one user.", NULL},
	{"*PerUser*", LIMITED, "at a per-user limit",
	 "Its owner's other jobs have reached a limit of its QOS.", NULL},
	{"*PerAccount*", LIMITED, "at an account limit",
	 "The account's other jobs have reached a limit of its QOS.", NULL},
	{"Assoc*", LIMITED, "at an account limit",
	 "Other jobs have reached a limit of its account.", NULL},
	{"QOS*", LIMITED, "at a QOS limit", "Other jobs have reached a limit of its QOS.", NULL},
	{"AccountingPolicy", LIMITED, "at a limit",
	 "A limit of its account or QOS holds it back; Slurm does not report which.", NULL},
	{"BurstBuffer*", WAITS, "staging its data",
	 "It waits for space in the burst buffer, or for its data to be copied there.", NULL},
	{"MaxPoweredUpNodes", WAITS, "too many nodes on",
	 "It needs nodes that are powered down, and the site lets no more be on at once.", NULL},
	{"MpiPortsBusy", WAITS, "MPI ports in use",
	 "Other jobs hold the network ports that it has to reserve.", NULL},
	{"NvidiaImexChannels", WAITS, "IMEX channels in use",
	 "Other jobs hold all of the channels by which GPUs on different nodes share memory.",
	 NULL},
	{"Power*", WAITS, "at the power cap", "The cluster is at its cap on electric power.", NULL},
	{"Cleaning", WAITS, "last run is ending", "Its last run is still being cleaned up.", NULL},
	{"Prolog", WAITS, "nodes being set up", "The site's set-up script is running.", NULL},
	{"FedJobLock", WAITS, "federation decides",
	 "The clusters of the federation are deciding which of them runs it.", NULL},
	{"SchedDefer", IN_LINE, "not yet considered", "Slurm has delayed scheduling it.", NULL},
	{"WaitingForScheduling", IN_LINE, "not yet considered", "Slurm has not looked at it yet.",
	 NULL},
	{"FrontEndDown", WAITS, "front end is down", "No node that launches jobs is up.", ASK_SITE},
	{"Block*", WAITS, "nodes being set up", "A block of nodes is not ready.", NULL},
	{"SystemFailure", WAITS, "system failure", "Slurm, the network or a filesystem has failed.",
	 ASK_SITE},
	{"JobLaunchFailure", WAITS, "failed to launch", "Its last run could not be launched.",
	 "Check that its directory, and that of its log, exist."},
	{"NonZeroExitCode", WAITS, "last run failed", "Its last run failed.", NULL},
	{"RaisedSignal*", WAITS, "last run was killed", "Its last run was killed by a signal.",
	 NULL},
	{"OutOfMemory", WAITS, "ran out of memory", "Its last run ran out of memory.", NULL},
	{"TimeLimit", WAITS, "ran out of time", "Its last run ran out of time.", NULL},
	{"InactiveLimit", WAITS, "was idle too long", "Its last run was idle for too long.", NULL},
};

static const struct reason *find_reason(const char *code)
{
	for (size_t i = 0; code && i < COUNT_OF(reasons); i++) {
		if (fnmatch(reasons[i].pattern, code, 0) == 0) {
			return &reasons[i];
		}
	}
	return NULL;
}

/* For a job with several partitions or QOS, or a --time-min: Slurm's reason is not final. */
static const struct reason other_partition = {
	NULL, IN_LINE, "1 partition excluded",
	"That applies only to the last partition tried; the job names others too.", NULL};
static const struct reason other_qos = {
	NULL, IN_LINE, "1 QOS excluded",
	"That applies only to the last QOS tried; the job names others too.", NULL};
static const struct reason shorter_time = {
	NULL, IN_LINE, "will get less time",
	"Its --time-min lets it start with as much time as its partition allows.", NULL};

/* Within a minute, its owner's hold becomes the site's (purge_old_job, 22.05 to 26.05). */
static const struct reason held_for_dependency = {
	NULL, HELD, "dependency failed",
	"Slurm does that to a held job whose dependency fails, and only staff can then release it.",
	"Cancel it, and submit it again."};

/* REASON is the entry for the job's own code, or NULL. */
static const struct reason *reason_of(const struct job *job, const struct reason *reason)
{
	const struct native *record = job_detail_of(job)->record;

	/* The dependency shows that it has failed some time before the reason does. */
	if (job->dependency && strstr(job->dependency, "(failed)") &&
	    !strchr(job->dependency, '?')) {
		if (text_equal(job->reason, "JobHeldAdmin")) {
			return &held_for_dependency;
		}
		return reason && reason->kind == HELD ? reason
						      : find_reason("DependencyNeverSatisfied");
	}
	/* With no priority left, Slurm has given up on all of the job's partitions. */
	if (!reason || (reason->kind != BARRED && reason->kind != DOUBTFUL) ||
	    (text_equal(job->reason, "BadConstraints") && job->priority == 0)) {
		return reason;
	}
	/* Slurm shows only what its last attempt met (job_reason_codes.html). */
	if (strchr(text_or(job->queue, ""), ',')) {
		return &other_partition;
	}
	if (strchr(text_or(job->qos, ""), ',')) { /* from 24.11 */
		return &other_qos;
	}
	/* Backfill shortens such a job (_attempt_backfill, 22.05 to 26.05). */
	if (record &&
	    (text_equal(job->reason, "PartitionTimeLimit") ||
	     text_equal(job->reason, "PartitionConfig")) &&
	    slurm_seconds(native_get(*record, "MinTime")) > 0) {
		return &shorter_time;
	}
	return reason;
}

bool slurm_reason_names_limit(const struct job *job)
{
	const struct reason *reason = find_reason(job->reason);

	return reason && (reason->kind == BARRED || reason->kind == DOUBTFUL ||
			  strstr(job->reason, "GrpWall"));
}

void slurm_read_reason(struct job *job, struct map *seen, struct arena *arena)
{
	static const enum job_wait waits[] = {
		[IN_LINE] = WAIT_IN_LINE,   [LIMITED] = WAIT_AT_LIMIT, [WAITS] = WAIT_OTHERWISE,
		[DOUBTFUL] = WAIT_IN_DOUBT, [BARRED] = WAIT_OTHERWISE, [STUCK] = WAIT_OTHERWISE,
		[HELD] = WAIT_OTHERWISE};
	size_t seen_count = seen->count;

	if (!job_is_waiting(job)) {
		return;
	}
	struct map_entry *entry = map_enter(seen, arena, text_or(job->reason, ""));

	if (seen->count > seen_count) {
		entry->value = (void *)find_reason(job->reason);
	}
	const struct reason *reason = reason_of(job, entry->value);

	if (!reason) {
		job->reason_words = text_or(job->reason, "not yet considered");
		return;
	}
	if (reason->kind == HELD) {
		job->state = JOB_HELD;
	}
	job->reason_words = reason->words;
	job->stuck = job->state == JOB_PENDING && (reason->kind == STUCK || reason->kind == BARRED);
	job->wait = waits[reason->kind];
}

struct explanation slurm_explain(const struct job *job)
{
	const struct reason *reason = reason_of(job, find_reason(job->reason));

	if (reason) {
		return (struct explanation){reason->meaning, reason->fix_text};
	}
	return (struct explanation){job->reason ? NULL : "Slurm has not looked at it yet.", NULL};
}

struct hold_cause slurm_hold_cause(const struct job *job)
{
	return (struct hold_cause){.needs_staff = text_equal(job->reason, "JobHeldAdmin")};
}
