/* What failed, where, and what to try. The caller owns it. */
#ifndef BERTH_BASE_ERROR_H
#define BERTH_BASE_ERROR_H

#include "base/alloc.h"

#include <stdbool.h>

struct error {
	char text[512];
};

void error_format(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fills ERR and yields false. A macro, so that static analysis sees the false. */
#define error_set(...) (error_format(__VA_ARGS__), false)

#endif
