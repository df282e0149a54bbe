#include "base/patience.h"

#include "base/amount.h"

#include <stdlib.h>

enum { MAX_FACTOR = 100 };

int64_t patience_scale(int64_t time)
{
	return time * min64(max64(amount_parse(getenv("BERTH_PATIENCE")), 1), MAX_FACTOR);
}
