/* Every kind of file that the first berth stored opens whole; see fixtures/stored-1/README. */
#include "base/document.h"
#include "base/text.h"
#include "compose/draft_yaml.h"
#include "site/catalog.h"
#include "site/config.h"
#include "tests/support/small_disks.h"
#include "ui/keymap.h"
#include "ui/theme.h"

#include <curses.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define STORED "tests/fixtures/stored-1"
#define CONTROL(letter) ((letter)&0x1f)

enum { SEPTEMBER_1 = 1788220800 };

static struct error err;

static void assert_opened(bool opened)
{
	if (!opened) {
		test_fail("%s", err.text);
	}
}

#define assert_words(words, joined) assert_string_equal(words_join(&test_arena, words, "|"), joined)

static int install(void **state)
{
	const char *home = test_directory();

	setenv("HOME", home, 1);
	setenv("TZ", "UTC", 1);
	unsetenv("XDG_CONFIG_HOME");
	return test_shell("set -e; cd " STORED "; to=~/.config/berth; install -Dt $to config.yaml;"
			  "install -D theme.yaml $to/themes/sepia.yaml;"
			  "install -Dt $to/templates composer/template-full.yaml;"
			  "install -Dt $to/sites profile*.yaml; install -Dt $to/teams team.yaml")
		.status;
}

static void the_config_keeps_its_theme_and_clusters(void **state)
{
	struct config config;

	assert_opened(config_load(&config, &test_arena, &err));
	assert_string_equal(document_text(&config.doc, config.doc.root, "theme"), "sepia");
	assert_int_equal(config.cluster_count, 3);
	const struct named_cluster *campus = config_cluster(&config, "campus");
	const struct named_cluster *gpu = config_cluster(&config, "campus-gpu");
	const struct named_cluster *lab = config_cluster(&config, "lab");

	assert_string_equal(campus->address.ssh, "me@login.example.edu");
	assert_null(campus->address.other_cluster);
	assert_string_equal(gpu->address.ssh, "me@login.example.edu");
	assert_string_equal(gpu->address.other_cluster, "gpu");
	assert_string_equal(lab->address.rest, "https://slurm.example.org:6820");
	assert_contains(lab->address.token_file, "/.lab-token");
	assert_string_equal(lab->site, "juno");
}

static int key_code(const char *name)
{
	static const struct {
		const char *name;
		int code;
	} named[] = {
		{"Up", KEY_UP},
		{"Down", KEY_DOWN},
		{"Left", KEY_LEFT},
		{"Right", KEY_RIGHT},
		{"PgUp", KEY_PPAGE},
		{"PgDn", KEY_NPAGE},
		{"Home", KEY_HOME},
		{"End", KEY_END},
		{"Enter", '\r'},
		{"Esc", '\033'},
		{"Tab", '\t'},
		{"Shift-Tab", KEY_BTAB},
		{"Backspace", KEY_BACKSPACE},
		{"Del", KEY_DC},
		{"Space", ' '},
	};

	for (size_t i = 0; i < COUNT_OF(named); i++) {
		if (text_equal(name, named[i].name)) {
			return named[i].code;
		}
	}
	if (text_after(name, "Ctrl-")) {
		return CONTROL(name[strlen("Ctrl-")]);
	}
	return name[1] ? KEY_F((int)amount_parse(name + 1)) : name[0];
}

static void the_config_keeps_every_key_binding(void **state)
{
	struct config config;
	struct document *doc = &config.doc;

	assert_opened(config_load(&config, &test_arena, &err) && keymap_load(doc));
	const struct entry *bindings = document_find(doc->root, "keys");

	assert_int_equal(bindings->count, 52);
	for (size_t i = 0; i < bindings->count; i++) {
		const char *action = bindings->items[i].key;
		struct words keys = document_names(doc, bindings, action);

		assert_true(keys.count > 0);
		for (size_t j = 0; j < keys.count; j++) {
			assert_string_equal(
				keymap_name(keymap_find(key_code(keys.items[j]), false)), action);
		}
	}
}

static void the_theme_keeps_every_style(void **state)
{
	enum { NONE = DEFAULT_COLOUR };
	static const struct {
		enum tone tone;
		int colours;
		struct style style;
	} cases[] = {
		{TONE_PLAIN, 256, {COLOR_WHITE, COLOR_BLACK, 0}},
		{TONE_MUTED, 256, {NONE, NONE, EMPHASIS_DIM}},
		{TONE_STRONG, 256, {NONE, NONE, EMPHASIS_BOLD | EMPHASIS_UNDERLINE}},
		{TONE_ACCENT, 256, {208, NONE, 0}},
		{TONE_ACCENT, 8, {COLOR_YELLOW, NONE, EMPHASIS_BOLD}},
		{TONE_GOOD, 256, {COLOR_GREEN, NONE, 0}},
		{TONE_WARNING, 256, {COLOR_MAGENTA, 230, 0}},
		{TONE_BAD, 256, {COLOR_RED, NONE, EMPHASIS_REVERSE}},
		{TONE_BORDER, 256, {255, 0, 0}},
		{TONE_BORDER, 8, {COLOR_CYAN, NONE, 0}},
		{TONE_CURSOR, 256, {NONE, 236, 0}},
		{TONE_BADGE, 256, {COLOR_BLUE, COLOR_WHITE, EMPHASIS_BOLD}},
	};
	struct theme theme;

	assert_opened(theme_load(&theme, "sepia", &err));
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct style style = theme_style(&theme, cases[i].tone, cases[i].colours);

		assert_int_equal(style.foreground, cases[i].style.foreground);
		assert_int_equal(style.background, cases[i].style.background);
		assert_int_equal(style.emphasis, cases[i].style.emphasis);
	}
}

static struct profile open_profile(const char *name)
{
	struct catalog catalog = catalog_open(&test_arena, false);
	struct profile profile;

	assert_opened(catalog_load(&catalog, (struct site_choice){.name = name, .user = "alice"},
				   &profile, &err));
	return profile;
}

static void assert_team(struct profile profile, const char *name, const char *account,
			const char *members)
{
	const struct team *team = profile.teams.items;

	assert_int_equal(profile.teams.count, 1);
	assert_string_equal(team->name, name);
	assert_string_equal(team->account, account);
	assert_words(team->members, members);
	assert_int_equal(team->since_s, SEPTEMBER_1);
	assert_int_equal(team->budget_msu, 9000 * 1000);
	assert_int_equal(team->storage_bytes, 400 * GIB);
}

static void the_team_file_keeps_its_team(void **state)
{
	assert_team(open_profile("harbor"), "red one", "climate", "bob|root");
}

/* As "cpu free 16 by share 48:0.125; ...". The last step holds without end, so it has no bound. */
static const char *describe_charges(struct credit_charges charges)
{
	const char *all = "";

	for (size_t i = 0; i < charges.count; i++) {
		const struct credit_charge *charge = &charges.items[i];

		all = text("%s%s free %g%s", all, charge->resource, charge->free_each,
			   charge->by_share ? " by share" : "");
		for (size_t j = 0; j + 1 < charge->step_count; j++) {
			all = text("%s %g:%g", all, charge->steps[j].up_to, charge->steps[j].rate);
		}
		all = text("%s then %g; ", all, charge->steps[charge->step_count - 1].rate);
	}
	return all;
}

static void a_profile_keeps_its_settings(void **state)
{
	struct catalog catalog = catalog_open(&test_arena, false);
	struct profile bay = open_profile("bay_2.x-a");

	assert_string_equal(catalog_detect(&catalog, "bayside", NULL), "bay_2.x-a");
	assert_string_equal(catalog_detect(&catalog, NULL, "login2.bay.example.edu"), "bay_2.x-a");
	assert_string_equal(bay.title, "Bay Cluster");
	assert_string_equal(bay.about, "A made-up site that uses every key.");
	assert_string_equal(bay.url, "https://bay.example.edu/docs");
	assert_string_equal(bay.network, "HDR InfiniBand");
	assert_string_equal(bay.scheduler, "pbs");
	assert_words(bay.sources, "The user guide, 2026|The wiki");
	assert_words(bay.advice,
		     "Run nothing heavy on the login node.|Scratch is purged after 30 days.");
	assert_words(bay.setup, "module purge|umask 027");
	assert_int_equal(bay.poll_floor_s, 15 * MINUTE_S);
	assert_int_equal(bay.minutes_per_su, 30);
	assert_true(bay.published.settings.charges_largest);
	assert_true(bay.published.settings.has_other_queues);
	assert_int_equal(bay.published.total_nodes, 40);
	assert_int_equal(bay.published.total_gpus, 24);
	assert_string_equal(describe_charges(bay.credits->cpu_jobs),
			    "cpu free 0 1:1 8:1.2 then 2; mem free 2 8:0.125 then 0.25; ");
	assert_string_equal(describe_charges(bay.credits->gpu_jobs),
			    "gpu free 0 1:1 then 1.2; cpu free 16 by share 48:0.125 then 0.2; ");
	assert_team(bay, "red", "class", "alice|bob");
	assert_words(bay.balance.command, "sbalance|--all");

	struct profile sound = open_profile("sound"), inlet = open_profile("inlet");

	assert_string_equal(sound.scheduler, "condor");
	assert_false(sound.published.settings.charges_largest);
	assert_string_equal(sound.balance.file, "/etc/balance.json");
	assert_string_equal(inlet.scheduler, "torque");
	assert_string_equal(inlet.balance.url, "https://inlet.example.edu/balance.json");
}

static void assert_limit(struct limit limit, int64_t value)
{
	assert_int_equal(limit.kind, LIMIT_SET);
	assert_int_equal(limit.value, value);
}

/* Memory is priced by the GiB. */
static const char *describe_prices(const struct queue *queue)
{
	const char *all = "";

	for (size_t i = 0; i < queue->weight_count; i++) {
		struct weight weight = queue->weights[i];

		all = text("%s%s=%g ", all, weight.resource,
			   weight.per_unit * (text_equal(weight.resource, "mem") ? GIB : 1));
	}
	return all;
}

static void a_profile_keeps_its_queues(void **state)
{
	static const struct tres_limit limits[] = {
		{SCOPE_JOB, "cpu", 128},     {SCOPE_JOB, "mem", 500 * GIB},
		{SCOPE_JOB, "gpu", 4},	     {SCOPE_JOB, "gpu:a100", 2},
		{SCOPE_USER, "cpu", 256},    {SCOPE_USER, "mem", 1024 * GIB},
		{SCOPE_USER, "gpu", 8},	     {SCOPE_USER, "gpu:a100", 6},
		{SCOPE_USER, "node", 5},     {SCOPE_USER, "running", 20},
		{SCOPE_USER, "queued", 100},
	};
	struct queue_list queues = open_profile("bay_2.x-a").published.queues;
	const struct queue *usual = queue_find(&queues, NULL),
			   *spare = queue_find(&queues, "spare");

	assert_int_equal(queues.count, 4);
	assert_string_equal(usual->name, "main");
	assert_string_equal(usual->about, "For most work.");
	assert_string_equal(usual->access, "Open to all.");
	assert_string_equal(usual->source, "The user guide, 2026");
	assert_false(usual->whole_nodes);
	assert_limit(usual->max_wall_s, 7 * DAY_S);
	assert_limit(usual->default_wall_s, 2 * HOUR_S);
	assert_limit(usual->max_nodes, 4);
	assert_int_equal(usual->preemption, PREEMPT_NEVER);
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		assert_limit(tres_limits_get(usual->limits, limits[i].scope, limits[i].resource),
			     limits[i].value);
	}
	assert_string_equal(describe_prices(usual), "cpu=1 mem=0.25 node=3 gpu=20 gpu:a100=48 ");
	assert_words(usual->moves_to, "spare|low");

	assert_true(spare->whole_nodes);
	assert_int_equal(spare->max_wall_s.kind, LIMIT_NONE);
	assert_int_equal(spare->max_nodes.kind, LIMIT_NONE);
	assert_int_equal(spare->preemption, PREEMPT_CANCEL);
	assert_int_equal(queue_find(&queues, "low")->preemption, PREEMPT_REQUEUE);
	assert_string_equal(queue_find(&queues, "low")->source, "The user guide, 2026; The wiki");
	assert_int_equal(queue_find(&queues, "paused")->preemption, PREEMPT_SUSPEND);
}

static void a_profile_keeps_its_nodes(void **state)
{
	struct inventory inventory = open_profile("bay_2.x-a").published.inventory;

	assert_int_equal(inventory.kind_count, 2);
	const struct node_kind *named = inventory.kinds[0], *counted = inventory.kinds[1];

	assert_int_equal(named->node_count, 3);
	assert_string_equal(named->nodes[0]->name, "cn01");
	assert_string_equal(named->nodes[1]->name, "cn02");
	assert_string_equal(named->nodes[2]->name, "gpu1");
	assert_int_equal(named->sockets, 2);
	assert_int_equal(named->cores, 64);
	assert_int_equal(named->cpus, 128);
	assert_int_equal(named->mem_bytes, 512 * GIB);
	assert_int_equal(named->reserved_mem_bytes, 12 * GIB);
	assert_int_equal(named->disk_bytes, 2048 * GIB);
	assert_int_equal(kind_gpus(named, "a100"), 4);
	assert_int_equal(kind_gpus(named, "t4"), 1);
	assert_words(named->features, "ib|avx512");
	assert_words(named->queues, "main|spare");
	assert_string_equal(named->processor, "EPYC 7763");
	assert_string_equal(named->about, "The newer nodes.");
	assert_string_equal(named->source, "The wiki");

	assert_int_equal(counted->node_count, 2);
	assert_int_equal(counted->cores, 16);
	assert_false(known(counted->mem_bytes));
	assert_int_equal(counted->max_mem_bytes, 64 * GIB);
	assert_words(counted->queues, "low|paused");
}

static void a_profile_keeps_its_storage(void **state)
{
	static const struct {
		const char *name, *paths;
		enum quota_source source;
	} places[] = {
		{"scratch", "/scratch/alice", FROM_LUSTRE},
		{"project", "/project/a|/project/b*", FROM_ONDEMAND},
		{"archive", "/archive", FROM_ANY},
		{"linux", "/linux", FROM_LINUX},
		{"gpfs", "/gpfs", FROM_GPFS},
		{"beegfs", "/beegfs", FROM_BEEGFS},
		{"afs", "/afs", FROM_AFS},
		{"ceph", "/ceph", FROM_CEPH},
		{"zfs", "/zfs", FROM_ZFS},
		{"moosefs", "/moosefs", FROM_MOOSEFS},
		{"scratch_quota", "/umd", FROM_SCRATCH_QUOTA},
		{"statvfs", "/vast", FROM_STATVFS},
	};
	struct site_storage storage = open_profile("bay_2.x-a").storage;
	const struct site_place *scratch = site_storage_find(&storage, "scratch");

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		const struct site_place *place = site_storage_find(&storage, places[i].name);

		assert_non_null(place);
		assert_words(place->paths, places[i].paths);
		assert_int_equal(place->source, places[i].source);
	}
	assert_string_equal(storage.caches, "/scratch/alice/caches");
	assert_words(scratch->command, "myquota|--scratch");
	assert_true(scratch->optional);
	assert_int_equal(scratch->bytes.soft, 10 * GIB);
	assert_int_equal(scratch->bytes.hard, 50000000000);
	assert_int_equal(scratch->files.soft, 1000);
	assert_int_equal(scratch->files.hard, 2000);
	assert_string_equal(site_storage_find(&storage, "project")->file, "/etc/quota.json");
	assert_string_equal(site_storage_find(&storage, "archive")->url,
			    "https://bay.example.edu/quota.json");
}

static void a_profile_from_site_init_keeps_its_cluster(void **state)
{
	struct published cove = open_profile("cove").published;
	const struct queue *usual = queue_find(&cove.queues, NULL);
	const struct queue *gpu = queue_find(&cove.queues, "gpu");
	const char *nodes = "";

	assert_string_equal(usual->name, "main");
	assert_string_equal(usual->source, "Slurm 22.05.8 itself, on 2026-12-31");
	assert_limit(usual->max_wall_s, 2 * DAY_S);
	assert_limit(usual->default_wall_s, 15 * MINUTE_S);
	assert_string_equal(describe_prices(usual), "cpu=1 ");
	assert_limit(gpu->max_wall_s, DAY_S);
	assert_string_equal(describe_prices(gpu), "cpu=1 gpu=48 ");
	for (size_t i = 0; i < cove.inventory.node_count; i++) {
		const struct node_kind *kind = cove.inventory.nodes[i]->kind;

		nodes = text("%s%s %d/%d %dM a100:%d %s %s\n", nodes, cove.inventory.nodes[i]->name,
			     (int)kind->cores, (int)kind->sockets, (int)(kind->mem_bytes >> 20),
			     (int)kind_gpus(kind, "a100"), kind->features.items[0],
			     kind->queues.items[0]);
	}
	assert_string_equal(nodes, "cpu1 16/2 64000M a100:0 intel main\n"
				   "cpu2 16/2 64000M a100:0 intel main\n"
				   "gpu1 16/1 128000M a100:2 amd gpu\n");
}

static const char *draft_value(const struct draft *draft, const char *key)
{
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		if (text_equal(spec->key, key)) {
			return draft_get(draft, spec->field);
		}
	}
	test_fail("there is no field '%s'", key);
}

static void assert_top_text(struct document *stored, const char *key, const struct buf *now)
{
	assert_string_equal(buf_text(now), text_or(document_text(stored, stored->root, key), ""));
}

static void drafts_and_templates_keep_every_field(void **state)
{
	/* A bare count of GPUs now means the total. */
	static const char *const cases[][2] = {
		{"template.yaml", "2/node"},
		{"composer/template-full.yaml", "2/node"},
		{"composer/draft-full.yaml", "2/node"},
		{"composer/template.yaml", "2/node"},
		{"composer/draft.yaml", "2/node"},
		{"composer/edited-script.yaml", "4"},
		{"composer/draft-mpi.yaml", ""},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *name = cases[i][0], *yaml = test_read(text(STORED "/%s", name));
		struct draft draft = {0};
		struct document stored;

		assert_opened(draft_from_yaml(&draft, name, yaml, strlen(yaml), &err));
		assert_opened(
			document_parse(&stored, &test_arena, name, yaml, strlen(yaml), 1, &err));
		const struct entry *root = stored.root, *fields = document_find(root, "fields");

		assert_top_text(&stored, "title", &draft.title);
		assert_top_text(&stored, "about", &draft.about);
		assert_top_text(&stored, "setup", &draft.setup);
		assert_top_text(&stored, "script", &draft.script);
		assert_top_text(&stored, "path", &draft.path);
		assert_int_equal(draft.order, document_number(&stored, root, "order"));
		assert_int_equal(draft.interactive,
				 document_flag(&stored, root, "interactive", false));
		assert_int_equal(draft.parallel, document_flag(&stored, root, "parallel", false));
		assert_true(fields->count > 10);
		for (size_t j = 0; j < fields->count; j++) {
			const struct entry *field = &fields->items[j];

			assert_string_equal(draft_value(&draft, field->key),
					    text_equal(field->key, "gpus") ? cases[i][1]
									   : field->text);
		}
		draft_fini(&draft);
	}
}

static void a_saved_template_still_writes_its_job(void **state)
{
	static const char *const parts[] = {
		"--job-name=nightly",
		"--partition=gpu",
		"--account=climate",
		"--qos=normal",
		"--nodes=3",
		"--ntasks=12",
		"--ntasks-per-node=4",
		"--cpus-per-task=8",
		"--mem-per-cpu=2G",
		"--gres=gpu:a100:2",
		"--constraint=il&a100",
		"--exclusive",
		"--time=00:08:00",
		"--array=1-100%10",
		"--output=logs/%j.out",
		"module load gcc\nmodule load openmpi",
		"conda activate ml",
		"torch.sif",
		"export HF_HOME=",
		"export OMP_NUM_THREADS=",
		"srun ",
		"./run.sh --größe \"a: b\"",
	};
	const char *script = test_shell("berth --demo new --template template-full").out;

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		assert_contains(script, parts[i]);
	}
}

/* That release rounded each job's charge before it added them up. */
static bool is_rounded_once(json_t *now, json_t *old, const char *path)
{
	double apart = json_real_value(now) - json_real_value(old);

	return strstr(path, "_su") && json_is_real(now) && json_is_real(old) &&
	       apart * apart < 0.0015 * 0.0015;
}

/* NOW may have more members than OLD, as the contract allows. */
static void assert_json_holds(json_t *now, json_t *old, const char *path)
{
	const char *key;
	size_t index;
	json_t *part;

	if (json_is_object(old) && json_is_object(now)) {
		json_object_foreach(old, key, part)
		{
			assert_json_holds(json_object_get(now, key), part,
					  text("%s.%s", path, key));
		}
	} else if (json_array_size(old) && json_array_size(old) == json_array_size(now)) {
		json_array_foreach(old, index, part)
		{
			assert_json_holds(json_array_get(now, index), part,
					  text("%s[%zu]", path, index));
		}
	} else if (!json_equal(now, old) && !is_rounded_once(now, old, path)) {
		test_fail("%s was %s, and is %s", path, json_dumps(old, JSON_ENCODE_ANY),
			  now ? json_dumps(now, JSON_ENCODE_ANY) : "gone");
	}
}

static void a_recording_gives_the_same_answers(void **state)
{
	json_t *answers = json_load_file(STORED "/answers.json", JSON_DECODE_INT_AS_REAL, NULL);
	const char *command;
	json_t *old;

	assert_int_equal(json_object_size(answers), 10);
	json_object_foreach(answers, command, old)
	{
		struct ran ran =
			test_shell("cd " STORED "; HOME=%s berth --replay recording --json %s",
				   test_directory(), command);
		json_t *now = json_loads(ran.out, JSON_DECODE_INT_AS_REAL, NULL), *source;
		size_t index;

		assert_int_equal(ran.status, 0);
		assert_json_holds(now, old, command);
		json_array_foreach(json_object_get(now, "sources"), index, source)
		{
			assert_true(json_is_null(json_object_get(source, "error")));
			assert_true(json_real_value(json_object_get(source, "bad_records")) == 0);
		}
		json_decref(now);
	}
	json_decref(answers);
}

static void a_caches_journal_undoes_its_move(void **state)
{
	on_small_disks(
		". $FIXTURES/stored-1/caches/unpack; [[ $(contents .) != \"$before\" ]];" UNDO
		"; [[ $(contents .) == \"$before\" ]]; [[ -z $(ls -A scratch/) ]];"
		"[[ miniforge3/pkgs/p/lib/x.so -ef miniforge3/envs/e/lib/x.so ]]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_config_keeps_its_theme_and_clusters),
		cmocka_unit_test(the_config_keeps_every_key_binding),
		cmocka_unit_test(the_theme_keeps_every_style),
		cmocka_unit_test(the_team_file_keeps_its_team),
		cmocka_unit_test(a_profile_keeps_its_settings),
		cmocka_unit_test(a_profile_keeps_its_queues),
		cmocka_unit_test(a_profile_keeps_its_nodes),
		cmocka_unit_test(a_profile_keeps_its_storage),
		cmocka_unit_test(a_profile_from_site_init_keeps_its_cluster),
		cmocka_unit_test(drafts_and_templates_keep_every_field),
		cmocka_unit_test(a_saved_template_still_writes_its_job),
		cmocka_unit_test(a_recording_gives_the_same_answers),
		cmocka_unit_test(a_caches_journal_undoes_its_move),
	};

	return cmocka_run_group_tests(tests, install, NULL);
}
