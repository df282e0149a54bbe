#include "cli/json.h"
#include "cli/output.h"
#include "cli/storage.h"

static const struct option_spec options[] = {
	{"scan", 0, NULL, "show what fills DIRECTORY, or home"},
	{"sort", 0, "size|files", "with --scan: what to sort by"},
	{0},
};

/* Stable: JSON carries them. */
static const char *const basis_names[QUOTA_BASIS_COUNT] = {
	[QUOTA_FILESYSTEM] = "filesystem",
	[QUOTA_USER] = "user-quota",
	[QUOTA_GROUP] = "group-quota",
	[QUOTA_PROJECT] = "project-quota",
	[QUOTA_DIRECTORY] = "directory-quota",
	[QUOTA_PROFILE] = "profile",
	[QUOTA_TEAM] = "team",
};
static const char *const accuracy_names[] = {[USE_EXACT] = "exact",
					     [USE_AT_LEAST] = "at-least",
					     [USE_DOUBTFUL] = "unreliable",
					     [USE_SCANNED] = "scanned"};

static void add_usage(json_t *object, const char *unit, const struct quota *quota,
		      const struct quota_usage *usage)
{
	/* A filesystem's size is not a quota, and does not show that there is none. */
	bool is_whole = quota->basis == QUOTA_FILESYSTEM;
	struct limit unknown = {0};
	bool free_known = is_whole && usage->hard.kind == LIMIT_SET;
	json_t *values[] = {
		amount_json(usage->used),
		limit_json(is_whole ? unknown : usage->soft, amount_json),
		limit_json(is_whole ? unknown : usage->hard, amount_json),
		amount_json(usage->size),
		amount_json(free_known ? amount_subtract(usage->hard.value, usage->used) : UNKNOWN),
	};
	static const char *const names[] = {"used", "soft", "hard", "size", "free"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		json_object_set_new(object, label_printf("%s_%s", names[i], unit).text, values[i]);
	}
	json_object_set_new(object, label_printf("%s_grace_end", unit).text,
			    amount_json(usage->grace_end_s));
	json_object_set_new(object, label_printf("%s_accuracy", unit).text,
			    text_json(known(usage->used) ? accuracy_names[usage->accuracy] : NULL));
}

json_t *place_json(const void *places, size_t index)
{
	const struct place *place = &((const struct place_list *)places)->items[index];
	const struct quota unread = {.bytes = QUOTA_USAGE_UNKNOWN, .files = QUOTA_USAGE_UNKNOWN};
	const struct quota *quota = place->quota ? place->quota : &unread;
	json_t *object =
		object_of("name", text_json(place->name), "path", text_json(quota->path), "basis",
			  text_json(basis_names[quota->basis]), "owner", text_json(quota->owner),
			  "volume", text_json(quota->volume), "mount", text_json(quota->mount),
			  "note", text_json(place->quota ? quota->note : place->status.error));

	add_usage(object, "bytes", quota, &quota->bytes);
	add_usage(object, "files", quota, &quota->files);
	return object;
}

enum exit_code check_places(struct invocation *call, struct place_list places, bool prints)
{
	int64_t now_s = cluster_facts(call->cluster).now_s;
	enum exit_code code = EXIT_OK;

	for (size_t i = 0; i < places.count; i++) {
		const struct quota *quota = places.items[i].quota;
		const char *alarm = quota ? quota_alarm(quota, now_s, &call->arena) : NULL;

		if (alarm) {
			code = EXIT_PROBLEM;
		}
		if (alarm && prints) {
			output_wrapped(stdout, TONE_BAD, 0,
				       arena_printf(&call->arena, "%s, %s: %s",
						    places.items[i].name,
						    quota_basis_words(quota).text, alarm));
		}
	}
	return code;
}

static void print_remarks(struct invocation *call, struct place_list places)
{
	const char *caches =
		caches_note(call->cluster, places_find(places, PLACE_HOME), &call->arena);
	struct words lines = {0};

	for (size_t i = 0; i < places.count; i++) {
		const struct quota *quota = places.items[i].quota;
		const char *remarks = quota ? quota_notes(quota, &call->arena) : NULL;

		if (remarks) {
			words_add_unique(&lines, &call->arena,
					 arena_printf(&call->arena, "%s: %s", places.items[i].name,
						      remarks));
		}
	}
	if (caches) {
		words_printf(&lines, &call->arena, "%s: see 'berth caches'.", caches);
	}
	for (size_t i = 0; i < lines.count; i++) {
		output_wrapped(stdout, TONE_MUTED, 0, lines.items[i]);
	}
}

static enum exit_code run(struct invocation *call)
{
	if (option_value(call, "scan")) {
		return run_scan(call);
	}
	if (call->operands.count || option_value(call, "sort")) {
		return usage_error(call, "%s goes with --scan",
				   call->operands.count ? "a directory" : "--sort");
	}
	fetch_sources(call, WANT(SOURCE_STORAGE));

	struct place_list places = places_read(call->cluster, &call->arena);
	struct table table = places_table(&places);

	if (call->json) {
		json_out_begin(call);
		json_out_list("filesystems", true, places.count, place_json, &places);
		json_out_end();
	} else if (places.count) {
		print_table(&table);
		print_remarks(call, places);
	}
	if (!places.count) {
		output_error(
			"%s",
			cluster_place_count(call->cluster)
				? "neither a home nor a scratch directory was found"
				: "disks cannot be seen over REST, or in a recording without them");
		return print_source_errors(call, EXIT_UNKNOWN);
	}
	return print_source_errors(call, check_places(call, places, !call->json));
}

const struct command quota_command = {
	.name = "quota",
	.operands = "[--scan [DIRECTORY]]",
	.summary = "how full your home and scratch are, and with what",
	.about = "Shows space and files against each quota that applies to you, your group or your "
		 "project. Where there is none, it shows the numbers for the whole filesystem, and "
		 "says so. Exits 1 if a limit is reached.",
	.examples = "berth quota\thome and scratch\n"
		    "berth quota --scan\twhat fills my home?\n"
		    "berth quota --scan ~/.conda --sort files\twhere are all those files?\n"
		    "SCRATCH=/work/me berth quota\twith a scratch that berth did not find",
	.max_operands = 1,
	.options = options,
	.run = run,
};
