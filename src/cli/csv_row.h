/* Prints CSV for a spreadsheet, a row at a time. What is unknown is an empty field. */
#ifndef BERTH_CLI_CSV_ROW_H
#define BERTH_CLI_CSV_ROW_H

#include "base/buf.h"
#include "model/limit.h"

/* Zeroed, it is empty. */
struct csv_row {
	struct buf text;
	bool has_fields;
};

/* No spreadsheet takes TEXT, which may be NULL, for a formula. */
void csv_text(struct csv_row *row, const char *text);
void csv_amount(struct csv_row *row, int64_t amount);
void csv_su(struct csv_row *row, int64_t msu);
void csv_su_limit(struct csv_row *row, struct limit msu);
/* To three places; a negative SHARE is unknown. */
void csv_share(struct csv_row *row, double share);
/* In local time, as 2026-09-01T14:30:00. */
void csv_time(struct csv_row *row, int64_t time_s);
/* Prints ROW, and empties it. */
void csv_end(struct csv_row *row);

#endif
