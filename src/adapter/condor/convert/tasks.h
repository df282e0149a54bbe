/* What differs from job to job of a submit file, carried into the one script of an array. */
#ifndef BERTH_ADAPTER_CONDOR_CONVERT_TASKS_H
#define BERTH_ADAPTER_CONDOR_CONVERT_TASKS_H

#include "adapter/condor/submit/submit.h"
#include "adapter/convert_ops.h"

/*
 * Gives each task its own directory, environment, arguments and output files. What cannot differ
 * between tasks, such as their memory, is listed as a change to the job.
 */
void condor_import_tasks(struct converted_job *converted, struct submit *submit);

#endif
