/* Which budgets a job draws on. */
#ifndef BERTH_MODEL_PAYER_H
#define BERTH_MODEL_PAYER_H

#include "model/currency.h"
#include "model/snapshot.h"

struct payers {
	struct currencies currencies; /* none if no budget pays */
	bool is_known;		      /* every limit that could be a budget was read */
};

/* Of the user's job. QUEUE, ACCOUNT and QOS are NULL where it has none. */
struct payers payers_find(const struct facts *facts, const struct queue *queue, const char *account,
			  const char *qos);

#endif
