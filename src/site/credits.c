/* The "credits" key of a profile. */
#include "base/document.h"
#include "base/text.h"
#include "site/profile.h"

#include <float.h>

static double read_real(struct document *doc, const struct entry *at, const char *text)
{
	const char *rest = text_or(text, "");
	double number = amount_scan_real(&rest);

	if (number < 0 || *rest) {
		document_fail(doc, at, "'%s' is not a number", text_or(text, ""));
	}
	return number;
}

static struct credit_charge read_charge(struct document *doc, const struct entry *map)
{
	const struct entry *rates = document_require(doc, map, "rates", ENTRY_MAP);
	struct credit_charge charge = {
		.resource = text_equal(map->key, "memory") ? RESOURCE_MEMORY : map->key,
		.free_each = read_real(doc, map, text_or(document_text(doc, map, "free"), "0")),
		.by_share = document_flag(doc, map, "by_share", false),
	};

	document_allow(doc, map, "free by_share rates");
	if (rates && !rates->count) {
		document_fail(doc, rates, "'rates' is empty");
	}
	for (size_t i = 0; rates && i < rates->count; i++) {
		const struct entry *item = &rates->items[i];
		struct credit_step step = {
			text_equal(item->key, "more") ? DBL_MAX : read_real(doc, item, item->key),
			read_real(doc, item, document_text(doc, rates, item->key)),
		};

		if (charge.step_count && step.up_to <= charge.steps[i - 1].up_to) {
			document_fail(doc, item,
				      "the steps of 'rates' must rise, with 'more' last");
		}
		*ARENA_PUSH(doc->arena, charge.steps, charge.step_count) = step;
	}
	return charge;
}

static struct credit_charges read_charges(struct document *doc, const struct entry *map)
{
	struct credit_charges charges = {0};

	document_allow(doc, map, "cpu memory gpu");
	for (size_t i = 0; map && i < map->count; i++) {
		if (document_get(doc, map, map->items[i].key, ENTRY_MAP)) {
			*ARENA_PUSH(doc->arena, charges.items, charges.count) =
				read_charge(doc, &map->items[i]);
		}
	}
	return charges;
}

void profile_read_credits(struct profile *profile, struct document *doc)
{
	const struct entry *map = document_get(doc, doc->root, "credits", ENTRY_MAP);

	if (!map) {
		return;
	}
	struct credit_rates rates = {
		read_charges(doc, document_get(doc, map, "cpu_jobs", ENTRY_MAP)),
		read_charges(doc, document_get(doc, map, "gpu_jobs", ENTRY_MAP)),
	};

	document_allow(doc, map, "cpu_jobs gpu_jobs source");
	profile->credits = arena_copy(doc->arena, &rates, sizeof rates);
}
