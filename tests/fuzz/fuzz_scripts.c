/*
 * Job scripts: read, checked, fixed, edited, sent and converted, on each recording and each
 * published site.
 */
#include "convert/convert.h"
#include "run/path_probe.h"
#include "site/catalog.h"
#include "submit/submission.h"
#include "tests/fuzz/fuzz.h"

static void check(const struct input *input)
{
	struct checker checker = cluster_checker(input->subject, input->arena);
	struct quota home = {.bytes = QUOTA_USAGE_UNKNOWN, .files = QUOTA_USAGE_UNKNOWN};
	struct action submission = {.facts = &checker.facts,
				    .name = "job.sh",
				    .present_directory = "/work",
				    .text = input->text};

	checker.local_files = false;
	checker.never_waits = true; /* a child for each input would take most of the time */
	checker.disks.full_home = input->length % 2 ? &home : NULL;
	scene_check(&checker, input->text, input->length);
	checker.adapter->plan_action(&submission, input->arena, &(struct command_spec){0});
	path_probe_forget(); /* each script's syntax is a question that stays */
}

static void convert_for(const struct input *input)
{
	struct checker to = cluster_checker(input->subject, input->arena);
	const char *text = convert_clean(input->text, input->arena);
	const struct adapter *from = convert_recognise(text);
	struct converted_job converted = {.arena = input->arena};
	struct error err = {""};

	to.local_files = false;
	to.never_waits = true;
	require(!from || convert_job(text, from, &to, &converted, &err) || err.text[0]);
}

static void add_scene(const char *name, struct cluster *cluster)
{
	fuzz_add(name, check, cluster);
	fuzz_add(arena_printf(&fuzz_arena, "%s convert", name), convert_for, cluster);
}

void fuzz_set_up(void)
{
	struct catalog catalog = catalog_open(&fuzz_arena, true);
	struct words sites = catalog_names(&catalog);
	struct error err;

	scenes_open(add_scene);
	for (size_t i = 0; i < sites.count; i++) {
		struct cluster *cluster = cluster_open(
			&(struct cluster_options){.site = sites.items[i], .offline = true}, &err);

		require(cluster);
		add_scene(arena_printf(&fuzz_arena, "site-%s", sites.items[i]), cluster);
	}
}
