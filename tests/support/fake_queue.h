/* A stand-in for Slurm whose queue is a file, and whose scancel and scontrol only take note. */
#ifndef BERTH_TESTS_SUPPORT_FAKE_QUEUE_H
#define BERTH_TESTS_SUPPORT_FAKE_QUEUE_H

#include "tests/support/fake.h"

/* As fake_new, with JOBS in the queue. */
const char *fake_queue_new(const char *jobs);
/*
 * JOBS is lines of "ID STATE NAME [REASON]"; each has 30 minutes, and a started one has used 5.
 * They are in ~/queue, and those of --clusters=NAME in ~/queue.NAME. Without the file, squeue
 * fails.
 */
void fake_queue_set(const char *fake, const char *jobs);
/* The commands that would have changed the queue since the last call, a line for each. */
const char *fake_queue_actions(const char *fake);
/* Gives the site a polling floor of an hour. */
void fake_queue_set_floor(const char *fake);

#endif
