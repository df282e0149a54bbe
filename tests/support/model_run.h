/* The model of slurmctld on its own, with no dry run, on a changed copy of the lab zaratan. */
#ifndef BERTH_TESTS_SUPPORT_MODEL_RUN_H
#define BERTH_TESTS_SUPPORT_MODEL_RUN_H

#include "tests/support/recorded.h"

/* VERSION is as "26.05.5". COMMAND of bash changes the recording. */
struct checker zaratan_as(const char *version, const char *command);
/* The input for a script with OPTIONS. */
struct check_input input_with(const struct checker *checker, const char *options);
struct check_result model_check(const struct checker *checker, const struct check_input *input);
/* Ends the test unless OPTIONS get OUTLINE, and their findings say WORDS. */
struct check_result model_expect(const struct checker *checker, const char *options,
				 const char *outline, const char *words);
/*
 * A job of alice's that waits for REASON in PARTITION, with WALL_S. RECORD is squeue's fields, as
 * "tres-alloc=cpu=2,node=1 Feature=amd".
 */
struct job *model_queued_job(const char *partition, const char *reason, int64_t wall_s,
			     const char *record);
/* The verdict on such a job. */
enum verdict model_check_queued(const struct checker *checker, const char *partition,
				const char *reason, int64_t wall_s, const char *record);

#endif
