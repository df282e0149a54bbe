#include "quota/reader.h"

#include "base/map.h"
#include "base/text.h"
#include "quota/probe_command.h"
#include "quota/tools.h"
#include "run/paths.h"

#include <errno.h>
#include <string.h>

enum { DEADLINE_MS = 8000, SITE_DEADLINE_MS = 10000, URL_DEADLINE_MS = 30000, MAX_QUOTAS = 1000 };

/* From here on, the filesystem may stop a write before any quota does. */
static const double filesystem_full = 0.98;

struct quota_state {
	struct map facts;	  /* what the probe found, by key */
	struct quota filesystem;  /* its own figures */
	enum quota_source source; /* whose tool is being asked */
	enum quota_basis shared;  /* whether for the group's quota, or the project's */
	bool settled;		  /* no more tools are to be asked */
	bool tool_missing;
	struct words lines; /* of the step that is running */
	struct quota *quotas;
	size_t count;
};

static const char *fact(const struct query *query, const char *key)
{
	return map_find(&((const struct quota_state *)query->state)->facts, key);
}

static void set_fact(struct query *query, const char *key, const char *value)
{
	struct quota_state *state = query->state;

	map_enter(&state->facts, &query->scratch, key)->value =
		arena_strdup(&query->snapshot->arena, value);
}

static bool has_own_report(const struct site_place *place)
{
	return place->command.count || place->file || place->url;
}

/* A site's report may go on to other filesystems than the WHOLE one that was asked about. */
static bool is_elsewhere(const struct quota *quota, const struct quota *whole)
{
	const char *volume = quota->volume;

	return path_within(volume, "/") && !path_within(volume, "/dev") &&
	       !path_within(quota->path, volume) && !path_within(whole->real_path, volume);
}

/* Makes the snapshot say what is known so far. */
static void publish(struct query *query)
{
	const struct quota_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	const struct quota *whole = &state->filesystem;
	struct quota *out = &query->snapshot->quota;
	bool crowded = quota_usage_fraction(quota_headline(whole)) >= filesystem_full &&
		       !has_own_report(query->place);

	*out = *whole;
	for (size_t i = state->count; i-- > 0;) {
		const struct quota *next = i + 1 < state->count || crowded
						   ? arena_copy(arena, out, sizeof *out)
						   : NULL;

		*out = state->quotas[i];
		out->next = next;
		out->path =
			text_or(whole->path,
				query->place->paths.count ? query->place->paths.items[0] : NULL);
		if (has_own_report(query->place) && is_elsewhere(out, whole)) {
			out->path = out->volume;
		} else {
			out->real_path = whole->real_path;
			out->mount = whole->mount;
			out->filesystem_type = whole->filesystem_type;
		}
	}
}

static bool plan_probe(struct query *query, struct command_spec *command)
{
	command_add_words(command, &query->scratch, PROBE_COMMAND " " PROBE_FILESYSTEM);
	for (size_t i = 0; i < query->place->paths.count; i++) {
		words_add(&command->argv, &query->scratch, query->place->paths.items[i]);
	}
	command->shell_fallback = probe_shell_script;
	command->deadline_ms = DEADLINE_MS;
	return true;
}

static bool record_probe(struct query *query, char *text)
{
	const char *key = strsep(&text, "=");

	set_fact(query, key, text);
	return text != NULL;
}

/* "SIZE USED AVAILABLE". */
static struct quota_usage read_filesystem_usage(const char *text)
{
	struct quota_usage usage = QUOTA_USAGE_UNKNOWN;

	usage.size = quota_scan_amount(&text, BINARY);
	usage.used = quota_scan_amount(&text, BINARY);
	usage.hard = limit_of(amount_add(usage.used, quota_scan_amount(&text, BINARY)),
			      "the filesystem");
	return usage;
}

static enum outcome finish_probe(struct query *query, const struct command_end *end,
				 struct error *err)
{
	struct quota_state *state = query->state;
	struct command_end named = *end;

	state->filesystem = (struct quota){
		.basis = fact(query, "path") ? QUOTA_FILESYSTEM : QUOTA_ABSENT,
		.path = fact(query, "path"),
		.real_path = fact(query, "real"),
		.mount = fact(query, "mount"),
		.filesystem_type = fact(query, "type"),
		.bytes = read_filesystem_usage(text_or(fact(query, "bytes"), "")),
		.files = read_filesystem_usage(text_or(fact(query, "files"), "")),
	};
	state->source = query->place->source;
	if (!quota_tools[state->source].own) {
		state->source = quota_source_for(&query->scratch, fact(query, "type"),
						 text_or(fact(query, "device"), ""));
	}
	if (state->source == FROM_GPFS && text_after(text_or(fact(query, "device"), ""), "/dev/")) {
		set_fact(query, "device", text_after(fact(query, "device"), "/dev/"));
	}
	state->settled = !fact(query, "path") || query->place->source == FROM_STATVFS;
	set_fact(query, "user", query->user->name);
	set_fact(query, "gpfs", text_or(fact(query, "gpfs"), ""));
	publish(query);
	named.program = "the filesystem";

	enum outcome outcome = command_outcome(&query->scratch, &named, err);

	/* The site's report may still answer where the mount does not. */
	return outcome != OUTCOME_COMPLETE && has_own_report(query->place) ? OUTCOME_PARTIAL
									   : outcome;
}

static bool record_line(struct query *query, char *text)
{
	struct quota_state *state = query->state;

	words_add(&state->lines, &query->scratch,
		  arena_strdup(&query->scratch, text_or(text_after(text, "\xef\xbb\xbf"), text)));
	return true;
}

/* False if the command needs a fact that is not known. */
static bool plan_command(struct query *query, struct command_spec *spec, const char *command)
{
	struct quota_state *state = query->state;
	struct words words = words_split(&query->scratch, command, " ");
	bool complete = words.count > 0;

	for (size_t i = 0; i < words.count; i++) {
		struct buf word = {0};

		for (char *rest = arena_strdup(&query->scratch, words.items[i]); rest;) {
			buf_add(&word, strsep(&rest, "{"));
			const char *value = rest ? fact(query, strsep(&rest, "}")) : "";

			complete = complete && value;
			buf_add(&word, text_or(value, ""));
		}
		words_add(&spec->argv, &query->scratch, buf_finish(&word, &query->scratch));
	}
	state->lines = (struct words){0};
	spec->deadline_ms = DEADLINE_MS;
	spec->keeps_last_record = true;
	return complete;
}

/* A row for another of GPFS's filesets, or one that says nothing of the user. */
static bool is_irrelevant(const struct query *query, const struct quota *quota)
{
	const struct quota_state *state = query->state;
	const char *fileset = strchr(text_or(quota->volume, ""), ':');

	if (state->source == FROM_GPFS && fileset && fact(query, "project") &&
	    quota->basis != QUOTA_PROJECT && !text_equal(fileset + 1, fact(query, "project"))) {
		return true;
	}
	return !quota_has_limit(quota) && quota->basis != QUOTA_USER &&
	       (quota->basis != QUOTA_DIRECTORY || state->count);
}

/* Where the site's tool gave only the space, the filesystem's tool may add the files. */
static bool complete_earlier(struct quota_state *state, const struct quota *quota)
{
	for (size_t i = 0; i < state->count; i++) {
		struct quota *earlier = &state->quotas[i];

		if (!earlier->volume && quota->owner && earlier->basis == quota->basis &&
		    text_equal(earlier->owner, quota->owner) && !known(earlier->files.used)) {
			earlier->files = quota->files;
			earlier->note = quota->note;
			return true;
		}
	}
	return false;
}

static const char *first_error_line(struct query *query, const struct command_end *end)
{
	struct words lines = ((const struct quota_state *)query->state)->lines;
	struct words errors = words_split(&query->scratch, end->error_text, "\n");

	if (errors.count) {
		return errors.items[0];
	}
	return lines.count ? lines.items[lines.count - 1] : "nothing";
}

/*
 * Takes in what the step printed: failed if no quota, partial if a row was unreadable. With
 * QUOTA_ABSENT for a BASIS it is the site's own report, all of which is kept.
 */
static enum outcome take_quotas(struct query *query, const struct command_end *end,
				enum quota_source source, enum quota_basis basis, struct error *err)
{
	struct quota_state *state = query->state;
	struct quota_reading reading = {.arena = &query->snapshot->arena,
					.user_name = query->user->name,
					.now_s = query->snapshot->taken_ms / 1000,
					.basis = basis};
	const char *unread = NULL;

	if (end->how != ENDED_EXITED || (end->status && !state->lines.count && *end->error_text)) {
		command_outcome(&query->scratch, end, err);
		return OUTCOME_FAILED;
	}
	if (!quotas_read(&reading, source, state->lines, &unread, err)) {
		return OUTCOME_FAILED;
	}
	if (reading.count > MAX_QUOTAS) {
		error_format(err, "%s printed more than %d quotas", end->program, MAX_QUOTAS);
		return OUTCOME_FAILED;
	}
	for (size_t i = 0; i < reading.count; i++) {
		const struct quota *quota = &reading.quotas[i];

		if (basis == QUOTA_ABSENT ||
		    !(complete_earlier(state, quota) || is_irrelevant(query, quota))) {
			*ARENA_PUSH(&query->scratch, state->quotas, state->count) = *quota;
		}
	}
	publish(query);
	if (reading.count && unread) {
		error_format(err, "this line from %s could not be read: %s", end->program, unread);
		return OUTCOME_PARTIAL;
	}
	if (!reading.count) {
		bool is_whole = source == FROM_STATVFS && !unread && state->lines.count > 1;

		error_format(err, "%s reported no quota%s; it said: %.200s", end->program,
			     is_whole ? ", only a whole filesystem" : "",
			     first_error_line(query, end));
		return OUTCOME_FAILED;
	}
	return OUTCOME_COMPLETE;
}

static bool was_not_installed(const struct command_end *end)
{
	return end->how == ENDED_UNSTARTED && end->status == ENOENT;
}

static bool plan_site(struct query *query, struct command_spec *command)
{
	const struct site_place *place = query->place;
	const char *local_command = place->file ? "cat" : "scratch_quota";

	plan_command(query, command, place->url ? DOWNLOAD_COMMAND : local_command);
	if (place->command.count) {
		command->argv = place->command;
	} else if (has_own_report(place)) {
		words_add(&command->argv, &query->scratch, text_or(place->url, place->file));
	}
	command->deadline_ms = place->url ? URL_DEADLINE_MS : SITE_DEADLINE_MS;
	/* Of a recorded place, only the transcript can tell whether it had this step. */
	return has_own_report(place) || place->source == FROM_SCRATCH_QUOTA || !place->described;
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
	state->settled = state->settled || has_own_report(place);
	named.program = text_or(place->url, text_or(place->file, end->program));

	enum outcome outcome = take_quotas(query, &named, place->source, QUOTA_ABSENT, err);

	return outcome == OUTCOME_FAILED && !state->settled ? OUTCOME_PARTIAL : outcome;
}

static bool plan_fileset(struct query *query, struct command_spec *command)
{
	const struct quota_state *state = query->state;

	return !state->settled && state->source == FROM_GPFS &&
	       plan_command(query, command, "{gpfs}mmlsattr -L {real}");
}

static bool record_fileset(struct query *query, char *text)
{
	if (text_equal(strsep(&text, ":"), "fileset name") && text) {
		set_fact(query, "project", text_trim(text));
	}
	return true;
}

/* Without the fileset's name, the quotas of all filesets are shown. */
static enum outcome finish_fileset(struct query *query, const struct command_end *end,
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

	return !state->settled && plan_command(query, command, quota_tools[state->source].own);
}

/* quota(1) exits 1 when over a limit, and also where no quota is kept: neither is a failure. */
static bool keeps_no_quota(const struct query *query, const struct command_end *end)
{
	const struct quota_state *state = query->state;

	if (was_not_installed(end)) {
		return query->place->optional || state->source == FROM_LINUX;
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

static enum outcome finish_own(struct query *query, const struct command_end *end,
			       struct error *err)
{
	struct quota_state *state = query->state;
	bool site_answered = state->count > 0;

	state->tool_missing = was_not_installed(end) && !state->tool_missing &&
			      quota_tools[state->source].renamed;
	state->settled = end->how != ENDED_EXITED;
	if (state->tool_missing || keeps_no_quota(query, end) || end->how == ENDED_UNRECORDED) {
		return OUTCOME_COMPLETE;
	}
	enum outcome outcome = take_quotas(
		query, end, query->place->described ? state->source : FROM_ANY, QUOTA_USER, err);

	if (outcome == OUTCOME_COMPLETE || site_answered) {
		return OUTCOME_COMPLETE;
	}
	error_format(err, "your quota could not be read (%s)", err->text);
	return OUTCOME_PARTIAL;
}

static bool plan_renamed(struct query *query, struct command_spec *command)
{
	const struct quota_state *state = query->state;

	return state->tool_missing &&
	       plan_command(query, command, quota_tools[state->source].renamed);
}

static bool plan_group(struct query *query, struct command_spec *command)
{
	struct quota_state *state = query->state;

	state->shared = QUOTA_GROUP;
	return !state->settled && plan_command(query, command, quota_tools[state->source].group);
}

static bool plan_project(struct query *query, struct command_spec *command)
{
	struct quota_state *state = query->state;

	state->shared = QUOTA_PROJECT;
	return !state->settled && plan_command(query, command, quota_tools[state->source].project);
}

/* Many sites keep no such quotas, or let no user see them: only a timeout is a failure. */
static enum outcome finish_shared(struct query *query, const struct command_end *end,
				  struct error *err)
{
	struct quota_state *state = query->state;

	take_quotas(query, end, state->source, state->shared, err);
	state->settled = end->how == ENDED_TIMED_OUT;
	return state->settled ? OUTCOME_PARTIAL : OUTCOME_COMPLETE;
}

static const struct stage stages[] = {
	{"filesystem", plan_probe, record_probe, finish_probe},
	{"site", plan_site, record_line, finish_site},
	{"fileset", plan_fileset, record_fileset, finish_fileset},
	{"quota", plan_own, record_line, finish_own},
	{"renamed", plan_renamed, record_line, finish_own},
	{"group", plan_group, record_line, finish_shared},
	{"project", plan_project, record_line, finish_shared},
};

const struct reader storage_reader = {.stages = stages,
				      .stage_count = COUNT_OF(stages),
				      .state_size = sizeof(struct quota_state)};
