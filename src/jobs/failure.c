#include "jobs/failure.h"

#include "base/text.h"
#include "jobs/failure_signs.h"

#include <signal.h>
#include <string.h>

enum {
	SEARCHED_LINES = 400,
	/* A program that wrote more lines than this after a message has outlived it. */
	LINES_AFTER_CAUSE = 12,
	LINES_BEFORE_ECHO = 40, /* after an exception, while the other ranks are stopped */
	LAST_LINES = 3,
	LONGEST_LINE = 300,
	EXIT_SIGNAL_BASE = 128
};

#define TRACEBACK "Traceback (most recent call last):"

/* A line that may name the cause. */
struct clue {
	size_t line;
	const char *text;		 /* without a rank's label; NULL for no clue */
	const struct failure_sign *sign; /* NULL for any other exception of Python's */
	const char *frame; /* of an exception, the user's innermost "File ..., line N" */
};

struct clues {
	struct clue *items;
	size_t count;
};

bool job_has_failed(const struct job *job)
{
	return job->state == JOB_FAILED || job_detail_of(job)->end == END_PREEMPTED;
}

const struct job *failure_latest(struct job_set jobs)
{
	const struct job *latest = NULL;

	for (size_t i = 0; i < jobs.count; i++) {
		const struct job *job = jobs.items[i];

		if (job_has_failed(job) &&
		    (!latest || job_detail_of(job)->end_s > job_detail_of(latest)->end_s)) {
			latest = job;
		}
	}
	return latest;
}

static struct words last_written(struct log_lines log, struct arena *arena)
{
	struct words lines = {0};

	for (size_t i = log.count > SEARCHED_LINES ? log.count - SEARCHED_LINES : 0; i < log.count;
	     i++) {
		const char *text = log.items[i].text;

		if (text[strspn(text, " ")]) {
			words_add(&lines, arena, text);
		}
	}
	return lines;
}

/* As "KeyError: 'x'" or "KeyboardInterrupt". */
static bool is_exception(const char *text)
{
	size_t name = strspn(text, ASCII_ALNUM "_.");

	return name && (*text < '0' || *text > '9') && (!text[name] || text[name] == ':') &&
	       strcspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ.") < name;
}

static bool is_library(const char *frame)
{
	return strstr(frame, "/lib/python") || strstr(frame, "/lib64/python") ||
	       strstr(frame, "<frozen ");
}

/* The exception of the traceback at FIRST. srun --label and PyTorch put a rank before each line. */
static struct clue read_traceback(struct words lines, size_t first)
{
	const char *head = lines.items[first];
	size_t label = (size_t)(strstr(head, TRACEBACK) - head);
	const char *frame = NULL;

	if (label < 2 || head[label - 2] != ':') {
		label = 0;
	}
	for (size_t i = first + 1; i < lines.count; i++) {
		if (strncmp(lines.items[i], head, label) != 0) {
			continue;
		}
		const char *text = lines.items[i] + label;

		if (text_after(text, "  File \"")) {
			if (!frame || !is_library(text) || is_library(frame)) {
				frame = text;
			}
		} else if (frame && is_exception(text)) {
			const struct failure_sign *sign = failure_sign_in(text);

			return (struct clue){i, text, sign && !sign->is_weak ? sign : NULL, frame};
		}
	}
	return (struct clue){0};
}

static struct clues find_clues(struct words lines, struct arena *arena)
{
	struct clues clues = {0};

	for (size_t i = 0; i < lines.count; i++) {
		struct clue clue = {i, lines.items[i], failure_sign_in(lines.items[i]), NULL};
		bool is_ignored = i && strstr(lines.items[i - 1], "Exception ignored");

		if (strstr(clue.text, TRACEBACK)) {
			clue = read_traceback(lines, i);
			if (clue.text) {
				i = clue.line;
			}
		}
		if ((clue.sign || clue.frame) && !failure_is_echo(clue.text) &&
		    !(clue.frame ? is_ignored : failure_is_aside(clue.text))) {
			*ARENA_PUSH(arena, clues.items, clues.count) = clue;
		}
	}
	return clues;
}

static bool has_cause(const struct clue *clue, const char *name)
{
	return clue->sign && text_equal(clue->sign->cause->name, name);
}

static bool is_shells_code(int64_t exit_code)
{
	return exit_code == EXIT_NOT_FOUND || exit_code == EXIT_CANNOT_EXECUTE;
}

/* What a shell's own exit codes mean is certain, so a clue must agree with them. */
static bool fits_exit(const struct clue *clue, int64_t exit_code)
{
	return !is_shells_code(exit_code) || (clue->sign && clue->sign->exit_code) ||
	       has_cause(clue, exit_code == EXIT_NOT_FOUND ? "missing-file" : "permission-denied");
}

/* That ended the job or, by its exit code, the script's last command; else no signal's number. */
static int64_t signal_of(const struct job_detail *detail)
{
	return detail->end == END_SIGNAL ? detail->signal
					 : amount_subtract(detail->exit_code, EXIT_SIGNAL_BASE);
}

/* A program that reports an error exits, or aborts. It does not wait to be killed. */
static bool fits_signal(const struct clue *clue, int64_t number)
{
	if (number == SIGSEGV) {
		return has_cause(clue, cause_crash.name);
	}
	return number == SIGKILL ? has_cause(clue, cause_memory.name) : number != SIGTERM;
}

/* Whether a launcher reports a failure within MOST lines of CLUE, not counting its traceback. */
static bool is_echoed(const struct clue *clue, struct words lines, size_t most)
{
	size_t between = 0;

	for (size_t i = clue->line + 1; i < lines.count && between <= most; i++) {
		if (failure_is_echo(lines.items[i])) {
			return true;
		}
		between += lines.items[i][0] != ' ';
	}
	return false;
}

/* Whether the job ended on CLUE, rather than went on after it. */
static bool is_final(const struct clue *clue, struct words lines, const struct job_detail *detail)
{
	size_t after = lines.count - 1 - clue->line;
	int shells_code = clue->sign ? clue->sign->exit_code : 0;
	bool is_weak = clue->sign && clue->sign->is_weak && !is_shells_code(detail->exit_code);
	bool is_last = !after || failure_is_echo(lines.items[clue->line + 1]);

	if (shells_code) {
		return shells_code == detail->exit_code ||
		       (!is_weak && is_last && after <= LAST_LINES);
	}
	if (is_weak) {
		return is_last && fits_signal(clue, signal_of(detail));
	}
	return is_echoed(clue, lines, clue->frame ? LINES_BEFORE_ECHO : LINES_AFTER_CAUSE) ||
	       (after <= LINES_AFTER_CAUSE && fits_signal(clue, signal_of(detail)));
}

/*
 * The last clue that fits the exit code, or NULL. A weak one yields to an error just before it: the
 * rest of a script misses the files that a failed program did not write.
 */
static const struct clue *best_clue(struct clues clues, struct words lines,
				    const struct job_detail *detail)
{
	const struct clue *last = NULL;

	for (size_t i = clues.count; i-- > 0;) {
		const struct clue *clue = &clues.items[i];

		if (!fits_exit(clue, detail->exit_code)) {
			continue;
		}
		if (!clue->sign || !clue->sign->is_weak || is_shells_code(detail->exit_code)) {
			return !last || is_final(clue, lines, detail) ? clue : last;
		}
		if (!last) {
			last = clue;
		}
	}
	return last;
}

static void quote(struct failure *failure, const char *line, struct arena *arena)
{
	line += strspn(line, " ");
	const char *end = line;

	while (*end && end - line < LONGEST_LINE) {
		text_decode(&end);
	}
	words_add_unique(&failure->lines, arena,
			 arena_printf(arena, "%.*s%s", (int)(end - line), line, *end ? "..." : ""));
}

static void quote_last(struct failure *failure, struct words lines, struct arena *arena)
{
	for (size_t i = lines.count > LAST_LINES ? lines.count - LAST_LINES : 0; i < lines.count;
	     i++) {
		quote(failure, lines.items[i], arena);
	}
}

static void blame(struct failure *failure, const struct failure_cause *cause, const char *subject,
		  struct arena *arena)
{
	failure->cause = cause->name;
	failure->advice = cause->advice;
	failure->summary = arena_printf(arena, "%s%s%s%s", cause->summary, subject ? ": " : "",
					text_or(subject, ""),
					subject && subject[strlen(subject) - 1] == '.' ? "" : ".");
}

static void blame_clue(struct failure *failure, const struct clue *clue, int64_t exit_code,
		       struct arena *arena)
{
	if (clue->frame) {
		quote(failure, clue->frame, arena);
	}
	quote(failure, clue->text, arena);
	if (!clue->sign) {
		blame(failure, &cause_python, failure->lines.items[failure->lines.count - 1],
		      arena);
		return;
	}
	const struct failure_cause *cause = clue->sign->cause;

	if (!clue->sign->exit_code && exit_code == EXIT_NOT_FOUND) {
		cause = &cause_not_found;
	} else if (!clue->sign->exit_code && exit_code == EXIT_CANNOT_EXECUTE) {
		cause = &cause_cannot_execute;
	}
	blame(failure, cause, failure_sign_subject(clue->sign, clue->text, arena), arena);
}

static void blame_exit(struct failure *failure, const struct job *job, struct arena *arena)
{
	static const struct {
		int signal;
		struct failure_cause cause;
	} by_signal[] = {
		{SIGSEGV, {"crash", "The program crashed with a segmentation fault", NULL}},
		{SIGABRT, {"crash", "The program aborted itself", NULL}},
		{SIGBUS, {"crash", "The program crashed with a bus error", NULL}},
		{SIGFPE, {"crash", "The program crashed with an arithmetic error", NULL}},
		{SIGILL,
		 {"crash", "The program used an instruction that this CPU lacks",
		  "It may have been built for a newer CPU. Build it on such a node."}},
		{SIGKILL,
		 {"killed", "It was killed (SIGKILL)", "Most often, that is for lack of memory."}},
		{SIGTERM, {"killed", "It was told to stop (SIGTERM)", NULL}},
	};
	const struct job_detail *detail = job_detail_of(job);

	failure->summary =
		detail->end == END_EXIT_CODE
			? arena_printf(arena, "Its script ended with an error: %s.",
				       job_outcome(job).text)
			: arena_printf(arena, "It did not complete: %s.", job_outcome(job).text);
	if (is_shells_code(detail->exit_code)) {
		blame(failure,
		      detail->exit_code == EXIT_NOT_FOUND ? &cause_not_found
							  : &cause_cannot_execute,
		      NULL, arena);
	}
	for (size_t i = 0; i < COUNT_OF(by_signal); i++) {
		if (by_signal[i].signal == signal_of(detail)) {
			blame(failure, &by_signal[i].cause, NULL, arena);
		}
	}
}

/* False if the scheduler does not know the cause itself. */
static bool blame_scheduler(struct failure *failure, const struct job *job, struct arena *arena)
{
	static const struct failure_cause causes[] = {
		[END_OUT_OF_TIME] = {"out-of-time", "It ran out of time",
				     "Ask for more time, or save checkpoints to continue from."},
		[END_PREEMPTED] = {"preempted", "It was preempted by a job of higher priority",
				   "Run it again, or use a partition or QOS without preemption."},
		[END_NODE_FAILED] = {"node-failure", "One of its nodes failed",
				     "That is no fault of the job: run it again."},
		[END_NOT_LAUNCHED] = {"not-launched", "It could not be started on its node",
				      "Most often, its log cannot be written: the directory is "
				      "missing, or a quota is full."},
	};
	enum job_end end = job_detail_of(job)->end;
	struct label had = {""};

	if (end == END_OUT_OF_MEMORY && job->mem_bytes > 0) {
		had = label_printf("it had %s", format_bytes(job->mem_bytes).text);
	} else if (end == END_OUT_OF_TIME && job->wall_s.kind == LIMIT_SET) {
		had = label_printf("its limit was %s", format_duration(job->wall_s.value).text);
	}
	if (end != END_OUT_OF_MEMORY && !causes[end].name) {
		return false;
	}
	blame(failure, end == END_OUT_OF_MEMORY ? &cause_memory : &causes[end],
	      text_or(had.text, NULL), arena);
	return true;
}

/* A set-up that failed is why a later command or module was missing. */
static void quote_failed_setup(struct failure *failure, struct clues clues,
			       const struct clue *cause, struct arena *arena)
{
	for (const struct clue *clue = clues.items; clue < cause; clue++) {
		if (has_cause(clue, cause_not_found.name) || has_cause(clue, "missing-module") ||
		    has_cause(clue, "conda-not-set-up") || has_cause(clue, "missing-environment")) {
			quote(failure, clue->text, arena);
			return;
		}
	}
}

struct failure failure_explain(const struct job *job, struct log_lines log, struct arena *arena)
{
	const struct job_detail *detail = job_detail_of(job);
	SCOPED(arena_fini) struct arena scratch = {0};
	struct words lines = last_written(log, &scratch);
	struct clues clues = find_clues(lines, &scratch);
	const struct clue *last = best_clue(clues, lines, detail);
	struct failure failure = {0};

	if (blame_scheduler(&failure, job, arena)) {
		quote_last(&failure, lines, arena);
	} else if (last && is_final(last, lines, detail)) {
		quote_failed_setup(&failure, clues, last, arena);
		blame_clue(&failure, last, detail->exit_code, arena);
		if (!last->frame && !failure_is_echo(lines.items[lines.count - 1]) &&
		    lines.count - last->line <= LINES_AFTER_CAUSE) {
			quote(&failure, lines.items[lines.count - 1], arena);
		}
	} else {
		blame_exit(&failure, job, arena);
		if (last) {
			quote(&failure, last->text, arena);
		}
		quote_last(&failure, lines, arena);
	}
	return failure;
}
