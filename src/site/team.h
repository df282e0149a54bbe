/* The parts of a profile that are about budgets. */
#ifndef BERTH_SITE_TEAM_H
#define BERTH_SITE_TEAM_H

#include "base/error.h"
#include "base/words.h"

#include <stdint.h>

struct document;

/* People who share a budget that the scheduler may know nothing of. */
struct team {
	const char *name;
	const char *account;  /* NULL for whichever they use */
	struct words members; /* empty for everyone in the account */
	int64_t since_s;      /* from when their jobs count, or UNKNOWN */
	/* What they are asked to stay under together, or UNKNOWN. */
	int64_t budget_msu, storage_bytes;
};

/* A site's own word on what is left: at most one of these is set. */
struct balance_source {
	struct words command;
	const char *file, *url;
};

struct team team_none(void);
/* A site's figures alone make no team. */
bool team_is_set(const struct team *team);
/* Whether its spending is added up from its jobs, rather than being its account's. */
bool team_counts_jobs(const struct team *team);
/* Whether NAME could be that of a user or an account. */
bool team_name_is_plain(const char *name);
/* Takes "9000", "9,000 SU" and "9 kSU". */
bool team_parse_budget(const char *text, int64_t *msu, struct error *err);

/* Each lays what DOC says over what is there. */
void team_read(struct team *team, struct document *doc);
void balance_source_read(struct balance_source *source, struct document *doc);
/* A profile for the site SITE that holds TEAM alone. */
const char *team_write(const struct team *team, const char *site, struct arena *arena);

#endif
