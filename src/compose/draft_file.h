/* The file of a draft or template. Its I/O can hang, so the dashboard runs it in a task. */
#ifndef BERTH_COMPOSE_DRAFT_FILE_H
#define BERTH_COMPOSE_DRAFT_FILE_H

#include "base/file.h"
#include "compose/draft.h"

bool draft_file_write(const struct draft *draft, const char *path, enum file_mode mode,
		      struct error *err);

/* Reads the file at PATH and appends it to PACKED, a task's output. */
void draft_file_pack(struct buf *packed, const char *path);

struct draft_file {
	const char *path; /* in the packed bytes */
	int64_t modified_s;
	struct draft draft; /* the caller's to free; empty after an error */
	struct error err;   /* empty if there was none */
};

/* Takes the file that starts at *OFFSET of PACKED, and moves past it. False at the end. */
bool draft_file_unpack(const struct buf *packed, size_t *offset, struct draft_file *file);

#endif
