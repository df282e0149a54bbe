/* Starting a process, with clean signals and the environment that its command asks for. */
#ifndef BERTH_RUN_SPAWN_H
#define BERTH_RUN_SPAWN_H

#include "run/command.h"

#include <sys/types.h>

/*
 * FDS become its standard streams; with NULL it shares ours. APART gives it a session of its own.
 * Returns 0 or an errno.
 */
int spawn_command(const struct command_spec *command, const int fds[3], bool apart, pid_t *pid);
/* A descriptor from which INPUT, or nothing, can be read; -1 with errno set on failure. */
int spawn_open_input(const char *input);
/* Calls VISIT on each open descriptor except the standard streams. glibc 2.28 has no closefrom. */
void spawn_visit_descriptors(int (*visit)(int fd));

#endif
