#include "record/redact.h"

#include "base/text.h"
#include "record/occurrences.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Of the search for fields that must change together. */
enum { MAX_FIELDS = 32, MAX_TRIALS = 5000 };

/*
 * The text is the viewer's name and uid, a line each, and then the transcript: readers look for
 * those, so they must change in the same trial.
 */
struct redaction {
	struct arena arena;
	struct spots spots;
	enum source source;
	const struct fetch_order *order;
	uint64_t digest;	/* of the original */
	struct words named;	/* the words that are left in names */
	struct words leftovers; /* those, and the people who are left in remarks and paths */
};

struct selection {
	struct spot **items;
	size_t count;
};

/* People and hosts may be replaced in a remark; the rest of it must stay. */
static void digest_remark(struct visitor *visitor, enum role role, const char *text, size_t length)
{
	const struct redaction *redaction = visitor->context;
	const char *end = text + length;

	for (const struct term *term;
	     role == ROLE_REMARK &&
	     (term = name_map_next(redaction->spots.name_map, &text, end));) {
		if (term->role < ROLE_HOST) {
			visitor_add(visitor, term->serial);
		}
	}
}

static void note_leftovers(struct visitor *visitor, enum role role, const char *text, size_t length)
{
	struct redaction *redaction = visitor->context;
	const char *end = text + length;

	for (const struct term *term;
	     (term = name_map_next(redaction->spots.name_map, &text, end));) {
		/* The cluster's own name may be a host's. */
		if (!term->is_stand_in && role >= ROLE_JOB && role != ROLE_HOST) {
			words_add_unique(&redaction->named, &redaction->arena, term->text);
		}
		if (!term->is_stand_in &&
		    (role >= ROLE_JOB || (role >= ROLE_REMARK && term->role >= ROLE_HOST))) {
			words_add_unique(&redaction->leftovers, &redaction->arena, term->text);
		}
	}
}

/* Reads the text as it now stands, shows VISITOR what it holds, and gives the digest. */
static uint64_t replay(struct redaction *redaction, struct visitor visitor)
{
	struct fetch_order order = *redaction->order;
	struct user viewer = *order.viewer;
	struct transcript transcript;
	struct buf text = {0};
	struct error err;

	spots_render(&redaction->spots, &text);
	char *rest = text.data;

	viewer.name = strsep(&rest, "\n");
	const char *uid = strsep(&rest, "\n");

	viewer.uid = amount_parse(uid);
	order.viewer = &viewer;
	visitor.context = redaction;
	TEXTS(&visitor, ROLE_USER, viewer.name, uid);
	if (transcript_open(&transcript, rest, text.length - (size_t)(rest - text.data), &err)) {
		struct fetch_result result = fetch_replay(&order, &transcript);

		visitor_add(&visitor, result.outcome);
		if (result.snapshot) {
			visit_snapshot(&visitor, redaction->source, result.snapshot);
		}
		snapshot_free(result.snapshot);
	}
	redaction->spots.is_opaque = visitor.met_opaque;
	buf_fini(&text);
	return visitor.digest;
}

static bool has_same_figures(struct redaction *redaction)
{
	return replay(redaction, (struct visitor){.text = digest_remark}) == redaction->digest;
}

static void find_leftovers(struct redaction *redaction)
{
	redaction->named = redaction->leftovers = (struct words){0};
	replay(redaction, (struct visitor){.text = note_leftovers});
}

static void mark(struct selection selection, bool replaced)
{
	for (size_t i = 0; i < selection.count; i++) {
		selection.items[i]->replaced = replaced;
	}
}

static int compare_batches(const void *a, const void *b)
{
	const struct spot *const *left = a, *const *right = b;

	return ((*left)->batch > (*right)->batch) - ((*left)->batch < (*right)->batch);
}

enum batching { BY_WORD, BY_FIELD };

/*
 * The spots that are not yet replaced, in batches. A plain word, or a number in a name or a path,
 * goes everywhere or nowhere. Other numbers, those that are left over, and names that are also
 * the cluster's words, go field by field. ONLY may be NULL.
 */
static struct selection select_spots(struct redaction *redaction, enum batching batching,
				     const char *only)
{
	struct selection selection = {0};

	for (size_t i = 0; i < redaction->spots.count; i++) {
		struct spot *spot = &redaction->spots.items[i];
		const struct term *term = spot->term;

		if (spot->replaced || (only && term->text != only)) {
			continue;
		}
		if (batching == BY_WORD ? !term->is_public && (!term->is_number || term->role)
					: term->is_number || term->role >= ROLE_JOB) {
			spot->batch = batching == BY_WORD ? term->serial : spot->field;
			*ARENA_PUSH(&redaction->arena, selection.items, selection.count) = spot;
		}
	}
	if (selection.count) {
		qsort(selection.items, selection.count, sizeof(struct spot *), compare_batches);
	}
	return selection;
}

/* Where the batch of the spot at INDEX ends. */
static size_t bulk_end(struct selection selection, size_t index)
{
	uint64_t batch = selection.items[index]->batch;

	while (index < selection.count && selection.items[index]->batch == batch) {
		index++;
	}
	return index;
}

/* Replaces each batch that the figures can do without, halving the lot where they cannot. */
static void replace_batches(struct redaction *redaction, struct selection selection)
{
	if (!selection.count) {
		return;
	}
	mark(selection, true);
	if (has_same_figures(redaction)) {
		return;
	}
	mark(selection, false);
	size_t half = bulk_end(selection, selection.count / 2);

	if (half == selection.count) {
		half = bulk_end(selection, 0);
	}
	if (half < selection.count) {
		replace_batches(redaction, (struct selection){selection.items, half});
		replace_batches(redaction,
				(struct selection){selection.items + half, selection.count - half});
	}
}

static void mark_fields(struct selection selection, uint64_t fields, bool replaced)
{
	for (size_t at = 0, end; fields && at < selection.count; at = end, fields >>= 1) {
		end = bulk_end(selection, at);
		if (fields & 1) {
			mark((struct selection){selection.items + at, end - at}, replaced);
		}
	}
}

/* The next larger number with as many bits set. */
static uint64_t next_choice(uint64_t bits)
{
	uint64_t lowest = bits & -bits, carried = bits + lowest;

	return carried | (bits ^ carried) / lowest >> 2;
}

/* A reader may match NAME in one field with NAME in another, so that neither can go alone. */
static bool replace_together(struct redaction *redaction, const char *name)
{
	struct selection left = select_spots(redaction, BY_FIELD, name);
	int count = 0, trials = 0;

	for (size_t at = 0; at < left.count && count < MAX_FIELDS; at = bulk_end(left, at)) {
		count++;
	}
	for (int size = 2; size <= count; size++) {
		for (uint64_t fields = (UINT64_C(1) << size) - 1;
		     !(fields >> count) && trials++ < MAX_TRIALS; fields = next_choice(fields)) {
			mark_fields(left, fields, true);
			if (has_same_figures(redaction)) {
				return true;
			}
			mark_fields(left, fields, false);
		}
	}
	return false;
}

static void untangle(struct redaction *redaction, const char *name)
{
	replace_batches(redaction, select_spots(redaction, BY_FIELD, name));
	do {
		find_leftovers(redaction);
	} while (words_contain(redaction->leftovers, name) && replace_together(redaction, name));
}

static void replace_all(struct redaction *redaction)
{
	replace_batches(redaction, select_spots(redaction, BY_WORD, NULL));
	replace_batches(redaction, select_spots(redaction, BY_FIELD, NULL));
	find_leftovers(redaction);

	struct words leftovers = redaction->leftovers;

	for (size_t i = 0; i < leftovers.count; i++) {
		untangle(redaction, leftovers.items[i]);
	}
	if (leftovers.count) {
		replace_batches(redaction, select_spots(redaction, BY_FIELD, NULL));
	}
}

/* A name that is at no spot was made up by the reader. */
static bool check_leftovers(struct redaction *redaction, struct words *kept, struct error *err)
{
	for (size_t i = 0; i < redaction->spots.count; i++) {
		const struct spot *spot = &redaction->spots.items[i];

		if (!spot->replaced && words_contain(redaction->named, spot->term->text)) {
			return error_set(err,
					 "'%s' cannot be replaced without changing the figures",
					 spot->term->text);
		}
		if (!spot->replaced && spot->term->role >= ROLE_GROUP && !spot->term->is_number) {
			words_add_unique(kept, &redaction->spots.name_map->arena, spot->term->text);
		}
	}
	return true;
}

bool redact(struct name_map *name_map, enum source source, const struct fetch_order *order,
	    const struct transcript *transcript, struct buf *out, struct words *kept,
	    struct error *err)
{
	struct redaction redaction = {.source = source, .order = order};
	struct buf text = {0}, result = {0};

	if (strchr(order->viewer->name, '\n')) {
		return error_set(err, "the user's name holds a line end");
	}
	buf_printf(&text, "%s\n%" PRId64 "\n", order->viewer->name, max64(order->viewer->uid, -1));
	size_t heading = text.length;

	buf_append(&text, transcript->bytes, transcript->length);
	const char *taken = strstr(text.data + heading, "\ntaken ") + 1;

	redaction.spots = (struct spots){name_map, &redaction.arena, text.data,
					 text.data + text.length, .token = transcript->token};
	redaction.digest = replay(&redaction, (struct visitor){.text = digest_remark});
	spots_find(&redaction.spots, text.data + heading, taken + strcspn(taken, "\n"));
	replace_all(&redaction);
	bool ok = check_leftovers(&redaction, kept, err);

	spots_render(&redaction.spots, &result);
	const char *start = strchr(strchr(result.data, '\n') + 1, '\n') + 1;

	buf_append(out, start, result.length - (size_t)(start - result.data));
	buf_fini(&result);
	buf_fini(&text);
	arena_fini(&redaction.arena);
	return ok;
}
