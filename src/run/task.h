/* A child and its output: a command (session/capture.h), or work on files that could hang. */
#ifndef BERTH_RUN_TASK_H
#define BERTH_RUN_TASK_H

#include "run/child.h"

/* It sees this process's memory as it was at the start, and can change none of it. */
typedef bool task_work(const void *argument, struct buf *output, struct error *err);

/* A zeroed task is idle. It must not move while it runs. Signals must be being caught. */
struct task {
	struct child *child; /* NULL while idle */
	struct buf output;   /* once it has ended, what the work gave, even in failing */
};

/* How long a key may wait for a task that can go on in the background, and for one that cannot. */
enum { TASK_PATIENCE_MS = 1000, TASK_LONGEST_WAIT_MS = 3000 };

/* children_wait and cluster_wait move it along. */
void task_start(struct task *task, task_work *work, const void *argument, int64_t deadline_ms);
bool task_has_ended(const struct task *task);
/* Whether it ends within PATIENCE_MS, and before a new signal asks berth to end. */
bool task_wait(const struct task *task, int64_t patience_ms);
/* If not, ERR has the work's own error, or else says that PLACE does not answer. */
bool task_succeeded(const struct task *task, const char *place, struct error *err);
/* Kills it, if need be, and leaves it idle. */
void task_fini(struct task *task);

/*
 * Tries WORK in a child, for a caller that must then do the same in its own memory. False, with
 * ERR as above, only if it hangs.
 */
bool task_try(task_work *work, const void *argument, const char *place, struct error *err);

#endif
