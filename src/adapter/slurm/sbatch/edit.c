/* Edits that change one directive and leave all else as it was. */
#include "adapter/slurm/sbatch/request.h"
#include "base/text.h"

#include <string.h>

struct edit script_insertion(const struct script *script, size_t part, const char *line)
{
	return edit_add_lines(script->text, script->part_ends[part],
			      arena_printf(script->arena, "%s\n", line), script->arena);
}

static bool alone_on_line(const struct script *script, const struct directive *directive)
{
	const char *before = script->text + directive->line.start + strlen(SBATCH_MARK);
	const char *after = script->text + directive->end;

	after += strspn(after, " \t\r");
	return before + strspn(before, " \t") >= script->text + directive->start &&
	       directive->end <= directive->line.end &&
	       (!*after || *after == '\n' || *after == '#');
}

static struct edit removal(const struct script *script, const struct directive *directive)
{
	size_t start = directive->start;

	if (alone_on_line(script, directive)) {
		return edit_remove_line(script->text, directive->line);
	}
	while (strchr(" \t", script->text[start - 1]) && script->text[start - 1]) {
		start--;
	}
	return (struct edit){start, directive->end - start, NULL};
}

/* A comment that stood in a column of its own stays there. */
static struct edit replacement(const struct script *script, size_t start, size_t end,
			       const char *text)
{
	size_t blanks = strspn(script->text + end, " "), width = end - start + blanks;

	if (blanks < 2 || script->text[end + blanks] != '#') {
		return (struct edit){start, end - start, text};
	}
	int padding = strlen(text) + 2 > width ? 2 : (int)(width - strlen(text));

	return (struct edit){start, width, arena_printf(script->arena, "%s%*s", text, padding, "")};
}

/* A #PBS or #BSUB line overrides every #SBATCH line, so it is rewritten as #SBATCH lines. */
static void change_foreign(const struct script *script, const struct directive *changed,
			   const struct sbatch_option *option, const char *value,
			   struct edits *edits)
{
	struct buf lines = {0};
	struct edit edit = edit_remove_line(script->text, changed->line);

	for (size_t i = 0; i < script->count; i++) {
		const struct directive *directive = &script->directives[i];

		if (directive->line.number == changed->line.number &&
		    (directive != changed || option)) {
			buf_separate(&lines, "\n");
			buf_printf(&lines, SBATCH_MARK " %s",
				   directive == changed
					   ? sbatch_spell(option, value, script->arena)
					   : sbatch_spell(directive->option, directive->value,
							  script->arena));
		}
	}
	const char *text = buf_finish(&lines, script->arena);

	if (*text && changed->line.start < script->body_start) {
		edit.inserted = arena_printf(script->arena, "%s\n", text);
	} else if (*text) {
		edits_add(edits, script->arena, script_insertion(script, 0, text));
	}
	edits_add(edits, script->arena, edit);
}

static void add_directive(const struct script *script, size_t part,
			  const struct sbatch_option *option, const char *value,
			  struct edits *edits)
{
	const char *line = arena_printf(script->arena, SBATCH_MARK " %s",
					sbatch_spell(option, value, script->arena));

	edits_add(edits, script->arena, script_insertion(script, part, line));
}

static struct edits change_whole(const struct script *script, const struct directive *directive,
				 const struct sbatch_option *option, const char *value)
{
	struct arena *arena = script->arena;
	struct edits edits = {0};

	if (directive->origin == FROM_VARIABLE) {
		return edits;
	}
	if (directive->origin == FROM_DEFAULTS_FILE) {
		if (option) { /* a directive in the script overrides it */
			add_directive(script, 0, option, value, &edits);
		}
	} else if (directive->origin == FROM_FOREIGN_LINE) {
		change_foreign(script, directive, option, value, &edits);
	} else if (!option) {
		edits_add(&edits, arena, removal(script, directive));
	} else if (option == directive->option && value && directive->value_start) {
		edits_add(&edits, arena,
			  replacement(script, directive->value_start, directive->end,
				      sbatch_quote(value, arena)));
	} else {
		edits_add(&edits, arena,
			  replacement(script, directive->start, directive->end,
				      sbatch_spell(option, value, arena)));
	}
	return edits;
}

struct edits script_change(const struct script *script, const struct directive *directive,
			   const struct sbatch_option *option, const char *value)
{
	const struct directive *list = directive->within;

	if (!list) {
		return change_whole(script, directive, option, value);
	}
	bool stays = option == directive->option;
	const char *items = tres_per_task_with(list->value, directive->option, stays ? value : NULL,
					       script->arena);

	if (!items) {
		return change_whole(script, list, option, value);
	}
	struct edits edits = change_whole(script, list, list->option, items);

	if (option && !stays) {
		add_directive(script, directive->part, option, value, &edits);
	}
	return edits;
}

struct edits script_set(const struct script *script, size_t part, const struct directive *old,
			const struct sbatch_option *option, const char *value)
{
	struct edits edits = {0};

	if (old) {
		return script_change(script, old, option, value);
	}
	if (option) {
		add_directive(script, part, option, value, &edits);
	}
	return edits;
}

void script_propose(const struct script *script, struct finding *finding,
		    const struct directive *directive, const char *value)
{
	const struct sbatch_option *option = directive->option;

	finding->edits = script_change(script, directive, value ? option : NULL, value);
	finding->edits_lose = !value;
	if (directive->origin == FROM_VARIABLE) {
		report_advise(script->report, finding, "Unset %s.", directive->variable);
	} else if (directive->origin == FROM_DEFAULTS_FILE && !value) {
		report_advise(script->report, finding, "Remove %s from " DEFAULTS_FILE ".",
			      option->name);
	} else if (directive->within) {
		const char *items = tres_per_task_with(
			NULL, option, text_or(value, directive->value), script->arena);

		report_advise(script->report, finding,
			      value ? "Write %s in --tres-per-task."
				    : "Remove %s from --tres-per-task.",
			      items);
	} else if (value) {
		report_advise(script->report, finding, "Write %s.",
			      sbatch_spell(option, value, script->arena));
	} else {
		report_advise(script->report, finding, "Remove %s.",
			      sbatch_spell(option, directive->value, script->arena));
	}
}

void script_blame(const struct script *script, const struct directive *directive,
		  struct finding *finding)
{
	finding->line = directive->line.number;
	script_propose(script, finding, directive, NULL);
}
