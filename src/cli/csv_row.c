#include "cli/csv_row.h"

#include "base/date.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_within_row;

static void put_field(const char *text)
{
	printf("%s%s", is_within_row ? "," : "", text);
	is_within_row = true;
}

void csv_text(const char *text)
{
	SCOPED(buf_fini) struct buf quoted = {0};

	text_quote_csv(&quoted, text);
	put_field(buf_text(&quoted));
}

void csv_amount(int64_t amount)
{
	put_field(known(amount) ? label_printf("%" PRId64, amount).text : "");
}

void csv_su(int64_t msu)
{
	put_field(known(msu) ? label_printf("%.15g", (double)msu / 1000).text : "");
}

void csv_su_limit(struct limit msu)
{
	if (msu.kind == LIMIT_NONE) {
		csv_text("unlimited");
	} else {
		csv_su(limit_or(msu, UNKNOWN));
	}
}

void csv_share(double share)
{
	put_field(share < 0 ? "" : label_printf("%.3f", share).text);
}

void csv_time(int64_t time_s)
{
	csv_text(known(time_s) ? date_write(time_s).text : NULL);
}

void csv_end(void)
{
	fputs("\r\n", stdout);
	is_within_row = false;
}
