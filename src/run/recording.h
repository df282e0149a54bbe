/* A directory of transcripts, with recording.yaml to say whose view of what they are. */
#ifndef BERTH_RUN_RECORDING_H
#define BERTH_RUN_RECORDING_H

#include "base/buf.h"
#include "run/fetch.h"

struct document;

struct recording {
	const char *directory;
	bool embedded; /* DIRECTORY is one of the compiled-in paths */
	const char *scheduler;
	struct user user;
	int64_t taken_s;
	struct words places; /* of storage */
};

/* Reads the index of the recording whose DIRECTORY and EMBEDDED are set. */
bool recording_open(struct recording *recording, struct arena *arena, struct error *err);
/* Opens the transcript NAME, whose bytes go into TEXT. */
bool recording_transcript(const struct recording *recording, const char *name, struct buf *text,
			  struct transcript *transcript, struct error *err);
struct fetch_result recording_replay(const struct recording *recording, const char *name,
				     const struct fetch_params *params);

/* Whether it has the file NAME; and that file as a document. */
bool recording_has(const struct recording *recording, const char *name);
bool recording_document(const struct recording *recording, const char *name, int64_t format,
			struct document *doc, struct arena *arena, struct error *err);

/* Makes DIRECTORY, which must be new or empty, and closes it to all but its owner. */
bool recording_prepare(const char *directory, struct error *err);
/* A new file for the transcript NAME, or -1 with errno set. */
int recording_create(const char *directory, const char *name);
/* Writes the index, which makes the recording whole, and leaves every file private. */
bool recording_finish(const struct recording *recording, struct error *err);

#endif
