/*
 * Looks at a directory's filesystem. That can hang on a dead server, so it runs in a child:
 * berth starts itself with PROBE_ARGUMENT, and main hands over to probe_main.
 */
#ifndef BERTH_STORAGE_PROBE_H
#define BERTH_STORAGE_PROBE_H

#define PROBE_PROGRAM "/proc/self/exe"
#define PROBE_ARGUMENT "--probe-filesystem"

/* Prints "key=value" lines about the first of the paths that is a directory. */
int probe_main(int count, char *const *paths);

#endif
