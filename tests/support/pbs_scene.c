#include "tests/support/pbs_scene.h"

#include "base/text.h"

const struct adapter *scene_adapter(const char *server)
{
	return adapter_find(text_equal(server, "torque") ? "torque" : "pbs");
}

const char *scene_file(const char *server, const char *name)
{
	return test_read(text(PBS_FIXTURES "/%s/%s", server, name));
}

const char *scene_step(const char *server, const char *step, const char *name)
{
	return reply_step(step, scene_file(server, name), 0, "");
}

static struct snapshot *read_settings(const char *server)
{
	const char *resources = text_equal(server, "torque")
					? ""
					: scene_step(server, "resources", "qmgr-print-server.txt");

	return reply_read(scene_adapter(server)->readers[SOURCE_SETTINGS], NULL,
			  text("%s%s", scene_step(server, "server", "qstat-Bf.txt"), resources))
		.snapshot;
}

struct fetch_result scene_read(const char *server, enum source source, const char *steps)
{
	return reply_read(scene_adapter(server)->readers[source], read_settings(server), steps);
}

struct checker scene_checker(const char *server, const char *groups, const char *edit)
{
	struct user alice = {"alice", 1001, words_split(&test_arena, groups, " ")};
	const char *queues = reply_step("queues",
					test_shell("sed -e %s " PBS_FIXTURES "/%s/qstat-Qf[1w].txt",
						   test_quote(edit), server)
						.out,
					0, "");
	const char *nodes =
		text("%s%s", scene_step(server, "nodes", "idle-pbsnodes-a.txt"), queues);
	const char *no_jobs =
		text("%s%s", reply_step("select", "", 0, ""), reply_step("own", "", 0, ""));

	return (struct checker){
		.adapter = scene_adapter(server),
		.facts = {.user = arena_copy(&test_arena, &alice, sizeof alice),
			  .settings = &read_settings(server)->settings,
			  .queues = &scene_read(server, SOURCE_QUEUES, queues).snapshot->queues,
			  .inventory = &scene_read(server, SOURCE_NODES, nodes).snapshot->inventory,
			  .usage = &scene_read(server, SOURCE_USAGE, no_jobs).snapshot->usage},
		.arena = &test_arena,
	};
}

const char *scene_script(const char *options)
{
	return text("#!/bin/bash\n#PBS %s\nhostname\n",
		    words_join(&test_arena, words_split(&test_arena, options, "\n"), "\n#PBS "));
}
