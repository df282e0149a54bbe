#include "jobs/filter.h"

#include "base/hostlist.h"
#include "base/text.h"
#include "model/job_lookup.h"

#include <fnmatch.h>
#include <string.h>

#define JOB_KEYS "state user queue|partition account qos name node reason gpu id"
enum job_key {
	KEY_STATE,
	KEY_USER,
	KEY_QUEUE,
	KEY_ACCOUNT,
	KEY_QOS,
	KEY_NAME,
	KEY_NODE,
	KEY_REASON,
	KEY_GPU,
	KEY_ID
};

enum { MAX_JOB_NODES = 200000 };

#define STATES \
	"running starting ending suspended pending waiting stuck held completed cancelled failed " \
	"unknown"
/* Ended jobs are also found by a part of these. */
#define OUTCOMES \
	"exit code killed by signal out of memory out of time preempted node failure failed to " \
	"launch missed its deadline"

/* What squeue and qstat print. Where STATE is unknown, only the scheduler's own name will do. */
static const struct state_code {
	const char *code, *native;
	enum job_state state;
} state_codes[] = {
	{"PD", "PENDING", JOB_PENDING},
	{"Q", "QUEUED", JOB_PENDING},
	{"I", "IDLE", JOB_PENDING},
	{"R", "RUNNING", JOB_RUNNING},
	{"H", "HELD", JOB_HELD},
	{"S", "SUSPENDED", JOB_SUSPENDED},
	{"E", "EXITING", JOB_ENDING},
	{"CG", "COMPLETING", JOB_ENDING},
	{"CF", "CONFIGURING", JOB_STARTING},
	{"CD", "COMPLETED", JOB_COMPLETED},
	{"CA", "CANCELLED", JOB_CANCELLED},
	{"F", "FAILED", JOB_FAILED},
	{"BF", "BOOT_FAIL", JOB_UNKNOWN},
	{"DL", "DEADLINE", JOB_UNKNOWN},
	{"NF", "NODE_FAIL", JOB_UNKNOWN},
	{"OOM", "OUT_OF_MEMORY", JOB_UNKNOWN},
	{"PR", "PREEMPTED", JOB_UNKNOWN},
	{"RD", "RESV_DEL_HOLD", JOB_UNKNOWN},
	{"RF", "REQUEUE_FED", JOB_UNKNOWN},
	{"RH", "REQUEUE_HOLD", JOB_UNKNOWN},
	{"RQ", "REQUEUED", JOB_UNKNOWN},
	{"RS", "RESIZING", JOB_UNKNOWN},
	{"RV", "REVOKED", JOB_UNKNOWN},
	{"SE", "SPECIAL_EXIT", JOB_UNKNOWN},
	{"SI", "SIGNALING", JOB_UNKNOWN},
	{"SO", "STAGE_OUT", JOB_UNKNOWN},
	{"ST", "STOPPED", JOB_UNKNOWN},
	{"TO", "TIMEOUT", JOB_UNKNOWN},
};

static bool starts_with(const char *text, const char *start)
{
	return text && text_after_nocase(text, start);
}

static const struct state_code *find_code(const char *value)
{
	for (size_t i = 0; i < COUNT_OF(state_codes); i++) {
		if (text_equal_nocase(value, state_codes[i].code) ||
		    text_equal_nocase(value, state_codes[i].native)) {
			return &state_codes[i];
		}
	}
	return NULL;
}

static bool has_code(const struct job *job, const struct state_code *code, const char *value)
{
	if (!code->state) {
		return text_equal_nocase(job->native_state, code->native);
	}
	/* Slurm's PD covers held jobs too. */
	return job->state == code->state ||
	       (job->state == JOB_HELD && text_equal_nocase(value, "PD"));
}

static bool has_state(const struct job *job, const char *value, bool whole)
{
	const struct state_code *code = find_code(value);

	if (code && (whole || has_code(job, code, value))) {
		return has_code(job, code, value);
	}
	return starts_with(job_state_name(job->state), value) ||
	       starts_with(job_state_word(job), value) ||
	       (job_has_ended(job) && (text_contains_nocase(job_outcome(job).text, value) ||
				       starts_with(job->native_state, value)));
}

static bool fits_pattern(const char *field, const char *value, int flags)
{
	return field && strpbrk(value, "*?[") && fnmatch(value, field, flags) == 0;
}

static bool has_text(const char *field, const char *value, bool whole)
{
	return (whole ? text_equal_nocase(field, value) : text_contains_nocase(field, value)) ||
	       fits_pattern(field, value, FNM_CASEFOLD);
}

/* A waiting job may be in several queues, as "long,short". */
static bool is_in_list(const char *list, const char *value)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct words items = words_split(&scratch, list, ",");
	bool found = false;

	for (size_t i = 0; i < items.count && !found; i++) {
		found = has_text(items.items[i], value, true);
	}
	return found;
}

/* Whether VALUE names one of NODES. "gpu[10-12]" is a host list: as a pattern it would fit gpu1. */
static bool names_a_node(const char *nodes, const char *value)
{
	if (!nodes || !strpbrk(value, "*?[")) {
		return text_equal_nocase(nodes, value) || hostlist_contains(nodes, value);
	}
	int64_t count = hostlist_count(nodes);
	bool is_list = !strpbrk(value, "*?") && known(hostlist_count(value)), found = false;
	SCOPED(arena_fini) struct arena scratch = {0};
	struct words hosts = known(count) && count <= MAX_JOB_NODES
				     ? hostlist_expand(&scratch, nodes)
				     : (struct words){0};

	for (size_t i = 0; i < hosts.count && !found; i++) {
		found = is_list ? hostlist_contains(value, hosts.items[i])
				: has_text(hosts.items[i], value, true);
	}
	return found;
}

static bool has_id(const struct job *job, const char *value, bool whole)
{
	if (!whole) {
		return starts_with(job->id, value) || lookup_names(job, value) ||
		       (lookup_is_id(value) && lookup_holds(job, value)) ||
		       fits_pattern(job->id, value, 0);
	}
	if (!lookup_is_id(value)) {
		return fits_pattern(job->id, value, 0);
	}
	return lookup_names(job, value) || (job->tasks <= 1 && lookup_holds(job, value));
}

/* With WHOLE, VALUE must match all of a field, and not only a part. */
static bool matches_key(const struct job *job, int key, const char *value, bool whole)
{
	switch (key) {
	case KEY_STATE:
		return has_state(job, value, whole);
	case KEY_USER:
		return has_text(job->user, value, whole);
	case KEY_ACCOUNT:
		return has_text(job->account, value, whole);
	case KEY_QOS:
		return has_text(job->qos, value, whole);
	case KEY_QUEUE:
		return (!whole && has_text(job->queue, value, false)) ||
		       ((whole || strpbrk(value, "*?[")) && is_in_list(job->queue, value));
	case KEY_NAME: /* two names that differ in case are two names */
		return whole ? text_equal(job->name, value) || fits_pattern(job->name, value, 0)
			     : has_text(job->name, value, false);
	case KEY_NODE:
		return (!whole && text_contains_nocase(job->nodes, value)) ||
		       ((whole || strpbrk(value, "0123456789*?[")) &&
			names_a_node(job->nodes, value));
	case KEY_REASON:
		return has_text(job->reason, value, whole) ||
		       has_text(job->reason_words, value, whole);
	case KEY_GPU:
		return job->gpus > 0 &&
		       (text_equal(value, "any") || has_text(job->gpu_type, value, true) ||
			(!whole && starts_with(job->gpu_type, value)));
	case KEY_ID:
		return has_id(job, value, whole);
	default:
		return false;
	}
}

/* A bare word leaves out reasons, whose wording would match nearly anything, and codes. */
static bool matches(const struct job *job, int key, const char *value, bool whole)
{
	if (key != FILTER_ANY_KEY) {
		return matches_key(job, key, value, whole);
	}
	/* The keys before KEY_REASON, at half the cost, for a word that is no pattern or node. */
	const char *const texts[] = {job->user, job->queue, job->account,
				     job->qos,	job->name,  job->nodes};
	bool is_plain = !whole && !strpbrk(value, "0123456789*?[");

	for (size_t i = 0; is_plain && i < COUNT_OF(texts); i++) {
		if (text_contains_nocase(texts[i], value)) {
			return true;
		}
	}
	for (key = is_plain ? KEY_GPU : KEY_USER; key <= KEY_ID; key++) {
		if (key != KEY_REASON && matches_key(job, key, value, whole)) {
			return true;
		}
	}
	bool (*is_word)(const char *, const char *) = whole ? text_equal_nocase : starts_with;

	return is_word(job_state_name(job->state), value) || is_word(job_state_word(job), value) ||
	       (!whole && job_has_ended(job) && has_state(job, value, false)) ||
	       (job->gpus > 0 && text_equal_nocase(value, "gpu"));
}

static bool matches_part(const void *job, int key, const char *value)
{
	return matches(job, key, value, false);
}

static bool matches_whole(const void *job, int key, const char *value)
{
	return matches(job, key, value, true);
}

/* "!id:1" does not exclude job 10, and "!id:84_3" excludes the record that has that task. */
static bool has_excluded_id(const void *item, int key, const char *value)
{
	return matches_whole(item, key, value) || lookup_holds(item, value);
}

static bool term_holds(const struct filter_term *term, const struct job *job, bool whole)
{
	if (term->key == KEY_ID && term->negated) {
		return filter_term_holds(term, job, has_excluded_id);
	}
	return filter_term_holds(term, job, whole ? matches_whole : matches_part);
}

enum filter_fit job_filter_fit(const struct filter *filter, const struct job *job,
			       enum filter_use use)
{
	enum filter_fit fit = filter->is_malformed ? FIT_NONE : FIT_SURE;

	for (size_t i = 0; i < filter->count && fit != FIT_NONE; i++) {
		const struct filter_term *term = &filter->terms[i];
		bool in_part = term_holds(term, job, false), whole = in_part;

		if (use == FILTER_TO_ACT ||
		    (use == FILTER_TO_MARK && term->key != FILTER_ANY_KEY)) {
			whole = term_holds(term, job, true);
		}
		if (!in_part || !whole) {
			fit = in_part == whole ? FIT_NONE : FIT_IN_DOUBT;
		}
	}
	return fit;
}

static bool starts_native_state(const char *value)
{
	for (size_t i = 0; i < COUNT_OF(state_codes); i++) {
		if (starts_with(state_codes[i].native, value)) {
			return true;
		}
	}
	return false;
}

static const char *state_error(struct arena *arena, const char *value, enum filter_use use)
{
	struct words states = words_split(arena, STATES, " "), meant = {0};

	for (size_t i = 0; i < states.count; i++) {
		if (starts_with(states.items[i], value)) {
			words_add(&meant, arena, states.items[i]);
		}
	}
	if (find_code(value) || meant.count == 1) {
		return NULL;
	}
	if (use != FILTER_TO_ACT &&
	    (meant.count || starts_native_state(value) || text_contains_nocase(OUTCOMES, value) ||
	     known(amount_parse(value)))) {
		return NULL;
	}
	if (meant.count) {
		return arena_printf(arena, "'state:%s' could be %s", value,
				    words_phrase(arena, meant, "or"));
	}
	const char *nearest = words_nearest(states, value);

	return nearest ? arena_printf(arena, "'%s' is not a state; did you mean '%s'?", value,
				      nearest)
		       : arena_printf(arena, "'%s' is not a state; use %s, or a code such as PD",
				      value, words_join(arena, states, ", "));
}

static const char *value_error(struct arena *arena, const struct filter_term *term,
			       const char *value, enum filter_use use)
{
	if (term->key == KEY_STATE) {
		return state_error(arena, value, use);
	}
	if (term->key == KEY_ID && use == FILTER_TO_ACT && !lookup_is_id(value) &&
	    !strpbrk(value, "*?")) {
		return arena_printf(arena, "'%s' is not a job id", value);
	}
	return NULL;
}

struct filter job_filter_parse(struct arena *arena, const char *text, enum filter_use use)
{
	struct filter filter = filter_parse(arena, text, JOB_KEYS);

	for (size_t i = 0; i < filter.count; i++) {
		const struct filter_term *term = &filter.terms[i];

		for (size_t j = 0; j < term->values.count && !filter.is_malformed; j++) {
			filter_refuse(&filter,
				      value_error(arena, term, term->values.items[j], use));
		}
	}
	if (use == FILTER_TO_ACT) {
		filter_refuse(&filter, text_or(filter.error_text, filter.gap));
	}
	return filter;
}

bool job_filter_needs_stuck(const struct filter *filter)
{
	for (size_t i = 0; i < filter->count; i++) {
		const struct filter_term *term = &filter->terms[i];

		for (size_t j = 0; j < term->values.count; j++) {
			const char *value = term->values.items[j];

			if ((term->key == KEY_STATE || term->key == FILTER_ANY_KEY) &&
			    (starts_with("stuck", value) || starts_with("waiting", value))) {
				return true;
			}
		}
	}
	return false;
}

/* The keys whose values are the site's own names, and the sources that list those. */
static const struct {
	const char *noun;
	enum source source;
} site_names[KEY_ID + 1] = {
	[KEY_QUEUE] = {"partition or queue", SOURCE_QUEUES},
	[KEY_ACCOUNT] = {"account", SOURCE_LIMITS},
	[KEY_QOS] = {"QOS", SOURCE_LIMITS},
	[KEY_NODE] = {"node", SOURCE_NODES},
	[KEY_GPU] = {"GPU type", SOURCE_NODES},
};

static bool is_site_name(const struct filter_term *term)
{
	return term->key != FILTER_ANY_KEY && site_names[term->key].noun;
}

static bool has_gpu_type(const struct inventory *inventory, const char *value)
{
	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		for (size_t j = 0; j < kind->gpu_count; j++) {
			if (has_text(kind->gpus[j].type, value, true)) {
				return true;
			}
		}
	}
	return false;
}

static bool has_node(const struct inventory *inventory, const char *value)
{
	for (size_t i = 0; i < inventory->node_count; i++) {
		if (has_text(inventory->nodes[i]->name, value, true)) {
			return true;
		}
	}
	return false;
}

/* False too where the site's names have not been read. */
static bool site_has(const struct facts *facts, int key, const char *value)
{
	switch (key) {
	case KEY_QUEUE:
		return queue_find(facts->queues, value);
	case KEY_ACCOUNT:
		return policy_account(facts->policy, value);
	case KEY_QOS:
		return policy_qos(facts->policy, value);
	case KEY_NODE:
		return facts->inventory && has_node(facts->inventory, value);
	case KEY_GPU:
		return text_equal(value, "any") ||
		       (facts->inventory && has_gpu_type(facts->inventory, value));
	default:
		return false;
	}
}

static bool some_job_has(const struct job_list *list, int key, const char *value)
{
	for (size_t i = 0; i < list->count; i++) {
		if (matches_part(list->items[i], key, value)) {
			return true;
		}
	}
	return false;
}

/* The first value of TERM that is negated though nothing has it, and so may be a typo; or NULL. */
static const char *unmatched_value(const struct filter_term *term, const struct job_list *list,
				   const struct facts *facts)
{
	bool is_checked = term->negated && (term->key == FILTER_ANY_KEY || is_site_name(term));

	for (size_t i = 0; is_checked && list->count && i < term->values.count; i++) {
		const char *value = term->values.items[i];
		bool is_pattern = is_site_name(term) && strpbrk(value, "*?[");

		if (!is_pattern && !some_job_has(list, term->key, value) &&
		    !site_has(facts, term->key, value)) {
			return value;
		}
	}
	return NULL;
}

unsigned job_filter_name_sources(const struct filter *filter, const struct job_list *list)
{
	unsigned wanted = 0;

	for (size_t i = 0; list && i < filter->count; i++) {
		const struct filter_term *term = &filter->terms[i];

		if (is_site_name(term) && unmatched_value(term, list, &(struct facts){0})) {
			wanted |= WANT(site_names[term->key].source);
		}
	}
	return wanted;
}

const char *job_filter_negated_typo(const struct filter *filter, const struct job_list *list,
				    const struct facts *facts, struct arena *arena)
{
	for (size_t i = 0; i < filter->count; i++) {
		const struct filter_term *term = &filter->terms[i];
		const char *value = unmatched_value(term, list, facts);

		if (value && is_site_name(term)) {
			return arena_printf(
				arena,
				"berth finds no %s '%s' here, so the filter would exclude no job",
				site_names[term->key].noun, value);
		}
		if (value) {
			return arena_printf(arena,
					    "no job has '%s', so '!%s' would choose them all; give "
					    "it a key, as in '!name:%s'",
					    value, value, value);
		}
	}
	return NULL;
}
