/* Slurm through slurmrestd: other readers and actions, and the same rules with fewer facts. */
#ifndef BERTH_ADAPTER_SLURM_REST_REST_H
#define BERTH_ADAPTER_SLURM_REST_REST_H

#include "adapter/adapter.h"
#include "run/token.h"

extern const struct adapter slurm_rest_adapter;

/* The parts of the table. */
extern const struct reader rest_settings_reader, rest_my_jobs_reader, rest_all_jobs_reader,
	rest_nodes_reader, rest_queues_reader, rest_limits_reader, rest_usage_reader;

struct request rest_check(const struct check_input *input, struct report *report);
void rest_plan_action(const struct action *action, struct arena *arena,
		      struct command_spec *command);
struct action_result rest_finish_action(const struct action *action, const char *output,
					const struct command_end *end, struct arena *arena);
/* The body of a submission in version API; NULL if the script asks for what that cannot carry. */
const char *rest_submission(const struct action *action, int api, struct arena *arena,
			    struct error *err);

/* How slurmrestd takes a JSON web token. */
extern const struct rest_auth slurm_rest_auth;

#endif
