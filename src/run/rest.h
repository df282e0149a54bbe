/* Requests to a REST server. Each is made by a child, which gets the token on its input. */
#ifndef BERTH_RUN_REST_H
#define BERTH_RUN_REST_H

#include "run/child.h"
#include "run/token.h"

struct rest {
	const char *url; /* with no slash at its end */
	const struct rest_auth *auth;
	const char *user;
	struct token token;
	struct arena *arena;
	struct error silence; /* how a request last went unanswered, and when, in steady time */
	int64_t silence_ms;
};

/*
 * Fails on a URL that the token must not be sent to, or if there is no token; nothing is sent.
 * USER is who is asking, unless the token says.
 */
bool rest_init(struct rest *rest, const struct rest_auth *auth, struct arena *arena,
	       const char *url, const char *token_file, const char *user, struct error *err);
/* As child_start, for a request. Its deadline is how long the server may stay silent. */
struct child *rest_start(struct rest *rest, const struct command_spec *command, child_sink *sink,
			 void *context);

/*
 * The child. Its arguments are the seconds of silence to allow, a method and URLs. Its input is
 * the header with the user, the header with the token, and then the body. It prints the replies.
 */
#define REST_ARGUMENT "--fetch-rest"
int rest_main(int count, char *const *arguments);

/* How the child exits. With REST_REFUSED its standard error is the HTTP status; else a message. */
enum rest_exit { REST_ANSWERED, REST_REFUSED = 10, REST_UNSENT, REST_CUT_OFF, REST_SILENT };

#endif
