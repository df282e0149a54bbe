/* A home directory and a stand-in for Slurm (fake-slurm), for tests that need no root. */
#ifndef BERTH_TESTS_SUPPORT_FAKE_H
#define BERTH_TESTS_SUPPORT_FAKE_H

#include "tests/support/test.h"

/* A new directory, with "home" in it. */
const char *fake_new(void);
/* Puts a program of that NAME in FAKE's home, for a job to run; and returns FAKE. */
const char *fake_add_program(const char *fake, const char *name);
/* A command of bash that runs COMMAND in that home, with that Slurm. */
const char *fake_command(const char *fake, const char *command);
struct ran fake_shell(const char *fake, const char *format, ...) PRINTF_LIKE(2, 3);
/* Has PROGRAM run SCRIPT instead of answering; a NULL script puts it right again. */
void fake_instead(const char *fake, const char *program, const char *script);
/* How often PROGRAM has been run. */
int fake_calls(const char *fake, const char *program);

#endif
