/*
 * A job's log. A child reads it a piece at a time, so that neither its size nor a dead
 * mount matters. Each read opens the file again, since NFS shows new data only on open.
 */
#ifndef BERTH_JOBS_LOG_H
#define BERTH_JOBS_LOG_H

#include "jobs/script.h"

enum { LOG_END = -1 };

/* A zeroed log is closed. It must not move while it is open. Signals must be being caught. */
struct log {
	struct cluster *cluster;
	struct script_search search;
	bool errors;
	bool comes_later;  /* when the job ends */
	bool is_lost;	   /* the scheduler could not deliver it */
	struct buf peek;   /* a line of sh that prints it from the node meanwhile; or empty */
	struct buf path;   /* empty until it is known */
	const char *guess; /* the likely path, while a glob looks for the real one */
	const char *fixed; /* the whole text, if it is not a file */
	struct arena arena;
	struct task capture;
	bool searching;
	bool wants_time; /* set it to have WRITTEN_S read */

	/* The last answer. */
	struct error trouble; /* empty if there is none */
	bool absent;	      /* the trouble is that the file does not exist */
	struct buf piece;
	int64_t from, size, written_s;
	int64_t match; /* UNKNOWN if there is none */
};

void log_open(struct log *log, struct cluster *cluster, const struct job *job, bool errors);
/* Shows TEXT, which must outlast LOG, in the same way. */
void log_open_text(struct log *log, const char *text);
/* True once the path is known, or the trouble is. JOB is the same, as the cluster has it now. */
bool log_locate(struct log *log, const struct job *job);
/* From its errors to its output, with what has been found out so far. Locate it again. */
void log_switch_to_output(struct log *log);
void log_close(struct log *log);

/* Asks for COUNT bytes from FROM, or for the last if FROM is LOG_END or past the end. */
void log_ask(struct log *log, int64_t from, int64_t count);
/* Searches for TEXT, ignoring case: backwards from OFFSET, or forwards with LATER. */
void log_ask_match(struct log *log, const char *text, int64_t offset, bool later);
/* True unless an answer is still to come. */
bool log_collect(struct log *log);

#endif
