/* A script as qsub reads it, and edits to its #PBS lines. */
#ifndef BERTH_ADAPTER_PBS_QSUB_SCRIPT_H
#define BERTH_ADAPTER_PBS_QSUB_SCRIPT_H

#include "adapter/pbs/qsub/chunks.h"
#include "adapter/script_text.h"

#define PBS_MARK "#PBS"
/* PBS starts a job in the home directory, so new scripts begin with this. */
#define PBS_CD_WORKDIR "cd \"$PBS_O_WORKDIR\""
/* The resources that say how large a job is, and where it is placed. */
#define SIZE_RESOURCES "select,nodes,procs,ncpus,ngpus,gpus,ppn,mpiprocs,mem,pmem,place,host"
/* The resources that OpenPBS and Torque both have, with their words for a job's size. */
#define COMMON_RESOURCES \
	"arch,cput,file,host,mem,ncpus,nice,nodect,nodes,pcput,pmem,pvmem,software,vmem,walltime," \
	"select,place,ngpus,gpus,mpiprocs,procs"
/* The native key of a request whose chunks may share nodes. */
#define FREE_PLACEMENT "-l place"

/* One line, with those that continue it. END is before its line end. */
struct qsub_directive {
	struct script_line line;
	const char *rest; /* what follows its options, as typed */
};

/* One option, or one item of the list that -l or -W takes. */
struct qsub_setting {
	char letter;
	const char *name;  /* of such an item, or NULL */
	const char *value; /* NULL for a flag; empty for a resource that is only named */
	size_t directive;
	bool joined; /* to the item before it, by a comma */
};

struct qsub_script {
	enum pbs_dialect dialect;
	const struct check_input *input;
	const char *text, *mark;
	struct report *report;
	struct arena *arena;
	struct qsub_directive *directives;
	struct qsub_setting *settings;
	size_t directive_count, setting_count;
	size_t header_end;   /* where a new directive goes */
	size_t body_start;   /* after the directives, and after PBS_CD_WORKDIR */
	size_t command_line; /* the first that is no comment, or 0 */
	bool has_cd_workdir;
	const struct qsub_script *defaults; /* the server's; NULL unless it was loaded */
};

/*
 * Reads the directives, and reports all that is wrong with the text. Where a site does not publish
 * its dialect, it is guessed from the script.
 */
struct qsub_script qsub_load(enum pbs_dialect dialect, const struct check_input *input,
			     struct report *report);
/* Only parses them. FACTS may be NULL. */
struct qsub_script qsub_parse(enum pbs_dialect dialect, const struct facts *facts, const char *text,
			      struct arena *arena);
/* The server's default_qsub_arguments, as a script. SETTINGS may be NULL. */
struct qsub_script qsub_defaults(const struct settings *settings, struct arena *arena);
/* The parts of qsub_load that look at the directives' values, and at the rest of the file. */
void qsub_check_values(struct qsub_script *script);
void qsub_check_layout(struct qsub_script *script);
/* A part of qsub_check_values: whether an option's value, or -l place, has the right form. */
void qsub_check_form(struct qsub_script *script, const struct qsub_setting *setting);
/* A finding on the line of SETTING, which may be NULL. An error refuses the script. */
struct finding *qsub_report(const struct qsub_script *script, const struct qsub_setting *setting,
			    enum rule rule, enum field field, const char *format, ...)
	PRINTF_LIKE(5, 6);
/* Reports that qsub refuses SETTING's value. WHY continues that sentence. */
struct finding *qsub_refuse(struct qsub_script *script, const struct qsub_setting *setting,
			    enum field field, const char *why);

/* The setting that counts, or NULL. */
const struct qsub_setting *qsub_find(const struct qsub_script *script, char letter,
				     const char *name);
const char *qsub_value(const struct qsub_script *script, char letter, const char *name);
/* The resources that count, by name. */
struct native qsub_resources(const struct qsub_script *script);
/* The same two with the server's defaults, where the script is silent. A flag's value is empty. */
const char *qsub_sent_value(const struct qsub_script *script, char letter, const char *name);
struct native qsub_sent_resources(const struct qsub_script *script);
/* 0 for a NULL setting. */
size_t qsub_line(const struct qsub_script *script, const struct qsub_setting *setting);
bool qsub_takes_value(enum pbs_dialect dialect, char letter);
bool qsub_refuses(const struct qsub_script *script);

/* Sets an option wherever it is given, or adds it; or with REMOVES, takes it out. */
struct qsub_change {
	char letter;
	const char *name, *value;
	bool removes;
	const struct qsub_setting *only; /* if set, this one alone is replaced or removed */
};

struct qsub_changes {
	struct qsub_change *items;
	size_t count;
};

/* Adds the change that gives an option VALUE; with none, or an empty one, it is taken out. */
void qsub_set(struct qsub_changes *changes, struct arena *arena, char letter, const char *name,
	      const char *value);
struct edits qsub_edits(const struct qsub_script *script, struct qsub_changes changes);
struct edits qsub_edit(const struct qsub_script *script, struct qsub_change change);
/* Gives FINDING the edits that replace SETTING's value; a NULL VALUE takes it out. */
void qsub_propose(const struct qsub_script *script, struct finding *finding,
		  const struct qsub_setting *setting, const char *value);
/* "-l walltime=01:00:00", quoted as qsub needs. */
const char *qsub_format_setting(char letter, const char *name, const char *value,
				struct arena *arena);

/* What a job's resources say of its nodes. */
struct qsub_shape {
	struct chunks chunks; /* at least one; job-wide memory and GPUs are shared out */
	enum arrangement { PLACE_FREE, PLACE_PACK, PLACE_SCATTER } arrangement;
	bool exclusive, from_select, implicit;
	bool scatters_by_vnode, takes_whole_hosts; /* "vscatter" and "exclhost" */
	int64_t cpu_mem_bytes;			   /* "pmem" */
};

struct qsub_shape qsub_shape_of(struct native resources, enum pbs_dialect dialect,
				struct arena *arena);
/* Its chunks; those that are packed are as one, with all the features of each. */
struct chunks qsub_shape_chunks(const struct qsub_shape *shape, struct arena *arena);
/* What the script means to ask for, even in the other dialect's words. */
struct request qsub_request(const struct qsub_script *script);
/* Whether REQUEST says anything of its nodes. */
bool qsub_asks_for_size(const struct request *request);
/* The changes that make SCRIPT, or a new one if it has no text, ask for the nodes of REQUEST. */
struct qsub_changes qsub_size_changes(const struct qsub_script *script,
				      const struct request *request);
/* NAME, with what qsub would refuse in it replaced. */
const char *qsub_plain_name(const char *name, enum pbs_dialect dialect, struct arena *arena);
/* ARRAY as the dialect writes it; NULL if it cannot. */
const char *qsub_format_array(const char *array, enum pbs_dialect dialect, struct arena *arena);

const char *pbs_write(enum pbs_dialect dialect, const struct check_input *original,
		      const struct request *request, struct arena *arena, enum field *fault,
		      struct error *err);
struct words pbs_interactive(enum pbs_dialect dialect, const struct request *request,
			     const char *shell, struct arena *arena);
struct launch pbs_launch(enum pbs_dialect dialect, const struct facts *facts,
			 const struct request *request, struct arena *arena);

#endif
