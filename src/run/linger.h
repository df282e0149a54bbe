/* Lets berth give its answer and its exit status, and then finish what it had under way. */
#ifndef BERTH_RUN_LINGER_H
#define BERTH_RUN_LINGER_H

#include <stdbool.h>

/*
 * Only a parent learns how a child ended, so this comes before any is started. It returns in a
 * copy of the process, and the original waits for that and passes signals on. False if there is no
 * copy.
 */
bool linger_prepare(void);
/* Has the original exit with CODE, and lets go of the terminal and of all inherited files. */
void linger_begin(int code);

#endif
