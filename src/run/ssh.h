/* Commands on a login node, through the user's own ssh and one shared connection. */
#ifndef BERTH_RUN_SSH_H
#define BERTH_RUN_SSH_H

#include "run/child.h"

struct ssh {
	const char *host;
	const char *identity; /* differs whenever the host's name could mean another login */
	struct words options;
	const char *failure; /* why no command is tried any more, or NULL */
	struct arena *arena;

	/* Set by the caller, once it has looked at the host. */
	char *const *environment; /* of a login shell, ended by NULL */
	struct words exports;	  /* those that every command is given */
	bool has_login_shell;	  /* the login shell understands sh */
};

/* Fails on a HOST that is no host's name. Nothing is run yet. */
bool ssh_init(struct ssh *ssh, struct arena *arena, const char *host, struct error *err);
/* Logs in, on the terminal, unless a shared connection is open. Signals must be being caught. */
bool ssh_connect(struct ssh *ssh, struct error *err);

/* As child_start and child_run_in_front. What a login prints by itself is left out. */
struct child *ssh_start(struct ssh *ssh, const struct command_spec *spec, const char *input,
			child_sink *sink, void *context);
bool ssh_run_in_front(const struct ssh *ssh, struct words argv, struct error *err);

/* The command line of ssh with FLAGS, up to and including the host. */
struct words ssh_arguments(const struct ssh *ssh, const char *flags, struct arena *arena);
/* A line that makes any login shell, csh and fish among them, hand SCRIPT to sh unchanged. */
const char *ssh_line(struct arena *arena, const char *script);

#endif
