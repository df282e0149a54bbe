#include "adapter/slurm/sbatch/options.h"

#include "adapter/slurm/common/values.h"
#include "base/text.h"

#define BARE OPTION_MAY_BE_BARE
#define LIST_OF(item) "^(" item ")(,(" item "))*,?$"
#define PART OPTION_PER_PART
#define CLIENT OPTION_CLIENT_ONLY
#define NARROWS OPTION_NARROWS
#define SHAPES (OPTION_PER_PART | OPTION_NARROWS)
#define OPAQUE (OPTION_UNMODELLED | OPTION_NARROWS)

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
const struct sbatch_option sbatch_options[] = {
	[OPT_JOB_NAME] = {"job-name", 'J', VALUE_TEXT, 0, FIELD_NAME, "SBATCH_JOB_NAME",
	 .rest = {"name"}, .comment = "job name"},
	[OPT_PARTITION] = {"partition", 'p', VALUE_NAME, PART, FIELD_QUEUE, "SBATCH_PARTITION",
	 .rest = {"partition"}, .comment = "the partition"},
	[OPT_ACCOUNT] = {"account", 'A', VALUE_NAME, 0, FIELD_ACCOUNT, "SBATCH_ACCOUNT",
	 .rest = {"account"}, .comment = "who pays"},
	[OPT_QOS] = {"qos", 'q', VALUE_NAME, 0, FIELD_QOS, "SBATCH_QOS",
	 .rest = {"qos"}, .comment = "quality of service"},
	[OPT_NODES] = {"nodes", 'N', VALUE_NODES, PART, FIELD_NODES,
	 .rest = {"minimum_nodes", "nodes"}, .comment = "number of nodes"},
	[OPT_NTASKS] = {"ntasks", 'n', VALUE_COUNT, PART, FIELD_TASKS,
	 .rest = {"tasks"}, .comment = "total tasks"},
	[OPT_NTASKS_PER_NODE] = {"ntasks-per-node", 0, VALUE_COUNT, PART, FIELD_TASKS_PER_NODE,
	 .rest = {"tasks_per_node"}, .comment = "tasks per node"},
	[OPT_CPUS_PER_TASK] = {"cpus-per-task", 'c', VALUE_COUNT, PART, FIELD_CPUS,
	 .rest = {"cpus_per_task"}, .comment = "CPUs per task"},
	[OPT_MEM] = {"mem", 0, VALUE_MEMORY, NARROWS, FIELD_MEMORY, "SBATCH_MEM_PER_NODE",
	 .rest = {"memory_per_node"}, .comment = "memory per node"},
	[OPT_MEM_PER_CPU] = {"mem-per-cpu", 0, VALUE_MEMORY, SHAPES, FIELD_MEMORY, "SBATCH_MEM_PER_CPU",
	 .rest = {"memory_per_cpu"}, .comment = "memory per CPU"},
	[OPT_MEM_PER_GPU] = {"mem-per-gpu", 0, VALUE_MEMORY, SHAPES, FIELD_MEMORY, "SBATCH_MEM_PER_GPU",
	 .rest = {"memory_per_tres", "memory_per_gpu"}, .comment = "memory per GPU"},
	[OPT_GRES] = {"gres", 0, VALUE_GRES, SHAPES, FIELD_GPUS, "SBATCH_GRES",
	 .rest = {"tres_per_node", "gres"}, .comment = "GPUs per node"},
	[OPT_GPUS] = {"gpus", 'G', VALUE_GPUS, SHAPES, FIELD_GPUS, "SBATCH_GPUS",
	 .rest = {"tres_per_job", "gpus"}, .comment = "total GPUs"},
	[OPT_GPUS_PER_NODE] = {"gpus-per-node", 0, VALUE_GPUS, SHAPES, FIELD_GPUS, "SBATCH_GPUS_PER_NODE",
	 .rest = {"tres_per_node", "gpus_per_node"}, .comment = "GPUs per node"},
	[OPT_GPUS_PER_TASK] = {"gpus-per-task", 0, VALUE_GPUS, SHAPES, FIELD_GPUS, "SBATCH_GPUS_PER_TASK",
	 .rest = {"tres_per_task", "gpus_per_task"}, .comment = "GPUs per task"},
	[OPT_GPUS_PER_SOCKET] = {"gpus-per-socket", 0, VALUE_GPUS, SHAPES, FIELD_GPUS, "SBATCH_GPUS_PER_SOCKET",
	 .rest = {"tres_per_socket", "gpus_per_socket"}, .comment = "GPUs per socket"},
	[OPT_CONSTRAINT] = {"constraint", 'C', VALUE_NAME, PART, FIELD_FEATURES, "SBATCH_CONSTRAINT",
	 .rest = {"constraints"}, .comment = "node features"},
	[OPT_EXCLUSIVE] = {"exclusive", 0, VALUE_CHOICE, BARE | SHAPES, FIELD_WHOLE_NODES, "SBATCH_EXCLUSIVE",
			   "user,mcs,topo,exclusive,allocation,oversubscribe",
	 .rest = {"shared", "exclusive"}, .comment = "whole nodes"},
	[OPT_TIME] = {"time", 't', VALUE_TIME, 0, FIELD_TIME, "SBATCH_TIMELIMIT",
	 .rest = {"time_limit"}, .comment = "time limit"},
	[OPT_ARRAY] = {"array", 'a', VALUE_ARRAY, 0, FIELD_ARRAY, "SBATCH_ARRAY_INX",
	 .rest = {"array"}, .comment = "one task per index"},
	[OPT_OUTPUT] = {"output", 'o', VALUE_PATH, 0, FIELD_OUTPUT, "SBATCH_OUTPUT",
	 .rest = {"standard_output"}, .comment = "log file"},
	[OPT_REQUEUE] = {"requeue", 0, VALUE_NONE, 0, FIELD_REQUEUE, "SBATCH_REQUEUE",
	 .rest = {"requeue"}, .comment = "restart if preempted"},
	[OPT_NO_REQUEUE] = {"no-requeue", 0, VALUE_NONE, 0, FIELD_NONE, "SBATCH_NO_REQUEUE",
	 .rest = {"requeue", "no_requeue"}},
	[OPT_BEGIN] = {"begin", 'b', VALUE_DATE, .rest = {"begin_time"}},
	[OPT_CHDIR] = {"chdir", 'D', VALUE_PATH, .rest = {"current_working_directory"}},
	[OPT_CLUSTERS] = {"clusters", 'M', VALUE_NAME, 0, FIELD_NONE, "SBATCH_CLUSTERS"},
	[OPT_CONTIGUOUS] = {"contiguous", 0, VALUE_NONE, PART | OPAQUE},
	[OPT_CORES_PER_SOCKET] = {"cores-per-socket", 0, VALUE_COUNT, SHAPES,
	 .rest = {NULL, "cores_per_socket"}},
	[OPT_CPUS_PER_GPU] = {"cpus-per-gpu", 0, VALUE_COUNT, SHAPES, FIELD_NONE, "SBATCH_CPUS_PER_GPU",
	 .rest = {"cpus_per_tres", "cpus_per_gpu"}},
	[OPT_DEADLINE] = {"deadline", 0, VALUE_DATE, NARROWS, .rest = {"deadline"}},
	[OPT_DEPENDENCY] = {"dependency", 'd', VALUE_DEPENDENCY, 0, FIELD_DEPENDENCY,
	 .rest = {"dependency"}, .comment = "jobs to wait for"},
	[OPT_ERROR] = {"error", 'e', VALUE_PATH, 0, FIELD_NONE, "SBATCH_ERROR", .rest = {"standard_error"}},
	[OPT_EXCLUDE] = {"exclude", 'x', VALUE_HOSTS, NARROWS, .rest = {"excluded_nodes", "exclude_nodes"}},
	[OPT_EXTRA_NODE_INFO] = {"extra-node-info", 'B', VALUE_TEXT, SHAPES},
	/* It reaches later components through SLURM_HINT (verify_hint, 22.05 to 26.05). */
	[OPT_HINT] = {"hint", 0, VALUE_CHOICE, NARROWS, FIELD_NONE, "SBATCH_HINT",
		      "nomultithread,multithread,compute_bound,memory_bound"},
	[OPT_HOLD] = {"hold", 'H', VALUE_NONE, .rest = {"hold"}},
	[OPT_IGNORE_PBS] = {"ignore-pbs", 0, VALUE_NONE, CLIENT, FIELD_NONE, "SBATCH_IGNORE_PBS"},
	[OPT_LICENSES] = {"licenses", 'L', VALUE_NAME, SHAPES, .rest = {"licenses"}},
	[OPT_MAIL_TYPE] = {"mail-type", 0, VALUE_MAIL, PART, FIELD_NONE, NULL,
			   "END,FAIL,BEGIN,ALL,NONE,REQUEUE,ARRAY_TASKS,INVALID_DEPEND,STAGE_OUT,TIME_LIMIT,"
			   "TIME_LIMIT_50,TIME_LIMIT_80,TIME_LIMIT_90", .rest = {"mail_type"}},
	[OPT_MINCPUS] = {"mincpus", 0, VALUE_COUNT, SHAPES, .rest = {"minimum_cpus_per_node"}},
	[OPT_NICE] = {"nice", 0, VALUE_TEXT, BARE, .rest = {"nice"}},
	[OPT_NODELIST] = {"nodelist", 'w', VALUE_HOSTS, SHAPES, .rest = {"required_nodes", "nodelist"}},
	[OPT_NTASKS_PER_CORE] = {"ntasks-per-core", 0, VALUE_COUNT, SHAPES, .rest = {"tasks_per_core"}},
	[OPT_NTASKS_PER_GPU] = {"ntasks-per-gpu", 0, VALUE_COUNT, SHAPES},
	[OPT_NTASKS_PER_SOCKET] = {"ntasks-per-socket", 0, VALUE_COUNT, SHAPES, .rest = {"tasks_per_socket"}},
	[OPT_OVERCOMMIT] = {"overcommit", 'O', VALUE_NONE, PART, FIELD_NONE, "SBATCH_OVERCOMMIT"},
	[OPT_OVERSUBSCRIBE] = {"oversubscribe", 's', VALUE_NONE, PART},
	[OPT_PREFER] = {"prefer", 0, VALUE_NAME, NARROWS, .rest = {"prefer", ""}},
	[OPT_RESERVATION] = {"reservation", 0, VALUE_NAME, NARROWS, FIELD_NONE, "SBATCH_RESERVATION",
	 .rest = {"reservation"}},
	[OPT_SIGNAL] = {"signal", 0, VALUE_SIGNAL, 0, FIELD_NONE, "SBATCH_SIGNAL",
	 .rest = {"kill_warning_signal", "signal"}},
	[OPT_SOCKETS_PER_NODE] = {"sockets-per-node", 0, VALUE_COUNT, SHAPES, .rest = {"sockets_per_node"}},
	[OPT_SPREAD_JOB] = {"spread-job", 0, VALUE_NONE, PART | OPAQUE, FIELD_NONE, "SBATCH_SPREAD_JOB"},
	[OPT_TEST_ONLY] = {"test-only", 0, VALUE_NONE},
	[OPT_THREADS_PER_CORE] = {"threads-per-core", 0, VALUE_COUNT, SHAPES, FIELD_NONE, "SBATCH_THREADS_PER_CORE",
	 .rest = {"threads_per_core"}},
	[OPT_TIME_MIN] = {"time-min", 0, VALUE_TIME, NARROWS, .rest = {"time_minimum"}},
	[OPT_TMP] = {"tmp", 0, VALUE_MEMORY, SHAPES, .rest = {"temporary_disk_per_node"}},
	[OPT_USE_MIN_NODES] = {"use-min-nodes", 0, VALUE_NONE, PART, FIELD_NONE, "SBATCH_USE_MIN_NODES"},
	[OPT_BB] = {"bb", 0, VALUE_TEXT, PART | OPAQUE, FIELD_NONE, "SBATCH_BURST_BUFFER"},
	[OPT_BBF] = {"bbf", 0, VALUE_TEXT, OPAQUE},
	[OPT_CORE_SPEC] = {"core-spec", 'S', VALUE_NUMBER, PART | OPAQUE, FIELD_NONE, "SBATCH_CORE_SPEC"},
	[OPT_DISTRIBUTION] = {"distribution", 'm', VALUE_CHOICE, PART | OPAQUE, FIELD_NONE, "SBATCH_DISTRIBUTION",
	 "block,cyclic,arbitrary,plane,*,pack,nopack"},
	[OPT_GRES_FLAGS] = {"gres-flags", 0, VALUE_CHOICE, PART | OPAQUE, FIELD_NONE, "SBATCH_GRES_FLAGS",
	 "enforce-binding,disable-binding,multiple-tasks-per-sharing,one-task-per-sharing"},
	[OPT_NODEFILE] = {"nodefile", 'F', VALUE_PATH, PART | OPAQUE},
	[OPT_RESV_PORTS] = {"resv-ports", 0, VALUE_NUMBER, BARE | OPAQUE, .since = 2405},
	[OPT_SEGMENT] = {"segment", 0, VALUE_NUMBER, OPAQUE, FIELD_NONE, "SBATCH_SEGMENT_SIZE", .since = 2405},
	[OPT_STEPMGR] = {"stepmgr", 0, VALUE_NONE, .since = 2405},
	[OPT_THREAD_SPEC] = {"thread-spec", 0, VALUE_COUNT, PART | OPAQUE, FIELD_NONE, "SBATCH_THREAD_SPEC"},
	[OPT_TRES_PER_TASK] = {"tres-per-task", 0, VALUE_TRES, SHAPES, FIELD_NONE, "SBATCH_TRES_PER_TASK", .since = 2302},
	[OPT_EXPORT] = {"export", 0, VALUE_TEXT},
	[OPT_OPEN_MODE] = {"open-mode", 0, VALUE_CHOICE, .choices = "append,truncate,a,t",
	 .rest = {"open_mode"}},

	{"acctg-freq", 0, VALUE_PATTERN,
	 .pattern = LIST_OF("((task|energy|network|filesystem)=)?[0-9]+"),
	 .in_words = "seconds, such as 30 or task=30"},
	{"batch", 0, VALUE_NAME, OPAQUE, FIELD_NONE, "SBATCH_BATCH"},
	{"cluster-constraint", 0, VALUE_NAME, OPAQUE, FIELD_NONE, "SBATCH_CLUSTER_CONSTRAINT"},
	{"comment", 0, VALUE_TEXT, .rest = {"comment"}},
	{"consolidate-segments", 0, VALUE_NONE, OPAQUE, FIELD_NONE, "SBATCH_CONSOLIDATE_SEGMENTS", .since = 2511},
	{"container", 0, VALUE_TEXT},
	{"container-id", 0, VALUE_TEXT, .since = 2302},
	{"container-type", 0, VALUE_TEXT, .since = 2605},
	{"context", 0, VALUE_TEXT},
	{"cpu-freq", 0, VALUE_PATTERN, PART,
	 .pattern = "^(0*[1-9]|lo|med|hi|co|onde|perf|pow|sche|user)",
	 .in_words = "kilohertz, low, medium, high or a governor such as performance"},
	{"delay-boot", 0, VALUE_TIME},
	{"export-file", 0, VALUE_TEXT, OPTION_UNMODELLED},
	{"external", 0, VALUE_NONE, OPAQUE, .since = 2505},
	{"extra", 0, VALUE_TEXT, OPAQUE, .since = 2302},
	{"get-user-env", 0, VALUE_TEXT, BARE | CLIENT},
	{"gid", 0, VALUE_TEXT, OPAQUE | OPTION_FOR_ADMINS},
	{"gpu-bind", 0, VALUE_PATTERN, PART,
	 .pattern = "^(verbose,)?(closest|nearest|none|(single|per_task|map_gpu|mask_gpu):[0-9a-f])",
	 .in_words = "closest, none, single:N, per_task:N, map_gpu:LIST or mask_gpu:LIST"},
	{"gpu-freq", 0, VALUE_PATTERN, PART,
	 .pattern = LIST_OF("verbose|(memory=)?([0-9]+|low|medium|high|highm1)"),
	 .in_words = "megahertz, low, medium or high, as in high,memory=low"},
	{"help", 'h', VALUE_NONE, OPAQUE},
	{"input", 'i', VALUE_PATH, .rest = {"standard_input"}},
	{"kill-on-invalid-dep", 0, VALUE_CHOICE, .choices = "yes,no"},
	{"mail-user", 0, VALUE_TEXT, PART, .rest = {"mail_user"}},
	{"mcs-label", 0, VALUE_NAME, OPAQUE},
	{"mem-bind", 0, VALUE_PATTERN, PART,
	 .pattern = LIST_OF("no|none|rank|local|(no)?sort|p|prefer|q|quiet|v|verbose|(map|mask)_mem[:=].+"),
	 .in_words = "local, none, rank, map_mem:LIST or mask_mem:LIST"},
	{"mem-update", 0, VALUE_PATTERN, OPAQUE, .since = 2605,
	 .pattern = "^[0-9]+@[0-9][-:0-9]*$",
	 .in_words = "a margin in percent and a delay, such as 20@10"},
	{"network", 0, VALUE_TEXT, PART | OPAQUE},
	{"no-kill", 'k', VALUE_TEXT, BARE},
	{"oom-kill-step", 0, VALUE_CHOICE, BARE, .choices = "0,1", .since = 2411},
	{"parsable", 0, VALUE_NONE, CLIENT},
	{"power", 0, VALUE_TEXT, PART | OPAQUE},
	{"priority", 0, VALUE_TEXT, OPAQUE},
	{"profile", 0, VALUE_CHOICE, .choices = "all,none,energy,task,lustre,filesystem,network"},
	{"propagate", 0, VALUE_PATTERN, BARE,
	 .pattern = LIST_OF("(rlimit_)?(all|none|as|core|cpu|data|fsize|memlock|nofile|nproc|rss|stack)"),
	 .in_words = "ALL, NONE or limits such as STACK,MEMLOCK"},
	{"quiet", 'Q', VALUE_NONE, CLIENT},
	{"reboot", 0, VALUE_NONE, OPAQUE | OPTION_FOR_ADMINS},
	{"resources", 0, VALUE_TEXT, PART | OPAQUE, .since = 2511},
	{"spread-segments", 0, VALUE_NONE, OPAQUE, FIELD_NONE, "SBATCH_SPREAD_SEGMENTS", .since = 2511},
	{"switches", 0, VALUE_PATTERN, PART | OPAQUE,
	 .pattern = "^[0-9]+(@.*)?$",
	 .in_words = "a count and an optional time to wait, such as 1@60"},
	{"tres-bind", 0, VALUE_TEXT, PART, .since = 2311},
	{"uid", 0, VALUE_TEXT, OPAQUE | OPTION_FOR_ADMINS},
	{"usage", 0, VALUE_NONE, OPAQUE},
	{"verbose", 'v', VALUE_NONE, CLIENT},
	{"version", 'V', VALUE_NONE, OPAQUE},
	{"wait", 'W', VALUE_NONE},
	{"wait-all-nodes", 0, VALUE_CHOICE, .choices = "0,1"},
	{"wckey", 0, VALUE_NAME, OPAQUE, FIELD_NONE, "SBATCH_WCKEY", .rest = {"wckey"}},
	{"wrap", 0, VALUE_TEXT},
};
/* clang-format on */

const size_t sbatch_option_count = COUNT_OF(sbatch_options);

struct other_name {
	const char *name;
	enum option_id id;
};

/* sbatch takes these too. */
static const struct other_name aliases[] = {
	{"tasks-per-node", OPT_NTASKS_PER_NODE},
	{"ntasks-per-tres", OPT_NTASKS_PER_GPU},
	{"cluster", OPT_CLUSTERS},
};

/* It takes none of these, but people write them: old names, and other schedulers'. */
static const struct other_name mistakes[] = {
	{"workdir", OPT_CHDIR},	      {"walltime", OPT_TIME},	   {"memory", OPT_MEM},
	{"queue", OPT_PARTITION},     {"name", OPT_JOB_NAME},	   {"jobname", OPT_JOB_NAME},
	{"project", OPT_ACCOUNT},     {"cpus", OPT_CPUS_PER_TASK}, {"cores", OPT_CPUS_PER_TASK},
	{"ncpus", OPT_CPUS_PER_TASK}, {"gpu", OPT_GPUS},	   {"node", OPT_NODES},
	{"ntask", OPT_NTASKS},	      {"tasks", OPT_NTASKS},	   {"tim", OPT_TIME},
	{"nnodes", OPT_NODES},	      {"mem-per-node", OPT_MEM},
};

const struct sbatch_option *sbatch_option_by_letter(char letter)
{
	for (size_t i = 0; letter && i < sbatch_option_count; i++) {
		if (sbatch_options[i].letter == letter) {
			return &sbatch_options[i];
		}
	}
	return NULL;
}

const struct sbatch_option *sbatch_option_by_field(enum field field)
{
	for (size_t i = 0; field != FIELD_NONE && i < sbatch_option_count; i++) {
		if (sbatch_options[i].field == field) {
			return &sbatch_options[i];
		}
	}
	return NULL;
}

enum { NAME_COUNT = COUNT_OF(sbatch_options) + COUNT_OF(aliases) };

/* The options' own names come first, and then the aliases. */
static struct other_name name_at(size_t index)
{
	return index < sbatch_option_count
		       ? (struct other_name){sbatch_options[index].name, (enum option_id)index}
		       : aliases[index - sbatch_option_count];
}

const struct sbatch_option *sbatch_option_exactly(const char *name)
{
	for (size_t i = 0; i < NAME_COUNT; i++) {
		if (text_equal(name_at(i).name, name)) {
			return OPTION(name_at(i).id);
		}
	}
	return NULL;
}

const struct sbatch_option *sbatch_option_by_name(const char *name)
{
	const struct sbatch_option *found = NULL;
	size_t matches = 0;

	for (size_t i = 0; i < NAME_COUNT; i++) {
		struct other_name own = name_at(i);
		const struct sbatch_option *option = OPTION(own.id);
		const char *rest = *own.name == *name ? text_after(own.name, name) : NULL;

		if (rest && !*rest) {
			return option;
		}
		/* An abbreviation keeps its meaning when a later release adds a similar name. */
		if (rest && (!option->since || !found)) {
			matches += !found || !found->since;
			found = option;
		}
	}
	return matches == 1 ? found : NULL;
}

struct words sbatch_options_starting(const char *name, struct arena *arena)
{
	struct words names = {0};

	for (size_t i = 0; *name && i < NAME_COUNT; i++) {
		struct other_name own = name_at(i);

		if (text_after(own.name, name) && !OPTION(own.id)->since) {
			words_printf(&names, arena, "--%s", own.name);
		}
	}
	return names;
}

const char *sbatch_option_nearest(const char *name, struct words of_site, struct arena *arena)
{
	struct words names = {0};

	for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
		if (text_equal_nocase(mistakes[i].name, name)) {
			return OPTION(mistakes[i].id)->name;
		}
	}
	for (size_t i = 0; i < sbatch_option_count; i++) {
		/* With these, sbatch submits nothing. */
		if (!sbatch_options[i].since &&
		    !slurm_list_has("help,usage,version", sbatch_options[i].name)) {
			words_add(&names, arena, sbatch_options[i].name);
		}
	}
	words_add_all(&names, arena, of_site);
	return words_nearest(names, name);
}

bool sbatch_variable_sets(const struct sbatch_option *option, const char **value)
{
	const char *text = *value;
	bool is_flag = option->type == VALUE_NONE;

	if (is_flag || (option->flags & OPTION_MAY_BE_BARE && !*text)) {
		*value = NULL;
	}
	return !is_flag || !*text || text_equal_nocase(text, "yes") || amount_parse(text) > 0;
}
