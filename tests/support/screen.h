/*
 * A program on a terminal that libvterm emulates, driven by a script of lines:
 *
 *   keys Tab Enter ^F x    named keys, control keys and characters, all at once
 *   type TEXT              as if typed;  paste TEXT  as if pasted, with \n for a line end
 *   click X Y              from 0;       size 80x24  resizes the window
 *   see TEXT               waits until TEXT is on the screen;  gone TEXT  until it is not
 *   expect                 waits until the screen is the "|" lines that follow
 *
 * Each wait is for a condition, never for a time. It looks at each frame in turn, and stops at the
 * first that will do.
 */
#ifndef BERTH_TESTS_SUPPORT_SCREEN_H
#define BERTH_TESTS_SUPPORT_SCREEN_H

#include "tests/support/test.h"

#include <sys/types.h>

struct screen;

/* Runs a command of bash, with the berth under test on the PATH, in UTC and a UTF-8 locale. */
struct screen *screen_start(int columns, int lines, const char *command);
/* Returns SCRIPT with each picture as it really was, if BERTH_UPDATE_PICTURES is set. */
const char *screen_play(struct screen *screen, const char *script);
/* The bytes that a terminal sends for a word of "keys". */
const char *screen_key(const char *key);
/* Takes in the answer to the last keys, where there is nothing to look for. */
void screen_settle(struct screen *screen);
const char *screen_text(struct screen *screen);
/* All that the program has written, as bytes. */
const char *screen_output(const struct screen *screen);
bool screen_has_colour(const struct screen *screen);
pid_t screen_pid(const struct screen *screen);
/* Closes the terminal, as a dropped connection does. */
void screen_hang_up(struct screen *screen);
/* Waits for the program to end, checks that it restored the terminal, and frees SCREEN. */
int screen_finish(struct screen *screen);
/* Presses Ctrl-C, and expects a clean exit. */
void screen_quit(struct screen *screen);

#endif
