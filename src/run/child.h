/* Children that run beside the one thread, and the poll that waits for them. */
#ifndef BERTH_RUN_CHILD_H
#define BERTH_RUN_CHILD_H

#include "base/buf.h"
#include "run/command.h"

#include <sys/types.h>

/* Takes a piece of standard output. False stops the child as having flooded us. */
typedef bool child_sink(void *context, const char *bytes, size_t length);

struct child;

/* A program that carries a command elsewhere, as ssh does. Each function is given the context. */
struct relay {
	child_sink *take;
	/* Rewrites the child's end and standard error as the command's, and frees the context. */
	void (*conclude)(void *context, struct child *child);
	size_t max_running; /* others wait, and their deadlines start when they do */
};

/* It has ended only when it has exited and closed its output, or its deadline has passed. */
struct child {
	bool ended;
	struct command_end end; /* its strings last until child_free */

	pid_t pid;
	struct command_spec command; /* until it starts */
	const struct relay *relay;
	void (*run)(const void *argument); /* in place of the command's program, or NULL */
	const void *argument;
	int input_fd, output_fd, error_fd;
	int64_t started_ms, deadline_ms, paused_until_ms;
	size_t output_bytes;
	struct buf error_text;
	child_sink *sink;
	void *context;
	struct child *next;
};

/*
 * Runs COMMAND with no shell, in a session of its own, with INPUT (or nothing) to read. A command
 * that cannot start gives a child that has already ended. Signals must be being caught.
 */
struct child *child_start(const struct command_spec *command, const char *input, child_sink *sink,
			  void *context);
/* The same for a relay's COMMAND, whose strings must last as long as CONTEXT. */
struct child *child_start_relay(const struct command_spec *command, const char *input,
				const struct relay *relay, void *context);
/*
 * The same for RUN(ARGUMENT), called in a copy of this process that has none of its files open
 * and is killed when this process ends.
 */
struct child *child_fork(void (*run)(const void *argument), const void *argument,
			 int64_t deadline_ms, child_sink *sink, void *context);
/* A child that has ended without starting, for the errno CAUSE and with that ERROR_TEXT. */
struct child *child_refuse(const struct command_spec *command, int cause, const char *error_text);
/* A sink whose context is a struct buf, which takes up to 16 MiB. */
bool child_collect(void *context, const char *bytes, size_t length);
/* Waits for CHILD to end. False if a signal asked berth to end first. */
bool child_await(const struct child *child);
/* Kills it, and whatever it started, if it has not ended. */
void child_free(struct child *child);

enum wake_reason { WOKE_OTHERWISE, WOKE_FOR_INPUT, WOKE_FOR_HANGUP };

/* Serves the children until something happens, or TIMEOUT_MS pass. INPUT_FD may be -1. */
enum wake_reason children_wait(int input_fd, int64_t timeout_ms);

/* Runs ARGV on the terminal, in the user's environment, and waits for it to exit 0. */
bool child_run_in_front(struct words argv, struct error *err);
/*
 * Runs ARGV, which may ask for a password on the terminal, and waits for it to exit 0. It gets
 * no input and its output is dropped. ERR has its last line of standard error, unless the user has
 * seen that.
 */
bool child_run_prompting(struct words argv, struct error *err);

#endif
