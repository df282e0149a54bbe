/* HTCondor, through its client commands. */
#ifndef BERTH_ADAPTER_CONDOR_CONDOR_H
#define BERTH_ADAPTER_CONDOR_CONDOR_H

#include "adapter/adapter.h"
#include "adapter/condor/classad/classad.h"

extern const struct adapter condor_adapter;
extern const struct convert_ops condor_convert_ops;
extern const struct reader condor_settings_reader, condor_my_jobs_reader, condor_all_jobs_reader,
	condor_history_reader, condor_slots_reader, condor_usage_reader;

/* The native state of the record for jobs that late materialization has yet to make. */
#define UNMADE_STATE "Unmaterialized"
/* What marks their request. */
#define UNMADE_ATTRIBUTE "JobIsUnmaterialized"
/* The reason of a held job that has been given more of what it ran out of. */
#define HOLD_RAISED "awaits release"
/* With this starts the command of each job of a DAG. The DAG's file follows, if it is known. */
#define DAG_COMMAND "condor_submit_dag"
/* Where a job of berth's gathers what is to be sent back. */
#define GATHERED_OUTPUTS ".outputs"

/* A static or partitionable slot. */
struct slot {
	const struct ad *now;
	struct ad idle; /* as it would be with no job on it, and not drained */
	bool is_unclaimed;
};

/* What a node keeps as its own. */
struct machine {
	struct slot *slots;
	size_t slot_count;
};

struct ads {
	const struct ad **items;
	size_t count;
};

/* The ads of SLOT's available GPUs. */
struct ads condor_slot_gpus(const struct ad *slot, struct arena *arena);

/* A setting of the pool's; NULL if it is empty or was not read. */
const char *condor_knob(const struct facts *facts, const char *name);
/* Before the keys of the schedd's rules, as they are written. */
#define RAW_RULE "raw:"
/* The key that is set if those came from the schedd itself, and so are all that there are. */
#define SCHEDD_ANSWERED "schedd answered"
/* One of the schedd's rules, as it is written or with its macros expanded; or NULL. */
const char *condor_raw_rule(const struct facts *facts, const char *name);
const char *condor_rule(const struct facts *facts, const char *name);
/* Whether a submit requirement or a job transform may test or set ATTRIBUTE. */
bool condor_rules_mention(const struct facts *facts, const char *attribute);
/* -1, 0 or 1: the pool's release against VERSION, to as many parts. An unknown one is recent. */
int condor_compare_version(const struct facts *facts, const char *version);
/* The time after which JOB is put on hold. */
struct limit condor_wall(const struct ad *job, struct arena *arena);
/* UNKNOWN if JOB asks for a number that cannot be worked out. */
int64_t condor_gpus(const struct ad *job, struct arena *arena);
/* Whether JOB is the DAGMan of its group. */
bool condor_runs_dag(const struct job *job);
/* What JOB is charged to, or NULL. */
const char *condor_project(const struct ad *job, struct arena *arena);
/* "4GB" or "1536MB", as a submit file has it. */
struct label condor_size(int64_t bytes);
/* AMOUNT, in the unit of FIELD's attribute, as "8 CPUs" or "4G of disk". */
struct label condor_amount_phrase(enum field field, int64_t amount);

/* A few words for a hold; NULL for a code that berth does not know. */
const char *condor_hold_words(int64_t code, int64_t subcode);
/* How a job ended that was removed after that hold. */
enum job_end condor_hold_end(int64_t code, int64_t subcode);
/* Whether the hold says for certain that the job used all of its memory. */
bool condor_hold_is_for_memory(int64_t code, int64_t subcode);
struct hold_cause condor_hold_cause(const struct job *job);
struct explanation condor_explain(const struct job *job);
/* From a waiting job's whole ad. Jobs with one key have one request. */
struct request condor_queued_request(const struct ad *job, struct arena *arena);
const char *condor_request_key(const struct ad *job, struct arena *arena);

struct request condor_read(const struct check_input *input, struct arena *arena);
struct request condor_check(const struct check_input *input, struct report *report);
const char *condor_write(const struct check_input *original, const struct request *request,
			 struct arena *arena, enum field *fault, struct error *err);
struct words condor_interactive(const struct request *request, const char *shell,
				struct arena *arena);

struct words condor_script_paths(const struct job *job, const struct job_origin *origin,
				 struct arena *arena);
struct restated condor_restate(const struct facts *facts, const struct job *job,
			       const struct job_origin *origin, char *const *environment,
			       struct arena *arena);
struct task_subset condor_keep_tasks(const struct check_input *input, const char *directory,
				     const struct job_set *jobs, struct arena *arena);

bool condor_budgets(const struct facts *facts, struct arena *arena, struct budget_list *out);

bool condor_can_change(const struct request *change);
const char *condor_obstacle(const struct action *action, const struct job *job);
enum reach condor_reach(const struct action *action, const struct job *job);
void condor_plan_action(const struct action *action, struct arena *arena,
			struct command_spec *command);
struct action_result condor_finish_action(const struct action *action, const char *output,
					  const struct command_end *end, struct arena *arena);

#endif
