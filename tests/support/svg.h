/* A picture of a terminal, with its colours. */
#ifndef BERTH_TESTS_SUPPORT_SVG_H
#define BERTH_TESTS_SUPPORT_SVG_H

#include "tests/support/test.h"

/* The SVG of what OUTPUT leaves on a terminal of that size, which is dark unless LIGHT. */
const char *svg_of_terminal(const char *output, int columns, int lines, bool light);

#endif
