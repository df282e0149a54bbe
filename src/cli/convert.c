#include "convert/convert.h"

#include "base/text.h"
#include "cli/output.h"
#include "cli/review.h"

#include <string.h>

static const struct option_spec options[] = {
	{"to", 0, "SCHEDULER", "slurm, pbs, torque or condor"},
	{"from", 0, "SCHEDULER", "the file's scheduler, if berth cannot detect it"},
	{0},
};

/* Complains if there is none of that name. */
static const struct adapter *find_scheduler(struct invocation *call, const char *name)
{
	struct words names = {0};

	for (size_t i = 0; adapters[i]; i++) {
		if (adapters[i]->convert_ops && (text_equal_nocase(name, adapters[i]->name) ||
						 text_equal_nocase(name, adapters[i]->title))) {
			return adapters[i];
		}
		words_add(&names, &call->arena, adapters[i]->name);
	}
	usage_error(call, "there is no scheduler '%s'; try %s", name,
		    words_phrase(&call->arena, names, "or"));
	return NULL;
}

/* With --site, it has what that site publishes. Its adapter is NULL after a complaint. */
static struct checker find_destination(struct invocation *call)
{
	const struct profile *profile = cluster_profile(call->cluster);
	struct checker to = {.facts.user = cluster_facts(call->cluster).user,
			     .local_files = true,
			     .arena = &call->arena};
	const char *name = option_value(call, "to");

	if (option_value(call, "site")) {
		to.facts.settings = &profile->published.settings;
		to.facts.inventory = &profile->published.inventory;
		to.facts.queues = &profile->published.queues;
		if (!name) {
			name = text_or(profile->scheduler, adapters[0]->name);
		}
	}
	if (name) {
		to.adapter = find_scheduler(call, name);
	} else {
		usage_error(call, "say where the job is to go, with --to SCHEDULER or --site NAME");
	}
	return to;
}

static const struct adapter *find_origin(struct invocation *call, const char *text)
{
	if (option_value(call, "from")) {
		return find_scheduler(call, option_value(call, "from"));
	}
	const struct adapter *from = convert_recognise(text);

	if (!from) {
		output_error("%s has no #SBATCH or #PBS line and no 'queue' statement; name its "
			     "scheduler with --from",
			     call->operands.items[0]);
	}
	return from;
}

static json_t *loss_json(const void *omissions, size_t index)
{
	const struct omission *loss = (const struct omission *)omissions + index;

	return object_of("what", text_json(loss->what), "why", text_json(loss->why));
}

static void print_remarks(const struct converted_job *converted)
{
	if (converted->omission_count) {
		output_error("these were not converted:");
	}
	for (size_t i = 0; i < converted->omission_count; i++) {
		output_wrapf(stderr, TONE_WARNING, 2, "%s: %s", converted->omissions[i].what,
			     converted->omissions[i].why);
	}
	for (size_t i = 0; i < converted->notes.count; i++) {
		output_error("note: %s", converted->notes.items[i]);
	}
}

/* False if the job is over a limit that the site publishes. */
static bool fits_site(const struct checker *to, const char *script, struct converted_job *converted)
{
	struct check_result result = advice_check(to, script, strlen(script)).result;

	for (size_t i = 0; i < result.finding_count; i++) {
		if (result.findings[i].severity == SEVERITY_ERROR) {
			converted_note(converted, "It would not run there. %s",
				       result.findings[i].message);
		}
	}
	return result.verdict <= VERDICT_UNKNOWN;
}

static enum exit_code run(struct invocation *call)
{
	struct checker to = find_destination(call);
	struct checked file =
		to.adapter ? checked_read(call, call->operands.items[0]) : (struct checked){0};
	struct converted_job converted;
	struct error err;

	if (file.text && strlen(file.text) != file.length) {
		return output_failure(
			EXIT_USAGE,
			"%s has NUL bytes (perhaps UTF-16); save it as plain UTF-8 text",
			file.path);
	}
	const char *text = file.text ? convert_clean(file.text, &call->arena) : NULL;
	const struct adapter *from = text ? find_origin(call, text) : NULL;
	const char *script = from ? convert_job(text, from, &to, &converted, &err) : NULL;

	if (!script) {
		if (from) {
			output_error("%s cannot be written for %s: %s", file.path,
				     to.adapter->title, err.text);
		}
		return EXIT_USAGE;
	}
	bool fits = !to.facts.queues || fits_site(&to, script, &converted);

	if (call->json) {
		json_out_begin(call);
		json_out_member("from", text_json(from->name));
		json_out_member("to", text_json(to.adapter->name));
		json_out_member("script", text_json(script));
		json_out_list("not_carried", true, converted.omission_count, loss_json,
			      converted.omissions);
		json_out_member("notes", words_json(converted.notes));
		json_out_end();
	} else {
		print_script(script, strlen(script));
		fflush(stdout);
		print_remarks(&converted);
	}
	return fits && !converted.changes_job ? EXIT_OK : EXIT_PROBLEM;
}

const struct command convert_command = {
	.name = "convert",
	.operands = "FILE",
	.summary = "rewrite a job for another scheduler or site",
	.about = "Prints the job with the other scheduler's directives and variables, and lists on "
		 "standard error whatever was not converted. It needs no scheduler.",
	.examples = "berth convert job.sh --to pbs >job.pbs\tconvert it for OpenPBS\n"
		    "berth convert job.pbs --site zaratan\tconvert it for that site",
	.min_operands = 1,
	.max_operands = 1,
	.options = options,
	.run = run,
};
