/* The findings and the verdict on a script while it is checked, and the names of the rules. */
#ifndef BERTH_CHECK_REPORT_H
#define BERTH_CHECK_REPORT_H

#include "check/edits.h"

enum rule {
	/* The text. */
	RULE_NO_INTERPRETER,
	RULE_BYTE_ORDER_MARK,
	RULE_CRLF,
	RULE_NUL_BYTE,
	RULE_LOOK_ALIKE,
	RULE_DIRECTIVE_SYNTAX,
	RULE_UNKNOWN_OPTION,
	RULE_BAD_VALUE,
	RULE_CONFLICT,
	RULE_MISSING_FILE,
	/* Names and access. */
	RULE_UNKNOWN_QUEUE,
	RULE_BAD_ACCOUNT,
	RULE_BAD_QOS,
	RULE_UNKNOWN_FEATURE,
	RULE_UNKNOWN_RESOURCE,
	RULE_BAD_NODE_LIST,
	RULE_BAD_RESERVATION,
	RULE_QUEUE_ACCESS,
	/* Size. */
	RULE_NO_SUCH_NODE,
	RULE_TIME_LIMIT,
	RULE_SIZE_LIMIT,
	RULE_BELOW_MINIMUM,
	RULE_JOB_COUNT_LIMIT,
	RULE_ARRAY_LIMIT,
	RULE_OVER_BUDGET,
	RULE_DEADLINE,
	/* Rules of the site, and its answer to a dry run. */
	RULE_SITE_RULE,
	RULE_DRY_RUN,
	/* It runs, but not as meant. */
	RULE_IGNORED_DIRECTIVE,
	RULE_MISREAD_DIRECTIVE,
	RULE_REPEATED_OPTION,
	RULE_OVERRIDDEN,
	RULE_MEMORY_UNIT,
	RULE_TIME_UNIT,
	RULE_UNEXPANDED,
	RULE_MISSING_DIRECTORY,
	RULE_NO_GPU,
	RULE_CPUS_FOR_MEMORY,
	RULE_FEWER_NODES,
	RULE_SEVERAL_NODES,
	RULE_PREEMPTIBLE,
	RULE_RESERVATION_ENDS,
	RULE_BUDGET_RUNS_OUT,
	RULE_BUDGET_RESERVED,
	RULE_TEAM_BUDGET,
	RULE_HOME_FULL,
	RULE_NO_JOB,
	RULE_REQUIREMENT,
	RULE_NOT_SENT,
	RULE_UNREADABLE,
	/* The commands. Each is an error where it is certain to end the job. */
	RULE_BAD_INTERPRETER,
	RULE_SHELL_SYNTAX,
	RULE_BROKEN_LINE,
	RULE_MISSING_PROGRAM,
	RULE_MISSING_PATH,
	RULE_MISSING_MODULE,
	RULE_MISSING_ENVIRONMENT,
	RULE_CONDA_NOT_SET_UP,
	RULE_UNWRITABLE_LOG,
	RULE_STEP_TOO_LARGE,
	RULE_UNSET_VARIABLE,
	RULE_GPU_WORKERS,
	RULE_UNUSED_INDEX,
	/* Worth knowing. */
	RULE_WAITS,
	RULE_UNUSABLE_QUEUE,
	RULE_NOT_MODELLED,
	RULE_SUBMIT_FILTER,
	RULE_WHOLE_NODES,
	RULE_ASK_LESS,
	RULE_PICKED,
	RULE_WORKING_DIRECTORY,
	RULE_OFFLINE,
	RULE_UNPUBLISHED,
	RULE_COUNT
};

const char *rule_name(enum rule rule);
bool finding_is(const struct finding *finding, enum rule rule);
/* The first finding, or the first error, under RULE; or NULL. */
const struct finding *check_result_find(const struct check_result *result, enum rule rule);
const struct finding *check_result_find_error(const struct check_result *result, enum rule rule);

/* A directory that the job needs, and the finding to add if it is not there. */
struct needed_directory {
	const char *path;
	struct finding finding;
};

struct report {
	struct arena *arena;
	struct check_result result;
	const struct request *request; /* the part being checked, for its lines; or NULL */
	size_t part;
	struct needed_directory *directories;
	size_t directory_count;
	const char *start_directory; /* of the job, if the script names one */
	bool price_unknown;	     /* something that is not modelled could change the charge */
};

struct report report_new(struct arena *arena);
/* One in ARENA, for a parser whose findings are not shown. */
struct report *report_scratch(struct arena *arena);
/* The finding has its rule's severity and brief, and FIELD's line. Valid until the next. */
struct finding *report_add(struct report *report, enum rule rule, enum field field,
			   const char *format, ...) PRINTF_LIKE(4, 5);
/* A finding on LINE of the script, or with 0 on all of it. An error makes the verdict refused. */
struct finding *report_line(struct report *report, enum rule rule, size_t line, const char *format,
			    ...) PRINTF_LIKE(4, 5);
/* Whether there are so many findings that only one which changes the verdict is worth adding. */
bool report_is_full(const struct report *report);
/* Adds FINDING, unless one that says the same is there. */
void report_adopt(struct report *report, const struct finding *finding);
/* The same with each finding of OTHER. */
void report_adopt_all(struct report *report, const struct check_result *other);
/* Takes back the last finding, to be added only if PATH is no directory. */
void report_unless_directory(struct report *report, const char *path);
/* Sets the sentence that says how to fix FINDING. */
void report_advise(struct report *report, struct finding *finding, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Makes FINDING's fix one EDIT, which SENTENCE describes. */
void report_propose(struct report *report, struct finding *finding, struct edit edit,
		    const char *sentence);
/* Makes the verdict VERDICT, unless it is already worse. */
void report_raise(struct report *report, enum verdict verdict);
/* Says that WHAT could not be read, which leaves the verdict unknown at best. */
void report_unreadable(struct report *report, const char *what);
/* Says that the site does not publish WHAT, on which the job depends. */
void report_unpublished(struct report *report, enum field field, const char *what);
/* Takes back the findings under RULE about FIELD on LINE, for a better one to be given. */
void report_withdraw(struct report *report, enum rule rule, enum field field, size_t line);
/* Notes why a job that runs would not start at once. */
struct finding *report_wait(struct report *report, enum field field, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Puts the findings in order: the most severe first, then by line. */
void report_sort(struct report *report);

#endif
