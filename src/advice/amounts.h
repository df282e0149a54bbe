/* The fields of a request that are amounts, and how large each may be. */
#ifndef BERTH_ADVICE_AMOUNTS_H
#define BERTH_ADVICE_AMOUNTS_H

#include "advice/advice.h"

/* A field that is an amount: seconds, bytes, an array's tasks, or a count. 0 if it is unset. */
int64_t request_amount(const struct request *request, enum field field);
/* An array keeps its first tasks. */
void request_set_amount(struct request *request, enum field field, int64_t amount,
			struct arena *arena);
/* As advice_most, and far quicker if the answer is LIKELY. That is 0 if there is no telling. */
struct limit advice_most_near(const struct checker *checker, const struct request *request,
			      enum field field, int64_t likely);
/* The step in which FIELD is given. */
int64_t field_step(enum field field);
/* The first TASKS of ARRAY that have an index below END; NULL if there are none. */
const char *array_cut(const char *array, int64_t tasks, int64_t end, struct arena *arena);

#endif
