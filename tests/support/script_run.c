#include "tests/support/script_run.h"

#include "adapter/condor/submit/submit.h"
#include "base/text.h"
#include "convert/convert.h"

#include <inttypes.h>
#include <string.h>

const char *script_directory(void)
{
	const char *top = test_directory();
	struct ran made =
		test_shell("tools=$PWD/tests/support/job-tools; cd %s && mkdir -p bin work/run1 && "
			   "touch work/image.sif && for name in "
			   "bin/{srun,mpiexec,mpirun,apptainer,show,where} "
			   "work/{,run1/}{show,where}; do ln -s \"$tools\" $name; done",
			   top);

	assert_int_equal(made.status, 0);
	return text("%s/work", top);
}

/* The executable and arguments of a submit file, as a line of bash. */
static const char *condor_command(const struct checker *checker, const char *file)
{
	struct check_input input = {.facts = &checker->facts, .text = file, .length = strlen(file)};
	struct report report = report_new(&test_arena);
	struct submit submit = submit_read(&input, &report);
	const char *line = submit_value(&submit, "executable");
	struct words words;
	struct error err;

	assert_true(submit_split_arguments(submit_value(&submit, "arguments"), &words, &test_arena,
					   &err));
	for (size_t i = 0; i < words.count; i++) {
		line = text("%s %s", line, test_quote(words.items[i]));
	}
	return line;
}

struct ran script_run(const struct checker *checker, const char *script, const char *directory,
		      int index)
{
	const struct adapter *adapter = checker->adapter;
	struct request request = advice_read(checker, script, strlen(script));
	bool is_condor = text_equal(adapter->name, "condor");
	/* PBS counts the CPUs of a whole node, and starts a job in the home directory. */
	bool is_pbs = text_after(adapter->task_variable, "PBS_");
	int64_t cpus =
		max64(request.cpus_per_task, 1) * (is_pbs ? max64(request.tasks_per_node, 1) : 1);

	test_write(text("%s/../script", directory), script);
	return test_shell(
		"cd %s && export PBS_O_WORKDIR=$PWD PBS_NODEFILE=$PWD/../nodes HOME=$PWD/.. "
		"PATH=$PWD/../bin:$PATH SLOTS=%" PRId64 " %s=%" PRId64
		" %s && top=$PWD/.. && %s %s",
		directory, request_processes(&request), adapter->cpus_variable, cpus,
		request.array ? text("%s=%d", adapter->task_variable, index) : "",
		is_pbs ? "cd &&" : "",
		is_condor ? condor_command(checker, script) : "bash \"$top/script\"");
}
