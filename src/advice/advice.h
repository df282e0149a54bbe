/*
 * The questions put to a script or a request: will it run, how can it be fixed, where should
 * it go. None calls the scheduler. All that they return lives in the checker's arena or points
 * into its facts.
 */
#ifndef BERTH_ADVICE_ADVICE_H
#define BERTH_ADVICE_ADVICE_H

#include "adapter/adapter.h"
#include "storage/job_disks.h"

struct checker {
	const struct adapter *adapter;
	struct facts facts;
	char *const *environment; /* the one that a submission would have; NULL for an empty one */
	bool local_files;	  /* whether a script's paths can be looked for on this machine */
	bool never_waits;	  /* for the filesystem; a path not yet probed is unknown */
	bool is_interactive;	  /* the script stands for a job on a terminal, which has no log */
	const char *path;	  /* of the script, if it is a file */
	const char *directory;	  /* that it is submitted from; NULL for the present one */
	const struct filter_rules *filter; /* or NULL */
	const struct dry_run *dry_run;	   /* of the script to be checked, or NULL */
	bool is_model_exact; /* the cluster is made up, so the model needs no confirming */
	struct arena *arena;
	struct budget_list budgets; /* to warn of those that are not enforced */
	struct job_disks disks;
};

/* A checker for scripts that would be submitted from here, by the cluster's current facts. */
struct checker cluster_checker(const struct cluster *cluster, struct arena *arena);
/* One that goes by the scheduler's rules alone, and so costs nothing to make. */
struct checker cluster_bare_checker(const struct cluster *cluster, struct arena *arena);

struct review {
	struct request request; /* as the scheduler reads it */
	struct check_result result;
};

/* TEXT ends in NUL, but may hold others. Findings come most severe first, then by line. */
struct review advice_check(const struct checker *checker, const char *text, size_t length);

/* What the script itself asks for, as a form shows it: no variable or default is applied. */
struct request advice_read(const struct checker *checker, const char *text, size_t length);

/*
 * A script that asks for REQUEST. With an ORIGINAL, that script with only the lines changed
 * that must be; without, a new and commented one. No member can become a directive or command
 * of its own: one that cannot be written safely gives NULL, with its field in *FAULT.
 */
const char *advice_write(const struct checker *checker, const struct request *request,
			 const char *original, enum field *fault, struct error *err);

/* The command that runs REQUEST's body, or else a shell, on a node with the terminal attached. */
struct words advice_interactive(const struct checker *checker, const struct request *request);

/* A change after which the job runs, as checked. */
struct fix {
	const char *summary; /* as "Use QOS scavenger" or "Shorten it to 3 days"; one line */
	bool keeps_purpose;  /* false if the job gets less than it asked for */
	bool changes_account;
	bool is_automatic;  /* an error requires it, and it guesses at nothing */
	const char *script; /* all of the fixed text */
	struct review review;
};

struct fix_list {
	struct fix *items; /* the best first; at most one is automatic */
	size_t count;
};

/*
 * For a job that cannot run, each fixes all of its errors, and leaves its warnings alone where it
 * can. For one that runs, each follows one of its warnings, and the last all of them.
 */
struct fix_list advice_fixes(const struct checker *checker, const char *text, size_t length);
/*
 * What may be done unasked: the automatic one of FIXES, or else the corrections of the text that
 * guess at nothing, which may leave other errors. Its script is NULL if there is nothing.
 */
struct fix advice_automatic_fix(const struct checker *checker, const char *text, size_t length,
				struct fix_list fixes);

/* REQUEST with a queue, account, QOS and GPU type filled in. */
struct run_option {
	struct request request; /* sets an account or QOS only where the default will not do */
	struct check_result result;
};

struct run_option_list {
	struct run_option *items;
	size_t count;
};

/*
 * Where REQUEST could go, best first: one option for each queue and GPU type that the user may
 * use, those that would not run last. With KEEP_CHOICES, what REQUEST already names is left alone.
 */
struct run_option_list advice_rank(const struct checker *checker, const struct request *request,
				   bool keep_choices);

/* The most that FIELD can be with the rest of REQUEST as it is, and whose limit that is. */
struct limit advice_max(const struct checker *checker, const struct request *request,
			enum field field);
/* The same, and much faster if LIKELY is the answer. LIKELY is 0 for no guess. */
struct limit advice_max_near(const struct checker *checker, const struct request *request,
			     enum field field, int64_t likely);

/* The names that the user could give for a queue, account, QOS, GPU type or feature. */
struct words advice_choices(const struct checker *checker, const struct request *request,
			    enum field field);

/* automatic.c: which fix may be applied without being chosen. berth-rules(7) states these rules. */

/* Whether FINDING is an error whose edits only write what the script says as it must be written. */
bool finding_has_exact_edits(const struct finding *finding);

/*
 * The best of FIXES that keeps the job of ASKED, or NULL. The fixes must differ from ASKED only in
 * their requests.
 */
struct fix *automatic_choice(const struct checker *checker, const struct review *asked,
			     struct fix_list fixes);

#endif
