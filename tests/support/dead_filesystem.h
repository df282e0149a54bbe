/* A filesystem that does not answer, for a home of tests/support/fake.h. */
#ifndef BERTH_TESTS_SUPPORT_DEAD_FILESYSTEM_H
#define BERTH_TESTS_SUPPORT_DEAD_FILESYSTEM_H

/*
 * Words to put before a command, so that its calls hang on any path with "dead" as one of its
 * names. Each such call adds its process's id to FAKE/hung.
 */
const char *dead_filesystem(const char *fake);
/* Lets the calls through, those that hang too. */
void dead_filesystem_revive(const char *fake);

#endif
