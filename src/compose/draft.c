#include "compose/draft.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

static void for_each_text(struct draft *draft, void (*visit)(struct buf *text))
{
	visit(&draft->title);
	visit(&draft->about);
	visit(&draft->setup);
	visit(&draft->guessed_memory);
	visit(&draft->script);
	visit(&draft->path);
	visit(&draft->directory);
	visit(&draft->reruns);
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		visit(&draft->values[field]);
	}
}

static void make_own_copy(struct buf *text)
{
	const char *shared = buf_text(text);

	*text = (struct buf){0};
	buf_add(text, shared);
}

void draft_fini(struct draft *draft)
{
	for_each_text(draft, buf_fini);
	*draft = (struct draft){0};
}

void draft_copy(struct draft *to, const struct draft *from)
{
	draft_fini(to);
	*to = *from;
	for_each_text(to, make_own_copy);
}

void draft_set(struct draft *draft, enum field field, const char *text)
{
	buf_set(&draft->values[field], text_or(text, ""));
	draft->shown[field] |= draft->values[field].length > 0;
	if (field == FIELD_MEMORY) {
		buf_clear(&draft->guessed_memory);
	}
}

bool draft_owns_memory(const struct draft *draft)
{
	return draft->guessed_memory.length &&
	       text_equal(draft->guessed_memory.data, draft_get(draft, FIELD_MEMORY));
}

const char *draft_get(const struct draft *draft, enum field field)
{
	return buf_text(&draft->values[field]);
}

const char *draft_trimmed(const struct draft *draft, enum field field, struct arena *arena)
{
	return text_trim(arena_strdup(arena, draft_get(draft, field)));
}

struct field_spec draft_spec(const struct draft *draft, enum field field)
{
	struct field_spec spec = *field_spec(field);
	struct field_words words = rules_field_words(draft->rules, field);

	if (field == FIELD_GPUS && !strchr(draft_get(draft, field), '/') &&
	    (draft->shown[FIELD_NODES] || draft->shown[FIELD_TASKS])) {
		spec.label = "GPU total";
	}
	if (words.is_expression) {
		spec.type = TYPE_TEXT;
	}
	spec.label = text_or(words.label, spec.label);
	spec.help = text_or(words.help, spec.help);
	return spec;
}

bool draft_has_field(const struct draft *draft, enum field field)
{
	return field_spec(field)->flags & FIELD_IN_COMMANDS ||
	       rules_have_field(draft->rules, field);
}

bool draft_is_directive(const struct draft *draft, enum field field)
{
	return !(field_spec(field)->flags & FIELD_IN_COMMANDS) ||
	       rules_have_field(draft->rules, field);
}

bool draft_shows(const struct draft *draft, enum field field)
{
	unsigned flags = field_spec(field)->flags;

	if (!draft_has_field(draft, field)) {
		return false;
	}
	if (draft->script.length) { /* it has its commands already */
		return draft_is_directive(draft, field) || field == FIELD_OPTIONS ||
		       (field == FIELD_PARTS && draft->shown[field]);
	}
	if (draft->interactive && flags & FIELD_BATCH_ONLY) {
		return false;
	}
	if (field >= FIELD_GPU_CAPABILITY && field <= FIELD_GPU_CUDA) {
		return draft->shown[FIELD_GPUS];
	}
	return !(flags & FIELD_ON_DEMAND) || draft->shown[field];
}

/* Work on GPUs and MPI programs can hardly start without their software, so that comes early. */
size_t draft_form_fields(const struct draft *draft, enum field fields[FIELD_COUNT])
{
	bool software_first = draft->shown[FIELD_GPUS] || draft->program != PROGRAM_ANY;
	size_t count = 0;

	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		bool is_software = spec->field == FIELD_MODULES || spec->field == FIELD_CONDA;

		if (spec->field == FIELD_NODES && software_first &&
		    draft_shows(draft, FIELD_MODULES)) {
			fields[count++] = FIELD_MODULES;
			fields[count++] = FIELD_CONDA;
		}
		if (draft_shows(draft, spec->field) && !(is_software && software_first)) {
			fields[count++] = spec->field;
		}
	}
	return count;
}

const char *draft_file_name(const struct draft *draft, struct arena *arena)
{
	if (draft->path.length) {
		return draft->path.data;
	}
	char *name = arena_printf(arena, "%.100s%s", text_or(draft_get(draft, FIELD_NAME), "job"),
				  text_or(draft->rules ? draft->rules->extension : NULL, ".sh"));

	for (char *c = name; *c; c++) {
		if ((unsigned char)*c < 0x80 && !isalnum((unsigned char)*c) &&
		    (c == name || !strchr("._-+", *c))) {
			*c = '_';
		}
	}
	return name;
}

bool draft_lacks_command(const struct draft *draft)
{
	const char *command = draft_get(draft, FIELD_COMMAND);

	return !draft->interactive && !draft->script.length && !command[strspn(command, " \t\n")];
}
