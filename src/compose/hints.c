/* What each box can be on this cluster. */
#include "advice/amounts.h"
#include "advice/matches.h"
#include "base/text.h"
#include "compose/compose.h"
#include "inventory/capacity.h"

#include <string.h>

static const char *gpus_free_hint(const struct advisor *advisor,
				  const struct composition *composition)
{
	const char *type = composition->request.gpus.type;
	struct node_choice choice = {.queue = composition->review.judgement.queue,
				     .gpu = text_or(type, "any")};
	int64_t count = 0;

	if (!advisor->facts.inventory || !composition->request.gpus.count) {
		return "";
	}
	struct pool pool = pool_choose(advisor->facts.inventory, &choice, advisor->arena);

	for (size_t i = 0; i < pool.gpu_count; i++) {
		if (!type || text_equal(pool.gpus[i].type, type)) {
			count = amount_add(count, pool.gpus[i].share.free);
		}
	}
	return pool.count && known(count)
		       ? arena_printf(advisor->arena, "%s free now", format_count(count).text)
		       : "";
}

const char *box_hint(const struct advisor *advisor, const struct composition *composition,
		     enum box box)
{
	return box_hint_again(advisor, composition, box, &(int64_t){0});
}

const char *box_hint_again(const struct advisor *advisor, const struct composition *composition,
			   enum box box, int64_t *last_most)
{
	const struct box_spec *spec = &box_specs[box];
	struct label left = cost_format_left(&composition->review.judgement.cost);
	int64_t lost = matches_cost(&composition->review.judgement,
				    box == BOX_CONTAINER ? FIELD_CONTAINER : spec->field);

	if (box == BOX_GPU_TYPE) {
		return gpus_free_hint(advisor, composition);
	}
	if (lost && box != BOX_GPUS) {
		return arena_printf(advisor->arena, "costs %s",
				    format_counted(lost, "machine").text);
	}
	if (box == BOX_ACCOUNT && left.text[0]) {
		return arena_printf(advisor->arena, "%s left", left.text);
	}
	if (spec->kind != BOX_IS_COUNT && box != BOX_MEMORY && box != BOX_TIME) {
		return "";
	}
	struct limit most =
		advice_most_near(advisor, &composition->request, spec->field, *last_most);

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
	return arena_printf(advisor->arena, "up to %s",
			    limit_format(most, box == BOX_MEMORY ? format_bytes
					       : box == BOX_TIME ? format_duration
								 : format_count)
				    .text);
}

struct words box_choices(const struct advisor *advisor, const struct composition *composition,
			 enum box box)
{
	if (box_specs[box].kind == BOX_IS_YES_NO) {
		return words_split(advisor->arena, "yes", " ");
	}
	if (draft_box(&(struct draft){.rules = advisor->adapter->rules}, box).kind != BOX_IS_NAME) {
		return (struct words){0};
	}
	return advice_choices(advisor, &composition->asked, box_specs[box].field);
}

bool draft_is_possible(const struct advisor *advisor, const struct draft *draft)
{
	const struct facts *facts = &advisor->facts;

	if (draft->parallel &&
	    !draft_has_box(&(struct draft){.rules = advisor->adapter->rules}, BOX_TASKS)) {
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
