#include "run/transcript.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

enum { TRANSCRIPT_FORMAT = 2, WINDOW_BYTES = 1 << 19 };

static const char *const ending_names[ENDING_COUNT] = {
	"exited ", "killed ", "timed-out ", "flooded ", "unstarted ", "unrecorded ", "cut-off ",
};

void transcript_add_output(struct transcript_writer *writer, const char *bytes, size_t length)
{
	if (writer->fd >= 0 && !writer->failure && !file_write_fd(writer->fd, bytes, length)) {
		writer->failure = errno;
	}
}

static PRINTF_LIKE(2, 3) void add_text(struct transcript_writer *writer, const char *format, ...)
{
	SCOPED(buf_fini) struct buf text = {0};
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	transcript_add_output(writer, text.data, text.length);
}

void transcript_begin(struct transcript_writer *writer, int64_t taken_ms)
{
	add_text(writer, "berth transcript %d\ntoken %s\ntaken %" PRId64 "\n", TRANSCRIPT_FORMAT,
		 writer->token, taken_ms);
}

void transcript_begin_stage(struct transcript_writer *writer, const char *name, struct words argv)
{
	SCOPED(buf_fini) struct buf line = {0};

	for (size_t i = 0; i < argv.count; i++) {
		buf_add_char(&line, ' ');
		text_clean(&line, argv.items[i]);
	}
	add_text(writer, "\n--%s step %s\n$%s\n", writer->token, name, buf_text(&line));
}

void transcript_end_stage(struct transcript_writer *writer, const struct command_end *end)
{
	add_text(writer, "\n--%s %s%d\n%s\n--%s end\n", writer->token, ending_names[end->how],
		 end->status, end->error_text, writer->token);
}

bool transcript_open(struct transcript *transcript, const char *bytes, size_t length,
		     struct error *err)
{
	char heading[TRANSCRIPT_HEADING_BYTES + 1] = "";

	memcpy(heading, bytes,
	       length < TRANSCRIPT_HEADING_BYTES ? length : TRANSCRIPT_HEADING_BYTES);
	const char *at = text_after(heading, "berth transcript ");
	int64_t format = at ? amount_scan(&at) : UNKNOWN;

	if (format > TRANSCRIPT_FORMAT) {
		return error_set(err, "transcript format %" PRId64 " needs a newer berth", format);
	}
	if (at && *at == '\r') {
		return error_set(err,
				 "its line ends were changed to CRLF; copy it as a binary file");
	}
	const char *token = known(format) ? text_after(at, "\ntoken ") : NULL;

	at = token && strcspn(token, "\n") == TOKEN_LENGTH
		     ? text_after(token + TOKEN_LENGTH, "\ntaken ")
		     : NULL;
	*transcript = (struct transcript){bytes,       length, "", at ? amount_scan(&at) : UNKNOWN,
					  format == 1, false};
	if (!token || !known(transcript->taken_ms)) {
		return error_set(err, "it is not a berth transcript");
	}
	memcpy(transcript->token, token, TOKEN_LENGTH);
	return true;
}

void transcript_release(const struct transcript *transcript, const char *at)
{
	size_t length = (size_t)(at - transcript->bytes) / WINDOW_BYTES * WINDOW_BYTES;

	if (transcript->is_mapped && length) {
		madvise((void *)transcript->bytes, length, MADV_DONTNEED);
	}
}

/* Moves *CURSOR past the next MARK and returns where that began; NULL if there is none. */
static const char *pass(const struct transcript *transcript, const char **cursor, const char *mark)
{
	const char *at = *cursor, *found = NULL;
	size_t window = WINDOW_BYTES + strlen(mark);

	for (; at; at += WINDOW_BYTES) {
		size_t left = (size_t)(transcript->bytes + transcript->length - at);

		found = text_find_mark(at, left < window ? left : window, mark);
		if (found || left <= window) {
			break;
		}
		transcript_release(transcript, at + WINDOW_BYTES);
	}
	*cursor = found ? found + strlen(mark) : NULL;
	return found;
}

struct transcript_stage transcript_find(const struct transcript *transcript, const char *name,
					struct arena *arena)
{
	struct transcript_stage recorded = {.end = {.how = ENDED_UNRECORDED, .error_text = ""}};
	const char *mark = arena_printf(arena, "\n--%s ", transcript->token);
	const char *cursor = transcript->bytes;

	pass(transcript, &cursor, arena_printf(arena, "%sstep %s\n", mark, name));
	pass(transcript, &cursor, "\n");
	const char *output = cursor, *output_end = pass(transcript, &cursor, mark);
	const char *ending = cursor, *ending_end = pass(transcript, &cursor, "\n");
	const char *error_text = cursor;
	const char *error_end = pass(transcript, &cursor, arena_printf(arena, "%send", mark));

	if (!output || !ending || !error_text || !error_end) {
		return recorded;
	}
	ending = arena_strndup(arena, ending, (size_t)(ending_end - ending));
	for (size_t i = 0; i < ENDING_COUNT; i++) {
		int64_t status = amount_parse(text_after(ending, ending_names[i]));

		if (known(status) && status <= INT32_MAX) {
			recorded.output = output;
			recorded.output_length = (size_t)(output_end - output);
			recorded.end.how = (enum end_reason)i;
			recorded.end.status = (int)status;
			recorded.end.error_text =
				arena_strndup(arena, error_text, (size_t)(error_end - error_text));
		}
	}
	return recorded;
}
