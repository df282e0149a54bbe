/* A draft as text. Templates, kept drafts and the forms of submitted jobs are all stored so. */
#ifndef BERTH_COMPOSE_DRAFT_YAML_H
#define BERTH_COMPOSE_DRAFT_YAML_H

#include "base/file.h"
#include "compose/draft.h"

/* Bytes that are not UTF-8 come back as U+FFFD. */
const char *draft_to_yaml(const struct draft *draft, struct arena *arena);
/* Fills the empty DRAFT, which stays empty on failure. NAME is for ERR, with the line. */
bool draft_from_yaml(struct draft *draft, const char *name, const char *text, size_t length,
		     struct error *err);

/* These two can hang, so the dashboard runs them in a task. */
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
