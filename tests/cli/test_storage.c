/* Quotas, scans and their warnings, as a user meets them. */
#include "tests/support/fake.h"
#include "tests/support/screen.h"
#include "tests/support/small_disks.h"

#include <stdlib.h>

#define NEARLY_FULL "echo \"${!#} 950 1000 1000 0 5 0 0 0\""

static const char *sample(const char *name)
{
	char *path = realpath(text("tests/fixtures/quota/%s", name), NULL);
	const char *copy = text("%s", path);

	free(path);
	return copy;
}

/* The quotas under a profile that ends in REST, as FILTER of jq gives each. */
static struct ran quotas(const char *fake, const char *rest, const char *filter)
{
	test_write(text("%s/site.yaml", fake), text("format: 1\nname: test\n%s\n", rest));
	return fake_shell(
		fake,
		"berth --site ../site.yaml --fresh quota --json | jq -c '.filesystems[] | "
		"%s'; exit ${PIPESTATUS[0]}",
		filter);
}

static void a_quota_is_read_where_there_is_one(void **state)
{
	const char *fake = fake_new();
	const char *show = "berth quota --fresh --json | jq -c '.filesystems[] | [.name, .basis, "
			   ".soft_bytes, .hard_files]'; exit ${PIPESTATUS[0]}";

	assert_string_equal(fake_shell(fake, "%s", show).out,
			    "[\"home\",\"filesystem\",null,null]\n");
	assert_contains(fake_shell(fake, "berth quota").out, "whole filesystem");
	assert_string_equal(
		fake_shell(fake, "berth quota --json | jq .filesystems[0].size_bytes").out,
		fake_shell(fake, "echo $(df -B1 --output=size . | tail -n 1)").out);
	fake_instead(fake, "quota", "echo \"${!#} 2048* 1024 4096 1 5 0 0 0\"; exit 1");
	struct ran ran = fake_shell(fake, "mkdir scratch.proj; %s", show);

	assert_string_equal(ran.out, "[\"home\",\"user-quota\",1048576,\"unlimited\"]\n["
				     "\"scratch\",\"user-quota\",1048576,\"unlimited\"]\n");
	assert_int_equal(ran.status, 1);
}

static void each_quota_of_a_command_is_an_element(void **state)
{
	struct ran ran =
		quotas(fake_new(),
		       text("storage: [{name: x, path: /none, source: quota, command: [cat, %s]}]",
			    sample("linux-wp-mountpoint.txt")),
		       "select(.name == \"x\") | [.path, .used_bytes, .soft_files]");

	assert_string_equal(ran.out,
			    "[\"/home\",7516192768,200000]\n[\"/work\",2147483648,200000]\n");
	assert_int_equal(ran.status, 1);
}

static void a_mistake_in_a_profile_is_named(void **state)
{
	const char *fake = fake_new();
	struct ran ran = quotas(fake, "storage:\n- name: x\n  path: /x\n  source: luster", ".");

	assert_int_equal(ran.status, 2);
	assert_contains(ran.err, "site.yaml:6");
	assert_contains(ran.err, "lustre");
	assert_contains(quotas(fake, "storage: [{name: x}]", ".").err, "'path' is missing");
}

static void the_filesystems_own_tool_is_asked_for_user_and_group(void **state)
{
	const char *fake = fake_new();

	test_write(text("%s/bin/lfs", fake), text("#!/bin/sh\n[ $2 = -u ] && exec cat %s\necho "
						  "'Disk quotas for grp lab (gid 1):'\n"
						  "echo /scratch 5 10 20 - 1 0 0 -\n",
						  sample("lustre-plain.txt")));
	assert_string_equal(
		quotas(fake, "storage: [{name: home, source: lustre}]",
		       "[.basis, .owner, .used_bytes]")
			.out,
		"[\"user-quota\",\"alice\",126419751936]\n[\"group-quota\",\"lab\",5120]\n");
}

static void df_is_a_quota_only_where_the_profile_says(void **state)
{
	const char *fake = fake_new();

	assert_string_equal(quotas(fake, "", ".hard_bytes").out, "null\n");
	assert_string_equal(
		quotas(fake, "storage: [{name: home, source: statvfs}]", ".hard_bytes").out,
		fake_shell(fake, "echo $(df -B1 --output=size . | tail -n 1)").out);
}

static void open_ondemands_report_gives_the_users_quotas(void **state)
{
	const char *fake = fake_new();

	test_write(text("%s/home/q.json", fake),
		   text("{\"version\": 1, \"timestamp\": 1, \"quotas\": ["
			"{\"user\": \"other\", \"path\": \"/a\", \"total_block_usage\": 9},"
			"{\"user\": \"%s\", \"type\": \"fileset\", \"path\": \"/p\","
			"\"total_block_usage\": 2, \"block_limit\": \"4\","
			"\"total_file_usage\": 3, \"file_limit\": 0}]}",
			test_shell("printf %%s $(id -un)").out));
	assert_string_equal(
		quotas(fake, "storage: [{name: p, source: ondemand, file: ~/q.json}]",
		       "select(.name == \"p\") | [.path, .used_bytes, .hard_bytes, .hard_files]")
			.out,
		"[\"/p\",2048,4096,\"unlimited\"]\n");
}

static void a_team_counts_what_can_be_seen_of_its_members(void **state)
{
	const char *profile = text("storage: [{name: scratch, command: [cat, %s]}]\n"
				   "team: {name: t, members: [alice, bob], storage: 200 GB}",
				   sample("zaratan-scratch_quota.txt"));
	struct ran ran =
		quotas(fake_new(), profile,
		       "select(.name == \"team\") | [.used_bytes, .bytes_accuracy, .note]");

	assert_string_equal(ran.out,
			    "[312500000000,\"at-least\",\"No tool reports the usage of bob.\"]\n");
	assert_int_equal(ran.status, 1);
}

static void a_built_in_profile_does_no_harm_elsewhere(void **state)
{
	const char *fake = fake_new();
	struct ran ran = fake_shell(fake, "berth --site juno quota && berth --site zaratan quota");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.out, " of 10G");
	assert_contains(ran.out, "published limit");
	assert_lacks(fake_shell(fake, "berth --site zaratan status --brief").out, "home disk ");
	assert_contains(fake_shell(fake, "berth quota --scan && berth --site zaratan quota").out,
			"The usage is from a scan");
}

static void any_path_is_answered_for(void **state)
{
	const char *fake = fake_new();
	const char *figures =
		"jq -c '.filesystems[] | [(.path | ltrimstr(env.HOME)), .hard_bytes]'";

	fake_instead(fake, "quota", NEARLY_FULL);
	assert_string_equal(
		fake_shell(fake,
			   "mkdir 'a [1]*' a1; touch file; berth quota --json 'a [1]*' file . | %s",
			   figures)
			.out,
		"[\"/a [1]*\",1024000]\n[\"/file\",1024000]\n[\"\",1024000]\n");

	struct ran ran = fake_shell(fake, "berth quota a1 'a?'");

	assert_int_equal(ran.status, 2);
	assert_contains(ran.out, "950K of 1000K");
	assert_contains(ran.err, "/home/a?: No such file or directory");
	assert_int_equal(fake_shell(fake, "berth --demo quota .").status, 2);
	fake_instead(fake, "quota", NULL);
	assert_contains(fake_shell(fake, "berth --site zaratan quota a1").out, " of 10G");
}

static void moosefs_is_asked_about_the_directories_above_too(void **state)
{
	const char *fake = fake_new();

	test_write(text("%s/bin/mfsgetquota", fake),
		   "#!/bin/sh\nshift; for path; do echo \"$path:\"\n"
		   "[ $path = $FAKE ] && echo 'size | 5 | 7 | 9 |' || echo 'size | 1 | - | - |'; "
		   "done\n");
	assert_string_equal(
		quotas(fake, "storage: [{name: home, source: moosefs}]", ".hard_bytes").out, "9\n");
}

static void homes_gauge_is_never_the_whole_disks(void **state)
{
	const char *brief = on_small_disks("put ~/data 512; berth status --brief || :; berth quota "
					   "--scan >/dev/null; berth status --brief || :")
				    .out;

	assert_contains(brief, "| home ? |");
	assert_contains(brief, "| home ~512K |");
}

static void the_screen_has_one_row_for_a_place(void **state)
{
	const char *fake = fake_new();

	fake_instead(fake, "quota",
		     "echo \"Disk quotas for user me (uid 1):\n${!#} 100 1000 1000 0 5 0 0 0\n"
		     "Disk quotas for group $(id -gn) (gid 1):\n${!#} 1900 2000 2000 0 5 0 0 0\"");

	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(screen, "keys 6\nsee 1.9M of 2M\nsee Also, user me: 100K of 1000K\ngone "
			    "10%\nsee No scratch directory was found");
	screen_quit(screen);
}

static void a_key_moves_the_caches_after_a_warning(void **state)
{
	const char *fake = fake_new();

	fake_shell(fake, "mkdir -p ../scratch .cache/pip; ln -s ../scratch scratch; echo x "
			 ">.cache/pip/wheel");

	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(screen, "keys 6\nsee move caches\nkeys M\nsee may be purged\nkeys Enter "
			    "Esc\ngone may be purged");
	assert_string_equal(fake_shell(fake, "ls -A scratch/").out, "");
	screen_play(screen, "keys M\nsee may be purged\nkeys y\nsee Done.\nkeys Esc\ngone "
			    "Done.\nkeys M\nsee already set up");
	screen_quit(screen);
	assert_string_equal(fake_shell(fake, "cat scratch/pip_cache/wheel .cache/pip/wheel").out,
			    "x\nx\n");
}

static void the_dashboard_measures_a_home_that_no_tool_reports(void **state)
{
	const char *fake = fake_new();
	struct screen *screen = screen_start(
		80, 24,
		fake_command(fake, "head -c 3M /dev/urandom >data; exec berth --site zaratan"));

	screen_play(screen, "keys 6\nsee ~3M of 10G\nsee The usage is from a scan");
	screen_quit(screen);
}

static void a_silent_tool_stalls_only_its_own_row(void **state)
{
	const char *fake = fake_new();

	fake_instead(fake, "quota", NEARLY_FULL);
	test_write(text("%s/site.yaml", fake),
		   "format: 1\nname: test\nstorage: [{name: dead, command: [sleep, '600']}]\n");

	/* On a slow clock, so that the tool is still being waited for. */
	struct screen *screen = screen_start(
		80, 24, fake_command(fake, "BERTH_TEST_CLOCK=10 exec berth --site ../site.yaml"));

	screen_play(screen, "keys 6\nsee 950K of 1000K\nkeys Down\nsee Looking");
	screen_quit(screen);
}

static void a_scan_agrees_with_du_and_can_be_browsed(void **state)
{
	const char *fake = fake_new();

	fake_shell(fake, "mkdir -p .cache/pip many; head -c 3M /dev/urandom >.cache/pip/wheel;"
			 "ln .cache/pip/{wheel,again}; ln -s / root; touch many/{1..100} $'a\\nb'");
	assert_string_equal(fake_shell(fake, "berth quota --scan --json | jq .bytes,.files").out,
			    fake_shell(fake, "du -sB1 | cut -f1; du -s --inodes | cut -f1").out);

	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(screen, "keys 6\nsee what fills it?\nkeys Enter\nsee 3M of caches\n"
			    "gone Counting\nkeys Enter\nsee pip cache\nkeys Left s Enter\n"
			    "see (other files)\nkeys Esc Esc\nsee Quotas");
	screen_quit(screen);
}

static void a_job_that_writes_into_a_full_home_is_warned_of(void **state)
{
	const char *fake = fake_new();
	const char *check =
		"printf '#!/bin/bash\\n#SBATCH -t 5 %s\\n%s\\n' | berth --fresh check -";

	fake_shell(fake, "mkdir ../scratch; ln -s ../scratch scratch");
	assert_lacks(fake_shell(fake, check, "", "true").out, "home-full");
	fake_instead(fake, "quota", NEARLY_FULL);
	assert_contains(fake_shell(fake, check, "", "true").out, "home is 95% full");
	assert_lacks(fake_shell(fake, check, "-o scratch/log", "true").out, "home-full");
	assert_lacks(fake_shell(fake, check, "-D scratch", "date >~/scratch/a").out, "home-full");
	assert_contains(fake_shell(fake, check, "-D scratch", "date >~/a").out, "writes ~/a");
	assert_contains(fake_shell(fake, check, "-D scratch", "hf download x").out, "huggingface");

	struct ran ran = fake_shell(fake, "berth new --caches --log /dev/null -- hf download x");

	assert_contains(ran.out, "export HF_HOME=\"$HOME\"/scratch/hf_cache\n");
	assert_lacks(ran.err, "home-full");
}

static void a_heavy_process_is_found_with_its_command(void **state)
{
	const char *command =
		"nice yes 'a b' >/dev/null & trap \"kill $!\" EXIT; until berth --probe processes "
		"| grep \"^$! \"; do sleep 1; done";

	assert_contains(fake_shell(fake_new(), "timeout 300 bash -c %s", test_quote(command)).out,
			"/home\tyes 'a b'\n");
}

/* Home comes first, so scratch gets its turn only if home is not walked for ever. */
static void a_scan_that_cannot_be_kept_is_not_repeated(void **state)
{
	const char *fake = fake_new();

	quotas(fake,
	       "storage: [{name: home, soft: 10G}, {name: scratch, path: $FAKE/scratch, soft: 7G}]",
	       ".name");
	assert_int_equal(fake_shell(fake, "set -e; tally=$(ls ../cache/*.tally-scan); rm $tally; "
					  "mkdir $tally ../scratch; rm ../cache/*.storage-*; "
					  "head -c 3M /dev/urandom >../scratch/data")
				 .status,
			 0);
	struct screen *screen =
		screen_start(80, 24, fake_command(fake, "exec berth --site ../site.yaml"));

	screen_play(screen, "see Overview\nkeys 6\nsee M of 7G");
	screen_quit(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_quota_is_read_where_there_is_one),
		cmocka_unit_test(each_quota_of_a_command_is_an_element),
		cmocka_unit_test(a_mistake_in_a_profile_is_named),
		cmocka_unit_test(the_filesystems_own_tool_is_asked_for_user_and_group),
		cmocka_unit_test(df_is_a_quota_only_where_the_profile_says),
		cmocka_unit_test(open_ondemands_report_gives_the_users_quotas),
		cmocka_unit_test(a_team_counts_what_can_be_seen_of_its_members),
		cmocka_unit_test(a_built_in_profile_does_no_harm_elsewhere),
		cmocka_unit_test(any_path_is_answered_for),
		cmocka_unit_test(moosefs_is_asked_about_the_directories_above_too),
		cmocka_unit_test(homes_gauge_is_never_the_whole_disks),
		cmocka_unit_test(the_screen_has_one_row_for_a_place),
		cmocka_unit_test(a_key_moves_the_caches_after_a_warning),
		cmocka_unit_test(the_dashboard_measures_a_home_that_no_tool_reports),
		cmocka_unit_test(a_silent_tool_stalls_only_its_own_row),
		cmocka_unit_test(a_scan_agrees_with_du_and_can_be_browsed),
		cmocka_unit_test(a_job_that_writes_into_a_full_home_is_warned_of),
		cmocka_unit_test(a_heavy_process_is_found_with_its_command),
		cmocka_unit_test(a_scan_that_cannot_be_kept_is_not_repeated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
