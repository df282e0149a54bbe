/* A JSON web token for a REST server. It must reach no argument list, file or message. */
#ifndef BERTH_RUN_TOKEN_H
#define BERTH_RUN_TOKEN_H

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>

/* What one scheduler's REST server expects. Its adapter fills this in. */
struct rest_auth {
	const char *user_header, *token_header;
	const char *variable;		/* that holds the token */
	const char *token_command;	/* that gives a new one */
	const char *const *user_claims; /* that may name the user; ended by NULL */
};

struct token {
	const char *secret;
	const char *file; /* that it came from; NULL for the variable */
	const char *user; /* whom it claims to be for, or NULL */
	int64_t expiry_s; /* or UNKNOWN */
};

/* From FILE; if that is NULL, from AUTH's variable, and else from the default file. */
bool token_load(struct token *token, const struct rest_auth *auth, struct arena *arena,
		const char *file, struct error *err);

#endif
