/* What each command of a line is, and what the line as a whole needs. */
#include "compose/command_line.h"

#include "base/text.h"

#include <string.h>

static const char builtins[] = ". : [ alias break cd conda continue declare eval exit export local "
			       "mamba micromamba ml module popd pushd readonly return set shift "
			       "shopt source spack trap type typeset ulimit umask unset wait";
static const char set_up_commands[] = ". conda eval mamba micromamba ml module source spack";
static const char utilities[] =
	"awk cat chmod cp cut date echo false find grep gunzip gzip head ln ls mkdir mv printf rm "
	"rmdir rsync sed seq sleep sort tail tar tee test touch true unzip wc yes zcat";
/* Several copies of these would write the same files at once. */
static const char build_tools[] =
	"c++ cc clang clang++ cmake curl g++ gcc gfortran git icc icx ifort ifx make mpic++ mpicc "
	"mpicxx mpif77 mpif90 mpifort mpiicc mpiifort ninja nvcc pip pip3 scp wget";
static const char launchers[] = "aprun charmrun ibrun jsrun mpiexec mpirun pbsdsh srun";
/* A command may follow these. */
static const char leading_keywords[] = "! { } do done elif else exec fi if then time until while";
/* A launcher would take the input of a loop around "read". */
static const char opaque_keywords[] = "[[ case coproc function read select";
static const char *const task_values[] = {
	"SLURM_PROCID", "SLURM_LOCALID",   "SLURM_NODEID",    "SLURMD_NODENAME",
	"SLURM_STEP",	"SLURM_TASK_PID",  "PMI_RANK",	      "PMI_SIZE",
	"PMIX_RANK",	"OMPI_COMM_WORLD", "MPI_LOCALRANKID", "PALS_",
	"PBS_VNODENUM", "PBS_NODENUM",	   "HOSTNAME",	      "hostname",
};

/* There are mpiexec.hydra and mpirun_rsh too. */
static bool is_launcher(const char *word)
{
	const char *name = basename(word);

	return text_listed(launchers, name) || text_after(name, "mpirun") ||
	       text_after(name, "mpiexec");
}

static enum command_role find_role(struct simple_command *command)
{
	struct words words = command->words;
	const char *program = words.items[0];
	bool is_conda_run = words.count > 1 && text_equal(words.items[1], "run") &&
			    (text_equal(program, "conda") || strstr(program, "mamba"));

	if (text_listed(builtins, program) && !is_conda_run) {
		return COMMAND_BUILTIN;
	}
	if (text_listed(utilities, program) || text_listed(build_tools, program)) {
		return COMMAND_UTILITY;
	}
	for (size_t i = 0; i < words.count; i++) { /* it may come after "timeout 1h" or the like */
		if (is_launcher(words.items[i])) {
			command->launcher = i;
			return COMMAND_LAUNCHER;
		}
	}
	return COMMAND_PROGRAM;
}

static const char *token_text(const struct shell_scan *scan, size_t index, struct arena *arena)
{
	struct shell_span span = scan->tokens[index].span;

	return arena_strndup(arena, scan->text + span.start, span.end - span.start);
}

static void add_command(struct command_line *line, struct simple_command command,
			struct arena *arena)
{
	const char *program = command.words.items[0];
	const char *argument = command.words.count > 1 ? command.words.items[1] : "";

	if (text_equal(program, "for") || text_after(program, "((")) {
		return;
	}
	command.role = find_role(&command);
	line->has_launcher = line->has_launcher || command.role == COMMAND_LAUNCHER;
	line->has_once_step = line->has_once_step || command.role == COMMAND_UTILITY;
	line->is_opaque =
		line->is_opaque || text_listed(opaque_keywords, program) || *program == '-';
	line->sets_up =
		line->sets_up ||
		(command.role == COMMAND_BUILTIN && text_listed(set_up_commands, program)) ||
		(text_equal(program, "cd") && argument[strspn(argument, "'\"")] == '/');
	*ARENA_PUSH(arena, line->commands, line->count) = command;
}

/* Reads the tokens from INDEX up to a pipe or a separator, and gives the index of that. */
static size_t read_command(struct command_line *line, size_t index, size_t pipeline,
			   struct arena *arena)
{
	const struct shell_scan *scan = &line->scan;
	struct simple_command command = {.start = SIZE_MAX, .pipeline = pipeline};
	size_t offset_count = 0;

	for (; index < scan->token_count && scan->tokens[index].kind < SHELL_PIPE; index++) {
		const char *word = token_text(scan, index, arena);
		size_t offset = scan->tokens[index].span.start;

		if (scan->tokens[index].kind == SHELL_REDIRECTION) {
			line->has_once_step =
				line->has_once_step || (strchr(word, '>') && !strstr(word, ">&"));
			index += index + 1 < scan->token_count; /* its target */
			continue;
		}
		if (command.start == SIZE_MAX && text_listed(leading_keywords, word)) {
			continue;
		}
		if (command.start == SIZE_MAX) {
			command.start = offset;
		}
		if (command.words.count || !shell_assignment_length(word)) {
			words_add(&command.words, arena, word);
			*ARENA_PUSH(arena, command.offsets, offset_count) = offset;
		}
	}
	if (command.words.count) {
		add_command(line, command, arena);
	}
	/* A bracket after a word is a function's or an array's. */
	if (command.start != SIZE_MAX && index < scan->token_count &&
	    scan->text[scan->tokens[index].span.start] == '(') {
		line->is_opaque = true;
	}
	return index;
}

static void find_expansions(struct command_line *line)
{
	const struct shell_scan *scan = &line->scan;

	for (size_t at = 0; scan->text[at] && !line->expands; at++) {
		line->expands = (strchr("$`", scan->text[at]) && shell_expands_at(scan, at)) ||
				(strchr("*?", scan->text[at]) && scan->quoting[at] == QUOTING_NONE);
	}
	for (size_t i = 0; line->expands && i < COUNT_OF(task_values); i++) {
		for (const char *at = scan->text; (at = strstr(at, task_values[i])); at++) {
			size_t offset = (size_t)(at - scan->text);
			bool is_expanded = offset && shell_expands_at(scan, offset) &&
					   (strchr("${(`", at[-1]) || strstr(scan->text, "$(("));

			line->varies_by_task = line->varies_by_task || is_expanded;
		}
	}
}

struct command_line command_line_read(const char *text, struct arena *arena)
{
	struct command_line line = {.scan = shell_scan(text, arena)};
	size_t pipeline = 0;
	bool after_pipe = false;

	for (size_t i = 0; i < line.scan.token_count; i++) {
		size_t first = i;

		i = read_command(&line, i, pipeline, arena);
		if (i == line.scan.token_count) {
			break;
		}
		/* A pipe may be followed by a line end. */
		after_pipe = line.scan.tokens[i].kind == SHELL_PIPE || (after_pipe && i == first);
		pipeline += !after_pipe;
		line.has_once_step = line.has_once_step || after_pipe;
		/* Launchers that run side by side would wait for each other's CPUs. */
		line.is_opaque =
			line.is_opaque || text_equal(token_text(&line.scan, i, arena), "&");
	}
	find_expansions(&line);
	return line;
}

bool command_line_names(const struct command_line *line, const char *name)
{
	for (size_t i = 0; i < line->count; i++) {
		for (size_t k = 0; k < line->commands[i].words.count; k++) {
			if (text_equal(basename(line->commands[i].words.items[k]), name)) {
				return true;
			}
		}
	}
	return false;
}
