/* Other people's text, on its way to a terminal, a file or a shell. */
#include "base/document.h"
#include "base/text.h"
#include "jobs/log_text.h"
#include "run/json_stream.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void clean(const struct input *input)
{
	int columns = (int)(input->length % 40) + 2;
	struct buf text = {0}, line = {0};

	text_set_unicode(input->length % 7 != 0);
	text_clean(&text, input->text);
	require_clean(buf_text(&text));
	text_fit(&line, buf_text(&text), columns);
	require(text_width(buf_text(&line)) <= columns);
	for (const char *at = buf_text(&text); text_wrap(&at, columns, &line);) {
		require(text_width(buf_text(&line)) <= columns);
	}
	for (const char *at = buf_text(&text); text_wrap_list(&at, columns, &line);) {
		require(text_width(buf_text(&line)) <= columns);
	}
	buf_fini(&text);
	buf_fini(&line);
}

/* What is quoted for YAML reads back as it was. */
static void quote(const struct input *input)
{
	struct buf valid = {0}, out = {0};
	struct document doc;
	struct error err;

	text_make_valid(&valid, input->text);
	buf_printf(&out, "format: 1\nquoted: %s\nplain: %s\n",
		   document_quote(input->arena, buf_text(&valid)),
		   document_scalar(input->arena, buf_text(&valid)));
	require(document_parse(&doc, input->arena, "text", out.data, out.length, 1, &err));
	require(text_equal(text_or(document_text(&doc, doc.root, "quoted"), ""), buf_text(&valid)));
	require(text_equal(text_or(document_text(&doc, doc.root, "plain"), ""), buf_text(&valid)));
	buf_clear(&out);
	text_quote_csv(&out, input->text);
	require(!out.length || !strchr("=+-@", out.data[out.data[0] == '"']));
	text_quote_shell(&out, input->text);
	buf_fini(&valid);
	buf_fini(&out);
}

static const char *split_json(const struct input *input, size_t step)
{
	struct json_stream stream = {.list = "jobs"};
	struct buf element = {0};

	for (size_t at = 0; at < input->length; at += step) {
		const char *cursor = input->text + at;
		const char *end =
			at + step < input->length ? cursor + step : input->text + input->length;

		while (json_stream_next(&stream, &cursor, end, &element)) {
			buf_add(&element, "\n");
		}
	}
	buf_add(&element, buf_text(&stream.envelope));
	json_stream_fini(&stream);
	return buf_finish(&element, input->arena);
}

/* However it arrives, it is cut alike. */
static void stream_json(const struct input *input)
{
	require(text_equal(split_json(input, 1), split_json(input, input->length)));
}

static void split_log(const struct input *input)
{
	struct log_lines lines =
		log_split(input->text, input->length, (int64_t)(input->length % 2), input->arena);

	for (size_t i = 0; i < lines.count; i++) {
		require(!strpbrk(lines.items[i].text, "\033\r\n"));
		require(!i || lines.items[i].offset > lines.items[i - 1].offset);
	}
}

void fuzz_set_up(void)
{
	fuzz_add("clean", clean, NULL);
	fuzz_add("quote", quote, NULL);
	fuzz_add("log", split_log, NULL);
	fuzz_add("json", stream_json, NULL);
}
