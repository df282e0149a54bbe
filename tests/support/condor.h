/* The made-up HTCondor pool of tests/fixtures/condor. */
#ifndef BERTH_TESTS_SUPPORT_CONDOR_H
#define BERTH_TESTS_SUPPORT_CONDOR_H

#include "tests/support/recorded.h"

#define CONDOR_FIXTURES "tests/fixtures/condor"

/* On the pool's recording, as if its HTCondor were of VERSION; NULL for the recorded one. */
struct checker condor_checker(const char *version);
/* One that HTCondor can say all of, with awkward text wherever text goes. */
struct request condor_random_request(uint64_t *seed);

#endif
