/* A DAG file, read as DAGMan reads it. */
#ifndef BERTH_ADAPTER_CONDOR_SUBMIT_DAG_H
#define BERTH_ADAPTER_CONDOR_SUBMIT_DAG_H

#include "adapter/condor/submit/submit.h"

struct dag_node {
	const char *name;
	const char *file;      /* a submit file, the name of a description, or a DAG file */
	const char *directory; /* or NULL */
	size_t line;
	bool is_dag, is_splice;
	bool is_skipped;	       /* NOOP or DONE */
	bool follows_work;	       /* a parent or a PRE script may make its files */
	struct native vars, late_vars; /* set before its submit file, and before its queue */
	struct dag_node **children;
	size_t child_count, parent_count;
};

struct dag {
	struct dag_node **nodes;
	size_t node_count;
	struct map nodes_by_name;
	struct map descriptions; /* the texts of those within the file, by name */
	struct dag_node all;	 /* what is said of ALL_NODES */
};

/* Whether TEXT starts with a command of a DAG file, as no submit file can. */
bool dag_is_dag(const char *text);
/* Reads the input of READER, which takes the findings and locates the files. */
struct dag dag_read(struct submit *reader);
/* The macros that NODE's submit file is given, before it and before its queue statement. */
struct submit_setup dag_setup(const struct dag *dag, const struct dag_node *node,
			      struct arena *arena);

#endif
