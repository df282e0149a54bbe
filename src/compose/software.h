/* The software on this machine's disks, as far as the path probe has found it yet. */
#ifndef BERTH_COMPOSE_SOFTWARE_H
#define BERTH_COMPOSE_SOFTWARE_H

#include "base/words.h"

/* Each NAME and NAME/VERSION under the directories of MODULEPATH, sorted. */
struct words software_modules(struct arena *arena);
struct words software_conda_environments(struct arena *arena);
/* Those in LIST, the text of conda's environments.txt, which may be NULL. */
struct words software_conda_names(const char *list, struct arena *arena);

#endif
