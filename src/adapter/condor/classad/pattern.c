/* regexp(): HTCondor's patterns are PCRE, and the common ones can be put in POSIX's terms. */
#include "adapter/condor/classad/evaluate.h"
#include "base/text.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

/* glibc copies whatever is repeated, so repeats of repeats must stay few. */
enum { MAX_PATTERN_BYTES = 2000, MAX_COPIES = 1000 };
/* A search takes the longer, the more of those copies there are for each byte of the text. */
enum { MAX_SEARCH_WORK = 200000 };

static bool add_escape(struct buf *out, char c, bool in_set)
{
	static const char letters[] = "dws", *const sets[] = {"0-9", "[:alnum:]_", "[:space:]",
							      NULL};
	const char *letter = strchr(letters, tolower((unsigned char)c));
	const char *set = letter ? sets[letter - letters] : NULL;
	bool negated = isupper((unsigned char)c);

	if (set && in_set) {
		buf_add(out, set);
		return !negated;
	}
	if (set) {
		buf_printf(out, "[%s%s]", negated ? "^" : "", set);
		return true;
	}
	if (!in_set && strchr("bB.[\\()*+?{|^$", c)) {
		buf_printf(out, "\\%c", c);
		return c != '\0';
	}
	buf_add_char(out, c);
	return ispunct((unsigned char)c) && !(in_set && strchr("]^-", c));
}

/* AT is just inside the bracket. Gives the closing one, or NULL if the set cannot be put so. */
static const char *add_set(struct buf *out, const char *at)
{
	const char *first = at + (*at == '^');

	for (bool in_class = false; *at && (*at != ']' || at == first || in_class); at++) {
		in_class = text_after(at, "[:") || (in_class && *at != ']');
		if (*at != '\\') {
			buf_add_char(out, *at);
		} else if (!add_escape(out, *++at, true)) {
			return NULL;
		}
	}
	buf_add_char(out, ']');
	return *at ? at : NULL;
}

static bool translate(const char *at, int64_t max_copies, struct buf *out)
{
	for (int64_t copies = 1; *at; at++) {
		if (*at == '\\') {
			if (!add_escape(out, *++at, false)) {
				return false;
			}
			continue;
		}
		buf_add_char(out, *at);
		if (*at == '{') {
			const char *maximum = at + strcspn(at, ",}");

			maximum = *maximum == ',' && maximum[1] != '}' ? maximum + 1 : at + 1;
			copies = amount_multiply(copies, max64(amount_scan(&maximum), 2));
		}
		copies *= *at == '+' ? 2 : 1;
		if (*at == '[') {
			at = add_set(out, at + 1);
		} else if (text_after(at, "(?:")) {
			at += 2;
		} else if (strchr("*+?}", *at) && at[1] == '?') { /* laziness changes no answer */
			at++;
		} else if (text_after(at, "(?") || (strchr("*+?}", *at) && at[1] == '+')) {
			return false;
		}
		if (!at || copies > max_copies) {
			return false;
		}
	}
	return true;
}

struct value classad_regexp(const char *pattern, const char *text, const char *options)
{
	const char *caseless = text_after(pattern, "(?i)");
	int flags = REG_EXTENDED | REG_NOSUB | (caseless || strpbrk(options, "iI") ? REG_ICASE : 0);
	struct value found = value_unknown("this regular expression");
	int64_t max_copies = min64(MAX_COPIES, MAX_SEARCH_WORK / ((int64_t)strlen(text) + 1));
	SCOPED(buf_fini) struct buf posix = {0};
	regex_t compiled;

	if (strlen(pattern) <= MAX_PATTERN_BYTES && !strpbrk(options, "mMxXfF") &&
	    translate(caseless ? caseless : pattern, max_copies, &posix) &&
	    regcomp(&compiled, buf_text(&posix), flags) == 0) {
		found = value_boolean(regexec(&compiled, text, 0, NULL, 0) == 0);
		regfree(&compiled);
	}
	return found;
}
