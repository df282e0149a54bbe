/* {task}, {cpus} and {COLUMN} in a command, and a command that was typed as several words. */
#ifndef BERTH_COMPOSE_PLACEHOLDERS_H
#define BERTH_COMPOSE_PLACEHOLDERS_H

#include "adapter/adapter.h"

#define PLACEHOLDER_TASK "{task}"
#define PLACEHOLDER_CPUS "{cpus}"

struct placeholder_values {
	const char *task, *cpus; /* words of bash that give a number, and need no quotes */
	struct words columns,
		variables;	    /* of a sweep: {COLUMN} is the variable in the same place */
	const char *index_variable; /* which is expanded even in single quotes; or NULL */
};

/* The length of the {COLUMN} at OFFSET of TEXT, with its place in *INDEX; 0 if there is none. */
size_t placeholder_column(const char *text, size_t offset, const struct placeholder_values *values,
			  size_t *index);

/* Fills them in wherever they stand in COMMANDS, in quotes too. ${task} is the shell's own. */
const char *placeholders_expand(const char *commands, const struct placeholder_values *values,
				struct arena *arena);

/* Fills them in in the name of a log, where no shell does. The index variable counts as {task}. */
const char *placeholders_expand_path(const char *path, const struct placeholder_values *values,
				     struct arena *arena);

/*
 * A program and its arguments as a line of bash. All is literal text but the placeholders, the
 * variables that ADAPTER's scheduler sets for a job, and any NAME=value before the program.
 */
const char *command_from_words(struct words words, const struct adapter *adapter,
			       struct arena *arena);

#endif
