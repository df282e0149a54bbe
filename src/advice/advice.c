#include "advice/parts.h"
#include "advice/review.h"
#include "base/text.h"
#include "budget/budgets.h"
#include "check/body/body.h"
#include "run/path_probe.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

struct checker cluster_bare_checker(const struct cluster *cluster, struct arena *arena)
{
	return (struct checker){
		/* With no scheduler here, a script's own faults can still be found. */
		.adapter = cluster_adapter(cluster) ? cluster_adapter(cluster) : adapters[0],
		.facts = cluster_facts(cluster),
		.never_waits = cluster_is_watched(cluster),
		.filter = &cluster_profile(cluster)->filter,
		.is_model_exact = cluster_mode(cluster) == CLUSTER_DEMO,
		.arena = arena,
	};
}

struct checker cluster_checker(const struct cluster *cluster, struct arena *arena)
{
	struct checker checker = cluster_bare_checker(cluster, arena);

	checker.environment = cluster_environment(cluster);
	checker.local_files = cluster_is_here(cluster);
	checker.disks = job_disks_read(cluster, arena);
	checker.budgets = budgets_read_own(cluster, arena);
	return checker;
}

static struct check_input input_of(const struct checker *checker, const char *text, size_t length)
{
	return (struct check_input){
		.facts = &checker->facts,
		.text = text,
		.length = length,
		.filter = checker->filter,
		.dry_run = checker->dry_run,
		.path = checker->path,
		.files = &path_probe_files,
		.files_are_sure = checker->local_files,
	};
}

/* True if the last step asked about new paths, and must be repeated now that they are known. */
static bool learn_paths(const struct checker *checker)
{
	return !checker->never_waits && path_probe_wait();
}

/* How much a review looks at. */
enum review_depth { REVIEW_QUICKLY, REVIEW_REQUEST, REVIEW_ALL };

static void check_body(const struct checker *checker, const struct check_input *input,
		       struct report *report)
{
	char here[PATH_MAX];
	struct body_job job = {.request = report->request};
	struct body_input body = {parts_commands_alone(input->text, checker->arena), &job,
				  input->environment, input->files, input->files_are_sure};
	size_t pending = path_probe_pending_asks();
	if (input->files_are_sure) {
		job.submit_directory =
			text_or(checker->directory,
				arena_strdup(checker->arena, getcwd(here, sizeof here)));
	}
	checker->adapter->rules->describe_job(input, report, &job);
	if (checker->is_interactive) {
		job.log_count = 0;
		job.nodes = min64(job.nodes, 1);
	}
	body_check(&body, report);
	/* What has not answered leaves the commands unchecked, and the verdict as it is. */
	const char *overdue = path_probe_take_overdue(checker->arena);

	if (overdue && *overdue == '/' && path_probe_pending_asks() == pending) {
		report_add(
			report, RULE_NOT_MODELLED, FIELD_NONE,
			"The filesystem of %s has not answered, so not all commands were checked.",
			overdue);
	}
}

static struct review review_once(const struct checker *checker, const char *text, size_t length,
				 enum review_depth depth)
{
	bool quickly = depth == REVIEW_QUICKLY;
	struct check_input input = input_of(checker, text, length);
	struct report report = report_new(checker->arena);
	size_t pending = path_probe_pending_asks();

	path_probe_take_overdue(checker->arena);
	input.environment = checker->environment;
	input.skips_start = quickly;

	struct request request = checker->adapter->rules->check(&input, &report);

	for (size_t i = 0; checker->local_files && i < report.directory_count; i++) {
		enum path_kind kind = path_probe_kind(report.directories[i].path);

		if (kind == PATH_MISSING || kind == PATH_FILE) {
			report_adopt(&report, &report.directories[i].finding);
		}
	}
	report.request = &request;
	report.result.needs_dry_run = report.result.needs_dry_run && !checker->is_model_exact;
	budgets_check_advisory(checker->budgets, &report);
	if (!quickly) {
		job_disks_check(&checker->disks, &request, checker->environment, &report);
	}
	const char *overdue = path_probe_take_overdue(checker->arena);

	/* A search for fixes goes on without it. */
	if (overdue && !quickly) {
		report_unreadable(&report,
				  arena_printf(checker->arena,
					       "%s (its filesystem has not answered)", overdue));
	}
	/* A file with other faults in its bytes has been reported as that. */
	if (checker->adapter->rules->describe_job && strcspn(text, "\r") == length) {
		if (depth == REVIEW_ALL) {
			/* A filesystem that may be dead is not asked a second time. */
			input.files_are_sure &= !overdue && path_probe_pending_asks() == pending;
			check_body(checker, &input, &report);
			report.result.awaits_files = path_probe_pending_asks() != pending;
		} else {
			body_check_text(text, &report);
		}
	}
	report_sort(&report);
	return (struct review){request, report.result};
}

static struct review review_text(const struct checker *checker, const char *text, size_t length,
				 enum review_depth depth)
{
	struct review review;

	do {
		review = review_once(checker, text, length, depth);
	} while (learn_paths(checker));
	return review;
}

struct review advice_check(const struct checker *checker, const char *text, size_t length)
{
	return review_text(checker, text, length, REVIEW_ALL);
}

struct review review_quickly(const struct checker *checker, const char *text, size_t length)
{
	return review_text(checker, text, length, REVIEW_QUICKLY);
}

struct check_result review_request(const struct checker *checker, const struct request *request,
				   bool quickly)
{
	struct request bare = *request;
	struct report report = report_new(checker->arena);
	enum field fault;
	struct error err;

	bare.body = NULL;
	const char *text = advice_write(checker, &bare, NULL, &fault, &err);

	if (text) {
		return review_text(checker, text, strlen(text),
				   quickly ? REVIEW_QUICKLY : REVIEW_REQUEST)
			.result;
	}
	report_add(&report, RULE_BAD_VALUE, fault, "%s.", err.text);
	report_raise(&report, VERDICT_REFUSED);
	return report.result;
}

bool check_result_in_doubt(const struct check_result *result)
{
	return result->verdict == VERDICT_UNKNOWN && check_result_find(result, RULE_UNREADABLE);
}

struct request advice_read(const struct checker *checker, const char *text, size_t length)
{
	struct check_input input = input_of(checker, text, length);
	struct request request;

	do {
		request = checker->adapter->rules->read(&input, checker->arena);
	} while (learn_paths(checker));
	return request;
}

const char *advice_write(const struct checker *checker, const struct request *request,
			 const char *original, enum field *fault, struct error *err)
{
	struct check_input input = input_of(checker, original, original ? strlen(original) : 0);
	const char *text;

	do {
		text = checker->adapter->rules->write(&input, request, checker->arena, fault, err);
	} while (learn_paths(checker));
	return text;
}

struct words advice_interactive(const struct checker *checker, const struct request *request)
{
	const char *shell = text_or(text_variable(checker->environment, "SHELL"), "");

	/* A body is written for bash, whatever the user's own shell is. */
	if (*shell != '/' || text_or(request->body, NULL)) {
		shell = "/bin/bash";
	}
	return checker->adapter->rules->interactive(request, shell, checker->arena);
}
