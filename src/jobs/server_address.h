/* Where a job's notebook or other server listens, and the way to it from outside. No I/O. */
#ifndef BERTH_JOBS_SERVER_ADDRESS_H
#define BERTH_JOBS_SERVER_ADDRESS_H

#include "model/job.h"

/* A URL in parts. Each is safe to put in a command. HOST is NULL if there is none. */
struct server_address {
	const char *scheme, *host;
	int64_t port;
	const char *path; /* with its query; may be empty */
};

/* The URL that TEXT starts with, which must name a port. */
struct server_address server_address_parse(const char *text, struct arena *arena);
/* The latest URL in JOB's LOG of a server on its nodes; or else of one on loopback. */
struct server_address server_address_in_log(const char *log, const struct job *job,
					    struct arena *arena);
/* Whether only its own node can reach it. */
bool server_is_on_loopback(struct server_address address);
/* A port for the user's own computer. It is the same each time, and never the server's. */
int64_t server_local_port(struct server_address address);
const char *server_local_url(struct server_address address, int64_t local_port,
			     struct arena *arena);

struct ssh_login {
	const char *host; /* as ssh takes it, perhaps with "user@" */
	int64_t port;	  /* UNKNOWN for the usual */
};

/*
 * How USER reaches this login node from outside. PUBLISHED is the site's word, NAME the node's full
 * name, and CONNECTION its $SSH_CONNECTION; the first and last may be NULL or empty.
 */
struct ssh_login server_login(const char *user, const char *published, const char *name,
			      const char *connection, struct arena *arena);
/* The command for the user's own computer. A server on loopback needs NODE, as "user@node". */
const char *server_ssh_command(struct server_address address, int64_t local_port,
			       struct ssh_login login, const char *node, struct arena *arena);

#endif
