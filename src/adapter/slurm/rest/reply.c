#include "adapter/slurm/rest/reply.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { SILENCE_MS = 25000, MAX_REMARKS = 3, HTTP_NOT_FOUND = 404 };

/* Before v0.0.39, these stand for no value and for no limit, and so does -1 for the latter. */
#define NO_VALUE 4294967294.0
#define NO_LIMIT_NUMBER 4294967295.0

int rest_api(const struct settings *settings)
{
	return settings ? (int)max64(amount_parse(native_get(settings->native, API_SETTING)), 0)
			: 0;
}

bool rest_plan_in(int api, struct query *query, struct command_spec *command, const char *service,
		  const char *resource, record_taker *take)
{
	command_add_words(
		command, &query->scratch,
		arena_printf(&query->scratch, "GET /%s/v0.0.%d/%s", service, api, resource));
	command->is_request = true;
	command->json_list = resource;
	query->take = take;
	command->deadline_ms = SILENCE_MS;
	return true;
}

bool rest_plan(struct query *query, struct command_spec *command, const char *service,
	       const char *resource, record_taker *take)
{
	return rest_plan_in(rest_api(query->settings), query, command, service, resource, take);
}

const char *rest_escape(const char *text, struct arena *arena)
{
	struct buf escaped = {0};

	for (const char *c = text; *c; c++) {
		if (isalnum((unsigned char)*c) || *c == '_' || *c == '-') {
			buf_add_char(&escaped, *c);
		} else {
			buf_printf(&escaped, "%%%02X", (unsigned char)*c);
		}
	}
	return buf_finish(&escaped, arena);
}

void rest_add_parameter(struct command_spec *command, struct arena *arena, const char *key,
			const char *value)
{
	const char **path = &command->argv.items[1];

	*path = arena_printf(arena, "%s%c%s=%s", *path, strchr(*path, '?') ? '&' : '?', key,
			     rest_escape(value, arena));
}

bool rest_is_not_found(const struct command_end *end)
{
	return end->how == ENDED_EXITED && end->status == HTTP_NOT_FOUND;
}

/* Slurm passes on the bytes of a name as they are, and has numbers above 2^63. */
json_t *rest_parse(const char *text)
{
	SCOPED(buf_fini) struct buf valid = {0};
	json_t *value = json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);

	if (!value) {
		text_make_valid(&valid, text);
		value = json_loads(buf_text(&valid), JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL,
				   NULL);
	}
	if (!json_is_object(value)) {
		json_decref(value);
		return NULL;
	}
	return value;
}

const char *rest_remarks(const json_t *reply, const char *key, struct arena *arena)
{
	const json_t *list = json_object_get(reply, key);
	struct words remarks = {0};

	for (size_t i = 0; i < json_array_size(list) && remarks.count < MAX_REMARKS; i++) {
		const json_t *item = json_array_get(list, i);
		const char *what = rest_text(item, "description", arena);
		const char *cause =
			text_or(rest_text(item, "error", arena), json_string_value(item));

		words_add_unique(
			&remarks, arena,
			what && cause && !strstr(what, cause)
				? arena_printf(arena, "%s: %s", what, cause)
				: arena_strdup(arena, text_or(what, text_or(cause, "no reason"))));
	}
	return remarks.count ? words_join(arena, remarks, "; ") : NULL;
}

static enum outcome failure(int status, const char *errors, struct error *err)
{
	if (status / 100 == 3) {
		error_format(
			err,
			"the server answered with a redirect (HTTP %d), which the token must not "
			"follow: give the address that it leads to",
			status);
		return OUTCOME_FAILED;
	}
	if (status == 401 || status == 403 || status == 511 ||
	    text_contains_nocase(errors, "authentication")) {
		error_format(
			err,
			"slurmrestd refused the token (%s); it may have expired, or be for another "
			"cluster: get a new one with 'scontrol token'",
			text_or(errors, label_printf("HTTP %d", status).text));
		return OUTCOME_DENIED;
	}
	if (!errors) {
		error_format(err, "slurmrestd answered HTTP %d%s", status,
			     status == HTTP_NOT_FOUND ? ": it does not support this request" : "");
		return status == HTTP_NOT_FOUND ? OUTCOME_UNSUPPORTED : OUTCOME_FAILED;
	}
	error_format(err, "slurmrestd %s: %s%s",
		     status ? label_printf("failed (HTTP %d)", status).text
			    : "answered, but reported errors",
		     errors,
		     strstr(errors, "Unspecified error")
			     ? "; either the controller is down, or the token is not valid"
			     : "");
	return strstr(errors, "Unable to contact") ? OUTCOME_UNREACHABLE : OUTCOME_FAILED;
}

enum outcome rest_outcome(const struct command_end *end, const json_t *reply, struct arena *arena,
			  struct error *err)
{
	const char *errors = rest_remarks(reply, "errors", arena);
	struct command_end named = *end;

	named.program = "slurmrestd";
	if (end->how == ENDED_EXITED && (end->status || errors)) {
		return failure(end->status, errors, err);
	}
	enum outcome outcome = command_outcome(arena, &named, err);

	if (end->how == ENDED_EXITED && end->cut_short) {
		error_format(err, "the reply from slurmrestd was cut short");
	} else if (outcome == OUTCOME_COMPLETE && !reply) {
		error_format(err, "the server's reply is not slurmrestd's JSON");
		return OUTCOME_FAILED;
	}
	return outcome;
}

enum outcome rest_finish(struct query *query, const struct command_end *end, struct error *err)
{
	json_auto_t *reply = rest_parse(end->envelope);
	enum outcome outcome = rest_outcome(end, reply, &query->scratch, err);

	if (outcome == OUTCOME_COMPLETE && !end->has_list) {
		error_format(err, "the reply from slurmrestd lacks the list that was asked for");
		return OUTCOME_FAILED;
	}
	return outcome;
}

const json_t *rest_find(const json_t *record, const char *path)
{
	for (const json_t *value = record;;) {
		size_t length = strcspn(path, ".|");

		value = json_object_get(value, label_printf("%.*s", (int)length, path).text);
		path += length;
		if (*path != '.' && value && !json_is_null(value)) {
			return value;
		}
		if (!*path) {
			return NULL;
		}
		if (*path++ == '|') {
			value = record;
		}
	}
}

/* Takes a plain number too. */
static const char *spell_number(const json_t *value, struct arena *arena)
{
	const json_t *plain = json_is_object(value) ? json_object_get(value, "number") : value;
	double number = json_number_value(plain);

	if (json_is_true(json_object_get(value, "infinite")) ||
	    (plain == value && (number == -1 || number == NO_LIMIT_NUMBER))) {
		return "UNLIMITED";
	}
	if (!json_is_number(plain) || json_is_false(json_object_get(value, "set")) ||
	    (plain == value && number == NO_VALUE)) {
		return NULL;
	}
	return arena_printf(arena, "%.15g", number);
}

static const char *spell_scalar(const json_t *value, struct arena *arena)
{
	if (json_is_boolean(value)) {
		return json_is_true(value) ? "1" : "0";
	}
	return json_is_string(value) ? text_or(json_string_value(value), NULL)
				     : spell_number(value, arena);
}

const char *rest_text(const json_t *record, const char *path, struct arena *arena)
{
	const json_t *value = rest_find(record, path);
	struct words items = {0};

	for (size_t i = 0; i < json_array_size(value); i++) {
		words_add(&items, arena,
			  text_or(spell_scalar(json_array_get(value, i), arena), ""));
	}
	return items.count ? words_join(arena, items, ",") : spell_scalar(value, arena);
}

int64_t rest_number(const json_t *record, const char *path)
{
	SCOPED(arena_fini) struct arena arena = {0};

	return amount_parse(spell_scalar(rest_find(record, path), &arena));
}

static const char *spell_tres(const json_t *list, struct arena *arena)
{
	struct buf text = {0};

	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *item = json_array_get(list, i);
		const char *name = rest_text(item, "name", arena);

		if (known(rest_number(item, "count"))) {
			buf_separate(&text, ",");
			buf_printf(&text, "%s%s%s=%" PRId64,
				   text_or(rest_text(item, "type", arena), ""), name ? "/" : "",
				   text_or(name, ""), rest_number(item, "count"));
		}
	}
	return text_or(buf_finish(&text, arena), NULL);
}

static const char *spell(const json_t *record, const struct rest_field *field, struct arena *arena)
{
	if (field->spelling == AS_TRES) {
		return spell_tres(rest_find(record, field->path), arena);
	}
	const char *text = rest_text(record, field->path, arena);

	if (field->spelling == AS_MINUTES && known(amount_parse(text))) {
		return arena_printf(arena, "%s:00", text);
	}
	if (field->spelling == AS_SECONDS) {
		return amount_parse(text) > 0 ? arena_printf(arena, "0:%s", text) : NULL;
	}
	return field->spelling == AS_POSITIVE && amount_parse(text) <= 0 ? NULL : text;
}

struct native rest_respell(const json_t *record, const struct rest_field *fields,
			   struct arena *arena)
{
	struct native pairs = {0};

	for (const struct rest_field *field = fields; field->key; field++) {
		const char *text = text_or(spell(record, field, arena), field->otherwise);

		if (text) {
			native_add(&pairs, arena, field->key, text);
		}
	}
	return pairs;
}

bool rest_record(struct query *query, char *text)
{
	SCOPED(arena_fini) struct arena arena = {0};
	json_auto_t *record = rest_parse(text);

	return record && query->take && query->take(query, record, &arena);
}
