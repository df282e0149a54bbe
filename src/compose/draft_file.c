#include "compose/draft_file.h"

#include "base/document.h"
#include "compose/draft_yaml.h"

#include <string.h>
#include <sys/stat.h>

/* The path follows it, with its NUL, and then the text. */
struct header {
	size_t path_size, text_length;
	int64_t modified_s;
	struct error err;
};

bool draft_file_write(const struct draft *draft, const char *path, enum file_mode mode,
		      struct error *err)
{
	struct arena arena = {0};
	const char *text = draft_to_yaml(draft, &arena);
	bool ok = file_make_parent(path, err) && file_write(path, text, strlen(text), mode, err);

	arena_fini(&arena);
	return ok;
}

void draft_file_pack(struct buf *packed, const char *path)
{
	struct header header = {.path_size = strlen(path) + 1};
	struct draft draft = {0};
	struct buf text = {0};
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
	draft_fini(&draft);
	buf_fini(&text);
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
