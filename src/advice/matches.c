#include "advice/wording.h"

#include "base/buf.h"
#include "base/sort.h"

enum { MAX_KINDS_DESCRIBED = 5 };

static const char *describe_count(const struct match *match, bool is_alone, struct arena *arena)
{
	struct buf text = {0};

	if (!is_alone) {
		buf_printf(&text, "%s of %s and %s: ", format_counted(match->jobs, "job").text,
			   format_counted(match->cpus, "CPU").text,
			   format_bytes(match->mem_bytes).text);
	} else if (match->jobs > 1) {
		buf_printf(&text, "%s: ", format_counted(match->jobs, "job").text);
	}
	buf_printf(&text, "%s of %s match%s", format_count(match->if_idle).text,
		   format_counted(match->pool, "machine").text, match->if_idle == 1 ? "es" : "");
	if (match->if_idle) {
		buf_printf(&text, ", %s with room now", format_count(match->now).text);
	}
	if (match->undecided) {
		buf_printf(&text, "; berth cannot tell for %s more",
			   format_count(match->undecided).text);
	}
	buf_add_char(&text, '.');
	return buf_finish(&text, arena);
}

/* The condition that excludes the most machines comes first. */
static struct words describe_costs(const struct match *match, struct arena *arena)
{
	struct keyed *order = arena_alloc(arena, match->condition_count * sizeof *order);
	struct words costs = {0};

	for (size_t i = 0; i < match->condition_count; i++) {
		order[i] = (struct keyed){-max64(match->conditions[i].costs, 0),
					  &match->conditions[i]};
	}
	sort_by_key(order, match->condition_count);
	for (size_t i = 0; i < match->condition_count && order[i].key < 0; i++) {
		const struct condition *condition = order[i].item;

		words_printf(&costs, arena, "%s (%s)", condition->text,
			     format_count(condition->costs).text);
	}
	return costs;
}

struct words matches_describe(const struct check_result *result, struct arena *arena)
{
	struct words lines = {0};

	for (size_t i = 0; i < result->match_count && i < MAX_KINDS_DESCRIBED; i++) {
		const struct match *match = &result->matches[i];
		struct words costs = describe_costs(match, arena);

		if (known(match->if_idle)) {
			words_add(&lines, arena,
				  describe_count(match, result->match_count == 1, arena));
		}
		if (costs.count && result->match_count == 1) {
			words_printf(&lines, arena, "Machines excluded by: %s.",
				     words_join(arena, costs, "; "));
		}
	}
	if (lines.count && result->match_count > MAX_KINDS_DESCRIBED) {
		int64_t more = (int64_t)result->match_count - MAX_KINDS_DESCRIBED;

		words_printf(&lines, arena, "And %s of job.",
			     format_counted(more, "more kind").text);
	}
	return lines;
}

int64_t matches_cost(const struct check_result *result, enum field field)
{
	const struct match *match = result->match_count ? result->matches : NULL;
	int64_t machines = 0;

	for (size_t i = 0; match && field != FIELD_NONE && i < match->condition_count; i++) {
		machines += match->conditions[i].field == field ? match->conditions[i].costs : 0;
	}
	return machines;
}
