/* PBS's spellings of sizes, times, lists and array indexes. */
#ifndef BERTH_ADAPTER_PBS_VALUES_H
#define BERTH_ADAPTER_PBS_VALUES_H

#include "base/amount.h"
#include "base/words.h"
#include "model/native.h"

/* OpenPBS and PBS Professional speak alike. */
enum dialect { DIALECT_PRO, DIALECT_TORQUE, DIALECT_COUNT };

const char *dialect_title(enum dialect dialect);

/* Each takes NULL, and gives UNKNOWN for what PBS would refuse. */
int64_t pbs_bytes(const char *text); /* "4gb"; with no unit, bytes */
int64_t pbs_seconds(const char *text, enum dialect dialect);
int64_t pbs_date_s(const char *text);
/* The amount of the resource NAME that TEXT stands for: bytes, seconds or a count. */
int64_t pbs_amount(const char *name, const char *text);
bool pbs_true(const char *text);

const char *pbs_format_bytes(int64_t bytes, struct arena *arena);
const char *pbs_format_seconds(int64_t seconds, struct arena *arena);

/* Whether the comma-separated LIST, which may be NULL, has ITEM. */
bool pbs_list_has(const char *list, const char *item);
/* The value of an attribute such as "resources_max.mem", from its two halves; or NULL. */
const char *pbs_attribute(struct native attributes, const char *family, const char *name);

struct index_range {
	int64_t first, last, step;
};

/* Reads one range of "1,3,5-9:2" and moves past its comma. False at the end, or at a fault. */
bool pbs_next_range(const char **cursor, struct index_range *range);
/* How many tasks an array such as "1-10%2" has; UNKNOWN if it is malformed. */
int64_t pbs_count_tasks(const char *array);
/* The id of the array that "80[3].head" is in, or is; NULL if it is a plain job. */
const char *pbs_array_of(const char *id, struct arena *arena);

#endif
