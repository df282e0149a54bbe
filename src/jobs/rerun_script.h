/* Changes to a rerun's script that no member of a request can express. */
#ifndef BERTH_JOBS_RERUN_SCRIPT_H
#define BERTH_JOBS_RERUN_SCRIPT_H

#include "advice/advice.h"
#include "model/job_lookup.h"

/* For a scheduler that has keep_tasks: the script of SENT, for only JOBS. */
struct task_subset rerun_keep_tasks(const struct checker *checker, const struct sent_job *sent,
				    struct job_set jobs);
/* The fix of SCRIPT that is summed up as WANTED, or else its best. The script is NULL if none. */
struct fix rerun_mend(const struct checker *checker, const char *script, const char *wanted);

#endif
