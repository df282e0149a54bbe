/* A job in the queue. Strings are the owner's raw bytes; NULL or UNKNOWN where not told. */
#ifndef BERTH_MODEL_JOB_H
#define BERTH_MODEL_JOB_H

#include "base/amount.h"
#include "model/limit.h"
#include "model/request.h"

/* How far back a history goes. */
enum { HISTORY_DAYS = 14 };

enum job_state {
	JOB_UNKNOWN,
	JOB_RUNNING,
	JOB_STARTING,
	JOB_ENDING,
	JOB_SUSPENDED,
	JOB_PENDING,
	JOB_HELD,
	JOB_COMPLETED,
	JOB_CANCELLED,
	JOB_FAILED,
	JOB_STATE_COUNT
};

enum job_end {
	END_UNKNOWN, /* or it has not ended */
	END_COMPLETED,
	END_EXIT_CODE,
	END_SIGNAL,
	END_OUT_OF_MEMORY,
	END_OUT_OF_TIME,
	END_PREEMPTED,
	END_NODE_FAILED,
	END_CANCELLED,
	END_NOT_LAUNCHED, /* it got its nodes, but could not be set up on them */
};

/* What the scheduler's reason comes to. */
enum job_wait {
	WAIT_UNKNOWN,
	WAIT_IN_LINE,
	WAIT_AT_LIMIT,
	WAIT_OTHERWISE,
	WAIT_IN_DOUBT, /* it broke a limit when it was last tried, and may or may not again */
};

/* What only some sources tell of a job. */
struct job_detail {
	const char *output, *errors, *script; /* paths; a relative one starts from its directory */
	enum job_end end;
	int64_t end_s, exit_code, signal;
	int64_t cpu_ms, peak_mem_bytes; /* as measured */
	bool peak_is_estimate;		/* from tasks that may not have peaked together */
	bool logs_at_end;		/* they stay on the node until it ends */
	bool interactive;		/* so it has no script and no log */
	const char *number;		/* a second id, which a task of an array has to itself */
	const char *unique_id;		/* one that no other job will ever have: Slurm's SLUID */
	int64_t restarts;
	const char *indexes;	       /* of its tasks in the array, as a request gives them */
	const char *command;	       /* that submitted it */
	const struct request *request; /* that of one task; like jobs may share it */
	const struct native *record; /* of a waiting job, the scheduler's own fields; shared too */
};

struct job {
	const char *id;	   /* as the scheduler's commands take it */
	const char *group; /* the id of its array or batch, or NULL */
	int64_t tasks;	   /* how many jobs this record stands for: a pending array is one record */
	const char *name, *user, *account, *queue, *qos;
	enum job_state state;
	bool stuck;	 /* pending for a reason that waiting cannot cure */
	bool hold_lifts; /* held by the scheduler, which also releases it, as for a dependency */
	enum job_wait wait;
	const char *native_state;
	const char *reason;	  /* the scheduler's code */
	const char *reason_words; /* the same in plain words */
	const char *dependency, *directory;
	const char *nodes; /* a host list, once it has nodes */
	int64_t node_count, cpus, mem_bytes, gpus;
	const char *gpu_type;
	int64_t gpu_shards; /* shares of GPUs that other jobs use too; they are not among GPUS */
	int64_t billing;    /* the rate of charge; only a started job has one */
	int64_t priority;
	struct limit wall_s;
	int64_t submit_s;
	int64_t start_s;   /* for a pending job, the scheduler's guess */
	int64_t elapsed_s; /* when the snapshot was taken */
	const struct job_detail *detail;
};

struct job_list {
	struct job **items;
	size_t count;
	/* Of a list from the accounting: how far back it goes, and whether it has others' jobs. */
	int64_t since_s;
	bool hides_others;
	/* Of the viewer's queue: those that have just left it, if the scheduler still tells. */
	struct job **ended;
	size_t ended_count;
};

/* The stable name that JSON carries. */
const char *job_state_name(enum job_state state);
/* The plain word that people see: "waiting" or "stuck" for a pending job. */
const char *job_state_word(const struct job *job);
/* Whether it holds nodes. */
bool job_is_active(const struct job *job);
bool job_is_waiting(const struct job *job); /* pending or held */
/* Whether it is held until someone releases it. */
bool job_awaits_release(const struct job *job);
bool job_has_ended(const struct job *job);
struct job_detail job_detail_unknown(void);
/* The job's detail, or one in which all is unknown. */
const struct job_detail *job_detail_of(const struct job *job);
/* How it ended, as "out of memory" or "exit code 3". */
struct label job_outcome(const struct job *job);
/* The stable name that JSON carries; NULL if it is unknown. */
const char *job_end_name(enum job_end end);
/* What one task of JOB asks for: the scheduler's word, or else an even spread of its totals. */
struct request job_request(const struct job *job);

#endif
