/* How full a directory's filesystem is: by the user's quota, or else by its own figures. */
#ifndef BERTH_STORAGE_STORAGE_H
#define BERTH_STORAGE_STORAGE_H

#include "adapter/query.h"

/* It reads the query's place, whose paths may hold wildcards. */
extern const struct reader storage_reader;

#endif
