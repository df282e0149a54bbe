#include "advice/variant.h"

#include "base/text.h"
#include "check/allocation.h"

#include <ctype.h>
#include <string.h>

/* Each of these errors hides others, so fixing it must count as progress even if more appear. */
enum { UNPLACED_DISTANCE = 20, MISREAD_DISTANCE = 50 };

struct variation variation_start(const struct checker *checker, const char *script, size_t part,
				 bool within_budget)
{
	struct variation variation = {
		.checker = checker, .script = script, .part = part, .within_budget = within_budget};
	struct request first = advice_read(checker, script, strlen(script));
	size_t count = 0;

	for (const struct request *each = &first; each; each = each->next) {
		*ARENA_PUSH(checker->arena, variation.parts, count) = *each;
	}
	for (size_t i = 1; i < count; i++) {
		variation.parts[i - 1].next = &variation.parts[i];
	}
	variation.origin = variant_try(&variation, &variation.parts[part]);
	return variation;
}

/* A smaller job would be rid of it. */
static bool is_doubt_of_size(const struct finding *finding)
{
	return finding_is(finding, RULE_UNREADABLE) && finding->overage.resource;
}

bool variant_fault(const struct variation *variation, const struct finding *finding)
{
	return finding->part == variation->part &&
	       (finding->severity == SEVERITY_ERROR || finding_is(finding, RULE_BUDGET_RUNS_OUT) ||
		is_doubt_of_size(finding) ||
		(variation->within_budget && finding_is(finding, RULE_BUDGET_RESERVED)));
}

/* A doubt about one line of the script, as about a plugin's option, is no variant's fault. */
static bool adds_doubt(const struct variation *variation, const struct check_result *result)
{
	const struct check_result *origin = &variation->origin.result;

	for (size_t i = 0; check_result_in_doubt(result) && i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];
		bool is_added = finding_is(finding, RULE_UNREADABLE) && !is_doubt_of_size(finding);

		if (is_added && !(finding->line && FIND_BY(origin->findings, origin->finding_count,
							   message, finding->message))) {
			return true;
		}
	}
	return false;
}

static double distance_of(const struct variation *variation, const struct check_result *result)
{
	double distance = adds_doubt(variation, result) ? MISREAD_DISTANCE : 0;
	bool unplaced = false;

	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];
		double asked = (double)finding->overage.asked,
		       allowed = (double)finding->overage.allowed;

		if (!variant_fault(variation, finding)) {
			continue;
		}
		unplaced = unplaced || finding_is(finding, RULE_NO_SUCH_NODE);
		if (finding->overage.resource && asked + allowed > 0) {
			distance += 2 - (asked > allowed ? allowed / asked : asked / allowed);
		} else {
			distance += finding_is(finding, RULE_NO_SUCH_NODE) ? 8 : MISREAD_DISTANCE;
		}
	}
	return distance + (unplaced ? UNPLACED_DISTANCE : 0);
}

struct variant variant_try(const struct variation *variation, const struct request *request)
{
	struct variant variant = {.request = *request, .distance = 1e9};
	struct request *slot = &variation->parts[variation->part], kept = *slot;
	enum field fault;
	struct error err;

	*slot = variant.request;
	variant.script =
		advice_write(variation->checker, variation->parts, variation->script, &fault, &err);
	*slot = kept;
	if (variant.script) {
		variant.result =
			review_quickly(variation->checker, variant.script, strlen(variant.script))
				.result;
		variant.distance = distance_of(variation, &variant.result);
	}
	return variant;
}

static double shortfall(int64_t before, int64_t after)
{
	return after < before ? 1 - (double)after / (double)before : 0;
}

double variant_loss(const struct variation *variation, const struct request *request)
{
	static const enum field amounts[] = {FIELD_TASKS, FIELD_CPUS, FIELD_MEMORY,
					     FIELD_GPUS,  FIELD_TIME, FIELD_ARRAY};
	const struct request *old = &variation->origin.request;
	double loss = 0.3 * (double)request->dropped.count;

	for (size_t i = 0; i < COUNT_OF(amounts); i++) {
		loss += shortfall(request_amount(old, amounts[i]),
				  request_amount(request, amounts[i]));
	}
	if (!old->tasks) { /* with a count of tasks, these only lay them out */
		loss += shortfall(old->nodes, request->nodes) +
			shortfall(old->tasks_per_node, request->tasks_per_node);
	} else if (request->nodes && request->nodes < old->nodes) {
		loss += 0.1;
	}
	loss += old->gpus.count && !request->gpus.count ? 3 : 0;
	loss += old->gpus.type && !text_equal(old->gpus.type, request->gpus.type) ? 0.4 : 0;
	loss += !text_equal(old->features, request->features) ? 0.4 : 0;
	loss += old->whole_nodes != request->whole_nodes ? 0.4 : 0;
	loss += old->memory.per && !old->memory.bytes && request->memory.bytes ? 0.3 : 0;
	loss += !old->memory.per && request->memory.per ? 0.2 : 0;
	loss += !old->wall_s && request->wall_s ? 0.2 : 0;
	return loss + (!text_equal(old->array, request->array) ? 0.01 : 0);
}

static void describe_place(const struct variation *variation, const struct request *new,
			   struct words *steps)
{
	struct arena *arena = variation->checker->arena;
	const struct request *old = &variation->origin.request;
	const char *const nouns[] = {variation->checker->adapter->queue_word, "account", "QOS"};
	const char *const before[] = {old->queue, old->account, old->qos};
	const char *const after[] = {new->queue, new->account, new->qos};
	struct words names = {0};

	for (size_t i = 0; i < COUNT_OF(nouns); i++) {
		if (!text_equal(before[i], after[i])) {
			words_add(&names, arena,
				  after[i] ? arena_printf(arena, "%s %s", nouns[i], after[i])
					   : arena_printf(arena, "the default %s", nouns[i]));
		}
	}
	if (names.count) {
		words_printf(steps, arena, "use %s", words_phrase(arena, names, "and"));
	}
}

static const char *describe_gpus(struct gpu_request gpus, bool spread, struct arena *arena)
{
	static const char *const units[] = {" per node", "", " per task", " per socket"};
	const char *resource =
		gpus.type ? arena_printf(arena, RESOURCE_GPU ":%s", gpus.type) : RESOURCE_GPU;

	return arena_printf(arena, "%s%s", resource_phrase(resource, gpus.count).text,
			    spread || gpus.per != GPUS_PER_NODE ? units[gpus.per] : "");
}

static const char *describe_amount(const struct request *new, enum field field, struct arena *arena)
{
	static const char *const memory_units[] = {"", "", " per CPU", " per GPU"};
	int64_t amount = request_amount(new, field);
	bool spread = new->nodes > 1 || new->tasks > 1 || new->tasks_per_node > 1;

	switch (field) {
	case FIELD_NODES:
		if (!amount) {
			return "as many nodes as needed";
		}
		return new->max_nodes ? arena_printf(arena, "at most %s",
						     format_counted(new->max_nodes, "node").text)
				      : arena_strdup(arena, format_counted(amount, "node").text);
	case FIELD_TASKS:
	case FIELD_TASKS_PER_NODE:
		return !amount ? "any number of tasks per node"
			       : arena_printf(arena, "%s%s", format_counted(amount, "task").text,
					      field == FIELD_TASKS ? "" : " per node");
	case FIELD_CPUS:
		return arena_printf(arena, "%s%s", format_counted(amount, "CPU").text,
				    spread ? " per task" : "");
	case FIELD_MEMORY:
		return !new->memory.per
			       ? "no memory"
			       : arena_printf(arena, "%s%s",
					      resource_phrase(RESOURCE_MEMORY, amount).text,
					      memory_units[new->memory.per]);
	case FIELD_GPUS:
		return amount ? describe_gpus(new->gpus, spread, arena) : "no GPU";
	default:
		return NULL;
	}
}

static void describe_size(const struct variation *variation, const struct request *new,
			  struct words *steps)
{
	struct arena *arena = variation->checker->arena;
	const struct request *old = &variation->origin.request;
	struct words amounts = {0};

	for (enum field field = FIELD_NODES; field <= FIELD_GPUS; field++) {
		if (request_amount(old, field) != request_amount(new, field) ||
		    (field == FIELD_NODES && old->max_nodes != new->max_nodes) ||
		    (field == FIELD_GPUS && !text_equal(old->gpus.type, new->gpus.type))) {
			words_add(&amounts, arena, describe_amount(new, field, arena));
		}
	}
	if (amounts.count) {
		words_printf(steps, arena, "ask for %s", words_phrase(arena, amounts, "and"));
	}
	if (old->wall_s != new->wall_s) {
		words_printf(steps, arena, "%s it to %s", old->wall_s ? "shorten" : "limit",
			     format_long_duration(new->wall_s).text);
	}
}

const char *variant_summary(const struct variation *variation, const struct request *request)
{
	struct arena *arena = variation->checker->arena;
	const struct request *old = &variation->origin.request;
	struct words steps = {0};

	describe_place(variation, request, &steps);
	describe_size(variation, request, &steps);
	if (!text_equal(old->array, request->array)) {
		words_add(&steps, arena,
			  request->array ? arena_printf(arena, "run array tasks %s", request->array)
					 : "run it once, not as an array");
	}
	if (!text_equal(old->features, request->features)) {
		words_printf(&steps, arena, "remove the constraint %s", old->features);
	}
	if (old->whole_nodes != request->whole_nodes) {
		words_add(&steps, arena, "share nodes with other jobs");
	}
	if (request->dropped.count) {
		words_printf(&steps, arena, "leave out %s",
			     words_phrase(arena, request->dropped, "and"));
	}
	char *summary = arena_strdup(arena, words_join(arena, steps, "; "));

	summary[0] = (char)toupper((unsigned char)summary[0]);
	return summary;
}
