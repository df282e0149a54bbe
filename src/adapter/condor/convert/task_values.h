/* The values that a submit file's settings have in each of its jobs, as words of bash. */
#ifndef BERTH_ADAPTER_CONDOR_CONVERT_TASK_VALUES_H
#define BERTH_ADAPTER_CONDOR_CONVERT_TASK_VALUES_H

#include "adapter/condor/submit/submit.h"
#include "adapter/convert_ops.h"

/* It stands for $(Cluster) in a value. */
#define CLUSTER_MARK "\x02"

struct array_task {
	int64_t process, index; /* which differ if the file numbers its jobs as berth's do */
};

/* Of a large array, only the first and the last tasks are looked at. */
struct array_tasks {
	struct submit *submit;
	struct array_task *items;
	size_t count;
	bool is_whole;
	bool is_listed; /* by "queue task in (...)" */
};

/* The words of some settings, for the job that SUBMIT now describes. */
typedef struct words (*task_reader)(struct submit *submit, const char *keys);

struct task_values {
	struct words *of_task; /* one for each of the tasks */
	struct words marked;   /* with INDEX_MARK, which may give nonsense inside $INT() */
};

struct array_tasks array_tasks_of(struct submit *submit, const char *array);
struct task_values task_values_read(const struct array_tasks *tasks, task_reader read,
				    const char *keys);
bool task_values_vary(const struct array_tasks *tasks, const struct task_values *values);
/* A text with INDEX_MARK that gives word WORD of every task; NULL if there is none. */
const char *task_values_pattern(const struct array_tasks *tasks, const struct task_values *values,
				size_t word);
/* Bash that runs BEFORE, the task's words and AFTER as one command; NULL if it would be huge. */
const char *task_values_command(const struct array_tasks *tasks, const struct task_values *values,
				const char *before, const char *after);

/* tasks.c */

/*
 * Gives each task its own directory, environment, arguments and output files. What cannot differ
 * between tasks, such as their memory, is listed as a change to the job.
 */
void condor_import_tasks(struct converted_job *converted, struct submit *submit);

#endif
