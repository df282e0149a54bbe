/* Each reader of each adapter, given a transcript; then all that is shown of what it read. */
#include "base/text.h"
#include "session/job_ops.h"
#include "session/state.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

struct subject {
	struct cluster *cluster;
	struct poller *poller;
};

static void replay(const struct input *input)
{
	static struct snapshot no_settings = {.holders = 1};
	static const struct span span = {.until_s = NO_END};
	const struct subject *subject = input->subject;
	struct fetch_params params = subject->poller->params;
	struct snapshot *recorded = subject->poller->snapshot;
	struct transcript transcript;
	struct error err;

	if (!transcript_open(&transcript, input->text, input->length, &err)) {
		return;
	}
	params.span = params.reader == cluster_adapter(subject->cluster)->readers[SOURCE_SPAN]
			      ? &span
			      : NULL;
	if (!params.settings && params.reader->needs_settings) {
		params.settings = &no_settings;
	}
	struct fetch_result result = fetch_replay(&params, &transcript);

	require(result.snapshot || result.error.text[0]);
	if (result.snapshot) {
		subject->poller->snapshot = result.snapshot;
		scene_show(subject->cluster, input->arena);
		subject->poller->snapshot = recorded;
		snapshot_free(result.snapshot);
	}
}

/* What a command that changes the queue prints; after a NUL comes its standard error. */
static void finish_actions(const struct input *input)
{
	const struct adapter *adapter = cluster_adapter(input->subject);
	struct facts facts = cluster_facts(input->subject);
	size_t length = strlen(input->text);

	for (enum action_kind kind = 0; kind <= ACTION_CHANGE; kind++) {
		struct action action = {.facts = &facts,
					.kind = kind,
					.text = "",
					.jobs = words_split(input->arena, "4 5_1", " "),
					.change = &(struct request){.wall_s = HOUR_S}};
		struct command_end end = {.program = "program",
					  .status = (int)(input->length % 2),
					  .error_text =
						  input->text + length + (length < input->length)};

		adapter->finish_action(&action, input->text, &end, input->arena);
		if (kind == ACTION_SUBMIT && adapter->finish_dry_run) {
			struct dry_run answer =
				adapter->finish_dry_run(input->text, &end, input->arena);
			struct checker checker = cluster_bare_checker(input->subject, input->arena);
			const char *script = "#!/bin/sh\n#SBATCH -n 2\n";

			checker.dry_run = answer.outcome ? &answer : NULL;
			advice_check(&checker, script, strlen(script));
		}
	}
}

/* The input as each answer about a job's submission, and as its submit line. */
static void read_origin(const struct input *input, const struct job_ops *ops)
{
	struct job job = {.id = "1", .name = "job.sh", .directory = "/w"};
	struct facts facts = {0};
	struct job_origin origin = {0};

	for (int attempt = 0; attempt < 8; attempt++) {
		ops->read_origin_reply(&job, attempt, input->text, &origin, input->arena);
	}
	require(text_after(text_or(origin.script, "#!"), "#!"));
	origin.command = input->text;
	origin.script = "#!/bin/sh\ntrue\n";
	ops->script_paths(&job, &origin, input->arena);
	require(ops->restate(&facts, &job, &origin, NULL, input->arena).script);
}

/* What is asked about one job, and the scheduler's own configuration file. */
static void read_answers(const struct input *input)
{
	const struct adapter *adapter = cluster_adapter(input->subject);
	const struct job_ops *ops = cluster_job_ops(input->subject);

	if (ops->read_priority) {
		ops->read_priority(input->text, input->arena);
	}
	if (ops->read_origin_reply) {
		read_origin(input, ops);
	}
	if (adapter->configured_name) {
		adapter->configured_name(arena_strdup(input->arena, input->text));
	}
}

static void read_other_clusters(const struct input *input)
{
	struct fetch_params params = {.reader = input->subject};
	struct transcript transcript;
	struct error err;

	if (transcript_open(&transcript, input->text, input->length, &err)) {
		snapshot_free(fetch_replay(&params, &transcript).snapshot);
	}
}

static void add_scene(const char *name, struct cluster *cluster)
{
	/* A team's jobs are asked for only once it has a start. */
	static struct team team = {.name = "team", .account = "class", .since_s = 0};

	cluster->profile.teams = (struct team_list){.items = &team, .count = 1};
	for (size_t i = 0; i < cluster->poller_count; i++) {
		struct subject subject = {cluster, &cluster->pollers[i]};

		if (subject.poller->params.reader) {
			fuzz_add(arena_printf(&fuzz_arena, "%s %s", name, subject.poller->name),
				 replay, arena_copy(&fuzz_arena, &subject, sizeof subject));
		}
	}
	fuzz_add(arena_printf(&fuzz_arena, "%s actions", name), finish_actions, cluster);
	fuzz_add(arena_printf(&fuzz_arena, "%s answers", name), read_answers, cluster);
}

void fuzz_set_up(void)
{
	scenes_open(add_scene);
	fuzz_add("siblings", read_other_clusters, adapter_find("slurm")->other_clusters);
}
