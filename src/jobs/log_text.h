/* Turns a log's bytes into the lines that a terminal would show in the end. */
#ifndef BERTH_JOBS_LOG_TEXT_H
#define BERTH_JOBS_LOG_TEXT_H

#include "base/buf.h"

#include <stdbool.h>
#include <stdint.h>

/* A zeroed scanner is at the start of a line. */
struct log_scanner {
	struct buf line; /* so far; still raw text, but without escape sequences */
	enum { SCAN_TEXT, SCAN_ESCAPE, SCAN_SEQUENCE, SCAN_STRING } state;
	bool returned; /* what comes next replaces the line */
	bool whole;
};

/* Takes one byte. True if the line is then whole; a very long one is broken. */
bool log_scan(struct log_scanner *scanner, char byte);

struct log_line {
	int64_t offset;
	const char *text;
};

struct log_lines {
	struct log_line *items;
	size_t count;
};

/* BYTES are from OFFSET of a log, and so may start within a line, which is then left out. */
struct log_lines log_split(const char *bytes, size_t length, int64_t offset, struct arena *arena);

#endif
