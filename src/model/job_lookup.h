/* Finding jobs by the ids that people give. */
#ifndef BERTH_MODEL_JOB_LOOKUP_H
#define BERTH_MODEL_JOB_LOOKUP_H

#include "model/snapshot.h"

struct job_set {
	const struct job **items;
	size_t count;
};

void job_set_add(struct job_set *set, struct arena *arena, const struct job *job);
/* Whether TEXT could be an id, and so cannot be taken for an option. */
bool lookup_is_id(const char *text);
/* Whether it has the form of a job's unique_id, as "sBJ1MB5G9C7T00". */
bool lookup_is_unique_id(const char *text);
/* The plain id of the user's job of that UNIQUE_ID; NULL if there is none, or it is reused. */
const char *lookup_plain_id(const struct facts *facts, const char *unique_id, struct arena *arena);
/* Whether ID is that of JOB or of its array. */
bool lookup_names(const struct job *job, const char *id);
/* Whether JOB has any of the tasks that ID names, as "80_4" or "80[4-9].head". */
bool lookup_holds(const struct job *job, const char *id);
/* The "4-9" of such an id, and of a record of an array; NULL if there are none. */
const char *lookup_indexes_of_id(const char *id, struct arena *arena);
const char *job_indexes(const struct job *job, struct arena *arena);
/* The digits that ID starts with. */
const char *job_id_number(const char *id, struct arena *arena);
/* The job ID of LIST, which may be NULL; or all of that array; or the record that has that task. */
struct job_set lookup_in(const struct job_list *list, const char *id, struct arena *arena);
/*
 * The same among the user's queued and ended jobs. It gives only the last run of a
 * requeued job, and only the latest job of a reused id.
 */
struct job_set lookup_mine(const struct facts *facts, const char *id, struct arena *arena);
/* The history, with the jobs that have ended since it was read. NULL if there is no history. */
const struct job_list *lookup_history(const struct facts *facts, struct arena *arena);
/* The partition or queue of JOB; NULL if it is unknown, or the job names several. */
const struct queue *job_queue(const struct facts *facts, const struct job *job);
/* PATH, made to start from the job's directory if it is relative. */
const char *job_path(const struct job *job, const char *path, struct arena *arena);

#endif
