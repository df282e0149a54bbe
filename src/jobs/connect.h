/*
 * Reaching a job's notebook or other server, for the command line and the dashboard: wait for the
 * job, find its address, see that it answers, and under --ssh open the tunnel.
 */
#ifndef BERTH_JOBS_CONNECT_H
#define BERTH_JOBS_CONNECT_H

#include "jobs/log.h"
#include "jobs/server_address.h"

/* What introduces the command and the URL; and the same where berth has opened the tunnel. */
#define CONNECT_SSH_WORDS "On your own computer, run this and leave it running:"
#define CONNECT_URL_WORDS "Then open this in a browser there:"
#define CONNECT_TUNNEL_WORDS \
	"berth has opened a tunnel, which closes after 10 idle minutes. Open this:"
#define CONNECT_ELSEWHERE_WORDS "On another computer, first run this and leave it running:"

enum connect_state {
	CONNECT_READING, /* the queue */
	CONNECT_QUEUED,
	CONNECT_STARTING, /* the job runs, and its server does not answer yet */
	CONNECT_READY,
	CONNECT_NO_SERVER, /* the job is held, has ended, or has none */
	CONNECT_UNKNOWN,   /* something could not be read */
};

enum connect_step { STEP_PAUSE, STEP_FILES, STEP_LOG, STEP_KNOCK, STEP_TUNNEL };

/* It points into no snapshot, and must not move once started. */
struct connect {
	struct arena arena;
	const char *id;
	enum connect_state state;
	struct error news; /* a sentence on the state */
	/* These are set once it is ready. The URL has the token, so it is never stored. */
	const char *ssh, *url;
	bool answers, has_tunnel;

	bool expects_server, has_asked_log;
	enum connect_step step;
	int64_t next_ms, running_since_ms; /* steady time */
	struct arena round;		   /* of one look */
	struct task capture;
	struct log log;
	struct server_address address;
	struct ssh_login login;
	int64_t local_port;
};

/* Whether SCRIPT, which may be NULL, says where its server is, as the notebook template does. */
bool connect_is_offered_by(const char *script);

/* CONNECT starts zeroed. With EXPECTS_SERVER, a job that has just started is given time for one. */
void connect_start(struct connect *connect, struct cluster *cluster, const char *id,
		   bool expects_server);
/*
 * Returns at once; true from CONNECT_READY on. Until then, the caller polls the user's jobs and
 * waits for children. Signals must be being caught.
 */
bool connect_advance(struct connect *connect, struct cluster *cluster);
void connect_fini(struct connect *connect);

#endif
