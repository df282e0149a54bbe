/* The user's own processes that weigh on a login node. */
#ifndef BERTH_STORAGE_PROCESSES_H
#define BERTH_STORAGE_PROCESSES_H

/*
 * For a child: prints a line "PID PERCENT BYTES\tNAME\tDIRECTORY\tCOMMAND" for each. PERCENT is
 * of one core. The last two are for a shell, and empty if they hold a control character.
 */
int processes_main(void);

#endif
