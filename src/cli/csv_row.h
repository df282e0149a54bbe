/* Prints CSV for a spreadsheet, a field at a time. What is unknown is an empty field. */
#ifndef BERTH_CLI_CSV_ROW_H
#define BERTH_CLI_CSV_ROW_H

#include "model/limit.h"

/* No spreadsheet takes TEXT, which may be NULL, for a formula. */
void csv_text(const char *text);
void csv_amount(int64_t amount);
void csv_su(int64_t msu);
void csv_su_limit(struct limit msu);
/* To three places; a negative SHARE is unknown. */
void csv_share(double share);
/* In local time, as 2026-09-01T14:30:00. */
void csv_time(int64_t time_s);
/* Ends the row. */
void csv_end(void);

#endif
