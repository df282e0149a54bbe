/* A request as a new script, as edits to an old one, or as a command. */
#include "adapter/slurm/sbatch/request.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum { COMMENT_COLUMN = 34 };

/* One member as an option; the option is NULL if the member is not set. */
struct option_value {
	const struct sbatch_option *option;
	const char *value;
};

static struct option_value text_setting(enum option_id id, const char *value)
{
	return (struct option_value){value ? OPTION(id) : NULL, value};
}

static struct option_value gpu_setting(struct gpu_request gpus, const struct sbatch_option *old,
				       struct arena *arena)
{
	static const enum option_id ids[] = {OPT_GRES, OPT_GPUS, OPT_GPUS_PER_TASK,
					     OPT_GPUS_PER_SOCKET};
	bool keeps_old = gpus.per == GPUS_PER_NODE && old == OPTION(OPT_GPUS_PER_NODE);
	enum option_id id = keeps_old ? OPT_GPUS_PER_NODE : ids[gpus.per];
	const char *type = text_or(gpus.type, "");

	if (!gpus.count) {
		return (struct option_value){0};
	}
	return text_setting(id, arena_printf(arena, "%s%s%s%" PRId64,
					     id == OPT_GRES ? RESOURCE_GPU ":" : "", type,
					     *type ? ":" : "", gpus.count));
}

/* A field that one option sets, in a way that the option's type tells. */
static struct option_value plain_setting(const struct request *request, enum field field,
					 struct arena *arena)
{
	const struct sbatch_option *option = sbatch_option_by_field(field);
	const char *text = option ? text_or(request_text(request, field), NULL) : NULL;
	int64_t amount = option && !text ? request_amount(request, field) : 0;

	if (!amount) {
		return (struct option_value){text ? option : NULL, text};
	}
	if (option->type == VALUE_TIME) {
		text = sbatch_format_time(amount, arena);
	} else if (option->type == VALUE_MEMORY) {
		text = sbatch_format_bytes(amount, arena);
	} else if (field_spec(field)->type != TYPE_FLAG) {
		text = arena_printf(arena, "%" PRId64, amount);
	}
	return (struct option_value){option, text};
}

static struct option_value setting_of(const struct request *request, enum field field,
				      struct arena *arena)
{
	static const enum option_id memories[] = {OPT_MEM, OPT_MEM, OPT_MEM_PER_CPU,
						  OPT_MEM_PER_GPU};
	struct memory memory = request->memory;

	if (field == FIELD_NODES && request->max_nodes > request->nodes) {
		return text_setting(OPT_NODES,
				    arena_printf(arena, "%" PRId64 "-%" PRId64,
						 max64(request->nodes, 1), request->max_nodes));
	}
	if (field == FIELD_MEMORY) {
		return text_setting(memories[memory.per],
				    memory.per ? sbatch_format_bytes(memory.bytes, arena) : NULL);
	}
	return field == FIELD_GPUS ? gpu_setting(request->gpus, NULL, arena)
				   : plain_setting(request, field, arena);
}

/* What OLD lists besides GPUs stays beside the new ones. */
static const char *with_other_gres(const char *old, const char *gpus, struct arena *arena)
{
	struct words items = words_split(arena, old, ","), kept = words_split(arena, gpus, ",");
	struct sbatch_gres gres;

	for (size_t i = 0; i < items.count; i++) {
		if (sbatch_gres(items.items[i], NULL, &gres, arena) &&
		    !text_equal(gres.name, RESOURCE_GPU) && !text_equal_nocase(gres.name, "none")) {
			words_add(&kept, arena, items.items[i]);
		}
	}
	return text_or(words_join(arena, kept, ","), NULL);
}

/* The members come first, by field, and then the native options. */
static struct option_value setting_at(const struct request *request, size_t index,
				      struct arena *arena)
{
	/* Of two --gres, sbatch takes only the last. */
	bool shares_gres = request->gpus.count && request->gpus.per == GPUS_PER_NODE;

	if (index == FIELD_GPUS && shares_gres) {
		struct option_value gpus = setting_of(request, FIELD_GPUS, arena);

		gpus.value =
			with_other_gres(native_get(request->native, "--gres"), gpus.value, arena);
		return gpus;
	}
	if (index < FIELD_COUNT) {
		return setting_of(request, (enum field)index, arena);
	}
	const struct native_pair *pair = &request->native.items[index - FIELD_COUNT];
	const char *name = text_after(pair->key, "--");

	if (!name || words_contain(request->dropped, pair->key) ||
	    (shares_gres && text_equal(name, "gres"))) {
		return (struct option_value){0};
	}
	return (struct option_value){sbatch_option_exactly(name), pair->value};
}

static bool is_safe(struct option_value setting, const struct request *request, enum field *fault,
		    struct error *err)
{
	const char *type = text_or(request->gpus.type, "");

	if (!setting.option) {
		return true;
	}
	*fault = setting.option->field;
	if (text_has_control(setting.value, "\t")) {
		return error_set(err, "--%s cannot contain a line break or control character",
				 setting.option->name);
	}
	if (*fault == FIELD_GPUS && strpbrk(type, ",:")) {
		return error_set(err, "a GPU type cannot contain a comma or colon");
	}
	*fault = FIELD_NONE;
	return true;
}

static bool is_safe_body(const char *body, struct arena *arena, enum field *fault,
			 struct error *err)
{
	struct script script =
		script_of_text(arena_printf(arena, "#!\n%s\n", text_or(body, "")), arena);

	if (script.count || script.report->result.finding_count ||
	    script.body_start > strlen("#!\n")) {
		*fault = FIELD_BODY;
		return error_set(err, "sbatch would read a line of the commands as a directive");
	}
	return true;
}

static const char *directive_line(struct option_value setting, bool commented, struct arena *arena)
{
	const char *comment = commented ? setting.option->comment : NULL;
	const char *line = arena_printf(arena, SBATCH_MARK " %s",
					sbatch_spell(setting.option, setting.value, arena));

	return comment ? arena_printf(arena, "%-*s  # %s", COMMENT_COLUMN - 2, line, comment)
		       : line;
}

static const char *write_new(const struct request *request, struct arena *arena, enum field *fault,
			     struct error *err)
{
	const char *body = commands_trimmed(request->body, arena);
	bool safe = !body || is_safe_body(body, arena, fault, err);
	struct buf out = {0};

	buf_add(&out, "#!/bin/bash\n");
	for (const struct request *part = request; part && safe; part = part->next) {
		buf_add(&out, part == request ? "" : SBATCH_MARK " hetjob\n");
		for (size_t i = 0; i < FIELD_COUNT + part->native.count && safe; i++) {
			struct option_value setting = setting_at(part, i, arena);

			safe = is_safe(setting, part, fault, err);
			if (setting.option) {
				buf_printf(&out, "%s\n",
					   directive_line(setting, i < FIELD_COUNT, arena));
			}
		}
	}
	if (body) {
		buf_printf(&out, "\n%s\n", body);
	}
	const char *text = buf_finish(&out, arena);

	return safe ? text : NULL;
}

/* A script that is edited, and read again after each change. */
struct script_editor {
	struct check_input input;
	struct report report;
	struct script script;
	struct part *parts;
};

static void reread(struct script_editor *editor)
{
	editor->report = report_new(editor->report.arena);
	editor->script = script_read(&editor->input, &editor->report);
	editor->parts = script_parts(&editor->script);
}

static void apply(struct script_editor *editor, struct edits edits)
{
	editor->input.text =
		edits_apply(edits, editor->input.text, &editor->input.length, editor->report.arena);
	reread(editor);
}

static void apply_one(struct script_editor *editor, struct edit edit)
{
	apply(editor, (struct edits){&edit, 1});
}

/* Each pass takes out at least one, so the count of directives bounds the passes. */
static void remove_all(struct script_editor *editor, size_t part,
		       const struct sbatch_option *option)
{
	for (size_t left = editor->script.count; left > 0; left--) {
		const struct directive *directive = script_find(&editor->script, part, option);

		if (!directive) {
			return;
		}
		apply(editor, script_change(&editor->script, directive, NULL, NULL));
	}
}

static bool uses_comments(const struct script *script)
{
	const struct directive *first = script->count ? script->directives : NULL;

	return first && first->line.end - first->line.start > COMMENT_COLUMN &&
	       script->text[first->line.start + COMMENT_COLUMN] == '#';
}

static void set_option(struct script_editor *editor, size_t part, const struct directive *old,
		       struct option_value setting)
{
	struct script *script = &editor->script;
	const struct sbatch_option *was = old ? old->option : NULL;

	if (setting.option && old && old->part == part) {
		apply(editor, script_change(script, old, setting.option, setting.value));
	} else if (setting.option) {
		apply_one(editor, script_insertion(script, part,
						   directive_line(setting, uses_comments(script),
								  script->arena)));
	}
	if (old && old->within && !setting.option) {
		apply(editor, script_change(script, old, NULL, NULL));
	} else if (was && was != setting.option) {
		remove_all(editor, part, was);
	}
}

static void edit_field(struct script_editor *editor, size_t index, const struct request *request,
		       enum field field, struct option_value setting)
{
	struct arena *arena = editor->report.arena;
	const struct directive *old = editor->parts[index].holds[field];

	if (field == FIELD_GPUS) {
		const char *gres = part_text(&editor->parts[index], OPT_GRES);

		setting = gpu_setting(request->gpus, old ? old->option : NULL, arena);
		if (setting.option == OPTION(OPT_GRES)) {
			setting.value = with_other_gres(gres, setting.value, arena);
		} else if (old && old->option == OPTION(OPT_GRES) &&
			   with_other_gres(gres, NULL, arena)) {
			set_option(editor, index, old,
				   text_setting(OPT_GRES, with_other_gres(gres, NULL, arena)));
			old = NULL;
		}
	}
	if (field == FIELD_REQUEUE && setting.option) {
		remove_all(editor, index, OPTION(OPT_NO_REQUEUE));
		old = NULL;
	}
	/* An option that is there but set nothing, as when its value is bad, is replaced. */
	if (!old && setting.option) {
		old = script_find(&editor->script, index, setting.option);
	}
	set_option(editor, index, old, setting);
	/* If it stayed, --cpus-per-gpu would keep the job on GPU nodes. */
	if (field == FIELD_GPUS && !request->gpus.count) {
		remove_all(editor, index, OPTION(OPT_CPUS_PER_GPU));
	}
}

static bool edit_part(struct script_editor *editor, size_t index, const struct request *request,
		      enum field *fault, struct error *err)
{
	struct arena *arena = editor->report.arena;

	for (size_t i = 0; i < request->dropped.count; i++) {
		const char *name = text_after(request->dropped.items[i], "--");

		remove_all(editor, index, sbatch_option_exactly(text_or(name, "")));
	}
	for (enum field field = 0; field < FIELD_COUNT && index < editor->script.part_count;
	     field++) {
		struct option_value now = setting_of(&editor->parts[index].request, field, arena);
		struct option_value wanted = setting_of(request, field, arena);

		if (now.option == wanted.option && text_equal(now.value, wanted.value)) {
			continue;
		}
		if (!is_safe(wanted, request, fault, err)) {
			return false;
		}
		edit_field(editor, index, request, field, wanted);
	}
	for (size_t i = 0; i < request->added.count; i++) {
		const char *key = request->added.items[i];
		struct option_value wanted = {sbatch_option_exactly(key + strlen("--")),
					      native_get(request->native, key)};

		if (wanted.option == OPTION(OPT_GRES) && editor->parts[index].holds[FIELD_GPUS] &&
		    editor->parts[index].holds[FIELD_GPUS]->option == wanted.option) {
			wanted = setting_at(request, FIELD_GPUS, arena);
		}
		if (!is_safe(wanted, request, fault, err)) {
			return false;
		}
		remove_all(editor, index, wanted.option);
		set_option(editor, index, NULL, wanted);
	}
	return true;
}

static const char *write_over(const struct check_input *original, const struct request *request,
			      struct arena *arena, enum field *fault, struct error *err)
{
	struct script_editor editor = {.input = *original, .report.arena = arena};
	const char *body = commands_trimmed(request->body, arena);
	size_t index = 0;

	reread(&editor);
	if (!text_equal(body, editor.parts->request.body)) {
		size_t start = editor.script.body_start;
		bool open = start > 0 && original->text[start - 1] != '\n';

		if (!is_safe_body(body, arena, fault, err)) {
			return NULL;
		}
		apply_one(&editor, (struct edit){start, original->length - start,
						 body ? arena_printf(arena, "%s\n%s\n",
								     open ? "\n" : "", body)
						      : NULL});
	}
	for (; request && index < editor.script.part_count; request = request->next) {
		if (!edit_part(&editor, index++, request, fault, err)) {
			return NULL;
		}
	}
	return editor.input.text;
}

const char *slurm_write(const struct check_input *original, const struct request *request,
			struct arena *arena, enum field *fault, struct error *err)
{
	*fault = FIELD_NONE;
	return original->text ? write_over(original, request, arena, fault, err)
			      : write_new(request, arena, fault, err);
}

/* Of the options that are not fields, only those added or that can keep a job from running. */
static void add_options(struct words *argv, const struct request *request, struct arena *arena)
{
	for (size_t i = 0; i < FIELD_COUNT + request->native.count; i++) {
		struct option_value setting = setting_at(request, i, arena);

		if (setting.option &&
		    (i < FIELD_COUNT
			     ? !(field_spec((enum field)i)->flags & FIELD_BATCH_ONLY)
			     : setting.option->flags & OPTION_NARROWS ||
				       words_contain(request->added,
						     request->native.items[i - FIELD_COUNT].key))) {
			words_printf(argv, arena, "--%s%s%s", setting.option->name,
				     setting.value ? "=" : "", text_or(setting.value, ""));
		}
	}
}

/* srun alone would start the shell once for each task. */
struct words slurm_interactive(const struct request *request, const char *shell,
			       struct arena *arena)
{
	bool several = request->nodes > 1 || request->max_nodes > 1 || request->tasks > 1 ||
		       request->tasks_per_node > 1 || request->whole_nodes;
	const char *body = commands_trimmed(request->body, arena);
	struct words argv = words_split(arena, several ? "salloc" : "srun", " ");
	struct words tail = words_split(
		arena, several ? "srun --interactive --preserve-env --pty" : "--pty", " ");

	add_options(&argv, request, arena);
	words_add_all(&argv, arena, tail);
	words_add(&argv, arena, shell);
	if (body) {
		words_add_all(&argv, arena, WORDS("-c", body));
	}
	return argv;
}
