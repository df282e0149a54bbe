#include "adapter/condor/read/reply.h"

#include "base/text.h"

#include <jansson.h>
#include <string.h>

/* Past the 20 s after which a schedd's query gives up, so that its message is seen. */
enum { DEADLINE_MS = 25000, MAX_NESTING = 16 };

static const struct {
	const char *sign;
	enum outcome outcome;
	const char *meaning;
} failures[] = {
	{"contain a condor_config source", OUTCOME_UNCONFIGURED,
	 "HTCondor's commands are installed, but not set up for any pool"},
	{"condor_schedd is not", OUTCOME_UNREACHABLE,
	 "the access point's condor_schedd is not running"},
	{"Can't find address", OUTCOME_UNREACHABLE,
	 "the access point's condor_schedd cannot be found"},
	{"PERMISSION DENIED", OUTCOME_DENIED, "the pool denied this query"},
	{"Failed to fetch ads", OUTCOME_UNREACHABLE,
	 "the access point's condor_schedd does not answer"},
	{"collector", OUTCOME_UNREACHABLE, "the pool's collector cannot be reached"},
	{"negotiator", OUTCOME_UNREACHABLE, "the pool's negotiator cannot be reached"},
};

bool condor_plan(struct query *query, struct command_spec *command, const char *words)
{
	command_add_words(command, &query->scratch, words);
	command->deadline_ms = DEADLINE_MS;
	return true;
}

/* The first line that a command printed on standard error, which gives the cause. */
static const char *condor_error_line(const char *error_text, struct arena *arena)
{
	struct words lines = words_split(arena, error_text, "\r\n");

	return lines.count ? text_trim(arena_strdup(arena, lines.items[0])) : "";
}

enum outcome condor_finish(struct query *query, const struct command_end *end, struct error *err)
{
	struct command_end brief = *end;

	brief.error_text = condor_error_line(end->error_text, &query->scratch);
	enum outcome outcome = command_outcome(&query->scratch, &brief, err);

	for (size_t i = 0; outcome == OUTCOME_FAILED && i < COUNT_OF(failures); i++) {
		if (text_contains_nocase(end->error_text, failures[i].sign)) {
			error_format(err, "%s (%s)", failures[i].meaning, end->program);
			return failures[i].outcome;
		}
	}
	return outcome;
}

bool condor_plan_ads(struct query *query, struct command_spec *command, const char *words,
		     ad_taker *take)
{
	((struct ad_stream *)query->state)->take = take;
	condor_plan(query, command, words);
	words_add(&command->argv, &query->scratch, "-json");
	/* Only an ad's own closing brace is not indented, and strings hold no raw line ends. */
	command->terminator = "\n}";
	command->keeps_last_record = true;
	return true;
}

bool condor_plan_own_ads(struct query *query, struct command_spec *command, const char *words,
			 ad_taker *take)
{
	struct arena *arena = &query->scratch;
	struct words parts = words_split(arena, query->user->name, "\"");

	condor_plan_ads(query, command, words, take);
	words_add(&command->argv, arena, "-constraint");
	words_printf(&command->argv, arena, "Owner == \"%s\"", words_join(arena, parts, "\\\""));
	return true;
}

struct conversion {
	struct map *shared;
	struct arena *arena, *scratch;
};

/* JSON is not evaluated: an expression arrives as the string "/Expr(...)/". */
static const struct expr *convert_text(const struct conversion *to, const char *text)
{
	struct map_entry *entry =
		to->shared ? map_enter(to->shared, to->scratch, text) : &(struct map_entry){0};
	const char *inner = text_after(text, "/Expr(");
	size_t length = inner ? strlen(inner) : 0;

	if (!entry->value) {
		bool is_expression = length > 2 && text_equal(inner + length - 2, ")/");

		entry->value =
			(void *)(is_expression
					 ? expr_read(arena_strndup(to->arena, inner, length - 2),
						     SYNTAX_JSON, to->arena)
					 : expr_literal(value_string(arena_strdup(to->arena, text)),
							to->arena));
	}
	return entry->value;
}

static const struct expr *convert(const struct conversion *to, json_t *json, int nesting)
{
	if (json_is_string(json)) {
		return convert_text(to, json_string_value(json));
	}
	struct expr *expr = arena_copy(to->arena, &(struct expr){.source = ""}, sizeof *expr);
	const char *name;
	json_t *item;

	if (nesting > MAX_NESTING) {
		expr->value = value_unknown("an ad that is nested too deeply");
	} else if (json_is_object(json)) {
		struct ad *ad = arena_alloc(to->arena, sizeof *ad);

		json_object_foreach(json, name, item)
		{
			struct value kept = convert_text(to, name)->value;

			ad_set(ad, text_after(name, "/") ? "" : kept.text,
			       convert(to, item, nesting + 1), to->arena);
		}
		expr->kind = EXPR_AD;
		expr->ad = ad;
	} else if (json_is_array(json)) {
		expr->kind = EXPR_LIST;
		while (expr->count < json_array_size(json)) {
			const struct expr *element =
				convert(to, json_array_get(json, expr->count), nesting + 1);

			*ARENA_PUSH(to->arena, expr->operands, expr->count) = element;
		}
	} else if (json_is_number(json)) {
		expr->value = json_is_integer(json) ? value_integer(json_integer_value(json))
						    : value_real(json_real_value(json));
	} else if (json_is_boolean(json)) {
		expr->value = value_boolean(json_is_true(json));
	}
	return expr;
}

bool condor_read_ad(struct query *query, char *record, struct arena *arena, const struct ad **ad)
{
	struct ad_stream *stream = query->state;
	const char *start = strstr(record, "\n{");
	SCOPED(buf_fini) struct buf valid = {0};

	*ad = NULL;
	if (!start) { /* a site's notice may come before or after the list */
		bool closes = strstr(record, "\n]");

		stream->is_open = !closes && (stream->is_open || strchr(record, '['));
		return closes;
	}
	stream->is_open = true;
	text_make_valid(&valid, start); /* HTCondor passes on any byte */
	buf_add_char(&valid, '}');

	json_t *json = json_loadb(valid.data, valid.length, 0, NULL);

	if (json_is_object(json)) {
		*ad = convert(&(struct conversion){stream->shared, arena, &query->scratch}, json, 0)
			      ->ad;
	}
	json_decref(json);
	return *ad != NULL;
}

bool condor_record_ad(struct query *query, char *record)
{
	ad_taker *take = ((const struct ad_stream *)query->state)->take;
	SCOPED(arena_fini) struct arena scratch = {0};
	const struct ad *ad;

	return condor_read_ad(query, record, &scratch, &ad) && (!ad || take(query, ad, &scratch));
}

enum outcome condor_finish_ads(struct query *query, const struct command_end *end,
			       struct error *err)
{
	const struct ad_stream *stream = query->state;
	struct command_end framed = *end;

	framed.cut_short = stream->is_open;
	framed.good_records -= framed.good_records && !stream->is_open; /* the closing bracket */
	enum outcome outcome = condor_finish(query, &framed, err);
	const char *error_text = condor_error_line(end->error_text, &query->scratch);

	/* With nothing to list they print nothing, so a complaint is the only sign of trouble. */
	if (outcome == OUTCOME_COMPLETE && *error_text) {
		error_format(err, "%s: %s", end->program, error_text);
		return framed.good_records ? OUTCOME_PARTIAL : OUTCOME_FAILED;
	}
	return outcome;
}
