/* Taking the terminal, and giving it back however berth ends. */
#ifndef BERTH_UI_TERMINAL_H
#define BERTH_UI_TERMINAL_H

#include "base/error.h"

bool terminal_open(struct error *err);

/* Hands it to a child or the shell, and takes it back. */
void terminal_release(void);
void terminal_reclaim(void);
/* Stops berth as Ctrl-Z would. */
void terminal_suspend(void);
/* Takes up the window's present size, and has all of it painted again. */
void terminal_resize(void);

#endif
