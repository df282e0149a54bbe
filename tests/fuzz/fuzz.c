#include "tests/fuzz/fuzz.h"

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "run/path_probe.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct arena fuzz_arena;

static struct member {
	const char *name;
	parser *parse;
	const void *subject;
} * members;
static size_t member_count;

void fuzz_add(const char *name, parser *parse, const void *subject)
{
	*ARENA_PUSH(&fuzz_arena, members, member_count) = (struct member){name, parse, subject};
}

void fuzz_fail(const char *condition, const char *file, int line)
{
	fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
	abort();
}

const char *fuzz_write(const struct input *input, const char *name)
{
	const char *path = arena_printf(input->arena, "%s/%s", getenv("HOME"), name);
	struct error err;

	require(file_make_parent(path, &err));
	FILE *file = fopen(path, "we"); /* file_write would wait for the disk */

	require(file && fwrite(input->text, 1, input->length, file) == input->length);
	require(fclose(file) == 0);
	return path;
}

void require_clean(const char *text)
{
	while (*text) {
		int32_t code = text_decode(&text);

		require(code >= ' ' && (code < 0x7f || code > 0x9f) && code != 0x202e);
	}
}

/* NOLINTBEGIN(readability-identifier-naming): libFuzzer's names */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	if (!getenv("BERTH_FUZZ_SCENES")) { /* nor would it have a home of its own to write in */
		fputs("start this through tests/fuzz/run\n", stderr);
		exit(2);
	}
	setlocale(LC_CTYPE, "C.UTF-8");
	text_set_unicode(true);
	fuzz_set_up();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
/* NOLINTEND(readability-identifier-naming) */
{
	const uint8_t *line_end = size ? memchr(data, '\n', size) : NULL;
	struct arena arena = {0};

	if (!line_end) {
		return 0;
	}
	const char *name = arena_strndup(&arena, (const char *)data, (size_t)(line_end - data));
	const struct member *member = &members[map_hash(name) % member_count];
	size_t length = size - (size_t)(line_end + 1 - data);
	char *text = memcpy(xcalloc(length + 1, 1), line_end + 1, length);

	for (size_t i = 0; i < member_count; i++) {
		if (text_equal(members[i].name, name)) {
			member = &members[i];
		}
	}
	member->parse(&(struct input){text, length, &arena, member->subject});
	path_probe_forget();
	free(text);
	arena_fini(&arena);
	return 0;
}
