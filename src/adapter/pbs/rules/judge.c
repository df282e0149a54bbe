/* The verdict on a script: its text, the queue that it lands in, that queue's limits and nodes. */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/rules/trial.h"
#include "base/text.h"
#include "check/published.h"

#include <string.h>

/* Routing queues may name each other. */
enum { MOST_ROUTED_TRIALS = 200, DEEPEST_ROUTE = 8 };

struct hearing {
	const struct script *script;
	const struct facts *facts;
	const struct request *request;
	int trials;
};

/* From the queue, or else from the server; NULL if neither sets it. */
static const char *setting_of(const struct trial *trial, const char *family, const char *name)
{
	const struct settings *settings = trial->facts->settings;

	return text_or(pbs_attribute(trial->queue->native, family, name),
		       settings ? pbs_attribute(settings->native, family, name) : NULL);
}

static void add_default(struct trial *trial, const char *name, bool from_maximum)
{
	const char *value = text_or(setting_of(trial, "resources_default", name),
				    from_maximum ? setting_of(trial, "resources_max", name) : NULL);

	if (value && !native_get(trial->resources, name)) {
		native_add(&trial->resources, trial->report.arena, name, value);
	}
}

static void add_chunk_defaults(struct trial *trial, struct chunk *chunk)
{
	struct arena *arena = trial->report.arena;
	struct words features = pbs_queue_features(trial->queue->native, arena);
	const char *names[] = {"ncpus", "ngpus", "mem"};
	int64_t *amounts[] = {&chunk->cpus, &chunk->gpus, &chunk->mem_bytes};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (!*amounts[i]) {
			*amounts[i] =
				max64(pbs_bytes(setting_of(trial, "default_chunk", names[i])), 0);
		}
	}
	for (size_t i = 0; i < features.count; i++) {
		if (!features_get(chunk->features, feature_name(features.items[i], arena))) {
			words_add_unique(&chunk->features, arena, features.items[i]);
		}
	}
}

/* For a job that names no nodes, OpenPBS takes a maximum with no default as what is asked for. */
static void apply_defaults(struct trial *trial)
{
	enum dialect dialect = trial->script->dialect;
	bool pro = dialect == DIALECT_PRO;

	trial->resources = qsub_resources(trial->script);
	add_default(trial, "walltime", true);
	if (shape_of(trial->resources, dialect, trial->report.arena).implicit) {
		add_default(trial, pro ? "ncpus" : "nodes", pro);
		add_default(trial, "mem", pro);
	} else if (native_get(trial->resources, "select")) {
		add_default(trial, "place", false);
	}
	trial->shape = shape_of(trial->resources, dialect, trial->report.arena);
	trial->shape.exclusive = trial->shape.exclusive || trial->report.request->whole_nodes;
	for (size_t i = 0; i < trial->shape.chunks.count; i++) {
		struct chunk *chunk = &trial->shape.chunks.items[i];

		add_chunk_defaults(trial, chunk);
		if (!pro && !chunk->mem_bytes) {
			chunk->mem_bytes =
				amount_multiply(trial->shape.cpu_mem_bytes, max64(chunk->cpus, 1));
		}
	}
}

static int64_t wall_of(const struct trial *trial)
{
	return pbs_seconds(native_get(trial->resources, "walltime"), trial->script->dialect);
}

static const char *group_of(const struct script *script)
{
	struct words groups =
		words_split(script->arena, qsub_value(script, 'W', "group_list"), ",@");

	return groups.count ? groups.items[0] : NULL;
}

/* Those that qsub tests, or those that only the scheduler does. */
static void test_bindings(struct trial *trial, bool at_submission)
{
	const struct script *script = trial->script;
	struct chunk total = chunks_total(trial->shape.chunks);
	struct allocation allocation = {.nodes = total.count, .cpus = total.cpus};
	struct claim claim = {.allocation = &allocation,
			      .wall_s = max64(wall_of(trial), 0),
			      .jobs = max64(pbs_count_tasks(trial->report.request->array), 1)};
	struct bindings bindings = pbs_bindings(script->dialect, trial->facts, trial->queue,
						group_of(script), script->arena);

	allocation.mem_bytes = script->dialect == DIALECT_PRO || facts_published(trial->facts)
				       ? total.mem_bytes
				       : max64(pbs_bytes(native_get(trial->resources, "mem")), 0);
	allocation_hold(&allocation, RESOURCE_GPU, NULL, total.gpus);
	for (const struct binding *binding = bindings.items;
	     binding && binding < bindings.items + bindings.count; binding++) {
		struct breach breach = binding_test(binding, &claim);
		/* A least time or memory binds only a job that has some. */
		bool unasked = !breach.asked && !text_equal(binding->bound.resource, RESOURCE_GPU);

		if (binding->at_submission == at_submission && !unasked) {
			binding_report(&trial->report, binding, breach);
			report_raise(&trial->report, breach.kind != BREACHED ? VERDICT_RUNS
						     : at_submission	     ? VERDICT_REFUSED
								     : VERDICT_NEVER_STARTS);
		}
	}
}

/* Such as cput and pmem, for which the model has no name. */
static void test_other_maxima(struct trial *trial)
{
	const struct script *script = trial->script;

	for (size_t i = 0; i < trial->resources.count; i++) {
		const char *name = trial->resources.items[i].key;
		const char *most = setting_of(trial, "resources_max", name);
		const struct setting *setting = qsub_find(script, 'l', name);

		if (setting && !pbs_resource(script->dialect, name) &&
		    known(pbs_amount(name, most)) &&
		    pbs_amount(name, setting->value) > pbs_amount(name, most)) {
			struct finding *finding =
				report_add(&trial->report, RULE_SIZE_LIMIT, FIELD_NONE,
					   "The job asks for %s=%s, and queue %s allows %s.", name,
					   setting->value, trial->queue->name, most);

			finding->line = qsub_line(script, setting);
			finding->edits_lose = true;
			qsub_propose(script, finding, setting, most);
			report_raise(&trial->report, VERDICT_REFUSED);
		}
	}
}

static void test_array(struct trial *trial)
{
	const struct settings *settings = trial->facts->settings;
	const char *key =
		trial->script->dialect == DIALECT_PRO ? "max_array_size" : "max_job_array_size";
	int64_t tasks = pbs_count_tasks(trial->report.request->array);
	int64_t most = amount_parse(text_or(native_get(trial->queue->native, key),
					    settings ? native_get(settings->native, key) : NULL));

	if (known(most) && tasks > most) {
		struct finding *finding = report_add(&trial->report, RULE_ARRAY_LIMIT, FIELD_ARRAY,
						     "The array has %s, and %s allows %s.",
						     format_counted(tasks, "task").text, key,
						     format_count(most).text);

		finding->excess = (struct excess){RESOURCE_QUEUED, SCOPE_USER, tasks, most, key};
		finding->fix = "Submit the array in smaller pieces.";
		report_raise(&trial->report, VERDICT_REFUSED);
	}
}

static void test_access(struct trial *trial, bool routed)
{
	const struct script *script = trial->script;
	struct report *report = &trial->report;
	struct admission admission = pbs_admission(script->dialect, trial->facts, trial->queue,
						   group_of(script), routed, script->arena);
	struct change change = {'W', "group_list", admission.group, .removes = false};

	if (admission.access == ACCESS_UNKNOWN && !facts_published(trial->facts)) {
		report_unreadable(report, "which groups you are in");
	} else if (admission.access == ACCESS_CLOSED) {
		report_add(report, RULE_QUEUE_ACCESS, FIELD_QUEUE,
			   "You cannot use queue %s: it is %s.", trial->queue->name, admission.why)
			->fix = "Use another queue, or ask the site.";
		report_raise(report, VERDICT_REFUSED);
	} else if (admission.group) {
		struct finding *finding = report_add(report, RULE_QUEUE_ACCESS, FIELD_QUEUE,
						     "Queue %s is for group %s, and Torque counts "
						     "only the group that a job names, "
						     "or else your first.",
						     trial->queue->name, admission.group);

		report_advise(report, finding, "Add '-W group_list=%s'.", admission.group);
		finding->edits = qsub_edits(script, (struct changes){&change, 1});
		report_raise(report, VERDICT_REFUSED);
	}
}

/* All that the server tests as a job enters QUEUE. */
static struct trial enter(struct hearing *hearing, const struct queue *queue, int depth)
{
	struct trial trial = {hearing->script, hearing->facts, queue,
			      .report = report_new(hearing->script->arena)};

	hearing->trials++;
	trial.report.request = hearing->request;
	apply_defaults(&trial);
	test_access(&trial, depth > 0);
	test_bindings(&trial, true);
	test_other_maxima(&trial);
	test_array(&trial);
	return trial;
}

static bool turned_away(const struct trial *trial)
{
	return trial->report.judgement.verdict > VERDICT_UNKNOWN;
}

/* How far a trial is from passing, in faults and their sizes. */
static double distance(const struct trial *trial)
{
	const struct judgement *judgement = &trial->report.judgement;
	double sum = 0;

	for (size_t i = 0; i < judgement->finding_count; i++) {
		const struct excess *excess = &judgement->findings[i].excess;

		if (judgement->findings[i].severity == SEVERITY_ERROR) {
			sum += excess->allowed < excess->asked
				       ? 2 - amount_fraction(excess->allowed, excess->asked)
				       : 3;
		}
	}
	return sum;
}

static void preface_errors(struct trial *trial, const char *sentence)
{
	const struct judgement *judgement = &trial->report.judgement;

	for (struct finding *finding = judgement->findings;
	     finding && finding < judgement->findings + judgement->finding_count; finding++) {
		if (finding->severity == SEVERITY_ERROR) {
			finding->message = arena_printf(trial->report.arena, "%s %s", sentence,
							finding->message);
		}
	}
}

/* The first destination that takes the job, or else the one that comes nearest. */
static struct trial route(struct hearing *hearing, const struct queue *queue, int depth)
{
	struct trial own = enter(hearing, queue, depth), nearest = own;

	for (size_t i = 0; i < queue->moves_to.count && !turned_away(&own); i++) {
		const struct queue *next =
			queue_find(hearing->facts->queues, queue->moves_to.items[i]);

		if (!next || depth == DEEPEST_ROUTE || hearing->trials > MOST_ROUTED_TRIALS) {
			report_unreadable(&own.report,
					  arena_printf(own.report.arena, "the limits of queue %s",
						       queue->moves_to.items[i]));
			return own;
		}
		struct trial trial = route(hearing, next, depth + 1);

		if (!turned_away(&trial)) {
			return trial;
		}
		nearest = i == 0 || distance(&trial) < distance(&nearest) ? trial : nearest;
	}
	return nearest;
}

static void note_assumed_memory(struct trial *trial)
{
	const char *assumed = native_get(trial->resources, "mem");

	if (assumed && !qsub_find(trial->script, 'l', "mem") && turned_away(trial)) {
		preface_errors(trial,
			       arena_printf(trial->report.arena,
					    "The script names no memory, so queue %s asks for %s.",
					    trial->queue->name, assumed));
	}
}

static void try_to_start(struct trial *trial)
{
	struct report *report = &trial->report;

	pbs_try_nodes(trial, !trial->script->proposal->skips_start);
	note_assumed_memory(trial);
	test_bindings(trial, false);
	if (!trial->queue->starts_jobs) {
		report_wait(report, FIELD_QUEUE,
			    "Queue %s is stopped: it takes jobs, and starts none.",
			    trial->queue->name);
	}
}

static struct trial try_live(struct hearing *hearing, const struct queue *queue)
{
	struct trial trial = route(hearing, queue, 0);
	bool pro = hearing->script->dialect == DIALECT_PRO;

	if (!turned_away(&trial) && !trial.queue->moves_to.count) {
		try_to_start(&trial);
	} else if (turned_away(&trial) && trial.queue != queue) {
		preface_errors(
			&trial,
			arena_printf(trial.report.arena,
				     "No destination of queue %s takes the job%s.", queue->name,
				     pro ? ", so PBS would print an id and then drop it" : ""));
		trial.report.judgement.verdict = pro ? VERDICT_NEVER_STARTS : VERDICT_REFUSED;
		trial.queue = queue;
	}
	return trial;
}

/* QUEUE is NULL where the default is unpublished, and the job could then land in any. */
static struct trial try_published(struct hearing *hearing, const struct queue *queue)
{
	static const struct queue nameless = {.starts_jobs = true};
	const struct queue_list *queues = hearing->facts->queues;
	size_t count = queue || !queues->count ? 1 : queues->count;
	struct trial nearest = {0};

	for (size_t i = 0; i < count; i++) {
		struct trial trial = enter(hearing,
					   queue	   ? queue
					   : queues->count ? &queues->items[i]
							   : &nameless,
					   0);

		try_to_start(&trial);
		nearest = i == 0 || distance(&trial) < distance(&nearest) ? trial : nearest;
	}
	if (!queue && queues->count) {
		preface_errors(&nearest, "No published queue takes it.");
		report_unpublished(&nearest.report, FIELD_QUEUE, "which queue is the default");
		nearest.queue = &nameless;
	} else if (hearing->request->wall_s && nearest.queue->max_wall_s.kind == LIMIT_UNKNOWN) {
		report_unpublished(&nearest.report, FIELD_TIME, "a limit on walltime");
	}
	return nearest;
}

static void report_unknown_queue(struct script *script, const char *name)
{
	const struct queue_list *queues = script->proposal->facts->queues;
	const struct setting *setting = qsub_find(script, 'q', NULL);
	struct words names = {0};

	for (size_t i = 0; i < queues->count; i++) {
		words_add(&names, script->arena, queues->items[i].name);
	}
	const char *nearest = name ? words_nearest(names, name) : NULL;
	struct finding *finding = qsub_report(
		script, RULE_UNKNOWN_QUEUE, qsub_line(script, setting), "%s; the cluster has %s.",
		name ? arena_printf(script->arena, "There is no queue '%s'", name)
		     : "The script names no queue, and there is no default",
		words_phrase(script->arena, names, "and"));

	finding->field = FIELD_QUEUE;
	finding->fix = "Name one of those with -q.";
	if (nearest) {
		qsub_propose(script, finding, setting, nearest);
	}
}

/* False if the job cannot be followed into a queue. *QUEUE is NULL if that is unpublished. */
static bool find_queue(struct script *script, const struct request *request,
		       const struct queue **queue)
{
	const struct facts *facts = script->proposal->facts;
	struct words parts = words_split(script->arena, request->queue, "@");
	bool has_server = request->queue && strchr(request->queue, '@');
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
	if (facts_published(facts) && facts->settings->has_other_queues) {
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
static void check_dependency(struct script *script)
{
	const struct usage *usage = script->proposal->facts->usage;
	const struct setting *setting = qsub_find(script, 'W', "depend");
	struct words words = words_split(script->arena, setting ? setting->value : NULL, ":,");
	bool pro = script->dialect == DIALECT_PRO;

	for (size_t i = 1; usage && usage->jobs && i < words.count; i++) {
		const char *id = words.items[i];

		if (text_after(words.items[i - 1], "on") || !strchr("$0123456789", *id) ||
		    is_own_job(usage->jobs, id)) {
			continue;
		}
		struct finding *finding = qsub_report(
			script, pro ? RULE_NOT_MODELLED : RULE_BAD_VALUE,
			qsub_line(script, setting),
			"The job depends on %s, which is not among your jobs in the queue.%s", id,
			pro ? " qsub accepts that, but the job runs only if PBS still remembers "
			      "the other."
			    : "");

		finding->fix = "Name a job that is in the queue, or remove the dependency.";
		report_raise(script->report, VERDICT_UNKNOWN);
	}
}

static void note_waits(const struct script *script)
{
	struct report *report = script->report;

	if (qsub_find(script, 'h', NULL)) {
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

static void adopt(struct report *report, const struct trial *trial)
{
	const struct judgement *own = &trial->report.judgement;
	struct judgement *whole = &report->judgement;

	for (size_t i = 0; i < own->finding_count; i++) {
		report_adopt(report, &own->findings[i]);
	}
	report_raise(report, own->verdict);
	whole->start = own->start;
	whole->queue = trial->queue->name;
	whole->preemptible = trial->queue->preemption != PREEMPT_NEVER;
	whole->wall_s = known(wall_of(trial)) ? limit_of(wall_of(trial), NULL)
					      : trial->queue->default_wall_s;
}

struct request pbs_judge(enum dialect dialect, const struct proposal *proposal,
			 struct report *report)
{
	struct script script = qsub_load(dialect, proposal, report);
	struct request request = qsub_request(&script);
	struct hearing hearing = {&script, proposal->facts,
				  arena_copy(report->arena, &request, sizeof request), 0};
	bool published = facts_published(proposal->facts);
	const struct queue *queue = NULL;

	report->request = hearing.request;
	report->judgement.account = request.account;
	report->judgement.qos = request.qos;
	pbs_check_resources(&script);
	check_dependency(&script);
	if (find_queue(&script, &request, &queue) && !script.refused) {
		struct trial trial = (published ? try_published : try_live)(&hearing, queue);

		adopt(report, &trial);
		note_waits(&script);
	}
	report_raise(report, script.refused ? VERDICT_REFUSED
			     : published    ? VERDICT_UNKNOWN
					    : VERDICT_RUNS);
	if (published && report->judgement.verdict == VERDICT_UNKNOWN) {
		report_add(report, RULE_OFFLINE, FIELD_NONE,
			   "It is within what the site publishes. Not checked: whether you may use "
			   "the queue, limits that are not published, and what is free now.%s",
			   script.dialect == DIALECT_PRO && qsub_find(&script, 'l', "select")
				   ? " If its PBS is Torque, that ignores -l select; 'berth "
				     "convert --to torque' mends it."
				   : "");
	}
	if (report->judgement.verdict != VERDICT_RUNS) {
		report->judgement.start = START_UNKNOWN;
	}
	return request;
}
