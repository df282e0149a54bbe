#include "compose/body.h"

#include "base/text.h"
#include "compose/software.h"
#include "run/path_probe.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_PROGRAM_BYTES = 16 << 20 };

static bool holds(const char *bytes, size_t length, const char *word)
{
	return memmem(bytes, length, word, strlen(word)) != NULL;
}

/* A program that is linked with MPI names the library, and a Python one its module. */
static bool file_names_mpi(const struct checker *checker, const char *path)
{
	SCOPED(arena_fini) struct arena arena = {0};
	size_t length = 0;
	const char *bytes;

	do {
		bytes = path_probe_read_bytes(path, MAX_PROGRAM_BYTES, &length, &arena);
	} while (!checker->never_waits && path_probe_wait());

	return bytes && (holds(bytes, length, "libmpi") || holds(bytes, length, "mpi4py")) &&
	       !holds(bytes, length, "SLURM_PROCID"); /* which only srun sets for each task */
}

static bool is_python_file(const char *word)
{
	return text_equal(strrchr(word, '.'), ".py");
}

static bool uses_mpi(const struct checker *checker, const struct draft *draft,
		     const struct command_line *line)
{
	if (line->has_launcher || line->varies_by_task || torchrun_is_named(line)) {
		return false;
	}
	if (draft->program == PROGRAM_MPI || command_line_names(line, "mpicc") ||
	    text_contains_nocase(draft_get(draft, FIELD_MODULES), "openmpi")) {
		return true;
	}
	for (size_t i = 0; checker->local_files && i < line->count; i++) {
		const struct simple_command *command = &line->commands[i];

		for (size_t k = 0; command->role == COMMAND_PROGRAM && k < command->words.count;
		     k++) {
			const char *word = command->words.items[k];

			if ((is_python_file(word) || (!k && strchr(word, '/'))) &&
			    file_names_mpi(checker, word)) {
				return true;
			}
		}
	}
	return false;
}

struct launch program_launch(const struct checker *checker, const struct draft *draft,
			     const struct request *request, const struct command_line *line)
{
	struct launch launch =
		checker->adapter->rules->launch(&checker->facts, request, checker->arena);

	if (launch.mpi_prefix && draft->parallel && uses_mpi(checker, draft, line)) {
		return (struct launch){.prefix = launch.mpi_prefix,
				       .prefix_setup = launch.mpi_setup,
				       .cpus = launch.cpus};
	}
	return launch;
}

bool torchrun_is_named(const struct command_line *line)
{
	return command_line_names(line, "torchrun") ||
	       command_line_names(line, "torch.distributed.run");
}

struct command_line torchrun_put_before(const struct command_line *line, struct arena *arena)
{
	struct buf text = {0};

	if (line->has_launcher || torchrun_is_named(line)) {
		return *line;
	}
	buf_add(&text, line->scan.text);
	for (size_t i = line->count; i-- > 0;) {
		const struct simple_command *command = &line->commands[i];
		const char *program = command->words.items[0];

		/* Each worker runs the command as typed, with that Python and its options. */
		if (command->role == COMMAND_PROGRAM) {
			buf_splice(&text, command->offsets[0], 0,
				   is_python_file(program) ? "torchrun " : "torchrun --no_python ");
		}
	}
	return command_line_read(buf_finish(&text, arena), arena);
}

/* torchrun reads each option's default from PET_OPTION. Without these, each node works alone. */
const char *torchrun_setup(const struct checker *checker, const struct request *request,
			   const struct command_line *line, bool has_several_nodes)
{
	const char *text = line->scan.text;
	const struct convert_ops *convert_ops = adapter_by_commands(checker->adapter)->convert_ops;
	struct words counts =
		words_split(checker->arena, convert_ops->variables[VARIABLE_NODE_COUNT].names, " ");
	struct buf lines = {0};

	if (strstr(text, "--rdzv") || strstr(text, "--master") || strstr(text, "--standalone")) {
		return "";
	}
	if (request->gpus.count && !strstr(text, "--nproc")) {
		buf_add(&lines, "export PET_NPROC_PER_NODE=gpu # one worker per GPU\n");
	}
	if (has_several_nodes) {
		buf_add(&lines, "# How torchrun finds the other nodes.\nexport PET_NNODES=");
		if (counts.count) {
			buf_printf(&lines, "$%s", counts.items[0]);
		} else {
			buf_printf(&lines, "%" PRId64, request_fixed_nodes(request));
		}
		buf_add(&lines,
			" PET_RDZV_BACKEND=c10d\n"
			"export PET_RDZV_ENDPOINT=$(hostname):$(shuf -i 20000-29999 -n 1)\n");
	} else {
		buf_add(&lines,
			"export PET_MASTER_PORT=$(shuf -i 20000-29999 -n 1) # as other jobs "
			"may use the default\n");
	}
	return buf_finish(&lines, checker->arena);
}

static bool suggests_conda(const char *text)
{
	return text_contains_nocase(text, "conda") || text_contains_nocase(text, "mamba") ||
	       text_contains_nocase(text, "miniforge");
}

static bool may_have_conda(const struct checker *checker, const struct draft *draft)
{
	struct arena *arena = checker->arena;
	struct words path = words_split(arena, text_variable(checker->environment, "PATH"), ":");
	bool may_have = suggests_conda(draft_get(draft, FIELD_MODULES)) ||
			suggests_conda(buf_text(&draft->setup)) ||
			suggests_conda(words_join(arena, checker->facts.setup, " ")) ||
			text_variable(checker->environment, "CONDA_EXE");

	for (size_t i = 0; i < path.count; i++) {
		may_have |= path_probe_kind(arena_printf(arena, "%s/conda", path.items[i])) !=
			    PATH_MISSING;
	}
	return may_have;
}

const char *conda_module_to_load(const struct checker *checker, const struct draft *draft)
{
	struct words modules;
	bool may_have;

	if (!checker->local_files || !*draft_trimmed(draft, FIELD_CONDA, checker->arena)) {
		return NULL;
	}
	do {
		may_have = may_have_conda(checker, draft);
		modules = software_modules(checker->arena);
	} while (!checker->never_waits && path_probe_wait());
	for (size_t i = 0; !may_have && i < modules.count; i++) {
		if (suggests_conda(modules.items[i])) {
			return modules.items[i];
		}
	}
	return NULL;
}
