/* The quotas that hold in a directory; where none is found, its filesystem's own figures. */
#ifndef BERTH_STORAGE_STORAGE_H
#define BERTH_STORAGE_STORAGE_H

#include "adapter/query.h"

/* It reads the query's place, whose paths may hold wildcards. */
extern const struct reader storage_reader;

#endif
