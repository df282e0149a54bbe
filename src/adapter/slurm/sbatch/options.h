/* The options of sbatch, and the spellings of their values. */
#ifndef BERTH_ADAPTER_SLURM_SBATCH_OPTIONS_H
#define BERTH_ADAPTER_SLURM_SBATCH_OPTIONS_H

#include "base/words.h"
#include "model/request.h"

/* The options that the code refers to. The table has the others after them. */
enum option_id {
	OPT_JOB_NAME,
	OPT_PARTITION,
	OPT_ACCOUNT,
	OPT_QOS,
	OPT_NODES,
	OPT_NTASKS,
	OPT_NTASKS_PER_NODE,
	OPT_CPUS_PER_TASK,
	OPT_MEM,
	OPT_MEM_PER_CPU,
	OPT_MEM_PER_GPU,
	OPT_GRES,
	OPT_GPUS,
	OPT_GPUS_PER_NODE,
	OPT_GPUS_PER_TASK,
	OPT_GPUS_PER_SOCKET,
	OPT_CONSTRAINT,
	OPT_EXCLUSIVE,
	OPT_TIME,
	OPT_ARRAY,
	OPT_OUTPUT,
	OPT_REQUEUE,
	OPT_NO_REQUEUE,
	OPT_BEGIN,
	OPT_CHDIR,
	OPT_CLUSTERS,
	OPT_CONTIGUOUS,
	OPT_CORES_PER_SOCKET,
	OPT_CPUS_PER_GPU,
	OPT_DEADLINE,
	OPT_DEPENDENCY,
	OPT_ERROR,
	OPT_EXCLUDE,
	OPT_EXTRA_NODE_INFO,
	OPT_HINT,
	OPT_HOLD,
	OPT_IGNORE_PBS,
	OPT_LICENSES,
	OPT_MAIL_TYPE,
	OPT_MINCPUS,
	OPT_NICE,
	OPT_NODELIST,
	OPT_NTASKS_PER_CORE,
	OPT_NTASKS_PER_GPU,
	OPT_NTASKS_PER_SOCKET,
	OPT_OVERCOMMIT,
	OPT_OVERSUBSCRIBE,
	OPT_PREFER,
	OPT_RESERVATION,
	OPT_SIGNAL,
	OPT_SOCKETS_PER_NODE,
	OPT_SPREAD_JOB,
	OPT_TEST_ONLY,
	OPT_THREADS_PER_CORE,
	OPT_TIME_MIN,
	OPT_TMP,
	OPT_USE_MIN_NODES,
	OPT_BB,
	OPT_BBF,
	OPT_CORE_SPEC,
	OPT_DISTRIBUTION,
	OPT_GRES_FLAGS,
	OPT_NODEFILE,
	OPT_RESV_PORTS,
	OPT_SEGMENT,
	OPT_STEPMGR,
	OPT_THREAD_SPEC,
	OPT_TRES_PER_TASK,
	OPT_EXPORT,
	OPT_OPEN_MODE,
	OPT_NAMED_COUNT
};

enum sbatch_value_type {
	VALUE_NONE,
	VALUE_TEXT, /* anything */
	VALUE_PATH,
	VALUE_NAME, /* of something on the cluster */
	VALUE_COUNT,
	VALUE_NUMBER, /* zero will do */
	VALUE_NODES,
	VALUE_TIME,
	VALUE_MEMORY,
	VALUE_ARRAY,
	VALUE_GRES,
	VALUE_GPUS,
	VALUE_TRES,
	VALUE_DATE,
	VALUE_DEPENDENCY,
	VALUE_HOSTS,
	VALUE_MAIL,
	VALUE_SIGNAL,
	VALUE_CHOICE,
	VALUE_PATTERN,
	VALUE_TYPE_COUNT,
};

enum {
	OPTION_MAY_BE_BARE = 1, /* its value is optional, and must follow "=" */
	OPTION_PER_PART = 2,	/* a later part of a heterogeneous job does not inherit it */
	OPTION_NARROWS = 4,	/* it can keep a job from running */
	OPTION_UNMODELLED = 8,	/* it may, in ways that berth leaves to a dry run */
	OPTION_FOR_ADMINS = 16,
	OPTION_OF_SITE = 32,	 /* it is not in the table: a plugin's, or a newer sbatch's */
	OPTION_CLIENT_ONLY = 64, /* only sbatch itself acts on it, so REST leaves it out */
};

struct sbatch_option {
	const char *name;
	char letter;
	enum sbatch_value_type type;
	unsigned flags;
	enum field field; /* of the request, into which it is read and from which it is written */
	const char *variable;		/* that sets it from the environment */
	const char *choices;		/* with commas; a value starts with one of them */
	int since;			/* the first release to have it, as 2302 */
	const char *pattern, *in_words; /* an extended regular expression, in either case */
	/* Its key in a job that is sent to slurmrestd. With neither, it cannot be sent. */
	struct {
		const char *key;     /* NULL if only v0.0.38 has one */
		const char *old_key; /* in v0.0.38: NULL for the same, and empty for none */
	} rest;
	const char *comment; /* beside it in a new script */
};

extern const struct sbatch_option sbatch_options[];
extern const size_t sbatch_option_count;

#define OPTION(id) (&sbatch_options[id])
/* OPT_NAMED_COUNT or more, for one that has no name there. */
#define OPTION_ID(option) \
	((option)->flags & OPTION_OF_SITE ? OPT_NAMED_COUNT \
					  : (enum option_id)((option)-sbatch_options))

/* NULL if there is none. */
const struct sbatch_option *sbatch_option_by_letter(char letter);
const struct sbatch_option *sbatch_option_by_field(enum field field); /* the first */
/* The option that NAME is in full, or NULL. */
const struct sbatch_option *sbatch_option_exactly(const char *name);
/* The option that NAME is, or alone begins; or NULL. */
const struct sbatch_option *sbatch_option_by_name(const char *name);
/* The options of every release that NAME begins, each as "--name". */
struct words sbatch_options_starting(const char *name, struct arena *arena);
/* The name that NAME most likely meant, among sbatch's options and those OF_SITE; or NULL. */
const char *sbatch_option_nearest(const char *name, struct words of_site, struct arena *arena);

/* False if a variable with *VALUE leaves OPTION off. *VALUE becomes NULL if it then has none. */
bool sbatch_variable_sets(const struct sbatch_option *option, const char **value);

bool sbatch_takes_any_text(const struct sbatch_option *option);

/* Numbers above this fit none of Slurm's fields. */
#define SBATCH_MAX INT64_C(2000000000)

/* Each gives UNKNOWN for what sbatch would refuse. */
int64_t sbatch_count(const char *text);
/* Whole minutes, in seconds; INT64_MAX for no limit. */
int64_t sbatch_time_s(const char *text);
int64_t sbatch_bytes(const char *text);
/* Of a list of counts, as "2,4" or "1-8:2", these are the first and the last. */
bool sbatch_nodes(const char *text, int64_t *minimum, int64_t *maximum);
bool sbatch_lists_node_counts(const char *text);
/* A moment, for the common spellings; UNKNOWN for the rest, which may be valid. */
int64_t sbatch_date_s(const char *text, int64_t now_s);

struct sbatch_array {
	int64_t tasks, last_index, longest_step;
};

bool sbatch_array(const char *text, struct sbatch_array *array);

/* One item of --gres or --gpus. */
struct sbatch_gres {
	const char *name, *type;
	int64_t count;
};

/* ITEM is "gpu:a100:2", or with a NAME given, "a100:2". */
bool sbatch_gres(const char *item, const char *name, struct sbatch_gres *gres, struct arena *arena);

enum tres_kind { TRES_CPU, TRES_GRES, TRES_LICENSE };

/* One item of --tres-per-task, as "cpu=8", "gres/gpu:a100=2" or "license/matlab=1". */
bool sbatch_tres(const char *item, enum tres_kind *kind, struct sbatch_gres *tres,
		 struct arena *arena);

/* The releases that take a spelling: from SINCE and before UNTIL. Either may be 0. */
struct release_span {
	int since, until;
};

/* For OPTION with VALUE, which may be NULL; zeroed if every release that has OPTION takes it. */
struct release_span sbatch_releases_taking(const struct sbatch_option *option, const char *value);

/* NULL if OPTION takes VALUE; else what it takes, as "a whole number above 0". */
const char *sbatch_expects(const struct sbatch_option *option, const char *value,
			   struct arena *arena);
/* What a refused VALUE most likely meant, as sbatch wants it; or NULL. */
const char *sbatch_respell(const struct sbatch_option *option, const char *value,
			   struct arena *arena);

const char *sbatch_format_time(int64_t seconds, struct arena *arena);
const char *sbatch_format_bytes(int64_t bytes, struct arena *arena);
/* VALUE, so that a directive reads it back as it is. */
const char *sbatch_quote(const char *value, struct arena *arena);
/* "--name=value", quoted in that way. VALUE may be NULL. */
const char *sbatch_spell(const struct sbatch_option *option, const char *value,
			 struct arena *arena);

#endif
