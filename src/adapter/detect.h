/* Which scheduler a machine has. The caller looks at the machine, here or over ssh. */
#ifndef BERTH_ADAPTER_DETECT_H
#define BERTH_ADAPTER_DETECT_H

#include "adapter/adapter.h"

#define SCHEDULER_VARIABLE "BERTH_SCHEDULER"

/* What a machine has of one scheduler. */
struct installation {
	const char *program;	/* the path of its first program, or NULL */
	bool has_configuration; /* its configuration file can be read */
	const char *version;	/* what PROGRAM --version prints; NULL if not asked yet */
};

struct detect_input {
	const char *host; /* NULL for this machine */
	const char *path; /* the PATH on which the programs were found */
	char *const *environment;
	const struct installation *installed; /* one for each of adapters */
	/*
	 * Gives a version that was not asked yet; or NULL, with ERR filled. Without this function,
	 * a scheduler whose version matters is guessed, but only if there is no other kind.
	 */
	const char *(*ask_version)(struct arena *arena, const char *program, struct error *err);
};

/* The one that SCHEDULER_VARIABLE's value NAME stands for. */
const struct adapter *detect_named(const char *name, struct arena *arena, struct error *err);
/* Of those installed, one that is configured, and then the first on the PATH; or NULL. */
const struct adapter *detect_scheduler(const struct detect_input *input, struct arena *arena,
				       struct error *err);

#endif
