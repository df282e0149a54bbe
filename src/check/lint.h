/* Faults in the text of a script that every scheduler has: its bytes, its #! line, its layout. */
#ifndef BERTH_CHECK_LINT_H
#define BERTH_CHECK_LINT_H

#include "check/report.h"
#include "model/snapshot.h"

/* How one scheduler's submit command reads a file. */
struct lint_dialect {
	const char *program;   /* "sbatch" */
	const char *keyword;   /* "SBATCH"; NULL if its files are not shell scripts */
	const char *separator; /* a directive that is not an option, such as "hetjob"; or NULL */
	bool allows_indent, needs_interpreter;
	/* The verdict on a file with each fault; VERDICT_RUNS where it does no harm. */
	enum verdict with_byte_order_mark, with_crlf, with_lone_cr;
	const char *foreign_marks[2]; /* of other schedulers' directives that it ignores */
	const char *foreign_fix;
	bool (*has_long_option)(const struct facts *facts, const char *name); /* may be NULL */
};

/* A script, and what the scheduler's own parser found in it. */
struct lint {
	const struct lint_dialect *dialect;
	struct report *report;
	const struct facts *facts;
	const char *path; /* or NULL */
	const char *text;
	size_t length;
	const char *mark;    /* that starts a directive, such as "#SBATCH" */
	size_t header_end;   /* the offset at which a new directive goes */
	size_t command_line; /* the number of the first; 0 if there is none */
};

/* Reports every fault. False if the file is not text that can be read line by line. */
bool lint_script(const struct lint *lint);
/*
 * A finding on the characters in a directive that only look like ASCII; its message is NULL if
 * there are none. It is not reported, since they do no harm in a value such as a job's name.
 */
struct finding lint_look_alikes(const struct lint *lint, struct script_line line);

#endif
