#ifndef BERTH_BASE_CLOCK_H
#define BERTH_BASE_CLOCK_H

#include <stdint.h>

/* Milliseconds since 1970: for ages that other processes must agree on. */
int64_t clock_wall_ms(void);
/* Milliseconds that never step back: for deadlines. */
int64_t clock_steady_ms(void);
/* Bits that another user cannot predict. */
uint64_t clock_random(void);

#endif
