/* Reporting a script's verdict, as check, new and submit all do. */
#ifndef BERTH_CLI_REVIEW_H
#define BERTH_CLI_REVIEW_H

#include "advice/wording.h"
#include "cli/json.h"
#include "submit/submission.h"

#include <stdio.h>

struct composition;

struct checked {
	const char *path;
	const char *text; /* NULL if the file could not be read */
	size_t length;
	const char *error; /* why not */
	struct review review;
	struct fix_list fixes;
	int dry_runs; /* that have been spent on it */
	const struct composition
		*composition; /* that wrote TEXT, whose remarks are added; or NULL */
};

/* Reads the file at PATH, or complains. */
struct checked checked_read(struct invocation *call, const char *path);
/* Fetches what judging a script takes; with WANTS_PRECEDENT, also what earlier runs used. */
void fetch_for_judging(struct invocation *call, bool wants_precedent);
/* Judges it by those facts, and by a dry run where they leave doubt. */
void checked_check(struct invocation *call, struct checked *checked);
/* checked_check does this for a job that cannot run. */
void checked_find_fixes(struct invocation *call, struct checked *checked);
/* As advice_automatic_fix, once its fixes have been found. */
struct fix checked_automatic_fix(struct invocation *call, const struct checked *checked);
/* As a compiler does: the place, the line itself, the cause and the cure. Then the verdict. */
void checked_print(struct invocation *call, const struct checked *checked, FILE *to);
/* The last part of that: each fix, with its number and price. */
void checked_print_fixes(struct invocation *call, const struct checked *checked, FILE *to);
json_t *checked_json(const void *items, size_t index);
/* The whole report, for a command that gives a SCRIPT. */
void checked_report_script(struct invocation *call, const struct checked *checked,
			   const char *script);
/* The exit code for VERDICT, after saying what could not be read. */
enum exit_code verdict_exit(struct invocation *call, enum verdict verdict);
/* The same, and bad news also for a job that has an error and an unknown verdict. */
enum exit_code check_result_exit(struct invocation *call, const struct check_result *result);

#endif
