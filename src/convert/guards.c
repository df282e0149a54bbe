/* A converted job must fail, rather than run rm on a path whose variable is empty. */
#include "base/map.h"
#include "base/shell_scan.h"
#include "base/text.h"
#include "convert/convert.h"

#include <ctype.h>
#include <string.h>

/* What the commands do with one variable. */
struct variable {
	bool is_missing;
	bool is_needed;	 /* its value is used with no default */
	bool is_handled; /* they set it, or test whether it is set */
};

/* One place where the commands have a variable's name. */
struct mention {
	struct variable *variable;
	size_t start, end;
	bool is_braced;
	bool is_plain; /* $NAME or ${NAME}, which this shell expands */
};

struct mentions {
	struct map variables;
	struct mention *items;
	size_t count;
};

static bool ends_with(const char *text, size_t end, const char *ending)
{
	return end >= strlen(ending) && text_after(text + end - strlen(ending), ending);
}

/* As in [ -n "$NAME" ], with the name at START. */
static bool is_tested(const char *text, size_t start)
{
	while (start && strchr("\"${ ", text[start - 1])) {
		start--;
	}
	return ends_with(text, start, " -n") || ends_with(text, start, " -z") ||
	       ends_with(text, start, " -v");
}

static void add_mention(struct mentions *mentions, const struct shell_scan *scan,
			struct shell_span name, bool in_sum, struct arena *arena)
{
	const char *text = scan->text, *after = text + name.end;
	struct variable *variable = map_find_or_add(
		&mentions->variables, arena,
		arena_strndup(arena, text + name.start, name.end - name.start), sizeof *variable);
	bool is_braced = ends_with(text, name.start, "${");
	bool has_dollar = is_braced || ends_with(text, name.start, "$");
	bool has_default = is_braced && *after && strchr("-=+?", after[*after == ':']);

	variable->is_needed = variable->is_needed || ((has_dollar || in_sum) && !has_default);
	variable->is_handled = variable->is_handled || is_tested(text, name.start) ||
			       (!has_dollar && *after == '=') ||
			       (has_default && after[*after == ':'] == '=');
	*ARENA_PUSH(arena, mentions->items, mentions->count) = (struct mention){
		variable, name.start, name.end, is_braced,
		has_dollar && (!is_braced || *after == '}') && !is_tested(text, name.start) &&
			shell_expands_at(scan, name.start - 1 - is_braced)};
}

static struct mentions find_mentions(const char *body, struct arena *arena)
{
	struct shell_scan scan = shell_scan(body, arena);
	struct mentions mentions = {0};
	bool in_sum = false;

	for (size_t at = 0; body[at];) {
		size_t length = strspn(body + at, SHELL_NAME_CHARACTERS);

		if (length && (isupper((unsigned char)body[at]) || body[at] == '_') &&
		    scan.quoting[at] != QUOTING_COMMENT) {
			add_mention(&mentions, &scan, (struct shell_span){at, at + length}, in_sum,
				    arena);
		}
		in_sum = text_after(body + at, "$((") || (in_sum && !text_after(body + at, "))"));
		at += length ? length : 1;
	}
	return mentions;
}

/* Where jobs get no environment, any variable that starts a path may be empty. */
static bool starts_path(const char *body, const struct mention *mention)
{
	const char *after = body + mention->end + mention->is_braced;

	return after[*after == '"'] == '/' && !mention->variable->is_handled &&
	       !text_after(body + mention->start, "PWD");
}

const char *convert_guard_variables(struct converted_job *converted, struct words missing,
				    const struct adapter *to, bool is_shell)
{
	const char *body = text_or(converted->request.body, "");
	struct mentions mentions = find_mentions(body, converted->arena);
	bool loses_environment = converted->extras[EXTRA_ENVIRONMENT] && !to->convert_ops->mark;
	struct buf guards = {0}, out = {0};
	size_t copied = 0;

	/* A guard at the top stops the job; one in place would stop only a $(...) around it. */
	for (size_t i = 0; i < missing.count; i++) {
		struct variable *variable = map_find(&mentions.variables, missing.items[i]);

		if (variable && variable->is_needed && !variable->is_handled) {
			buf_separate(&guards, "\n");
			buf_printf(&guards, ": \"${%s:?%s does not set it}\"", missing.items[i],
				   to->title);
			converted_note(converted,
				       "The script will stop immediately unless you set $%s.",
				       missing.items[i]);
		} else if (variable) {
			variable->is_missing = true;
		}
	}
	for (size_t i = 0; is_shell && i < mentions.count; i++) {
		const struct mention *mention = &mentions.items[i];
		int length = (int)(mention->end - mention->start);

		if (mention->is_plain && (mention->variable->is_missing ||
					  (loses_environment && starts_path(body, mention)))) {
			buf_append(&out, body + copied, mention->start - copied);
			buf_printf(&out, mention->is_braced ? "%.*s:?" : "{%.*s:?}", length,
				   body + mention->start);
			copied = mention->end;
		}
	}
	buf_add(&out, body + copied);
	converted->request.body = text_or(buf_finish(&out, converted->arena), NULL);
	return text_or(buf_finish(&guards, converted->arena), NULL);
}
