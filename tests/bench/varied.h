/* The composer and 'check' on recordings of a varied site, and of one a tenth its size. */
#ifndef BERTH_TESTS_BENCH_VARIED_H
#define BERTH_TESTS_BENCH_VARIED_H

/* BENCH_VARIED names the directory that holds the two, as "10" and "1". */
void bench_varied(void);

#endif
