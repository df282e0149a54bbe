#include "compose/alternatives.h"

#include "advice/pick.h"
#include "base/text.h"

struct lister {
	const struct checker *checker;
	const struct draft *draft;
	const struct composition *made;
	struct alternative_list list;
};

void draft_apply_alternative(struct draft *draft, const struct alternative *alternative)
{
	static const enum field fields[] = {FIELD_QUEUE, FIELD_ACCOUNT, FIELD_QOS};
	const char *const names[] = {alternative->queue, alternative->account, alternative->qos};

	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		if (names[i]) {
			draft_set(draft, fields[i], names[i]);
		}
	}
	if (alternative->drops_memory) {
		draft_set(draft, FIELD_MEMORY, "");
	}
	draft->leaves_defaults = alternative->leaves_defaults;
}

static const char *summarise(const struct lister *lister, const struct request *new)
{
	struct arena *arena = lister->checker->arena;
	const struct request *old = &lister->made->request;
	const char *const nouns[] = {lister->checker->adapter->queue_word, "account", "QOS"};
	const char *const before[] = {old->queue, old->account, old->qos};
	const char *const after[] = {new->queue, new->account, new->qos};
	struct words named = {0}, left_out = {0}, clauses = {0};

	for (size_t i = 0; i < COUNT_OF(nouns); i++) {
		if (after[i] && !text_equal(before[i], after[i])) {
			words_printf(&named, arena, "%s %s", nouns[i], after[i]);
		} else if (before[i] && !after[i]) {
			words_add(&left_out, arena, nouns[i]);
		}
	}
	if (named.count) {
		words_printf(&clauses, arena, "names %s", words_phrase(arena, named, "and"));
	}
	if (left_out.count) {
		words_printf(&clauses, arena, "names no %s", words_phrase(arena, left_out, "or"));
	}
	if (old->memory.per && !new->memory.per) {
		words_add(&clauses, arena, "uses the site's default memory");
	}
	return clauses.count ? arena_printf(arena, "It %s.", words_join(arena, clauses, ", and "))
			     : NULL;
}

static void add(struct lister *lister, struct alternative alternative)
{
	SCOPED(draft_fini) struct draft changed = {0};

	if (lister->list.count == MAX_ALTERNATIVES) {
		return;
	}
	draft_copy(&changed, lister->draft);
	draft_apply_alternative(&changed, &alternative);
	alternative.composition = draft_compose(lister->checker, &changed);
	alternative.summary = summarise(lister, &alternative.composition.request);
	if (FIND_BY(lister->list.items, lister->list.count, composition.script,
		    alternative.composition.script)) {
		return;
	}
	if (alternative.summary) {
		*ARENA_PUSH(lister->checker->arena, lister->list.items, lister->list.count) =
			alternative;
	}
}

/* With every name that the user left out, as RESULT has it. */
static struct alternative in_full(const struct lister *lister, const struct check_result *result)
{
	const struct request *asked = &lister->made->asked;
	const struct draft *draft = lister->draft;

	return (struct alternative){
		.queue =
			!asked->queue && draft_has_field(draft, FIELD_QUEUE) ? result->queue : NULL,
		.account = !asked->account && draft_has_field(draft, FIELD_ACCOUNT)
				   ? result->account
				   : NULL,
		.qos = !asked->qos && draft_has_field(draft, FIELD_QOS) ? result->qos : NULL,
	};
}

/* A filter that refuses one queue or QOS may take the next, so the two are varied by turns. */
static void add_runners_up(struct lister *lister)
{
	const struct check_result *first = &lister->made->review.result;
	struct run_option_list options = advice_runners_up(lister->checker, &lister->made->asked,
							   draft_owns_memory(lister->draft));
	size_t next[2] = {0, 0};

	for (int turn = 0; turn < 2 * MAX_ALTERNATIVES; turn++) {
		bool moves = turn % 2 == 0;

		for (size_t *at = &next[moves]; *at < options.count;) {
			const struct check_result *other = &options.items[(*at)++].result;

			if (text_equal(other->account, first->account) &&
			    text_equal(other->queue, first->queue) != moves &&
			    (moves || !text_equal(other->qos, first->qos))) {
				add(lister, in_full(lister, other));
				break;
			}
		}
	}
}

struct alternative_list composition_alternatives(const struct checker *checker,
						 const struct draft *draft,
						 const struct composition *made)
{
	const struct settings *settings = checker->facts.settings;
	struct lister lister = {checker, draft, made, {0}};
	struct alternative named = in_full(&lister, &made->review.result);

	if (draft->script.length || made->first_fault) {
		return lister.list;
	}
	/* The filter may route the job itself, past whatever keeps it from the defaults. */
	if (settings && settings->submit_filter &&
	    queue_find(checker->facts.queues, made->asked.queue)) {
		add(&lister, (struct alternative){.leaves_defaults = true});
	}
	add(&lister, named);
	if (draft_owns_memory(draft)) {
		named.drops_memory = true;
		add(&lister, named);
		add(&lister, (struct alternative){.drops_memory = true});
	}
	add_runners_up(&lister);
	return lister.list;
}
