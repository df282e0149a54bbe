#include "model/request.h"

#include "model/array_indexes.h"

#include <stddef.h>

#define AT(member) offsetof(struct request, member)
#define NO_MEMBER SIZE_MAX
#define COMMON FIELD_COMMON
#define PUBLIC FIELD_PUBLIC
#define ON_DEMAND FIELD_ON_DEMAND
#define BATCH_ONLY FIELD_BATCH_ONLY

/* clang-format off */
const struct field_spec field_specs[] = {
	{FIELD_CSV, "csv", "CSV file", TYPE_TEXT, NO_MEMBER, FIELD_IN_COMMANDS | ON_DEMAND | BATCH_ONLY,
	 "One task per row. The first row names the columns: use {NAME} in the command.",
	 .option = {NULL, 0, "FILE", "one task per row; {NAME} in the command is a column"}},
	{FIELD_COMMAND, "command", "Command", TYPE_TEXT, NO_MEMBER, FIELD_IN_COMMANDS,
	 .help = "The command line to run. {task} is the array index, {cpus} the CPUs per task."},
	{FIELD_GPUS, "gpus", "GPUs", TYPE_COUNT, AT(gpus.count), COMMON | ON_DEMAND,
	 "How many GPUs in total, or 2/node for 2 per node. Most programs use one.",
	 .option = {NULL, 'G', "[TYPE:]N", "in total, as for sbatch"}},
	{FIELD_GPU_TYPE, "gpu-type", "GPU type", TYPE_NAME, AT(gpus.type), COMMON | ON_DEMAND | PUBLIC,
	 "The GPU model. If empty, berth picks a cheap one that is available.", "GPU type",
	 .option = {NULL, 0, "TYPE", "as 'berth nodes' names it"}},
	{FIELD_GPU_CAPABILITY, "gpu-capability", "Compute", TYPE_WORD, AT(gpu_needs.capability),
	 ON_DEMAND | PUBLIC, .noun = "GPU capability",
	 .option = {NULL, 0, "N", "minimum compute capability, such as 8.0 (HTCondor)"}},
	{FIELD_GPU_MEMORY, "gpu-memory", "GPU RAM", TYPE_SIZE, AT(gpu_needs.mem_bytes), ON_DEMAND,
	 .noun = "GPU memory",
	 .option = {NULL, 0, "SIZE", "minimum memory per GPU (HTCondor)"}},
	{FIELD_GPU_CUDA, "cuda", "CUDA", TYPE_WORD, AT(gpu_needs.cuda), ON_DEMAND | PUBLIC,
	 .noun = "CUDA",
	 .option = {NULL, 0, "RELEASE", "what the GPU driver must support, such as 12.6 (HTCondor)"}},
	{FIELD_NODES, "nodes", "Nodes", TYPE_COUNT, AT(nodes), COMMON | ON_DEMAND,
	 "How many nodes (machines). Only programs such as MPI ones use more than one.",
	 .option = {NULL, 'N', "N", "how many nodes"}},
	{FIELD_TASKS, "tasks", "Tasks", TYPE_COUNT, AT(tasks), COMMON | ON_DEMAND,
	 "How many copies of the program run together (MPI ranks).",
	 .option = {"ntasks", 'n', "N", "how many copies of the program (MPI ranks)"}},
	{FIELD_TASKS_PER_NODE, "tasks-per-node", "Per node", TYPE_COUNT, AT(tasks_per_node),
	 COMMON | ON_DEMAND, "How many tasks run on each node.",
	 .option = {"ntasks-per-node", 0, "N", "how many tasks on each node"}},
	{FIELD_ARRAY, "array", "Array", TYPE_WORD, AT(array), COMMON | ON_DEMAND | BATCH_ONLY | PUBLIC,
	 "One task per index: 1-100, or 1-100%10 for ten at a time.",
	 .option = {NULL, 'a', "RANGE", "such as 1-100, or 1-100%10 for ten at a time"}},
	{FIELD_CPUS, "cores", "CPUs", TYPE_COUNT, AT(cpus_per_task), COMMON,
	 "CPUs per task. Only a program that uses threads gains from more than one.",
	 .option = {"cpus|cpus-per-task", 'c', "N", "CPUs per task"}},
	{FIELD_MEMORY, "memory", "Memory", TYPE_MEMORY, AT(memory.bytes), COMMON,
	 "Memory per node: 8G, 1.5G, 2G/core or all. A job that uses more is killed.",
	 .option = {"mem", 0, "SIZE", "per node, such as 8G, 1.5G, 2G/core or all"}},
	{FIELD_DISK, "disk", "Disk", TYPE_SIZE, AT(disk_bytes), 0,
	 .option = {NULL, 0, "SIZE", "scratch space (HTCondor)"}},
	{FIELD_TIME, "time", "Time", TYPE_TIME, AT(wall_s), COMMON,
	 "The job is stopped after this long: 30m, 2h, 1.5 days. You pay for time used.", "time limit",
	 .option = {NULL, 't', "TIME", "time limit, such as 30m, 2h, '1.5 days' or 12:00:00"}},
	{FIELD_PARTS, "parts", "Parts", TYPE_WORD, NO_MEMBER, FIELD_IN_COMMANDS | ON_DEMAND | BATCH_ONLY,
	 "How many times it may run. The time and the price are for each part.",
	 .option = {NULL, 0, "N", "run up to N times, each from the last checkpoint"}},
	{FIELD_INPUTS, "inputs", "Inputs", TYPE_TEXT, AT(inputs), 0, .noun = "transfer of",
	 .option = {NULL, 0, "FILES", "files to send, separated by commas (HTCondor)"}},
	{FIELD_OUTPUTS, "outputs", "Outputs", TYPE_TEXT, AT(outputs), 0, .noun = "transfer back of",
	 .option = {NULL, 0, "FILES", "files to bring back, separated by commas (HTCondor)"}},
	{FIELD_QUEUE, "queue", "Partition", TYPE_NAME, AT(queue), COMMON | PUBLIC,
	 "A group of nodes with its own limits and prices. If empty, berth picks one.",
	 .option = {"partition", 'p', "QUEUE", "the queue; by default berth picks"}},
	{FIELD_ACCOUNT, "account", "Account", TYPE_NAME, AT(account), COMMON,
	 "Whose budget pays for the job. If empty, berth picks one.",
	 .option = {"project", 'A', "ACCOUNT", "who pays; by default berth picks"}},
	{FIELD_QOS, "qos", "QOS", TYPE_NAME, AT(qos), COMMON | PUBLIC,
	 "Quality of service: sets limits, priority and price. If empty, berth picks.", "QOS",
	 .option = {NULL, 'q', "NAME", "quality of service; by default berth picks (Slurm)"}},
	{FIELD_NAME, "name", "Name", TYPE_WORD, AT(name), COMMON,
	 "The job's name. It is also the name of the script when you save it.",
	 .option = {"job-name", 'J', "NAME", "the job's name"}},
	{FIELD_MODULES, "modules", "Modules", TYPE_TEXT, NO_MEMBER, FIELD_IN_COMMANDS,
	 "Software modules to load first, separated by spaces.",
	 .option = {"module", 0, "NAMES", "modules to load first"}},
	{FIELD_CONDA, "conda", "Conda env", TYPE_NAME, NO_MEMBER, FIELD_IN_COMMANDS,
	 "A conda environment, by name or path. conda itself may need a module first.",
	 .option = {NULL, 0, "ENV", "a conda environment to activate first"}},
	{FIELD_CONTAINER, "container", "Container", TYPE_TEXT, AT(container), FIELD_IN_COMMANDS,
	 "An Apptainer image to run the command in: a .sif file or docker://NAME.",
	 .option = {NULL, 0, "IMAGE", "an Apptainer image to run the command in"}},
	{FIELD_CACHES, "caches", "Caches", TYPE_FLAG, NO_MEMBER, FIELD_IN_COMMANDS,
	 "Keep the downloads of conda, pip, Hugging Face and others on scratch.",
	 .option = {.help = "keep conda, Hugging Face and other caches on scratch"}},
	{FIELD_FEATURES, "features", "Features", TYPE_NAME, AT(features), COMMON | PUBLIC,
	 "Only nodes with these features: a&b for both, a|b for either.",
	 .option = {"constraint|requirements", 'C', "TEXT",
		    "what the nodes must have, in the scheduler's syntax"}},
	{FIELD_WHOLE_NODES, "whole-nodes", "Exclusive", TYPE_FLAG, AT(whole_nodes), COMMON,
	 "Use whole nodes, shared with no other job. You pay for all of each node.", "whole nodes",
	 .option = {"exclusive", 0, "[=user]", "do not share the nodes with other jobs"}},
	{FIELD_REQUEUE, "requeue", "Requeue", TYPE_FLAG, AT(requeue), COMMON | BATCH_ONLY,
	 "Restart the job if its node fails, or after preemption if the site allows it.", "requeueing",
	 .option = {.help = "restart after a node failure or preemption"}},
	{FIELD_DEPENDENCY, "dependency", "After", TYPE_WORD, AT(dependency), PUBLIC,
	 "Wait for another job: afterok:ID if it must succeed, afterany:ID if not.",
	 .option = {NULL, 'd', "CONDITION", "wait for other jobs, such as afterok:12345"}},
	{FIELD_OUTPUT, "log", "Log file", TYPE_TEXT, AT(output), COMMON | BATCH_ONLY,
	 "Where the job's output goes; %x is its name and %j its job ID.", "output",
	 .option = {NULL, 0, "FILE", "where the job's output goes"}},
	{FIELD_OPTIONS, "options", "Options", TYPE_TEXT, NO_MEMBER, FIELD_IN_COMMANDS,
	 .help = "More options, as sbatch spells them: --mail-type=END --begin=18:00."},
	{.offset = NO_MEMBER},
};
/* clang-format on */

const struct field_spec *field_spec(enum field field)
{
	const struct field_spec *spec = field_specs;

	while (spec->key && spec->field != field) {
		spec++;
	}
	return spec;
}

enum storage { AS_TEXT, AS_FLAG, AS_NUMBER };

/* FIELD's member, or NULL if it has none that is stored in that way. */
static void *member_of(const struct request *request, enum field field, enum storage wanted)
{
	const struct field_spec *spec = field_spec(field);
	enum storage storage = spec->type == TYPE_FLAG ? AS_FLAG : AS_NUMBER;

	if (spec->type == TYPE_TEXT || spec->type == TYPE_WORD || spec->type == TYPE_NAME) {
		storage = AS_TEXT;
	}
	return spec->offset != NO_MEMBER && storage == wanted ? (char *)request + spec->offset
							      : NULL;
}

const char *request_text(const struct request *request, enum field field)
{
	const char **text = member_of(request, field, AS_TEXT);

	return text ? *text : NULL;
}

bool request_set_text(struct request *request, enum field field, const char *text)
{
	const char **member = member_of(request, field, AS_TEXT);

	if (member) {
		*member = text;
	}
	return member != NULL;
}

int64_t request_amount(const struct request *request, enum field field)
{
	const int64_t *number = member_of(request, field, AS_NUMBER);
	const bool *flag = member_of(request, field, AS_FLAG);

	if (field == FIELD_ARRAY) {
		return max64(indexes_count(request->array), 0);
	}
	return number ? *number : flag && *flag;
}

void request_set_amount(struct request *request, enum field field, int64_t amount,
			struct arena *arena)
{
	int64_t *number = member_of(request, field, AS_NUMBER);
	bool *flag = member_of(request, field, AS_FLAG);

	if (field == FIELD_MEMORY && (!request->memory.per || !request->memory.bytes)) {
		request->memory.per = MEMORY_PER_NODE;
	} else if (field == FIELD_NODES) {
		request->max_nodes = 0;
	} else if (field == FIELD_ARRAY) {
		request->array = indexes_cut(request->array, amount, INT64_MAX, arena);
	}
	if (number) {
		*number = amount;
	} else if (flag) {
		*flag = amount != 0;
	}
}
