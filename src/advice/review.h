/* What the files behind advice.h share: quick checks of a request, and what a queue is for. */
#ifndef BERTH_ADVICE_REVIEW_H
#define BERTH_ADVICE_REVIEW_H

#include "advice/advice.h"
#include "check/published.h"
#include "model/array_indexes.h"

/* As advice_check, but whether the job fits what is free now is left unknown. */
struct review review_quickly(const struct checker *checker, const char *text, size_t length);
/* The result of checking a new script for REQUEST. One that cannot be written is refused. */
struct check_result review_request(const struct checker *checker, const struct request *request,
				   bool quickly);

/* Whether the verdict is unknown because something could not be read. */
bool check_result_in_doubt(const struct check_result *result);
/* Warns where the job costs more than one of them has left. The verdict never changes. */
void budgets_check_advisory(struct budget_list budgets, struct report *report);
/* The step in which FIELD is given. */
int64_t field_step(enum field field);

/* The types of GPU in the queue NAME, NULL if untyped. NAME is NULL if there are no queues. */
struct words queue_gpu_types(const struct checker *checker, const char *name);
/* Whether NAME, of a queue or QOS, suggests tests, spare cycles or a service. */
bool name_is_special(const char *name);
bool name_is_big_memory(const char *name);
/* By its name; the default queue never is. */
bool queue_is_special(const struct queue *queue);
/*
 * The checker's facts as if the user had only ACCOUNT (NULL for the default). This keeps
 * queue_access fast for a user with many accounts.
 */
struct facts facts_in_account(const struct checker *checker, const char *account);
/* Gives REQUEST that account and QOS, naming only what is not the default. */
void request_set_account_qos(struct request *request, const struct checker *checker,
			     const struct account_qos *route);

#endif
