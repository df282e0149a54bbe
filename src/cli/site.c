#include "base/document.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "inventory/sites/survey.h"
#include "run/download.h"
#include "site/catalog.h"

#include <string.h>

static const struct option_spec options[] = {
	{"output", 'o', "FILE", "init: save the profile instead of printing it"},
	{"yes", 'y', NULL, "add: accept the commands that it names, without asking"},
	{"force", 0, NULL, "replace a file that is there"},
	{0},
};

static bool save(struct invocation *call, const char *path, const char *text, size_t length)
{
	struct buf old = {0};
	struct error err;
	bool same = file_exists(path) && file_read(path, DOCUMENT_MAX_BYTES, &old, &err) &&
		    old.length == length && memcmp(buf_text(&old), text, length) == 0;

	buf_fini(&old);
	if (!same && file_exists(path) && !option(call, "force")) {
		complain("%s exists; --force replaces it", path);
		return false;
	}
	if (!same && !file_write(path, text, length,
				 option(call, "force") ? FILE_REPLACE : FILE_CREATE, &err)) {
		complain("%s", err.text);
		return false;
	}
	return true;
}

static enum exit_code run_init(struct invocation *call, struct words operands)
{
	const char *path =
		text_or(option(call, "output"), operands.count ? operands.items[0] : NULL);

	if (cluster_mode(call->cluster) == CLUSTER_OFFLINE || operands.count > 1) {
		return usage_error(call,
				   "site init needs a cluster to ask, and takes at most one file");
	}
	if (call->cluster_options.address.rest) {
		return usage_error(call,
				   "site init needs settings that REST does not give; use --ssh");
	}
	fetch(call, WANT(SOURCE_SETTINGS) | WANT(SOURCE_NODES) | WANT(SOURCE_QUEUES));
	struct facts facts = cluster_facts(call->cluster);

	if (!facts.settings || !facts.inventory || !facts.queues) {
		return report_sources(call, EXIT_UNKNOWN);
	}
	const char *name = text_or(facts.settings->cluster, "site");
	const char *text = site_write(call->cluster, profile_name_is_plain(name) ? name : "site",
				      &call->arena);

	if (path && !save(call, path, text, strlen(text))) {
		return EXIT_USAGE;
	}
	if (call->json) {
		report_begin(call);
		report_member("profile", text_json(text));
		report_end();
	} else if (path) {
		say(stdout, TONE_PLAIN, "Wrote %s; 'berth site add' installs it.", path);
	} else {
		print_script(text, strlen(text));
	}
	return report_sources(call, EXIT_WELL);
}

/* One file, as it would be used: laid over the earlier profiles of its site. */
struct candidate {
	const char *path, *name;
	const char *error_text; /* or NULL */
	struct buf text;
	struct words commands;
	const char *team; /* the first, if it holds nothing but teams; else NULL */
};

static struct words new_commands(struct words before, struct words after, struct arena *arena)
{
	struct words added = {0};

	for (size_t i = 0; i < after.count; i++) {
		if (!words_contain(before, after.items[i])) {
			words_add(&added, arena, after.items[i]);
		}
	}
	return added;
}

/* What lies under PATH if it is installed; else the built-in profiles and this machine's. */
static struct catalog layers_under(struct arena *arena, const char *path)
{
	struct catalog catalog = catalog_open(arena, false);
	size_t count = 0;

	for (size_t i = 0; i < catalog.count; i++) {
		if (catalog.files[i].shelf != SHELF_BUILT_IN &&
		    text_equal(catalog.files[i].path, path)) {
			count = i;
			break;
		}
		count += catalog.files[i].shelf <= SHELF_MACHINE;
	}
	catalog.count = count;
	return catalog;
}

static bool examine(struct invocation *call, struct candidate *candidate, struct error *err)
{
	struct arena *arena = &call->arena;
	struct catalog catalog = layers_under(arena, candidate->path);
	struct site_order order = {.user = cluster_facts(call->cluster).viewer->name};
	struct profile profile;
	struct team_list teams;
	struct document doc;

	if (!(download_is_url(candidate->path) ? download : file_read)(
		    candidate->path, DOCUMENT_MAX_BYTES, &candidate->text, err) ||
	    !document_parse(&doc, arena, candidate->path, buf_text(&candidate->text),
			    candidate->text.length, PROFILE_FORMAT, err)) {
		return false;
	}
	order.name = candidate->name = document_text(&doc, doc.root, "name");
	if (!catalog_load(&catalog, order, &profile, err)) {
		return false;
	}
	struct words before = profile_commands(&profile, arena);

	if (!profile_add_layer(&profile, &doc, order.user)) {
		return false;
	}
	candidate->commands = new_commands(before, profile_commands(&profile, arena), arena);
	if (profile_holds_only_teams(&doc) && profile_read_teams(&teams, &doc) && teams.count) {
		candidate->team = teams.items[0].name;
	}
	return true;
}

static struct candidate read_candidate(struct invocation *call, const char *path)
{
	struct candidate candidate = {.path = path};
	struct error err;

	if (!examine(call, &candidate, &err)) {
		candidate.error_text = arena_strdup(&call->arena, err.text);
		complain("%s", err.text);
	}
	return candidate;
}

static json_t *candidate_json(const void *items, size_t index)
{
	const struct candidate *candidate = (const struct candidate *)items + index;

	return object_of("path", text_json(candidate->path), "name", text_json(candidate->name),
			 "error", text_json(candidate->error_text), "commands",
			 candidate->error_text ? json_null() : words_json(candidate->commands));
}

static void print_commands(const struct candidate *candidate, FILE *to)
{
	if (candidate->commands.count) {
		say(to, TONE_WARNING, "%s has berth, or your jobs, run as you:", candidate->path);
	}
	for (size_t i = 0; i < candidate->commands.count; i++) {
		say(to, TONE_STRONG, "  %s", candidate->commands.items[i]);
	}
}

/* The file that --site names, or the installed ones: those of its site, or else all. */
static struct words usual_paths(struct invocation *call)
{
	struct catalog catalog = catalog_open(&call->arena, false);
	const char *site = option(call, "site");
	struct words paths = {0};

	if (site && !words_contain_nocase(catalog_names(&catalog), site)) {
		words_add(&paths, &call->arena, site);
	}
	for (size_t i = 0; i < catalog.count; i++) {
		const struct catalog_file *file = &catalog.files[i];

		if (file->shelf != SHELF_BUILT_IN &&
		    (!site || text_equal_nocase(file->name, site))) {
			words_add(&paths, &call->arena, file->path);
		}
	}
	return paths;
}

static enum exit_code run_check(struct invocation *call, struct words operands)
{
	struct words paths = operands.count ? operands : usual_paths(call);
	struct candidate *candidates = NULL;
	enum exit_code code = EXIT_WELL;
	size_t count = 0;

	for (size_t i = 0; i < paths.count; i++) {
		struct candidate candidate = read_candidate(call, paths.items[i]);

		if (!call->json && !candidate.error_text) {
			say(stdout, TONE_GOOD, "%s: a sound profile of %s", candidate.path,
			    candidate.name);
			print_commands(&candidate, stdout);
		}
		buf_fini(&candidate.text);
		code = candidate.error_text ? EXIT_USAGE : code;
		*ARENA_PUSH(&call->arena, candidates, count) = candidate;
	}
	if (call->json) {
		report_begin(call);
		report_list("profiles", true, count, candidate_json, candidates);
		report_end();
	} else if (!count) {
		say(stdout, TONE_PLAIN, "No profile is installed but the built-in ones.");
	}
	return code;
}

static bool install(struct invocation *call, const struct candidate *candidate, const char *path)
{
	struct error err;

	print_commands(candidate, stderr);
	if (candidate->commands.count && !option(call, "yes") && !confirm("Install it?")) {
		complain("not installed; --yes accepts these commands");
		return false;
	}
	if (!file_make_parent(path, &err)) {
		complain("%s", err.text);
		return false;
	}
	return save(call, path, buf_text(&candidate->text), candidate->text.length);
}

static const char *install_path(struct arena *arena, const struct candidate *candidate)
{
	struct catalog catalog = catalog_open(arena, false);

	return candidate->team ? catalog_team_path(&catalog, candidate->name, candidate->team)
			       : catalog_site_path(arena, candidate->name);
}

static enum exit_code run_add(struct invocation *call, struct words operands)
{
	if (operands.count != 1) {
		return usage_error(call, "site add needs one FILE or URL");
	}
	struct candidate candidate = read_candidate(call, operands.items[0]);
	const char *path = candidate.error_text ? NULL : install_path(&call->arena, &candidate);
	bool ok = path && install(call, &candidate, path);

	buf_fini(&candidate.text);
	if (call->json) {
		report_begin(call);
		report_list("profiles", true, 1, candidate_json, &candidate);
		report_member("installed", text_json(ok ? path : NULL));
		report_end();
	} else if (ok) {
		say(stdout, TONE_PLAIN, "Installed as %s", path);
		say(stdout, TONE_MUTED, "It holds on the cluster %s, and with --site %s.",
		    candidate.name, candidate.name);
	}
	return ok ? EXIT_WELL : EXIT_USAGE;
}

static enum exit_code run(struct invocation *call)
{
	const char *verb = call->operands.items[0];
	struct words rest = {call->operands.items + 1, call->operands.count - 1};

	if (!name_exists(call, "such thing to do with a site as", verb,
			 words_split(&call->arena, "init check add", " "))) {
		return EXIT_USAGE;
	}
	return (text_equal(verb, "init")  ? run_init
		: text_equal(verb, "add") ? run_add
					  : run_check)(call, rest);
}

const struct command site_command = {
	.name = "site",
	.operands = "init|check|add [FILE]",
	.summary = "write, check or install a site's profile",
	.about = "'init' writes a profile from the live cluster. 'check' validates files, or all "
		 "that are installed. 'add' installs a site's or a team's from a file or URL, "
		 "after showing any command that it names. See berth-site(5).",
	.examples = "berth site init -o ours.yaml\tstart from what the scheduler says\n"
		    "berth site check ours.yaml\tis it sound?\n"
		    "berth site add https://example.edu/team.yaml\ttake up your team's",
	.least_operands = 1,
	.most_operands = SIZE_MAX,
	.options = options,
	.ignores_profile = true,
	.run = run,
};
