/* What the files behind advice.h share: quick trials of a request, and ways to vary it. */
#ifndef BERTH_ADVICE_REVIEW_H
#define BERTH_ADVICE_REVIEW_H

#include "advice/amounts.h"
#include "check/published.h"

/* As advice_check, but whether the job fits what is free now is left unknown. */
struct review review_quickly(const struct checker *checker, const char *text, size_t length);
/* The judgement on a new script for REQUEST. One that cannot be written is refused. */
struct check_result review_request(const struct checker *checker, const struct request *request,
				   bool quickly);
/* The first finding under RULE, or NULL. */
const struct finding *check_result_find(const struct check_result *result, enum rule rule);

/* Whether its verdict is unknown for want of facts. By published figures, no error is a pass. */
bool check_result_in_doubt(const struct check_result *result);

/* The types of GPU in the queue NAME, NULL if untyped. NAME is NULL if there are no queues. */
struct words queue_gpu_types(const struct checker *checker, const char *name);
/* Whether TYPE is a part of a GPU, as "a100_1g.5gb". */
bool gpu_is_slice(const char *type);
/* Whether NAME, of a queue or QOS, says that it is for tests, spare cycles or some service. */
bool name_is_special(const char *name);
bool name_is_big_memory(const char *name);
/* By its name; the default queue never is. */
bool queue_is_special(const struct queue *queue);
/*
 * The advisor's facts as if the viewer had ACCOUNT alone (NULL for the default), so that a queue's
 * terms cost no more for a viewer with many.
 */
struct facts facts_in_account(const struct checker *checker, const char *account);
/* Puts REQUEST on ROUTE, naming only what would not be the default in any case. */
void request_take_route(struct request *request, const struct checker *checker,
			const struct account_qos *route);

#endif
