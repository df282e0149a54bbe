#include "jobs/failure_signs.h"

#include "base/text.h"

#include <string.h>

enum { LONGEST_SUBJECT = 120 };

const struct failure_cause
	cause_not_found = {"command-not-found", "A command was not found",
			   "Check its spelling, or load the module or environment that has it."},
	cause_cannot_execute = {"cannot-execute", "A command could not be run",
				"Make the file executable with chmod +x, and check its #! line."},
	cause_memory = {"out-of-memory", "It ran out of memory",
			"Ask for more memory, or work on less data at a time."},
	cause_crash = {"crash", "The program crashed with a segmentation fault", NULL},
	cause_python = {"python-exception", "Python stopped with an error", NULL};

static const struct failure_cause
	gpu_memory =
		{"gpu-out-of-memory", "It ran out of GPU memory",
		 "Use a smaller batch or model, or a GPU with more memory. The job's own memory "
		 "limit does not change this."},
	no_gpu = {"no-gpu", "The program found no GPU",
		  "Ask for a GPU, and check that the program was built for CUDA."},
	wrong_gpu = {"wrong-gpu", "The program was not built for this GPU or its driver",
		     "Use another CUDA build of the program, or another type of GPU."},
	quota = {"disk-quota", "A disk quota is full",
		 "Delete or move files; 'berth quota' shows which quota it is."},
	disk_full = {"disk-full", "A disk is full",
		     "Free some space or write elsewhere. It may be the node's own /tmp."},
	library = {"missing-library", "A shared library was not found",
		   "Load the modules that the program was built with."},
	symbol = {"wrong-library", "A shared library lacks a symbol that the program needs",
		  "Load the same versions of the modules that the program was built with."},
	python_module = {"missing-python-module", "Python did not find a module",
			 "Activate the environment that has it, or install it there."},
	module = {"missing-module", "A module could not be loaded",
		  "'module avail' lists the modules."},
	conda_setup = {"conda-not-set-up", "conda is not set up in the job's shell",
		       "Put eval \"$(conda shell.bash hook)\" before conda activate."},
	conda_environment = {"missing-environment", "A conda environment was not found",
			     "'conda env list' lists the environments."},
	missing_file = {"missing-file", "A file or directory was not found",
			"Check the path. A relative one starts from the job's work directory."},
	permission = {"permission-denied", "Permission was denied", NULL},
	syntax = {"syntax-error", "A script has a syntax error", NULL},
	step = {"step-refused", "srun could not start a step",
		"Check that srun asks for no more than the job has."};

/* The first that fits a line counts, so the particular come before the general. */
static const struct failure_sign signs[] = {
	{.text = "CUDA out of memory", &gpu_memory},
	{.text = "HIP out of memory", &gpu_memory},
	{.text = "CUDA error: out of memory", &gpu_memory},
	{.text = "CUDA_ERROR_OUT_OF_MEMORY", &gpu_memory},
	{.text = "cudaErrorMemoryAllocation", &gpu_memory},
	{.text = "CUBLAS_STATUS_ALLOC_FAILED", &gpu_memory},
	{.text = "cuda.memory.OutOfMemoryError", &gpu_memory},
	{.text = "cuda.OutOfMemoryError", &gpu_memory},
	{.text = "torch.OutOfMemoryError", &gpu_memory},
	{.text = "RESOURCE_EXHAUSTED: Out of memory", &gpu_memory},
	{.text = "device:GPU:0 by allocator", &gpu_memory},
	{.text = "No CUDA GPUs are available", &no_gpu},
	{.text = "no CUDA-capable device", &no_gpu},
	{.text = "Found no NVIDIA driver", &no_gpu},
	{.text = "no kernel image is available", &wrong_gpu},
	{.text = "CUDA driver version is insufficient", &wrong_gpu},
	{.text = "Disk quota exceeded", &quota},
	{.text = "No space left on device", &disk_full},
	{.text = "oom-kill", &cause_memory},
	{.text = "oom_kill", &cause_memory},
	{.text = "Exceeded job memory limit", &cause_memory},
	{.text = "exceeded memory limit", &cause_memory},
	{.text = "job killed: mem ", &cause_memory},
	{.text = "MemoryError", &cause_memory},
	{.text = "std::bad_alloc", &cause_memory},
	{.text = "cannot allocate memory", &cause_memory},
	{.text = "can't allocate memory", &cause_memory},
	{.text = "cannot allocate vector of size", &cause_memory},
	{.text = "out of memory", &cause_memory, .also = "srun: "}, /* its node may be "cuda1" */
	{.text = "out of memory", &gpu_memory, .also = "cuda"},
	{.text = "out of memory", &gpu_memory, .also = "HIP error"},
	{.text = "out of memory", &cause_memory},
	{.text = "No module named ", &python_module, NAMES_AFTER},
	{.text = "error while loading shared libraries: ", &library, NAMES_AFTER, EXIT_NOT_FOUND},
	{.text = ": cannot open shared object file", &library, NAMES_BEFORE},
	{.text = "symbol lookup error: ", &symbol, NAMES_NOTHING, EXIT_NOT_FOUND},
	{.text = "command not found: ", &cause_not_found, NAMES_AFTER, EXIT_NOT_FOUND},
	{.text = ": command not found", &cause_not_found, NAMES_BEFORE, EXIT_NOT_FOUND},
	{.text = ": not found", &cause_not_found, NAMES_BEFORE, EXIT_NOT_FOUND, .is_weak = true},
	{.text = ": bad interpreter", &cause_cannot_execute, NAMES_NOTHING, EXIT_CANNOT_EXECUTE},
	{.text = ": cannot execute",
	 &cause_cannot_execute,
	 NAMES_BEFORE,
	 EXIT_CANNOT_EXECUTE,
	 .is_weak = true},
	{.text = "Unable to locate a modulefile for ", &module, NAMES_AFTER},
	{.text = "The following module(s) are unknown: ", &module, NAMES_AFTER},
	{.text = "Run 'conda init' before", &conda_setup},
	{.text = "not been properly configured to use 'conda activate'", &conda_setup},
	{.text = "Could not find conda environment: ", &conda_environment, NAMES_AFTER},
	{.text = "Not a conda environment: ", &conda_environment, NAMES_AFTER},
	{.text = "Unable to create step for job", &step},
	{.text = "can't open file ", &missing_file, NAMES_AFTER},
	{.text = "No such file or directory: ",
	 &missing_file,
	 NAMES_AFTER,
	 .also = "FileNotFoundError"},
	{.text = "No such file or directory: ", &missing_file, NAMES_AFTER, .is_weak = true},
	{.text = ": No such file or directory", &missing_file, NAMES_BEFORE, .is_weak = true},
	{.text = "PermissionError: ", &permission},
	{.text = "Permission denied", &permission, .is_weak = true},
	{.text = "syntax error near unexpected token", &syntax},
	{.text = "syntax error: unexpected end of file", &syntax},
	{.text = ": syntax error", &syntax, .is_weak = true},
	{.text = "unexpected EOF while looking for", &syntax},
	{.text = "SyntaxError: ", &syntax},
	{.text = "IndentationError: ", &syntax},
	{.text = "Segmentation fault", &cause_crash},
};

const struct failure_sign *failure_sign_in(const char *line)
{
	for (size_t i = 0; i < COUNT_OF(signs); i++) {
		if (text_contains_nocase(line, signs[i].text) &&
		    (!signs[i].also || text_contains_nocase(line, signs[i].also))) {
			return &signs[i];
		}
	}
	return NULL;
}

const char *failure_sign_subject(const struct failure_sign *sign, const char *line,
				 struct arena *arena)
{
	const char *at = strcasestr(line, sign->text), *start = at;
	size_t length = 0;

	if (sign->names == NAMES_AFTER) {
		start += strlen(sign->text);
		length = strcspn(start, ":;");
	} else if (sign->names == NAMES_BEFORE) {
		while (start > line && start[-1] != ':') {
			start--;
		}
		length = (size_t)(at - start);
	}
	const char *subject = text_trim(arena_strndup(arena, start, length));

	return length <= LONGEST_SUBJECT ? text_or(subject, NULL) : NULL;
}

bool failure_is_echo(const char *line)
{
	static const char *const echoes[] = {
		"ChildFailedError",   "CalledProcessError",	   "ProcessExitedException",
		": Exited with exit", "Primary job  terminated",   "BAD TERMINATION",
		"Error in rule ",     "detected that one or more", "MPI_ABORT was invoked",
		"Execution halted",
	};

	for (size_t i = 0; i < COUNT_OF(echoes); i++) {
		if (strstr(line, echoes[i])) {
			return true;
		}
	}
	return false;
}

/* TensorFlow marks its warnings with a W alone. */
bool failure_is_aside(const char *line)
{
	return text_contains_nocase(line, "warning") || strstr(line, ": W ") ||
	       (*line == '+' && line[strspn(line, "+")] == ' ');
}
