/* The quotas that hold in a directory; where none is found, its filesystem's own figures. */
#ifndef BERTH_QUOTA_READER_H
#define BERTH_QUOTA_READER_H

#include "run/query.h"

/* It reads the query's place, whose paths may hold wildcards. */
extern const struct reader storage_reader;

#endif
