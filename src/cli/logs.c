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
	PAUSE_MS = 1000,
	PEEK_PAUSE_MS = 3000, /* since each look asks the scheduler and the node */
	FIRST_POLL_LOOK = 3,  /* so that a job that was about to end is not waited for */
	LOOKS_PER_POLL = 15,
	OVERLAP_BYTES = 256
};

static const struct option_spec options[] = {
	{"follow", 'f', NULL, "keep printing until the job ends"},
	{"stderr|errors", 'e', NULL, "its standard error"},
	{"lines|tail", 'n', "N", "the last N lines; 1,000 by default"},
	{"all", 'a', NULL, "all of it; into a pipe or a file, byte for byte"},
	{"grep|search", 0, "TEXT", "all the lines that have TEXT, in any case"},
	{"path", 0, NULL, "print only its path"},
	{0},
};

struct log_reader {
	struct invocation *call;
	int64_t line_count;  /* from the end; UNKNOWN for all */
	json_t *lines;	     /* to add to, if JSON is wanted */
	const char *heading; /* the id to print above its first line, or NULL */
	bool verbatim, ends_within_line;
	struct log log;
	struct log_scanner scanner;
	struct buf shown;   /* of a line that is not whole yet */
	struct buf overlap; /* the last bytes taken, by which a rewritten file is known */
	int64_t offset;
};

static bool ask(struct log_reader *reader, int64_t from, int64_t count)
{
	signals_catch();
	log_ask(&reader->log, from, count);
	while (!log_collect(&reader->log) && capture_wait_any()) {
	}
	task_fini(&reader->log.capture);
	signals_release();
	signals_die_if_asked();
	return !reader->log.trouble.text[0];
}

static void show_heading(struct log_reader *reader)
{
	if (reader->heading) {
		output_line(stdout, TONE_STRONG, "==> %s <==", reader->heading);
	}
	reader->heading = NULL;
}

/* A line that grows is extended. One that is replaced, as a progress bar is, is reprinted. */
static void show_line(struct log_reader *reader, bool whole)
{
	const char *line = buf_text(&reader->scanner.line),
		   *wanted = option_value(reader->call, "grep");
	const char *added = text_after(line, buf_text(&reader->shown));

	if (wanted && !text_contains_nocase(line, wanted)) {
		return;
	}
	if (reader->lines) {
		json_array_append_new(reader->lines, text_json(line));
		return;
	}
	show_heading(reader);
	if (!added) {
		fputs(isatty(STDOUT_FILENO) ? "\r\033[K" : "\n", stdout);
	}
	output_part(stdout, TONE_PLAIN, "%s", added ? added : line);
	buf_set(&reader->shown, whole ? "" : line);
	if (whole) {
		putchar('\n');
	}
}

static void show_bytes(struct log_reader *reader, const char *bytes, size_t length)
{
	if (reader->verbatim) {
		fwrite(bytes, 1, length, stdout);
		if (length) {
			reader->ends_within_line = bytes[length - 1] != '\n';
		}
		return;
	}
	for (size_t i = 0; i < length; i++) {
		if (log_scan(&reader->scanner, bytes[i])) {
			show_line(reader, true);
		}
	}
}

static void finish_line(struct log_reader *reader)
{
	if (!reader->scanner.whole && reader->scanner.line.length) {
		show_line(reader, true);
	}
}

/* Sets the offset to where the last lines start. */
static bool find_tail(struct log_reader *reader)
{
	const struct log *log = &reader->log;
	int64_t left = reader->line_count;

	if (!ask(reader, LOG_END, PIECE_BYTES)) {
		return false;
	}
	for (int64_t size = reader->offset = log->size; left > 0;) {
		for (size_t i = log->piece.length; i > 0 && left > 0; i--) {
			reader->offset = log->from + (int64_t)i;
			left -= log->piece.data[i - 1] == '\n' && reader->offset < size;
		}
		if (left) {
			reader->offset = log->from;
		}
		if (!left || !log->from || !log->piece.length ||
		    size - log->from >= MAX_TAIL_BYTES) {
			break;
		}
		if (!ask(reader, max64(log->from - PIECE_BYTES, 0),
			 min64(log->from, PIECE_BYTES))) {
			return false;
		}
	}
	if (reader->offset && (left || !option_value(reader->call, "lines"))) {
		output_error("the first %s are left out; --all prints them too",
			     format_bytes(reader->offset).text);
	}
	return true;
}

static bool continues(const struct log_reader *reader, int64_t from)
{
	const struct log *log = &reader->log;

	return log->from == from && log->piece.length >= reader->overlap.length &&
	       memcmp(buf_text(&log->piece), buf_text(&reader->overlap), reader->overlap.length) ==
		       0;
}

static void start_over(struct log_reader *reader)
{
	finish_line(reader);
	fflush(stdout);
	output_error("%s was truncated", buf_text(&reader->log.path));
	log_scan(&reader->scanner, '\n');
	buf_clear(&reader->overlap);
	reader->offset = 0;
}

/* Prints all that there is from the offset on. */
static bool print_rest(struct log_reader *reader)
{
	const struct log *log = &reader->log;

	do {
		int64_t from = reader->offset - (int64_t)reader->overlap.length;

		if (!ask(reader, from, PIECE_BYTES)) {
			return false;
		}
		if (!continues(reader, from)) {
			start_over(reader);
			continue;
		}
		show_bytes(reader, buf_text(&log->piece) + reader->overlap.length,
			   log->piece.length - reader->overlap.length);
		size_t kept = (size_t)min64((int64_t)log->piece.length, OVERLAP_BYTES);

		buf_clear(&reader->overlap);
		buf_append(&reader->overlap, buf_text(&log->piece) + log->piece.length - kept,
			   kept);
		reader->offset = from + (int64_t)log->piece.length;
	} while (reader->offset < log->size && !ferror(stdout));
	return true;
}

/* True also where that cannot be told. */
static bool is_queued(struct invocation *call, const char *id)
{
	cluster_expire(call->cluster, WANT(SOURCE_MY_JOBS));
	fetch_sources(call, WANT(SOURCE_MY_JOBS));

	struct source_status status = cluster_source_status(call->cluster, SOURCE_MY_JOBS);
	SCOPED(arena_fini) struct arena scratch = {0};
	struct job_set listed = lookup_in(cluster_facts(call->cluster).my_jobs, id, &scratch);
	bool goes_on = listed.count && !job_has_ended(listed.items[0]);

	return goes_on || status.error || status.caveat || status.bad_records;
}

static bool follow(struct log_reader *reader, const char *id)
{
	struct error told = {""};
	bool ok = true, queued = true;

	for (int64_t looks = 1; queued && !ferror(stdout); looks++) {
		if (!text_equal(told.text, reader->log.trouble.text) &&
		    reader->log.trouble.text[0]) {
			output_error("%s; waiting for it", reader->log.trouble.text);
		}
		told = reader->log.trouble;
		if (!reader->scanner.whole) {
			show_line(reader, false);
		}
		cli_sleep(reader->log.peek.length ? PEEK_PAUSE_MS : PAUSE_MS);
		queued = (looks != FIRST_POLL_LOOK && looks % LOOKS_PER_POLL) ||
			 is_queued(reader->call, id);
		ok = print_rest(reader);
	}
	return ok;
}

static void locate(struct log_reader *reader, const struct job *job)
{
	signals_catch();
	log_open(&reader->log, reader->call->cluster, job,
		 option_value(reader->call, "stderr") != NULL);
	while (!log_locate(&reader->log, job) && capture_wait_any()) {
	}
	task_fini(&reader->log.search.capture);
	signals_release();
	signals_die_if_asked();
}

static enum exit_code print_log(struct log_reader *reader, const struct job *job, json_t *logs)
{
	struct invocation *call = reader->call;
	const char *id = arena_strdup(&call->arena, job->id); /* following renews the snapshots */
	bool following = option_value(call, "follow") && !job_has_ended(job) &&
			 !cluster_is_recorded(call->cluster);
	bool waiting = job_is_waiting(job) && job_detail_of(job)->restarts <= 0;

	locate(reader, job);

	bool ok = !reader->log.trouble.text[0];

	if (ok && option_value(call, "path")) {
		if (!logs) {
			output_line(stdout, TONE_PLAIN, "%s", buf_text(&reader->log.path));
		}
	} else if (ok) {
		ok = (!known(reader->line_count) || find_tail(reader)) && print_rest(reader);
		if (following) {
			ok = follow(reader, id);
		}
	}
	finish_line(reader);
	if (logs) {
		json_array_append_new(
			logs,
			object_of("id", text_json(id), "path",
				  text_json(text_or(buf_text(&reader->log.path), NULL)), "error",
				  text_json(text_or(reader->log.trouble.text, NULL)), "lines",
				  ok && !option_value(call, "path") ? json_incref(reader->lines)
								    : json_null()));
	}
	if (!ok) {
		fflush(stdout);
		output_error("job %s: %s%s", id, reader->log.trouble.text,
			     waiting && !following && reader->log.path.length
				     ? "; the job has not started"
				     : "");
	}
	return ok ? EXIT_OK : EXIT_UNKNOWN;
}

static enum exit_code print_logs(struct invocation *call, struct job_set jobs, int64_t line_count)
{
	json_t *logs = call->json ? json_array() : NULL;
	bool verbatim =
		option_value(call, "all") && !option_value(call, "grep") && !isatty(STDOUT_FILENO);
	enum exit_code code = EXIT_OK;

	for (size_t i = 0; i < jobs.count; i++) {
		struct log_reader reader = {.call = call,
					    .line_count = line_count,
					    .lines = logs ? json_array() : NULL,
					    .verbatim = verbatim};

		if (jobs.count > 1 && !logs && !option_value(call, "path")) {
			reader.heading = jobs.items[i]->id;
		}
		if (!option_value(call, "grep")) {
			show_heading(&reader);
		}
		if (print_log(&reader, jobs.items[i], logs) != EXIT_OK) {
			code = EXIT_UNKNOWN;
		}
		if (reader.ends_within_line && i + 1 < jobs.count) { /* a heading follows */
			putchar('\n');
		}
		json_decref(reader.lines);
		log_close(&reader.log);
		buf_fini(&reader.scanner.line);
		buf_fini(&reader.shown);
		buf_fini(&reader.overlap);
	}
	if (logs) {
		json_print(call, "logs", logs);
	}
	return code;
}

static enum exit_code run(struct invocation *call)
{
	int64_t line_count = option_value(call, "lines") ? amount_parse(option_value(call, "lines"))
							 : USUAL_LINES;
	struct job_set jobs, started = {0};

	if (!known(line_count)) {
		return usage_error(call, "--lines takes a whole number, not '%s'",
				   option_value(call, "lines"));
	}
	if (call->json && (option_value(call, "follow") || option_value(call, "all"))) {
		return usage_error(call, "--json cannot be used with --follow or --all");
	}
	enum exit_code code = find_my_job(call, &jobs);

	if (code != EXIT_OK) {
		return code;
	}
	for (size_t i = 0; i < jobs.count; i++) {
		if (!job_is_waiting(jobs.items[i]) && known(jobs.items[i]->start_s)) {
			job_set_add(&started, &call->arena, jobs.items[i]);
		}
	}
	if (started.count > 1 && option_value(call, "follow")) {
		return usage_error(call, "--follow takes one task of an array, as %s",
				   started.items[0]->id);
	}
	bool whole = option_value(call, "all") ||
		     (option_value(call, "grep") && !option_value(call, "lines"));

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
	.min_operands = 1,
	.max_operands = 1,
	.options = options,
	.run = run,
};
