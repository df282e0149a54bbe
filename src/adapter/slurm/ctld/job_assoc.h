/* The account, QOS and partition that a job runs under, and the limits that follow from them. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_JOB_ASSOC_H
#define BERTH_ADAPTER_SLURM_CTLD_JOB_ASSOC_H

#include "adapter/rules.h"
#include "adapter/slurm/common/conf.h"
#include "check/effective_limit.h"
#include "check/published.h"

/* All but FACTS may be NULL: not every cluster has accounts, and some cannot be read. */
struct job_assoc {
	const struct facts *facts;
	const struct queue *queue;
	const char *account;
	const char *asked_qos; /* as the job names it; NULL for the default */
	const struct assoc *assoc;
	const struct qos *qos;
	const struct qos *queue_qos;
};

bool slurm_enforces_queue_limits(const struct facts *facts);
/* Of a list of partitions, Slurm tries those of a higher tier first. */
int64_t slurm_tier(const struct queue *queue);
bool slurm_qos_has(const struct qos *qos, const char *flag);

/* WALL_S as limits count it under QOS, which may be NULL. */
int64_t slurm_counted_wall_s(const struct qos *qos, int64_t wall_s);

/* The QOS that ASKED lists, in the order that Slurm tries them. A NULL gives one NULL item. */
struct words slurm_qos_list(const struct facts *facts, const char *asked, struct arena *arena);
/* ACCOUNT and QOS are NULL for the defaults. What does not exist is left NULL. */
struct job_assoc slurm_job_assoc(const struct facts *facts, const struct queue *queue,
				 const char *account, const char *qos);
/* Whether a job over a limit is refused, rather than left to wait for ever. */
bool slurm_denies_on_limit(const struct job_assoc *assoc);
/* Whether the association may ask for the QOS. */
bool slurm_grants_qos(const struct job_assoc *assoc);
bool slurm_admits_account(const struct job_assoc *assoc);
bool slurm_admits_qos(const struct job_assoc *assoc);
enum access slurm_admits_user(const struct facts *facts, const struct queue *queue);
/* What another job could do to this one. */
enum preemption slurm_preemption(const struct job_assoc *assoc);
struct queue_access slurm_queue_access(const struct facts *facts, const struct queue *queue,
				       struct arena *arena);

/* The limits of the QOS and associations, each of which Slurm takes from the first to set it. */
struct effective_limits slurm_effective_limits(const struct job_assoc *assoc, struct arena *arena);
struct tres_limits slurm_limits(const struct facts *facts, const struct queue *queue,
				const struct account_qos *account_qos, struct arena *arena);
int64_t slurm_in_use(const struct facts *facts, const struct queue *queue,
		     const struct account_qos *account_qos, const struct tres_limit *tres);

#endif
