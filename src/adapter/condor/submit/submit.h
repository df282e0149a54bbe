/* A submit file, read as condor_submit reads it. No command that it names is ever run. */
#ifndef BERTH_ADAPTER_CONDOR_SUBMIT_SUBMIT_H
#define BERTH_ADAPTER_CONDOR_SUBMIT_SUBMIT_H

#include "adapter/condor/classad/classad.h"
#include "adapter/script_text.h"
#include "base/map.h"

/* The environment variable in which a job of berth's finds its number, and the macro behind it. */
#define TASK_VARIABLE "TASK_ID"
#define TASK_MACRO "task"
#define TASK_ENVIRONMENT "\"" TASK_VARIABLE "=$INT(" TASK_MACRO ")\""

/* It stands for a job's number while a value is expanded. */
#define INDEX_MARK "\x01"

/* A request's commands are arguments of a shell, whose own script is under this macro. */
#define BODY_SHELL "/bin/bash"
#define WRAPPER_MACRO "wrapper"
/* With preserve_relative_paths, the gathered outputs would come back within their directory. */
#define OUTPUTS_REMAP "\"" GATHERED_OUTPUTS " = .\""

/* The keys of two settings that no field of a request stands for. */
#define DIRECTORY_KEYS "initialdir initial_dir iwd"
#define ERROR_KEYS "error stderr"

/* Endings for submit_default_file. */
#define DEFAULT_OUTPUT ".$(Process).out"
#define DEFAULT_LOG ".log"

enum { MAX_FINDINGS = 200 };
/* Work is counted in macros expanded and bytes read; 10,000 jobs of 40 settings take half of it. */
enum { MAX_WORK = 10000000, LINE_WORK = 4, SETTING_WORK = 10, JOB_WORK = 100, CHECK_WORK = 5000 };

/* A statement, most often "key = value". */
struct statement {
	const char *key;	   /* as written, but with "MY." for "+" */
	const char *value;	   /* before its macros are expanded */
	size_t line;		   /* in an included file, that of the include */
	size_t start, end;	   /* in the text, with its line end; equal in an included file */
	struct statement *earlier; /* under the same key */
	bool used;
};

/* One of the things that must hold of a machine. */
struct clause {
	const struct expr *expr;
	const char *text;
	enum field field;
	const struct statement *setting; /* NULL if condor_submit adds it by itself */
	const char *amount;		 /* the attribute that must be large enough, or NULL */
};

/* The jobs that have the same requirements, as in an autocluster. */
struct job_class {
	int64_t jobs, first_job;
	struct ad ad;
	struct clause *clauses;
	size_t clause_count;
	const struct expr *on_gpus; /* the clauses on GPUs together, since one GPU must meet all */
	const char *universe;	    /* in lower case */
	const char *key;
	bool is_transformed;	   /* in its requests or its requirements */
	bool has_other_attributes; /* set by commands that berth does not follow */
};

enum queue_form { FORM_COUNT, FORM_IN, FORM_FROM, FORM_MATCHING };

struct queue_statement {
	struct submit *submit;
	struct statement at;
	enum queue_form form;
	int64_t count; /* for each item */
	int64_t first_process;
	struct words variables, items;
	bool items_unknown, reads_disk;
};

/* What a file is read with, besides its text. Any member may be zero. */
struct submit_setup {
	const char *directory;		   /* that it is submitted from, if not the present one */
	struct native macros, late_macros; /* set before the text, and before each queue */
	bool follows_work;		   /* which may yet make the files that it names */
	bool skips_paths;
	struct map *matched; /* the keys of the classes that need no verdict again */
	struct arena *matched_arena;
	size_t *work; /* to add its own to */
	/* Called with the settings that are in force at each queue statement. */
	void (*at_queue)(struct submit *submit, const struct queue_statement *queuing,
			 void *context);
	void *context;
};

struct submit {
	const struct check_input *input;
	const struct submit_setup *setup;
	struct report *report;
	struct arena *arena;

	/* While the text is walked. */
	struct map macros;
	struct native job_macros; /* Process, a queue statement's variables, and the like */
	bool varies;		  /* one of those has been expanded */
	size_t work;		  /* done so far */
	size_t names_seen;	  /* in directories, to match patterns */

	struct statement **settings;
	size_t setting_count;
	struct statement first_queue, last_queue; /* their lines are 0 if there is none */
	struct native first_job_macros;
	size_t first_queue_settings; /* how many settings come before it */
	bool is_incomplete;	     /* a part could not be read */
	int64_t job_count;
	struct map classes_by_key;
	struct job_class **classes;
	size_t class_count;
	struct request request; /* of the first job */
};

/* One logical line at a time. */
struct line_reader {
	const char *text, *at;
	size_t number;
	const struct statement *include; /* that brought this text in, or NULL */
};

/* A file that a statement includes. Both are NULL if it is known not to exist. */
struct included_file {
	const char *text;
	const char *doubt; /* why berth cannot tell what it holds */
};

/* file.c */
struct submit submit_read(const struct check_input *input, struct report *report);
struct submit submit_read_with(const struct check_input *input, const struct submit_setup *setup,
			       struct report *report);
/* Gives the line in STATEMENT's value, with its place. Passes comments and blank lines. */
bool submit_next_line(struct line_reader *lines, struct statement *statement, struct arena *arena);

/* queue.c */
void submit_queue(struct submit *submit, struct line_reader *lines,
		  const struct statement *statement);
/* Sets Process and the like to those of the statement's JOB, which counts from 0. */
void submit_set_job_macros(const struct queue_statement *queuing, int64_t job);
bool submit_materializes_late(struct submit *submit);

/* macros.c */
/* The setting in force under the first of the blank-separated KEYS that has one; or NULL. */
struct statement *submit_setting(struct submit *submit, const char *keys);
void submit_define(struct submit *submit, struct statement setting);
/* As settings that stand on no line. */
void submit_define_all(struct submit *submit, struct native macros);
/* TEXT, which is AT's value or a part of it, with its macros expanded. */
const char *submit_expand(struct submit *submit, const struct statement *at, const char *text);
/* The expanded value under KEYS; NULL if that is empty or absent. */
const char *submit_value(struct submit *submit, const char *keys);
/* The value of the expression TEXT, outside any ad. */
struct value submit_evaluate(const char *text, struct arena *arena);

/* job.c */
/* The job that the settings now describe. Its faults are reported. */
struct job_class *submit_job_class(struct submit *submit);
/* "12.6" as HTCondor counts CUDA releases, 12060; UNKNOWN if TEXT is no such number. */
int64_t submit_cuda(const char *text);

/* attributes.c */
void submit_add_tested_attributes(struct submit *submit, struct job_class *job_class);

/* sent_files.c */
struct needed_files {
	struct words inputs;	  /* as transfer_input_files lists them */
	struct words directories; /* that it only writes into, and does not make */
};

/* What REQUEST's commands name below the present directory, or import. */
struct needed_files submit_needed_files(const struct check_input *input,
					const struct request *request, struct arena *arena);

/* wrapper.c */
#define APPENDS_VARIABLE "appends="
/* The lines that set WRAPPER_MACRO. It makes DIRECTORIES first. */
const char *submit_wrapper_lines(struct words directories, bool gathers, struct arena *arena);
/* Whether these ARGUMENTS of BODY_SHELL are no more than LINES of commands. */
bool submit_wrapped_lines(struct words arguments, struct words *lines);

/* clauses.c */
void submit_add_clauses(struct submit *submit, struct job_class *job_class);

/* commands.c */
/* The keys that set FIELD, the usual one first; empty if none does. */
const char *submit_keys(enum field field);
enum field submit_field(const char *key);
bool submit_is_command(const char *key);
/* The NAME of a KEY such as "request_NAME", if that is a resource of the site's own; or NULL. */
const char *submit_site_resource(const char *key);
/* The command that KEY was most likely meant to be, or NULL. */
const char *submit_meant_command(const char *key, struct arena *arena);

/* arguments.c */
/* False if condor_submit would refuse TEXT as a job's arguments. */
bool submit_split_arguments(const char *text, struct words *words, struct arena *arena,
			    struct error *err);
/* One argument, for the inside of the double quotes. */
const char *submit_quote_argument(const char *word, struct arena *arena);

/* patterns.c */
/* Macros that no pattern stands for are left as they are. */
const char *submit_path_to_patterns(const char *path, struct arena *arena);
/* NULL if HTCondor cannot fill PATH in. */
const char *submit_path_to_macros(const char *path, const struct request *request,
				  struct arena *arena);

/* request.c */
void submit_read_request(struct submit *submit, const struct job_class *job_class);
/* PATTERN as a word of bash, with NUMBER for each INDEX_MARK. */
const char *submit_shell_word(const char *pattern, const char *number, struct arena *arena);
/* The name that berth gives a job's output, or with another ENDING its log. */
const char *submit_default_file(const char *job_name, const char *ending, struct arena *arena);
/* What JOB needs of its GPUs. The part that REQUEST has no member for becomes a native pair. */
void submit_read_gpu_needs(const struct ad *job, struct request *request, struct arena *arena);
/* What finds the GPU type TYPE in a DeviceName. */
const char *submit_gpu_pattern(const char *type, struct arena *arena);
/* The type that CALL looks for by such a pattern, or NULL. */
const char *submit_gpu_type(const struct expr *call, struct arena *arena);

/* requirements.c */
void submit_check_requirements(struct submit *submit, const struct job_class *job_class);

/* mistakes.c, paths.c: what is wrong with the job that the settings now describe. */
void submit_check_job(struct submit *submit, const struct job_class *job_class);
void submit_check_paths(struct submit *submit);
/* What is wrong with the file as a whole. */
void submit_check_file(struct submit *submit);
/* PATH as it can be opened: from here, or else from the submit file's directory. */
const char *submit_locate(struct submit *submit, const char *path);
/* The file NAME, for an include or a list of jobs. With RUNS or a final '|', it is a command. */
struct included_file submit_include(struct submit *submit, const char *name, bool runs);

/* findings.c */
/* A finding on AT, which may be NULL. A second under one rule on one line is dropped. */
struct finding *submit_report(struct submit *submit, enum rule rule, const struct statement *at,
			      const char *format, ...) PRINTF_LIKE(4, 5);
/* The same, for what condor_submit refuses. */
#define submit_refuse(submit, ...) \
	(report_raise((submit)->report, VERDICT_REFUSED), submit_report(submit, __VA_ARGS__))
/* Says "berth cannot tell" and then the rest, which leaves the verdict unknown. */
void submit_report_unknown(struct submit *submit, const struct statement *at, const char *format,
			   ...) PRINTF_LIKE(3, 4);
/* Whether parsing has passed MAX_WORK. If so, that is reported. */
bool submit_over_work_limit(struct submit *submit);
/* Fixes FINDING by putting the line TEXT in place of AT; NULL takes AT out. */
void submit_fix(struct submit *submit, struct finding *finding, const struct statement *at,
		const char *text);
/* The same for AT's value, or for the first OLD within AT. */
void submit_fix_value(struct submit *submit, struct finding *finding, const struct statement *at,
		      const char *value);
void submit_fix_part(struct submit *submit, struct finding *finding, const struct statement *at,
		     const char *old, const char *new);
/* Adds the line TEXT before AT, unless AT is in an included file. */
void submit_fix_before(struct submit *submit, struct finding *finding, const struct statement *at,
		       const char *text);
/* Moves what follows a # in AT's value to a line of its own. */
void submit_fix_comment(struct submit *submit, struct finding *finding, const struct statement *at);
/* The key as a person writes it. */
const char *submit_key_name(const struct statement *setting, struct arena *arena);
/* "\n", or "\r\n" if that is how INPUT's lines end. */
const char *submit_line_end(const struct check_input *input);

#endif
