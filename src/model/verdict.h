/* Whether a job would run, what it would cost, and what is wrong with it. */
#ifndef BERTH_MODEL_VERDICT_H
#define BERTH_MODEL_VERDICT_H

#include "base/arena.h"
#include "model/currency.h"
#include "model/request.h"

/* Which machines a script's jobs match, where a scheduler matches jobs to machines. */

/* One thing that a job requires of a machine, or machines of the job. */
struct condition {
	const char *text;
	enum field field;
	int64_t met_by; /* machines that meet it, whatever else they lack */
	int64_t costs;	/* how many more would match without it */
};

/* Jobs with the same request. An amount that is not known is UNKNOWN. */
struct match {
	int64_t jobs;
	int64_t cpus, mem_bytes, disk_bytes, gpus; /* of each job, with defaults applied */
	int64_t pool;				   /* all of the machines */
	int64_t now, if_idle;			   /* those that match: as they are, and emptied */
	int64_t undecided;			   /* others, which may or may not */
	struct words machines;			   /* the names of IF_IDLE */
	struct condition *conditions;
	size_t condition_count;
};

/* From best to worst: a later verdict overrides an earlier one. */
enum verdict { VERDICT_RUNS, VERDICT_UNKNOWN, VERDICT_NEVER_STARTS, VERDICT_REFUSED };

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR };

/* Replaces the REMOVED bytes at OFFSET of a script. */
struct edit {
	size_t offset, removed;
	const char *inserted;
};

struct edits {
	struct edit *items;
	size_t count;
};

/* How far a job is from a limit. ASKED is below ALLOWED where that is a minimum. */
struct overage {
	const char *resource; /* NULL if the fault is no matter of size */
	enum scope scope;
	int64_t asked, allowed;
	const char *source;
};

/* What a job that must wait is waiting for. */
enum wait_cause { WAITS_FOR_OTHER, WAITS_FOR_NODES, WAITS_FOR_LIMIT, WAITS_FOR_TIME };

struct finding {
	enum severity severity;
	const char *rule; /* a stable name, listed in the manual */
	enum field field;
	size_t line;	     /* from 1; 0 if no one line is at fault */
	const char *message; /* whole sentences: what was asked, the limit, and whose it is */
	const char *brief;   /* a few words to stand beside a field, as "over budget", or NULL */
	const char *fix;     /* a sentence, or NULL */
	size_t part;	     /* of a heterogeneous job, from 0 */
	struct overage overage;
	enum wait_cause waits_for; /* under the rule "waits" */
	int64_t until_s;	   /* with WAITS_FOR_TIME */
	struct edits edits;	   /* what FIX says, where the text alone is at fault */
	const char *change;	   /* what they do, if FIX says more than that */
	bool edits_lose;	   /* they leave out something that was asked for */
	bool edits_are_exact; /* they guess at nothing: the text plainly says so, in a wrong form */
	bool is_of_body;      /* it is about what happens once the job has started */
};

/* What a job takes from the budgets of one currency, in thousandths of it. */
struct price {
	struct currency currency;
	int64_t min_msu, max_msu;
	int64_t left_msu; /* before this job; UNKNOWN if there is no budget, or it is hidden */
	bool is_shown;	  /* even at 0: it is all that one placement or component is charged */
};

struct prices {
	struct price items[MAX_CURRENCIES];
	size_t count;
};

/* The charge if the job uses all of its time. */
struct cost {
	bool known;
	/* In thousandths of an SU, whatever pays: for comparing jobs. People are shown PRICES. */
	int64_t min_msu, max_msu;
	const char *basis; /* what sets the price, as "2 h100 GPUs at 288 SU per hour", or NULL */
	bool in_credits;   /* of the site, and estimated from its published rates */
	bool is_free;	   /* the site sets no prices, and no budget pays */
	struct prices prices; /* may be left empty for SUs alone: read them with cost_prices */
};

enum start { START_UNKNOWN, START_FITS_NOW, START_WAITS };

struct check_result {
	enum verdict verdict;
	enum start start; /* of a job that runs */
	struct cost cost;
	const char *queue, *account, *qos; /* once defaults are applied; NULL if there is none */
	struct limit wall_s;
	bool preemptible;    /* another job could stop it */
	bool hits_known_bug; /* it fits, but the scheduler may not find the way, so it is a poor fix
			      */
	bool needs_dry_run;  /* this is a best guess, which only the scheduler can make firm */
	bool confirmed;	     /* the scheduler was asked, and answered */
	bool beyond_dry_run; /* a dry run tests another job, so its finding no nodes says nothing */
	bool fails_at_once;  /* if it starts, its script is certain to die */
	bool awaits_files; /* a look at the disks has not come back, so there may be more to find */
	const char *reason; /* the scheduler's own error or pending reason for the job, or NULL */
	struct match *matches; /* none, unless the scheduler matches jobs to machines */
	size_t match_count;
	struct finding *findings;
	size_t finding_count;
};

/* The stable names that JSON carries. */
const char *verdict_name(enum verdict verdict);
const char *severity_name(enum severity severity);
/*
 * Whether the scheduler is known not to start the job. An unknown verdict with an error leaves open
 * only whether it would be refused or left waiting.
 */
bool check_result_cannot_run(const struct check_result *result);
/* Whether it cannot run, or would fail at once: either way it is not sent unforced. */
bool check_result_blocks(const struct check_result *result);
/* Makes COST cover OTHER too. */
void cost_widen(struct cost *cost, struct cost other);
/* Adds the cost of another PART of the same job. */
void cost_add(struct cost *cost, struct cost part, struct arena *arena);
/* One for each currency in which the job is charged, and at least one. */
struct prices cost_prices(const struct cost *cost);
/* The first of them. */
struct price cost_price(const struct cost *cost);
/* The most that it takes from a budget in CURRENCY; UNKNOWN if that cannot be told. */
int64_t cost_max_msu(const struct cost *cost, struct currency currency);
/* "288 SU", "48 to 144 SU", "160 CPU-hours and 20 GPU-hours" or "cost unknown". */
struct label cost_format(struct cost cost);
/* What its budgets have left, as "900 SU"; empty if there are none, or they are hidden. */
struct label cost_format_left(const struct cost *cost);

#endif
