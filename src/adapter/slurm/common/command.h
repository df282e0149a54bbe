/* What every query of Slurm shares: its environment, its deadline, and its ways of failing. */
#ifndef BERTH_ADAPTER_SLURM_COMMON_COMMAND_H
#define BERTH_ADAPTER_SLURM_COMMON_COMMAND_H

#include "run/query.h"

/* Plans the command of the blank-separated WORDS. */
void slurm_plan_query(struct command_spec *command, struct arena *arena, const char *words);
/* The same for a stage. Always true, for it to return. */
bool slurm_plan(struct query *query, struct command_spec *command, const char *words);
/* Adds the argument KEY=VALUE, unless VALUE is NULL. */
void slurm_add_setting(struct command_spec *command, struct arena *arena, const char *key,
		       const char *value);
enum outcome slurm_finish(struct query *query, const struct command_end *end, struct error *err);
/* For a command that always prints something: silence from it is a failure. */
enum outcome slurm_finish_nonempty(struct query *query, const struct command_end *end,
				   struct error *err);
/* ID as Slurm takes it, which is not always as it prints it. */
const char *slurm_spell_job_id(const char *id, struct arena *arena);

#endif
