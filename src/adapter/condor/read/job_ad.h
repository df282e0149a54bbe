/* A job's ad as the model's job. */
#ifndef BERTH_ADAPTER_CONDOR_READ_JOB_AD_H
#define BERTH_ADAPTER_CONDOR_READ_JOB_AD_H

#include "adapter/condor/classad/classad.h"
#include "model/job.h"

/* Whole ads are seven times the size. */
#define JOB_ATTRIBUTES \
	"ClusterId,ProcId,Owner,ProjectName,AcctGroup,JobBatchName,Cmd,Iwd,Out,Err,JobSubmitFile," \
	"JobStatus,JobUniverse,QDate,ServerTime,JobCurrentStartDate,EnteredCurrentStatus," \
	"TotalSubmitProcs,DAGManJobId,DAGNodeName,DAG_NodesTotal,DAG_NodesDone,DAG_NodesFailed," \
	"RemoteHost,LastRemoteHost,MinHosts,TransferringInput,TransferringOutput,NumJobStarts," \
	"RequestCpus,RequestMemory,RequestGPUs,MemoryUsage,ResidentSetSize,ImageSize," \
	"AllowedExecuteDuration,AllowedJobDuration,HoldReason,HoldReasonCode,HoldReasonSubCode," \
	"LastHoldReasonCode,LastHoldReasonSubCode,RemoveReason,ExitCode,ExitBySignal,ExitSignal," \
	"RemoteWallClockTime,RemoteUserCpu,RemoteSysCpu,GPUsAverageUsage,MemoryProvisioned," \
	"RequestDisk,DiskUsage,DiskProvisioned,StreamOut,TransferOutput,DAGManNodesLog," \
	"JobMaterializeNextProcId,JobMaterializePaused,JobFactoryPaused,JobMaterializePauseReason"

/* The job lives in ARENA, and holds nothing of AD. NULL if AD has no id. */
struct job *condor_job_of(const struct ad *ad, int64_t now_s, struct arena *arena,
			  struct arena *scratch);
/*
 * One record for the jobs that the cluster of AD has yet to materialize; NULL if there are none.
 * AD is the cluster's own, or that of any of its jobs.
 */
struct job *condor_unmade_jobs_of(const struct ad *ad, struct arena *arena, struct arena *scratch);

#endif
