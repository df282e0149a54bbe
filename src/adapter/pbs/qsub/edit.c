/* Changes to a script's settings, as edits to the lines that hold them. */
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"

#include <string.h>

static const char *format_item(const char *name, const char *value, struct arena *arena)
{
	static const char *const escapes[][2] = {
		{" ", "\\ "}, {"\t", "\\\t"}, {"\"", "\\\""}, {"'", "\\'"}, {"\\", "\\\\"}};
	/* A backslash at the end of the line would continue it. */
	bool needs_end = *value ? value[strlen(value) - 1] == '\\' : !name;

	return arena_printf(arena, "%s%s%s%s", text_or(name, ""), name && *value ? "=" : "",
			    replace_each(value, escapes, COUNT_OF(escapes), arena),
			    needs_end ? "\"\"" : "");
}

const char *qsub_format_setting(char letter, const char *name, const char *value,
				struct arena *arena)
{
	return arena_printf(arena, "-%c%s%s", letter, value ? " " : "",
			    value ? format_item(name, value, arena) : "");
}

/* The index of the first change to SETTING; CHANGES.count if there is none. */
static size_t find_change(struct qsub_changes changes, const struct qsub_setting *setting)
{
	for (size_t i = 0; i < changes.count; i++) {
		const struct qsub_change *change = &changes.items[i];

		if (change->only ? change->only == setting
				 : change->letter == setting->letter &&
					   text_equal(change->name, setting->name)) {
			return i;
		}
	}
	return changes.count;
}

/* Rewrites the directive whose settings are the COUNT from FIRST, if a change touches it. */
static void edit_directive(const struct qsub_script *script, const struct qsub_setting *first,
			   size_t count, struct qsub_changes changes, bool *made,
			   struct edits *edits)
{
	const struct qsub_directive *directive = &script->directives[first->directive];
	SCOPED(buf_fini) struct buf line = {0};
	bool touched = false, in_list = false;

	for (const struct qsub_setting *old = first; old < first + count; old++) {
		size_t index = find_change(changes, old);
		struct qsub_change now = {old->letter, old->name, old->value, .removes = false};

		if (index < changes.count) {
			now = changes.items[index];
			now.removes = now.removes || made[index];
			made[index] = true;
			touched = touched || now.removes || now.letter != old->letter ||
				  !text_equal(now.value, old->value);
		}
		in_list = in_list && old->joined;
		if (!now.removes) {
			buf_printf(&line, "%s%s", in_list ? "," : " ",
				   in_list ? format_item(now.name, now.value, script->arena)
					   : qsub_format_setting(now.letter, now.name, now.value,
								 script->arena));
			in_list = true;
		}
	}
	size_t length = directive->line.end - directive->line.start;

	if (touched && (line.length || directive->rest)) {
		edits_add(edits, script->arena,
			  (struct edit){directive->line.start, length,
					arena_printf(script->arena, "%s%s%s%s", script->mark,
						     buf_text(&line), directive->rest ? "  " : "",
						     text_or(directive->rest, ""))});
	} else if (touched) {
		edits_add(edits, script->arena, edit_remove_line(script->text, directive->line));
	}
}

struct edits qsub_edits(const struct qsub_script *script, struct qsub_changes changes)
{
	bool *made = arena_alloc(script->arena, changes.count + 1);
	const struct qsub_setting *settings = script->settings;
	struct edits edits = {0};
	SCOPED(buf_fini) struct buf added = {0};

	for (size_t first = 0, end = 0; first < script->setting_count; first = end) {
		bool is_named = false;

		for (; end < script->setting_count &&
		       settings[end].directive == settings[first].directive;
		     end++) {
			is_named = is_named || find_change(changes, &settings[end]) < changes.count;
		}
		if (is_named) {
			edit_directive(script, settings + first, end - first, changes, made,
				       &edits);
		}
	}
	for (size_t i = 0; i < changes.count; i++) {
		const struct qsub_change *change = &changes.items[i];

		if (!made[i] && !change->removes) {
			buf_printf(&added, "%s %s\n", script->mark,
				   qsub_format_setting(change->letter, change->name, change->value,
						       script->arena));
		}
	}
	if (added.length) {
		edits_add(&edits, script->arena,
			  edit_add_lines(script->text, script->header_end, added.data,
					 script->arena));
	}
	return edits;
}

struct edits qsub_edit(const struct qsub_script *script, struct qsub_change change)
{
	return qsub_edits(script, (struct qsub_changes){&change, 1});
}

void qsub_set(struct qsub_changes *changes, struct arena *arena, char letter, const char *name,
	      const char *value)
{
	*ARENA_PUSH(arena, changes->items, changes->count) =
		(struct qsub_change){letter, name, value, .removes = !text_or(value, NULL)};
}

void qsub_propose(const struct qsub_script *script, struct finding *finding,
		  const struct qsub_setting *setting, const char *value)
{
	struct qsub_change change = {setting->letter, setting->name, value, !value, setting};

	finding->edits = qsub_edit(script, change);
	report_advise(script->report, finding, "%s '%s'.", value ? "Write" : "Remove",
		      qsub_format_setting(setting->letter, setting->name,
					  value ? value : setting->value, script->arena));
}
