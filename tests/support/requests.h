/* For tests that write a random request, and read it back. */
#ifndef BERTH_TESTS_SUPPORT_REQUESTS_H
#define BERTH_TESTS_SUPPORT_REQUESTS_H

#include "model/request.h"

/* One of the CHOICES, which '|' parts, or NULL. */
const char *any_of(uint64_t *seed, const char *choices);
/* Its members as one text, so that two can be compared. */
const char *request_outline(struct request request);

#endif
