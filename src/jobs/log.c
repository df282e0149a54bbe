#include "jobs/log.h"

#include "base/embedded.h"
#include "base/text.h"
#include "model/job_lookup.h"
#include "session/job_ops.h"

#include <inttypes.h>
#include <string.h>

enum { STATUS_ABSENT = 44 /* as CHECK_FILE exits */, SEARCH_DEADLINE_MS = 300000 };

#define CHECK_FILE \
	"test -e \"$1\" || exit 44; " \
	"test -f \"$1\" || { echo 'it is not a regular file' >&2; exit 1; }; " \
	"test -r \"$1\" || { echo 'you have no permission to read it' >&2; exit 1; }; "

/*
 * Prints the size, where the piece starts and, given $4, when it was written; and then the piece.
 * wc and tail both seek.
 */
static const char read_piece[] =
	CHECK_FILE "size=$(wc -c <\"$1\") || exit; from=$2; "
		   "test $from -ge 0 -a $from -le $size || from=$((size > $3 ? size - $3 : 0)); "
		   "echo $size $from ${4:+$(stat -L -c %Y -- \"$1\")}; "
		   "tail -c +$((from + 1)) -- \"$1\" | head -c $3";

/* Puts what a command prints in place of the file $1. That fails once the job has ended. */
#define READ_A_COPY \
	"copy=$(mktemp) || exit; trap 'rm -f \"$copy\"' EXIT; trap exit TERM; " \
	"if %s >\"$copy\" 2>/dev/null; then shift; set -- \"$copy\" \"$@\"; fi; "

/* Prints the one file that fits the glob $3 from the directory $2, unless $1 exists. */
static const char find_file[] = "test -e \"$1\" && exit; cd -- \"$2\" || exit; IFS=; set -- $3; "
				"test $# = 1 && test -e \"$1\" && printf '\\000%s' \"$1\"";

/* grep holds a whole line, so lines are ended wherever they can be, and its memory is capped. */
#define MATCHES "tr '\\000\\r' '\\n\\n' | grep -aboiF -e \"$3\""
static const char find_earlier[] =
	CHECK_FILE "ulimit -v 500000; head -c $2 -- \"$1\" | " MATCHES " | tail -n 1";
static const char find_later[] = CHECK_FILE
	"ulimit -v 500000; tail -c +$(($2 + 1)) -- \"$1\" | " MATCHES " -m 1 | head -n 1";

static void open_sample(struct log *log, const struct job *job)
{
	const struct embedded_file *sample =
		embedded_find(arena_printf(&log->arena, "data/demo/log-%s.txt",
					   job_detail_of(job)->end == END_EXIT_CODE && job->gpus > 0
						   ? "failed"
						   : text_or(job->name, "")));

	if (!sample) {
		sample = embedded_find("data/demo/log.txt");
	}
	log->fixed = sample ? sample->text : "";
	buf_add(&log->path, "a sample log");
}

void log_open(struct log *log, struct cluster *cluster, const struct job *job, bool errors)
{
	log_close(log);
	log->cluster = cluster;
	log->errors = errors;
	log->comes_later = job_detail_of(job)->logs_at_end && !job_has_ended(job);
	log->is_lost = job_detail_of(job)->logs_lost;
	if (job->user && !text_equal(job->user, cluster_facts(cluster).user->name)) {
		error_format(&log->trouble, "berth shows only your own jobs' logs");
	} else if (job_detail_of(job)->interactive) {
		error_format(&log->trouble,
			     "an interactive job writes to its terminal, not to a log");
	} else if (job_is_waiting(job) && job->tasks > 1) {
		error_format(&log->trouble,
			     "these tasks have not started, and each will have its own log");
		log->absent = true;
	} else if (cluster_mode(cluster) == CLUSTER_DEMO && job_is_waiting(job)) {
		error_format(&log->trouble, "it has not started");
	} else if (cluster_mode(cluster) == CLUSTER_DEMO) {
		open_sample(log, job);
	} else if (cluster_mode(cluster) != CLUSTER_LIVE) {
		error_format(&log->trouble, "a recording holds no logs");
	} else if (cluster_job_ops(cluster)->log_name && !job_detail_of(job)->output) {
		script_search_start(&log->search, cluster, job, SEARCH_QUICK);
	}
}

void log_open_text(struct log *log, const char *text)
{
	log_close(log);
	log->fixed = text;
}

static void start_finding(struct log *log, const struct job *job, struct log_name name)
{
	struct command_spec command = {0};
	const char *directory = *name.glob == '/' ? "/" : text_or(job->directory, ".");

	log->guess = job_path(job, name.path, &log->arena);
	capture_plan_shell(&command, &log->arena, find_file);
	words_add_all(&command.argv, &log->arena,
		      WORDS(log->guess, arena_strdup(&log->arena, directory), name.glob));
	capture_start(&log->capture, log->cluster, &command, NULL);
}

/* Over ssh, a login script may print lines of its own before the NUL. */
static bool finish_finding(struct log *log, const struct job *job)
{
	if (!task_has_ended(&log->capture)) {
		return false;
	}
	const char *output = buf_text(&log->capture.output);
	size_t skipped = strlen(output) + 1;

	buf_add(&log->path, skipped < log->capture.output.length
				    ? job_path(job, output + skipped, &log->arena)
				    : log->guess);
	log->guess = NULL;
	task_fini(&log->capture);
	return true;
}

bool log_locate(struct log *log, const struct job *job)
{
	if (log->path.length || log->fixed || log->trouble.text[0]) {
		return true;
	}
	if (log->guess) {
		return finish_finding(log, job);
	}
	if (!script_search_advance(&log->search, log->cluster)) {
		return false;
	}
	const struct job_ops *ops = cluster_job_ops(log->cluster);
	const struct job_detail *detail = job_detail_of(job);
	struct facts facts = cluster_facts(log->cluster);
	struct log_name name = {.path = log->errors ? text_or(detail->errors, detail->output)
						    : detail->output};

	if (ops->log_name) {
		name = ops->log_name(&facts, job, &log->search.origin, log->errors, &log->arena);
	}
	if (!text_or(name.path, NULL)) {
		error_format(&log->trouble, "the scheduler does not report where its log is");
	} else if (text_equal(name.path, "/dev/null")) {
		error_format(&log->trouble, "it writes to /dev/null");
	} else if (name.glob && known(job->start_s) && !job_is_waiting(job)) {
		start_finding(log, job, name);
		return finish_finding(log, job);
	} else {
		buf_add(&log->path, job_path(job, name.path, &log->arena));
		buf_clear(&log->peek);
		if (ops->peek_log) {
			buf_add(&log->peek,
				words_quote_shell(&log->arena,
						  ops->peek_log(job, log->errors, &log->arena)));
		}
	}
	return true;
}

void log_switch_to_output(struct log *log)
{
	if (log->path.length && !log->fixed) {
		buf_clear(&log->path);
		log->trouble.text[0] = '\0';
	}
	log->errors = false;
}

void log_close(struct log *log)
{
	task_fini(&log->capture);
	script_search_fini(&log->search);
	arena_fini(&log->arena);
	buf_fini(&log->path);
	buf_fini(&log->peek);
	buf_fini(&log->piece);
	*log = (struct log){0};
}

static void start(struct log *log, const char *script, int64_t offset, const char *last)
{
	struct command_spec command = {.deadline_ms = log->searching ? SEARCH_DEADLINE_MS : 0};

	task_fini(&log->capture);
	arena_fini(&log->arena);
	if (log->peek.length) {
		script = arena_printf(&log->arena, READ_A_COPY "%s", buf_text(&log->peek), script);
	}
	capture_plan_shell(&command, &log->arena, script);
	words_add(&command.argv, &log->arena, buf_text(&log->path));
	words_printf(&command.argv, &log->arena, "%" PRId64, offset);
	words_add(&command.argv, &log->arena, arena_strdup(&log->arena, last));
	if (log->wants_time) {
		words_add(&command.argv, &log->arena, "time");
	}
	words_add(&command.set_variables, &log->arena, "LC_ALL=C");
	capture_start(&log->capture, log->cluster, &command, NULL);
}

void log_ask(struct log *log, int64_t from, int64_t count)
{
	log->searching = false;
	if (log->fixed) {
		log->size = (int64_t)strlen(log->fixed);
		log->from = from < 0 || from > log->size ? max64(log->size - count, 0) : from;
		buf_clear(&log->piece);
		buf_append(&log->piece, log->fixed + log->from,
			   (size_t)min64(count, log->size - log->from));
	} else if (log->path.length) {
		start(log, read_piece, from, label_printf("%" PRId64, count).text);
	}
}

void log_ask_match(struct log *log, const char *text, int64_t offset, bool later)
{
	log->searching = true;
	log->match = UNKNOWN;
	if (log->path.length && !log->fixed) {
		log->match = later ? offset : 0; /* what grep counts from */
		start(log, later ? find_later : find_earlier, offset, text);
	}
}

/* Over ssh, a login script may print lines of its own first. */
static bool take_piece(struct log *log)
{
	const char *at = buf_text(&log->capture.output), *end = at + log->capture.output.length;

	for (const char *line_end; (line_end = memchr(at, '\n', (size_t)(end - at)));
	     at = line_end + 1) {
		int64_t size = amount_scan(&at);

		at += *at == ' ';
		int64_t from = amount_scan(&at);

		at += *at == ' ';
		log->written_s = amount_scan(&at);
		if (known(size) && known(from) && at == line_end) {
			buf_clear(&log->piece);
			buf_append(&log->piece, at + 1, (size_t)(end - at - 1));
			log->from = from;
			log->size = max64(size, amount_add(from, (int64_t)log->piece.length));
			return true;
		}
	}
	return false;
}

bool log_collect(struct log *log)
{
	if (log->guess || !task_has_ended(&log->capture)) {
		return !log->capture.child;
	}
	const struct command_end *end = &log->capture.child->end;
	const char *output = buf_text(&log->capture.output), *path = buf_text(&log->path);
	struct error err = {"the reply was not understood"};
	bool ok = capture_succeeded(&log->capture, &err);

	log->absent = end->how == ENDED_EXITED && end->status == STATUS_ABSENT;
	log->trouble.text[0] = '\0';
	if (log->searching) {
		log->match = ok ? amount_add(log->match, amount_scan(&output)) : UNKNOWN;
	}
	if (log->absent && log->is_lost) {
		error_format(&log->trouble,
			     "the output could not be delivered to %s; the site may still have it "
			     "on the job's first node",
			     path);
	} else if (log->absent) {
		error_format(&log->trouble, "%s does not exist%s", path,
			     log->comes_later ? "; it is delivered when the job ends" : "");
	} else if (log->searching && (!ok || strstr(end->error_text, "memory exhausted"))) {
		error_format(&log->trouble, "cannot search %s: %s", path,
			     ok ? "a line is too long" : err.text);
	} else if (!log->searching && !(ok && take_piece(log))) {
		error_format(&log->trouble, "cannot read %s: %s", path,
			     text_or(text_after(err.text, "sh: "), err.text));
	}
	task_fini(&log->capture);
	return true;
}
