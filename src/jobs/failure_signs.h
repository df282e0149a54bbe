/* What the messages of shells, Python, CUDA and schedulers in a log say of a failure. */
#ifndef BERTH_JOBS_FAILURE_SIGNS_H
#define BERTH_JOBS_FAILURE_SIGNS_H

#include "base/arena.h"

#include <stdbool.h>

enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

struct failure_cause {
	const char *name; /* stable */
	const char *summary, *advice;
};

struct failure_sign {
	const char *text; /* in a line, in any case */
	const struct failure_cause *cause;
	enum { NAMES_NOTHING, NAMES_BEFORE, NAMES_AFTER } names; /* a command or file, by TEXT */
	int exit_code;	  /* that a shell then gives; with any other, the script went on. Or 0 */
	bool is_weak;	  /* programs also say it in passing, or of other things */
	const char *also; /* that the line must have too, or NULL */
};

extern const struct failure_cause cause_not_found, cause_cannot_execute, cause_memory, cause_crash,
	cause_python;

/* NULL if LINE has none. */
const struct failure_sign *failure_sign_in(const char *line);
/* The command, file or module that LINE names beside SIGN; or NULL. */
const char *failure_sign_subject(const struct failure_sign *sign, const char *line,
				 struct arena *arena);
/* Whether LINE only passes on that a process has failed, as a launcher's report does. */
bool failure_is_echo(const char *line);
/* Whether LINE reports no failure, whatever its words: a warning, or a trace of set -x. */
bool failure_is_aside(const char *line);

#endif
