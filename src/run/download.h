/* HTTP, in a child of its own: linked in, libcurl would add 5 ms to every start. */
#ifndef BERTH_RUN_DOWNLOAD_H
#define BERTH_RUN_DOWNLOAD_H

#include "base/buf.h"
#include "base/error.h"

bool download_is_url(const char *text);
/* The child: prints what is at URL, or says why not on stderr. Returns its exit status. */
int download_main(const char *url);
/* Runs that child and waits for it. */
bool download(const char *url, size_t max_bytes, struct buf *out, struct error *err);

#endif
