#include "run/child.h"

#include "base/clock.h"
#include "base/file.h"
#include "run/signals.h"
#include "run/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MAX_ERROR_BYTES = 16384,
	MAX_COLLECTED_BYTES = 16 << 20,
	MAX_UNREAPED = 64,
	PIPE_BYTES = 1 << 19,
	LONG_REPLY_BYTES = 32768,
	PAUSE_MS = 3
};

static struct child *running;
/* A killed child may sit in the kernel for ever, on a dead mount: it is never waited for. */
static pid_t unreaped[MAX_UNREAPED];

/* As spawn_command, for a child that calls a function. */
static int fork_apart(struct child *child, const int fds[3])
{
	child->pid = fork();
	if (child->pid) {
		return child->pid < 0 ? errno : 0;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int number = 1; number < NSIG; number++) {
		signal(number, SIG_DFL);
	}
	setsid();
	for (int i = 0; i < 3; i++) {
		dup2(fds[i], i);
	}
	/* A copy that hangs must not hold a lock of the cache, or keep a pipe open. */
	spawn_visit_descriptors(close);
	child->run(child->argument);
	_exit(0);
}

static void close_fd(int *fd)
{
	file_close(fd);
	*fd = -1;
}

static void abandon(pid_t pid)
{
	kill(pid, SIGKILL); /* a forked child may not lead a group yet */
	kill(-pid, SIGKILL);
	for (size_t i = 0; i < MAX_UNREAPED; i++) {
		if (!unreaped[i]) {
			unreaped[i] = pid;
			return;
		}
	}
}

static void end_child(struct child *child, enum end_reason how, int status)
{
	for (struct child **link = &running; *link; link = &(*link)->next) {
		if (*link == child) {
			*link = child->next;
			break;
		}
	}
	if (child->pid) {
		abandon(child->pid);
	}
	close_fd(&child->input_fd);
	close_fd(&child->output_fd);
	close_fd(&child->error_fd);
	child->ended = true;
	child->end.how = how;
	child->end.status = status;
	child->end.error_text = buf_text(&child->error_text);
	if (child->relay) {
		child->relay->conclude(child->context, child);
		child->end.error_text = buf_text(&child->error_text);
	}
}

static void launch(struct child *child)
{
	int output[2] = {-1, -1}, error_text[2] = {-1, -1};
	bool ready = pipe2(output, O_CLOEXEC) == 0 && pipe2(error_text, O_CLOEXEC) == 0;
	const int fds[] = {child->input_fd, output[1], error_text[1]};
	int cause = errno;

	if (ready) {
		cause = child->run ? fork_apart(child, fds)
				   : spawn_command(&child->command, fds, true, &child->pid);
	}
	close_fd(&child->input_fd);
	close_fd(&output[1]);
	close_fd(&error_text[1]);
	child->output_fd = output[0];
	fcntl(child->output_fd, F_SETPIPE_SZ, PIPE_BYTES); /* a smaller one only slows it */
	child->error_fd = error_text[0];
	child->started_ms = clock_steady_ms();
	child->deadline_ms = child->started_ms + child->command.deadline_ms;
	if (cause) {
		child->pid = 0;
		end_child(child, ENDED_UNSTARTED, cause);
	}
}

static bool may_start(const struct child *child)
{
	size_t count = 0;

	for (const struct child *other = running; other; other = other->next) {
		count += other->pid && other->relay == child->relay;
	}
	return !child->relay || count < child->relay->max_running;
}

/* True if one of them could not start, and so has ended. */
static bool launch_waiting(void)
{
	bool ended = false;

	for (struct child *child = running, *next; child; child = next) {
		next = child->next;
		if (!child->pid && may_start(child)) {
			launch(child);
			ended = ended || child->ended;
		}
	}
	return ended;
}

static struct child *child_new(const struct command_spec *command)
{
	struct child *child = xcalloc(1, sizeof *child);

	child->command = *command;
	child->end.program = command->argv.items[0];
	child->input_fd = child->output_fd = child->error_fd = -1;
	return child;
}

static struct child *add_child(struct child *child, const char *input, child_sink *sink,
			       void *context)
{
	child->sink = sink;
	child->context = context;
	child->next = running;
	running = child;
	child->input_fd = spawn_open_input(input);
	if (child->input_fd < 0) {
		end_child(child, ENDED_UNSTARTED, errno);
	} else if (may_start(child)) {
		launch(child);
	}
	return child;
}

struct child *child_start(const struct command_spec *command, const char *input, child_sink *sink,
			  void *context)
{
	return add_child(child_new(command), input, sink, context);
}

struct child *child_start_relay(const struct command_spec *command, const char *input,
				const struct relay *relay, void *context)
{
	struct child *child = child_new(command);

	child->relay = relay;
	return add_child(child, input, relay->take, context);
}

struct child *child_fork(void (*run)(const void *argument), const void *argument,
			 int64_t deadline_ms, child_sink *sink, void *context)
{
	static const char *name = "berth";
	struct child *child =
		child_new(&(struct command_spec){.argv = {&name, 1}, .deadline_ms = deadline_ms});

	child->run = run;
	child->argument = argument;
	return add_child(child, NULL, sink, context);
}

struct child *child_refuse(const struct command_spec *command, int cause, const char *error_text)
{
	struct child *child = child_new(command);

	buf_add(&child->error_text, error_text);
	end_child(child, ENDED_UNSTARTED, cause);
	return child;
}

bool child_collect(void *context, const char *bytes, size_t length)
{
	struct buf *output = context;

	buf_append(output, bytes, length);
	return output->length <= MAX_COLLECTED_BYTES;
}

bool child_await(const struct child *child)
{
	while (!child->ended && !signals_quit()) {
		children_wait(-1, INT32_MAX);
	}
	return child->ended;
}

void child_free(struct child *child)
{
	if (!child) {
		return;
	}
	if (!child->ended) {
		end_child(child, ENDED_KILLED, SIGKILL);
	}
	buf_fini(&child->error_text);
	free(child);
}

static void read_pipe(struct child *child, int *fd)
{
	static char bytes[65536];
	ssize_t got = read(*fd, bytes, sizeof bytes);

	if (got <= 0) {
		close_fd(fd);
	} else if (fd == &child->error_fd) {
		if (child->error_text.length < MAX_ERROR_BYTES) {
			buf_append(&child->error_text, bytes, (size_t)got);
		}
	} else if (!child->sink(child->context, bytes, (size_t)got)) {
		end_child(child, ENDED_FLOODED, 0);
	} else {
		/* Waking for each small write would cost both of us more than the reading does. */
		child->output_bytes += (size_t)got;
		child->paused_until_ms =
			child->output_bytes > LONG_REPLY_BYTES && (size_t)got < sizeof bytes
				? clock_steady_ms() + PAUSE_MS
				: 0;
	}
}

static void serve(struct child *child, const struct pollfd pipes[2], bool suspended)
{
	int status;

	if (pipes[1].revents) {
		read_pipe(child, &child->error_fd);
	}
	if (pipes[0].revents) {
		read_pipe(child, &child->output_fd);
	}
	if (child->ended || !child->pid) {
		return;
	}
	/* Reaped last, so that its group's id stays ours to kill until then. */
	if (child->output_fd < 0 && child->error_fd < 0 &&
	    waitpid(child->pid, &status, WNOHANG) == child->pid) {
		child->pid = 0;
		end_child(child, WIFEXITED(status) ? ENDED_EXITED : ENDED_KILLED,
			  WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
	} else if (!suspended && clock_steady_ms() >= child->deadline_ms) {
		end_child(child, ENDED_TIMED_OUT,
			  (int)((child->deadline_ms - child->started_ms) / 1000));
	}
}

/* A child must not time out because we were stopped, or were running an editor. */
static bool extend_deadlines(int64_t expected_back_ms)
{
	int64_t late_ms = clock_steady_ms() - expected_back_ms;

	for (struct child *child = running; child && late_ms > 1000; child = child->next) {
		int64_t extension_ms = min64(late_ms, clock_steady_ms() - child->started_ms);

		child->started_ms += extension_ms;
		child->deadline_ms += extension_ms;
	}
	return late_ms > 1000;
}

enum wake_reason children_wait(int input_fd, int64_t timeout_ms)
{
	size_t count = 2;
	int64_t now_ms = clock_steady_ms();

	if (launch_waiting()) {
		timeout_ms = 0;
	}
	for (const struct child *child = running; child; child = child->next) {
		count += 2;
		timeout_ms =
			min64(timeout_ms, child->pid ? child->deadline_ms - now_ms : INT32_MAX);
		if (child->paused_until_ms > now_ms) {
			timeout_ms = min64(timeout_ms, child->paused_until_ms - now_ms);
		}
	}
	struct pollfd *fds = xcalloc(count, sizeof *fds), *pair = fds;

	timeout_ms = max64(0, min64(timeout_ms, INT32_MAX));
	fds[0] = (struct pollfd){.fd = input_fd, .events = POLLIN};
	fds[1] = (struct pollfd){.fd = signals_fd(), .events = POLLIN};
	for (const struct child *child = running; child; child = child->next) {
		pair += 2;
		pair[0] = (struct pollfd){.fd = child->output_fd,
					  .events = child->paused_until_ms > now_ms ? 0 : POLLIN};
		pair[1] = (struct pollfd){.fd = child->error_fd, .events = POLLIN};
	}
	poll(fds, count, (int)timeout_ms);
	signals_drain();

	bool suspended = extend_deadlines(now_ms + timeout_ms);

	pair = fds;
	for (struct child *child = running, *next; child; child = next) {
		next = child->next;
		pair += 2;
		serve(child, pair, suspended);
	}
	for (size_t i = 0; i < MAX_UNREAPED; i++) {
		if (unreaped[i] && waitpid(unreaped[i], NULL, WNOHANG) != 0) {
			unreaped[i] = 0;
		}
	}
	short input = fds[0].revents;

	free(fds);
	if (input & (POLLHUP | POLLERR | POLLNVAL)) {
		return WOKE_FOR_HANGUP;
	}
	return input ? WOKE_FOR_INPUT : WOKE_OTHERWISE;
}

static bool run_attended(struct words argv, const int fds[3], struct error *err)
{
	int64_t started_ms = clock_steady_ms();
	int status = 0;
	pid_t pid;
	int cause = spawn_command(&(struct command_spec){.argv = argv}, fds, false, &pid);

	if (cause) {
		return error_set(err, "cannot run %s: %s", argv.items[0], strerror(cause));
	}
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
	}
	signals_forget_interrupt();
	extend_deadlines(started_ms);
	if (!WIFEXITED(status)) {
		return error_set(err, "%s was ended by signal %d", argv.items[0], WTERMSIG(status));
	}
	return WEXITSTATUS(status) == 0 ||
	       error_set(err, "%s ended with status %d", argv.items[0], WEXITSTATUS(status));
}

bool child_run_in_front(struct words argv, struct error *err)
{
	return run_attended(argv, NULL, err);
}

/* Its standard error goes to a file: a pipe would be held open by what it leaves running. */
bool child_run_prompting(struct words argv, struct error *err)
{
	SCOPED(file_close) int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	SCOPED(file_close) int kept = isatty(STDERR_FILENO) ? -1 : spawn_open_input("");
	bool ok =
		run_attended(argv, (int[]){nothing, nothing, kept < 0 ? STDERR_FILENO : kept}, err);
	char tail[1024] = "";

	if (!ok && kept >= 0 &&
	    pread(kept, tail, sizeof tail - 1,
		  max64(lseek(kept, 0, SEEK_END) - (off_t)sizeof tail + 1, 0)) > 0) {
		SCOPED(arena_fini) struct arena arena = {0};

		error_format(err, "%s",
			     command_error_line(&arena, &(struct command_end){.error_text = tail}));
	}
	return ok;
}
