/* The resources that a server knows: its own, and those that the site has added. */
#ifndef BERTH_ADAPTER_PBS_SERVER_RESOURCES_H
#define BERTH_ADAPTER_PBS_SERVER_RESOURCES_H

#include "adapter/pbs/qsub/script.h"

/* A native key of the settings: qmgr has listed all of the site's resources. */
#define RESOURCES_LISTED "resources_listed"

/* These say how a chunk is used, not where it may lie. */
#define NOT_OF_NODES \
	"ompthreads,mpiprocs,vmem,cpp,mics,shared,default,exclusive,exclusive_thread," \
	"exclusive_process,reseterr"

/* Whether the resource NAME belongs in a chunk, on OpenPBS. */
bool pbs_resource_is_of_hosts(const struct facts *facts, const char *name);
/*
 * Reports the resources that the server would refuse; a job that is ROUTED is dropped for an
 * unknown one instead. Returns why the verdict cannot be firm, or NULL.
 */
const char *pbs_check_resources(struct qsub_script *script, bool routed);
/* A resource of the site that nothing sets, so that only a hook can be reading it; or NULL. */
const char *pbs_sign_of_hooks(const struct facts *facts);

#endif
