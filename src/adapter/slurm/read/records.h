/*
 * Where a record enters a snapshot, under the keys and in the spellings of Slurm's commands.
 * The query's state must be that of the reader in whose file the function is.
 */
#ifndef BERTH_ADAPTER_SLURM_READ_RECORDS_H
#define BERTH_ADAPTER_SLURM_READ_RECORDS_H

#include "run/query.h"

/* Fills in the settings from their native keys. */
void slurm_take_settings(struct query *query);

/* Each is false if its record is bad. */
bool slurm_take_job(struct query *query, struct native pairs);
bool slurm_take_node(struct query *query, struct native pairs);
bool slurm_take_qos(struct query *query, struct native row);
bool slurm_take_assoc(struct query *query, struct native row);
bool slurm_take_account(struct query *query, struct native row);
/* These keep PAIRS, which must be in the snapshot's arena. */
bool slurm_take_partition(struct query *query, struct native pairs);
bool slurm_take_reservation(struct query *query, struct native pairs);

#endif
