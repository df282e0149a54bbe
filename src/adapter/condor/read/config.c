/* condor_version and condor_config_val, neither of which asks a daemon. */
#include "adapter/condor/condor.h"
#include "adapter/condor/read/reply.h"
#include "base/text.h"

#include <string.h>

#define KNOBS \
	"^(ARCH|OPSYS|COLLECTOR_NAME|UID_DOMAIN|FILESYSTEM_DOMAIN|DEFAULT_UNIVERSE|APPEND_REQ.*|" \
	"JOB_DEFAULT_REQUEST.*|JOB_TRANSFORM_NAMES|MAX_JOBS_PER_.*|SUBMIT_REQUIREMENT_NAMES|" \
	"SUBMIT_ATTRS|SUBMIT_REQUEST_MISSING_UNITS|SUBMIT_DEFAULT_SHOULD_TRANSFER_FILES)$"

static bool plan_version(struct query *query, struct command_spec *command)
{
	return condor_plan(query, command, "condor_version");
}

static bool record_version(struct query *query, char *text)
{
	const char *version = text_after(text, "$CondorVersion: ");

	if (version) {
		query->snapshot->settings.version =
			arena_strndup(&query->snapshot->arena, version, strcspn(version, " "));
	}
	return true;
}

static enum outcome finish_version(struct query *query, const struct command_end *end,
				   struct error *err)
{
	enum outcome outcome = condor_finish(query, end, err);

	if (outcome == OUTCOME_COMPLETE && !query->snapshot->settings.version) {
		error_format(err, "condor_version printed no version that berth can read");
		return OUTCOME_FAILED;
	}
	return outcome;
}

static bool plan_knobs(struct query *query, struct command_spec *command)
{
	return condor_plan(query, command, "condor_config_val -dump -expand " KNOBS);
}

static bool record_knob(struct query *query, char *text)
{
	const char *name = text_trim(strsep(&text, "="));

	if (text && *name != '#') {
		native_add(&query->snapshot->settings.native, &query->snapshot->arena, name,
			   text_trim(text));
	}
	return text || *name == '#';
}

static enum outcome finish_knobs(struct query *query, const struct command_end *end,
				 struct error *err)
{
	struct settings *settings = &query->snapshot->settings;
	const struct facts facts = {.settings = settings};
	const char *pool = condor_knob(&facts, "COLLECTOR_NAME");

	/* "My Pool - HOST" is what a pool is called until somebody names it. */
	settings->cluster =
		pool && !text_after(pool, "My Pool") ? pool : condor_knob(&facts, "UID_DOMAIN");
	settings->submit_filter = text_or(condor_knob(&facts, "SUBMIT_REQUIREMENT_NAMES"),
					  text_or(condor_knob(&facts, "JOB_TRANSFORM_NAMES"),
						  condor_knob(&facts, "SUBMIT_ATTRS")));
	return condor_finish(query, end, err);
}

static const struct stage stages[] = {
	{"version", plan_version, record_version, finish_version},
	{"config", plan_knobs, record_knob, finish_knobs},
};

const struct reader condor_settings_reader = {.stages = stages, .stage_count = COUNT_OF(stages)};
