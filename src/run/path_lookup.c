#include "run/path_lookup.h"

#include "base/file.h"
#include "model/file_access.h"
#include "run/paths.h"
#include "run/spawn.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* This many paths can hang before they hold up the others. */
enum { MAX_WORKERS = 6, CALLS_BETWEEN_SIGNS = 1000 };

/* A file that each worker locks while it prints. */
static int lock_fd;

static bool print_reply(struct path_reply reply, const char *bytes)
{
	return lockf(lock_fd, F_LOCK, 0) == 0 &&
	       file_write_fd(STDOUT_FILENO, (const char *)&reply, sizeof reply) &&
	       file_write_fd(STDOUT_FILENO, bytes, reply.length) && lockf(lock_fd, F_ULOCK, 0) == 0;
}

static enum path_kind kind_of(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0) { /* one that cannot be looked at may well be there */
		return errno == ENOENT || errno == ENOTDIR ? PATH_MISSING : PATH_UNKNOWN;
	}
	if (S_ISDIR(status.st_mode)) {
		return PATH_DIRECTORY;
	}
	return S_ISREG(status.st_mode) ? PATH_FILE : PATH_UNKNOWN;
}

static bool read_regular_file(const struct path_query *query, struct buf *out)
{
	/* To file_read, "-" is standard input. */
	const char *path = strcmp(query->path, "-") == 0 ? "./-" : query->path;
	struct error ignored;

	if (kind_of(path) == PATH_FILE && file_read(path, query->detail, out, &ignored)) {
		return true;
	}
	buf_clear(out);
	return false;
}

/* glob gives its functions no context. */
static int64_t names_seen;
static jmp_buf too_many;

static void show_progress(void)
{
	static unsigned calls;

	if (++calls % CALLS_BETWEEN_SIGNS == 0) {
		print_reply((struct path_reply){.query = STILL_SEARCHING}, "");
	}
}

static void *open_directory(const char *path)
{
	return opendir(path);
}

/* An error would not stop glob, so this jumps out. What glob leaks ends with the child. */
static struct dirent *next_name(void *directory)
{
	show_progress();
	if (++names_seen > FILES_MAX_NAMES) {
		closedir(directory);
		longjmp(too_many, 1);
	}
	return readdir(directory);
}

static int stat_name(const char *path, struct stat *status)
{
	show_progress();
	return stat(path, status);
}

static void close_directory(void *directory)
{
	closedir(directory);
}

static int64_t find_paths(const char *pattern, struct buf *out)
{
	glob_t found = {.gl_opendir = open_directory,
			.gl_readdir = next_name,
			.gl_closedir = close_directory,
			.gl_stat = stat_name,
			.gl_lstat = lstat};

	names_seen = 0;
	if (setjmp(too_many)) {
		return names_seen;
	}
	if (glob(pattern, GLOB_MARK | GLOB_ALTDIRFUNC, NULL, &found) == 0) {
		for (size_t i = 0; i < found.gl_pathc; i++) {
			buf_append(out, found.gl_pathv[i], strlen(found.gl_pathv[i]) + 1);
		}
		globfree(&found);
	}
	return names_seen;
}

static int64_t resolve(const char *path, struct buf *out)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct stat status;
	const char *rest;

	buf_add(out, path_resolve_start(&arena, path, &rest));
	return stat(buf_text(out), &status) == 0 ? (int64_t)status.st_dev : -1;
}

static void find_rights(const char *path, struct buf *out)
{
	struct path_rights rights = {.kind = kind_of(path)};
	char *copy = xstrdup(path), *nearest = copy;
	struct stat status;

	rights.is_executable = stat(path, &status) == 0 && status.st_mode & 0111;
	for (size_t steps = 0;
	     rights.kind == PATH_MISSING && lstat(nearest, &status) != 0 && steps < strlen(path);
	     steps++) {
		rights.lacks_parent = steps > 0;
		nearest = dirname(nearest);
	}
	if (access(nearest, W_OK) != 0) {
		rights.denies_writing = errno == EACCES;
		rights.is_mounted_read_only = errno == EROFS;
		rights.is_behind_link = errno == ENOENT;
	}
	/* A file stands where a directory is needed. */
	if (rights.kind == PATH_MISSING && kind_of(nearest) == PATH_FILE) {
		rights.denies_writing = rights.lacks_parent = true;
	}
	buf_append(out, (const char *)&rights, sizeof rights);
	free(copy);
}

/* The shell is the system's, never one that the script names, and it reads no start-up file. */
static bool check_syntax(const struct path_query *query, struct buf *out)
{
	static const char *const commands[] = {[SHELL_BASH] = "/bin/bash --norc -n",
					       [SHELL_BASH_EXTGLOB] =
						       "/bin/bash --norc -O extglob -n",
					       [SHELL_SH] = "/bin/sh -n",
					       [SHELL_ZSH] = "/bin/zsh -f -n"};
	SCOPED(arena_fini) struct arena arena = {0};
	struct command_spec command = {.unset_prefixes = (const char *const[]){"", NULL}};
	SCOPED(file_close) int input = spawn_open_input(query->path);
	SCOPED(file_close) int output = memfd_create("syntax", MFD_CLOEXEC);
	char said[1024];
	pid_t pid;

	command_add_words(&command, &arena, commands[query->detail]);

	bool has_run = input >= 0 && output >= 0 &&
		       !spawn_command(&command, (int[]){input, output, output}, false, &pid) &&
		       waitpid(pid, NULL, 0) == pid;
	ssize_t length = has_run ? pread(output, said, sizeof said, 0) : -1;

	buf_append(out, said, length > 0 ? (size_t)length : 0);
	return length >= 0;
}

static int64_t look_up(const struct path_query *query, struct buf *out)
{
	switch (query->call) {
	case LOOKUP_READ:
		return read_regular_file(query, out);
	case LOOKUP_GLOB:
		return find_paths(query->path, out);
	case LOOKUP_REALPATH:
		return resolve(query->path, out);
	case LOOKUP_RIGHTS:
		find_rights(query->path, out);
		return 0;
	case LOOKUP_SYNTAX:
		return check_syntax(query, out);
	default:
		return kind_of(query->path);
	}
}

/* The workers share the counter NEXT. */
static void work(const struct path_queries *queries, atomic_size_t *next)
{
	SCOPED(buf_fini) struct buf bytes = {0};
	bool is_heard = true;

	for (size_t i; is_heard && (i = atomic_fetch_add(next, 1)) < queries->count;) {
		int64_t number = look_up(&queries->items[i], &bytes);

		is_heard = print_reply((struct path_reply){i, number, bytes.length}, bytes.data);
		buf_clear(&bytes);
	}
}

void path_lookup_all(const void *context)
{
	const struct path_queries *queries = context;
	atomic_size_t *next =
		mmap(NULL, sizeof *next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	lock_fd = memfd_create("lock", 0);
	if (next == MAP_FAILED) {
		return;
	}
	for (size_t i = 1; i < MAX_WORKERS && i < queries->count; i++) {
		if (fork() == 0) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			work(queries, next);
			_exit(0);
		}
	}
	work(queries, next);
	while (wait(NULL) > 0) {
	}
}
