#include "adapter/slurm/rest/auth.h"

/* 'scontrol token' writes "sun"; the others come from an identity provider. */
static const char *const user_claims[] = {"sun", "username", "preferred_username", NULL};

const struct rest_auth slurm_rest_auth = {
	.user_header = "X-SLURM-USER-NAME",
	.token_header = "X-SLURM-USER-TOKEN",
	.variable = "SLURM_JWT",
	.token_command = "scontrol token",
	.user_claims = user_claims,
};
