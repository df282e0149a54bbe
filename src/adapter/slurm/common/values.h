/* The spellings in which Slurm prints things. Every TEXT may be NULL. */
#ifndef BERTH_ADAPTER_SLURM_COMMON_VALUES_H
#define BERTH_ADAPTER_SLURM_COMMON_VALUES_H

#include "base/words.h"
#include "model/limit.h"
#include "model/native.h"
#include "model/queue.h"

struct query;

enum { SLURM_MAX_FIELDS = 128 };

/* Cuts the first "Key=value" off *LINE, in place. A value runs on to the next key. */
bool slurm_next_pair(char **line, struct native_pair *pair);
/* Splits LINE in that way, into as many pairs as PAIRS holds. */
struct native slurm_split_pairs(char *line, struct native_pair pairs[SLURM_MAX_FIELDS]);

/* The header of a table with "|" between fields, by which its rows are read. */
struct slurm_table {
	struct words titles;
	struct native_pair pairs[SLURM_MAX_FIELDS];
};

/*
 * For a query whose state starts with such a table. The first LINE is the header, which must have
 * REQUIRED; later ones are split in place and given to TAKE. False if the line is bad.
 */
bool slurm_read_row(struct query *query, char *line, const char *required,
		    bool (*take)(struct query *query, struct native row));

/* TEXT, or NULL if it is one of Slurm's ways of saying nothing. */
const char *slurm_text(const char *text);
/* A list with commas; empty for nothing, and for "ALL". */
struct words slurm_list(struct arena *arena, const char *text);
/* Whether the list with commas holds WORD, in any case. */
bool slurm_list_has(const char *text, const char *word);
/* How many IDS lists, as "0-1,8-9" does 4. */
int64_t slurm_count_ids(const char *ids);
/* "[D-][H:]M:S". */
int64_t slurm_seconds(const char *text);
struct limit slurm_time_limit(const char *text, const char *source);
struct limit slurm_count_limit(const char *text, const char *source);
/* From PREFIX "PerCPU" or PREFIX "PerNode" among PAIRS. */
struct memory slurm_memory(struct native pairs, const char *prefix);
enum preemption slurm_preempt_mode(const char *mode);

/* One item of a list like "cpu=8,mem=32G,gres/gpu:a100=1". */
struct slurm_tres {
	char resource[128]; /* under the model's name for it */
	const char *value;  /* runs to the next comma */
};

/* Reads the item at *CURSOR and moves past it. False at the end. */
bool slurm_next_tres(const char **cursor, struct slurm_tres *tres);
/* The number that VALUE starts with, its K, M, G or T applied; memory in bytes. */
int64_t slurm_tres_amount(const char *resource, const char *value);
/* The amount of RESOURCE in LIST, which may be NULL; UNKNOWN if it is not there. */
int64_t slurm_tres_find(const char *list, const char *resource);
/* Sets a limit in SCOPE for each item of the list TEXT. */
void slurm_add_tres(struct tres_limits *limits, struct arena *arena, enum scope scope,
		    const char *text, const char *source);

/* One item of a list like "gpu:a100:4(S:0-1),shard:8". */
struct slurm_gres {
	char name[64], type[128]; /* TYPE is empty if there is none */
	int64_t count;
	const char *detail; /* just inside the brackets, or NULL */
};

bool slurm_next_gres(const char **cursor, struct slurm_gres *gres);

#endif
