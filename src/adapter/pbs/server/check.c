/* The verdict on a script: its text, the queue that it lands in, that queue's limits and nodes. */
#include "adapter/pbs/common/values.h"
#include "adapter/pbs/server/queue_test.h"
#include "adapter/pbs/server/resources.h"
#include "base/text.h"
#include "check/assume.h"
#include "check/doubt.h"
#include "check/preemption.h"
#include "check/published.h"

#include <string.h>

/* Routing queues may name each other. */
enum { MAX_ROUTED_TESTS = 200, MAX_ROUTE_DEPTH = 8 };

struct routing {
	const struct qsub_script *script;
	const struct facts *facts;
	const struct request *request;
	int tests;
};

static bool is_rejected(const struct pbs_queue_test *test)
{
	return test->report.result.verdict > VERDICT_UNKNOWN;
}

static void preface_errors(struct pbs_queue_test *test, const char *sentence)
{
	assume_preface_errors(&test->report.result, sentence, test->report.arena);
}

/* The first destination that takes the job, or else the one that comes nearest. */
static struct pbs_queue_test route(struct routing *routing, const struct queue *queue, int depth)
{
	struct pbs_queue_test own =
		queue_test_enter(routing->script, routing->request, queue, depth > 0);
	struct pbs_queue_test nearest = own;

	routing->tests++;
	for (size_t i = 0; i < queue->moves_to.count && !is_rejected(&own); i++) {
		const struct queue *next =
			queue_find(routing->facts->queues, queue->moves_to.items[i]);

		if (!next || depth == MAX_ROUTE_DEPTH || routing->tests > MAX_ROUTED_TESTS) {
			report_unreadable(&own.report,
					  arena_printf(own.report.arena, "the limits of queue %s",
						       queue->moves_to.items[i]));
			return own;
		}
		struct pbs_queue_test test = route(routing, next, depth + 1);

		if (!is_rejected(&test)) {
			return test;
		}
		if (i == 0 || assume_is_better(&test.report.result, &nearest.report.result)) {
			nearest = test;
		}
	}
	return nearest;
}

static void note_assumed_memory(struct pbs_queue_test *test)
{
	const char *assumed = native_get(test->resources, "mem");

	if (assumed && !qsub_sent_value(test->script, 'l', "mem") && is_rejected(test)) {
		preface_errors(test, arena_printf(test->report.arena,
						  "The script does not ask for memory, so it gets "
						  "the default of queue %s, %s.",
						  test->queue->name, assumed));
	}
}

static void note_defaults(struct pbs_queue_test *test)
{
	const struct qsub_script *script = test->script;
	struct words added = {0};

	for (size_t i = 0; i < script->defaults->setting_count && is_rejected(test); i++) {
		const struct qsub_setting *each = &script->defaults->settings[i];

		if (strchr("lqP", each->letter) && !qsub_find(script, each->letter, each->name)) {
			words_add(&added, script->arena,
				  qsub_format_setting(each->letter, each->name, each->value,
						      script->arena));
		}
	}
	if (added.count) {
		preface_errors(test, arena_printf(script->arena, "The server adds '%s' by default.",
						  words_join(script->arena, added, " ")));
	}
}

static void try_to_start(struct pbs_queue_test *test)
{
	struct report *report = &test->report;

	queue_test_nodes(test, !test->script->input->skips_start);
	note_assumed_memory(test);
	queue_test_limits(test, false);
	queue_test_pools(test);
	if (!test->queue->starts_jobs &&
	    pbs_is_reservation(test->queue->name, test->queue->native)) {
		report_wait(report, FIELD_QUEUE, "The job waits for reservation %s to begin.",
			    test->queue->name);
	} else if (!test->queue->starts_jobs) {
		report_wait(report, FIELD_QUEUE,
			    "Queue %s is stopped: it accepts jobs, but does not start them.",
			    test->queue->name);
	}
}

static struct pbs_queue_test try_live(struct routing *routing, const struct queue *queue)
{
	struct pbs_queue_test test = route(routing, queue, 0);
	bool pro = routing->script->dialect == DIALECT_PRO;

	if (!is_rejected(&test) && !test.queue->moves_to.count) {
		try_to_start(&test);
	} else if (is_rejected(&test) && test.queue != queue) {
		preface_errors(
			&test,
			arena_printf(test.report.arena,
				     "No destination of queue %s accepts the job%s.", queue->name,
				     pro ? ", so PBS would print an id and then delete the job"
					 : ""));
		test.report.result.verdict = pro ? VERDICT_NEVER_STARTS : VERDICT_REFUSED;
		test.queue = queue;
	}
	return test;
}

/* QUEUE is NULL where the default is unpublished, and the job could then land in any. */
static struct pbs_queue_test try_published(struct routing *routing, const struct queue *queue)
{
	static const struct queue nameless = {.starts_jobs = true};
	const struct queue_list *queues = routing->facts->queues;
	const struct queue *all = queues->count ? queues->items : &nameless;
	size_t count = queue || !queues->count ? 1 : queues->count;
	struct pbs_queue_test nearest = {0};

	for (size_t i = 0; i < count; i++) {
		struct pbs_queue_test test = queue_test_enter(routing->script, routing->request,
							      queue ? queue : &all[i], false);

		try_to_start(&test);
		if (i == 0 || assume_is_better(&test.report.result, &nearest.report.result)) {
			nearest = test;
		}
	}
	if (!queue && queues->count) {
		preface_errors(&nearest, "No published queue accepts it.");
		report_unpublished(&nearest.report, FIELD_QUEUE, "which queue is the default");
		nearest.queue = &nameless;
	} else if (routing->request->wall_s && nearest.queue->max_wall_s.kind == LIMIT_UNKNOWN) {
		report_unpublished(&nearest.report, FIELD_TIME, "a limit on walltime");
	}
	return nearest;
}

static void report_unknown_queue(struct qsub_script *script, const char *name)
{
	const struct queue_list *queues = script->input->facts->queues;
	const struct qsub_setting *setting = qsub_find(script, 'q', NULL);
	struct words names = {0};

	for (size_t i = 0; i < queues->count; i++) {
		words_add(&names, script->arena, queues->items[i].name);
	}
	const char *nearest = name ? words_nearest(names, name) : NULL;
	struct finding *finding = qsub_report(
		script, setting, RULE_UNKNOWN_QUEUE, FIELD_QUEUE, "%s; the cluster has %s.",
		name ? arena_printf(script->arena, "There is no queue '%s'", name)
		     : "The script names no queue, and there is no default",
		words_phrase(script->arena, names, "and"));

	finding->fix = "Choose one of them with -q.";
	if (nearest) {
		qsub_propose(script, finding, setting, nearest);
	}
}

/* False if the job cannot be followed into a queue. *QUEUE is NULL if that is unpublished. */
static bool find_queue(struct qsub_script *script, const struct queue **queue)
{
	const struct facts *facts = script->input->facts;
	const char *destination = qsub_sent_value(script, 'q', NULL);
	struct words parts = words_split(script->arena, destination, "@");
	bool has_server = destination && strchr(destination, '@');
	const char *name = parts.count > has_server ? parts.items[0] : NULL;
	const char *server = has_server && parts.count ? parts.items[parts.count - 1] : NULL;

	if (!facts->queues) {
		report_unreadable(script->report, "the queues");
		return false;
	}
	if (server && facts->settings &&
	    !text_after(text_or(facts->settings->cluster, ""), server) &&
	    !text_after(server, text_or(facts->settings->cluster, "@"))) {
		report_unreadable(script->report,
				  arena_printf(script->arena, "the queues of server %s", server));
		return false;
	}
	*queue = queue_find(facts->queues, name);
	if (*queue || (facts_published(facts) && (!name || !facts->queues->count))) {
		return true;
	}
	if (facts->settings && facts->settings->has_other_queues) {
		report_unpublished(script->report, FIELD_QUEUE,
				   arena_printf(script->arena, "queue %s", name));
	} else {
		report_unknown_queue(script, name);
	}
	return false;
}

static bool is_own_job(const struct job_list *jobs, const char *id)
{
	size_t digits = strspn(id, "0123456789");

	for (size_t i = 0; digits && i < jobs->count; i++) {
		if (strncmp(jobs->items[i]->id, id, digits) == 0 &&
		    strchr(".[", jobs->items[i]->id[digits])) {
			return true;
		}
	}
	return false;
}

/* Torque refuses to wait for a job that it does not know. OpenPBS finds out too late. */
static void check_dependency(struct qsub_script *script)
{
	const struct usage *usage = script->input->facts->usage;
	const struct qsub_setting *setting = qsub_find(script, 'W', "depend");
	struct words words = words_split(script->arena, setting ? setting->value : NULL, ":,");
	bool pro = script->dialect == DIALECT_PRO;

	for (size_t i = 1;
	     usage && usage->jobs && i < words.count && !report_is_full(script->report); i++) {
		const char *id = words.items[i];

		if (text_after(words.items[i - 1], "on") || !strchr("$0123456789", *id) ||
		    is_own_job(usage->jobs, id)) {
			continue;
		}
		struct finding *finding = qsub_report(
			script, setting, pro ? RULE_NOT_MODELLED : RULE_BAD_VALUE, FIELD_NONE,
			"The job depends on %s, which is not among your jobs in the queue.%s", id,
			pro ? " qsub accepts that, but the job runs only if PBS still remembers "
			      "the other."
			    : "");

		finding->fix = "Name a job that is in the queue, or remove the dependency.";
		report_raise(script->report, VERDICT_UNKNOWN);
	}
}

static void note_waits(const struct qsub_script *script)
{
	struct report *report = script->report;

	if (qsub_sent_value(script, 'h', NULL)) {
		report_wait(report, FIELD_NONE, "The job is held until you release it.");
	}
	if (qsub_find(script, 'a', NULL) || qsub_find(script, 'W', "depend")) {
		report_wait(report, FIELD_NONE, "The job waits for %s.",
			    qsub_find(script, 'a', NULL) ? "its start time" : "another job");
	}
	if (qsub_find(script, 'L', NULL)) {
		report_add(report, RULE_NOT_MODELLED, FIELD_NONE,
			   "berth does not check what -L asks for.");
		report_raise(report, VERDICT_UNKNOWN);
	}
}

/* Only a profile says that a queue is preemptible: preempt_order is not read from the scheduler. */
static void warn_of_preemption(struct report *report, const struct qsub_script *script,
			       const struct request *request, const struct queue *queue)
{
	struct finding *finding = preemption_warn(
		report, &(struct preemption_risk){
				.place = arena_printf(report->arena, "queue %s", queue->name),
				.mode = queue->preemption,
				.requeue_option = "-r y",
				.asks_requeue = request->requeue,
				.is_requeued = !text_equal(qsub_value(script, 'r', NULL), "n"),
			});

	if (finding) {
		finding->line = request->lines[FIELD_QUEUE];
	}
}

static void adopt(struct report *report, const struct pbs_queue_test *test)
{
	const struct check_result *own = &test->report.result;
	struct check_result *whole = &report->result;

	report_adopt_all(report, own);
	report_raise(report, own->verdict);
	whole->start = own->start;
	whole->queue = test->queue->name;
	whole->preemptible = test->queue->preemption != PREEMPT_NEVER;
	whole->wall_s = known(queue_test_wall_s(test)) ? limit_of(queue_test_wall_s(test), NULL)
						       : test->queue->default_wall_s;
}

struct request pbs_check(enum pbs_dialect dialect, const struct check_input *input,
			 struct report *report)
{
	struct qsub_script script = qsub_load(dialect, input, report);
	struct request request = qsub_request(&script);
	struct routing routing = {&script, input->facts,
				  arena_copy(report->arena, &request, sizeof request), 0};
	bool published = facts_published(input->facts);
	const struct queue *queue = NULL;

	report->request = routing.request;
	report->result.account = text_or(qsub_sent_value(&script, 'A', NULL), NULL);
	report->result.qos = request.qos;

	bool has_queue = find_queue(&script, &queue);
	const char *doubt =
		pbs_check_resources(&script, !published && queue && queue->moves_to.count);

	check_dependency(&script);
	pbs_check_owner(&script);
	if (has_queue && !qsub_refuses(&script)) {
		struct pbs_queue_test test = published || !queue ? try_published(&routing, queue)
								 : try_live(&routing, queue);

		note_defaults(&test);
		adopt(report, &test);
		warn_of_preemption(report, &script, &request, test.queue);
		note_waits(&script);
	}
	doubt = text_or(doubt, pbs_unseen_rules(&script, routing.tests > 2));
	if (doubt) {
		report_doubt(report, RULE_NOT_MODELLED, doubt);
	}
	if (published && report->result.verdict <= VERDICT_UNKNOWN) {
		report_raise(report, VERDICT_UNKNOWN);
		report_add(report, RULE_OFFLINE, FIELD_NONE,
			   "It is within what the site publishes. Not checked: whether you may use "
			   "the queue, limits that are not published, and what is free now.%s",
			   script.dialect == DIALECT_PRO && qsub_find(&script, 'l', "select")
				   ? " If its PBS is Torque, that ignores -l select; 'berth "
				     "convert --to torque' fixes it."
				   : "");
	}
	if (report->result.verdict != VERDICT_RUNS) {
		report->result.start = START_UNKNOWN;
	}
	return request;
}
