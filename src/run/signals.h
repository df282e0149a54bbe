/* Signals, turned into something that poll can wait for. */
#ifndef BERTH_RUN_SIGNALS_H
#define BERTH_RUN_SIGNALS_H

#include <stdbool.h>

/* Starts catching. Calls nest; the last signals_release puts the old handlers back. */
void signals_catch(void);
void signals_release(void);
/* Readable after any signal, until signals_drain. */
int signals_fd(void);
void signals_drain(void);
/* Whether the window changed size since the last call. */
bool signals_take_resize(void);
/* The signal that asked berth to end, or 0. */
int signals_quit(void);
/* Forgets such a signal, where it was meant for a child that had the terminal. */
void signals_forget_interrupt(void);
/* Dies of that signal, if there was one, as a shell expects. Call it after cleaning up. */
void signals_die_if_asked(void);

#endif
