/* How full a directory's filesystem is: by the user's quota, or else by its own figures. */
#ifndef BERTH_STORAGE_STORAGE_H
#define BERTH_STORAGE_STORAGE_H

#include "adapter/query.h"

/* The query's subject lists the paths to try, in order; they may hold wildcards. */
extern const struct reader storage_reader;

#endif
