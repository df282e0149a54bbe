/* The tasks of an array, as rows of a list of jobs. */
#ifndef BERTH_ADAPTER_PBS_READ_ARRAYS_H
#define BERTH_ADAPTER_PBS_READ_ARRAYS_H

#include "model/job.h"

/* An array whose tasks are asked for. */
struct opened_array {
	struct job_list tasks;
	int64_t running, max_running;
	int64_t size; /* how many tasks qstat owes; 0 on Torque, which forgets ended ones */
	int64_t last_recorded; /* the highest index of a task that has a record of its own */
	bool has_lost_records; /* those of ended tasks go with age, and with qdel of the array */
};

void array_add_task(struct opened_array *array, struct job *task, struct arena *arena);
/* Tasks that wait for the same reason are one row. None, if PARENT has to stand for them all. */
struct job_list array_rows(const struct opened_array *array, const struct job *parent,
			   struct arena *arena);

#endif
