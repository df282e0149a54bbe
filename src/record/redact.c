/*
 * Anonymizes one transcript without knowing its syntax. A word is replaced wherever the
 * source's own reader still gets the same figures afterwards.
 */
#include "record/anonymize.h"

#include "record/occurrences.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Limits on the search for fields that must change together. */
enum { MAX_FIELDS = 32, MAX_TRIALS = 5000 };

/*
 * The text is the user's name and uid, a line each, and then the transcript: readers look for
 * those, so they must change in the same trial.
 */
struct redaction {
	struct arena arena;
	struct occurrences occurrences;
	enum source source;
	const struct fetch_params *params;
	uint64_t digest;	/* of the original */
	struct words named;	/* the words that are left in names */
	struct words leftovers; /* those, and the people who are left in remarks and paths */
};

struct occurrence_set {
	struct occurrence **items;
	size_t count;
};

/* People and hosts may be replaced in a remark; the rest of it must stay. */
static void digest_remark(struct visitor *visitor, enum role role, const char *text, size_t length)
{
	const struct redaction *redaction = visitor->context;
	const char *end = text + length;

	for (const struct term *term;
	     role == ROLE_REMARK &&
	     (term = name_map_next(redaction->occurrences.name_map, &text, end));) {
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
	     (term = name_map_next(redaction->occurrences.name_map, &text, end));) {
		/* The cluster's own name may be a host's. */
		if (!term->is_pseudonym && role >= ROLE_JOB && role != ROLE_HOST) {
			words_add_unique(&redaction->named, &redaction->arena, term->text);
		}
		if (!term->is_pseudonym &&
		    (role >= ROLE_JOB || (role >= ROLE_REMARK && term->role >= ROLE_HOST))) {
			words_add_unique(&redaction->leftovers, &redaction->arena, term->text);
		}
	}
}

/* Reads the text as it now stands, shows VISITOR what it holds, and gives the digest. */
static uint64_t replay(struct redaction *redaction, struct visitor visitor)
{
	struct fetch_params params = *redaction->params;
	struct user user = *params.user;
	struct transcript transcript;
	SCOPED(buf_fini) struct buf text = {0};
	struct error err;

	occurrences_render(&redaction->occurrences, &text);
	char *rest = text.data;

	user.name = strsep(&rest, "\n");
	const char *uid = strsep(&rest, "\n");

	user.uid = amount_parse(uid);
	params.user = &user;
	visitor.context = redaction;
	TEXTS(&visitor, ROLE_USER, user.name, uid);
	if (transcript_open(&transcript, rest, text.length - (size_t)(rest - text.data), &err)) {
		struct fetch_result result = fetch_replay(&params, &transcript);

		visitor_add(&visitor, result.outcome);
		if (result.snapshot) {
			visit_snapshot(&visitor, redaction->source, result.snapshot);
		}
		snapshot_free(result.snapshot);
	}
	redaction->occurrences.is_opaque = visitor.met_opaque;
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

static void mark(struct occurrence_set set, bool replaced)
{
	for (size_t i = 0; i < set.count; i++) {
		set.items[i]->replaced = replaced;
	}
}

static int compare_groups(const void *a, const void *b)
{
	const struct occurrence *const *left = a, *const *right = b;

	return ((*left)->group > (*right)->group) - ((*left)->group < (*right)->group);
}

enum grouping { BY_WORD, BY_FIELD };

/*
 * The occurrences that are not yet replaced, in groups. A plain word, or a number in a
 * name or a path, is replaced everywhere or nowhere. Other numbers, and names that are
 * also the cluster's words, are tried field by field. ONLY may be NULL.
 */
static struct occurrence_set select_occurrences(struct redaction *redaction, enum grouping grouping,
						const char *only)
{
	struct occurrence_set set = {0};

	for (size_t i = 0; i < redaction->occurrences.count; i++) {
		struct occurrence *occurrence = &redaction->occurrences.items[i];
		const struct term *term = occurrence->term;

		if (occurrence->replaced || (only && term->text != only)) {
			continue;
		}
		if (grouping == BY_WORD ? !term->is_public && (!term->is_number || term->role)
					: term->is_number || term->role >= ROLE_JOB) {
			occurrence->group = grouping == BY_WORD ? term->serial : occurrence->field;
			*ARENA_PUSH(&redaction->arena, set.items, set.count) = occurrence;
		}
	}
	ARENA_SORT(set.items, set.count, compare_groups);
	return set;
}

/* Where the group of the occurrence at INDEX ends. */
static size_t group_end(struct occurrence_set set, size_t index)
{
	uint64_t group = set.items[index]->group;

	while (index < set.count && set.items[index]->group == group) {
		index++;
	}
	return index;
}

/* Replaces each group that leaves the figures unchanged. It finds them by bisection. */
static void replace_groups(struct redaction *redaction, struct occurrence_set set)
{
	if (!set.count) {
		return;
	}
	mark(set, true);
	if (has_same_figures(redaction)) {
		return;
	}
	mark(set, false);
	size_t half = group_end(set, set.count / 2);

	if (half == set.count) {
		half = group_end(set, 0);
	}
	if (half < set.count) {
		replace_groups(redaction, (struct occurrence_set){set.items, half});
		replace_groups(redaction,
			       (struct occurrence_set){set.items + half, set.count - half});
	}
}

static void mark_fields(struct occurrence_set set, uint64_t fields, bool replaced)
{
	for (size_t at = 0, end; fields && at < set.count; at = end, fields >>= 1) {
		end = group_end(set, at);
		if (fields & 1) {
			mark((struct occurrence_set){set.items + at, end - at}, replaced);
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
	struct occurrence_set left = select_occurrences(redaction, BY_FIELD, name);
	int count = 0, trials = 0;

	for (size_t at = 0; at < left.count && count < MAX_FIELDS; at = group_end(left, at)) {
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

static void replace_leftover(struct redaction *redaction, const char *name)
{
	replace_groups(redaction, select_occurrences(redaction, BY_FIELD, name));
	do {
		find_leftovers(redaction);
	} while (words_contain(redaction->leftovers, name) && replace_together(redaction, name));
}

static void replace_all(struct redaction *redaction)
{
	replace_groups(redaction, select_occurrences(redaction, BY_WORD, NULL));
	replace_groups(redaction, select_occurrences(redaction, BY_FIELD, NULL));
	find_leftovers(redaction);

	struct words leftovers = redaction->leftovers;

	for (size_t i = 0; i < leftovers.count; i++) {
		replace_leftover(redaction, leftovers.items[i]);
	}
	if (leftovers.count) {
		replace_groups(redaction, select_occurrences(redaction, BY_FIELD, NULL));
	}
}

/* A name that does not occur in the text was made up by the reader. */
static bool check_leftovers(struct redaction *redaction, struct words *kept, struct error *err)
{
	for (size_t i = 0; i < redaction->occurrences.count; i++) {
		const struct occurrence *occurrence = &redaction->occurrences.items[i];

		if (!occurrence->replaced &&
		    words_contain(redaction->named, occurrence->term->text)) {
			return error_set(err,
					 "'%s' cannot be replaced without changing the figures",
					 occurrence->term->text);
		}
		if (!occurrence->replaced && occurrence->term->role >= ROLE_GROUP &&
		    !occurrence->term->is_number) {
			words_add_unique(kept, &redaction->occurrences.name_map->arena,
					 occurrence->term->text);
		}
	}
	return true;
}

bool redact(struct name_map *name_map, enum source source, const struct fetch_params *params,
	    const struct transcript *transcript, struct buf *out, struct words *kept,
	    struct error *err)
{
	struct redaction redaction = {.source = source, .params = params};
	SCOPED(buf_fini) struct buf text = {0};
	SCOPED(buf_fini) struct buf result = {0};

	if (strchr(params->user->name, '\n')) {
		return error_set(err, "the user's name holds a line end");
	}
	buf_printf(&text, "%s\n%" PRId64 "\n", params->user->name, max64(params->user->uid, -1));
	size_t heading = text.length;

	buf_append(&text, transcript->bytes, transcript->length);
	const char *taken = strstr(text.data + heading, "\ntaken ") + 1;

	redaction.occurrences =
		(struct occurrences){name_map, &redaction.arena, text.data, text.data + text.length,
				     .token = transcript->token};
	redaction.digest = replay(&redaction, (struct visitor){.text = digest_remark});
	occurrences_find(&redaction.occurrences, text.data + heading, taken + strcspn(taken, "\n"));
	replace_all(&redaction);
	bool ok = check_leftovers(&redaction, kept, err);

	occurrences_render(&redaction.occurrences, &result);
	const char *start = strchr(strchr(result.data, '\n') + 1, '\n') + 1;

	buf_append(out, start, result.length - (size_t)(start - result.data));
	arena_fini(&redaction.arena);
	return ok;
}
