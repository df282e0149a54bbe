/* The user's command line, put under a launcher, into a container, or both. */
#ifndef BERTH_COMPOSE_COMMAND_LINE_H
#define BERTH_COMPOSE_COMMAND_LINE_H

#include "base/shell_scan.h"
#include "compose/placeholders.h"

enum command_role {
	COMMAND_BUILTIN,  /* it acts on the shell itself, as cd does */
	COMMAND_UTILITY,  /* it prepares or gathers, as mkdir and tee do, and so runs once */
	COMMAND_PROGRAM,  /* the job's work */
	COMMAND_LAUNCHER, /* it starts tasks itself, as mpirun does */
};

/* A program and its arguments, without redirections. */
struct simple_command {
	enum command_role role;
	size_t start;	    /* of its first assignment, or else of the program */
	struct words words; /* as typed, from the program on */
	size_t *offsets;    /* of each of those */
	size_t launcher;    /* which of them is the launcher, with COMMAND_LAUNCHER */
	size_t pipeline;    /* which one of the line's it is in */
};

struct command_line {
	struct shell_scan scan;
	struct simple_command *commands;
	size_t count;
	bool has_launcher;
	bool is_opaque;	     /* it has a form whose commands cannot be taken one by one */
	bool sets_up;	     /* it reads a file into the shell, or changes to an absolute path */
	bool has_once_step;  /* a pipe, an output file or a utility, which tasks must not repeat */
	bool expands;	     /* a variable, a substitution or a pattern */
	bool varies_by_task; /* it uses a value that differs from task to task */
};

struct command_line command_line_read(const char *text, struct arena *arena);
/* Whether a word of LINE is NAME, or a path that ends in it. */
bool command_line_names(const struct command_line *line, const char *name);

/* Where a line is to run. */
struct command_place {
	const char *launcher;  /* to put before a program, or NULL */
	const char *container; /* the words that come before IMAGE, or NULL */
	const char *image;     /* as a word of bash */
	bool image_is_relative;
	bool has_several_nodes;
};

struct placed_command {
	const char *text;   /* NULL if the container has no sure place after a launcher */
	bool has_own_shell; /* which sees only the variables that are exported */
};

struct placed_command command_line_place(const struct command_line *line,
					 const struct command_place *place,
					 const struct placeholder_values *values,
					 struct arena *arena);

#endif
