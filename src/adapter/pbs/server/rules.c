/* The table of rules for each dialect. */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/server/queue_test.h"

static const struct field_words fields[FIELD_COUNT] = {
	[FIELD_QUEUE] =
		{.label = "Queue",
		 .help = "Each queue has its own nodes and limits. If empty, berth picks one."},
	[FIELD_ACCOUNT] = {.help = "The project to charge (-A), if the site asks for one."},
	[FIELD_QOS] = {.lacked = true},
	[FIELD_FEATURES] =
		{.help = "Only nodes with these properties or resources, such as bigmem or a:b."},
	[FIELD_WHOLE_NODES] = {.help = "Do not share the nodes with other jobs."},
	[FIELD_TIME] = {.label = "Walltime",
			.help = "The job is stopped after this long: 30m, 2h, 1.5 days."},
	[FIELD_OUTPUT] = {.help = "Where the output is put when the job ends. In a directory, each "
				  "job gets its own file."},
};

static struct tres_limits limits(enum pbs_dialect dialect, const struct facts *facts,
				 const struct queue *queue, struct arena *arena)
{
	struct effective_limits limits = pbs_effective_limits(dialect, facts, queue, NULL, arena);
	struct tres_limits tres = {0};

	for (size_t i = 0; i < limits.count; i++) {
		*ARENA_PUSH(arena, tres.items, tres.count) = limits.items[i].bound;
	}
	return tres;
}

static struct request read_request(enum pbs_dialect dialect, const struct check_input *input,
				   struct arena *arena)
{
	struct qsub_script script = qsub_load(dialect, input, report_scratch(arena));

	return qsub_request(&script);
}

/* The operations of struct rules have no dialect argument, so each dialect has wrappers. */
#define DEFINE_OPERATIONS(name, dialect) \
	static struct queue_access name##_access(const struct facts *facts, \
						 const struct queue *queue, struct arena *arena) \
	{ \
		return pbs_queue_access(dialect, facts, queue, arena); \
	} \
	static struct tres_limits name##_limits( \
		const struct facts *facts, const struct queue *queue, \
		const struct account_qos *account, struct arena *arena) \
	{ \
		(void)account; \
		return limits(dialect, facts, queue, arena); \
	} \
	static struct request name##_read(const struct check_input *input, struct arena *arena) \
	{ \
		return read_request(dialect, input, arena); \
	} \
	static struct request name##_check(const struct check_input *input, struct report *report) \
	{ \
		return pbs_check(dialect, input, report); \
	} \
	static const char *name##_write(const struct check_input *original, \
					const struct request *request, struct arena *arena, \
					enum field *fault, struct error *err) \
	{ \
		return pbs_write(dialect, original, request, arena, fault, err); \
	} \
	static struct words name##_interactive(const struct request *request, const char *shell, \
					       struct arena *arena) \
	{ \
		return pbs_interactive(dialect, request, shell, arena); \
	} \
	static struct launch name##_launch(const struct facts *facts, \
					   const struct request *request, struct arena *arena) \
	{ \
		return pbs_launch(dialect, facts, request, arena); \
	}

DEFINE_OPERATIONS(pro, DIALECT_PRO)
DEFINE_OPERATIONS(torque, DIALECT_TORQUE)

#define RULES(name) \
	{ \
		.fields = fields, .extension = ".pbs", .queue_access = name##_access, \
		.limits = name##_limits, .in_use = pbs_in_use, .read = name##_read, \
		.check = name##_check, .write = name##_write, .interactive = name##_interactive, \
		.launch = name##_launch \
	}

const struct rules pbs_rules[DIALECT_COUNT] = {
	[DIALECT_PRO] = RULES(pro), [DIALECT_TORQUE] = RULES(torque)};
