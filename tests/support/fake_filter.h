/* A stand-in Slurm whose site has a submit filter, which answers the dry runs. */
#ifndef BERTH_TESTS_SUPPORT_FAKE_FILTER_H
#define BERTH_TESTS_SUPPORT_FAKE_FILTER_H

#include "tests/support/fake.h"

/*
 * As fake_new. FILTER is bash that finds the script or srun's options in $job, and may call
 * "refuse WORDS" or "take PARTITION NODES CPUS"; else the job gets one CPU in standard, and
 * meets no deadline.
 */
const char *fake_filter_new(const char *filter);
/* Writes job.sh in its home, with a directive that holds OPTIONS. */
void fake_write_job(const char *fake, const char *options);

#endif
