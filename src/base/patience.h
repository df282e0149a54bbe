#ifndef BERTH_BASE_PATIENCE_H
#define BERTH_BASE_PATIENCE_H

#include <stdint.h>

/* A time after which berth goes on without an answer, multiplied by BERTH_PATIENCE. */
int64_t patience_scale(int64_t time);

#endif
