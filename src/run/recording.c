#include "run/recording.h"

#include "base/document.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { RECORDING_FORMAT = 1, MAX_TRANSCRIPT_BYTES = 1 << 30 };

#define INDEX_NAME "recording.yaml"

static bool read_file(const struct recording *recording, const char *path, size_t max_bytes,
		      struct buf *out, struct error *err)
{
	if (!recording->embedded) {
		return file_read(path, max_bytes, out, err);
	}
	const struct embedded_file *file = embedded_find(path);

	if (!file) {
		return error_set(err, "this berth was built without %s", path);
	}
	buf_append(out, file->text, file->length);
	return true;
}

static void read_index(struct recording *recording, struct document *doc)
{
	const struct entry *root = doc->root;

	document_allow(doc, root, "format scheduler user uid groups taken storage");
	document_require(doc, root, "scheduler", ENTRY_TEXT);
	document_require(doc, root, "user", ENTRY_TEXT);
	document_require(doc, root, "taken", ENTRY_TEXT);
	recording->scheduler = document_text(doc, root, "scheduler");
	recording->user.name = document_text(doc, root, "user");
	recording->user.uid = document_number(doc, root, "uid");
	recording->user.groups = document_words(doc, root, "groups");
	recording->taken_s = document_number(doc, root, "taken");
	recording->places = document_words(doc, root, "storage");
	for (size_t i = 0; i < recording->places.count; i++) {
		if (strchr(recording->places.items[i], '/')) {
			document_fail(doc, document_get(doc, root, "storage", ENTRY_LIST),
				      "a name under 'storage' cannot hold '/'");
		}
	}
}

bool recording_has(const struct recording *recording, const char *name)
{
	SCOPED(buf_fini) struct buf path = {0};

	buf_printf(&path, "%s/%s", recording->directory, name);
	return recording->embedded ? embedded_find(path.data) != NULL : file_exists(path.data);
}

bool recording_document(const struct recording *recording, const char *name, int64_t format,
			struct document *doc, struct arena *arena, struct error *err)
{
	const char *path = arena_printf(arena, "%s/%s", recording->directory, name);
	SCOPED(buf_fini) struct buf text = {0};

	return read_file(recording, path, DOCUMENT_MAX_BYTES, &text, err) &&
	       document_parse(doc, arena, path, buf_text(&text), text.length, format, err);
}

bool recording_open(struct recording *recording, struct arena *arena, struct error *err)
{
	struct document doc;

	if (!recording_document(recording, INDEX_NAME, RECORDING_FORMAT, &doc, arena, err)) {
		return recording_has(recording, INDEX_NAME)
			       ? false
			       : error_set(err, "%s; 'berth record DIR' makes a recording",
					   err->text);
	}
	read_index(recording, &doc);
	return !doc.failed;
}

bool recording_transcript(const struct recording *recording, const char *name, struct buf *text,
			  struct transcript *transcript, struct error *err)
{
	SCOPED(buf_fini) struct buf path = {0};

	buf_printf(&path, "%s/%s.txt", recording->directory, name);
	return read_file(recording, path.data, MAX_TRANSCRIPT_BYTES, text, err) &&
	       (transcript_open(transcript, buf_text(text), text->length, err) ||
		error_set(err, "%s: %s", path.data, err->text));
}

struct fetch_result recording_replay(const struct recording *recording, const char *name,
				     const struct fetch_params *params)
{
	struct fetch_result result = {.outcome = OUTCOME_FAILED};
	struct transcript transcript;
	SCOPED(buf_fini) struct buf text = {0};

	if (recording_transcript(recording, name, &text, &transcript, &result.error)) {
		result = fetch_replay(params, &transcript);
	}
	return result;
}

bool recording_prepare(const char *directory, struct error *err)
{
	if (!file_make_directory(directory, err)) {
		return false;
	}
	DIR *listing = opendir(directory);
	bool empty = true;

	if (!listing) {
		return error_set(err, "cannot record into %s: %s", directory, strerror(errno));
	}
	for (const struct dirent *entry; empty && (entry = readdir(listing));) {
		empty = text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..");
	}
	closedir(listing);
	if (!empty) {
		return error_set(err, "%s is not empty; give a new directory", directory);
	}
	return chmod(directory, 0700) == 0 ||
	       error_set(err, "cannot make %s private: %s; give a new directory", directory,
			 strerror(errno));
}

/* A default ACL outweighs the umask. */
static bool make_files_private(const char *directory, struct error *err)
{
	DIR *listing = opendir(directory);
	bool ok = listing != NULL;

	for (const struct dirent *entry; ok && (entry = readdir(listing));) {
		ok = entry->d_name[0] == '.' ||
		     fchmodat(dirfd(listing), entry->d_name, 0600, 0) == 0;
	}
	if (!ok) {
		error_format(err, "cannot make the files in %s private: %s", directory,
			     strerror(errno));
	}
	if (listing) {
		closedir(listing);
	}
	return ok;
}

int recording_create(const char *directory, const char *name)
{
	SCOPED(buf_fini) struct buf path = {0};

	buf_printf(&path, "%s/%s.txt", directory, name);
	return open(path.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

bool recording_finish(const struct recording *recording, struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};
	SCOPED(buf_fini) struct buf text = {0};

	buf_printf(&text, "format: %d\nscheduler: %s\ntaken: %" PRId64 "\nuser: %s\n",
		   RECORDING_FORMAT, recording->scheduler, recording->taken_s,
		   document_quote(&arena, recording->user.name));
	if (known(recording->user.uid)) {
		buf_printf(&text, "uid: %" PRId64 "\n", recording->user.uid);
	}
	buf_printf(&text, "groups: %s\nstorage: %s\n",
		   document_list(&arena, recording->user.groups),
		   document_list(&arena, recording->places));

	return file_write(arena_printf(&arena, "%s/" INDEX_NAME, recording->directory), text.data,
			  text.length, FILE_CREATE, err) &&
	       make_files_private(recording->directory, err);
}
