#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "record/anonymize.h"
#include "run/recording.h"
#include "run/signals.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool reopen(struct invocation *call, const struct cluster_options *options,
		   struct error *err)
{
	cluster_close(call->cluster);
	call->cluster = cluster_open(options, err);
	return call->cluster != NULL;
}

static bool record(struct invocation *call, const char *directory, struct error *err)
{
	struct cluster_options options = call->cluster_options;

	options.record_into = directory;
	if (!reopen(call, &options, err)) {
		return false;
	}
	cluster_fetch(call->cluster, WANT_EVERYTHING, INT32_MAX);
	return signals_quit() ? error_set(err, "interrupted")
			      : cluster_finish_recording(call->cluster, err);
}

static void remove_directory(const char *path)
{
	DIR *listing = opendir(path);

	if (listing) {
		for (const struct dirent *entry; (entry = readdir(listing));) {
			unlinkat(dirfd(listing), entry->d_name, 0);
		}
		closedir(listing);
	}
	rmdir(path);
}

/* The real names go to a private temporary directory, never to DIRECTORY. */
static bool record_anonymously(struct invocation *call, const char *directory, struct words *kept,
			       struct error *err)
{
	const char *parent = text_or(getenv("TMPDIR"), "/tmp");
	char *raw = arena_printf(&call->arena, "%s/berth-record.XXXXXX", parent);

	if (!mkdtemp(raw)) {
		return error_set(err, "cannot make a directory in %s: %s; set TMPDIR to another",
				 parent, strerror(errno));
	}
	bool ok = record(call, raw, err) &&
		  reopen(call, &(struct cluster_options){.replay = raw}, err) &&
		  cluster_anonymize(call->cluster, directory, &call->arena, kept, err);

	remove_directory(raw);
	return ok;
}

static void report(struct invocation *call, const char *directory, struct words kept)
{
	bool anonymous = option_value(call, "anonymize");

	words_sort(kept);
	if (call->json) {
		json_print(call, "directory", text_json(directory), "anonymous",
			   json_boolean(anonymous), "kept_names",
			   anonymous ? words_json(kept) : json_null());
		return;
	}

	output_line(stdout, TONE_PLAIN, "Recorded; 'berth --replay %s' opens it.",
		    words_quote_shell(&call->arena, WORDS(directory)));
	output_wrapped(stdout, TONE_MUTED, 0,
		       anonymous
			       ? "Users, groups, accounts, job names, comments, hosts, paths and "
				 "the words that berth does not read are replaced. Job ids, times, "
				 "figures, and the names of the cluster and its nodes, partitions "
				 "or queues, QOS and reservations are kept."
			       : "Only you can read it: it holds your submit lines, and other "
				 "people's user names, job names and paths. For one "
				 "to share, add --anonymize.");
	if (kept.count) {
		output_wrapf(stdout, TONE_WARNING, 0,
			     "These names of users, groups or accounts are also the cluster's own "
			     "words, such as the name of a node, and are kept there: %s.",
			     words_phrase(&call->arena, kept, "and"));
	}
}

static enum exit_code run(struct invocation *call)
{
	const char *directory = call->operands.items[0];
	bool anonymous = option_value(call, "anonymize"),
	     recorded = cluster_is_recorded(call->cluster);
	struct words kept = {0};
	struct error err;

	if (cluster_mode(call->cluster) != CLUSTER_LIVE && !(recorded && anonymous)) {
		return usage_error(call,
				   "record needs a live cluster, or a recording to --anonymize");
	}
	if (!cluster_adapter(call->cluster)) {
		return output_failure(EXIT_UNKNOWN, "%s", cluster_scheduler_error(call->cluster));
	}
	/* Submit lines can hold secrets, as in --export=TOKEN=... */
	umask(077);
	signals_catch();
	bool ok = recording_prepare(directory, &err);

	if (ok && recorded) {
		ok = cluster_anonymize(call->cluster, directory, &call->arena, &kept, &err);
	} else if (ok) {
		ok = anonymous ? record_anonymously(call, directory, &kept, &err)
			       : record(call, directory, &err);
	}

	signals_release();
	signals_die_if_asked();
	if (!ok) {
		return output_failure(EXIT_USAGE, "%s", err.text);
	}
	call->fetched = WANT_EVERYTHING;
	report(call, directory, kept);
	return print_source_errors(call, EXIT_OK);
}

static const struct option_spec options[] = {
	{"anonymize|anonymise", 0, NULL, "replace people's names, job names, hosts and paths"},
	{0},
};

const struct command record_command = {
	.name = "record",
	.operands = "DIR",
	.summary = "save the scheduler's replies, to replay anywhere",
	.about = "Asks for everything that berth reads, and saves the replies as they are, "
		 "failures too, in a new directory. An anonymous recording gives the same figures "
		 "and verdicts, and is the one to put in a bug report.",
	.examples = "berth record today\tsave it\n"
		    "berth --replay today\topen it, on any machine\n"
		    "berth record --anonymize bug\tsave it without names\n"
		    "berth --replay today record --anonymize bug\tthe same, of a recording",
	.min_operands = 1,
	.max_operands = 1,
	.options = options,
	.run = run,
};
