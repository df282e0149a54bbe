#include "cli/json.h"
#include "cli/output.h"
#include "run/recording.h"

static enum exit_code run(struct invocation *call)
{
	const char *directory = call->cluster_options.record_into;
	struct error err;

	if (cluster_mode(call->cluster) != CLUSTER_LIVE || !directory) {
		return usage_error(call,
				   "record needs a live cluster, and a directory before any '--'");
	}
	if (!cluster_adapter(call->cluster)) {
		complain("%s", cluster_absence(call->cluster));
		return EXIT_UNKNOWN;
	}
	if (!recording_prepare(directory, &err)) {
		complain("%s", err.text);
		return EXIT_USAGE;
	}
	fetch(call, WANT_EVERYTHING);
	if (!cluster_finish_recording(call->cluster, &err)) {
		complain("%s", err.text);
		return EXIT_USAGE;
	}
	if (call->json) {
		report_begin(call);
		report_member("directory", text_json(directory));
		report_end();
	} else {
		say(stdout, TONE_PLAIN, "Recorded; 'berth --replay %s' opens it.", directory);
		say_wrapped(stdout, TONE_MUTED, 0,
			    "It holds other people's user names, job names and paths. Read it "
			    "before you share it.");
	}
	return report_sources(call, EXIT_WELL);
}

const struct command record_command = {
	.name = "record",
	.operands = "DIR",
	.summary = "save what the scheduler says, to replay anywhere",
	.about = "Asks for everything that berth reads, and saves the replies as they are, "
		 "failures too, in a new directory.",
	.examples = "berth record today\tsave it\n"
		    "berth --replay today\topen it, on any machine",
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
