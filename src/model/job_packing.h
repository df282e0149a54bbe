/*
 * Jobs as bytes, for a cache on this machine. sacct's text for a job and its steps is about ten
 * times the size, and too slow to parse again for each table of a whole term.
 */
#ifndef BERTH_MODEL_JOB_PACKING_H
#define BERTH_MODEL_JOB_PACKING_H

#include "base/buf.h"
#include "model/job.h"

/* Differs between two builds that cannot read each other's bytes. */
uint64_t job_packing_layout(void);
/* Adds the jobs' job_members and hides_others to OUT, which must be empty. */
void job_packing_write(const struct job_list *jobs, struct buf *out);
/* False if the bytes are damaged. */
bool job_packing_read(const char *bytes, size_t length, struct job_list *jobs, struct arena *arena);

#endif
