/* A job's entry into one queue: the defaults that it gets, and what the server tests. */
#include "adapter/pbs/server/queue_test.h"
#include "base/text.h"
#include "check/published.h"
#include "model/array_indexes.h"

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

int64_t trial_wall_s(const struct trial *trial)
{
	return pbs_seconds(native_get(trial->resources, "walltime"), trial->script->dialect);
}

static const char *group_of(const struct script *script)
{
	struct words groups =
		words_split(script->arena, qsub_value(script, 'W', "group_list"), ",@");

	return groups.count ? groups.items[0] : NULL;
}

void trial_test_limits(struct trial *trial, bool at_submission)
{
	const struct script *script = trial->script;
	struct chunk total = chunks_total(trial->shape.chunks);
	struct allocation allocation = {.nodes = total.count, .cpus = total.cpus};
	struct limit_input claim = {.allocation = &allocation,
				    .wall_s = max64(trial_wall_s(trial), 0),
				    .jobs = max64(indexes_count(trial->report.request->array), 1)};
	struct effective_limits bindings = pbs_effective_limits(
		script->dialect, trial->facts, trial->queue, group_of(script), script->arena);

	allocation.mem_bytes = script->dialect == DIALECT_PRO || facts_published(trial->facts)
				       ? total.mem_bytes
				       : max64(pbs_bytes(native_get(trial->resources, "mem")), 0);
	if (script->dialect == DIALECT_TORQUE && trial->shape.arrangement == PLACE_FREE) {
		allocation.nodes = 1; /* "procs" names no count of nodes */
	}
	allocation_add_tres(&allocation, RESOURCE_GPU, NULL, total.gpus);
	for (const struct effective_limit *binding = bindings.items;
	     binding && binding < bindings.items + bindings.count; binding++) {
		struct limit_result breach = effective_limit_test(binding, &claim);
		/* A least time or memory binds only a job that has some. */
		bool unasked = !breach.asked && !text_equal(binding->bound.resource, RESOURCE_GPU);

		if (binding->at_submission == at_submission && !unasked) {
			effective_limit_report(&trial->report, binding, breach);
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
	const char *key =
		trial->script->dialect == DIALECT_PRO ? "max_array_size" : "max_job_array_size";
	int64_t tasks = indexes_count(trial->report.request->array);
	int64_t most = amount_parse(pbs_setting(trial->facts, trial->queue, key));

	if (known(most) && tasks > most) {
		struct finding *finding = report_add(&trial->report, RULE_ARRAY_LIMIT, FIELD_ARRAY,
						     "The array has %s, and %s allows %s.",
						     format_counted(tasks, "task").text, key,
						     format_count(most).text);

		finding->overage = (struct overage){RESOURCE_QUEUED, SCOPE_USER, tasks, most, key};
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

struct trial trial_enter(const struct script *script, const struct request *request,
			 const struct queue *queue, bool routed)
{
	struct trial trial = {script, script->input->facts, queue,
			      .report = report_new(script->arena)};

	trial.report.request = request;
	apply_defaults(&trial);
	test_access(&trial, routed);
	trial_test_limits(&trial, true);
	test_other_maxima(&trial);
	test_array(&trial);
	return trial;
}
