#include "tests/support/test.h"

#include "base/buf.h"
#include "base/file.h"
#include "base/text.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct arena test_arena;

/* A program in the background, or under nohup, inherits these ignored, and so would berth. */
__attribute__((constructor)) static void restore_signals(void)
{
	static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXFSZ};

	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		signal(numbers[i], SIG_DFL);
	}
}

void test_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	fail();
	abort();
}

void test_skip(const char *need)
{
	print_message("[  NEEDS   ] %s\n", need);
	skip();
	abort();
}

void test_require(const char *program)
{
	if (system(text("command -v %s >/dev/null", program)) != 0) {
		test_skip(program);
	}
}

void check_contains(const char *whole, const char *part, bool wanted, const char *file, int line)
{
	if (!whole || (strstr(whole, part) != NULL) != wanted) {
		test_fail("%s:%d: expected %s\"%s\" in:\n%s", file, line, wanted ? "" : "no ", part,
			  whole ? whole : "(null)");
	}
}

const char *test_root(void)
{
	const char *root = getenv("BERTH_TEST_ROOT");

	if (!root) {
		test_fail("run this through tests/run");
	}
	return root;
}

const char *test_directory(void)
{
	char *path = text("%s/XXXXXX", test_root());

	assert_non_null(mkdtemp(path));
	chmod(path, 0755);
	return path;
}

char *test_read(const char *path)
{
	struct buf content = {0};
	struct error err;

	if (!file_read(path, 1 << 28, &content, &err)) {
		test_fail("%s", err.text);
	}
	return buf_finish(&content, &test_arena);
}

void test_write(const char *path, const char *content)
{
	FILE *file = fopen(path, "we");

	if (!file || fputs(content, file) < 0 || fclose(file) != 0 || chmod(path, 0755) != 0) {
		test_fail("cannot write %s", path);
	}
}

/* splitmix64 */
uint64_t test_random(uint64_t *seed, uint64_t limit)
{
	uint64_t bits = *seed += UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return (bits ^ bits >> 31) % limit;
}

const char *test_quote(const char *word)
{
	struct buf quoted = {0};

	text_quote_shell(&quoted, word);
	return buf_finish(&quoted, &test_arena);
}

struct ran test_shell(const char *format, ...)
{
	const char *base = text("%s/shell-%d", test_root(), getpid());
	va_list args;

	va_start(args, format);
	const char *command = arena_vprintf(&test_arena, format, args);
	va_end(args);

	if (strstr(command, "jq ")) {
		test_require("jq");
	}
	int status = system(text("PATH=%s/bin:$PATH bash -c %s </dev/null >%s.out 2>%s.err",
				 test_root(), test_quote(command), base, base));

	return (struct ran){
		.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
		.out = test_read(text("%s.out", base)),
		.err = test_read(text("%s.err", base)),
	};
}

void test_await_ends(const char *path)
{
	struct ran ran = test_shell("[[ -s %s ]] && for pid in $(sort -u %s); do "
				    "while grep -qs '^State:.[^Z]' /proc/$pid/status; do "
				    "((SECONDS < 300)) || exit; sleep 0.1; done; done",
				    path, path);

	if (ran.status != 0) {
		test_fail("these processes did not all end: %s", test_read(path));
	}
}
