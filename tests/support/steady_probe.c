#include "tests/support/steady_probe.h"

#include "base/text.h"
#include "storage/probe.h"

#include <stdio.h>

int steady_probe_main(int count, char *const *arguments)
{
	if (count && text_equal(arguments[0], PROBE_PROCESSES)) {
		return puts("4107 390 12000000000\tpython\t/tmp\tpython fit.py") < 0;
	}
	return probe_main(count, arguments);
}
