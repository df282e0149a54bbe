/* A job. Strings are raw, as its owner gave them. What is not reported is NULL or UNKNOWN. */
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

/* What the scheduler's reason for a pending job means. */
enum job_wait {
	WAIT_UNKNOWN,
	WAIT_IN_LINE,
	WAIT_AT_LIMIT,
	WAIT_OTHERWISE,
	WAIT_IN_DOUBT, /* it broke a limit when it was last tried, and may or may not again */
};

/* What only some sources report. */
struct job_detail {
	const char *output, *errors, *script; /* paths; a relative one starts from its directory */
	enum job_end end;
	int64_t end_s, exit_code, signal;
	int64_t cpu_ms, peak_mem_bytes; /* as measured */
	bool peak_is_estimate;		/* summed over tasks that may peak at different times */
	int64_t gpu_percent;   /* how busy its GPUs were, summed: 200 for two in full use */
	bool gpu_is_peak;      /* that is their busiest moment, and not the mean */
	bool logs_at_end;      /* the logs stay on the node until the job ends */
	bool logs_lost;	       /* they could not be copied from there */
	bool interactive;      /* so it has no script and no log */
	const char *number;    /* an array task's own job id: Slurm's JobIDRaw */
	const char *unique_id; /* one that no other job will ever have: Slurm's SLUID */
	int64_t restarts;
	const char *indexes;	       /* of its tasks in the array, as a request gives them */
	const char *command;	       /* that submitted it */
	const struct request *request; /* of one task; similar jobs share it */
	const struct native *record; /* of a waiting job, the scheduler's own fields; shared too */
};

struct job {
	const char *id;	   /* as the scheduler's commands take it */
	const char *group; /* the id of its array or batch, or NULL */
	int64_t tasks;	   /* more than 1 for the pending tasks of an array */
	const char *name, *user, *account, *queue, *qos;
	enum job_state state;
	bool stuck;	 /* pending, and waiting will not help */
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
	int64_t billing;    /* the billing TRES; only a started job has one */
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
	/* For a list from accounting: how far back it goes, and whether it hides other users. */
	int64_t since_s;
	bool hides_others;
	/* For the user's queue: jobs that have just ended, if the scheduler still lists them. */
	struct job **ended;
	size_t ended_count;
};

enum member_type { MEMBER_TEXT, MEMBER_AMOUNT, MEMBER_FLAG, MEMBER_ENUM, MEMBER_LIMIT };

/* What a member holds, which tells the anonymizer what to do with it. */
enum member_content {
	HOLDS_PRIVATE_TEXT, /* paths and commands */
	HOLDS_FIGURE,
	HOLDS_CLUSTER_WORD,
	HOLDS_SENTENCE, /* the scheduler's, which may name people and paths */
	HOLDS_ID_WITH_HOST,
	HOLDS_STATE, /* as "CANCELLED by 1001" */
	HOLDS_JOB_NAME,
	HOLDS_ACCOUNT,
	HOLDS_USER,
};

/* The JSON lists that have a member. */
enum { IN_JOBS = 1, IN_HISTORY = 2, IN_BOTH = IN_JOBS | IN_HISTORY };

struct job_member {
	bool in_detail;
	size_t offset;
	enum member_type type;
	enum member_content content;
	const char *json_name;
	unsigned json_lists;
};

/* Each member of a job and of its detail, except the request and the record. */
extern const struct job_member job_members[];
extern const size_t job_member_count;

/* Where JOB has MEMBER's value. */
const void *job_member_of(const struct job *job, const struct job_member *member);
/* What a reader starts from: each amount is UNKNOWN, and each text NULL. */
struct job job_unknown(void);
/* A copy that outlasts the snapshot. It has no request, no record and no source of its limit. */
struct job job_copy(const struct job *job, struct arena *arena);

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
/* What one task of JOB asks for, as the scheduler reports it; or else its totals per node. */
struct request job_request(const struct job *job);

#endif
