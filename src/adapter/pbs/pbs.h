/* OpenPBS, PBS Professional and Torque, through the text that their clients print. */
#ifndef BERTH_ADAPTER_PBS_PBS_H
#define BERTH_ADAPTER_PBS_PBS_H

#include "adapter/adapter.h"
#include "adapter/pbs/common/values.h"

extern const struct adapter pbs_adapter, torque_adapter;

/* The parts of the tables, by dialect. */
extern const struct reader pbs_settings_readers[DIALECT_COUNT], pbs_queues_readers[DIALECT_COUNT],
	pbs_nodes_readers[DIALECT_COUNT], pbs_my_jobs_readers[DIALECT_COUNT],
	pbs_all_jobs_readers[DIALECT_COUNT], pbs_history_readers[DIALECT_COUNT],
	pbs_usage_readers[DIALECT_COUNT];
extern const struct convert_ops pbs_convert_ops[DIALECT_COUNT];
extern const struct job_ops pbs_job_ops[DIALECT_COUNT];

/* The reason_words of a job that qhold holds. */
#define OWNERS_HOLD "held by its owner"

/* NULL if ATTRIBUTES are not those of a job. The job lives in ARENA. */
struct job *pbs_job(const char *id, struct native attributes, enum pbs_dialect dialect,
		    bool has_local_times, struct arena *arena, struct arena *scratch);
/* The value of one of the job's variables, or NULL. */
const char *pbs_job_variable(struct native attributes, const char *name, struct arena *arena);
/* The #PBS lines that would ask for the same again, and the request that such lines make. */
const char *pbs_job_directives(struct native attributes, enum pbs_dialect dialect,
			       struct arena *arena);
struct request pbs_read_text(enum pbs_dialect dialect, const char *text, struct arena *arena);
/* Sets the reason, its words and whether it is stuck, for a job that has not started. */
void pbs_explain_wait(struct job *job, struct native attributes, struct arena *arena);

struct restated pbs_restate(enum pbs_dialect dialect, const struct job *job,
			    const struct job_origin *origin, struct arena *arena);
struct task_subset pbs_keep_tasks(const struct check_input *input, const char *directory,
				  const struct job_set *jobs, struct arena *arena);

/* As the members of struct rules. */
bool pbs_read_command(enum pbs_dialect dialect, struct words argv, struct arena *arena,
		      struct typed_command *command);
void pbs_describe_job(enum pbs_dialect dialect, const struct check_input *input,
		      struct report *report, struct body_job *job);

bool pbs_can_change(const struct request *change);
const char *pbs_obstacle(const struct action *action, const struct job *job);
const char *pbs_pro_obstacle(const struct action *action, const struct job *job);
enum reach pbs_reach(const struct action *action, const struct job *job);
void pbs_plan_action(enum pbs_dialect dialect, const struct action *action, struct arena *arena,
		     struct command_spec *command);
struct action_result pbs_finish_action(const struct action *action, const char *output,
				       const struct command_end *end, struct arena *arena);

#endif
