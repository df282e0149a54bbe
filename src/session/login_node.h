/* As host.h, for a machine that is reached over ssh. */
#ifndef BERTH_SESSION_LOGIN_NODE_H
#define BERTH_SESSION_LOGIN_NODE_H

#include "adapter/adapter.h"
#include "run/ssh.h"

struct login_node {
	const char *name;
	struct user user;

	const struct adapter *adapter; /* NULL if it has none, and ERR then says so */
};

/* Fills NODE, and sets SSH up to run the scheduler's commands. Signals must be being caught. */
bool login_node_survey(struct login_node *node, struct ssh *ssh, struct error *err);

#endif
