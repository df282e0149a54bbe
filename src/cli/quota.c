#include "base/clock.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/storage.h"
#include "run/paths.h"
#include "session/places.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

/* Each path is read by a child of its own. */
enum { MAX_PATHS = 100, SCAN_PATIENCE_MS = 3000 };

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
	[QUOTA_UNREPORTED] = "unreported",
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
		amount_json(usage->in_doubt),
	};
	static const char *const names[] = {"used", "soft", "hard", "size", "free", "in_doubt"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		json_object_set_new(object, label_printf("%s_%s", names[i], unit).text, values[i]);
	}
	object_with(object, label_printf("%s_grace_end", unit).text,
		    amount_json(usage->grace_end_s), label_printf("%s_accuracy", unit).text,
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
			  "note", text_json(place->quota ? quota->note : place->status.error),
			  "scanned", amount_json(quota->scanned_s ? quota->scanned_s : UNKNOWN));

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
			output_wrapf(stdout, TONE_BAD, 0, "%s, %s: %s", places.items[i].name,
				     quota_basis_words(quota).text, alarm);
		}
	}
	return code;
}

static void add_remark(struct words *lines, const char *name, const char *first, const char *second,
		       struct arena *arena)
{
	if (first || second) {
		words_add_unique(lines, arena,
				 arena_printf(arena, "%s: %s%s%s", name, text_or(first, ""),
					      first && second ? " " : "", text_or(second, "")));
	}
}

static void print_remarks(struct invocation *call, struct place_list places)
{
	struct arena *arena = &call->arena;
	int64_t now_s = cluster_facts(call->cluster).now_s;
	const struct quota *home = places_find(places, PLACE_HOME);
	const struct quota *own = place_binding(call->cluster, PLACE_HOME, home, arena);
	const char *caches = home ? caches_note(call->cluster, home, arena) : NULL;
	const char *team = home ? places_team_remark(places, arena) : NULL;
	struct words lines = {0};

	if (own && own->scanned_s && own->basis == QUOTA_UNREPORTED) {
		add_remark(&lines, PLACE_HOME,
			   arena_printf(arena, "Your own files take %s.",
					format_bytes(own->bytes.used).text),
			   quota_scan_age(own, now_s, arena), arena);
	}
	for (size_t i = 0; i < places.count; i++) {
		const struct quota *quota = places.items[i].quota;

		if (quota) {
			add_remark(&lines, places.items[i].name, quota_notes(quota, arena),
				   quota_scan_age(quota, now_s, arena), arena);
		}
	}
	if (caches) {
		words_printf(&lines, arena, "%s: see 'berth caches'.", caches);
	}
	words_add_if_set(&lines, arena, team);
	if (places.lacks_scratch) {
		words_add(&lines, arena, NO_SCRATCH_ADVICE);
	}
	output_each(stdout, TONE_MUTED, 0, lines);
}

/* What a short scan does not finish is kept as a lower bound. */
static struct place_list read_with_scans(struct invocation *call)
{
	struct place_list places = places_read(call->cluster, &call->arena);
	struct words due =
		call->cluster_options.fresh ? places.scans : places_due_scans(places, &call->arena);
	int64_t until_ms = clock_steady_ms() + SCAN_PATIENCE_MS;

	for (size_t i = 0; i < due.count && clock_steady_ms() < until_ms; i++) {
		scan_and_keep(call, due.items[i], until_ms - clock_steady_ms());
	}
	return due.count ? places_read(call->cluster, &call->arena) : places;
}

/* A relative path starts here, or over ssh in home. */
static bool ask_paths(struct invocation *call)
{
	struct words paths = {0};
	char here[PATH_MAX];
	const char *start = disks_are_here(call->cluster) && getcwd(here, sizeof here) ? here : ".";

	if (cluster_is_recorded(call->cluster) || call->cluster_options.address.rest) {
		return output_failure(false,
				      "a path cannot be looked at with --demo, --replay or --rest");
	}
	for (size_t i = 0; i < call->operands.count; i++) {
		const char *path = call->operands.items[i];

		if (!*path || strchr(path, '\n')) {
			return output_failure(false,
					      "a path cannot be empty, or hold a line break");
		}
		if (*path != '/') {
			path = arena_printf(&call->arena, "%s/%s",
					    text_equal(start, "/") ? "" : start,
					    text_equal(path, ".") ? "" : path);
		}
		words_add_unique(&paths, &call->arena,
				 text_equal(path, "./")
					 ? path
					 : text_or(path_trim(&call->arena, path), "/"));
	}
	cluster_ask_paths(call->cluster, paths);
	return true;
}

/* False if any of the paths that the user named is not there. */
static bool report_absent(struct invocation *call)
{
	bool all_exist = true;

	for (size_t i = 0; call->operands.count && i < cluster_place_count(call->cluster); i++) {
		struct place place = cluster_place(call->cluster, i);

		if (place.quota && place.quota->basis == QUOTA_ABSENT) {
			output_error("%s: %s", place.name,
				     text_or(place.quota->note, "No such file or directory"));
			all_exist = false;
		}
	}
	return all_exist;
}

static enum exit_code run(struct invocation *call)
{
	if (option_value(call, "scan")) {
		return run_scan(call);
	}
	if (option_value(call, "sort")) {
		return usage_error(call, "--sort goes with --scan");
	}
	if (call->operands.count && !ask_paths(call)) {
		return EXIT_USAGE;
	}
	fetch_sources(call, WANT(SOURCE_STORAGE));

	struct place_list places = read_with_scans(call);
	struct place_list shown = places_without_disks(places, &call->arena);
	struct table table = places_table(&shown);

	shown.shortens_home = output_is_interactive();
	if (call->json) {
		json_out_begin(call);
		json_out_list("filesystems", true, places.count, place_json, &places);
		json_out_member("scratch_missing", json_boolean(places.lacks_scratch));
		json_out_end();
	} else if (places.count) {
		print_table(&table);
		print_remarks(call, places);
	}
	fflush(stdout);
	if (!report_absent(call)) {
		check_places(call, places, !call->json);
		return print_source_errors(call, EXIT_USAGE);
	}
	if (!places.count) {
		return output_failure(
			print_source_errors(call, EXIT_UNKNOWN), "%s",
			cluster_place_count(call->cluster)
				? "neither a home nor a scratch directory was found"
				: "disks cannot be seen over REST, or in a recording without them");
	}
	return print_source_errors(call, check_places(call, places, !call->json));
}

const struct command quota_command = {
	.name = "quota",
	.operands = "[PATH]... | --scan [DIRECTORY]",
	.summary = "how full your disks are, and with what",
	.about = "Shows space and files against each quota that a write would meet in home, "
		 "scratch and project space, or in each PATH. Where there is none, it shows the "
		 "numbers for the whole filesystem, and says so. Exits 1 if a limit is reached.",
	.examples = "berth quota\thome, scratch and project space\n"
		    "berth quota .\tthe quota of this directory\n"
		    "berth quota --scan\twhat fills my home?\n"
		    "berth quota --scan ~/.conda --sort files\twhere are all those files?\n"
		    "SCRATCH=/work/me berth quota\twith a scratch that berth did not find",
	.max_operands = MAX_PATHS,
	.options = options,
	.run = run,
};
