#include "base/csv.h"

#include "base/text.h"

#include <string.h>

/* Some locales' spreadsheets split fields at ';', even inside quotes. */
static bool starts_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text);
}

void csv_add_text(struct buf *out, const char *text)
{
	struct buf valid = {0};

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
	buf_fini(&valid);
}
