#include "submit/drop_in.h"

#include "advice/review.h"
#include "base/file.h"
#include "base/text.h"
#include "run/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * "SESSION:PATH:PATH...": the scripts named sbatch that were already run for this submission, in
 * case one leads back here in a way that its text does not show. A job inherits the variable, but
 * not the session.
 */
#define TRIED_VARIABLE "BERTH_SBATCH_TRIED"

static bool is_berth(const char *path)
{
	struct stat own, other;

	return stat(OWN_PROGRAM, &own) == 0 && stat(path, &other) == 0 &&
	       own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

/* Empty if it cannot be read. */
static const char *read_start(const char *path, struct arena *arena)
{
	enum { START_BYTES = 4096 };
	char *start = arena_alloc(arena, START_BYTES + 1);
	SCOPED(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && read(fd, start, START_BYTES) >= 0 ? start : "";
}

static bool calls_berth(const char *script)
{
	return text_after(script, "#!") &&
	       text_matches(script, "^[^#]*berth[\"']? +sbatch", REG_NEWLINE);
}

static const char *session_prefix(struct arena *arena)
{
	return arena_printf(arena, "%ld:", (long)getsid(0));
}

static const char *tried_paths(struct arena *arena)
{
	return text_after(text_or(getenv(TRIED_VARIABLE), ""), session_prefix(arena));
}

const char *drop_in_find_sbatch(struct arena *arena)
{
	struct words directories = words_split(arena, getenv("PATH"), ":");
	struct words tried = words_split(arena, tried_paths(arena), ":");

	for (size_t i = 0; i < directories.count; i++) {
		const char *path = arena_printf(arena, "%s/sbatch", directories.items[i]);
		struct stat status;

		if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
		    access(path, X_OK) == 0 && !words_contain(tried, path) && !is_berth(path) &&
		    !text_equal(basename(path_resolve(arena, path)), "berth") &&
		    !calls_berth(read_start(path, arena))) {
			return path;
		}
	}
	return NULL;
}

/* berth starts each of its own commands as the leader of a new session. */
static bool was_started_by_berth(struct arena *arena)
{
	const char *status =
		read_start(arena_printf(arena, "/proc/%ld/status", (long)getsid(0)), arena);
	const char *parent = strstr(status, "\nPPid:\t");

	return parent && is_berth(arena_printf(arena, "/proc/%ld/exe",
					       strtol(parent + strlen("\nPPid:\t"), NULL, 10)));
}

bool drop_in_is_repeat(void)
{
	SCOPED(arena_fini) struct arena arena = {0};

	return tried_paths(&arena) || was_started_by_berth(&arena);
}

void drop_in_become(const char *path, struct words arguments, struct arena *arena,
		    struct error *err)
{
	const char *tried = arena_printf(arena, "%s%s%s:", session_prefix(arena),
					 text_or(tried_paths(arena), ""), path);
	struct words argv = {0};

	/* Slurm records the first word in the job's SubmitLine. */
	words_add(&argv, arena, "sbatch");
	words_add_all(&argv, arena, arguments);
	if (text_after(read_start(path, arena), "\177ELF")) {
		unsetenv(TRIED_VARIABLE);
	} else {
		setenv(TRIED_VARIABLE, tried, 1);
	}
	execv(path, words_null_ended(arena, argv));
	error_format(err, "cannot run %s: %s", path, strerror(errno));
}

bool drop_in_holds_back(const struct check_result *result)
{
	/* sbatch lets the command line override some options with which a directive conflicts. */
	return result->fails_at_once ||
	       (check_result_cannot_run(result) && !result->needs_dry_run &&
		!check_result_find(result, RULE_CONFLICT));
}
