/* What has been learned of one place so far: only for the reader's own files. */
#ifndef BERTH_QUOTA_STATE_H
#define BERTH_QUOTA_STATE_H

#include "base/map.h"
#include "run/query.h"

enum { QUOTA_DEADLINE_MS = 8000 };

struct quota_list {
	struct quota *items;
	size_t count;
};

struct quota_state {
	struct map facts;	  /* what the probe found, by key */
	struct words more_paths;  /* its "also" lines */
	struct words groups;	  /* the user's, but for the one that is charged */
	struct quota filesystem;  /* its own figures */
	struct quota directory;	  /* the limit that df shows there; QUOTA_ABSENT if none */
	struct quota_list quotas; /* that hold in this place */
	struct quota_list others; /* that do not */
	enum write_trial trial;

	enum quota_source source; /* whose tool is being asked */
	enum quota_basis shared;  /* whether for the group's quota, or the project's */
	bool settled;		  /* no more tools are to be asked */
	bool tool_missing, asking_pool;
	bool asking_charged;  /* so a group in the answer is that one, however the tool spells it */
	const char *unserved; /* why the quota is unknown, on NFS whose server tells of none */
	struct words lines;   /* of the step that is running */
};

/* NULL if the probe did not find it. */
const char *quota_fact(const struct query *query, const char *key);
void quota_set_fact(struct query *query, const char *key, const char *value);

/* Fills in COMMAND, one of quota/tools.h. False if it needs a fact that is not known. */
bool step_plan(struct query *query, struct command_spec *spec, const char *command);
bool step_record_line(struct query *query, char *text);
/*
 * Takes in what the step printed: failed if no quota, partial if a row was unreadable. With
 * QUOTA_ABSENT for a BASIS it is the site's own report, all of which is kept.
 */
enum outcome step_take_quotas(struct query *query, const struct command_end *end,
			      enum quota_source source, enum quota_basis basis, struct error *err);

/* Sets the filesystem's figures and the directory's from the facts. */
void binding_read_df(struct query *query);
/* Takes in a "quota" line of the probe's. */
void binding_read_kernel(struct query *query, const char *text);
/* Files QUOTA, from a tool that lists all of the user's, by whether it holds in this place. */
void binding_add(struct query *query, const struct quota *quota);
/* Of a site's list of all the user's groups, leaves only this place's, if it can tell which. */
void binding_choose_group(struct query *query);
/* Makes the snapshot say what is known so far. */
void binding_publish(struct query *query);
/* Whether the published figures leave open what a write would meet. */
bool binding_needs_trial(const struct query *query);

#endif
