#include "adapter/script_text.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

static const struct look_alike look_alikes[] = {
	{0x2010, "a Unicode hyphen", "-"},   {0x2011, "a non-breaking hyphen", "-"},
	{0x2012, "a figure dash", "-"},	     {0x2013, "an en dash", "-"},
	{0x2014, "an em dash", "-"},	     {0x2015, "a horizontal bar", "-"},
	{0x2212, "a minus sign", "-"},	     {0xff0d, "a full-width hyphen", "-"},
	{0x00a0, "a no-break space", " "},   {0x202f, "a narrow no-break space", " "},
	{0x2002, "an en space", " "},	     {0x2003, "an em space", " "},
	{0x2007, "a figure space", " "},     {0x2009, "a thin space", " "},
	{0x3000, "a full-width space", " "}, {0x200b, "a zero-width space", ""},
	{0x00ad, "a soft hyphen", ""},	     {0xfeff, "a byte order mark", ""},
	{0x2018, "a curly quote", "'"},	     {0x2019, "a curly quote", "'"},
	{0x201c, "a curly quote", "\""},     {0x201d, "a curly quote", "\""},
	{0xff1a, "a full-width colon", ":"}, {0xff1d, "a full-width equals sign", "="},
};

const struct look_alike *look_alike_find(int32_t code)
{
	for (size_t i = 0; code > 127 && i < COUNT_OF(look_alikes); i++) {
		if (look_alikes[i].code == code) {
			return &look_alikes[i];
		}
	}
	return NULL;
}

size_t line_number_at(const char *text, size_t offset)
{
	size_t number = 1;

	for (size_t i = 0; i < offset; i++) {
		number += text[i] == '\n';
	}
	return number;
}

struct edits crlf_edits(const char *text, size_t length, struct arena *arena)
{
	struct edits edits = {0};

	for (size_t i = 0; i + 1 < length; i++) {
		if (text[i] == '\r' && text[i + 1] == '\n') {
			edits_add(&edits, arena, (struct edit){i, 1, NULL});
		}
	}
	return edits;
}

struct edits lone_cr_edits(const char *text, struct arena *arena)
{
	struct edits edits = {0};

	for (size_t i = 0; text[i] && text[i] != '\n'; i++) {
		if (text[i] == '\r' && text[i + 1] != '\n') {
			edits_add(&edits, arena, (struct edit){i, 1, "\n"});
		}
	}
	return edits;
}

const char *here_document_end(const char *line, size_t length, struct arena *arena)
{
	const char *word = memmem(line, length, "<<", 2);

	if (!word || word[2] == '<' || line[strspn(line, " \t")] == '#' ||
	    memmem(line, (size_t)(word - line), "((", 2)) { /* in arithmetic, it is a shift */
		return NULL;
	}
	word += 2 + strspn(word + 2, "- \t'\"\\");

	const char *end = word;

	while (isalpha((unsigned char)*end) || *end == '_' ||
	       (end > word && isdigit((unsigned char)*end))) {
		end++;
	}
	return end > word ? arena_strndup(arena, word, (size_t)(end - word)) : NULL;
}

const char *commands_trimmed(const char *text, struct arena *arena)
{
	const char *start = text_or(text, "");
	size_t blanks = strspn(start, " \t\r\n");
	const char *newline = memrchr(start, '\n', blanks);

	if (!start[blanks]) {
		return NULL;
	}
	start = newline ? newline + 1 : start;

	size_t length = strlen(start);

	while (strchr("\r\n", start[length - 1])) {
		length--;
	}
	return arena_strndup(arena, start, length);
}

const char *input_variable(const struct check_input *input, const char *name)
{
	for (char *const *entry = input->environment; entry && *entry; entry++) {
		const char *rest = text_after(*entry, name);

		if (rest && *rest == '=') {
			return rest + 1;
		}
	}
	return NULL;
}
