/* A JSON web token for a REST server. It must reach no argument list, file or message. */
#ifndef BERTH_RUN_TOKEN_H
#define BERTH_RUN_TOKEN_H

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>

struct token {
	const char *secret;
	const char *file; /* that it came from; NULL for SLURM_JWT */
	const char *user; /* whom it claims to be for, or NULL */
	int64_t expiry_s; /* or UNKNOWN */
};

/* From FILE; if that is NULL, from SLURM_JWT, and else from the usual file. */
bool token_load(struct token *token, struct arena *arena, const char *file, struct error *err);

#endif
