/* What berth check --write changes, what it shows, and what it keeps of the file. */
#include "tests/support/fake.h"
#include "tests/support/recorded.h"
#include "tests/support/screen.h"
#include "tests/support/small_disks.h"

#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SWITCHED_OFF "# SBATCH -p gpu\n# SBATCH --array=1-1000\n./a\nexit\n#SBATCH -c 16\n"

static const char *home_with(const char *script)
{
	const char *fake = fake_add_program(fake_new(), "a");

	test_write(text("%s/home/job.sh", fake), script);
	return fake;
}

static const char *script_in(const char *fake)
{
	return test_read(text("%s/home/job.sh", fake));
}

static void a_script_that_runs_is_left_byte_for_byte(void **state)
{
	const char *script = "#!/bin/bash\n#SBATCH -t 48:00 --mem=50\n#SBATCH -o $USER.log\n"
			     "#SBATCH -p standard\n" SWITCHED_OFF;
	const char *fake = home_with(script);
	struct ran ran = fake_shell(fake, "berth check --write job.sh && ! test -e job.sh.bak");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.err, "no error to fix; add --choose N");
	assert_string_equal(script_in(fake), script);
	assert_string_equal(fake_shell(fake, "berth check --fix job.sh").out, script);
}

static void an_error_is_fixed_and_no_warning_is_followed(void **state)
{
	const char *fake = home_with("#!/bin/bash\n#SBATCH -t 4-0 --mem=50\n" SWITCHED_OFF);
	struct ran ran = fake_shell(fake, "berth check job.sh || berth check --write job.sh");

	assert_int_equal(ran.status, 0);
	assert_string_equal(script_in(fake),
			    "#!/bin/bash\n#SBATCH -t 3-00:00:00 --mem=50\n" SWITCHED_OFF);
	assert_contains(ran.err, "Shorten it to 3 days (72 SU)");
}

static void a_guess_is_only_offered(void **state)
{
	static const char *const cases[] = {
		"-A climat",	"--tiem=5",	 "--no-such-option",  "-p standrd",
		"--requeue=no", "-c 900",	 "--time=soon",	      "--mem=900G",
		"-a 0-99999",	"-o my log.txt", "-J 'a b --mem=900", "-p gpu --gres=gpu:99",
	};
	const char *fake = fake_add_program(fake_new(), "a");

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		test_write(text("%s/home/job.sh", fake), script_with(cases[i]));
		struct ran ran = fake_shell(fake, "berth check --write job.sh");

		assert_string_equal(script_in(fake), script_with(cases[i]));
		assert_contains(ran.err, "fix 1: ");
		assert_contains(ran.err, "--choose N");
		assert_int_equal(ran.status, 1);
	}
}

static void a_fix_is_chosen_by_its_number(void **state)
{
	const char *fake = home_with(script_with("-A climat\n--time=2h"));

	assert_int_equal(fake_shell(fake, "berth check --write --choose 9 job.sh").status, 2);
	assert_int_equal(fake_shell(fake, "berth check --write --choose one job.sh").status, 2);
	assert_contains(fake_shell(fake, "berth check --fix job.sh").out, "-A climat\n");
	assert_string_equal(
		fake_shell(fake, "berth check --json job.sh | jq .files[0].fixes[0].automatic").out,
		"false\n");
	assert_int_equal(fake_shell(fake, "berth check --write job.sh").status, 1);
	assert_string_equal(script_in(fake), script_with("-A climat\n--time=02:00:00"));
	assert_int_equal(fake_shell(fake, "berth check --write --choose 1 job.sh").status, 0);
	assert_string_equal(script_in(fake), script_with("-A climate\n--time=02:00:00"));
}

static void one_warning_can_be_followed_without_the_rest(void **state)
{
	const char *fake = home_with("#!/bin/bash\n#SBATCH --mem=50\n# SBATCH -a 1-9\n./a\n");

	assert_contains(fake_shell(fake, "berth check --write job.sh").err,
			"fix 1: Write --mem=50G, on line 2 only");
	assert_string_equal(fake_shell(fake, "berth check --choose 1 job.sh").out,
			    "#!/bin/bash\n#SBATCH --mem=50G\n# SBATCH -a 1-9\n./a\n");
}

static void a_terminal_is_asked(void **state)
{
	static const char *const cases[][2] = {{"keys Enter", "--tiem=5"},
					       {"keys 1 Enter", "--time=5"}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *fake = home_with(script_with("--tiem=5"));
		struct screen *screen =
			screen_start(80, 24, fake_command(fake, "exec berth check --write job.sh"));

		screen_play(screen, text("see Apply which fix?\n%s", cases[i][0]));
		assert_int_equal(screen_finish(screen), i ? 0 : 1);
		assert_string_equal(script_in(fake), script_with(cases[i][1]));
	}
}

static void the_whole_change_is_shown(void **state)
{
	const char *moved = home_with("#!/bin/bash\n./a\n#SBATCH -c 16\n");
	const char *windows = home_with("#!/bin/bash\r\n#SBATCH --mem=1.5G\r\n./a\r\n");

	assert_contains(fake_shell(moved, "berth check --write --choose 1 job.sh").err,
			"  line 2:\n  - ./a\n  new line 3:\n  + ./a\n");
	assert_contains(
		fake_shell(windows, "berth check --write job.sh").err,
		"  line 2:\n  - #SBATCH --mem=1.5G\n  + #SBATCH --mem=1536M\n  2 line ends");
}

static void the_file_stays_the_same_file(void **state)
{
	const char *fake = home_with(script_with("--time=2h"));
	const char *look = "stat -c '%i %U:%G %a %h' job.sh; readlink soft.sh";

	fake_shell(fake,
		   "ln job.sh hard.sh; ln -s job.sh soft.sh; for group in daemon $(id -Gn); do "
		   "chgrp $group job.sh && break; done; chmod 2770 job.sh");
	const char *before = fake_shell(fake, "%s", look).out;

	assert_int_equal(fake_shell(fake, "berth check --write soft.sh").status, 0);
	assert_string_equal(fake_shell(fake, "%s", look).out, before);
	assert_string_equal(fake_shell(fake, "cat hard.sh").out, script_with("--time=02:00:00"));
	assert_string_equal(fake_shell(fake, "cat soft.sh.bak").out, script_with("--time=2h"));
	assert_string_equal(fake_shell(fake, "stat -c '%%G %%a' soft.sh.bak").out,
			    fake_shell(fake, "stat -c '%%G 770' job.sh").out);
}

static void the_file_and_its_backup_have_its_acl(void **state)
{
	/* The kernel's form of user::rw-, user:1:r--, group::---, mask::r--, other::---. */
	static const char acl[] = "\2\0\0\0"
				  "\1\0\6\0\377\377\377\377"
				  "\2\0\4\0\1\0\0\0"
				  "\4\0\0\0\377\377\377\377"
				  "\20\0\4\0\377\377\377\377"
				  "\40\0\0\0\377\377\377\377";
	static const char name[] = "system.posix_acl_access";
	const char *fake = home_with(script_with("--time=2h"));
	const char *paths[] = {text("%s/home/job.sh", fake), text("%s/home/job.sh.bak", fake)};
	char found[sizeof acl];

	if (setxattr(paths[0], name, acl, sizeof acl - 1, 0) != 0) {
		test_skip("ACLs in /tmp");
	}
	assert_int_equal(fake_shell(fake, "berth check --write job.sh").status, 0);
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		assert_int_equal(getxattr(paths[i], name, found, sizeof found), sizeof acl - 1);
		assert_memory_equal(found, acl, sizeof acl - 1);
	}
}

/* The script fills its last page, and the one free page goes to the backup. */
static void a_disk_that_fills_after_the_backup_loses_nothing(void **state)
{
	const char *script =
		"page=$(getconf PAGESIZE); { printf '#!/bin/sh\\n#SBATCH -t 2h\\n'; seq 99999; } "
		">../all; "
		"head -c $page ../all >a.sh; before=$(md5sum a.sh); echo >spare; fill ~; rm spare; "
		"berth check --write a.sh || echo $? *.sh*; [[ $(md5sum a.sh) == \"$before\" ]]";
	struct ran ran = fake_shell(fake_new(), "%s", small_disks_command(script));

	assert_contains(ran.err, "a.sh is unchanged: No space left");
	assert_string_equal(ran.out, "2 a.sh\n");
	assert_int_equal(ran.status, 0);
}

static void a_file_that_was_edited_meanwhile_is_left_alone(void **state)
{
	const char *fake = home_with(script_with("--time=2h"));

	fake_instead(fake, "sbatch-help", "echo newer >~/job.sh");
	struct ran ran = fake_shell(fake, "berth --site zaratan check --write job.sh");

	assert_contains(ran.err, "it has changed since it was read");
	assert_string_equal(script_in(fake), "newer\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_script_that_runs_is_left_byte_for_byte),
		cmocka_unit_test(an_error_is_fixed_and_no_warning_is_followed),
		cmocka_unit_test(a_guess_is_only_offered),
		cmocka_unit_test(a_fix_is_chosen_by_its_number),
		cmocka_unit_test(one_warning_can_be_followed_without_the_rest),
		cmocka_unit_test(a_terminal_is_asked),
		cmocka_unit_test(the_whole_change_is_shown),
		cmocka_unit_test(the_file_stays_the_same_file),
		cmocka_unit_test(the_file_and_its_backup_have_its_acl),
		cmocka_unit_test(a_disk_that_fills_after_the_backup_loses_nothing),
		cmocka_unit_test(a_file_that_was_edited_meanwhile_is_left_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
