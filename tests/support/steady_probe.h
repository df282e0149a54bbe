/* For a test program that starts itself as the dashboard, and so is its probe too. */
#ifndef BERTH_TESTS_SUPPORT_STEADY_PROBE_H
#define BERTH_TESTS_SUPPORT_STEADY_PROBE_H

/* As probe_main, but it always finds one heavy process, whatever else the machine is doing. */
int steady_probe_main(int count, char *const *arguments);

#endif
