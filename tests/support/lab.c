#include "tests/support/lab.h"

#include "base/amount.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/words.h"

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Or, on a busy machine, berth would go on without some of what it asked for. */
#define PATIENCE "BERTH_PATIENCE=20"

enum { TIMEOUT_MS = 300000, MESSAGE_TIMEOUT_S = 30 /* as in slurm-lab */ };

void lab_require(void)
{
	if (geteuid() != 0 || !getpwnam("alice") ||
	    test_shell("PATH=$PATH:/usr/sbin command -v slurmctld").status != 0) {
		test_skip("root, and the Slurm and users of 'make test-deps'");
	}
}

const char *lab_open(const char *site)
{
	const char *slash = strrchr(site, '/');
	const char *lab = text("%s/labs/%s", test_root(), slash ? slash + 1 : site);

	lab_require();
	if (!file_exists(text("%s/lab.env", lab))) {
		struct ran up = test_shell("tests/lab/slurm-lab up %s %s", lab, site);

		if (up.status != 0) {
			test_fail("%s", up.err);
		}
	}
	return lab;
}

void lab_close(const char *lab)
{
	test_shell("tests/lab/slurm-lab down %s && rm -rf %s", lab, lab);
}

int lab_release(void)
{
	struct words parts =
		words_split(&test_arena, test_shell("PATH=$PATH:/usr/sbin slurmd -V").out, " .");

	assert_true(parts.count >= 3);
	return (int)(100 * strtol(parts.items[1], NULL, 10) + strtol(parts.items[2], NULL, 10));
}

const char *lab_command(const char *lab, const char *user, const char *command)
{
	if (text_equal(user, "root")) {
		return text("export " PATIENCE " SLURM_CONF=%s/etc/slurm.conf; %s", lab, command);
	}
	return text("exec tests/lab/slurm-lab as %s %s env -i PATH=%s/bin:/usr/bin:/bin "
		    "HOME=%s/home/%s SLURM_CONF=%s/etc/slurm.conf "
		    "BERTH_CACHE_DIR=%s/home/%s/.cache LANG=C.UTF-8 TERM=xterm-256color " PATIENCE
		    " "
		    "ASAN_OPTIONS=$ASAN_OPTIONS UBSAN_OPTIONS=$UBSAN_OPTIONS bash -c %s",
		    lab, user, test_root(), lab, user, lab, lab, user, test_quote(command));
}

struct ran lab_shell(const char *lab, const char *user, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *command = arena_vprintf(&test_arena, format, args);
	va_end(args);
	return test_shell("%s", lab_command(lab, user, command));
}

struct ran lab_run(const char *lab, const char *user, const char *command)
{
	const char *home = text_equal(user, "root") ? lab : text("%s/home/%s", lab, user);
	const char *out = text("%s/run-%d.out", test_root(), getpid()), *err = text("%s.err", out);
	/* Only slurm-lab can show sbatch the user's defaults. */
	bool has_defaults = file_exists(text("%s/.slurm", home));
	const char *become =
		has_defaults ? text("tests/lab/slurm-lab as %s %s", lab, user)
			     : text("setpriv --reuid=%s --regid=%s --init-groups", user, user);
	struct words argv = words_split(&test_arena, text("%s %s", become, command), " ");
	char *const environment[] = {text("PATH=%s/bin:/usr/bin:/bin", test_root()),
				     text("HOME=%s", home),
				     text("SLURM_CONF=%s/etc/slurm.conf", lab),
				     text("BERTH_CACHE_DIR=%s/.cache", home),
				     text("LANG=C.UTF-8"),
				     text(PATIENCE),
				     text("ASAN_OPTIONS=%s", text_or(getenv("ASAN_OPTIONS"), "")),
				     text("UBSAN_OPTIONS=%s", text_or(getenv("UBSAN_OPTIONS"), "")),
				     NULL};
	posix_spawn_file_actions_t files;
	pid_t child;
	int status = 0;

	words_add(&argv, &test_arena, NULL);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out, O_WRONLY | O_CREAT, 0600);
	posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err, O_WRONLY | O_CREAT, 0600);
	posix_spawn_file_actions_addchdir_np(&files, has_defaults ? "." : home);
	if (posix_spawnp(&child, argv.items[0], &files, NULL, (char **)argv.items, environment) !=
		    0 ||
	    waitpid(child, &status, 0) != child) {
		test_fail("cannot run %s", command);
	}
	posix_spawn_file_actions_destroy(&files);

	struct ran ran = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
			  test_read(out), test_read(err)};

	unlink(out);
	unlink(err);
	return ran;
}

void lab_await(const char *lab, const char *format, ...)
{
	int64_t since_ms = clock_steady_ms();
	va_list args;

	va_start(args, format);
	const char *command = arena_vprintf(&test_arena, format, args);
	va_end(args);
	for (struct ran ran; (ran = lab_shell(lab, "root", "%s", command)).status != 0;) {
		int64_t waited_ms = clock_steady_ms() - since_ms;

		if (waited_ms > TIMEOUT_MS) {
			test_fail("this never came true: %s\n%s%s%s", command, ran.out, ran.err,
				  lab_shell(lab, "root", "squeue -al | head -n 20; sinfo -R").out);
		}
		/* A long wait would otherwise take a good part of a core. */
		usleep((useconds_t)min64(100 + waited_ms / 10, 900) * 1000);
	}
}

void lab_await_no_jobs(const char *lab, const char *options)
{
	lab_await(lab, "jobs=$(squeue -ah %s) && ! grep -v '^CLUSTER: \\|^$' <<<\"$jobs\"",
		  options);
}

/*
 * 22.05 reports new jobs every five seconds (_set_db_inx_thread). Until then, one that has ended is
 * a row called "allocation", with no user.
 */
void lab_await_record(const char *lab, const char *id)
{
	lab_await(lab,
		  "rows=$(sacct -nP -j %s -o JobName,End) && [[ $rows ]] && "
		  "! grep '^allocation|\\||Unknown$' <<<\"$rows\"",
		  id);
}

/* With a new date, the file would give berth a new cache. */
void lab_set_timeout(const char *lab, int seconds)
{
	lab_await(lab,
		  "date=$(stat -c %%y $SLURM_CONF) && "
		  "sed -i 's/^MessageTimeout=.*/MessageTimeout=%d/' $SLURM_CONF && touch -d "
		  "\"$date\" $SLURM_CONF",
		  seconds ? seconds : MESSAGE_TIMEOUT_S);
}

void lab_empty(const char *lab)
{
	lab_await(lab,
		  "jobs=$(squeue -ah -o %%F) && "
		  "{ [[ -z $jobs ]] || { scancel --quiet $(sort -u <<<\"$jobs\"); false; }; }");
	test_shell("rm -rf %s/home/*/.cache", lab);
}

void *lab_side_by_side(size_t count, size_t at_once, size_t size,
		       void (*work)(size_t index, void *results), size_t *failed)
{
	char *results =
		mmap(NULL, count * size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	size_t started = 0;

	assert_true(results != MAP_FAILED);
	*failed = 0;
	fflush(NULL);
	for (size_t ended = 0; ended < count; ended++) {
		int status;

		for (; started < count && started - ended < at_once; started++) {
			if (fork() == 0) {
				/* Or a failure would jump to this child's copy of the runner. */
				setenv("CMOCKA_TEST_ABORT", "1", 1);
				signal(SIGSEGV, SIG_DFL);
				work(started, results + started * size);
				fflush(NULL);
				_exit(EXIT_SUCCESS);
			}
		}
		*failed += wait(&status) < 0 || status != 0;
	}
	if (*failed) {
		printf("%zu of %zu labs did not get to their end\n", *failed, count);
	}
	return results;
}
