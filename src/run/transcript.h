/*
 * What the commands of one query printed, byte for byte. The cache and recordings both hold
 * these, so both are read by the parsers that read a live cluster. data/README.md has the form.
 */
#ifndef BERTH_RUN_TRANSCRIPT_H
#define BERTH_RUN_TRANSCRIPT_H

#include "run/command.h"

enum { TOKEN_LENGTH = 10 };

struct transcript_writer {
	int fd; /* borrowed; -1 writes nothing */
	const char *token;
	int failure; /* the first errno */
};

void transcript_begin(struct transcript_writer *writer, int64_t taken_ms);
void transcript_begin_stage(struct transcript_writer *writer, const char *name, struct words argv);
void transcript_add_output(struct transcript_writer *writer, const char *bytes, size_t length);
void transcript_end_stage(struct transcript_writer *writer, const struct command_end *end);

/* A view of bytes that the caller keeps. */
struct transcript {
	const char *bytes;
	size_t length;
	char token[TOKEN_LENGTH + 1];
	int64_t taken_ms;
	bool has_local_times; /* format 1, in which PBS's were not asked for in UTC */
	bool is_mapped;	      /* BYTES map a file, and need not stay in memory */
};

/* Reads the heading alone, which lies in the first TRANSCRIPT_HEADING_BYTES. */
enum { TRANSCRIPT_HEADING_BYTES = 96 };
bool transcript_open(struct transcript *transcript, const char *bytes, size_t length,
		     struct error *err);

struct transcript_stage {
	const char *output;
	size_t output_length;
	struct command_end end;
};

/* The bytes before AT have been read, so a mapped file's pages there leave the process. */
void transcript_release(const struct transcript *transcript, const char *at);
/* A stage that is absent, or not whole, ends as ENDED_UNRECORDED. */
struct transcript_stage transcript_find(const struct transcript *transcript, const char *name,
					struct arena *arena);

#endif
