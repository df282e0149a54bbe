/*
 * squeue joins the pending tasks of an array into one record even where they differ, as when one
 * is held or has been changed, and gives their reasons as "None,JobHeldUser"
 * (_combine_pending_array_tasks, 22.05 to 26.05). This stage follows the user's squeue, lists
 * such arrays task by task, and joins only the tasks that Slurm itself keeps in one record.
 * Where that fails, or the arrays are too large, squeue's joined records stay.
 */
#ifndef BERTH_ADAPTER_SLURM_READ_JOINED_TASKS_H
#define BERTH_ADAPTER_SLURM_READ_JOINED_TASKS_H

#include "run/query.h"

bool slurm_plan_joined_tasks(struct query *query, struct command_spec *command);
enum outcome slurm_finish_joined_tasks(struct query *query, const struct command_end *end,
				       struct error *err);

#endif
