/* What each field can be on this cluster. */
#include "advice/parts.h"
#include "advice/wording.h"
#include "base/text.h"
#include "compose/compose.h"
#include "inventory/capacity.h"

static const char *gpus_free_hint(const struct checker *checker,
				  const struct composition *composition)
{
	const char *type = composition->request.gpus.type;
	struct node_choice choice = {.queue = composition->review.result.queue,
				     .gpu = text_or(type, "any")};
	int64_t count = 0;

	if (!checker->facts.inventory || !composition->request.gpus.count) {
		return "";
	}
	struct node_group pool =
		node_group_choose(checker->facts.inventory, &choice, checker->arena);

	for (size_t i = 0; i < pool.gpu_count; i++) {
		if (!type || text_equal(pool.gpus[i].type, type)) {
			count = amount_add(count, pool.gpus[i].share.free);
		}
	}
	return pool.count && known(count)
		       ? arena_printf(checker->arena, "%s free now", format_count(count).text)
		       : "";
}

/* Memory is rounded down, so that typing it in is safe. */
static struct label format_max(enum field_type type, int64_t max)
{
	if (type == TYPE_MEMORY) {
		int64_t step = max >= GIB ? GIB : MIB;

		return format_bytes(max - max % (max >= TIB ? TIB / 2 : step));
	}
	return type == TYPE_TIME ? format_duration(max) : format_count(max);
}

static bool lacks_gpus(const struct inventory *inventory)
{
	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		if (inventory->kinds[i]->gpu_count) {
			return false;
		}
	}
	return inventory != NULL;
}

const char *field_hint(const struct checker *checker, const struct composition *composition,
		       enum field field, int64_t *last_max)
{
	enum field_type type = field_spec(field)->type;
	struct label left = cost_format_left(&composition->review.result.cost);
	int64_t lost = matches_cost(&composition->review.result, field);

	if (field == FIELD_GPU_TYPE) {
		return gpus_free_hint(checker, composition);
	}
	if (field == FIELD_GPUS && lacks_gpus(checker->facts.inventory)) {
		return "none here";
	}
	if (lost && field != FIELD_GPUS) {
		return arena_printf(checker->arena, "excludes %s",
				    format_counted(lost, "machine").text);
	}
	if (field == FIELD_ACCOUNT && left.text[0]) {
		return arena_printf(checker->arena, "%s left", left.text);
	}
	if (type != TYPE_COUNT && type != TYPE_MEMORY && type != TYPE_TIME) {
		return "";
	}
	struct limit max = advice_max_near(checker, &composition->request, field, *last_max);

	*last_max = limit_or(max, 0);
	if (max.kind != LIMIT_SET || max.value <= 0) {
		return max.kind == LIMIT_NONE ? "no limit" : "";
	}
	if (field == FIELD_GPUS) {
		max.value = amount_multiply(max.value, composition->gpu_nodes);
	}
	return arena_printf(checker->arena, "up to %s", format_max(type, max.value).text);
}

struct words field_choices(const struct checker *checker, const struct composition *composition,
			   enum field field)
{
	enum field_type type = field_spec(field)->type;

	if (field == FIELD_COMMAND) {
		struct words columns = {0};

		for (size_t i = 0; i < composition->sweep.columns.count; i++) {
			words_printf(&columns, checker->arena, "{%s}",
				     composition->sweep.columns.items[i]);
		}
		return columns;
	}
	if (type == TYPE_FLAG) {
		return words_split(checker->arena, "yes", " ");
	}
	if (type != TYPE_NAME || rules_field_words(checker->adapter->rules, field).is_expression) {
		return (struct words){0};
	}
	return advice_choices(checker, &composition->asked, field);
}

bool draft_is_possible(const struct checker *checker, const struct draft *draft)
{
	if (draft->parallel && !rules_have_field(checker->adapter->rules, FIELD_TASKS)) {
		return false;
	}
	if (*draft_get(draft, FIELD_PARTS) && !parts_are_possible(checker->adapter)) {
		return false;
	}
	const char *gpus = draft_get(draft, FIELD_GPUS);

	return amount_scan(&gpus) < 1 || !lacks_gpus(checker->facts.inventory);
}
