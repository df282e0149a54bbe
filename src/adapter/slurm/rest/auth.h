#ifndef BERTH_ADAPTER_SLURM_REST_AUTH_H
#define BERTH_ADAPTER_SLURM_REST_AUTH_H

#include "run/token.h"

/* How slurmrestd takes a JSON web token. */
extern const struct rest_auth slurm_rest_auth;

#endif
