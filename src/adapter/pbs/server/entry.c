/* A job's entry into one queue: the defaults that it gets, and what the server tests. */
#include "adapter/pbs/server/queue_test.h"
#include "base/text.h"
#include "check/published.h"
#include "model/array_indexes.h"

/* From the queue, or else from the server; NULL if neither sets it. */
static const char *setting_of(const struct pbs_queue_test *test, const char *family,
			      const char *name)
{
	const struct settings *settings = test->facts->settings;

	return text_or(pbs_attribute(test->queue->native, family, name),
		       settings ? pbs_attribute(settings->native, family, name) : NULL);
}

static void add_default(struct pbs_queue_test *test, const char *name, bool from_maximum)
{
	const char *value = text_or(setting_of(test, "resources_default", name),
				    from_maximum ? setting_of(test, "resources_max", name) : NULL);

	if (value && !native_get(test->resources, name)) {
		native_add(&test->resources, test->report.arena, name, value);
	}
}

static void add_chunk_defaults(struct pbs_queue_test *test, struct chunk *chunk)
{
	struct arena *arena = test->report.arena;
	struct words features = pbs_queue_features(test->queue->native, arena);
	const char *names[] = {"ncpus", "ngpus", "mem"};
	int64_t *amounts[] = {&chunk->cpus, &chunk->gpus, &chunk->mem_bytes};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (!*amounts[i]) {
			*amounts[i] =
				max64(pbs_bytes(setting_of(test, "default_chunk", names[i])), 0);
		}
	}
	for (size_t i = 0; i < features.count; i++) {
		if (!features_get(chunk->features, feature_name(features.items[i], arena))) {
			words_add_unique(&chunk->features, arena, features.items[i]);
		}
	}
}

/* For a job that names no nodes, OpenPBS takes a maximum with no default as what is asked for. */
static void apply_defaults(struct pbs_queue_test *test)
{
	enum pbs_dialect dialect = test->script->dialect;
	bool pro = dialect == DIALECT_PRO;

	test->resources = qsub_resources(test->script);
	add_default(test, "walltime", true);
	if (qsub_shape_of(test->resources, dialect, test->report.arena).implicit) {
		add_default(test, pro ? "ncpus" : "nodes", pro);
		add_default(test, "mem", pro);
	} else if (native_get(test->resources, "select")) {
		add_default(test, "place", false);
	}
	test->shape = qsub_shape_of(test->resources, dialect, test->report.arena);
	test->shape.exclusive = test->shape.exclusive || test->report.request->whole_nodes;
	for (size_t i = 0; i < test->shape.chunks.count; i++) {
		struct chunk *chunk = &test->shape.chunks.items[i];

		add_chunk_defaults(test, chunk);
		if (!pro && !chunk->mem_bytes) {
			chunk->mem_bytes =
				amount_multiply(test->shape.cpu_mem_bytes, max64(chunk->cpus, 1));
		}
	}
}

int64_t queue_test_wall_s(const struct pbs_queue_test *test)
{
	return pbs_seconds(native_get(test->resources, "walltime"), test->script->dialect);
}

static const char *group_of(const struct qsub_script *script)
{
	struct words groups =
		words_split(script->arena, qsub_value(script, 'W', "group_list"), ",@");

	return groups.count ? groups.items[0] : NULL;
}

void queue_test_limits(struct pbs_queue_test *test, bool at_submission)
{
	const struct qsub_script *script = test->script;
	struct chunk total = chunks_total(test->shape.chunks);
	struct allocation allocation = {.nodes = total.count, .cpus = total.cpus};
	struct limit_input input = {.allocation = &allocation,
				    .wall_s = max64(queue_test_wall_s(test), 0),
				    .jobs = max64(indexes_count(test->report.request->array), 1)};
	struct effective_limits limits = pbs_effective_limits(
		script->dialect, test->facts, test->queue, group_of(script), script->arena);

	allocation.mem_bytes = script->dialect == DIALECT_PRO || facts_published(test->facts)
				       ? total.mem_bytes
				       : max64(pbs_bytes(native_get(test->resources, "mem")), 0);
	if (script->dialect == DIALECT_TORQUE && test->shape.arrangement == PLACE_FREE) {
		allocation.nodes = 1; /* "procs" names no count of nodes */
	}
	allocation_add_tres(&allocation, RESOURCE_GPU, NULL, total.gpus);
	for (const struct effective_limit *limit = limits.items;
	     limit && limit < limits.items + limits.count; limit++) {
		struct limit_result result = effective_limit_test(limit, &input);
		/* A least time or memory binds only a job that has some. */
		bool unasked = !result.asked && !text_equal(limit->limit.resource, RESOURCE_GPU);

		if (limit->at_submission == at_submission && !unasked) {
			effective_limit_report(&test->report, limit, result);
			if (result.kind == LIMIT_EXCEEDED) {
				report_raise(&test->report, at_submission ? VERDICT_REFUSED
									  : VERDICT_NEVER_STARTS);
			}
		}
	}
}

/* Such as cput and pmem, for which the model has no name. */
static void test_other_maxima(struct pbs_queue_test *test)
{
	const struct qsub_script *script = test->script;

	for (size_t i = 0; i < test->resources.count; i++) {
		const char *name = test->resources.items[i].key;
		const char *maximum = setting_of(test, "resources_max", name);
		const struct qsub_setting *setting = qsub_find(script, 'l', name);

		if (setting && !pbs_resource(script->dialect, name) &&
		    known(pbs_amount(name, maximum)) &&
		    pbs_amount(name, setting->value) > pbs_amount(name, maximum)) {
			struct finding *finding =
				report_add(&test->report, RULE_SIZE_LIMIT, FIELD_NONE,
					   "The job asks for %s=%s, and queue %s allows %s.", name,
					   setting->value, test->queue->name, maximum);

			finding->line = qsub_line(script, setting);
			finding->edits_lose = true;
			qsub_propose(script, finding, setting, maximum);
			report_raise(&test->report, VERDICT_REFUSED);
		}
	}
}

static void test_array(struct pbs_queue_test *test)
{
	const char *key =
		test->script->dialect == DIALECT_PRO ? "max_array_size" : "max_job_array_size";
	int64_t tasks = indexes_count(test->report.request->array);
	int64_t maximum = amount_parse(pbs_setting(test->facts, test->queue, key));

	if (known(maximum) && tasks > maximum) {
		struct finding *finding = report_add(&test->report, RULE_ARRAY_LIMIT, FIELD_ARRAY,
						     "The array has %s, and %s allows %s.",
						     format_counted(tasks, "task").text, key,
						     format_count(maximum).text);

		finding->overage =
			(struct overage){RESOURCE_QUEUED, SCOPE_USER, tasks, maximum, key};
		finding->fix = "Submit the array in smaller pieces.";
		report_raise(&test->report, VERDICT_REFUSED);
	}
}

static void test_access(struct pbs_queue_test *test, bool routed)
{
	const struct qsub_script *script = test->script;
	struct report *report = &test->report;
	struct admission admission = pbs_admission(script->dialect, test->facts, test->queue,
						   group_of(script), routed, script->arena);
	struct qsub_change change = {'W', "group_list", admission.group, .removes = false};

	if (admission.access == ACCESS_UNKNOWN && !facts_published(test->facts)) {
		report_unreadable(report, "which groups you are in");
	} else if (admission.access == ACCESS_CLOSED) {
		report_add(report, RULE_QUEUE_ACCESS, FIELD_QUEUE,
			   "You cannot use queue %s: it is %s.", test->queue->name, admission.why)
			->fix = "Use another queue, or ask the site.";
		report_raise(report, VERDICT_REFUSED);
	} else if (admission.group) {
		struct finding *finding =
			report_add(report, RULE_QUEUE_ACCESS, FIELD_QUEUE,
				   "Queue %s is for group %s, and Torque counts only the group "
				   "that a job names, or else your primary group.",
				   test->queue->name, admission.group);

		report_advise(report, finding, "Add '-W group_list=%s'.", admission.group);
		finding->edits = qsub_edits(script, (struct qsub_changes){&change, 1});
		report_raise(report, VERDICT_REFUSED);
	}
}

struct pbs_queue_test queue_test_enter(const struct qsub_script *script,
				       const struct request *request, const struct queue *queue,
				       bool routed)
{
	struct pbs_queue_test test = {script, script->input->facts, queue,
				      .report = report_new(script->arena)};

	test.report.request = request;
	apply_defaults(&test);
	test_access(&test, routed);
	queue_test_limits(&test, true);
	test_other_maxima(&test);
	test_array(&test);
	return test;
}
