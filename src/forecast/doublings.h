/*
 * Waits run from seconds to weeks, so they are compared by their ratios. These stand for log2 and
 * exp2, with straight lines between the powers of two: exact inverses, and berth needs no libm.
 */
#ifndef BERTH_FORECAST_DOUBLINGS_H
#define BERTH_FORECAST_DOUBLINGS_H

#include <stdint.h>

/* RATIO is at least 1. */
static inline double doublings_of(double ratio)
{
	uint64_t whole = ratio < 0x1p62 ? (uint64_t)ratio : UINT64_C(1) << 62;
	int power = 63 - __builtin_clzll(whole | 1);

	return power + (ratio < 0x1p62 ? ratio / (double)(UINT64_C(1) << power) - 1 : 0);
}

/* DOUBLINGS is at least 0. */
static inline double ratio_of(double doublings)
{
	int power = doublings < 62 ? (int)doublings : 62;

	return (double)(UINT64_C(1) << power) * (1 + doublings - power);
}

#endif
