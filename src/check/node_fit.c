#include "check/node_fit.h"

#include "base/sort.h"
#include "base/text.h"
#include "check/effective_limit.h"

void node_fit_add(struct node_fit *fit, const struct node_kind *kind, int64_t count)
{
	*ARENA_PUSH(fit->report->arena, fit->items, fit->count) =
		(struct fit_nodes){.kind = kind, .count = count};
}

struct finding *node_fit_error(struct node_fit *fit, struct overage overage, const char *message)
{
	struct report *report = fit->report;
	enum field field =
		overage.resource ? field_for_resource(report, overage.resource) : FIELD_NONE;
	struct finding *finding = report_add(report, RULE_NO_SUCH_NODE, field, "%s", message);

	overage.source = arena_printf(report->arena, "the nodes of %s", fit->where);
	finding->overage = overage;
	finding->fix = "Ask for less, or run it elsewhere.";
	if (overage.allowed > 0) {
		struct label max = resource_phrase(overage.resource, overage.allowed);
		const char *each = overage.scope == SCOPE_NODE ? " per node" : "";

		finding->brief = arena_printf(report->arena, "at most %s%s", max.text, each);
		report_advise(report, finding, "Ask for at most %s%s, or run it elsewhere.",
			      max.text, each);
	}
	fit->errors++;
	return finding;
}

static void report_absent(struct node_fit *fit, const char *resource, int64_t needed)
{
	struct arena *arena = fit->report->arena;
	const char *name = arena_strcut(arena, resource, ":");
	bool is_gpu = text_equal(name, RESOURCE_GPU);
	struct words types = {0};

	for (size_t i = 0; is_gpu && i < fit->count; i++) {
		const struct node_kind *kind = fit->items[i].kind;

		for (size_t g = 0; g < kind->gpu_count; g++) {
			words_add_unique(&types, arena, text_or(kind->gpus[g].type, "untyped"));
		}
	}
	struct finding *finding = node_fit_error(
		fit, (struct overage){resource, SCOPE_NODE, needed, 0, NULL},
		arena_printf(arena, "The job asks for %s, and %s has %s%s.",
			     resource_phrase(resource, needed).text, fit->where,
			     types.count ? "only " : "none", words_phrase(arena, types, "and")));

	if (types.count) {
		finding->brief = "no such GPU here";
		finding->fix = "Ask for one of those, or run it elsewhere.";
	} else {
		finding->brief = arena_printf(arena, "no %s here", is_gpu ? "GPUs" : name);
		finding->fix = "Run it on nodes that have some.";
	}
}

void node_fit_one_node(struct node_fit *fit, const char *resource, int64_t needed, const char *why)
{
	int64_t max = 0;
	bool narrowed = false;

	for (size_t i = 0; i < fit->count; i++) {
		if (fit->items[i].ruled_out) {
			narrowed = true;
		} else {
			max = max64(max, fit->items[i].has);
		}
	}
	for (size_t i = 0; i < fit->count; i++) {
		fit->items[i].ruled_out |= fit->items[i].has < min64(needed, max);
	}
	if (needed <= max) {
		return;
	}
	if (!max && !text_equal(resource, RESOURCE_CPU) && !text_equal(resource, RESOURCE_MEMORY)) {
		report_absent(fit, resource, needed);
		return;
	}
	node_fit_error(fit, (struct overage){resource, SCOPE_NODE, needed, max, NULL},
		       arena_printf(fit->report->arena,
				    "The job needs %s on one node%s, and the nodes of %s%s give at "
				    "most %s.",
				    resource_phrase(resource, needed).text, text_or(why, ""),
				    fit->where, narrowed ? " that meet its other needs" : "",
				    resource_phrase(resource, max).text));
}

void node_fit_memory(struct node_fit *fit, int64_t bytes, const char *why)
{
	for (size_t i = 0; i < fit->count; i++) {
		fit->items[i].has = kind_usable_bytes(fit->items[i].kind);
	}
	node_fit_one_node(fit, RESOURCE_MEMORY, bytes, why);
}

void node_fit_total(struct node_fit *fit, const char *resource, int64_t needed, int64_t nodes)
{
	struct arena *arena = fit->report->arena;
	struct keyed *order = arena_alloc(arena, fit->count * sizeof *order);
	int64_t total = 0, left = nodes;

	for (size_t i = 0; i < fit->count; i++) {
		order[i] = (struct keyed){-max64(fit->items[i].has, 0), &fit->items[i]};
	}
	sort_by_key(order, fit->count);
	for (size_t i = 0; i < fit->count && left > 0; i++) {
		int64_t taken = min64(left, ((const struct fit_nodes *)order[i].item)->count);

		total = amount_add(total, amount_multiply(taken, -order[i].key));
		left -= taken;
	}
	if (needed > total) {
		node_fit_error(fit, (struct overage){resource, SCOPE_JOB, needed, total, NULL},
			       arena_printf(arena,
					    "The job needs %s, and on the %s that it may use, %s "
					    "can give it at most %s.",
					    resource_phrase(resource, needed).text,
					    format_counted(nodes, "node").text, fit->where,
					    resource_phrase(resource, total).text));
	}
}

bool node_fit_node_count(struct node_fit *fit, int64_t needed, int64_t usable, int64_t max_nodes)
{
	int64_t nodes = min64(usable, max_nodes);
	const char *large_enough = nodes == 1 ? "is large enough" : "are large enough";

	if (needed > nodes) {
		node_fit_error(
			fit, (struct overage){RESOURCE_NODE, SCOPE_JOB, needed, nodes, NULL},
			arena_printf(fit->report->arena, "The job needs %s, and only %s of %s %s.",
				     format_counted(needed, "node").text, format_count(nodes).text,
				     fit->where, nodes == usable ? large_enough : "may be used"));
	}
	return needed <= nodes;
}
