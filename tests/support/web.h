/* A web server on loopback that serves a directory, for tests of what berth downloads. */
#ifndef BERTH_TESTS_SUPPORT_WEB_H
#define BERTH_TESTS_SUPPORT_WEB_H

#include "tests/support/test.h"

/* Its address, with no last slash. It ends with the test program. */
const char *web_serve(const char *directory);

#endif
