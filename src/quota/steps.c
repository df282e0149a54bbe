/* What the reader's steps share: facts, command lines made of them, and a tool's answer. */
#include "base/patience.h"
#include "base/text.h"
#include "quota/state.h"
#include "quota/tools.h"
#include "run/paths.h"

#include <string.h>

enum { MAX_QUOTAS = 1000 };

const char *quota_fact(const struct query *query, const char *key)
{
	return map_find(&((const struct quota_state *)query->state)->facts, key);
}

void quota_set_fact(struct query *query, const char *key, const char *value)
{
	struct quota_state *state = query->state;

	map_enter(&state->facts, &query->scratch, key)->value =
		arena_strdup(&query->snapshot->arena, value);
}

bool step_record_line(struct query *query, char *text)
{
	struct quota_state *state = query->state;

	words_add(&state->lines, &query->scratch,
		  arena_strdup(&query->scratch, text_or(text_after(text, BYTE_ORDER_MARK), text)));
	return true;
}

/* The directories above the place, as far as its mount. */
static void add_parents(struct query *query, struct words *argv)
{
	char *path = arena_strdup(&query->scratch, text_or(quota_fact(query, "real"), ""));

	for (char *slash; (slash = strrchr(path, '/')) && slash != path;) {
		*slash = '\0';
		if (path_within(path, quota_fact(query, "mount"))) {
			words_add(argv, &query->scratch, arena_strdup(&query->scratch, path));
		}
	}
}

bool step_plan(struct query *query, struct command_spec *spec, const char *command)
{
	struct quota_state *state = query->state;
	struct words words = words_split(&query->scratch, command, " ");
	bool complete = words.count > 0;

	for (size_t i = 0; i < words.count; i++) {
		struct buf word = {0};

		if (text_equal(words.items[i], "{parents}")) {
			add_parents(query, &spec->argv);
			continue;
		}
		for (char *rest = arena_strdup(&query->scratch, words.items[i]); rest;) {
			buf_add(&word, strsep(&rest, "{"));
			const char *value = rest ? quota_fact(query, strsep(&rest, "}")) : "";

			complete = complete && value;
			buf_add(&word, text_or(value, ""));
		}
		const char *filled = buf_finish(&word, &query->scratch);

		if (*filled) {
			words_add(&spec->argv, &query->scratch, filled);
		}
	}
	state->lines = (struct words){0};
	spec->deadline_ms = patience_scale(QUOTA_DEADLINE_MS);
	spec->keeps_last_record = true;
	return complete;
}

static const char *first_error_line(struct query *query, const struct command_end *end)
{
	struct words lines = ((const struct quota_state *)query->state)->lines;
	struct words errors = words_split(&query->scratch, end->error_text, "\n");

	if (errors.count) {
		return errors.items[0];
	}
	return lines.count ? lines.items[lines.count - 1] : "nothing";
}

enum outcome step_take_quotas(struct query *query, const struct command_end *end,
			      enum quota_source source, enum quota_basis basis, struct error *err)
{
	struct quota_state *state = query->state;
	struct quota_reading reading = {.arena = &query->snapshot->arena,
					.user_name = query->user->name,
					.now_s = query->snapshot->taken_ms / 1000,
					.basis = basis};
	const char *unread = NULL;

	if (end->how != ENDED_EXITED || (end->status && !state->lines.count && *end->error_text)) {
		command_outcome(&query->scratch, end, err);
		return OUTCOME_FAILED;
	}
	if (!quotas_read(&reading, source, state->lines, &unread, err)) {
		return OUTCOME_FAILED;
	}
	if (reading.count > MAX_QUOTAS) {
		error_format(err, "%s printed more than %d quotas", end->program, MAX_QUOTAS);
		return OUTCOME_FAILED;
	}
	for (size_t i = 0; i < reading.count; i++) {
		struct quota *quota = &reading.quotas[i];

		if (state->asking_pool) {
			quota->volume =
				arena_printf(reading.arena, "pool %s", quota_fact(query, "pool"));
			quota->files = QUOTA_USAGE_UNKNOWN;
		}
		if (state->asking_pool && !quota_has_limit(quota)) {
			continue;
		}
		if (basis == QUOTA_ABSENT) {
			*ARENA_PUSH(&query->scratch, state->quotas.items, state->quotas.count) =
				*quota;
		} else {
			binding_add(query, quota);
		}
	}
	if (basis == QUOTA_ABSENT && !site_place_has_report(query->place)) {
		binding_choose_group(query);
	}
	binding_publish(query);
	if (reading.count && unread) {
		error_format(err, "this line from %s could not be read: %s", end->program, unread);
		return OUTCOME_PARTIAL;
	}
	if (!reading.count) {
		bool is_whole = source == FROM_STATVFS && !unread && state->lines.count > 1;

		error_format(err, "%s reported no quota%s; it said: %.200s", end->program,
			     is_whole ? ", only a whole filesystem" : "",
			     first_error_line(query, end));
		return OUTCOME_FAILED;
	}
	return OUTCOME_COMPLETE;
}
