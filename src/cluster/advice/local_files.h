#ifndef BERTH_CLUSTER_ADVICE_LOCAL_FILES_H
#define BERTH_CLUSTER_ADVICE_LOCAL_FILES_H

#include "adapter/files.h"

/* Those of this machine. */
extern const struct files local_files;

#endif
