/* One job in one queue: whether it is let in, and whether it could ever start there. */
#ifndef BERTH_ADAPTER_PBS_SERVER_QUEUE_TEST_H
#define BERTH_ADAPTER_PBS_SERVER_QUEUE_TEST_H

#include "adapter/pbs/qsub/script.h"
#include "check/effective_limit.h"

struct pbs_queue_test {
	const struct qsub_script *script;
	const struct facts *facts;
	const struct queue *queue; /* nameless for the nodes of a site that publishes no queue */
	struct native resources;   /* the job's, with the queue's defaults */
	struct qsub_shape shape;
	struct report report;
};

/* Whether the ACLs of a queue and of the server let the user in. */
struct admission {
	enum access access;
	const char *why;
	const char *group; /* that the job must name to get in, or NULL */
};

/* The attribute KEY of QUEUE, or else of the server; NULL if neither has it. */
const char *pbs_setting(const struct facts *facts, const struct queue *queue, const char *key);
/* GROUP is the one that the job names, or NULL. ROUTED jobs come from a routing queue. */
struct admission pbs_admission(enum pbs_dialect dialect, const struct facts *facts,
			       const struct queue *queue, const char *group, bool routed,
			       struct arena *arena);
struct queue_access pbs_queue_access(enum pbs_dialect dialect, const struct facts *facts,
				     const struct queue *queue, struct arena *arena);

/* The model's name for PBS's resource NAME; NULL if only a job's own figure for it is limited. */
const char *pbs_resource(enum pbs_dialect dialect, const char *name);
/* GROUP and PROJECT are those that the job names, or NULL. */
struct effective_limits pbs_effective_limits(enum pbs_dialect dialect, const struct facts *facts,
					     const struct queue *queue, const char *group,
					     const char *project, struct arena *arena);
int64_t pbs_in_use(const struct facts *facts, const struct queue *queue,
		   const struct account_qos *account, const struct tres_limit *limit);

/* The job with QUEUE's defaults, after all that the server tests as it comes in. */
struct pbs_queue_test queue_test_enter(const struct qsub_script *script,
				       const struct request *request, const struct queue *queue,
				       bool routed);
/* UNKNOWN if neither the job nor the queue sets one. */
int64_t queue_test_wall_s(const struct pbs_queue_test *test);
/* Those that qsub tests, or those that only the scheduler does. */
void queue_test_limits(struct pbs_queue_test *test, bool at_submission);
/* Tests it against what the queue and the server have in all, such as licences. */
void queue_test_pools(struct pbs_queue_test *test);
/* Tests the job against the nodes, and with WITH_START against what is free now. */
void queue_test_nodes(struct pbs_queue_test *test, bool with_start);

/* Reports a group that the job cannot run under. */
void pbs_check_owner(struct qsub_script *script);
/*
 * Why something that berth cannot read may overturn the verdict so far, in sentences; or NULL.
 * IS_REROUTED says that the first destination of a routing queue has turned the job down.
 */
const char *pbs_unseen_rules(const struct qsub_script *script, bool is_rerouted);

struct request pbs_check(enum pbs_dialect dialect, const struct check_input *input,
			 struct report *report);

#endif
