#include "advice/advice.h"

#include "advice/review.h"
#include "base/text.h"

/* Enough to go from the 256G that a node is sold with to the 250G that jobs can use. */
enum { MAX_MEMORY_CUT_PERCENT = 10 };

bool finding_has_exact_edits(const struct finding *finding)
{
	return finding->severity == SEVERITY_ERROR && finding->edits.count &&
	       (finding->edits_are_exact || finding_is(finding, RULE_BYTE_ORDER_MARK) ||
		finding_is(finding, RULE_CRLF) || finding_is(finding, RULE_LOOK_ALIKE));
}

/* For any other error, such as a name that does not exist, a fix would be a guess. */
static bool errors_are_limits(const struct check_result *result)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		if (finding->severity == SEVERITY_ERROR && !finding_is(finding, RULE_TIME_LIMIT) &&
		    !finding_is(finding, RULE_SIZE_LIMIT) &&
		    !finding_is(finding, RULE_BELOW_MINIMUM) &&
		    !finding_is(finding, RULE_NO_SUCH_NODE) &&
		    !finding_is(finding, RULE_QUEUE_ACCESS)) {
			return false;
		}
	}
	return true;
}

static bool has_error_in(const struct check_result *result, enum field field)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		if (result->findings[i].severity == SEVERITY_ERROR &&
		    result->findings[i].field == field) {
			return true;
		}
	}
	return false;
}

static bool have_same_natives(struct native a, struct native b)
{
	for (size_t i = 0; i < a.count && a.count == b.count; i++) {
		if (!text_equal(a.items[i].key, b.items[i].key) ||
		    !text_equal(a.items[i].value, b.items[i].value)) {
			return false;
		}
	}
	return a.count == b.count;
}

/* Whether they differ at most in the queue, QOS, time and amount of memory. */
static bool ask_same_work(const struct request *a, const struct request *b)
{
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		bool may_differ = field == FIELD_QUEUE || field == FIELD_QOS ||
				  field == FIELD_TIME || field == FIELD_MEMORY;

		if (!may_differ && (request_amount(a, field) != request_amount(b, field) ||
				    !text_equal(request_text(a, field), request_text(b, field)))) {
			return false;
		}
	}
	return a->max_nodes == b->max_nodes && a->memory.per == b->memory.per &&
	       a->gpus.per == b->gpus.per && have_same_natives(a->native, b->native);
}

static bool is_allowed_cut(const struct review *asked, const struct request *old,
			   const struct request *new)
{
	int64_t cut_bytes = old->memory.bytes - new->memory.bytes;

	return (new->wall_s == old->wall_s || (check_result_find(&asked->result, RULE_TIME_LIMIT) &&
					       new->wall_s < old->wall_s)) &&
	       (!cut_bytes || (has_error_in(&asked->result, FIELD_MEMORY) && cut_bytes > 0 &&
			       cut_bytes <= old->memory.bytes / 100 * MAX_MEMORY_CUT_PERCENT));
}

static bool keeps_request(const struct review *asked, const struct review *fixed)
{
	const struct request *old = &asked->request, *new = &fixed->request;

	for (; old && new; old = old->next, new = new->next) {
		if (!ask_same_work(old, new) || !is_allowed_cut(asked, old, new)) {
			return false;
		}
	}
	return !old && !new;
}

static bool gains_warning(const struct check_result *old, const struct check_result *new)
{
	for (size_t i = 0; i < new->finding_count; i++) {
		if (new->findings[i].severity == SEVERITY_WARNING &&
		    !FIND_BY(old->findings, old->finding_count, rule, new->findings[i].rule)) {
			return true;
		}
	}
	return false;
}

/* A job that names no type of GPU has chosen one by its queue. */
static bool keeps_gpu_types(const struct checker *checker, const struct review *asked,
			    const char *queue)
{
	if (!asked->request.gpus.count || asked->request.gpus.type) {
		return true;
	}
	struct words old = queue_gpu_types(checker, asked->result.queue);
	struct words new = queue_gpu_types(checker, queue);

	for (size_t i = 0; i < new.count; i++) {
		if (old.count && !words_contain(old, new.items[i])) {
			return false;
		}
	}
	return true;
}

static bool is_moved(const struct review *asked, const struct review *fixed)
{
	const struct request *old = &asked->request, *new = &fixed->request;

	for (; old && new; old = old->next, new = new->next) {
		if (!text_equal(old->queue, new->queue) || !text_equal(old->qos, new->qos)) {
			return true;
		}
	}
	return false;
}

/* Whether a queue or QOS named NEW is for trials or spare cycles, and is not the OLD one. */
static bool turns_special(const char *old, const char *new)
{
	return new && !text_equal(old, new) && name_is_special(new);
}

/* At a site that charges, a free queue has low priority or is preemptible. */
static bool has_same_status(const struct review *asked, const struct fix *fix)
{
	const struct check_result *old = &asked->result, *new = &fix->review.result;
	bool turns_free =
		old->cost.known && old->cost.max_msu && new->cost.known && !new->cost.max_msu;

	return !fix->changes_account && (old->preemptible || !new->preemptible) && !turns_free &&
	       !turns_special(old->queue, new->queue) && !turns_special(old->qos, new->qos);
}

static bool keeps_conditions(const struct checker *checker, const struct review *asked,
			     const struct fix *fix)
{
	const struct check_result *old = &asked->result, *new = &fix->review.result;
	bool is_priced = old->cost.known && new->cost.known;

	if (!has_same_status(asked, fix) ||
	    (is_priced &&
	     (new->cost.max_msu > old->cost.max_msu || new->cost.min_msu > old->cost.min_msu))) {
		return false;
	}
	/* Where it stays, less time or memory cannot cost more. */
	return !is_moved(asked, &fix->review) || (is_priced && !gains_warning(old, new) &&
						  keeps_gpu_types(checker, asked, new->queue));
}

/* If another fix keeps more time or memory at a higher price, the user must choose. */
static bool could_have_more(const struct review *asked, const struct fix *fix,
			    struct fix_list fixes)
{
	const struct request *given = &fix->review.request;

	for (const struct fix *other = fixes.items; other < fixes.items + fixes.count; other++) {
		const struct request *request = &other->review.request;

		if (has_same_status(asked, other) && ask_same_work(&asked->request, request) &&
		    (request->wall_s > given->wall_s ||
		     request->memory.bytes > given->memory.bytes)) {
			return true;
		}
	}
	return false;
}

/*
 * A job that lacks only the QOS of the queue that it names was most likely meant for that queue,
 * and at that QOS's price, which may be far below the one that it is checked at.
 */
static bool could_stay(const struct review *asked, const struct fix *fix, struct fix_list fixes)
{
	const char *queue = asked->result.queue;

	if (!asked->request.queue || !check_result_find(&asked->result, RULE_QUEUE_ACCESS) ||
	    text_equal(queue, fix->review.result.queue)) {
		return false;
	}
	for (const struct fix *other = fixes.items; other < fixes.items + fixes.count; other++) {
		if (!other->changes_account && text_equal(queue, other->review.result.queue)) {
			return true;
		}
	}
	return false;
}

struct fix *automatic_choice(const struct checker *checker, const struct review *asked,
			     struct fix_list fixes)
{
	/* The site's own code may move or change the job, so that it runs as it is. */
	if (check_result_cannot_run(&asked->result) && checker->facts.settings &&
	    checker->facts.settings->submit_filter) {
		return NULL;
	}
	for (size_t i = 0; errors_are_limits(&asked->result) && i < fixes.count; i++) {
		struct fix *fix = &fixes.items[i];

		if (keeps_request(asked, &fix->review) && keeps_conditions(checker, asked, fix) &&
		    !could_have_more(asked, fix, fixes) && !could_stay(asked, fix, fixes)) {
			return fix;
		}
	}
	return NULL;
}
