/* The recorded PBS and Torque clusters of tests/fixtures/pbs, for tests that run no command. */
#ifndef BERTH_TESTS_SUPPORT_PBS_SCENE_H
#define BERTH_TESTS_SUPPORT_PBS_SCENE_H

#include "tests/support/recorded.h"
#include "tests/support/reply.h"

#define PBS_FIXTURES "tests/fixtures/pbs"

/* SERVER is "openpbs" or "torque". */
const struct adapter *scene_adapter(const char *server);
const char *scene_file(const char *server, const char *name);
/* A step that printed the recording NAME. */
const char *scene_step(const char *server, const char *step, const char *name);
struct fetch_result scene_read(const char *server, enum source source, const char *steps);

/* The idle cluster as alice sees it. GROUPS has blanks between; EDIT is sed's, for the queues. */
struct checker scene_checker(const char *server, const char *groups, const char *edit);
/* A script with a #PBS line for each line of OPTIONS. */
const char *scene_script(const char *options);

#endif
