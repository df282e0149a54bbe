/* condor_version and condor_config_val. None of it needs a daemon to answer. */
#include "adapter/condor/condor.h"
#include "adapter/condor/read/reply.h"
#include "base/patience.h"
#include "base/text.h"

#include <string.h>

#define RULES "(SCHEDD[.])?(SUBMIT_REQUIREMENT_.*|JOB_TRANSFORM_.*|FLOCK_(TO|COLLECTOR_HOSTS))"
#define KNOBS \
	"^(ARCH|OPSYS|COLLECTOR_NAME|UID_DOMAIN|FILESYSTEM_DOMAIN|DEFAULT_UNIVERSE|APPEND_REQ.*|" \
	"JOB_DEFAULT_REQUEST.*|MAX_JOBS_PER_.*|" RULES "|" \
	"SUBMIT_ATTRS|SUBMIT_REQUEST_MISSING_UNITS|SUBMIT_DEFAULT_SHOULD_TRANSFER_FILES)$"

struct knobs_state {
	const char *prefix;	/* of the keys */
	const char *name, *end; /* of a setting of several lines, while it is read */
	struct words lines;
	bool is_dump;
};

static bool plan_version(struct query *query, struct command_spec *command)
{
	return condor_plan(query, command, "condor_version");
}

static bool record_version(struct query *query, char *text)
{
	const char *version = text_after(text, "$CondorVersion: ");

	if (version) {
		query->snapshot->settings.version =
			arena_strcut(&query->snapshot->arena, version, " ");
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
	*(struct knobs_state *)query->state = (struct knobs_state){.prefix = ""};
	return condor_plan(query, command, "condor_config_val -dump -expand " KNOBS);
}

static void add_knob(struct query *query, const char *name, const char *value)
{
	const struct knobs_state *state = query->state;

	native_add(&query->snapshot->settings.native, &query->snapshot->arena,
		   arena_printf(&query->scratch, "%s%s", state->prefix, name), value);
}

/* A line is "NAME = VALUE", or one of those from "NAME @=TAG" to "@TAG". */
static bool record_knob(struct query *query, char *text)
{
	struct knobs_state *state = query->state;
	struct arena *scratch = &query->scratch;

	if (state->name && text_equal(text_after(text, "@"), state->end)) {
		add_knob(query, state->name, words_join(scratch, state->lines, "\n"));
		state->name = NULL;
		return true;
	}
	if (state->name) {
		words_add(&state->lines, scratch, arena_strdup(scratch, text_trim(text)));
		return true;
	}
	char *name = text_trim(strsep(&text, "="));
	size_t length = strlen(name);

	if (text && length && name[length - 1] == '@' && *name != '#') {
		state->name = text_trim(arena_strndup(scratch, name, length - 1));
		state->lines = (struct words){0};
		state->end = arena_strdup(scratch, text_trim(text));
	} else if (text && *name != '#') {
		add_knob(query, name, text_trim(text));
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
	return condor_finish(query, end, err);
}

/*
 * Unexpanded, since a transform has macros of its own. The schedd may be on another machine, or
 * have yet to read a change, so the files here serve only if it does not answer.
 */
static bool plan_rules(struct query *query, struct command_spec *command)
{
	*(struct knobs_state *)query->state = (struct knobs_state){.prefix = RAW_RULE};
	condor_plan(query, command,
		    query->repeats ? "condor_config_val -dump ^" RULES "$"
				   : "condor_config_val -schedd -dump ^" RULES "$");
	command->deadline_ms = patience_scale(OPTIONAL_DEADLINE_MS);
	return true;
}

/* A complaint in place of the settings is no bad record, since the files are read next. */
static bool record_rule(struct query *query, char *text)
{
	struct knobs_state *state = query->state;

	state->is_dump |= text_after(text, "# Configuration from") != NULL;
	return !state->is_dump || record_knob(query, text);
}

/* Rules that are named but could not be read make a verdict unknown. */
static enum outcome finish_rules(struct query *query, const struct command_end *end,
				 struct error *err)
{
	struct settings *settings = &query->snapshot->settings;
	const struct facts facts = {.settings = settings};

	if (!query->repeats && ((const struct knobs_state *)query->state)->is_dump &&
	    condor_finish(query, end, err) == OUTCOME_COMPLETE) {
		native_add(&settings->native, &query->snapshot->arena, SCHEDD_ANSWERED, "true");
	} else {
		query->repeats_stage = !query->repeats;
	}
	settings->submit_filter = text_or(condor_rule(&facts, "SUBMIT_REQUIREMENT_NAMES"),
					  text_or(condor_rule(&facts, "JOB_TRANSFORM_NAMES"),
						  condor_knob(&facts, "SUBMIT_ATTRS")));
	return OUTCOME_COMPLETE;
}

static const struct stage stages[] = {
	{"version", plan_version, record_version, finish_version},
	{"config", plan_knobs, record_knob, finish_knobs},
	{"rules", plan_rules, record_rule, finish_rules},
};

const struct reader condor_settings_reader = {.stages = stages,
					      .stage_count = COUNT_OF(stages),
					      .state_size = sizeof(struct knobs_state)};
