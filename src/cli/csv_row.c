#include "cli/csv_row.h"

#include "base/date.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

static struct buf *next_field(struct csv_row *row)
{
	buf_add(&row->text, row->has_fields ? "," : "");
	row->has_fields = true;
	return &row->text;
}

void csv_text(struct csv_row *row, const char *text)
{
	text_quote_csv(next_field(row), text);
}

void csv_amount(struct csv_row *row, int64_t amount)
{
	buf_add(next_field(row), known(amount) ? label_printf("%" PRId64, amount).text : "");
}

void csv_su(struct csv_row *row, int64_t msu)
{
	buf_add(next_field(row), known(msu) ? label_printf("%.15g", (double)msu / 1000).text : "");
}

void csv_su_limit(struct csv_row *row, struct limit msu)
{
	if (msu.kind == LIMIT_NONE) {
		csv_text(row, "unlimited");
	} else {
		csv_su(row, msu.kind == LIMIT_SET ? msu.value : UNKNOWN);
	}
}

void csv_share(struct csv_row *row, double share)
{
	buf_add(next_field(row), share < 0 ? "" : label_printf("%.3f", share).text);
}

void csv_time(struct csv_row *row, int64_t time_s)
{
	csv_text(row, known(time_s) ? date_write(time_s).text : NULL);
}

void csv_end(struct csv_row *row)
{
	printf("%s\r\n", buf_text(&row->text));
	buf_fini(&row->text);
	*row = (struct csv_row){0};
}
