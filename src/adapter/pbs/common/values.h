/* PBS's spellings of sizes, times, lists, paths and ids. */
#ifndef BERTH_ADAPTER_PBS_COMMON_VALUES_H
#define BERTH_ADAPTER_PBS_COMMON_VALUES_H

#include "base/amount.h"
#include "base/words.h"
#include "model/native.h"

#include <stdbool.h>

#define AVAILABLE "resources_available"
/* The project of a job that names none. */
#define DEFAULT_PROJECT "_pbs_project_default"

/* DIALECT_PRO is both OpenPBS and PBS Professional. */
enum pbs_dialect { DIALECT_PRO, DIALECT_TORQUE, DIALECT_COUNT };

const char *pbs_title(enum pbs_dialect dialect);
/* The environment variable that has an array task's index. */
const char *pbs_index_variable(enum pbs_dialect dialect);

/* Each takes NULL, and gives UNKNOWN for what PBS would refuse. */
int64_t pbs_bytes(const char *text); /* "4gb"; with no unit, bytes */
int64_t pbs_seconds(const char *text, enum pbs_dialect dialect);
int64_t pbs_date_s(const char *text, bool is_local); /* or else in UTC */
/* The amount of the resource NAME that TEXT stands for: bytes, seconds or a count. */
int64_t pbs_amount(const char *name, const char *text);
bool pbs_true(const char *text);

const char *pbs_format_bytes(int64_t bytes, struct arena *arena);
const char *pbs_format_seconds(int64_t seconds, struct arena *arena);

/* Whether the comma-separated LIST, which may be NULL, has ITEM. */
bool pbs_list_has(const char *list, const char *item);
/* The item of LIST that is ITEM in any case, as OpenPBS takes the names of resources; or NULL. */
const char *pbs_list_spelling(const char *list, const char *item, struct arena *arena);
/* The value of an attribute such as "resources_max.mem", from its two halves; or NULL. */
const char *pbs_attribute(struct native attributes, const char *family, const char *name);

/* PATH without the host that may come before it, as in "head:/home/alice/out". */
const char *pbs_local_path(const char *path);
/* The id of the array that "80[3].head" is in, or is; NULL if it is a plain job. */
const char *pbs_array_of(const char *id, struct arena *arena);

/* The native key of a kind of node that lists the queues of its reservations. */
#define RESERVED_FOR "reservation"

/* Whether the queue NAME, with those ATTRIBUTES, is one that pbs_rsub made for a reservation. */
bool pbs_is_reservation(const char *name, struct native attributes);

#endif
