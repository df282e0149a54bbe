/* What each box can be on this cluster. */
#include "advice/amounts.h"
#include "advice/matches.h"
#include "base/text.h"
#include "compose/compose.h"
#include "inventory/capacity.h"

#include <string.h>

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
	struct pool pool = pool_choose(checker->facts.inventory, &choice, checker->arena);

	for (size_t i = 0; i < pool.gpu_count; i++) {
		if (!type || text_equal(pool.gpus[i].type, type)) {
			count = amount_add(count, pool.gpus[i].share.free);
		}
	}
	return pool.count && known(count)
		       ? arena_printf(checker->arena, "%s free now", format_count(count).text)
		       : "";
}

const char *box_hint(const struct checker *checker, const struct composition *composition,
		     enum form_field box)
{
	return box_hint_again(checker, composition, box, &(int64_t){0});
}

const char *box_hint_again(const struct checker *checker, const struct composition *composition,
			   enum form_field box, int64_t *last_most)
{
	const struct form_field_spec *spec = &box_specs[box];
	struct label left = cost_format_left(&composition->review.result.cost);
	int64_t lost = matches_cost(&composition->review.result,
				    box == BOX_CONTAINER ? FIELD_CONTAINER : spec->field);

	if (box == BOX_GPU_TYPE) {
		return gpus_free_hint(checker, composition);
	}
	if (lost && box != BOX_GPUS) {
		return arena_printf(checker->arena, "costs %s",
				    format_counted(lost, "machine").text);
	}
	if (box == BOX_ACCOUNT && left.text[0]) {
		return arena_printf(checker->arena, "%s left", left.text);
	}
	if (spec->kind != BOX_IS_COUNT && box != BOX_MEMORY && box != BOX_TIME) {
		return "";
	}
	struct limit most =
		advice_most_near(checker, &composition->request, spec->field, *last_most);

	*last_most = most.kind == LIMIT_SET ? most.value : 0;
	if (most.kind != LIMIT_SET || most.value <= 0) {
		return most.kind == LIMIT_NONE ? "no limit" : "";
	}
	if (box == BOX_GPUS) {
		most.value = amount_multiply(most.value, composition->gpu_nodes);
	}
	if (box == BOX_MEMORY) { /* rounded down, so that typing it in is safe */
		most.value -= most.value % (most.value >= TIB	? TIB / 2
					    : most.value >= GIB ? GIB
								: MIB);
	}
	return arena_printf(checker->arena, "up to %s",
			    limit_format(most, box == BOX_MEMORY ? format_bytes
					       : box == BOX_TIME ? format_duration
								 : format_count)
				    .text);
}

struct words box_choices(const struct checker *checker, const struct composition *composition,
			 enum form_field box)
{
	if (box_specs[box].kind == BOX_IS_YES_NO) {
		return words_split(checker->arena, "yes", " ");
	}
	if (draft_box(&(struct draft){.rules = checker->adapter->rules}, box).kind != BOX_IS_NAME) {
		return (struct words){0};
	}
	return advice_choices(checker, &composition->asked, box_specs[box].field);
}

bool draft_is_possible(const struct checker *checker, const struct draft *draft)
{
	const struct facts *facts = &checker->facts;

	if (draft->parallel &&
	    !draft_has_box(&(struct draft){.rules = checker->adapter->rules}, BOX_TASKS)) {
		return false;
	}
	const char *gpus = draft_get(draft, BOX_GPUS);

	if (!facts->inventory || amount_scan(&gpus) < 1) {
		return true;
	}
	for (size_t i = 0; i < facts->inventory->kind_count; i++) {
		if (facts->inventory->kinds[i]->gpu_count) {
			return true;
		}
	}
	return false;
}
