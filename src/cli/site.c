#include "base/file.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "inventory/sites/live_profile.h"
#include "inventory/sites/profile_file.h"

#include <string.h>

static const struct option_spec options[] = {
	{"output", 'o', "FILE", "init: save the profile instead of printing it"},
	{"yes", 'y', NULL, "add: accept the commands that it names, without asking"},
	{"force", 0, NULL, "replace an existing file"},
	{0},
};

static bool save(struct invocation *call, const char *path, const char *text, size_t length)
{
	struct error err;
	bool forced = option_value(call, "force");

	if (file_exists(path) && file_holds(path, text, length)) {
		return true;
	}
	if (file_exists(path) && !forced) {
		return output_failure(false, "%s exists; --force replaces it", path);
	}
	return file_write(path, text, length, forced ? FILE_REPLACE : FILE_CREATE, &err) ||
	       output_failure(false, "%s", err.text);
}

static enum exit_code run_init(struct invocation *call, struct words operands)
{
	const char *path =
		text_or(option_value(call, "output"), operands.count ? operands.items[0] : NULL);

	if (cluster_mode(call->cluster) == CLUSTER_OFFLINE || operands.count > 1) {
		return usage_error(call,
				   "site init needs a cluster to ask, and takes at most one file");
	}
	if (call->cluster_options.address.rest) {
		return usage_error(call,
				   "site init needs settings that REST does not give; use --ssh");
	}
	fetch_sources(call, WANT(SOURCE_SETTINGS) | WANT(SOURCE_NODES) | WANT(SOURCE_QUEUES));
	struct facts facts = cluster_facts(call->cluster);

	if (!facts.settings || !facts.inventory || !facts.queues) {
		return print_source_errors(call, EXIT_UNKNOWN);
	}
	const char *name = text_or(facts.settings->cluster, "site");
	const char *text =
		site_write(call->cluster, text_is_safe_name(name) ? name : "site", &call->arena);

	if (path && !save(call, path, text, strlen(text))) {
		return EXIT_USAGE;
	}
	if (call->json) {
		json_print(call, "profile", text_json(text));
	} else if (path) {
		output_line(stdout, TONE_PLAIN, "Wrote %s; 'berth site add' installs it.", path);
	} else {
		print_script(text, strlen(text));
	}
	return print_source_errors(call, EXIT_OK);
}

static struct profile_file read_file(struct invocation *call, const char *path)
{
	struct profile_file file = {.path = path};
	struct error err;

	if (!profile_file_read(&file, cluster_facts(call->cluster).user->name, &call->arena,
			       &err)) {
		file.error_text = arena_strdup(&call->arena, err.text);
		output_error("%s", err.text);
	}
	return file;
}

static json_t *file_json(const void *items, size_t index)
{
	const struct profile_file *file = (const struct profile_file *)items + index;

	return object_of("path", text_json(file->path), "name", text_json(file->name), "error",
			 text_json(file->error_text), "commands",
			 file->error_text ? json_null() : words_json(file->commands));
}

static void print_commands(const struct profile_file *file, FILE *to)
{
	if (file->commands.count) {
		output_line(to, TONE_WARNING,
			    "%s makes berth or your jobs run these commands as you:", file->path);
	}
	for (size_t i = 0; i < file->commands.count; i++) {
		output_line(to, TONE_STRONG, "  %s", file->commands.items[i]);
	}
}

static enum exit_code run_check(struct invocation *call, struct words operands)
{
	struct words paths =
		operands.count ? operands
			       : profile_files_installed(option_value(call, "site"), &call->arena);
	struct profile_file *files = NULL;
	enum exit_code code = EXIT_OK;
	size_t count = 0;

	for (size_t i = 0; i < paths.count; i++) {
		struct profile_file file = read_file(call, paths.items[i]);

		if (!call->json && !file.error_text) {
			output_line(stdout, TONE_GOOD, "%s: a valid profile of %s", file.path,
				    file.name);
			print_commands(&file, stdout);
		}
		buf_fini(&file.text);
		if (file.error_text) {
			code = EXIT_USAGE;
		}
		*ARENA_PUSH(&call->arena, files, count) = file;
	}
	if (call->json) {
		json_print_list(call, "profiles", true, count, file_json, files);
	} else if (!count) {
		output_line(stdout, TONE_PLAIN, "Only the built-in profiles are installed.");
	}
	return code;
}

static bool install(struct invocation *call, const struct profile_file *file, const char *path)
{
	struct error err;

	print_commands(file, stderr);
	if (file->commands.count && !option_value(call, "yes") && !output_confirm("Install it?")) {
		return output_failure(false, "not installed; --yes accepts these commands");
	}
	if (!file_make_parent(path, &err)) {
		return output_failure(false, "%s", err.text);
	}
	return save(call, path, buf_text(&file->text), file->text.length);
}

static enum exit_code run_add(struct invocation *call, struct words operands)
{
	if (operands.count != 1) {
		return usage_error(call, "site add needs one FILE or URL");
	}
	struct profile_file file = read_file(call, operands.items[0]);
	const char *path = file.error_text ? NULL : profile_file_install_path(&file, &call->arena);
	bool ok = path && install(call, &file, path);

	buf_fini(&file.text);
	if (call->json) {
		json_out_begin(call);
		json_out_list("profiles", true, 1, file_json, &file);
		json_out_member("installed", text_json(ok ? path : NULL));
		json_out_end();
	} else if (ok) {
		output_line(stdout, TONE_PLAIN, "Installed as %s", path);
		output_line(stdout, TONE_MUTED, "It applies on the cluster %s, and with --site %s.",
			    file.name, file.name);
	}
	return ok ? EXIT_OK : EXIT_USAGE;
}

static enum exit_code run(struct invocation *call)
{
	const char *verb = call->operands.items[0];
	struct words rest = words_from(call->operands, 1);

	if (!name_exists(call, "site command", verb, WORDS("init", "check", "add"))) {
		return EXIT_USAGE;
	}
	if (text_equal(verb, "init")) {
		return run_init(call, rest);
	}
	return text_equal(verb, "add") ? run_add(call, rest) : run_check(call, rest);
}

const struct command site_command = {
	.name = "site",
	.operands = "init|check|add [FILE]",
	.summary = "write, check or install a site's profile",
	.about = "'init' writes a profile from the live cluster. 'check' validates files, or all "
		 "that are installed. 'add' installs a site's or a team's from a file or URL, "
		 "after showing any command that it names. See berth-site(5).",
	.examples = "berth site init -o ours.yaml\tstart from what the scheduler says\n"
		    "berth site check ours.yaml\tis it valid?\n"
		    "berth site add https://example.edu/team.yaml\timport your team's profile",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.options = options,
	.ignores_profile = true,
	.run = run,
};
