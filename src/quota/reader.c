#include "quota/reader.h"

#include "base/patience.h"
#include "base/text.h"
#include "quota/probe_command.h"
#include "quota/shared.h"
#include "quota/state.h"
#include "quota/tools.h"

#include <errno.h>
#include <string.h>

enum { SITE_DEADLINE_MS = 10000, URL_DEADLINE_MS = 30000 };

static bool plan_probe(struct query *query, struct command_spec *command)
{
	const struct site_storage none = {0};

	command_add_words(command, &query->scratch, PROBE_COMMAND " " PROBE_FILESYSTEM);
	words_add_all(&command->argv, &query->scratch,
		      probe_places(query->profile ? &query->profile->storage : &none, query->place,
				   &query->scratch));
	command->shell_fallback = probe_shell_script;
	command->deadline_ms = patience_scale(QUOTA_DEADLINE_MS);
	return true;
}

static bool record_probe(struct query *query, char *text)
{
	struct quota_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	const char *key = strsep(&text, "=");

	if (!text) {
		return false;
	}
	if (text_equal(key, "also")) {
		words_add(&state->more_paths, arena, arena_strdup(arena, text));
	} else if (text_equal(key, "quota")) {
		words_add(&state->lines, arena, arena_strdup(arena, text));
	} else {
		quota_set_fact(query, key, text);
	}
	return true;
}

/* A path that the user named is read as the profile says of the place that holds it. */
static void adopt_place(struct query *query)
{
	int64_t index = amount_parse(quota_fact(query, "within"));

	if (query->place->is_asked && known(index) &&
	    (size_t)index < query->profile->storage.place_count) {
		query->place = &query->profile->storage.places[index];
		quota_set_fact(query, "place", query->place->name);
	}
}

static void choose_source(struct query *query)
{
	struct quota_state *state = query->state;
	const char *device = text_or(quota_fact(query, "device"), "");

	state->source = query->place->source;
	if (!quota_tools[state->source].own) {
		state->source = quota_source_for(quota_fact(query, "type"), device);
	}
	if (state->source == FROM_GPFS && text_after(device, "/dev/")) {
		quota_set_fact(query, "device", text_after(device, "/dev/"));
	}
	state->settled = !quota_fact(query, "path") || query->place->source == FROM_STATVFS;
	if (!state->settled && state->source == FROM_LINUX &&
	    !site_place_has_report(query->place) &&
	    text_equal(quota_fact(query, "kernel"), "yes")) {
		for (size_t i = 0; i < state->lines.count; i++) {
			binding_read_kernel(query, state->lines.items[i]);
		}
		state->settled = true;
	}
}

static enum outcome finish_probe(struct query *query, const struct command_end *end,
				 struct error *err)
{
	struct command_end named = *end;

	adopt_place(query);
	binding_read_df(query);
	choose_source(query);
	quota_set_fact(query, "user", query->user->name);
	quota_set_fact(query, "gpfs", text_or(quota_fact(query, "gpfs"), ""));
	quota_set_fact(query, "mgmtd", text_or(quota_fact(query, "mgmtd"), ""));
	binding_publish(query);

	struct words paths = query->place->paths;
	const char *tried =
		text_or(quota_fact(query, "trying"), paths.count == 1 ? paths.items[0] : NULL);

	named.program = tried ? arena_printf(&query->scratch, "the filesystem of %s", tried)
			      : "the filesystem";

	enum outcome outcome = command_outcome(&query->scratch, &named, err);

	if (outcome == OUTCOME_COMPLETE && quota_fact(query, "hidden_group") &&
	    !quota_fact(query, "read_only")) {
		error_format(err,
			     "new files there count against group %s, whose quota only its members "
			     "can see",
			     quota_fact(query, "group"));
		return OUTCOME_PARTIAL;
	}
	/* The site's report may still answer where the mount does not. */
	return outcome != OUTCOME_COMPLETE && site_place_has_report(query->place) ? OUTCOME_PARTIAL
										  : outcome;
}

static bool was_not_installed(const struct command_end *end)
{
	return end->how == ENDED_UNSTARTED && end->status == ENOENT;
}

static bool plan_site(struct query *query, struct command_spec *command)
{
	const struct site_place *place = query->place;
	const char *local_command = place->file ? "cat" : "scratch_quota";

	step_plan(query, command, place->url ? DOWNLOAD_COMMAND : local_command);
	if (place->command.count) {
		command->argv = place->command;
	} else if (site_place_has_report(place)) {
		words_add(&command->argv, &query->scratch, text_or(place->url, place->file));
	}
	command->deadline_ms = place->url ? URL_DEADLINE_MS : SITE_DEADLINE_MS;
	/* Of a recorded place, only the transcript can tell whether it had this step. */
	return site_place_has_report(place) || place->source == FROM_SCRATCH_QUOTA ||
	       !place->described;
}

static enum outcome finish_site(struct query *query, const struct command_end *end,
				struct error *err)
{
	struct quota_state *state = query->state;
	const struct site_place *place = query->place;
	struct command_end named = *end;

	if (end->how == ENDED_UNRECORDED ||
	    ((place->optional || !place->described) && was_not_installed(end))) {
		return OUTCOME_COMPLETE;
	}
	state->settled = state->settled || site_place_has_report(place);
	named.program = text_or(place->url, text_or(place->file, end->program));

	enum outcome outcome = step_take_quotas(query, &named, place->source, QUOTA_ABSENT, err);

	return outcome == OUTCOME_FAILED && !state->settled ? OUTCOME_PARTIAL : outcome;
}

static bool plan_fileset(struct query *query, struct command_spec *command)
{
	const struct quota_state *state = query->state;

	return !state->settled && state->source == FROM_GPFS &&
	       step_plan(query, command, "{gpfs}mmlsattr -L {real}");
}

static bool record_fileset(struct query *query, char *text)
{
	if (text_equal(strsep(&text, ":"), "fileset name") && text) {
		quota_set_fact(query, "project", text_trim(text));
	}
	return true;
}

/* For a step that only narrows or widens the later questions. */
static enum outcome finish_optional(struct query *query, const struct command_end *end,
				    struct error *err)
{
	(void)query;
	(void)end;
	(void)err;
	return OUTCOME_COMPLETE;
}

static bool plan_own(struct query *query, struct command_spec *command)
{
	const struct quota_state *state = query->state;

	return !state->settled && step_plan(query, command, quota_tools[state->source].own);
}

/* quota(1) exits 1 when over a limit, and also where no quota is kept: neither is a failure. */
static bool keeps_no_quota(const struct query *query, const struct command_end *end)
{
	const struct quota_state *state = query->state;

	if (was_not_installed(end)) {
		return query->place->optional || state->source == FROM_LINUX;
	}
	/* The kernel keeps none, but a site's own "quota" might. The real one hangs on a dead
	 * mount. */
	if (end->how == ENDED_TIMED_OUT) {
		return state->source == FROM_LINUX && text_equal(quota_fact(query, "kernel"), "no");
	}
	for (size_t i = 0; i < state->lines.count; i++) {
		if (!text_after(state->lines.items[i], "Disk quotas for ")) {
			return false;
		}
	}
	return end->how == ENDED_EXITED &&
	       ((state->source == FROM_LINUX && end->status <= 1 && !*end->error_text) ||
		text_contains_nocase(end->error_text, "no quota enabled") ||
		strstr(end->error_text, "Not all specified mountpoints are using quota"));
}

/* Many filers run none. The first message is that of quota 4.06; older releases print an errno. */
static bool lacks_rquotad(const struct query *query, const struct command_end *end)
{
	return text_after(text_or(quota_fact(query, "type"), ""), "nfs") &&
	       end->how == ENDED_EXITED &&
	       (strstr(end->error_text, "Cannot connect to RPC quota service") ||
		strstr(end->error_text, "Connection refused") ||
		strstr(end->error_text, "not registered"));
}

static enum outcome finish_own(struct query *query, const struct command_end *end,
			       struct error *err)
{
	struct quota_state *state = query->state;
	bool site_answered = state->quotas.count > 0;

	state->tool_missing = was_not_installed(end) && !state->tool_missing &&
			      quota_tools[state->source].renamed;
	state->settled = end->how != ENDED_EXITED;
	if (state->tool_missing || keeps_no_quota(query, end) || end->how == ENDED_UNRECORDED) {
		return OUTCOME_COMPLETE;
	}
	enum outcome outcome = step_take_quotas(
		query, end, query->place->described ? state->source : FROM_ANY, QUOTA_USER, err);

	if (outcome == OUTCOME_COMPLETE || site_answered) {
		return OUTCOME_COMPLETE;
	}
	error_format(err, "your quota could not be read (%s)", err->text);
	if (lacks_rquotad(query, end)) {
		state->unserved = state->directory.basis == QUOTA_ABSENT
					  ? arena_strdup(&query->scratch, err->text)
					  : NULL;
		return OUTCOME_COMPLETE;
	}
	return OUTCOME_PARTIAL;
}

static bool plan_renamed(struct query *query, struct command_spec *command)
{
	const struct quota_state *state = query->state;

	return state->tool_missing && step_plan(query, command, quota_tools[state->source].renamed);
}

static bool plan_trial(struct query *query, struct command_spec *command)
{
	const struct quota_state *state = query->state;

	return (state->unserved || binding_needs_trial(query)) &&
	       !site_place_has_report(query->place) &&
	       step_plan(query, command, PROBE_COMMAND " " PROBE_WRITE " {real}");
}

static enum outcome finish_trial(struct query *query, const struct command_end *end,
				 struct error *err)
{
	struct quota_state *state = query->state;
	const char *result = quota_fact(query, "write");

	(void)end;
	if (text_equal(result, "written")) {
		state->trial = TRIAL_WRITTEN;
	} else if (text_equal(result, "refused")) {
		state->trial = TRIAL_REFUSED;
	}
	if (state->unserved) {
		state->filesystem.note =
			state->trial == TRIAL_WRITTEN
				? "Its NFS server reports no quotas, so yours is unknown; a trial "
				  "write succeeded."
				: "Its NFS server reports no quotas, so yours is unknown.";
	}
	binding_publish(query);
	if (state->unserved && !result) {
		error_format(err, "%s", state->unserved);
		return OUTCOME_PARTIAL;
	}
	return OUTCOME_COMPLETE;
}

static const struct stage stages[] = {
	{"filesystem", plan_probe, record_probe, finish_probe},
	{"site", plan_site, step_record_line, finish_site},
	{"fileset", plan_fileset, record_fileset, finish_optional},
	{"quota", plan_own, step_record_line, finish_own},
	{"renamed", plan_renamed, step_record_line, finish_own},
	{"group", shared_plan_group, step_record_line, shared_finish},
	{"project", shared_plan_project, step_record_line, shared_finish},
	{"pool", shared_plan_pool, shared_record_pool, finish_optional},
	{"pool-quota", shared_plan_pool_quota, step_record_line, shared_finish_repeated},
	{"groups", shared_plan_groups, shared_record_groups, finish_optional},
	{"other-group", shared_plan_other_group, step_record_line, shared_finish_repeated},
	{"write", plan_trial, record_probe, finish_trial},
};

const struct reader storage_reader = {.stages = stages,
				      .stage_count = COUNT_OF(stages),
				      .state_size = sizeof(struct quota_state)};
