#include "base/text.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "jobs/log.h"
#include "jobs/log_text.h"
#include "run/signals.h"

#include <string.h>
#include <unistd.h>

enum {
	PIECE_BYTES = 1 << 20,
	MAX_TAIL_BYTES = 16 << 20,
	USUAL_LINES = 1000,
	REST_MS = 1000,
	FIRST_POLL_LOOK = 3, /* so that a job that was about to end is not waited for */
	LOOKS_PER_POLL = 15,
	OVERLAP_BYTES = 256
};

static const struct option_spec options[] = {
	{"follow", 'f', NULL, "keep printing until the job ends"},
	{"stderr|errors", 'e', NULL, "its standard error"},
	{"lines|tail", 'n', "N", "the last N lines; 1,000 by default"},
	{"all", 'a', NULL, "all of it; into a pipe or a file, byte for byte"},
	{"grep|search", 0, "TEXT", "all the lines that have TEXT, in any case"},
	{"path", 0, NULL, "only say where it is"},
	{0},
};

struct reading {
	struct invocation *call;
	int64_t line_count; /* from the end; UNKNOWN for all */
	json_t *lines;	    /* to add to, if JSON is wanted */
	bool verbatim, ends_within_line;
	struct log log;
	struct log_scanner scanner;
	struct buf shown;   /* of a line that is not whole yet */
	struct buf overlap; /* the last bytes taken, by which a rewritten file is known */
	int64_t offset;
};

static bool ask(struct reading *reading, int64_t from, int64_t count)
{
	signals_catch();
	log_ask(&reading->log, from, count);
	while (!log_collect(&reading->log) && errands_wait()) {
	}
	capture_fini(&reading->log.capture);
	signals_release();
	signals_die_if_asked();
	return !reading->log.trouble.text[0];
}

/* A line that grows is added to, and one that is replaced, as a progress bar is, printed anew. */
static void show_line(struct reading *reading, bool whole)
{
	const char *line = buf_text(&reading->scanner.line),
		   *wanted = option(reading->call, "grep");
	const char *added = text_after(line, buf_text(&reading->shown));

	if (wanted && !text_contains_nocase(line, wanted)) {
		return;
	}
	if (reading->lines) {
		json_array_append_new(reading->lines, text_json(line));
		return;
	}
	if (!added) {
		fputs(isatty(STDOUT_FILENO) ? "\r\033[K" : "\n", stdout);
	}
	put(stdout, TONE_PLAIN, "%s", added ? added : line);
	buf_clear(&reading->shown);
	if (whole) {
		putchar('\n');
	} else {
		buf_add(&reading->shown, line);
	}
}

static void show_bytes(struct reading *reading, const char *bytes, size_t length)
{
	if (reading->verbatim) {
		fwrite(bytes, 1, length, stdout);
		reading->ends_within_line =
			length ? bytes[length - 1] != '\n' : reading->ends_within_line;
		return;
	}
	for (size_t i = 0; i < length; i++) {
		if (log_scan(&reading->scanner, bytes[i])) {
			show_line(reading, true);
		}
	}
}

static void finish_line(struct reading *reading)
{
	if (!reading->scanner.whole && reading->scanner.line.length) {
		show_line(reading, true);
	}
}

/* Sets the offset to where the last lines start. */
static bool find_tail(struct reading *reading)
{
	const struct log *log = &reading->log;
	int64_t left = reading->line_count;

	if (!ask(reading, LOG_END, PIECE_BYTES)) {
		return false;
	}
	for (int64_t size = reading->offset = log->size; left > 0;) {
		for (size_t i = log->piece.length; i > 0 && left > 0; i--) {
			reading->offset = log->from + (int64_t)i;
			left -= log->piece.data[i - 1] == '\n' && reading->offset < size;
		}
		reading->offset = left ? log->from : reading->offset;
		if (!left || !log->from || !log->piece.length ||
		    size - log->from >= MAX_TAIL_BYTES) {
			break;
		}
		if (!ask(reading, max64(log->from - PIECE_BYTES, 0),
			 min64(log->from, PIECE_BYTES))) {
			return false;
		}
	}
	if (reading->offset && (left || !option(reading->call, "lines"))) {
		complain("the first %s are left out; --all prints them too",
			 format_bytes(reading->offset).text);
	}
	return true;
}

static bool continues(const struct reading *reading, int64_t from)
{
	const struct log *log = &reading->log;

	return log->from == from && log->piece.length >= reading->overlap.length &&
	       memcmp(buf_text(&log->piece), buf_text(&reading->overlap),
		      reading->overlap.length) == 0;
}

static void start_over(struct reading *reading)
{
	finish_line(reading);
	fflush(stdout);
	complain("%s was truncated", buf_text(&reading->log.path));
	log_scan(&reading->scanner, '\n');
	buf_clear(&reading->overlap);
	reading->offset = 0;
}

/* Prints all that there is from the offset on. */
static bool print_rest(struct reading *reading)
{
	const struct log *log = &reading->log;

	do {
		int64_t from = reading->offset - (int64_t)reading->overlap.length;

		if (!ask(reading, from, PIECE_BYTES)) {
			return false;
		}
		if (!continues(reading, from)) {
			start_over(reading);
			continue;
		}
		show_bytes(reading, buf_text(&log->piece) + reading->overlap.length,
			   log->piece.length - reading->overlap.length);
		size_t kept = (size_t)min64((int64_t)log->piece.length, OVERLAP_BYTES);

		buf_clear(&reading->overlap);
		buf_append(&reading->overlap, buf_text(&log->piece) + log->piece.length - kept,
			   kept);
		reading->offset = from + (int64_t)log->piece.length;
	} while (reading->offset < log->size && !ferror(stdout));
	return true;
}

/* True also where that cannot be told. */
static bool is_queued(struct invocation *call, const char *id)
{
	cluster_expire(call->cluster, WANT(SOURCE_MY_JOBS));
	fetch(call, WANT(SOURCE_MY_JOBS));

	struct source_status standing = cluster_source_status(call->cluster, SOURCE_MY_JOBS);
	struct arena scratch = {0};
	struct job_set listed = lookup_in(cluster_facts(call->cluster).my_jobs, id, &scratch);
	bool goes_on = listed.count && !job_has_ended(listed.items[0]);

	arena_fini(&scratch);
	return goes_on || standing.error || standing.caveat || standing.bad_records;
}

static bool follow(struct reading *reading, const char *id)
{
	struct error told = {""};
	bool ok = true, queued = true;

	for (int64_t looks = 1; queued && !ferror(stdout); looks++) {
		if (!text_equal(told.text, reading->log.trouble.text) &&
		    reading->log.trouble.text[0]) {
			complain("%s; waiting for it", reading->log.trouble.text);
		}
		told = reading->log.trouble;
		if (!reading->scanner.whole) {
			show_line(reading, false);
		}
		rest(REST_MS);
		queued = (looks != FIRST_POLL_LOOK && looks % LOOKS_PER_POLL) ||
			 is_queued(reading->call, id);
		ok = print_rest(reading);
	}
	return ok;
}

static void locate(struct reading *reading, const struct job *job)
{
	signals_catch();
	log_open(&reading->log, reading->call->cluster, job,
		 option(reading->call, "stderr") != NULL);
	while (!log_locate(&reading->log, job) && errands_wait()) {
	}
	capture_fini(&reading->log.search.capture);
	signals_release();
	signals_die_if_asked();
}

static enum exit_code print_log(struct reading *reading, const struct job *job, json_t *logs)
{
	struct invocation *call = reading->call;
	const char *id = arena_strdup(&call->arena, job->id); /* following renews the snapshots */
	bool following = option(call, "follow") && !job_has_ended(job) &&
			 !cluster_is_recorded(call->cluster);
	bool waiting = job_is_waiting(job);

	locate(reading, job);

	bool ok = !reading->log.trouble.text[0];

	if (ok && option(call, "path")) {
		if (!logs) {
			say(stdout, TONE_PLAIN, "%s", buf_text(&reading->log.path));
		}
	} else if (ok) {
		ok = (!known(reading->line_count) || find_tail(reading)) && print_rest(reading);
		ok = following ? follow(reading, id) : ok;
	}
	finish_line(reading);
	if (logs) {
		json_array_append_new(
			logs,
			object_of("id", text_json(id), "path",
				  text_json(text_or(buf_text(&reading->log.path), NULL)), "error",
				  text_json(text_or(reading->log.trouble.text, NULL)), "lines",
				  ok && !option(call, "path") ? json_incref(reading->lines)
							      : json_null()));
	}
	if (!ok) {
		fflush(stdout);
		complain("job %s: %s%s", id, reading->log.trouble.text,
			 waiting && !following && reading->log.path.length
				 ? "; the job has not started"
				 : "");
	}
	return ok ? EXIT_WELL : EXIT_UNKNOWN;
}

static enum exit_code print_logs(struct invocation *call, struct job_set jobs, int64_t line_count)
{
	json_t *logs = call->json ? json_array() : NULL;
	bool verbatim = option(call, "all") && !option(call, "grep") && !isatty(STDOUT_FILENO);
	enum exit_code code = EXIT_WELL;

	for (size_t i = 0; i < jobs.count; i++) {
		struct reading reading = {.call = call,
					  .line_count = line_count,
					  .lines = logs ? json_array() : NULL,
					  .verbatim = verbatim};

		if (jobs.count > 1 && !logs && !option(call, "path")) {
			say(stdout, TONE_STRONG, "==> %s <==", jobs.items[i]->id);
		}
		code = print_log(&reading, jobs.items[i], logs) ? EXIT_UNKNOWN : code;
		if (reading.ends_within_line && i + 1 < jobs.count) { /* a heading follows */
			putchar('\n');
		}
		json_decref(reading.lines);
		log_close(&reading.log);
		buf_fini(&reading.scanner.line);
		buf_fini(&reading.shown);
		buf_fini(&reading.overlap);
	}
	if (logs) {
		report_begin(call);
		report_member("logs", logs);
		report_end();
	}
	return code;
}

static enum exit_code run(struct invocation *call)
{
	int64_t line_count =
		option(call, "lines") ? amount_parse(option(call, "lines")) : USUAL_LINES;
	struct job_set jobs, started = {0};

	if (!known(line_count)) {
		return usage_error(call, "--lines takes a whole number, not '%s'",
				   option(call, "lines"));
	}
	if (call->json && (option(call, "follow") || option(call, "all"))) {
		return usage_error(call, "--json cannot be used with --follow or --all");
	}
	enum exit_code code = find_my_job(call, &jobs);

	if (code != EXIT_WELL) {
		return code;
	}
	for (size_t i = 0; i < jobs.count; i++) {
		if (!job_is_waiting(jobs.items[i]) && known(jobs.items[i]->start_s)) {
			job_set_add(&started, &call->arena, jobs.items[i]);
		}
	}
	if (started.count > 1 && option(call, "follow")) {
		return usage_error(call, "--follow takes one task of an array, as %s",
				   started.items[0]->id);
	}
	bool whole = option(call, "all") || (option(call, "grep") && !option(call, "lines"));

	return print_logs(call, started.count ? started : (struct job_set){jobs.items, 1},
			  whole ? UNKNOWN : line_count);
}

const struct command logs_command = {
	.name = "logs",
	.operands = "JOB",
	.summary = "print or follow a job's output",
	.about = "Prints the end of a job's log, or of each task's. Progress bars show their last "
		 "state, and other control sequences are dropped. --all into a pipe or a file is "
		 "an exact copy.",
	.examples = "berth logs 4107 -f\tfollow it\n"
		    "berth logs 4112_3 --stderr\tone task's errors\n"
		    "berth logs 4112 --grep error\tsearch every task's log",
	.least_operands = 1,
	.most_operands = 1,
	.options = options,
	.run = run,
};
