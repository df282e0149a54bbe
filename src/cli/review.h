/* Reporting a script's verdict, as check, new and submit all do. */
#ifndef BERTH_CLI_REVIEW_H
#define BERTH_CLI_REVIEW_H

#include "advice/wording.h"
#include "cli/json.h"
#include "submit/submission.h"
#include "submit/typed_job.h"

#include <stdio.h>

/* Slurm's own limit on a script is 4 MiB, unless the site raises it. */
enum { MAX_SCRIPT_BYTES = 16 << 20 };

struct composition;

struct checked {
	const char *path;
	const char *text; /* NULL if the file could not be read */
	size_t length;
	const char *error; /* why not */
	struct review review;
	struct fix_list fixes;
	struct start_forecast start;
	int dry_runs;			       /* how many it has had */
	const struct composition *composition; /* the source of TEXT; or NULL */
	const struct outgoing *typed; /* the job of a command line whose script is TEXT; or NULL */
};

/* Reads the file at PATH, or complains. */
struct checked checked_read(struct invocation *call, const char *path);
/* Fetches what a check needs; with WITH_PREVIOUS_RUNS, also what earlier runs used. */
void fetch_for_check(struct invocation *call, bool with_previous_runs);
/* Checks it against those facts, and by a dry run where they leave doubt. */
void checked_check(struct invocation *call, struct checked *checked);
/* checked_check does this for a job that cannot run. */
void checked_find_fixes(struct invocation *call, struct checked *checked);
/* As advice_automatic_fix, once its fixes have been found. */
struct fix checked_automatic_fix(struct invocation *call, const struct checked *checked);
/* Prints each finding of at least MILDEST as a compiler does: place, line, cause and fix. */
void checked_print_findings(const struct checked *checked, enum severity mildest, FILE *to);
/* Prints them all, and then the verdict. */
void checked_print(struct invocation *call, const struct checked *checked, FILE *to);

json_t *checked_json(const void *items, size_t index);
/* The whole report, for a command that gives a SCRIPT. */
void checked_report_script(struct invocation *call, const struct checked *checked,
			   const char *script);
/* Says what could not be read, and returns the exit code. A job that cannot run always exits 1. */
enum exit_code check_result_exit(struct invocation *call, const struct check_result *result);
/* Makes CHECKED stand for JOB, which was made of COMMAND. */
void checked_set_typed(struct checked *checked, const struct typed_command *command,
		       const struct outgoing *job);

#endif
