#include "run/spawn.h"

#include "base/file.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_replaced(const struct command_spec *command, const char *variable)
{
	for (const char *const *prefix = command->unset_prefixes; prefix && *prefix; prefix++) {
		if (text_after(variable, *prefix)) {
			return true;
		}
	}
	for (size_t i = 0; i < command->set_variables.count; i++) {
		const char *setting = command->set_variables.items[i];

		if (strncmp(variable, setting, strcspn(setting, "=") + 1) == 0) {
			return true;
		}
	}
	return false;
}

static char *const *make_environment(struct arena *arena, const struct command_spec *command)
{
	struct words variables = {0};

	for (char **variable = environ; *variable; variable++) {
		if (!is_replaced(command, *variable)) {
			words_add(&variables, arena, *variable);
		}
	}
	words_add_all(&variables, arena, command->set_variables);
	return words_null_ended(arena, variables);
}

int spawn_command(const struct command_spec *command, const int fds[3], bool apart, pid_t *pid)
{
	SCOPED(arena_fini) struct arena arena = {0};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;

	posix_spawn_file_actions_init(&actions);
	for (int i = 0; fds && i < 3; i++) {
		posix_spawn_file_actions_adddup2(&actions, fds[i], i);
	}
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes,
				 (short)(POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
					 (apart ? POSIX_SPAWN_SETSID : 0)));
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);

	int cause = posix_spawnp(pid, command->argv.items[0], &actions, &attributes,
				 words_null_ended(&arena, command->argv),
				 make_environment(&arena, command));

	/* A directory on the PATH that cannot be searched is no sign that the program is there. */
	if (cause == EACCES && !strchr(command->argv.items[0], '/') &&
	    !file_find_program(&arena, command->argv.items[0])) {
		cause = ENOENT;
	}
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return cause;
}

/* A file in memory, so that a full disk cannot stop a submission and no write can block. */
int spawn_open_input(const char *input)
{
	if (!input) {
		return open("/dev/null", O_RDONLY | O_CLOEXEC);
	}
	int fd = memfd_create("script", MFD_CLOEXEC);

	if (fd >= 0 && (!file_write_fd(fd, input, strlen(input)) || lseek(fd, 0, SEEK_SET) != 0)) {
		close(fd);
		return -1;
	}
	return fd;
}

void spawn_visit_descriptors(int (*visit)(int fd))
{
	DIR *listing = opendir("/proc/self/fd");

	if (!listing) {
		return;
	}
	for (const struct dirent *entry; (entry = readdir(listing));) {
		int64_t fd = amount_parse(entry->d_name);

		if (fd > STDERR_FILENO && fd != dirfd(listing)) {
			visit((int)fd);
		}
	}
	closedir(listing);
}
