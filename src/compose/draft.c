#include "compose/draft.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_COUNT = 1000000 };

const struct form_field_spec box_specs[BOX_COUNT] = {
	[BOX_COMMAND] =
		{"command", "Command", BOX_IS_TEXT, FIELD_NONE,
		 "What to run, as at a prompt. {task} is the array index, {cpus} the cores."},
	[BOX_GPUS] =
		{"gpus", "GPUs", BOX_IS_COUNT, FIELD_GPUS,
		 "How many GPUs in total, or 2/node for 2 on each node. Most programs use one."},
	[BOX_GPU_TYPE] =
		{"gpu-type", "GPU type", BOX_IS_NAME, FIELD_GPUS,
		 "Which model of GPU. Left empty, berth picks one that is cheap and free."},
	[BOX_GPU_CAPABILITY] = {"gpu-capability", "Compute", BOX_IS_AMOUNT, FIELD_GPU_CAPABILITY,
				NULL},
	[BOX_GPU_MEMORY] = {"gpu-memory", "GPU RAM", BOX_IS_AMOUNT, FIELD_GPU_MEMORY, NULL},
	[BOX_GPU_CUDA] = {"cuda", "CUDA", BOX_IS_AMOUNT, FIELD_GPU_CUDA, NULL},
	[BOX_DISK] = {"disk", "Disk", BOX_IS_AMOUNT, FIELD_DISK, NULL},
	[BOX_INPUTS] = {"inputs", "Inputs", BOX_IS_TEXT, FIELD_INPUTS, NULL},
	[BOX_NODES] = {"nodes", "Nodes", BOX_IS_COUNT, FIELD_NODES,
		       "How many machines. Only MPI and the like can use more than one."},
	[BOX_TASKS] = {"tasks", "Tasks", BOX_IS_COUNT, FIELD_TASKS,
		       "How many copies of the program run together (MPI ranks)."},
	[BOX_TASKS_PER_NODE] = {"tasks-per-node", "Per node", BOX_IS_COUNT, FIELD_TASKS_PER_NODE,
				"How many of the tasks go on each machine."},
	[BOX_ARRAY] = {"array", "Array", BOX_IS_AMOUNT, FIELD_ARRAY,
		       "One job for each number: 1-100, or 1-100%10 for ten at a time."},
	[BOX_CORES] = {"cores", "Cores", BOX_IS_COUNT, FIELD_CPUS,
		       "CPU cores for each task. More help only a program that uses threads."},
	[BOX_MEMORY] =
		{"memory", "Memory", BOX_IS_AMOUNT, FIELD_MEMORY,
		 "For each node: 8G, 1.5G, 2G/core or all. A job that needs more is killed."},
	[BOX_TIME] =
		{"time", "Time", BOX_IS_AMOUNT, FIELD_TIME,
		 "The job is stopped after this long: 30m, 2h, 1.5 days. You pay for time used."},
	[BOX_QUEUE] =
		{"queue", "Queue", BOX_IS_NAME, FIELD_QUEUE,
		 "A group of machines with its own limits and prices. Left empty, berth picks."},
	[BOX_ACCOUNT] = {"account", "Account", BOX_IS_NAME, FIELD_ACCOUNT,
			 "Whose budget pays for the job. Left empty, berth picks."},
	[BOX_QOS] =
		{"qos", "QOS", BOX_IS_NAME, FIELD_QOS,
		 "A class of service, which sets limits, priority and price. Empty: berth picks."},
	[BOX_NAME] = {"name", "Name", BOX_IS_AMOUNT, FIELD_NAME,
		      "What the job is called in the queue, and its script when saved."},
	[BOX_MODULES] = {"modules", "Modules", BOX_IS_TEXT, FIELD_NONE,
			 "The site's software to load first, with blanks between names."},
	[BOX_CONDA] = {"conda", "Conda env", BOX_IS_NAME, FIELD_NONE,
		       "A conda environment to activate first, by name or path."},
	[BOX_CONTAINER] =
		{"container", "Container", BOX_IS_TEXT, FIELD_NONE,
		 "An Apptainer image to run the command in: a .sif file or docker://NAME."},
	[BOX_CACHES] = {"caches", "Caches", BOX_IS_YES_NO, FIELD_NONE,
			"Keep what conda, pip, Hugging Face and the like download on scratch."},
	[BOX_FEATURES] = {"features", "Features", BOX_IS_NAME, FIELD_FEATURES,
			  "Only machines with these tags, such as a processor: a&b for both, a|b "
			  "for either."},
	[BOX_WHOLE_NODES] =
		{"whole-nodes", "Exclusive", BOX_IS_YES_NO, FIELD_WHOLE_NODES,
		 "Share the machines with no other job, and pay for all that they have."},
	[BOX_REQUEUE] =
		{"requeue", "Requeue", BOX_IS_YES_NO, FIELD_REQUEUE,
		 "Start the job again if its node fails, or if preemption requeues jobs here."},
	[BOX_LOG] = {"log", "Log file", BOX_IS_TEXT, FIELD_OUTPUT,
		     "Where the job's output goes; %x is its name and %j its number."},
};

static const char *const memory_suffixes[] = {[MEMORY_UNSET] = "",
					      [MEMORY_PER_NODE] = "",
					      [MEMORY_PER_CPU] = "/core",
					      [MEMORY_PER_GPU] = "/gpu"};

static const char *const gpus_units[] = {[GPUS_PER_NODE] = "/node",
					 [GPUS_PER_JOB] = "",
					 [GPUS_PER_TASK] = "/task",
					 [GPUS_PER_SOCKET] = "/socket"};

static void for_each_text(struct draft *to, const struct draft *from,
			  void (*visit)(struct buf *to, const struct buf *from))
{
	visit(&to->title, &from->title);
	visit(&to->about, &from->about);
	visit(&to->setup, &from->setup);
	visit(&to->guessed_memory, &from->guessed_memory);
	visit(&to->script, &from->script);
	visit(&to->path, &from->path);
	visit(&to->directory, &from->directory);
	for (enum form_field box = 0; box < BOX_COUNT; box++) {
		visit(&to->boxes[box], &from->boxes[box]);
	}
}

static void free_text(struct buf *text, const struct buf *unused)
{
	(void)unused;
	buf_fini(text);
}

static void copy_text(struct buf *to, const struct buf *from)
{
	*to = (struct buf){0};
	buf_add(to, buf_text(from));
}

void draft_fini(struct draft *draft)
{
	for_each_text(draft, draft, free_text);
	*draft = (struct draft){0};
}

void draft_copy(struct draft *to, const struct draft *from)
{
	draft_fini(to);
	*to = *from;
	for_each_text(to, from, copy_text);
}

void draft_set(struct draft *draft, enum form_field box, const char *text)
{
	buf_clear(&draft->boxes[box]);
	buf_add(&draft->boxes[box], text_or(text, ""));
	draft->shown |= draft->boxes[box].length ? 1U << box : 0;
	if (box == BOX_MEMORY) {
		buf_clear(&draft->guessed_memory);
	}
}

bool draft_owns_memory(const struct draft *draft)
{
	return draft->guessed_memory.length &&
	       text_equal(draft->guessed_memory.data, draft_get(draft, BOX_MEMORY));
}

const char *draft_get(const struct draft *draft, enum form_field box)
{
	return buf_text(&draft->boxes[box]);
}

const char *draft_trimmed(const struct draft *draft, enum form_field box, struct arena *arena)
{
	return text_trim(arena_strdup(arena, draft_get(draft, box)));
}

static struct field_words words_for(const struct draft *draft, enum field field)
{
	return draft->rules && draft->rules->fields ? draft->rules->fields[field]
						    : (struct field_words){0};
}

struct form_field_spec draft_box(const struct draft *draft, enum form_field box)
{
	struct form_field_spec spec = box_specs[box];

	if (box == BOX_CONTAINER && words_for(draft, FIELD_CONTAINER).help) {
		spec.field = FIELD_CONTAINER;
	}
	if (box == BOX_GPUS && !strchr(draft_get(draft, box), '/') &&
	    draft->shown & (1U << BOX_NODES | 1U << BOX_TASKS)) {
		spec.label = "GPU total";
	}
	struct field_words words = words_for(draft, spec.field);

	spec.kind = words.is_expression ? BOX_IS_TEXT : spec.kind;
	spec.label = text_or(words.label, spec.label);
	spec.help = text_or(words.help, spec.help);
	return spec;
}

bool draft_has_box(const struct draft *draft, enum form_field box)
{
	return draft_box(draft, box).help && !words_for(draft, box_specs[box].field).lacked;
}

bool draft_shows(const struct draft *draft, enum form_field box)
{
	if (!draft_has_box(draft, box)) {
		return false;
	}
	if (draft->script.length) { /* its commands are its own */
		return draft_box(draft, box).field != FIELD_NONE;
	}
	if (box >= BOX_GPU_CAPABILITY && box <= BOX_GPU_CUDA) {
		box = BOX_GPUS;
	}
	if (draft->interactive && (box == BOX_ARRAY || box == BOX_REQUEUE || box == BOX_LOG)) {
		return false;
	}
	return box == BOX_COMMAND || box >= BOX_CORES || draft->shown & 1U << box;
}

const char *draft_file_name(const struct draft *draft, struct arena *arena)
{
	if (draft->path.length) {
		return draft->path.data;
	}
	char *name = arena_printf(arena, "%.100s%s", text_or(draft_get(draft, BOX_NAME), "job"),
				  text_or(draft->rules ? draft->rules->extension : NULL, ".sh"));

	for (char *c = name; *c; c++) {
		if ((unsigned char)*c < 0x80 && !isalnum((unsigned char)*c) &&
		    (c == name || !strchr("._-+", *c))) {
			*c = '_';
		}
	}
	return name;
}

bool draft_lacks_command(const struct draft *draft)
{
	const char *command = draft_get(draft, BOX_COMMAND);

	return !draft->interactive && !draft->script.length && !command[strspn(command, " \t\n")];
}

static const char **text_member(enum form_field box, struct request *request)
{
	const char **const members[BOX_COUNT] = {
		[BOX_GPU_TYPE] = &request->gpus.type,
		[BOX_GPU_CAPABILITY] = &request->gpu_needs.capability,
		[BOX_GPU_CUDA] = &request->gpu_needs.cuda,
		[BOX_INPUTS] = &request->inputs,
		[BOX_CONTAINER] = &request->container,
		[BOX_ARRAY] = &request->array,
		[BOX_QUEUE] = &request->queue,
		[BOX_ACCOUNT] = &request->account,
		[BOX_QOS] = &request->qos,
		[BOX_NAME] = &request->name,
		[BOX_FEATURES] = &request->features,
		[BOX_LOG] = &request->output,
	};

	return members[box];
}

static int64_t *count_member(enum form_field box, struct request *request)
{
	int64_t *const members[BOX_COUNT] = {
		[BOX_GPUS] = &request->gpus.count,
		[BOX_NODES] = &request->nodes,
		[BOX_TASKS] = &request->tasks,
		[BOX_TASKS_PER_NODE] = &request->tasks_per_node,
		[BOX_CORES] = &request->cpus_per_task,
	};

	return members[box];
}

static int64_t *size_member(enum form_field box, struct request *request)
{
	return box == BOX_DISK	       ? &request->disk_bytes
	       : box == BOX_GPU_MEMORY ? &request->gpu_needs.mem_bytes
				       : NULL;
}

static const char *exact_memory(struct memory memory, struct arena *arena)
{
	bool in_gib = memory.bytes % GIB == 0;

	if (memory.per == MEMORY_UNSET || memory.bytes == 0) {
		return memory.per == MEMORY_UNSET ? "" : "all";
	}
	return arena_printf(arena, "%" PRId64 "%c%s",
			    in_gib ? memory.bytes / GIB : (memory.bytes - 1) / MIB + 1,
			    in_gib ? 'G' : 'M', memory_suffixes[memory.per]);
}

static const char *exact_time(int64_t seconds, struct arena *arena)
{
	static const int64_t units[] = {DAY_S, HOUR_S, MINUTE_S, 1};
	struct buf text = {0};

	if (seconds == INT64_MAX) {
		return "unlimited";
	}
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (seconds >= units[i]) {
			buf_separate(&text, " ");
			buf_printf(&text, "%" PRId64 "%c", seconds / units[i], "dhms"[i]);
			seconds %= units[i];
		}
	}
	return buf_finish(&text, arena);
}

const char *box_gpus_unit(enum gpus_per per)
{
	return gpus_units[per];
}

const char *box_from_request(enum form_field box, const struct request *request,
			     struct arena *arena)
{
	struct request copy = *request;
	const char **text = text_member(box, &copy);
	const int64_t *count = count_member(box, &copy), *size = size_member(box, &copy);

	if (box == BOX_NODES && request->max_nodes > request->nodes) {
		return arena_printf(arena, "%" PRId64 "-%" PRId64, request->nodes,
				    request->max_nodes);
	}
	if (box == BOX_GPUS && *count) {
		return arena_printf(arena, "%" PRId64 "%s", *count, gpus_units[request->gpus.per]);
	}
	if (count) {
		return *count ? arena_printf(arena, "%" PRId64, *count) : "";
	}
	if (size) {
		return *size ? arena_strdup(arena, format_exact_bytes(*size).text) : "";
	}
	if (box == BOX_MEMORY) {
		return exact_memory(request->memory, arena);
	}
	if (box == BOX_TIME) {
		return exact_time(request->wall_s, arena);
	}
	if (box == BOX_REQUEUE || box == BOX_WHOLE_NODES) {
		return (box == BOX_REQUEUE ? request->requeue : request->whole_nodes) ? "yes" : "";
	}
	return text ? text_or(*text, "") : "";
}

static bool read_count(enum form_field box, const char *text, struct request *request,
		       struct error *err)
{
	const char *at = text;
	int64_t count = *text ? amount_scan(&at) : 0, most = count;

	if (box == BOX_NODES && *at == '-') {
		at++;
		most = amount_scan(&at);
	}
	if (!known(count) || *at || most < count) {
		return error_set(err, "'%s' is not a whole number", text);
	}
	if (*text && count == 0 && box != BOX_GPUS) {
		return error_set(err, "it takes at least 1");
	}
	if (most > MAX_COUNT) {
		return error_set(err, "%s is more than any cluster has", text);
	}
	*count_member(box, request) = count;
	if (box == BOX_NODES) {
		request->max_nodes = most > count ? most : 0;
	}
	return true;
}

static bool read_gpus(const char *text, struct request *request, struct error *err)
{
	struct label count = label_printf("%.*s", (int)strcspn(text, "/"), text);
	const char *unit = text + strcspn(text, "/");
	size_t per = 0;

	while (per < COUNT_OF(gpus_units) && !text_equal_nocase(unit, gpus_units[per])) {
		per++;
	}
	if (per == COUNT_OF(gpus_units) || (*unit && unit == text)) {
		return error_set(err, "'%s' should be a total, as 4, or as 2/node or 1/task", text);
	}
	if (!read_count(BOX_GPUS, count.text, request, err)) {
		return false;
	}
	request->gpus.per = request->gpus.count ? (enum gpus_per)per : GPUS_PER_NODE;
	return true;
}

static bool read_memory(const char *text, struct memory *memory, struct error *err)
{
	struct label size = label_printf("%.*s", (int)strcspn(text, "/"), text);
	const char *suffix = text + strcspn(text, "/");
	struct memory read = {.per = *text ? MEMORY_PER_NODE : MEMORY_UNSET};

	if (text_equal_nocase(suffix, "/core") || text_equal_nocase(suffix, "/cpu")) {
		read.per = MEMORY_PER_CPU;
	} else if (text_equal_nocase(suffix, "/gpu")) {
		read.per = MEMORY_PER_GPU;
	} else if (*suffix && !text_equal_nocase(suffix, "/node")) {
		return error_set(err, "'%s' should be /core, /gpu or /node", suffix);
	}
	if (*text && !text_equal_nocase(text, "all")) {
		if (!parse_bytes(size.text, &read.bytes, err)) {
			return false;
		}
		if (read.bytes == 0) { /* which schedulers take as all of it */
			return error_set(err, "give a size above 0, or 'all'");
		}
	}
	*memory = read;
	return true;
}

static bool read_time(const char *text, int64_t *wall_s, struct error *err)
{
	int64_t seconds = *text ? INT64_MAX : 0;

	if (*text && !text_equal_nocase(text, "unlimited") &&
	    !parse_duration(text, &seconds, err)) {
		return false;
	}
	if (*text && seconds == 0) {
		return error_set(err, "give a time above 0");
	}
	*wall_s = seconds;
	return true;
}

bool box_read_yes(const char *text, bool *yes, struct error *err)
{
	*yes = *text && (text_after_nocase("yes", text) || text_equal_nocase(text, "true"));
	return *yes || text_after_nocase("no", text) || text_equal_nocase(text, "false") ||
	       error_set(err, "say yes or no");
}

bool box_to_request(enum form_field box, const char *text, struct request *request,
		    struct error *err)
{
	const char **member = text_member(box, request);
	int64_t *size = size_member(box, request);

	if (member) {
		*member = *text ? text : NULL;
	} else if (box == BOX_GPUS) {
		return read_gpus(text, request, err);
	} else if (count_member(box, request)) {
		return read_count(box, text, request, err);
	} else if (size) {
		*size = 0;
		return !*text || parse_bytes(text, size, err);
	} else if (box == BOX_MEMORY) {
		return read_memory(text, &request->memory, err);
	} else if (box == BOX_TIME) {
		return read_time(text, &request->wall_s, err);
	} else if (box == BOX_REQUEUE || box == BOX_WHOLE_NODES) {
		return box_read_yes(
			text, box == BOX_REQUEUE ? &request->requeue : &request->whole_nodes, err);
	}
	return true;
}
