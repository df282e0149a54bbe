/* A batch script, read as sbatch reads it, and the edits that change one directive of it. */
#ifndef BERTH_ADAPTER_SLURM_SBATCH_SCRIPT_H
#define BERTH_ADAPTER_SLURM_SBATCH_SCRIPT_H

#include "adapter/script_text.h"
#include "adapter/slurm/sbatch/options.h"

#define SBATCH_MARK "#SBATCH"
#define DEFAULTS_FILE "~/.slurm/defaults"

/* One argument, without its quotes. */
struct word {
	const char *text;
	size_t start, end;
	struct script_line line;
	bool cut; /* by a # within it */
};

struct word_list {
	struct word *items;
	size_t count;
};

/* In order of precedence: a later one overrides an earlier. */
enum directive_origin {
	FROM_DEFAULTS_FILE = -1,
	FROM_SBATCH_LINE,
	FROM_FOREIGN_LINE,
	FROM_VARIABLE
};

struct directive {
	const struct sbatch_option *option;
	const char *value; /* NULL if it has none */
	enum directive_origin origin;
	size_t part;
	struct script_line line;	/* zeroed for a variable or a default */
	size_t start, end;		/* of the option and its value */
	size_t value_start;		/* 0 if the value cannot be replaced by itself */
	bool refused;			/* its value is not valid */
	bool has_default;		/* which each later part gets in its place */
	const char *variable;		/* that gave it, or NULL */
	const struct directive *within; /* the --tres-per-task whose items stand for it, or NULL */
};

struct script {
	const struct check_input *input;
	const char *text;
	struct report *report;
	struct arena *arena;
	struct directive *directives; /* in the order in which sbatch applies them */
	size_t count;
	size_t *part_ends; /* where a new directive would go, for each part */
	size_t part_count;
	size_t body_start;	    /* just after the last directive before the commands */
	struct script_line command; /* the first; its number is 0 if there is none */
	size_t faulty_line;	    /* the last on which a fault of syntax was reported */
};

/* Reads all that it can, and reports what sbatch would refuse or pass over. */
struct script script_read(const struct check_input *input, struct report *report);
/* The same for TEXT alone, with no cluster or environment, and a report of its own. */
struct script script_of_text(const char *text, struct arena *arena);
/* Whether DIRECTIVE counts toward PART, unless a later one overrides it. */
bool directive_reaches(const struct directive *directive, size_t part);
/* The directive that sets OPTION for PART, or NULL. */
const struct directive *script_find(const struct script *script, size_t part,
				    const struct sbatch_option *option);

/* Adds a finding about DIRECTIVE. An error refuses the script. */
struct finding *script_report(const struct script *script, enum rule rule,
			      const struct directive *directive, const char *format, ...)
	PRINTF_LIKE(4, 5);

/* Edits that give DIRECTIVE another OPTION and VALUE, or remove it if OPTION is NULL. */
struct edits script_change(const struct script *script, const struct directive *directive,
			   const struct sbatch_option *option, const char *value);
/* As script_change of OLD; where there is none, edits that add OPTION to PART. */
struct edits script_set(const struct script *script, size_t part, const struct directive *old,
			const struct sbatch_option *option, const char *value);
/* The edit that adds LINE, which has no newline, to the directives of PART. */
struct edit script_insertion(const struct script *script, size_t part, const char *line);
/* Makes FINDING's fix giving DIRECTIVE that VALUE; or with NULL, leaving it out. */
void script_propose(const struct script *script, struct finding *finding,
		    const struct directive *directive, const char *value);
/* Puts FINDING on the line of DIRECTIVE, and makes its fix leaving that out. */
void script_blame(const struct script *script, const struct directive *directive,
		  struct finding *finding);

/* For the files that read a script between them. */

/* Adds the words of LINE from OFFSET on. */
void script_split(struct script *script, struct script_line line, size_t offset,
		  struct word_list *words);
struct directive *script_add(struct script *script, struct directive directive);
/* Turns the words of one part's #SBATCH lines into directives. */
void script_read_arguments(struct script *script, struct word_list words, size_t part);
/* Reports DIRECTIVE and marks it, if its value is not valid. */
void script_check_value(struct script *script, struct directive *directive);
/* The value goes on after a blank: it is WHOLE, up to the offset END. */
void script_report_split_value(struct script *script, struct directive *directive,
			       const char *whole, size_t end);
/* A # within the word ended the value. */
void script_report_cut_value(const struct script *script, const struct directive *directive);
/* Whether a fault on LINE has been reported. From now on, one has. */
bool script_line_is_reported(struct script *script, struct script_line line);
/* If LINE has a character that only looks right, reports it as the cause of a fault there. */
bool script_report_look_alike(struct script *script, struct script_line line);
/* Reads #BSUB or #PBS lines. */
void script_read_foreign(struct script *script);
/* Reads DEFAULTS_FILE, where the site's cli_filter does. */
void script_read_defaults(struct script *script);
/* Reports what makes the file no script, and the lines that only look like directives. */
void script_check_layout(const struct script *script);
/* Reports directives that are valid, but unlikely to do what was meant. */
void script_check_meaning(const struct script *script);
/* Reports the options that sbatch refuses together, or on this cluster. */
void script_check_conflicts(const struct script *script);
/* Leaves to a dry run, or unknown, whatever DIRECTIVE does that berth does not work out. */
void script_check_unmodelled(const struct script *script, const struct directive *directive);

#endif
