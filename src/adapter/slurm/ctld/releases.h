/* What differs between releases of Slurm, as one table. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_RELEASES_H
#define BERTH_ADAPTER_SLURM_CTLD_RELEASES_H

#include "model/snapshot.h"

/* Each is described beside its releases, in releases.c. */
enum behaviour {
	/* Partitions. */
	ACCOUNT_LISTS_COVER_CHILDREN,
	GROUPS_REFUSE_ONLY_IF_ENFORCED,
	/* The job's options. */
	NODELIST_IS_A_CHOICE,
	DEADLINE_REFUSES_TIME_LIMIT,
	QOS_MAY_BE_A_LIST,
	BEHAVIOUR_COUNT
};

/* Whether the controller's release behaves so. One that is not known is taken for the newest. */
bool slurm_does(const struct facts *facts, enum behaviour behaviour);
/* Whether it is older or newer than every release that the table was measured on. */
bool slurm_release_is_unmeasured(const struct facts *facts);

#endif
