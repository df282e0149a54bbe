#include "adapter/condor/negotiator/matching.h"

#include "adapter/condor/condor.h"

/* How well one slot matches a job. */
struct slot_fit {
	size_t failures, last_failure; /* of the conditions, by index */
	bool is_unknown;
};

struct match_test {
	const struct job_class *job_class;
	struct matching *out;
	struct arena *arena, scratch;
	bool *met, *decisive; /* for each condition, on the machine in hand */
};

static struct value test(struct match_test *matcher, const struct expr *expr, const struct ad *my,
			 const struct ad *target, struct slot_fit *fit)
{
	struct value value =
		expr ? expr_evaluate(expr, my, target, &matcher->scratch) : value_boolean(true);

	if (value.type != VALUE_UNKNOWN) {
		return value;
	}
	fit->is_unknown = true;
	if (!matcher->out->untold) {
		matcher->out->untold = arena_strdup(matcher->arena, value.text);
	}
	return value_boolean(true);
}

/* What the clauses leave out: the slot's own side, and that the same GPUs meet every need. */
static bool closes_match(struct match_test *matcher, const struct ad *slot, struct slot_fit *fit)
{
	const struct ad *job = &matcher->job_class->ad;

	return value_is_true(test(matcher, matcher->job_class->on_gpus, job, slot, fit)) &&
	       value_is_true(test(matcher, ad_find(slot, "Requirements"), slot, job, fit));
}

static bool matches_now(struct match_test *matcher, const struct ad *slot)
{
	const struct job_class *job_class = matcher->job_class;
	struct slot_fit fit = {0};

	for (size_t i = 0; i < job_class->clause_count; i++) {
		if (!value_is_true(test(matcher, job_class->clauses[i].expr, &job_class->ad, slot,
					&fit))) {
			return false;
		}
	}
	return closes_match(matcher, slot, &fit) && !fit.is_unknown;
}

static int64_t amount_on(struct match_test *matcher, const struct clause *clause,
			 const struct ad *slot)
{
	struct ads gpus = clause->field == FIELD_GPU_MEMORY
				  ? condor_slot_gpus(slot, &matcher->scratch)
				  : (struct ads){0};
	int64_t maximum =
		clause->amount ? ad_amount(slot, clause->amount, &matcher->scratch) : UNKNOWN;

	for (size_t i = 0; i < gpus.count; i++) {
		maximum = max64(maximum,
				ad_amount(gpus.items[i], "GlobalMemoryMb", &matcher->scratch));
	}
	return maximum;
}

static struct slot_fit fit_idle(struct match_test *matcher, const struct ad *slot)
{
	const struct job_class *job_class = matcher->job_class;
	struct slot_fit fit = {0};

	for (size_t i = 0; i <= job_class->clause_count; i++) {
		struct value value;

		if (i < job_class->clause_count) {
			value = test(matcher, job_class->clauses[i].expr, &job_class->ad, slot,
				     &fit);
		} else if (fit.failures) { /* the slot's Requirements would test the sizes again */
			value = test(matcher, ad_find(slot, "Start"), slot, &job_class->ad, &fit);
		} else {
			value = value_boolean(closes_match(matcher, slot, &fit));
		}
		matcher->out->details[i].is_defined |= value_is_number(value);
		matcher->met[i] |= value_is_true(value);
		if (!value_is_true(value)) {
			fit.failures++;
			fit.last_failure = i;
		}
	}
	if (fit.failures == 1) {
		struct condition_detail *detail = &matcher->out->details[fit.last_failure];

		matcher->decisive[fit.last_failure] = true;
		if (detail->clause) {
			detail->maximum =
				max64(detail->maximum, amount_on(matcher, detail->clause, slot));
		}
	}
	return fit;
}

/* Of a machine that a profile describes, only the sizes are known. */
static struct machine published_machine(const struct node_kind *kind, struct arena *arena)
{
	const char *const names[] = {"Cpus", "Memory", "Disk", "GPUs"};
	const int64_t amounts[] = {kind->cpus, kind->mem_bytes, kind->disk_bytes,
				   kind_gpus(kind, NULL)};
	const int64_t units[] = {1, MIB, KIB, 1};
	struct slot *slot = arena_alloc(arena, sizeof *slot);

	slot->idle.is_partial = true;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (known(amounts[i])) {
			ad_set_value(&slot->idle, names[i], value_integer(amounts[i] / units[i]),
				     arena);
		}
	}
	return (struct machine){slot, 1};
}

static void try_machine(struct match_test *matcher, const struct node *node)
{
	struct machine machine = node->own ? *(const struct machine *)node->own
					   : published_machine(node->kind, &matcher->scratch);
	struct match *match = &matcher->out->match;
	bool now = false, if_idle = false, untold = false;

	for (size_t i = 0; i < machine.slot_count; i++) {
		const struct slot *slot = &machine.slots[i];
		struct slot_fit fit = fit_idle(matcher, &slot->idle);

		if_idle = if_idle || (!fit.failures && !fit.is_unknown);
		untold = untold || (!fit.failures && fit.is_unknown);
		now = now ||
		      (!fit.failures && slot->is_unclaimed && matches_now(matcher, slot->now));
	}
	match->now += now;
	match->if_idle += if_idle;
	match->undecided += untold && !if_idle;
	if (if_idle && node->name) {
		words_add(&match->machines, matcher->arena, node->name);
	}
	for (size_t i = 0; i < match->condition_count; i++) {
		match->conditions[i].met_by += matcher->met[i];
		match->conditions[i].costs += matcher->decisive[i] && !if_idle && !untold;
		matcher->met[i] = matcher->decisive[i] = false;
	}
	arena_fini(&matcher->scratch);
}

struct matching condor_match(const struct job_class *job_class, const struct inventory *inventory,
			     bool quickly, struct arena *arena)
{
	size_t count = job_class->clause_count + 1;
	struct matching out = {
		.match = {.pool = (int64_t)inventory->node_count,
			  .conditions = arena_alloc(arena, count * sizeof(struct condition)),
			  .condition_count = count},
		.details = arena_alloc(arena, count * sizeof(struct condition_detail)),
	};
	struct match_test matcher = {
		job_class, &out, arena, {0}, arena_alloc(arena, count), arena_alloc(arena, count)};

	for (size_t i = 0; i < count; i++) {
		const struct clause *clause =
			i < job_class->clause_count ? &job_class->clauses[i] : NULL;

		out.details[i] = (struct condition_detail){clause, UNKNOWN, false};
		out.match.conditions[i].text = clause ? clause->text : "the machines' own policy";
		out.match.conditions[i].field = clause ? clause->field : FIELD_NONE;
	}
	for (size_t i = 0; i < inventory->node_count && !(quickly && out.match.if_idle); i++) {
		try_machine(&matcher, inventory->nodes[i]);
	}
	return out;
}
