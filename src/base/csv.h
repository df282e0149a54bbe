/* CSV that a spreadsheet opens as text, whatever other people put in it. */
#ifndef BERTH_BASE_CSV_H
#define BERTH_BASE_CSV_H

#include "base/buf.h"

/* Appends TEXT, which may be NULL, as one field with no comma after it. */
void csv_add_text(struct buf *out, const char *text);

#endif
