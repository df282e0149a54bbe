/*
 * What every request to slurmrestd shares. A record is rewritten as Slurm's commands would print
 * it, so that one piece of code makes the model from either.
 */
#ifndef BERTH_ADAPTER_SLURM_REST_REPLY_H
#define BERTH_ADAPTER_SLURM_REST_REPLY_H

#include "run/query.h"

#include <jansson.h>

/* Versions of the API, by the N of v0.0.N. */
enum {
	OLDEST_API = 38,
	TYPED_API = 39,
	SHARES_API = 40,
	QOS_BUDGET_API = 42, /* it sends a QOS's GrpTRESMins and GrpSubmit */
	CONF_API = 45,
	NEWEST_API = 45,
};

/* The key of the settings' native that holds the server's. */
#define API_SETTING "RestApi"
/* The value of a native key that the server does not send, though the site may have set it. */
#define NOT_SENT "?"

/* 0 if SETTINGS is NULL. */
int rest_api(const struct settings *settings);
/* Plans a GET from SERVICE, which is "slurm" or "slurmdb", of the list of RESOURCE. Always true. */
bool rest_plan(struct query *query, struct command_spec *command, const char *service,
	       const char *resource, record_taker *take);
/* The same, where the version is not yet among the settings. */
bool rest_plan_in(int api, struct query *query, struct command_spec *command, const char *service,
		  const char *resource, record_taker *take);
/* Adds KEY=VALUE to the query string of the planned GET. */
void rest_add_parameter(struct command_spec *command, struct arena *arena, const char *key,
			const char *value);
/* TEXT as part of a URL. */
const char *rest_escape(const char *text, struct arena *arena);
bool rest_is_not_found(const struct command_end *end);
enum outcome rest_finish(struct query *query, const struct command_end *end, struct error *err);
/* The outcome from END and the errors in REPLY, which may be NULL; not from its records. */
enum outcome rest_outcome(const struct command_end *end, const json_t *reply, struct arena *arena,
			  struct error *err);

/* NULL unless TEXT is an object. */
json_t *rest_parse(const char *text);
/* What REPLY says under KEY, which is "errors" or "warnings"; NULL if nothing. */
const char *rest_remarks(const json_t *reply, const char *key, struct arena *arena);

/* PATH is as "limits.max.jobs", with "|" before what another version calls it. NULL if absent. */
const json_t *rest_find(const json_t *record, const char *path);
/* A string; a number, or "UNLIMITED"; or a list of those, with commas. NULL if unset or empty. */
const char *rest_text(const json_t *record, const char *path, struct arena *arena);
/* UNKNOWN if it is unset or unlimited. */
int64_t rest_number(const json_t *record, const char *path);

enum spelling {
	AS_TEXT,
	AS_MINUTES,
	AS_SECONDS,  /* of which 0 means none */
	AS_POSITIVE, /* a moment or an id, for which 0 means none */
	AS_TRES,
};

struct rest_field {
	const char *key, *path;
	enum spelling spelling;
	const char *otherwise;
};

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* Those of FIELDS, which end with a NULL key, that RECORD has. */
struct native rest_respell(const json_t *record, const struct rest_field *fields,
			   struct arena *arena);

/* A stage's record: parses TEXT for the TAKE of its plan. Without one, every record is bad. */
bool rest_record(struct query *query, char *text);

#endif
