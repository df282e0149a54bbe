/* The reader's stages for quotas that users share: a group's, a project's and a Lustre pool's. */
#ifndef BERTH_QUOTA_SHARED_H
#define BERTH_QUOTA_SHARED_H

#include "run/query.h"

bool shared_plan_group(struct query *query, struct command_spec *command);
bool shared_plan_project(struct query *query, struct command_spec *command);
enum outcome shared_finish(struct query *query, const struct command_end *end, struct error *err);
bool shared_plan_pool(struct query *query, struct command_spec *command);
bool shared_record_pool(struct query *query, char *text);
bool shared_plan_pool_quota(struct query *query, struct command_spec *command);
enum outcome shared_finish_repeated(struct query *query, const struct command_end *end,
				    struct error *err);
bool shared_plan_groups(struct query *query, struct command_spec *command);
bool shared_record_groups(struct query *query, char *text);
bool shared_plan_other_group(struct query *query, struct command_spec *command);

#endif
