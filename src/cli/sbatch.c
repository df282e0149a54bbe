/*
 * The check runs in a child, and this process then becomes sbatch. So the output, the exit status
 * and the signals are sbatch's own, and no failure or delay of berth's can lose a job.
 */
#include "cli/cli.h"

#include "base/file.h"
#include "base/patience.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/review.h"
#include "run/path_probe.h"
#include "submit/drop_in.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* berth(1) promises the first two. The status is one that no crash gives. */
enum { FETCH_PATIENCE_MS = 10000, DEADLINE_S = 30, STATUS_HELD_BACK = 100, EXIT_NOT_FOUND = 127 };

static struct typed_command read_command(const struct facts *facts, struct words argv,
					 struct arena *arena)
{
	struct typed_command command;

	adapter_find("slurm")->rules->read_command(facts, argv, arena, &command);
	return command;
}

/* Its text is NULL unless it can be read here and then again by sbatch, which a pipe cannot. */
static struct checked read_script(const struct typed_command *command, const struct buf *input,
				  struct arena *arena)
{
	struct checked checked = {.path = text_or(command->path, "sbatch")};

	if (command->script) {
		checked.text = command->script;
		checked.length = strlen(command->script);
	} else if (!command->path) {
		checked.text = input->data;
		checked.length = input->length;
	} else if (!text_after(command->path, "/dev/fd/") && !text_after(command->path, "/proc/")) {
		do {
			checked.text = path_probe_read_bytes(command->path, MAX_SCRIPT_BYTES,
							     &checked.length, arena);
		} while (path_probe_wait());
	}
	return checked;
}

/* A job that seems to run costs the controller no dry run: sbatch itself is about to ask. */
static bool holds_back(struct invocation *call, struct checked *checked, const struct outgoing *job)
{
	struct check_result *result = &checked->review.result;
	struct gate gate = {0};

	checked->review = outgoing_review(call->cluster, job, NULL, &call->arena);
	if (!check_result_cannot_run(result)) {
		typed_job_restore_lines(job, checked->text, result, &call->arena);
		return result->fails_at_once;
	}
	if (gate_ask(&gate, call->cluster, result) == GATE_REREADING) {
		fetch_sources(call, WANT_RULES);
	}
	fetch_for_check(call, false);
	checked_check(call, checked);
	return result->fails_at_once || (drop_in_holds_back(result) && !has_stale_facts(call));
}

/* Some workflow engines read both streams as one, and take all of it for the job's id. */
static bool must_be_silent(const struct typed_command *command)
{
	struct stat out, err;

	return command->is_parsable && fstat(STDOUT_FILENO, &out) == 0 &&
	       fstat(STDERR_FILENO, &err) == 0 && S_ISFIFO(out.st_mode) &&
	       out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

static bool check_job(struct invocation *call, struct words argv, const struct buf *input)
{
	struct error err;
	struct outgoing job;

	call->cluster = cluster_open(&(struct cluster_options){.lenient = true}, &err);
	if (!call->cluster || !cluster_is_here(call->cluster)) {
		return false;
	}
	fetch_within(call, WANT_RULES, patience_scale(FETCH_PATIENCE_MS));

	struct facts facts = cluster_facts(call->cluster);
	struct typed_command command = read_command(&facts, argv, &call->arena);
	struct checked checked = read_script(&command, input, &call->arena);

	if (cluster_adapter(call->cluster) != adapter_find("slurm") || !checked.text ||
	    !typed_job_make(call->cluster, &command, checked.text, checked.length, &job,
			    &call->arena, &err)) {
		return false;
	}
	checked_set_typed(&checked, &command, &job);
	if (holds_back(call, &checked, &job) && !text_or(getenv(FORCE_VARIABLE), NULL)) {
		checked_print(call, &checked, stderr);
		return output_failure(true,
				      "not submitted; with " FORCE_VARIABLE "=1 it is sent anyway");
	}
	if (!command.is_quiet && !must_be_silent(&command)) {
		checked_print_findings(&checked, SEVERITY_WARNING, stderr);
	}
	return false;
}

static _Noreturn void check_and_exit(struct words argv, const struct buf *input)
{
	struct invocation call = {.command = &sbatch_command};

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	alarm((unsigned)patience_scale(DEADLINE_S));

	bool is_held_back = check_job(&call, argv, input);

	/* A person's next list should show the job; a workflow's next check may use the cache. */
	if (call.cluster && !is_held_back && isatty(STDERR_FILENO)) {
		cluster_note_action(call.cluster);
	}
	cluster_close(call.cluster);
	fflush(NULL);
	_exit(is_held_back ? STATUS_HELD_BACK : 0);
}

static bool is_held_back(const struct typed_command *command, struct words argv,
			 const struct buf *input)
{
	signal(SIGCHLD, SIG_DFL);

	pid_t child = fork();
	int status = 0;

	if (child == 0) {
		check_and_exit(argv, input);
	}
	while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
	}
	if (WIFSIGNALED(status) && !must_be_silent(command)) {
		output_error("the check did not finish, so the job is sent unchecked");
	}
	return WIFEXITED(status) && WEXITSTATUS(status) == STATUS_HELD_BACK;
}

/* Reads the script on standard input, and leaves the same there for sbatch. */
static bool copy_input(struct buf *input, struct error *err)
{
	int fd = memfd_create("script", MFD_CLOEXEC);

	if (fd < 0) {
		return true; /* it goes unchecked */
	}
	if (!file_read("-", MAX_SCRIPT_BYTES * (size_t)64, input, err)) {
		return false;
	}
	return (file_write_fd(fd, buf_text(input), input->length) && lseek(fd, 0, SEEK_SET) == 0 &&
		dup2(fd, STDIN_FILENO) >= 0) ||
	       error_set(err, "cannot pass the script on to sbatch: %s", strerror(errno));
}

static int submit(struct invocation *call, struct words argv, struct buf *input)
{
	const char *real = drop_in_find_sbatch(&call->arena);
	struct typed_command command = read_command(NULL, argv, &call->arena);
	bool checks = !command.submits_nothing && !drop_in_is_repeat();
	struct error err;

	if (!real && argv.count == 2 && words_contain(argv, "--help")) {
		help_print(call);
		return EXIT_OK;
	}
	if (!real) {
		return output_failure(EXIT_NOT_FOUND, "Slurm's own sbatch is not on the PATH");
	}
	if (checks && !command.doubt && !command.path && !command.script &&
	    !copy_input(input, &err)) {
		return output_failure(EXIT_PROBLEM, "%s", err.text);
	}
	if (checks && is_held_back(&command, argv, input)) {
		return EXIT_PROBLEM;
	}
	drop_in_become(real, words_from(argv, 1), &call->arena, &err);
	return output_failure(EXIT_NOT_FOUND, "%s", err.text);
}

int sbatch_main(int count, char **arguments)
{
	struct invocation call = {.command = &sbatch_command};
	struct words argv = {0};
	SCOPED(buf_fini) struct buf input = {0};

	output_init();
	words_add(&argv, &call.arena, "sbatch");
	words_add_all(&argv, &call.arena, (struct words){(const char **)arguments, (size_t)count});

	int status = submit(&call, argv, &input);

	arena_fini(&call.arena);
	return status;
}

/* It is reached only when berth's own options stand first. */
static enum exit_code run(struct invocation *call)
{
	output_error("'berth sbatch' takes only sbatch's options, and works only on the cluster");
	output_line(stderr, TONE_MUTED, "'berth check -- %s ...' checks a command line anywhere.",
		    call->command->name);
	return EXIT_USAGE;
}

const struct command sbatch_command = {
	.name = "sbatch",
	.operands = "[ARGUMENT]...",
	.summary = "check a job, then run the real sbatch",
	.about = "Takes exactly sbatch's arguments, and none of berth's options. Standard output "
		 "and the exit status are sbatch's; warnings go to standard error. A job that is "
		 "certain not to run, or to fail, is not sent, and the status is 1. " FORCE_VARIABLE
		 "=1 sends it anyway.",
	.examples = "berth sbatch -p gpu train.sh\tas with sbatch\n"
		    "berth sbatch <train.sh\tthe script on standard input",
	.max_operands = SIZE_MAX,
	.run = run,
};
