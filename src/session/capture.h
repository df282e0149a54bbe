/* One command that is run where the cluster is, with all of its output kept. */
#ifndef BERTH_SESSION_CAPTURE_H
#define BERTH_SESSION_CAPTURE_H

#include "session/cluster.h"

/* A zeroed capture is idle. It must not move while it runs. */
struct capture {
	struct child *child; /* NULL while idle */
	struct buf output;
};

/* COMMAND's words must last as long as the capture. Signals must be being caught. */
void capture_start(struct capture *capture, struct cluster *cluster,
		   const struct command_spec *command, const char *input);
/* children_wait and cluster_wait move it along. */
bool capture_has_ended(const struct capture *capture);
/* Whether one that has ended exited 0. */
bool capture_succeeded(const struct capture *capture, struct error *err);
/* Stops it, if need be, and leaves it idle. */
void capture_fini(struct capture *capture);

/* Waits for any child. False once a signal has asked berth to end. */
bool capture_wait_any(void);
/* Plans a SCRIPT of sh; each argument added later becomes $1 and so on. */
void capture_plan_shell(struct command_spec *command, struct arena *arena, const char *script);

#endif
