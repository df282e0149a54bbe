/* How large each amount in a request may be. */
#ifndef BERTH_ADVICE_AMOUNTS_H
#define BERTH_ADVICE_AMOUNTS_H

#include "advice/advice.h"
#include "model/array_indexes.h"

/* As advice_most, and much faster if LIKELY is the answer. LIKELY is 0 for no guess. */
struct limit advice_most_near(const struct checker *checker, const struct request *request,
			      enum field field, int64_t likely);
/* The step in which FIELD is given. */
int64_t field_step(enum field field);

#endif
