#include "cli/output.h"

#include "base/amount.h"
#include "base/text.h"
#include "base/units.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80 };

struct stream {
	int width; /* 0 for a pipe or a file */
	bool colour;
};

static struct stream out_stream, error_stream;
static struct buf *copy;
static bool complained;

static struct stream look_at(int fd)
{
	struct winsize size = {0};
	int64_t asked = amount_parse(getenv("COLUMNS"));

	if (!isatty(fd)) {
		return (struct stream){0};
	}
	ioctl(fd, TIOCGWINSZ, &size);
	if (asked > 0 && asked < 10000) {
		size.ws_col = (unsigned short)asked;
	}
	return (struct stream){
		.width = size.ws_col ? size.ws_col : USUAL_WIDTH,
		.colour = !*text_or(getenv("NO_COLOR"), "") &&
			  !text_equal(text_or(getenv("TERM"), "dumb"), "dumb"),
	};
}

void output_init(void)
{
	setlocale(LC_CTYPE, "");
	out_stream = look_at(STDOUT_FILENO);
	error_stream = look_at(STDERR_FILENO);
	/* A pipe gets names as they are, whatever the locale. */
	text_set_unicode(!out_stream.width || text_equal(nl_langinfo(CODESET), "UTF-8"));
}

bool output_is_interactive(void)
{
	return out_stream.width && isatty(STDIN_FILENO) && !text_equal(getenv("TERM"), "dumb");
}

static const struct stream *stream_of(const FILE *to)
{
	return to == stdout ? &out_stream : &error_stream;
}

void output_copy(struct buf *into)
{
	copy = into;
}

bool output_has_errors(void)
{
	return complained;
}

static void put_bytes(FILE *to, const char *text)
{
	fputs_unlocked(text, to);
	if (copy && to == stdout) {
		buf_add(copy, text);
	}
}

static void put_clean(FILE *to, enum tone tone, const char *text)
{
	static const char *const codes[TONE_COUNT] = {
		[TONE_MUTED] = "2", [TONE_STRONG] = "1",   [TONE_ACCENT] = "36",
		[TONE_GOOD] = "32", [TONE_WARNING] = "33", [TONE_BAD] = "31",
	};

	if (to == stderr) {
		fflush(stdout);
	}
	complained = complained || to == stderr;
	if (stream_of(to)->colour && codes[tone] && *text) {
		put_bytes(to, label_printf("\033[%sm", codes[tone]).text);
		put_bytes(to, text);
		put_bytes(to, "\033[m");
	} else {
		put_bytes(to, text);
	}
}

static PRINTF_LIKE(3, 0) void put_formatted(FILE *to, enum tone tone, const char *format,
					    va_list args)
{
	SCOPED(buf_fini) struct buf raw = {0}, clean = {0};

	buf_vprintf(&raw, format, args);
	text_clean(&clean, buf_text(&raw));
	put_clean(to, tone, buf_text(&clean));
}

void output_part(FILE *to, enum tone tone, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_formatted(to, tone, format, args);
	va_end(args);
}

void output_line(FILE *to, enum tone tone, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_formatted(to, tone, format, args);
	va_end(args);
	put_bytes(to, "\n");
}

void output_error(const char *format, ...)
{
	va_list args;

	put_clean(stderr, TONE_STRONG, "berth: ");
	va_start(args, format);
	put_formatted(stderr, TONE_PLAIN, format, args);
	va_end(args);
	fputc('\n', stderr);
}

/* Empty if there is no terminal to ask on. */
static struct label ask(const char *question, const char *choices)
{
	char answer[16];

	if (!error_stream.width || !isatty(STDIN_FILENO)) {
		return label_printf("%s", "");
	}
	output_part(stderr, TONE_STRONG, "%s [%s] ", question, choices);
	return label_printf("%s", fgets(answer, sizeof answer, stdin) ? text_trim(answer) : "");
}

bool output_confirm(const char *question)
{
	struct label answer = ask(question, "y/N");

	return text_equal_nocase(answer.text, "y") || text_equal_nocase(answer.text, "yes");
}

size_t ask_number(const char *question, size_t max)
{
	struct label range = max > 1 ? label_printf("1-%zu", max) : label_printf("1");
	int64_t number = amount_parse(
		ask(question, label_printf("%s, or Enter for none", range.text).text).text);

	return number > 0 && (size_t)number <= max ? (size_t)number : 0;
}

/* The first line starts USED columns in. */
static void wrap(FILE *to, enum tone tone, int used, int indent, int width, const char *text)
{
	SCOPED(buf_fini) struct buf clean = {0}, line = {0};

	text_clean(&clean, text_or(text, ""));
	for (const char *at = buf_text(&clean);
	     text_wrap(&at, width - indent > 20 ? width - indent : 20, &line); used = 0) {
		fprintf(to, "%*s", indent - used, "");
		put_clean(to, tone, buf_text(&line));
		fputc('\n', to);
	}
}

void output_wrapped(FILE *to, enum tone tone, int indent, const char *text)
{
	int width = stream_of(to)->width;

	fflush(stdout);
	wrap(to, tone, 0, indent, width ? width : INT32_MAX, text);
}

void output_wrapf(FILE *to, enum tone tone, int indent, const char *format, ...)
{
	SCOPED(buf_fini) struct buf text = {0};
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	output_wrapped(to, tone, indent, buf_text(&text));
}

void output_each(FILE *to, enum tone tone, int indent, struct words paragraphs)
{
	for (size_t i = 0; i < paragraphs.count; i++) {
		output_wrapped(to, tone, indent, paragraphs.items[i]);
	}
}

void output_beside(const char *left, int width, const char *text)
{
	int used = 2 + text_width(left), indent = 2 + width;

	output_part(stdout, TONE_ACCENT, "  %s", left);
	if (used >= indent) {
		putchar('\n');
		used = 0;
	}
	wrap(stdout, TONE_PLAIN, used, indent, out_stream.width ? out_stream.width : USUAL_WIDTH,
	     text);
}

void print_script(const char *text, size_t length)
{
	if (!out_stream.width) {
		fwrite(text, 1, length, stdout);
		return;
	}
	while (*text) {
		size_t run = strcspn(text, "\t\n");

		output_part(stdout, TONE_PLAIN, "%.*s", (int)run, text);
		text += run;
		if (*text) {
			putchar(*text++);
		}
	}
}

/* A negative LINE prints the titles. True if the row has more lines. */
static bool print_line(const struct table *table, const int *widths, size_t row, int line,
		       struct cell *cell)
{
	int owed = 0; /* blanks are delayed, so that no line ends in them */
	bool more = false;

	for (size_t i = 0; i < table->column_count; i++) {
		if (!widths[i]) {
			continue;
		}
		if (line < 0) {
			buf_clear(&cell->text);
			text_fit(&cell->text, table->columns[i].title, widths[i]);
		} else {
			more = table_line(table, row, i, widths[i], line, cell) || more;
		}
		int spare = widths[i] - text_width(buf_text(&cell->text));

		owed += table->columns[i].right ? spare : 0;
		if (cell->text.length) {
			for (; owed > 0; owed--) {
				putchar_unlocked(' ');
			}
			put_clean(stdout, cell->tone, cell->text.data);
			owed = 0;
		}
		owed += (table->columns[i].right ? 0 : spare) + TABLE_GAP;
	}
	putchar('\n');
	return more;
}

void print_table(const struct table *table)
{
	struct cell cell = {.tone = TONE_STRONG};
	int widths[TABLE_MAX_COLUMNS];

	table_layout(table, 0, table->row_count, out_stream.width, false, widths);
	print_line(table, widths, 0, -1, &cell);
	for (size_t row = 0; row < table->row_count; row++) {
		for (int line = 0; print_line(table, widths, row, line, &cell); line++) {
		}
	}
	buf_fini(&cell.text);
}
