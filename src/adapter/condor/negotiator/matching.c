#include "adapter/condor/negotiator/matching.h"

#include "adapter/condor/condor.h"

/* How one slot stands to a job. */
struct fit {
	size_t failures, last_failure; /* of the conditions, by index */
	bool is_untold;
};

struct trial {
	const struct shape *shape;
	struct matching *out;
	struct arena *arena, scratch;
	bool *met, *decisive; /* for each condition, on the machine in hand */
};

static struct value test(struct trial *trial, const struct expr *expr, const struct ad *my,
			 const struct ad *target, struct fit *fit)
{
	struct value value =
		expr ? expr_evaluate(expr, my, target, &trial->scratch) : value_boolean(true);

	if (value.type != VALUE_UNTOLD) {
		return value;
	}
	fit->is_untold = true;
	if (!trial->out->untold) {
		trial->out->untold = arena_strdup(trial->arena, value.text);
	}
	return value_boolean(true);
}

/* What the clauses leave out: the slot's own side, and that the same GPUs meet every need. */
static bool closes_match(struct trial *trial, const struct ad *slot, struct fit *fit)
{
	const struct ad *job = &trial->shape->ad;

	return value_is_true(test(trial, trial->shape->on_gpus, job, slot, fit)) &&
	       value_is_true(test(trial, ad_find(slot, "Requirements"), slot, job, fit));
}

static bool matches_now(struct trial *trial, const struct ad *slot)
{
	const struct shape *shape = trial->shape;
	struct fit fit = {0};

	for (size_t i = 0; i < shape->clause_count; i++) {
		if (!value_is_true(test(trial, shape->clauses[i].expr, &shape->ad, slot, &fit))) {
			return false;
		}
	}
	return closes_match(trial, slot, &fit) && !fit.is_untold;
}

static int64_t amount_on(struct trial *trial, const struct clause *clause, const struct ad *slot)
{
	struct ads gpus = clause->field == FIELD_GPU_MEMORY
				  ? condor_slot_gpus(slot, &trial->scratch)
				  : (struct ads){0};
	int64_t most = clause->amount ? ad_amount(slot, clause->amount, &trial->scratch) : UNKNOWN;

	for (size_t i = 0; i < gpus.count; i++) {
		most = max64(most, ad_amount(gpus.items[i], "GlobalMemoryMb", &trial->scratch));
	}
	return most;
}

static struct fit fit_idle(struct trial *trial, const struct ad *slot)
{
	const struct shape *shape = trial->shape;
	struct fit fit = {0};

	for (size_t i = 0; i <= shape->clause_count; i++) {
		/* A slot's Requirements also test the sizes, which have clauses of their own. */
		struct value value =
			i < shape->clause_count
				? test(trial, shape->clauses[i].expr, &shape->ad, slot, &fit)
			: fit.failures ? test(trial, ad_find(slot, "Start"), slot, &shape->ad, &fit)
				       : value_boolean(closes_match(trial, slot, &fit));

		trial->out->obstacles[i].is_defined |= value_is_number(value);
		trial->met[i] |= value_is_true(value);
		if (!value_is_true(value)) {
			fit.failures++;
			fit.last_failure = i;
		}
	}
	if (fit.failures == 1) {
		struct obstacle *obstacle = &trial->out->obstacles[fit.last_failure];

		trial->decisive[fit.last_failure] = true;
		if (obstacle->clause) {
			obstacle->most =
				max64(obstacle->most, amount_on(trial, obstacle->clause, slot));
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

static void try_machine(struct trial *trial, const struct node *node)
{
	struct machine machine = node->own ? *(const struct machine *)node->own
					   : published_machine(node->kind, &trial->scratch);
	struct match *match = &trial->out->match;
	bool now = false, if_idle = false, untold = false;

	for (size_t i = 0; i < machine.slot_count; i++) {
		const struct slot *slot = &machine.slots[i];
		struct fit fit = fit_idle(trial, &slot->idle);

		if_idle = if_idle || (!fit.failures && !fit.is_untold);
		untold = untold || (!fit.failures && fit.is_untold);
		now = now || (!fit.failures && slot->is_unclaimed && matches_now(trial, slot->now));
	}
	match->now += now;
	match->if_idle += if_idle;
	match->untold += untold && !if_idle;
	if (if_idle && node->name) {
		words_add(&match->machines, trial->arena, node->name);
	}
	for (size_t i = 0; i < match->condition_count; i++) {
		match->conditions[i].met_by += trial->met[i];
		match->conditions[i].costs += trial->decisive[i] && !if_idle && !untold;
		trial->met[i] = trial->decisive[i] = false;
	}
	arena_fini(&trial->scratch);
}

struct matching condor_match(const struct shape *shape, const struct inventory *inventory,
			     bool quickly, struct arena *arena)
{
	size_t count = shape->clause_count + 1;
	struct matching out = {
		.match = {.pool = (int64_t)inventory->node_count,
			  .conditions = arena_alloc(arena, count * sizeof(struct condition)),
			  .condition_count = count},
		.obstacles = arena_alloc(arena, count * sizeof(struct obstacle)),
	};
	struct trial trial = {
		shape, &out, arena, {0}, arena_alloc(arena, count), arena_alloc(arena, count)};

	for (size_t i = 0; i < count; i++) {
		const struct clause *clause = i < shape->clause_count ? &shape->clauses[i] : NULL;

		out.obstacles[i] = (struct obstacle){clause, UNKNOWN, false};
		out.match.conditions[i].text = clause ? clause->text : "the machines' own policy";
		out.match.conditions[i].field = clause ? clause->field : FIELD_NONE;
	}
	for (size_t i = 0; i < inventory->node_count && !(quickly && out.match.if_idle); i++) {
		try_machine(&trial, inventory->nodes[i]);
	}
	return out;
}
