/*
 * The one object that --json prints, written a member at a time so that a long list is never
 * whole in memory. Unknown is null; a limit known not to exist is "unlimited".
 */
#ifndef BERTH_CLI_JSON_H
#define BERTH_CLI_JSON_H

#include "cli/command.h"
#include "forecast/start.h"
#include "inventory/capacity.h"
#include "model/verdict.h"

#include <jansson.h>

typedef json_t *json_maker(const void *items, size_t index);

/* The whole object, from pairs of key and json_t; or with one list, as json_out_list takes it. */
#define json_print(call, ...) json_print_object(call, object_of(__VA_ARGS__))
void json_print_object(struct invocation *call, json_t *members);
void json_print_list(struct invocation *call, const char *key, bool is_known, size_t count,
		     json_maker *make, const void *items);

/* The same in steps. This opens the object, with "format", "mode" and how the fetched "sources"
 * stand. */
void json_out_begin(struct invocation *call);
/* These take ownership of VALUE. */
void json_out_member(const char *key, json_t *value);
/* A list of COUNT elements, each made on demand; null unless KNOWN. */
void json_out_list(const char *key, bool is_known, size_t count, json_maker *make,
		   const void *items);
void json_out_end(void);
/*
 * For a command that is run on several clusters: holds back the next object, which is CLUSTER's;
 * and prints those that were held back as one, in which each job names its cluster.
 */
void json_out_gather(const char *cluster);
void json_out_gathered(void);

/* A new object, or OBJECT with more members, from pairs of key and json_t, which it owns. */
#define object_of(...) object_with(json_object(), __VA_ARGS__)
#define object_with(object, ...) json_add_members(object, __VA_ARGS__, (const char *)NULL)
json_t *json_add_members(json_t *object, const char *key, ...);

json_t *text_json(const char *text);
json_t *words_json(struct words words);
json_t *amount_json(int64_t amount);
json_t *su_json(int64_t msu);
json_t *unit_json(struct currency currency);
/* Gives OBJECT, with cost_su, cost_unit and costs added. */
json_t *with_cost(json_t *object, const struct cost *cost);
json_t *limit_json(struct limit limit, json_t *(*convert)(int64_t));
json_t *gpus_json(const struct node_group *pool);
/* Null unless it is known. */
json_t *start_json(struct start_forecast start);
/* The time at which a budget runs out; INT64_MAX is never. */
json_t *runs_out_json(int64_t time_s);

/* The elements that more than one command prints. */
/* An object with those of job_members that are in LIST: IN_JOBS or IN_HISTORY. */
json_t *job_members_json(const struct job *job, unsigned list);
json_t *findings_json(const struct finding *findings, size_t count);
json_t *job_json(const void *jobs, size_t index);
json_t *budget_json(const void *budgets, size_t index);
json_t *place_json(const void *places, size_t index);

#endif
