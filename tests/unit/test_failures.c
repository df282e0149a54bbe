/* Why a job failed. The logs are made up, in the words of the real programs. */
#include "base/text.h"
#include "jobs/failure.h"
#include "tests/support/test.h"

#include <string.h>

#define TRACEBACK \
	"Traceback (most recent call last):\n" \
	"  File \"/w/train.py\", line 9, in <module>\n" \
	"    main()\n" \
	"  File \"/w/train.py\", line 4, in main\n" \
	"    step()\n"
#define SCRIPT "/var/spool/slurmd/job00007/slurm_script: "
#define EPOCHS "e1\ne2\ne3\ne4\ne5\ne6\ne7\ne8\ne9\ne10\ne11\ne12\ne13\n"

static struct failure explain(enum job_end end, int64_t status, const char *log)
{
	struct job job = job_unknown();
	struct job_detail detail = job_detail_unknown();

	detail.end = end;
	detail.exit_code = end == END_EXIT_CODE ? status : 0;
	detail.signal = end == END_SIGNAL ? status : 0;
	job.state = JOB_FAILED;
	job.mem_bytes = 4 * GIB;
	job.wall_s = limit_of(HOUR_S, NULL);
	job.detail = &detail;
	return failure_explain(&job, log_split(log, strlen(log), 0, &test_arena), &test_arena);
}

static const char *quoted(struct failure failure)
{
	return words_join(&test_arena, failure.lines, "\n");
}

static void a_log_names_the_cause(void **state)
{
	static const struct {
		int exit_code;
		const char *log, *cause, *summary;
	} cases[] = {
		{127, SCRIPT "line 10: conda: command not found\n", "command-not-found",
		 "A command was not found: conda."},
		{127, SCRIPT "4: trian: not found\n", "command-not-found",
		 "A command was not found: trian."},
		{127, "script:3: command not found: julia\n", "command-not-found",
		 "A command was not found: julia."},
		{127, SCRIPT "line 3: ./a.out: No such file or directory\n", "command-not-found",
		 "A command was not found: ./a.out."},
		{127, "", "command-not-found", "A command was not found."},
		{127, TRACEBACK "KeyError: 1\n", "command-not-found", "A command was not found."},
		{127,
		 "./a: error while loading shared libraries: libmpi.so.40: cannot open shared "
		 "object "
		 "file: No such file or directory\n",
		 "missing-library", "A shared library was not found: libmpi.so.40."},
		{126, SCRIPT "line 3: ./run: Permission denied\n", "cannot-execute",
		 "A command could not be run."},
		{1, TRACEBACK "ValueError: bad shape (3, 4)\n", "python-exception",
		 "Python stopped with an error: ValueError: bad shape (3, 4)."},
		{1, TRACEBACK "AssertionError\nsrun: error: cn1: task 0: Exited with exit code 1\n",
		 "python-exception", "Python stopped with an error: AssertionError."},
		{1,
		 TRACEBACK "KeyError: 'a'\n\nDuring handling of the above exception, another "
			   "exception occurred:\n\n" TRACEBACK "TypeError: b\n",
		 "python-exception", "Python stopped with an error: TypeError: b."},
		{1,
		 TRACEBACK "ValueError: a\nException ignored in: <function f>\n" TRACEBACK
			   "OSError: b\n",
		 "python-exception", "Python stopped with an error: ValueError: a."},
		{1, TRACEBACK "ModuleNotFoundError: No module named 'torch'\n",
		 "missing-python-module", "Python did not find a module: 'torch'."},
		{1,
		 TRACEBACK "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2 GiB\n",
		 "gpu-out-of-memory", "It ran out of GPU memory."},
		{1, TRACEBACK "OSError: [Errno 122] Disk quota exceeded: 'a.pt'\n", "disk-quota",
		 "A disk quota is full."},
		{1, "cp: error writing 'b': Disk quota exceeded\r\n", "disk-quota",
		 "A disk quota is full."},
		{1, "tar: a: Cannot write: No space left on device\n", "disk-full",
		 "A disk is full."},
		{1, TRACEBACK "MemoryError\n", "out-of-memory", "It ran out of memory."},
		{137,
		 SCRIPT
		 "line 5: 77 Killed python a.py\nslurmstepd: error: Detected 1 oom_kill event "
		 "in StepId=7.batch. Some of the step tasks have been OOM Killed.\n",
		 "out-of-memory", "It ran out of memory."},
		{137, "", "killed", "It was killed (SIGKILL)."},
		{139, "", "crash", "The program crashed with a segmentation fault."},
		{2, "python: can't open file '/w/trian.py': [Errno 2] No such file or directory\n",
		 "missing-file", "A file or directory was not found: '/w/trian.py'."},
		{3, "step 1\nbad input\n", NULL, "Its script ended with an error: exit code 3."},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct failure failure = explain(END_EXIT_CODE, cases[i].exit_code, cases[i].log);

		assert_string_equal(failure.summary, cases[i].summary);
		assert_string_equal(text_or(failure.cause, "none"),
				    text_or(cases[i].cause, "none"));
		assert_int_equal(failure.lines.count > 0, *cases[i].log != '\0');
	}
}

static void a_launcher_does_not_hide_its_workers_error(void **state)
{
	struct failure failure = explain(
		END_EXIT_CODE, 1,
		"[rank1]: Traceback (most recent call last):\n"
		"[rank1]:   File \"/w/t.py\", line 7, in <module>\n"
		"Rank 0 is ready\n"
		"[rank1]:     x = y[9]\n"
		"[rank1]:   File \"/env/lib/python3.12/site-packages/y.py\", line 2, in at\n"
		"[rank1]: IndexError: list index out of range\n" TRACEBACK
		"torch.distributed.elastic.multiprocessing.errors.ChildFailedError: \n" EPOCHS);

	assert_string_equal(quoted(failure), "File \"/w/t.py\", line 7, in <module>\n"
					     "IndexError: list index out of range");
}

static void an_error_that_the_job_outlived_is_not_blamed(void **state)
{
	struct failure failure = explain(
		END_EXIT_CODE, 1, "CUDA out of memory; halving the batch\n" EPOCHS "loss is NaN\n");

	assert_null(failure.cause);
	assert_contains(quoted(failure), "loss is NaN");

	failure =
		explain(END_EXIT_CODE, 2, SCRIPT "line 2: figlet: command not found\nbad input\n");
	assert_null(failure.cause);

	failure = explain(END_OUT_OF_TIME, 0, TRACEBACK "KeyboardInterrupt\n");
	assert_string_equal(failure.summary, "It ran out of time: its limit was 1h.");
	assert_string_equal(explain(END_OUT_OF_MEMORY, 0, "").summary,
			    "It ran out of memory: it had 4G.");
}

static void words_that_only_look_like_a_cause_are_not_blamed(void **state)
{
	static const struct {
		int exit_code;
		const char *log, *cause;
	} cases[] = {
		{1, TRACEBACK "urllib.error.HTTPError: HTTP Error 404: Not Found\n",
		 "python-exception"},
		{8, "2026-01-02 10:00:00 ERROR 404: Not Found.\n", "none"},
		{1, TRACEBACK "sqlite3.OperationalError: near \"x\": syntax error\n",
		 "python-exception"},
		{1,
		 "rm: cannot remove 'old': No such file or directory\n"
		 "Error: object 'x' not found\nExecution halted\n",
		 "none"},
		{1, "  cannot open file 'a.csv': No such file or directory\nExecution halted\n",
		 "missing-file"},
		{1, TRACEBACK "KeyError: 1\ncp: cannot stat 'out': No such file or directory\n",
		 "python-exception"},
		{1, TRACEBACK "KeyError: 1\n" EPOCHS "cat: b: No such file or directory\n",
		 "missing-file"},
		{1, TRACEBACK "FileNotFoundError: [Errno 2] No such file or directory: 'a'\n",
		 "missing-file"},
		{1, TRACEBACK "PermissionError: [Errno 13] Permission denied: '/a'\n",
		 "permission-denied"},
		{1,
		 "10:00:00.1: W dso_loader.cc:64] dlerror: libnvinfer.so.7: cannot open shared "
		 "object file: No such file or directory\n",
		 "none"},
		{1, "a.py:3: UserWarning: the cache is off: Disk quota exceeded\n", "none"},
		{1, "+ grep 'out of memory' train.log\n", "none"},
		{1,
		 TRACEBACK "ImportError: libcudnn.so.8: cannot open shared object file: No such "
			   "file or directory\n",
		 "missing-library"},
		{127, "./a: symbol lookup error: ./a: undefined symbol: ompi_mpi_int\n",
		 "wrong-library"},
		{1, "cudaMalloc failed: out of memory\n", "gpu-out-of-memory"},
		{1, "srun: error: cuda1: task 0: Out Of Memory\n", "out-of-memory"},
		{1,
		 "CUDA out of memory; halving the batch\n" EPOCHS
		 "srun: error: cn1: task 0: Exited with exit code 1\n",
		 "none"},
		{137, TRACEBACK "OSError: retrying\n" SCRIPT "line 5: 77 Killed python a.py\n",
		 "killed"},
		{137,
		 TRACEBACK "KeyError: 1\nsrun: error: cn1: task 0: Exited with exit code 1\n"
			   "srun: error: cn2: task 1: Killed\n",
		 "python-exception"},
		{2,
		 SCRIPT "line 4: syntax error near unexpected token `fi'\n" SCRIPT "line 4: `fi'\n",
		 "syntax-error"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct failure failure = explain(END_EXIT_CODE, cases[i].exit_code, cases[i].log);

		if (!text_equal(text_or(failure.cause, "none"), cases[i].cause)) {
			test_fail("\"%s\" was said of:\n%s", failure.summary, cases[i].log);
		}
	}
}

static void colours_and_progress_bars_hide_nothing(void **state)
{
	struct failure failure = explain(
		END_EXIT_CODE, 1,
		"\r 10%|#  | 1/9\r 20%|## | 2/9 [00:01<00:04]Traceback (most recent call last):\r\n"
		"  File \033[35m\"/w/t.py\"\033[0m, line \033[35m7\033[0m, in f\r\n"
		"\033[1;35mKeyError\033[0m: \033[35m'a'\033[0m\r\n\r 20%|## | 2/9");

	assert_string_equal(quoted(failure), "File \"/w/t.py\", line 7, in f\nKeyError: 'a'");
}

static void a_failed_setup_is_quoted_with_its_result(void **state)
{
	assert_contains(quoted(explain(END_EXIT_CODE, 1,
				       SCRIPT "line 8: conda: command not found\n" TRACEBACK
					      "ModuleNotFoundError: No module named 'torch'\n")),
			"line 8: conda: command not found\nFile");
}

static void a_long_line_is_cut_between_characters(void **state)
{
	struct buf log = {0};

	buf_add(&log, TRACEBACK "ValueError:  ");
	for (int i = 0; i < 5000; i++) {
		buf_add(&log, "é");
	}
	const char *summary = explain(END_EXIT_CODE, 1, buf_finish(&log, &test_arena)).summary;

	assert_in_range(strlen(summary), 300, 400);
	assert_contains(summary, "é...");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_log_names_the_cause),
		cmocka_unit_test(a_launcher_does_not_hide_its_workers_error),
		cmocka_unit_test(an_error_that_the_job_outlived_is_not_blamed),
		cmocka_unit_test(words_that_only_look_like_a_cause_are_not_blamed),
		cmocka_unit_test(colours_and_progress_bars_hide_nothing),
		cmocka_unit_test(a_failed_setup_is_quoted_with_its_result),
		cmocka_unit_test(a_long_line_is_cut_between_characters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
