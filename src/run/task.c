#include "run/task.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/patience.h"
#include "run/signals.h"

#include <string.h>
#include <unistd.h>

struct task_call {
	task_work *work;
	const void *argument;
};

static void run_work(const void *context)
{
	const struct task_call *call = context;
	struct buf output = {0};
	struct error err = {""};
	bool ok = call->work(call->argument, &output, &err);

	file_write_fd(STDOUT_FILENO, buf_text(&output), output.length);
	file_write_fd(STDERR_FILENO, err.text, strlen(err.text));
	_exit(ok ? 0 : 1);
}

void task_start(struct task *task, task_work *work, const void *argument, int64_t deadline_ms)
{
	task_fini(task);
	task->child = child_fork(run_work, &(struct task_call){work, argument},
				 patience_scale(deadline_ms), child_collect, &task->output);
}

bool task_has_ended(const struct task *task)
{
	return task->child && task->child->ended;
}

bool task_wait(const struct task *task, int64_t patience_ms)
{
	int64_t until_ms = clock_steady_ms() + patience_scale(patience_ms);
	int earlier_signal = signals_quit();

	while (task->child && !task->child->ended && clock_steady_ms() < until_ms &&
	       signals_quit() == earlier_signal) {
		children_wait(-1, until_ms - clock_steady_ms());
	}
	return task_has_ended(task);
}

bool task_succeeded(const struct task *task, const char *place, struct error *err)
{
	const struct command_end *end = &task->child->end;

	if (!task->child->ended || end->how == ENDED_TIMED_OUT) {
		return error_set(err, "the filesystem of %s does not answer", place);
	}
	if (end->how == ENDED_UNSTARTED) {
		return error_set(err, "cannot start a process to use %s: %s", place,
				 strerror(end->status));
	}
	if (end->how != ENDED_EXITED) {
		return error_set(err, "the process that used %s was stopped", place);
	}
	return end->status == 0 || error_set(err, "%s", end->error_text);
}

void task_fini(struct task *task)
{
	child_free(task->child);
	buf_fini(&task->output);
	*task = (struct task){0};
}

bool task_try(task_work *work, const void *argument, const char *place, struct error *err)
{
	SCOPED(task_fini) struct task task = {0};

	task_start(&task, work, argument, INT32_MAX);
	return task_wait(&task, TASK_LONGEST_WAIT_MS) || task_succeeded(&task, place, err);
}
