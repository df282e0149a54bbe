/* Fixing a script: first its text, then where it runs, then its GPU, and only then its size. */
#include "base/text.h"
#include "cluster/advice/automatic.h"
#include "cluster/advice/variant.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FIXES = 4, MOST_WARNING_FIXES = 7, MOST_MOVES = 2, MOST_RESIZES = 6, MOST_ROUNDS = 12 };

/* A script, and what has been done to it. */
struct mended {
	const char *script;
	size_t length;
	const char *summary; /* NULL while nothing has */
	bool loses;
	bool varied; /* its request, and not only its text */
	struct judgement judgement;
};

struct mended_list {
	struct mended *items;
	size_t count;
};

static void add_to_summary(struct mended *mended, const char *sentence, struct arena *arena)
{
	int length = (int)strlen(sentence);

	length -= length && sentence[length - 1] == '.';
	if (!mended->summary) {
		mended->summary = arena_strndup(arena, sentence, (size_t)length);
	} else if (length &&
		   !text_contains_nocase(mended->summary,
					 arena_strndup(arena, sentence, (size_t)length))) {
		mended->summary =
			arena_printf(arena, "%s; %c%.*s", mended->summary,
				     tolower((unsigned char)*sentence), length - 1, sentence + 1);
	}
}

static bool has_error_edits(const struct finding *finding)
{
	return finding->severity == SEVERITY_ERROR && finding->edits.count;
}

static bool has_any_edits(const struct finding *finding)
{
	return finding->severity >= SEVERITY_WARNING && finding->edits.count;
}

static void note_edits(struct mended *mended, const struct finding *finding, struct arena *arena)
{
	add_to_summary(mended, text_or(finding->change, finding->fix), arena);
	mended->loses = mended->loses || finding->edits_lose;
}

static void apply_edits(const struct advisor *advisor, struct mended *mended, struct edits edits)
{
	mended->script = edits_apply(edits, mended->script, &mended->length, advisor->arena);
	mended->judgement = review_quickly(advisor, mended->script, mended->length).judgement;
}

/* Makes the edits of the findings that are WANTED. One may bring another to light. */
static struct mended mend_text(const struct advisor *advisor, struct mended mended,
			       bool (*wanted)(const struct finding *))
{
	for (int round = 0; round < MOST_ROUNDS; round++) {
		struct edits all = {0};

		for (size_t i = 0; i < mended.judgement.finding_count; i++) {
			const struct finding *finding = &mended.judgement.findings[i];

			if (wanted(finding) && !edits_collide(all, finding->edits)) {
				edits_merge(&all, advisor->arena, finding->edits);
				note_edits(&mended, finding, advisor->arena);
			}
		}
		if (!all.count) {
			break;
		}
		apply_edits(advisor, &mended, all);
	}
	return mended;
}

struct ranked_variant {
	struct variant variant;
	double bother; /* how unwelcome the change is, apart from what it loses */
	size_t nodes;  /* of its queue */
};

struct variants {
	struct ranked_variant *items;
	size_t count;
};

static int compare_variants(const void *left, const void *right)
{
	const struct ranked_variant *a = left, *b = right;
	double x = a->variant.distance * 4 + a->bother, y = b->variant.distance * 4 + b->bother;

	if ((a->variant.distance == 0) != (b->variant.distance == 0)) {
		return a->variant.distance == 0 ? -1 : 1;
	}
	if (x != y) {
		return x < y ? -1 : 1;
	}
	int64_t p = a->variant.judgement.cost.max_msu, q = b->variant.judgement.cost.max_msu;

	if (p != q) {
		return p < q ? -1 : 1;
	}
	return a->nodes != b->nodes ? (a->nodes > b->nodes ? -1 : 1)
				    : strcmp(a->variant.script, b->variant.script);
}

static void sort_variants(struct variants variants)
{
	if (variants.count > 1) {
		qsort(variants.items, variants.count, sizeof *variants.items, compare_variants);
	}
}

static double bother_of(const struct variation *variation, const struct variant *variant)
{
	const struct variant *origin = &variation->origin;
	const struct request *old = &origin->request, *new = &variant->request;
	const struct queue *queue = queue_find(variation->advisor->facts.queues, new->queue);
	bool moves = !text_equal(old->queue, new->queue);
	double bother = (text_equal(old->qos, new->qos) ? 0 : 1) + (moves ? 1.2 : 0) +
			(text_equal(old->account, new->account) ? 0 : 2.5);

	bother += moves && queue && !queue->is_default ? 0.1 : 0;
	bother += moves && queue && queue_is_special(queue) ? 0.5 : 0;
	bother += queue && !queue->starts_jobs ? 20 : 0;
	bother += variant->judgement.fragile ? 10 : 0;
	bother += judgement_find(&variant->judgement, RULE_BUDGET_RESERVED) ? 4 : 0;
	bother += judgement_find(&variant->judgement, RULE_UNPUBLISHED) ? 3 : 0;
	bother += variant->judgement.preemptible && !origin->judgement.preemptible ? 2 : 0;
	bother += judgement_find(&variant->judgement, RULE_NO_GPU) && moves ? 6 : 0;
	return bother + (gpu_is_slice(new->gpus.type) && !gpu_is_slice(old->gpus.type) ? 6 : 0);
}

static size_t count_nodes(const struct advisor *advisor, const char *queue)
{
	const struct inventory *inventory = advisor->facts.inventory;
	size_t count = 0;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (kind_in_queue(kind, queue)) {
			count += kind->node_count ? kind->node_count : 1;
		}
	}
	return count;
}

static void add_variant(struct variants *variants, const struct variation *variation,
			struct variant variant, double extra)
{
	if (variant.script) {
		*ARENA_PUSH(variation->advisor->arena, variants->items, variants->count) =
			(struct ranked_variant){
				variant, bother_of(variation, &variant) + extra,
				count_nodes(variation->advisor, variant.judgement.queue)};
	}
}

static void try_queue(struct variants *variants, const struct variation *variation,
		      const struct queue *queue, bool is_own)
{
	const struct advisor *advisor = variation->advisor;
	struct queue_terms terms =
		advisor->adapter->rules->queue_terms(&advisor->facts, queue, advisor->arena);
	size_t running = 0;

	for (size_t i = 0; i < terms.route_count && running < MOST_MOVES; i++) {
		struct request request = variation->origin.request;

		request.queue = is_own && !strchr(text_or(request.queue, ""), ',') ? request.queue
										   : queue->name;
		request_take_route(&request, advisor, &terms.routes[i]);

		struct variant variant = variant_try(variation, &request);

		add_variant(variants, variation, variant, 0);
		running += variant.distance == 0;
		/* No account or QOS makes a node larger, so one try in another queue will do. */
		if (!is_own && judgement_find(&variant.judgement, RULE_NO_SUCH_NODE) &&
		    !judgement_find(&variant.judgement, RULE_SIZE_LIMIT)) {
			return;
		}
	}
}

/* Where a queue's hardware is unpublished, nothing says that the job would fare better there. */
static bool queue_is_offered(const struct advisor *advisor, const struct queue *queue)
{
	return !queue->hidden &&
	       (facts_published(&advisor->facts) ? count_nodes(advisor, queue->name) > 0
						 : queue->starts_jobs);
}

/* The job as it is, in every queue and under every account and QOS; the best first. */
static struct variants try_places(const struct variation *variation)
{
	const struct queue_list *queues = variation->advisor->facts.queues;
	const struct queue *own = queue_find(queues, variation->origin.request.queue);
	struct variants variants = {0};

	for (size_t i = 0; i < queues->count; i++) {
		const struct queue *queue = &queues->items[i];

		if (queue == own || queue_is_offered(variation->advisor, queue)) {
			try_queue(&variants, variation, queue, queue == own);
		}
	}
	sort_variants(variants);
	return variants;
}

/* Of the other types of GPU that run, the dearest is taken to be the nearest. */
static void try_gpu_types(struct variants *found, const struct variation *variation,
			  const struct variant *start)
{
	struct words types = queue_gpu_types(variation->advisor, start->judgement.queue);
	struct variant best = {0};

	for (size_t i = 0; i < types.count && start->request.gpus.count; i++) {
		struct request request = start->request;

		request.gpus.type = types.items[i];

		struct variant variant = variant_try(variation, &request);
		bool slice = gpu_is_slice(types.items[i]),
		     best_slice = gpu_is_slice(best.request.gpus.type);

		if (variant.distance == 0 &&
		    (!best.script || (slice != best_slice ? best_slice
							  : variant.judgement.cost.max_msu >
								    best.judgement.cost.max_msu))) {
			best = variant;
		}
	}
	add_variant(found, variation, best, 0);
}

static bool keeps_gpu(const struct variant *start, const struct variant *variant)
{
	return variant->request.gpus.count || !start->request.gpus.count;
}

/* True if a size is found that runs, and that still has a GPU if START has one. */
static bool try_resize(struct variants *found, const struct variation *variation,
		       const struct variant *start)
{
	struct variant nearest = variant_resize(variation, *start, false);

	if (nearest.distance > 0) {
		return false;
	}
	add_variant(found, variation, nearest, 4 * variant_loss(variation, &nearest.request));
	if (nearest.request.wall_s != start->request.wall_s && start == &variation->origin) {
		struct variant as_long = variant_resize(variation, *start, true);

		if (as_long.distance == 0 && keeps_gpu(start, &as_long)) {
			add_variant(found, variation, as_long,
				    4 * variant_loss(variation, &as_long.request));
			return true;
		}
	}
	return keeps_gpu(start, &nearest);
}

static void append(struct variants *to, struct variants from, size_t most, struct arena *arena)
{
	for (size_t i = 0; i < from.count && i < most && from.items[i].variant.distance == 0; i++) {
		*ARENA_PUSH(arena, to->items, to->count) = from.items[i];
	}
}

/* The variants of one part that have no fault, the best first. */
static struct variants vary(const struct variation *variation)
{
	struct arena *arena = variation->advisor->arena;
	struct variants places = try_places(variation), found = {0}, gpus = {0}, smaller = {0};

	append(&found, places, MOST_MOVES, arena);
	try_gpu_types(&gpus, variation, &variation->origin);
	size_t resized = try_resize(&smaller, variation, &variation->origin);

	for (size_t i = 0, tried = 0;
	     !found.count && i < places.count && tried < MOST_RESIZES && resized < 2; i++) {
		const struct variant *start = &places.items[i].variant;

		/* One way to do without a GPU is enough. */
		if (smaller.count && start->request.gpus.count &&
		    !queue_gpu_types(variation->advisor, start->judgement.queue).count) {
			continue;
		}
		tried++;
		if (text_equal(start->script, variation->script) ||
		    (resized && start->distance >= variation->origin.distance)) {
			continue;
		}
		if (!gpus.count) {
			try_gpu_types(&gpus, variation, start);
		}
		resized += try_resize(&smaller, variation, start);
	}
	sort_variants(smaller);
	/* A slice of a GPU is a last resort. */
	bool slice = gpus.count && gpu_is_slice(gpus.items->variant.request.gpus.type);

	append(&found, slice ? smaller : gpus, MOST_MOVES, arena);
	append(&found, slice ? gpus : smaller, MOST_FIXES, arena);
	return found;
}

static struct mended with_variant(struct mended base, const struct variation *variation,
				  const struct variant *variant)
{
	add_to_summary(&base, variant_summary(variation, &variant->request),
		       variation->advisor->arena);
	base.varied = true;
	base.script = variant->script;
	base.length = strlen(variant->script);
	base.loses = base.loses || variant_loss(variation, &variant->request) > 0;
	base.judgement = variant->judgement;
	return base;
}

/* A job on GPU nodes that asks for no GPU most likely forgot to. */
static struct mended with_gpu(const struct advisor *advisor, struct mended base)
{
	const struct finding *finding = judgement_find(&base.judgement, RULE_NO_GPU);

	if (!finding) {
		return base;
	}
	struct variation variation = variation_start(advisor, base.script, finding->part, false);
	struct request request = variation.origin.request;

	request.gpus = (struct gpu_request){.count = 1};

	struct variant variant = variant_try(&variation, &request);

	return variant.distance == 0 ? with_variant(base, &variation, &variant) : base;
}

/* Adds up to MOST mendings of BASE. The parts of a job are mended in turn, from FIRST_PART. */
static void mend_request(const struct advisor *advisor, struct mended base, size_t first_part,
			 size_t most, struct mended_list *out)
{
	size_t part = SIZE_MAX;

	if (!judgement_cannot_run(&base.judgement)) {
		*ARENA_PUSH(advisor->arena, out->items, out->count) = base;
		return;
	}
	for (size_t i = 0; i < base.judgement.finding_count; i++) {
		const struct finding *finding = &base.judgement.findings[i];

		part = finding->severity == SEVERITY_ERROR && finding->part < part ? finding->part
										   : part;
	}
	if (part == SIZE_MAX || part < first_part || strlen(base.script) != base.length ||
	    !advisor->facts.queues || judgement_find(&base.judgement, RULE_NO_INTERPRETER)) {
		return;
	}
	bool thrifty = judgement_find(&base.judgement, RULE_OVER_BUDGET);
	struct variation variation = variation_start(advisor, base.script, part, thrifty);
	struct variants found = vary(&variation);

	if (thrifty && !found.count) {
		variation = variation_start(advisor, base.script, part, false);
		found = vary(&variation);
	}

	for (size_t i = 0; i < found.count && i < most; i++) {
		mend_request(advisor, with_variant(base, &variation, &found.items[i].variant),
			     part + 1, 1, out);
	}
}

static struct mended unmended(const struct advisor *advisor, const char *text, size_t length)
{
	return (struct mended){text, length,
			       .judgement = review_quickly(advisor, text, length).judgement};
}

/* Adds up to MOST ways to run what BASE seems to mean, by all of its warnings. */
static void follow_all_warnings(const struct advisor *advisor, struct mended base, size_t most,
				struct mended_list *out)
{
	struct mended meant = mend_text(advisor, base, has_any_edits);

	if (!judgement_cannot_run(&meant.judgement)) {
		meant = with_gpu(advisor, meant);
	}
	if (!text_equal(meant.script, base.script)) {
		mend_request(advisor, meant, 0, most, out);
	}
}

/* So that one warning can be followed without the rest. */
static void follow_each_warning(const struct advisor *advisor, struct mended base,
				struct mended_list *out)
{
	for (size_t i = 0, tried = 0;
	     i < base.judgement.finding_count && tried < MOST_WARNING_FIXES; i++) {
		const struct finding *finding = &base.judgement.findings[i];
		struct mended one = base;

		if (finding_is(finding, RULE_NO_GPU) && !finding->edits.count) {
			one = with_gpu(advisor, base);
		} else if (has_any_edits(finding)) {
			note_edits(&one, finding, advisor->arena);
			one.summary = arena_printf(advisor->arena, "%s, on line %zu alone",
						   one.summary, finding->line);
			apply_edits(advisor, &one, finding->edits);
			tried++;
		}
		if (!judgement_cannot_run(&one.judgement)) {
			*ARENA_PUSH(advisor->arena, out->items, out->count) = one;
		}
	}
}

/* Its members are copied into the advisor's arena. */
static struct fix fix_of(const struct advisor *advisor, const struct mended *mended,
			 const struct review *before)
{
	const char *script = arena_copy(advisor->arena, mended->script, mended->length + 1);
	struct fix fix = {.summary = arena_strdup(advisor->arena, mended->summary),
			  .keeps_purpose = !mended->loses,
			  .script = script,
			  .review = advice_check(advisor, script, mended->length)};
	const char *old = before->judgement.account, *new = fix.review.judgement.account;

	/* Where the default is not known, what the script says is all there is to go by. */
	if (!old || !new) {
		old = text_or(before->request.account, "");
		new = text_or(fix.review.request.account, "");
	}
	fix.changes_account = !text_equal_nocase(old, new);
	return fix;
}

static bool is_listed(struct fix_list fixes, const char *script)
{
	for (size_t i = 0; i < fixes.count; i++) {
		if (text_equal(fixes.items[i].script, script)) {
			return true;
		}
	}
	return false;
}

/* Up to MOST of FOUND; those that keep all that was asked for come first. */
static struct fix_list list_fixes(const struct advisor *advisor, struct mended_list found,
				  const struct review *before, size_t most)
{
	struct fix_list fixes = {0};

	for (int loses = 0; loses <= 1; loses++) {
		for (size_t i = 0; i < found.count && fixes.count < most; i++) {
			const struct mended *mended = &found.items[i];

			if (mended->loses == loses && mended->summary &&
			    !(mended->varied && mended->judgement.fragile) &&
			    !is_listed(fixes, mended->script)) {
				*ARENA_PUSH(advisor->arena, fixes.items, fixes.count) =
					fix_of(advisor, mended, before);
			}
		}
	}
	return fixes;
}

/* SEARCHER is ADVISOR with an arena that does not last. */
static struct fix_list fix_warnings(const struct advisor *advisor, const struct advisor *searcher,
				    struct mended original)
{
	struct review before = review_quickly(searcher, original.script, original.length);
	struct mended_list found = {0};
	size_t fixable = 0;

	for (size_t i = 0; i < original.judgement.finding_count; i++) {
		fixable += has_any_edits(&original.judgement.findings[i]);
	}
	/* Following them all is the largest change, so it is not the one under the cursor. */
	if (fixable + (judgement_find(&original.judgement, RULE_NO_GPU) != NULL) > 1) {
		follow_each_warning(searcher, original, &found);
	}
	follow_all_warnings(searcher, original, MOST_MOVES, &found);
	if (!found.count) {
		follow_each_warning(searcher, original, &found);
	}
	return list_fixes(advisor, found, &before, MOST_WARNING_FIXES + MOST_MOVES);
}

static struct fix_list fix_errors(const struct advisor *advisor, const struct advisor *searcher,
				  struct mended original)
{
	struct mended exact = mend_text(searcher, original, finding_has_exact_edits);
	struct mended guessed = mend_text(searcher, exact, has_error_edits);
	struct review asked = review_quickly(searcher, exact.script, exact.length);
	bool is_exact = guessed.script == exact.script;
	struct mended_list found = {0};

	mend_request(searcher, guessed, 0, MOST_FIXES + 2, &found);
	if (!found.count) { /* the cause may be a line that the scheduler ignores or misreads */
		is_exact = false;
		follow_all_warnings(searcher, exact, MOST_FIXES, &found);
	}
	struct fix_list fixes = list_fixes(advisor, found, &asked, MOST_FIXES + 2);
	struct fix *automatic = is_exact ? automatic_choice(searcher, &asked, fixes) : NULL;

	fixes.count = fixes.count < MOST_FIXES ? fixes.count : MOST_FIXES;
	if (automatic) {
		automatic->is_automatic = true;
	}
	if (automatic && automatic >= fixes.items + fixes.count) {
		fixes.items[fixes.count - 1] = *automatic;
	}
	return fixes;
}

struct fix_list advice_fixes(const struct advisor *advisor, const char *text, size_t length)
{
	struct arena scratch = {0};
	struct advisor searcher = *advisor;

	searcher.arena = &scratch;

	struct mended original = unmended(&searcher, text, length);
	struct fix_list fixes = judgement_cannot_run(&original.judgement)
					? fix_errors(advisor, &searcher, original)
					: fix_warnings(advisor, &searcher, original);

	arena_fini(&scratch);
	return fixes;
}

struct fix advice_automatic_fix(const struct advisor *advisor, const char *text, size_t length,
				struct fix_list fixes)
{
	for (size_t i = 0; i < fixes.count; i++) {
		if (fixes.items[i].is_automatic) {
			return fixes.items[i];
		}
	}
	struct mended exact =
		mend_text(advisor, unmended(advisor, text, length), finding_has_exact_edits);

	/* What holds a NUL byte may be no script at all. */
	if (!exact.summary || strlen(text) != length) {
		return (struct fix){0};
	}
	return (struct fix){.summary = exact.summary,
			    .keeps_purpose = true,
			    .is_automatic = true,
			    .script = exact.script,
			    .review = advice_check(advisor, exact.script, exact.length)};
}
