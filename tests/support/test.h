/* What every test program needs. They run from the top of the tree, through tests/run. */
#ifndef BERTH_TESTS_SUPPORT_TEST_H
#define BERTH_TESTS_SUPPORT_TEST_H

#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Lasts as long as the program. */
extern struct arena test_arena;

#define text(...) arena_printf(&test_arena, __VA_ARGS__)

/* As fail_msg, but known not to return. */
_Noreturn void test_fail(const char *format, ...) PRINTF_LIKE(1, 2);

/* Skips this test. NEED completes "needs ...", and tests/run lists the skipped tests by it. */
_Noreturn void test_skip(const char *need);
/* Skips this test unless PROGRAM is on the PATH. */
void test_require(const char *program);

void check_contains(const char *whole, const char *part, bool wanted, const char *file, int line);
#define assert_contains(whole, part) check_contains(whole, part, true, __FILE__, __LINE__)
#define assert_lacks(whole, part) check_contains(whole, part, false, __FILE__, __LINE__)

/* The directory that this run may write in. */
const char *test_root(void);
/* A new, empty directory under it. */
const char *test_directory(void);
char *test_read(const char *path);
/* The file can be run. */
void test_write(const char *path, const char *content);

/* The next number below LIMIT of the sequence that *SEED stands for. */
uint64_t test_random(uint64_t *seed, uint64_t limit);

struct ran {
	int status; /* 128 plus the signal, if one ended it */
	char *out, *err;
};

/*
 * Runs a command of bash, with the berth under test first on the PATH. A command that uses jq
 * skips the test where there is none.
 */
struct ran test_shell(const char *format, ...) PRINTF_LIKE(1, 2);
/* WORD, quoted for that. */
const char *test_quote(const char *word);
/* Waits until each process has ended whose id is in the file at PATH. There must be one. */
void test_await_ends(const char *path);

#endif
