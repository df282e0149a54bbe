#include "compose/draft_yaml.h"

#include "base/document.h"
#include "base/text.h"
#include "convert/convert.h"

#include <string.h>
#include <sys/stat.h>

/* Format 2 differs from 1 only in that a bare count of GPUs is the total. */
enum { DRAFT_FORMAT = 2 };

static const char *const program_kinds[PROGRAM_KIND_COUNT] = {
	[PROGRAM_MPI] = "mpi", [PROGRAM_PYTORCH] = "pytorch"};

static enum program_kind read_program(struct document *doc)
{
	const char *name = document_text(doc, doc->root, "program");

	for (enum program_kind kind = 0; kind < PROGRAM_KIND_COUNT; kind++) {
		if (text_equal(name, program_kinds[kind])) {
			return kind;
		}
	}
	document_fail(doc, document_find(doc->root, "program"), "'program' is mpi or pytorch");
	return PROGRAM_ANY;
}

/* In format 1, GPUs are counted for each node, or else as the script that is edited counts them. */
static enum gpus_per format_1_gpus_per(const struct draft *draft, struct arena *arena)
{
	const char *script = buf_text(&draft->script);
	struct checker reader = {.adapter = convert_recognise(script),
				 .facts.user = &(struct user){.name = ""},
				 .arena = arena};

	return reader.adapter ? advice_read(&reader, script, strlen(script)).gpus.per
			      : GPUS_PER_NODE;
}

static void read_gpus(struct document *doc, const struct entry *fields, struct draft *draft)
{
	const char *count = draft_trimmed(draft, FIELD_GPUS, doc->arena);
	const char *each = document_text(doc, fields, "gpus-per-node");
	enum gpus_per per = GPUS_PER_JOB;

	if (each && *count) {
		document_fail(doc, document_find(fields, "gpus-per-node"),
			      "give 'gpus' or 'gpus-per-node', not both");
	} else if (each) {
		count = each;
		per = GPUS_PER_NODE;
		draft->shown[FIELD_GPUS] = true;
	} else if (document_number(doc, doc->root, "format") == 1) {
		per = format_1_gpus_per(draft, doc->arena);
	}
	if (amount_parse(count) > 0) {
		count = arena_printf(doc->arena, "%s%s", count, gpus_units[per]);
	}
	draft_set(draft, FIELD_GPUS, count);
}

static bool read_draft(struct document *doc, struct draft *draft)
{
	const struct entry *root = doc->root,
			   *fields = document_get(doc, root, "fields", ENTRY_MAP);
	struct words keys = {0};

	document_allow(doc, root,
		       "format title about order interactive parallel setup fields script path "
		       "directory program");
	buf_add(&draft->title, text_or(document_text(doc, root, "title"), ""));
	buf_add(&draft->about, text_or(document_text(doc, root, "about"), ""));
	buf_add(&draft->setup, text_or(document_text(doc, root, "setup"), ""));
	buf_add(&draft->script, text_or(document_text(doc, root, "script"), ""));
	buf_add(&draft->path, text_or(document_text(doc, root, "path"), ""));
	buf_add(&draft->directory, text_or(document_text(doc, root, "directory"), ""));
	draft->order = document_number(doc, root, "order");
	draft->interactive = document_flag(doc, root, "interactive", false);
	draft->parallel = document_flag(doc, root, "parallel", false);
	draft->program = read_program(doc);
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		const char *text = document_text(doc, fields, spec->key);

		words_add(&keys, doc->arena, spec->key);
		draft_set(draft, spec->field, text);
		draft->shown[spec->field] = text != NULL;
	}
	read_gpus(doc, fields, draft);
	words_add(&keys, doc->arena, "gpus-per-node");
	document_allow(doc, fields, words_join(doc->arena, keys, " "));
	if (doc->failed) {
		draft_fini(draft);
	}
	return !doc->failed;
}

static void add_text(struct buf *out, struct arena *arena, const char *key, const struct buf *text)
{
	if (text->length) {
		buf_printf(out, "%s: %s\n", key, document_quote(arena, text->data));
	}
}

const char *draft_to_yaml(const struct draft *draft, struct arena *arena)
{
	struct buf out = {0};
	const char *heading = "fields:\n";

	/* The lowest that holds it: clusters that share a home may have different releases. */
	buf_printf(&out, "format: %d\n", *draft_get(draft, FIELD_GPUS) ? DRAFT_FORMAT : 1);
	add_text(&out, arena, "title", &draft->title);
	add_text(&out, arena, "about", &draft->about);
	buf_add(&out, draft->interactive ? "interactive: true\n" : "");
	buf_add(&out, draft->parallel ? "parallel: true\n" : "");
	if (draft->program != PROGRAM_ANY) {
		buf_printf(&out, "program: %s\n", program_kinds[draft->program]);
	}
	add_text(&out, arena, "setup", &draft->setup);
	add_text(&out, arena, "path", &draft->path);
	add_text(&out, arena, "directory", &draft->directory);
	add_text(&out, arena, "script", &draft->script);
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		/* An earlier release refuses a key that it lacks, so write none without need. */
		bool is_needed = *draft_get(draft, spec->field) || spec->flags & FIELD_ON_DEMAND;

		if (is_needed && draft_shows(draft, spec->field)) {
			buf_printf(&out, "%s  %s: %s\n", heading, spec->key,
				   document_quote(arena, draft_get(draft, spec->field)));
			heading = "";
		}
	}
	return buf_finish(&out, arena);
}

bool draft_from_yaml(struct draft *draft, const char *name, const char *text, size_t length,
		     struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct document doc;

	return document_parse(&doc, &arena, name, text, length, DRAFT_FORMAT, err) &&
	       read_draft(&doc, draft);
}

bool draft_file_write(const struct draft *draft, const char *path, enum file_mode mode,
		      struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};
	const char *text = draft_to_yaml(draft, &arena);

	return file_make_parent(path, err) && file_write(path, text, strlen(text), mode, err);
}

/* The path follows it, with its NUL, and then the text. */
struct header {
	size_t path_size, text_length;
	int64_t modified_s;
	struct error err;
};

void draft_file_pack(struct buf *packed, const char *path)
{
	struct header header = {.path_size = strlen(path) + 1};
	SCOPED(draft_fini) struct draft draft = {0};
	SCOPED(buf_fini) struct buf text = {0};
	struct stat status;
	bool is_read = file_read(path, DOCUMENT_MAX_BYTES, &text, &header.err);
	bool is_draft =
		is_read && draft_from_yaml(&draft, path, buf_text(&text), text.length, &header.err);

	header.text_length = is_draft ? text.length : 0;
	header.modified_s = stat(path, &status) == 0 ? status.st_mtime : 0;
	/* Another dashboard may have removed it since it was listed. */
	if (is_read || file_exists(path)) {
		buf_append(packed, (const char *)&header, sizeof header);
		buf_append(packed, path, header.path_size);
		buf_append(packed, buf_text(&text), header.text_length);
	}
}

bool draft_file_unpack(const struct buf *packed, size_t *offset, struct draft_file *file)
{
	struct header header;

	if (packed->length - *offset < sizeof header) {
		return false;
	}
	memcpy(&header, packed->data + *offset, sizeof header);
	size_t size = sizeof header + header.path_size + header.text_length;

	if (packed->length - *offset < size) { /* the task was killed as it printed */
		return false;
	}
	*file = (struct draft_file){.path = packed->data + *offset + sizeof header,
				    .modified_s = header.modified_s,
				    .err = header.err};
	if (!file->err.text[0]) {
		draft_from_yaml(&file->draft, file->path, file->path + header.path_size,
				header.text_length, &file->err);
	}
	*offset += size;
	return true;
}
