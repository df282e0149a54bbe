/* One command that is run where the cluster is, with all of its output kept. */
#ifndef BERTH_SESSION_CAPTURE_H
#define BERTH_SESSION_CAPTURE_H

#include "run/task.h"
#include "session/cluster.h"

/* COMMAND's words must last as long as the capture. Signals must be being caught. */
void capture_start(struct task *capture, struct cluster *cluster,
		   const struct command_spec *command, const char *input);

/* Whether one that has ended exited 0. */
bool capture_succeeded(const struct task *capture, struct error *err);

/* Waits for any child. False once a signal has asked berth to end. */
bool capture_wait_any(void);
/* Plans a SCRIPT of sh; each argument added later becomes $1 and so on. */
void capture_plan_shell(struct command_spec *command, struct arena *arena, const char *script);

#endif
