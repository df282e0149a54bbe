/* How large each amount in a request may be. */
#include "advice/review.h"
#include "base/text.h"

int64_t field_step(enum field field)
{
	if (field == FIELD_TIME) {
		return MINUTE_S;
	}
	return field == FIELD_MEMORY ? MIB : 1;
}

enum { MAX_GUESSES = 8 };
/* In steps. A field that can be this large has no limit. */
enum { HUGE_COUNT = 1 << 22, HUGE_MINUTES = 1 << 23, HUGE_MIB = 1 << 28 };

struct max_search {
	struct checker checker;
	const struct request *request;
	enum field field;
	int64_t likely;		 /* a guess at the answer, or 0 */
	struct check_result min; /* with the field at its smallest */
	int64_t low, high;	 /* in steps; the answer is at least the one, and below the other */
	const struct finding *fault; /* at HIGH; NULL until one is found */
};

static struct check_result check_steps(const struct max_search *search, int64_t steps)
{
	struct request request = *search->request;

	if (search->field == FIELD_ARRAY) {
		request.array = "1-9999999999";
	}
	request_set_amount(&request, search->field, steps * field_step(search->field),
			   search->checker.arena);
	return review_request(&search->checker, &request, true);
}

static bool same_fault(const struct finding *a, const struct finding *b)
{
	return a->rule == b->rule && a->field == b->field && a->overage.scope == b->overage.scope &&
	       text_equal(a->overage.resource, b->overage.resource) &&
	       text_equal(a->overage.source, b->overage.source);
}

/* Where the limit of FAULT, met at STEPS, would lie if it grew in step with the field; or 0. */
static int64_t steps_allowed(const struct finding *fault, int64_t steps)
{
	const struct overage *overage = &fault->overage;

	if (!overage->resource || overage->allowed >= overage->asked || overage->allowed <= 0) {
		return 0;
	}
	return (int64_t)((double)steps * (double)overage->allowed / (double)overage->asked + 1e-6);
}

/* Moves HIGH to STEPS if that size has a fault which the smallest does not; else moves LOW. */
static bool try_steps(struct max_search *search, int64_t steps)
{
	const struct finding *tightest = NULL;
	struct arena_mark mark = arena_mark(search->checker.arena);
	struct check_result result = check_steps(search, steps);

	for (size_t i = 0; i < result.finding_count; i++) {
		const struct finding *finding = &result.findings[i];
		bool counts =
			finding->severity == SEVERITY_ERROR ||
			finding_is(finding, RULE_BUDGET_RUNS_OUT) ||
			finding_is(finding, RULE_BUDGET_RESERVED) ||
			(finding_is(finding, RULE_FEWER_NODES) && search->field == FIELD_NODES);

		for (size_t k = 0; counts && k < search->min.finding_count; k++) {
			counts = !same_fault(finding, &search->min.findings[k]);
		}
		if (counts && !finding_is(finding, RULE_BELOW_MINIMUM) &&
		    (!tightest ||
		     (steps_allowed(finding, steps) &&
		      steps_allowed(finding, steps) < steps_allowed(tightest, steps)))) {
			tightest = finding;
		}
	}
	if (tightest) {
		search->high = steps;
		search->fault = tightest;
	} else {
		search->low = steps;
		arena_rewind(search->checker.arena, mark);
	}
	return tightest;
}

static struct limit find_max(struct max_search *search, struct arena *arena)
{
	enum field field = search->field;
	int64_t likely = search->likely / field_step(field);
	bool published = facts_published(&search->checker.facts);

	search->low = 1;
	search->high = field == FIELD_TIME ? HUGE_MINUTES : HUGE_COUNT;
	if (field == FIELD_MEMORY) {
		search->high = HUGE_MIB;
	}
	search->min = check_steps(search, 1);
	const struct finding *absent = check_result_find(&search->min, RULE_NO_SUCH_NODE);

	if (check_result_find(&search->min, RULE_UNREADABLE) ||
	    (!search->min.queue && !search->min.match_count && !published)) {
		return (struct limit){0};
	}
	if (field == FIELD_GPUS && absent && absent->field == field && !absent->overage.allowed) {
		return limit_of(0, arena_strdup(arena, absent->overage.source));
	}
	bool is_bounded = likely > 0 && likely < search->high && try_steps(search, likely + 1);

	try_steps(search, is_bounded ? likely : search->high);
	for (int guesses = 0; search->fault && search->high - search->low > 1; guesses++) {
		int64_t low = search->low, high = search->high;
		/* A finding usually states the limit, and one step more confirms it. */
		int64_t stated = steps_allowed(search->fault, high);
		int64_t middle = max64(stated, low + 1);

		if (guesses >= MAX_GUESSES || !stated || middle >= high) {
			/* Small limits are the common ones, so the search starts from below. */
			middle = high / low > 64 ? low * 16 : low + (high - low) / 2;
		}
		try_steps(search, middle);
	}
	if (!search->fault) {
		return published ? (struct limit){0} : NO_LIMIT;
	}
	return limit_of(search->low * field_step(field),
			arena_strdup(arena, text_or(search->fault->overage.source,
						    "the job's other options")));
}

struct limit advice_max_near(const struct checker *checker, const struct request *request,
			     enum field field, int64_t likely)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct max_search search = {*checker, request, field, .likely = likely};
	struct request probe = {.array = "1"};

	request_set_amount(&probe, field, 1, &scratch);
	search.checker.arena = &scratch;
	search.checker.local_files = false;

	return request_amount(&probe, field) ? find_max(&search, checker->arena) : NO_LIMIT;
}

struct limit advice_max(const struct checker *checker, const struct request *request,
			enum field field)
{
	return advice_max_near(checker, request, field, 0);
}
