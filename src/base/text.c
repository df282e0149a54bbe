#include "base/text.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>

enum { LONGEST_NAME = 64 };

static bool unicode_output = true;

bool text_equal(const char *a, const char *b)
{
	return a == b || (a && b && *a == *b && strcmp(a, b) == 0);
}

bool text_equal_nocase(const char *a, const char *b)
{
	return a == b || (a && b && strcasecmp(a, b) == 0);
}

const char *text_after(const char *text, const char *prefix)
{
	for (; text && *prefix; text++, prefix++) {
		if (*text != *prefix) {
			return NULL;
		}
	}
	return text;
}

const char *text_after_nocase(const char *text, const char *prefix)
{
	for (; text && *prefix; text++, prefix++) {
		if (tolower((unsigned char)*text) != tolower((unsigned char)*prefix)) {
			return NULL;
		}
	}
	return text;
}

/* On a job's short fields, strcasestr spends most of its time in preparing. */
bool text_contains_nocase(const char *text, const char *part)
{
	int first = tolower((unsigned char)*part);

	for (; text && *text; text++) {
		if (tolower((unsigned char)*text) == first && text_after_nocase(text, part)) {
			return true;
		}
	}
	return text && !first;
}

bool text_listed(const char *list, const char *word)
{
	size_t length = word ? strlen(word) : 0;

	for (const char *at = list; length && !strchr(word, ' ') && (at = strstr(at, word)); at++) {
		if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' ')) {
			return true;
		}
	}
	return false;
}

/* Newlines are rare, and memchr finds them ten times as fast as memmem finds anything. */
char *text_find_mark(const char *bytes, size_t length, const char *mark)
{
	size_t size = strlen(mark), before = strcspn(mark, "\n") % size;

	for (size_t at = 0; at + size <= length; at++) {
		const char *found =
			memchr(bytes + at + before, mark[before], length - size - at + 1);

		if (!found) {
			break;
		}
		at = (size_t)(found - bytes) - before;
		if (memcmp(bytes + at, mark, size) == 0) {
			return (char *)bytes + at;
		}
	}
	return NULL;
}

bool text_matches(const char *text, const char *pattern, int flags)
{
	regex_t regex;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB | flags) != 0) {
		return false;
	}
	bool found = regexec(&regex, text, 0, NULL, 0) == 0;

	regfree(&regex);
	return found;
}

void *text_find_member(const void *items, size_t count, size_t size, size_t offset,
		       const char *text, bool (*equal)(const char *, const char *))
{
	for (size_t i = 0; i < count; i++) {
		char *item = (char *)items + i * size;

		if (equal(*(const char **)(item + offset), text)) {
			return item;
		}
	}
	return NULL;
}

const char *text_variable(char *const *environment, const char *name)
{
	for (; environment && *environment; environment++) {
		const char *rest = text_after(*environment, name);

		if (rest && *rest == '=') {
			return rest + 1;
		}
	}
	return NULL;
}

const char *text_or(const char *text, const char *fallback)
{
	return text && *text ? text : fallback;
}

char *text_trim(char *text)
{
	text += strspn(text, " \t\r\n");
	for (size_t length = strlen(text); length && strchr(" \t\r\n", text[length - 1]);) {
		text[--length] = '\0';
	}
	return text;
}

bool text_is_safe_name(const char *name)
{
	size_t length = strspn(name, ASCII_ALNUM "._-");

	return isalnum((unsigned char)*name) && length <= LONGEST_NAME && !name[length];
}

int text_compare_natural(const char *a, const char *b)
{
	return strverscmp(text_or(a, ""), text_or(b, ""));
}

void text_set_unicode(bool unicode)
{
	unicode_output = unicode;
}

bool text_is_unicode(void)
{
	return unicode_output;
}

int32_t text_decode(const char **cursor)
{
	static const int32_t smallest[] = {0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)(*cursor)++;

	if (bytes[0] < 0x80) {
		return bytes[0];
	}
	if (bytes[0] < 0xc2 || bytes[0] > 0xf4) {
		return -1;
	}
	int more = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	int32_t code = bytes[0] & (0x3f >> more);

	for (int i = 1; i <= more; i++) {
		if ((bytes[i] & 0xc0) != 0x80) {
			return -1;
		}
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < smallest[more] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
		return -1;
	}
	*cursor += more;
	return code;
}

/* C1 controls, and the invisible characters that reorder, break or hide in a line. */
static bool is_hidden(int32_t code)
{
	return (code >= 0x80 && code < 0xa0) || code == 0x61c || code == 0x200b || code == 0x200e ||
	       code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069) || code == 0xfeff;
}

bool text_is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~') {
		text++;
	}
	return !*text;
}

bool text_has_control(const char *text, const char *allowed)
{
	for (; text && *text; text++) {
		if (((unsigned char)*text < ' ' || *text == '\x7f') && !strchr(allowed, *text)) {
			return true;
		}
	}
	return false;
}

void text_clean(struct buf *out, const char *raw)
{
	while (*raw) {
		const char *start = raw;

		while (*raw >= ' ' && *raw <= '~') {
			raw++;
		}
		buf_append(out, start, (size_t)(raw - start));
		if (!*raw) {
			break;
		}
		start = raw;
		int32_t code = text_decode(&raw);

		if (code == '\n' || code == '\r') {
			buf_add(out, code == '\n' ? "\\n" : "\\r");
		} else if (code == '\t') {
			buf_add(out, "\\t");
		} else if (code < 0x80) {
			buf_printf(out, "\\x%02x", (unsigned char)*start);
		} else if (is_hidden(code)) {
			buf_printf(out, "\\u%04x", (unsigned)code);
		} else if (unicode_output) {
			buf_append(out, start, (size_t)(raw - start));
		} else {
			buf_add_char(out, '?');
		}
	}
}

void text_make_valid(struct buf *out, const char *raw)
{
	while (*raw) {
		const char *start = raw;

		if (text_decode(&raw) < 0) {
			buf_add(out, "\xef\xbf\xbd");
		} else {
			buf_append(out, start, (size_t)(raw - start));
		}
	}
}

void text_quote_shell(struct buf *out, const char *word)
{
	if (*word && !word[strspn(word, ASCII_ALNUM "_-+=/.,:@%")]) {
		buf_add(out, word);
		return;
	}
	buf_add_char(out, '\'');
	for (; *word; word++) {
		if (*word == '\'') {
			buf_add(out, "'\\''");
		} else {
			buf_add_char(out, *word);
		}
	}
	buf_add_char(out, '\'');
}

/* Some locales' spreadsheets split fields at ';', even inside quotes. */
static bool starts_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text);
}

void text_quote_csv(struct buf *out, const char *text)
{
	SCOPED(buf_fini) struct buf valid = {0};

	text_make_valid(&valid, text_or(text, ""));
	const char *start = buf_text(&valid);
	bool quoted = strpbrk(start, ",;\" ") != NULL;

	buf_add(out, quoted ? "\"" : "");
	for (const char *at = start; *at; at++) {
		if ((at == start || at[-1] == ';') && starts_formula(at)) {
			buf_add_char(out, '\'');
		}
		if ((unsigned char)*at < ' ' || *at == '\x7f') {
			buf_printf(out, "\\x%02x", (unsigned)*at);
		} else {
			buf_append(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
		}
	}
	buf_add(out, quoted ? "\"" : "");
}

static int next_width(const char **cursor)
{
	int32_t code = text_decode(cursor);
	int width = code < 0x80 ? 1 : wcwidth((wchar_t)code);

	return width < 0 ? 1 : width;
}

int text_width(const char *text)
{
	int width = 0;

	while (*text) {
		if (*text >= ' ' && *text <= '~') {
			width++;
			text++;
		} else {
			width += next_width(&text);
		}
	}
	return width;
}

size_t text_prefix(const char *text, int columns)
{
	const char *fits = text, *at = text;

	while (*at && (columns -= next_width(&at)) >= 0) {
		fits = at;
	}
	return (size_t)(fits - text);
}

void text_fit(struct buf *out, const char *text, int columns)
{
	if (!text[text_prefix(text, columns)]) {
		buf_add(out, text);
	} else if (columns > 0) {
		buf_append(out, text, text_prefix(text, columns - 1));
		buf_add(out, unicode_output ? "\xe2\x80\xa6" : "~");
	}
}

bool text_wrap(const char **cursor, int columns, struct buf *line)
{
	const char *text = *cursor;
	size_t length = text_prefix(text, columns);

	buf_clear(line);
	if (!*text) {
		return false;
	}
	if (text[length]) {
		size_t cut = length;

		while (cut && text[cut] != ' ' &&
		       (text[cut - 1] != ',' || isdigit((unsigned char)text[cut]))) {
			cut--;
		}
		if (cut) {
			length = cut;
		}
	}
	if (length == 0) { /* narrower than one character: take it anyway, so as to end */
		text_decode(cursor);
		length = (size_t)(*cursor - text);
	}
	buf_append(line, text, length);
	*cursor = text + length + strspn(text + length, " ");
	return true;
}

bool text_wrap_list(const char **cursor, int columns, struct buf *line)
{
	const char *text = *cursor;
	size_t cut = text_prefix(text, columns);
	bool fits = !text[cut];

	while (cut && text[cut - 1] != ',' && text[cut - 1] != ';') {
		cut--;
	}
	/* The comma of "1,204" does not end an item. */
	if (fits || !cut || isdigit((unsigned char)text[cut])) {
		return text_wrap(cursor, columns, line);
	}
	buf_clear(line);
	buf_append(line, text, cut);
	*cursor = text + cut + strspn(text + cut, " ");
	return true;
}
