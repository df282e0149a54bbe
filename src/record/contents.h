/* What a snapshot holds, sorted into the cluster's own words, people's words, and figures. */
#ifndef BERTH_RECORD_CONTENTS_H
#define BERTH_RECORD_CONTENTS_H

#include "model/snapshot.h"

/* A word with several roles is treated as the last of them in this list. */
enum role {
	ROLE_NONE,
	ROLE_PUBLIC, /* it names a queue, node, state or the like, and verdicts rest on it */
	ROLE_REMARK, /* the scheduler's sentence, which may name somebody */
	ROLE_PROSE,  /* paths, commands and comments */
	ROLE_JOB,    /* from here on, replaced even if the word is also public */
	ROLE_HOST,   /* from here on, replaced in remarks too */
	ROLE_GROUP,  /* from here on, they name people */
	ROLE_ACCOUNT,
	ROLE_USER,
	ROLE_COUNT
};

struct visitor {
	void (*text)(struct visitor *visitor, enum role role, const char *text, size_t length);
	void *context;
	uint64_t digest; /* of the figures, the public texts, and the places of the others */
	bool met_opaque; /* the adapter keeps more for its rules than can be visited */
};

/* What the values of one of the scheduler's own keys are, by its name. */
enum role role_of_key(const char *key);

void visitor_add(struct visitor *visitor, uint64_t figure);
/* TEXT may be NULL. */
void visit_text(struct visitor *visitor, enum role role, const char *text);
void visit_words(struct visitor *visitor, enum role role, struct words words);
#define TEXTS(visitor, role, ...) visit_words(visitor, role, WORDS(__VA_ARGS__))
/* A member that this does not visit is not preserved by anonymizing. */
void visit_snapshot(struct visitor *visitor, enum source source, const struct snapshot *snapshot);

#endif
