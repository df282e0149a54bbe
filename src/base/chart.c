#include "base/chart.h"

#include "base/amount.h"
#include "base/text.h"

enum { STEPS = 8 };

const char *chart_cell(int64_t value, int64_t max, int line, int height)
{
	static const char *const blocks[STEPS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	static const char *const plain[STEPS + 1] = {" ", "_", ".", ".", ":", ":", "#", "#", "#"};

	if (!known(value)) {
		return line ? " " : "?";
	}
	int64_t steps = amount_from_real(amount_fraction(value, max) * height * STEPS);
	int64_t on_line = (value > 0 ? max64(steps, 1) : 0) - (int64_t)line * STEPS;

	return (text_is_unicode() ? blocks : plain)[max64(min64(on_line, STEPS), 0)];
}
