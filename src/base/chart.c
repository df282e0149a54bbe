#include "base/chart.h"

#include "base/amount.h"
#include "base/text.h"

enum { STEPS = 8 };

const char *chart_cell(int64_t value, int64_t most, int line, int height)
{
	static const char *const blocks[STEPS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	static const char *const plain[STEPS + 1] = {" ", "_", ".", ".", ":", ":", "#", "#", "#"};

	if (!known(value)) {
		return line ? " " : "?";
	}
	int64_t steps =
		value > 0
			? max64(amount_from_real(amount_fraction(value, most) * height * STEPS), 1)
			: 0;

	return (text_is_unicode() ? blocks
				  : plain)[max64(min64(steps - (int64_t)line * STEPS, STEPS), 0)];
}
