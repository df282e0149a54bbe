#include "run/linger.h"

#include "base/alloc.h"
#include "run/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int passed_on[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t copy_pid;
static int code_fd = -1, inherited[64];
static size_t inherited_count;

static void pass_on(int number)
{
	kill(copy_pid, number);
}

/* Ends as the copy does, or with the code that it sends to FD. */
static _Noreturn void wait_for_copy(int fd, const sigset_t *mask)
{
	struct sigaction action = {.sa_handler = pass_on, .sa_flags = SA_RESTART};
	unsigned char code;
	int status = 0;

	for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
		sigaction(passed_on[i], &action, NULL);
	}
	sigprocmask(SIG_SETMASK, mask, NULL);
	if (read(fd, &code, 1) == 1) {
		_exit(code);
	}
	while (waitpid(copy_pid, &status, 0) < 0 && errno == EINTR) {
	}
	if (WIFSIGNALED(status)) {
		signal(WTERMSIG(status), SIG_DFL);
		raise(WTERMSIG(status));
	}
	_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

/*
 * A pipe that stayed open, here or in a slow command, would hold up its reader. All of berth's own
 * files are close-on-exec already.
 */
static int note_if_inherited(int fd)
{
	if (inherited_count == COUNT_OF(inherited) || fcntl(fd, F_GETFD) & FD_CLOEXEC) {
		return 0;
	}
	inherited[inherited_count++] = fd;
	return fcntl(fd, F_SETFD, FD_CLOEXEC);
}

bool linger_prepare(void)
{
	pid_t original = getpid();
	sigset_t all, mask;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0) {
		return false;
	}
	signal(SIGCHLD, SIG_DFL); /* if it were ignored, the copy's status would be lost */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &mask);
	copy_pid = fork();
	if (copy_pid > 0) {
		close(ends[1]);
		wait_for_copy(ends[0], &mask);
	}
	sigprocmask(SIG_SETMASK, &mask, NULL);
	close(ends[0]);
	if (copy_pid < 0) {
		close(ends[1]);
		return false;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != original) {
		_exit(1);
	}
	code_fd = ends[1];
	spawn_visit_descriptors(note_if_inherited);
	return true;
}

static void drop_inherited_files(void)
{
	int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);

	for (size_t i = 0; i < inherited_count; i++) {
		close(inherited[i]);
	}
	for (int fd = STDIN_FILENO; null_fd >= 0 && fd <= STDERR_FILENO; fd++) {
		dup2(null_fd, fd);
	}
	if (null_fd > STDERR_FILENO) {
		close(null_fd);
	}
}

void linger_begin(int code)
{
	unsigned char byte = (unsigned char)code;

	fflush(NULL);
	prctl(PR_SET_PDEATHSIG, 0);
	setsid();
	drop_inherited_files();
	if (write(code_fd, &byte, 1) != 1) {
		_exit(code);
	}
	close(code_fd);
}
