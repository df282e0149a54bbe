/* What a command really starts, and whether that uses the job's nodes, GPUs and array index. */
#include "base/text.h"
#include "check/body/walk.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_WRAPPERS = 8 };

#define SCRIPTS ".py .sh .bash .R .r .jl .pl .m .rb .js .slurm .sbatch"
#define IMAGES ".sif .simg .img .sqsh"
#define CONTAINER_FLAGS "--nv --rocm --cleanenv --contain --containall --no-home --fakeroot"
#define SHELL_BUILTINS "break continue kill disown bg fg dirs caller compgen complete help history"
/* Signs, in a script or in one that it runs, that it reaches other nodes or tells tasks apart. */
#define LAUNCH_SIGNS \
	"srun mpirun mpiexec mpprun aprun ibrun jsrun orterun prterun charmrun " \
	"ssh pdsh pbsdsh NODELIST NODEFILE hostfile machinefile dask parsl ray. Spawn Cluster " \
	"launcher"
#define INDEX_SIGNS "ARRAY TASK_ID JOB_ID JOBID RANDOM flock mktemp"
/* These do either by themselves, or run code that berth cannot find. */
#define SELF_DIRECTED \
	"wandb matlab R nextflow snakemake parallel make hq disBatch ray spark-submit " \
	"orca g09 g16 fluent abaqus comsol starccm+ cfx5solve molpro qchem sbatch qsub deepspeed"

/* A program that starts the one that follows its options. */
static const struct wrapper {
	const char *names, *flags, *with_value, *with_two;
	size_t operands;
} wrappers[] = {
	{"time", "-p -v --verbose", "-f -o", "", 0},
	{"exec nohup", "", "", "", 0},
	{"nice", "", "-n", "", 0},
	{"stdbuf", "-oL -eL -o0 -e0 -i0", "", "", 0},
	{"timeout", "--preserve-status --foreground", "-s -k", "", 1},
	{"mpirun mpiexec", "--oversubscribe --report-bindings --use-hwthread-cpus -v",
	 "-n -np --np -N -ppn -npernode --map-by -map-by --bind-to -bind-to -hostfile --hostfile "
	 "-machinefile --machinefile",
	 "-mca --mca", 0},
};

/* The options of an interpreter after which the next word is still its script. */
static const struct {
	const char *names, *flags;
} interpreters[] = {
	{"python pypy", "-u -B -O -OO -s -E -I"},
	{"bash sh zsh", "-e -x -u -eu -ex"},
	{"Rscript", "--vanilla --no-save --no-restore --verbose"},
	{"julia perl ruby", ""},
};

/* Those that start a worker for each GPU, and their options that say how many. */
static const struct {
	const char *option;
	bool is_total;
} worker_options[] = {
	{"--nproc_per_node", false}, {"--nproc-per-node", false}, {"--num_gpus", false},
	{"--num_processes", true},   {"--num-processes", true},
};

static const char *program_name(struct words words)
{
	const char *program = words.count ? words.items[0] : NULL;
	const char *slash = program ? strrchr(program, '/') : NULL;

	return slash && (*program == '/' || strstr(program, "bin/")) ? slash + 1
								     : text_or(program, "");
}

/* The index of the program that WRAPPER starts; 0 if that is unknown. */
static size_t wrapped_program(const struct wrapper *wrapper, struct words words)
{
	size_t at = 1;

	while (at < words.count && words.items[at] && *words.items[at] == '-') {
		const char *option = words.items[at];

		if (text_listed(wrapper->flags, option)) {
			at += 1;
		} else if (text_listed(wrapper->with_value, option)) {
			at += 2;
		} else if (text_listed(wrapper->with_two, option)) {
			at += 3;
		} else {
			return 0;
		}
	}
	return at + wrapper->operands;
}

static size_t check_step(struct walk *walk, const struct run_command *command, struct words words)
{
	struct job_step step = walk->job->read_step(walk->job, words, walk->arena);

	if (step.excess && command->is_checked) {
		struct finding *finding =
			body_report(walk, RULE_STEP_TOO_LARGE, command->written->line,
				    step.is_certain && command->ends_job, "%s", step.excess);

		finding->fix = step.fix;
		finding->field = FIELD_COMMAND;
	}
	return step.is_malformed ? 0 : step.program;
}

/* The words of the program that COMMAND comes down to; none if that is unknown. */
static struct words unwrap(struct walk *walk, const struct run_command *command)
{
	struct words words = command->words;

	for (size_t depth = 0; depth < MAX_WRAPPERS; depth++) {
		const char *name = program_name(words);
		size_t next = SIZE_MAX;

		if (walk->job->read_step && text_equal(name, walk->job->launcher)) {
			next = check_step(walk, command, words);
		}
		for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
			if (text_listed(wrappers[i].names, name)) {
				bool is_there = !text_after(name, "mpi") ||
						check_program(walk, command, words.items[0]);

				next = is_there ? wrapped_program(&wrappers[i], words) : 0;
			}
		}
		if (next == SIZE_MAX) {
			return words;
		}
		words = next ? words_from(words, next) : (struct words){0};
	}
	return (struct words){0};
}

/* The first operand of WORDS, if it has one of SUFFIXES. Most options may have a value. */
static const char *first_with_suffix(struct words words, const char *suffixes)
{
	for (size_t i = 1; i < words.count; i++) {
		const char *word = words.items[i], *before = text_or(words.items[i - 1], "");
		bool may_be_value = *before == '-' && !strchr(before, '=') &&
				    !text_listed(CONTAINER_FLAGS, before);

		if (has_suffix(word, suffixes) && !strpbrk(word, ":=")) {
			return word;
		}
		/* After these, such a word is something else. */
		if (text_listed("-m --module --no-python --no_python --overlay -o", word) ||
		    (!may_be_value && !text_after(text_or(word, ""), "-"))) {
			return NULL;
		}
	}
	return NULL;
}

static const char *script_of(const struct walk *walk, struct words words)
{
	const char *name = program_name(words);
	const char *family = without_version(name, walk->arena);
	size_t at = 1;

	if (text_listed("torchrun deepspeed accelerate", name)) {
		return first_with_suffix(words_from(words, text_equal(name, "accelerate")), ".py");
	}
	for (size_t i = 0; i < COUNT_OF(interpreters); i++) {
		if (!text_listed(interpreters[i].names, family)) {
			continue;
		}
		while (at < words.count && text_listed(interpreters[i].flags, words.items[at])) {
			at++;
		}
		if (at + 1 < words.count && text_equal(words.items[at], "-m") &&
		    text_after(text_or(words.items[at + 1], ""), "torch.distributed.")) {
			return first_with_suffix(words_from(words, at + 1), ".py");
		}
		const char *script = at < words.count ? text_or(words.items[at], "-") : "-";

		return strchr("-+", *script) ? NULL : script;
	}
	return NULL;
}

static void check_operands(struct walk *walk, const struct run_command *command, struct words words)
{
	const char *name = program_name(words), *script = script_of(walk, words);
	struct run_command doubtful = *command;

	/* bash also looks for its script on the PATH. */
	if (script && text_listed("bash sh zsh", name) && !strchr(script, '/')) {
		doubtful.ends_job &= text_equal(walk_find_program(walk, script), "");
		script = text_or(walk_find_program(walk, script), NULL) ? NULL : script;
	}
	check_file(walk, &doubtful, script, USE_SCRIPT);
	if (text_listed("apptainer singularity", name) && words.count > 2 &&
	    text_listed("exec run shell", words.items[1])) {
		check_file(walk, command, first_with_suffix(words_from(words, 1), IMAGES),
			   USE_IMAGE);
	}
}

/* The number that WORDS give OPTION; UNKNOWN if they give none. */
static int64_t option_number(struct words words, const char *option)
{
	for (size_t i = 0; i < words.count; i++) {
		const char *rest = text_after(text_or(words.items[i], ""), option);

		if (rest && (*rest == '=' || (!*rest && i + 1 < words.count))) {
			return amount_parse(*rest ? rest + 1 : words.items[i + 1]);
		}
		if (has_suffix(words.items[i], ".py")) {
			break; /* the rest are the script's own */
		}
	}
	return UNKNOWN;
}

static void check_workers(struct walk *walk, const struct run_command *command)
{
	const struct body_job *job = walk->job;
	const struct shell_command *written = command->written;
	const char *text = words_join(walk->arena, written->words, " ");

	if (!job->gpus_per_node || !command->is_checked ||
	    !mentions(text, "torchrun torch.distributed deepspeed accelerate")) {
		return;
	}
	for (size_t i = 0; i < COUNT_OF(worker_options); i++) {
		int64_t workers = option_number(command->words, worker_options[i].option);
		bool is_total = worker_options[i].is_total;
		int64_t gpus = amount_multiply(job->gpus_per_node, is_total ? job->nodes : 1);
		/* Other commands or tasks may have the rest. */
		bool has_them_all = job->nodes && written->after != JOIN_BACKGROUND &&
				    !written->nesting && job->request->tasks_per_node <= 1 &&
				    job->request->tasks <= job->nodes &&
				    !strstr(walk->code, "VISIBLE_DEVICES");

		if (workers <= 0 || gpus <= 0 || (workers > gpus && job->may_have_more_gpus) ||
		    workers == gpus || (workers < gpus && !has_them_all)) {
			continue;
		}
		struct finding *finding = body_report(
			walk, RULE_GPU_WORKERS, written->line, false,
			"%s starts %s%s, and the job has %s%s. %s", worker_options[i].option,
			format_counted(workers, "worker").text, is_total ? "" : " on each node",
			format_counted(gpus, "GPU").text, is_total ? "" : " on each",
			workers > gpus ? "A worker with no GPU of its own usually fails."
				       : "The rest are charged, and may stay idle.");

		finding->field = FIELD_GPUS;
		report_advise(walk->report, finding, "Write %s=%" PRId64 ", or ask for %s.",
			      worker_options[i].option, gpus, format_counted(workers, "GPU").text);
	}
}

/* The index or the launcher may be in a script that the command runs. */
static void look_inside(struct walk *walk, const char *path, bool may_be_binary)
{
	const char *whole = walk_path(walk, path), *text = walk_read(walk, whole);

	if (text) {
		walk->hides_index |= mentions(text, INDEX_SIGNS " SLURM_ PBS_ optuna wandb");
		walk->hides_launcher |= mentions(text, LAUNCH_SIGNS);
	} else if (!may_be_binary || walk_rights(walk, whole).kind != PATH_FILE) {
		walk->hides_index = walk->hides_launcher = true;
	}
}

static bool asks_about_use(const struct body_job *job)
{
	return job->nodes > 1 || job->index_variable;
}

static void note_work(struct walk *walk, const struct run_command *command, struct words words)
{
	const char *name = program_name(words), *script = script_of(walk, words);

	walk->work_line = walk->work_line ? walk->work_line : command->written->line;
	if (!asks_about_use(walk->job)) {
		return;
	}
	if (!*name || text_listed(SELF_DIRECTED, name) || words_contain(words, "-m")) {
		walk->hides_index = walk->hides_launcher = true;
	} else if (script) {
		look_inside(walk, script, false);
	} else if (strchr(words.items[0], '/')) {
		look_inside(walk, words.items[0], !has_suffix(words.items[0], SCRIPTS));
	} else if (walk->path_has_changed && !text_contains_nocase(name, "mpi")) {
		walk->hides_launcher = true; /* a site's own wrapper often starts the tasks */
	}
	for (size_t i = 1; i < words.count; i++) {
		if (has_suffix(words.items[i], SCRIPTS)) {
			look_inside(walk, words.items[i], false);
		} else if (!words.items[i] && !script) {
			walk->hides_index = walk->hides_launcher = true;
		}
	}
}

void follow_program(struct walk *walk, const struct run_command *command)
{
	if (text_listed(SHELL_BUILTINS, command->name) ||
	    (text_listed("exec env", command->name) && command->words.count == 1)) {
		return;
	}
	struct run_command own = *command;

	for (size_t i = 0; i < command->written->assignments.count; i++) {
		walk->path_has_changed |=
			text_after(command->written->assignments.items[i], "PATH=") != NULL;
	}
	own.ends_job |= command->is_checked && text_equal(command->name, "exec") &&
			!command->written->nesting && !walk->may_have_exited &&
			command->written->after == JOIN_SEQUENCE;

	struct words words = unwrap(walk, &own);
	const char *name = program_name(words);

	if (words.count && !text_listed(IDLE, name)) {
		check_program(walk, &own, words.items[0]);
		check_operands(walk, &own, words);
	}
	check_workers(walk, command);
	if (text_listed(IDLE, name) ||
	    (words.count == 2 && text_listed("--version -V", words.items[1]))) {
		return;
	}
	note_work(walk, command, words);
	walk->may_have_made_files |= !text_equal(name, "hostname");
	/* It may be a function that a module or a profile has defined. */
	if (!*command->name || is_exported_function(walk, name) ||
	    text_listed("command spack workon pyenv use", name)) {
		walk_forget(walk);
	}
}

void check_use_of_job(struct walk *walk)
{
	const struct body_job *job = walk->job;
	const struct request *request = job->request;
	struct finding *finding;

	if (job->nodes > 1 && walk->work_line && !walk->hides_launcher &&
	    !mentions(walk->code, LAUNCH_SIGNS)) {
		finding =
			body_report(walk, RULE_SEVERAL_NODES, request->lines[FIELD_NODES], false,
				    "The job has %s, but its commands run only on the first: none "
				    "has a launcher. The others stay idle and are still charged.",
				    format_counted(job->nodes, "node").text);
		finding->field = FIELD_NODES;
		report_advise(
			walk->report, finding,
			"Put %s before a program that works across nodes, or ask for one node.",
			job->launcher);
	}
	/* One task at a time is the usual way to chain the parts of a long run. */
	if (job->index_variable && request_amount(request, FIELD_ARRAY) > 1 &&
	    !text_equal(strchr(request->array, '%'), "%1") &&
	    (walk->work_line || walk->has_output) && !walk->hides_index &&
	    !mentions(walk->code, INDEX_SIGNS)) {
		finding = body_report(
			walk, RULE_UNUSED_INDEX, request->lines[FIELD_ARRAY], false,
			"No command uses the array index, so all %s do the same work.",
			format_counted(request_amount(request, FIELD_ARRAY), "task").text);
		finding->field = FIELD_ARRAY;
		report_advise(walk->report, finding, "Use $%s to choose each task's input.",
			      job->index_variable);
	}
}
