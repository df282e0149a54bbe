/* A job's entry into one queue: the defaults that it gets, and what the server tests. */
#include "adapter/pbs/server/queue_test.h"
#include "adapter/pbs/server/resources.h"
#include "base/text.h"
#include "check/published.h"
#include "model/array_indexes.h"

#include <string.h>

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

/* With no -l select, OpenPBS puts resources of hosts, such as "-l arch=", in the chunks. */
static void add_host_resources(struct pbs_queue_test *test, struct chunk *chunk)
{
	for (size_t i = 0; i < test->resources.count && chunk->features.count < MAX_FEATURES; i++) {
		const struct native_pair *pair = &test->resources.items[i];

		if (*pair->value && !pbs_list_has(SIZE_RESOURCES, pair->key) &&
		    pbs_resource_is_of_hosts(test->facts, pair->key)) {
			words_printf(&chunk->features, test->report.arena, "%s=%s", pair->key,
				     pair->value);
		}
	}
}

/* A default select replaces even the job's "-l ncpus=" or "-l nodes=" (set_resc_deflt). */
static void add_default_select(struct pbs_queue_test *test)
{
	const char *select = setting_of(test, "resources_default", "select");
	struct native kept = {0};

	if (!select || native_get(test->resources, "select")) {
		return;
	}
	for (size_t i = 0; i < test->resources.count; i++) {
		const struct native_pair *pair = &test->resources.items[i];
		const struct qsub_setting *setting = qsub_find(test->script, 'l', pair->key);

		if (!text_equal(pair->key, "nodes") &&
		    !pbs_resource_is_of_hosts(test->facts, pair->key)) {
			native_add(&kept, test->report.arena, pair->key, pair->value);
		} else if (setting) {
			report_line(&test->report, RULE_IGNORED_DIRECTIVE,
				    qsub_line(test->script, setting),
				    "-l %s has no effect: queue %s gives a job with no -l select "
				    "its own, %s.",
				    pair->key, test->queue->name, select)
				->fix = "Ask for it in -l select.";
		}
	}
	native_add(&kept, test->report.arena, "select", select);
	test->resources = kept;
}

/* For a job that names no nodes, OpenPBS takes a maximum with no default as what is asked for. */
static void apply_defaults(struct pbs_queue_test *test)
{
	enum pbs_dialect dialect = test->script->dialect;
	bool pro = dialect == DIALECT_PRO;

	test->resources = qsub_sent_resources(test->script);
	add_default(test, "walltime", true);
	if (pro) {
		add_default_select(test);
	}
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

		if (pro && !test->shape.from_select) {
			add_host_resources(test, chunk);
		}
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
		words_split(script->arena, qsub_sent_value(script, 'W', "group_list"), ",@");

	return groups.count ? groups.items[0] : NULL;
}

/* How much of the resource NAME the whole job asks for; 0 if none, or if it is not counted. */
static int64_t total_of(const struct pbs_queue_test *test, const char *name)
{
	struct chunk total = chunks_total(test->shape.chunks);
	const char *const names[] = {"ncpus", "ngpus", "mem", "nodect", "mpiprocs"};
	const int64_t amounts[] = {total.cpus, total.gpus, total.mem_bytes, total.count,
				   total.ranks};
	int64_t sum = 0;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (text_equal(name, names[i])) {
			return amounts[i];
		}
	}
	for (size_t i = 0; i < test->shape.chunks.count; i++) {
		const struct chunk *chunk = &test->shape.chunks.items[i];

		sum = amount_add(
			sum,
			amount_multiply(chunk->count,
					max64(pbs_bytes(features_get(chunk->features, name)), 0)));
	}
	return max64(sum, pbs_amount(name, native_get(test->resources, name)));
}

/* ATTRIBUTES are those of OWNER, a queue or the server. */
static void test_pools_of(struct pbs_queue_test *test, struct native attributes, const char *owner)
{
	for (size_t i = 0; i < attributes.count; i++) {
		const char *name = text_after(attributes.items[i].key, AVAILABLE ".");
		const char *has = attributes.items[i].value;

		if (!name) {
			continue;
		}
		const char *given = text_or(native_get(test->resources, name), NULL);
		const char *used = pbs_attribute(attributes, "resources_assigned", name);
		int64_t asked = total_of(test, name), size = pbs_amount(name, has);
		bool lacks_it = known(size) ? asked > size
					    : given && !pbs_list_has(has, given) &&
						      !text_equal_nocase(given, has) &&
						      !(pbs_true(given) && pbs_true(has));

		if (lacks_it) {
			struct finding *finding =
				report_add(&test->report, RULE_SIZE_LIMIT, FIELD_NONE,
					   "The job asks for %s=%s, and %s has %s%s.", name,
					   text_or(given, (strpbrk(has, "bB") ? format_bytes(asked)
									      : format_count(asked))
								  .text),
					   owner, has, known(size) ? " in all" : "");

			finding->line = qsub_line(test->script, qsub_find(test->script, 'l', name));
			finding->fix = "Ask for no more than that.";
			report_raise(&test->report, VERDICT_NEVER_STARTS);
		} else if (asked > 0 && known(size) &&
			   amount_add(asked, pbs_amount(name, used)) > size) {
			report_wait(&test->report, FIELD_NONE,
				    "Of the %s=%s that %s has, %s is in use.", name, has, owner,
				    used);
		}
	}
}

void queue_test_pools(struct pbs_queue_test *test)
{
	if (test->script->dialect == DIALECT_PRO && test->facts->settings &&
	    !facts_published(test->facts)) {
		test_pools_of(test, test->queue->native,
			      arena_printf(test->report.arena, "queue %s", test->queue->name));
		test_pools_of(test, test->facts->settings->native, "the server");
	}
}

/* A limit on what waits refuses a job instead of delaying it, and counts each task of an array. */
static struct limit_result test_limit(const struct effective_limit *limit, struct limit_input input)
{
	if (!limit->at_submission || !scope_is_shared(limit->limit.scope) ||
	    effective_limit_ignores_size(limit)) {
		return effective_limit_test(limit, &input);
	}
	int64_t each = allocation_amount(input.allocation, limit->limit.resource);

	input.other_components =
		amount_add(amount_multiply(each, input.jobs - 1), each ? max64(limit->used, 0) : 0);
	input.alone = true;
	return effective_limit_test(limit, &input);
}

void queue_test_limits(struct pbs_queue_test *test, bool at_submission)
{
	const struct qsub_script *script = test->script;
	struct chunk total = chunks_total(test->shape.chunks);
	struct allocation allocation = {.nodes = total.count, .cpus = total.cpus};
	struct limit_input input = {.allocation = &allocation,
				    .wall_s = max64(queue_test_wall_s(test), 0),
				    .jobs = max64(indexes_count(test->report.request->array), 1)};
	struct effective_limits limits =
		pbs_effective_limits(script->dialect, test->facts, test->queue, group_of(script),
				     qsub_sent_value(script, 'P', NULL), script->arena);

	allocation.mem_bytes = script->dialect == DIALECT_PRO || facts_published(test->facts)
				       ? total.mem_bytes
				       : max64(pbs_bytes(native_get(test->resources, "mem")), 0);
	if (script->dialect == DIALECT_TORQUE && test->shape.arrangement == PLACE_FREE) {
		allocation.nodes = 1; /* "procs" names no count of nodes */
	}
	allocation_add_tres(&allocation, RESOURCE_GPU, NULL, total.gpus);
	for (size_t i = 0; i < limits.count; i++) {
		const char *name = limits.items[i].limit.resource;

		if (!allocation_amount(&allocation, name)) { /* one of the site's own */
			allocation_add_tres(&allocation, name, NULL, total_of(test, name));
		}
	}
	for (const struct effective_limit *limit = limits.items;
	     limit && limit < limits.items + limits.count; limit++) {
		struct limit_result result = test_limit(limit, input);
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

/* Those with no name in the model, as cput. FAMILY is resources_max or resources_min. */
static void test_other_bounds(struct pbs_queue_test *test, const char *family)
{
	const struct qsub_script *script = test->script;
	bool is_least = text_equal(family, "resources_min");

	for (size_t i = 0; i < test->resources.count; i++) {
		const char *name = test->resources.items[i].key,
			   *value = test->resources.items[i].value;
		/* The bounds hold for both ends of a flexible walltime (chk_wt_limits_STF). */
		const char *bound = setting_of(
			test, family,
			pbs_list_has("min_walltime,max_walltime", name) ? "walltime" : name);
		const struct qsub_setting *setting = qsub_find(script, 'l', name);
		int64_t asked = pbs_amount(name, value), allowed = pbs_amount(name, bound);

		if (pbs_resource(script->dialect, name) || !known(asked) || !known(allowed) ||
		    (is_least ? asked >= allowed : asked <= allowed)) {
			continue;
		}
		struct finding *finding = report_add(
			&test->report, is_least ? RULE_BELOW_MINIMUM : RULE_SIZE_LIMIT, FIELD_NONE,
			"The job asks for %s=%s, and queue %s %s %s.", name, value,
			test->queue->name, is_least ? "takes no less than" : "allows", bound);

		if (setting) {
			finding->line = qsub_line(script, setting);
			finding->edits_lose = true;
			qsub_propose(script, finding, setting, bound);
		}
		report_raise(&test->report, VERDICT_REFUSED);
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
		finding->edits = qsub_edit(script, change);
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
	test_other_bounds(&test, "resources_max");
	test_other_bounds(&test, "resources_min");
	test_array(&test);
	return test;
}
