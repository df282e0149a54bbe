/* What is known as a script's commands are followed in order, for the files of this folder. */
#ifndef BERTH_CHECK_BODY_WALK_H
#define BERTH_CHECK_BODY_WALK_H

#include "base/map.h"
#include "base/shell_commands.h"
#include "check/body/body.h"

enum { MAX_READ_BYTES = 1 << 20 };

/* Commands that do no work. */
#define IDLE "true : sleep wait"

/* One command, as the shell would run it. */
struct run_command {
	const struct shell_command *written;
	struct words words; /* one whose value is unknown is NULL */
	const char *name;   /* of the first, without its directory; empty if it is unknown */
	bool is_checked;    /* it is reached, and its author does not expect it to fail */
	bool ends_job;	    /* if it fails */
};

struct walk {
	const struct body_input *input;
	const struct body_job *job;
	struct report *report;
	struct arena *arena;
	struct shell_scan scan;
	struct shell_commands commands;
	const char *code; /* the text, with blanks for its comments */
	size_t lookups, expanded_bytes;
	const struct shell_command *broken; /* the last that a backslash and a blank ended */
	size_t broken_finding;

	/* The shell. */
	struct map variables;  /* a NULL value is unknown */
	const char *directory; /* NULL if unknown */
	bool exits_on_error, exits_on_unset;
	bool may_have_exited; /* with success */
	bool is_lost;	      /* code that berth has not read may have set any variable */
	bool is_unsure;	      /* of the directory or a variable, which are likely as known */
	struct words unset_reported;

	/* The disks. */
	bool may_have_made_files, may_have_made_directories;
	bool may_have_made_text; /* a log or a list, whose name is unknown */
	struct words made; /* the names of the files that earlier commands write or test for */

	/* The software. */
	bool path_has_changed;
	bool may_have_conda;	   /* as a shell function */
	bool may_have_other_conda; /* from a module that berth has not read */
	bool hides_environments;   /* they may be anywhere */
	struct words module_path;  /* empty if unknown */
	struct words conda_roots;  /* directories that may be an installation of conda */

	/* The work. */
	size_t work_line; /* of the first command that does any */
	bool has_output;
	bool hides_index, hides_launcher; /* a program that it runs may have one */
};

/* Whether TEXT has any of the words of LIST as a part. */
bool mentions(const char *text, const char *list);
bool has_suffix(const char *word, const char *suffixes);
/* "python" for "python3.12". */
const char *without_version(const char *name, struct arena *arena);

/* Adds a finding; with IS_FATAL, an error that makes the job fail at once. */
struct finding *body_report(struct walk *walk, enum rule rule, size_t line, bool is_fatal,
			    const char *format, ...) PRINTF_LIKE(5, 6);

/* variables.c */
/* The value of one word as WRITTEN; NULL if it is unknown, or could be several words. */
const char *walk_expand(struct walk *walk, const char *written);
struct words walk_expand_all(struct walk *walk, struct words written);
/* Takes in "NAME=value", or "NAME" for a value that is unknown. */
void walk_assign(struct walk *walk, const char *written, bool is_sure);
/* Of the submission; NULL if it is unset. */
const char *walk_inherited(const struct walk *walk, const char *name);
/* A script that tests for a variable knows that it may be unset, so its value is unknown. */
void forget_tested_variables(struct walk *walk);
void forget_variables(struct walk *walk);
/* Takes in what an expansion at TEXT assigns, as ${NAME:=value} and $((NAME++)) do. */
void follow_expansion(struct walk *walk, const char *text);
void check_unset_variables(struct walk *walk, const struct run_command *command);

/* shell.c */
/* False if the commands are not for a shell that berth can follow, or cannot be read. */
bool check_shell(struct walk *walk);
/* Reports a backslash that was meant to continue COMMAND on the next line, and does not. */
void check_line_end(struct walk *walk, const struct shell_command *command);
/* False unless COMMAND is the rest of another, from which it was cut off. */
bool check_stray_options(struct walk *walk, const struct run_command *command);

/* files.c */
enum file_use { USE_PROGRAM, USE_SCRIPT, USE_IMAGE, USE_INPUT, USE_DIRECTORY };

/* PATH, which may be NULL, from the root; NULL if that is unknown. */
const char *walk_path(const struct walk *walk, const char *path);
/* These take what walk_path gives. They know nothing away from the cluster. */
struct path_rights walk_rights(struct walk *walk, const char *path);
const char *walk_read(struct walk *walk, const char *path);
/* The PATHS that are START followed by what PATTERN matches. False if they are unknown. */
bool walk_find(struct walk *walk, const char *start, const char *pattern, struct words *paths);
bool is_exported_function(const struct walk *walk, const char *name);
/* The file that the PATH gives for NAME; empty if there is none, and NULL if that is unknown. */
const char *walk_find_program(struct walk *walk, const char *name);
/* False if it reported that the path as TYPED, which may be NULL, cannot be used. */
bool check_file(struct walk *walk, const struct run_command *command, const char *typed,
		enum file_use use);
bool check_program(struct walk *walk, const struct run_command *command, const char *program);
void check_redirections(struct walk *walk, const struct run_command *command);
/* A script that tests for a file knows that it may be missing, or waits for it. */
void follow_test(struct walk *walk, const struct shell_command *command);
void check_logs(struct walk *walk);

/* modules.c. This and the others that follow a command also take in what it changes. */
void follow_module(struct walk *walk, const struct run_command *command);

/* software.c */
#define CONDA_NAMES "conda mamba forge"
/* The name at the end of PATH, without a modulefile's ".lua". */
const char *last_name(const struct walk *walk, const char *path);
/* Whether an earlier command or job may have made a module or an environment. */
bool may_install(const struct walk *walk);
/* Adds the installation that has PATH, as ROOT/bin/conda or ROOT/envs/NAME. PATH may be NULL. */
void add_conda_root(struct walk *walk, const char *path);
void follow_conda(struct walk *walk, const struct run_command *command);
void follow_source(struct walk *walk, const struct run_command *command);
void follow_eval(struct walk *walk, const struct run_command *command);

/* walk.c */
const char *written_text(const struct walk *walk, const struct shell_command *command);
/* Empty if COMMAND has no such word. */
const char *written_word(const struct shell_command *command, size_t index);
/* Whether it is an exit, or an exec of a program. */
bool leaves_script(const struct shell_command *command);
/* Whether COMMAND, which leaves the script, may do so with success. */
bool may_succeed(const struct shell_command *command);
/* After code that could have done anything. */
void walk_forget(struct walk *walk);

/* programs.c */
/* Follows a command that runs a program, through its launchers, to the files that it needs. */
void follow_program(struct walk *walk, const struct run_command *command);
/* What shows only once all the commands have been read. */
void check_use_of_job(struct walk *walk);

#endif
