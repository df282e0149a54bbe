/* The table of forty teams and 100,000 jobs, on a lab that lab/load-term has filled. */
#ifndef BERTH_TESTS_BENCH_TEAMS_H
#define BERTH_TESTS_BENCH_TEAMS_H

void bench_teams(void);

#endif
