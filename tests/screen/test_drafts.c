/* Drafts that are kept between runs, by dashboards that share a home. */
#include "tests/support/fake.h"
#include "tests/support/screen.h"
#include "tests/support/small_disks.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define STATE ".local/state/berth"

static struct screen *open_composer(const char *fake)
{
	struct screen *screen = screen_start(100, 30, fake_command(fake, "exec berth new"));

	screen_play(screen, "see What kind of work");
	return screen;
}

/* The command of each stored draft, sorted, with a blank after it. */
#define COMMANDS \
	"sed -n 's/^  command: \"\\(.*\\)\"/\\1/p' " STATE "/draft*.yaml | sort | tr '\\n' ' '"

static void await_stored(const char *fake, const char *commands)
{
	struct ran ran = fake_shell(
		fake, "until [[ $(%s) == '%s' ]] || ((SECONDS > 60)); do sleep 0.05; done; %s",
		COMMANDS, commands, COMMANDS);

	assert_string_equal(ran.out, commands);
}

static void crash(struct screen *screen)
{
	kill(screen_pid(screen), SIGKILL);
	screen_hang_up(screen);
	assert_int_equal(screen_finish(screen), 128 + SIGKILL);
}

static void plant(const char *fake, const char *name, const char *command, int minutes_old)
{
	assert_int_equal(fake_shell(fake,
				    "mkdir -p " STATE "; cd " STATE "; printf 'format: 1\\nfields: "
				    "{\\n  command: \"%s\"\\n}' >%s; touch -d '-%d min' %s",
				    command, name, minutes_old, name)
				 .status,
			 0);
}

static void two_dashboards_keep_two_drafts(void **state)
{
	const char *fake = fake_new();
	struct screen *first = open_composer(fake);

	screen_play(first, "keys Enter\ntype ./one");
	await_stored(fake, "./one ");
	struct screen *second = open_composer(fake);

	screen_play(second, "see Draft: ./one\nkeys Enter\ntype ./two");
	await_stored(fake, "./one ./two ");
	screen_quit(first);
	crash(second);
	await_stored(fake, "./one ./two ");
	assert_string_equal(fake_shell(fake, "stat -c %%a " STATE "/draft* | uniq").out, "600\n");

	struct screen *third = open_composer(fake);

	screen_play(third,
		    "see Continue your draft\nsee Draft: ./\nkeys Down Enter\nsee Enter review");
	const char *other = strstr(screen_text(third), "./one") ? "./two" : "./one";

	screen_play(third, text("keys Esc n\nsee Draft: %s\nkeys Down Enter\nsee Command   %s",
				other, other));
	screen_quit(third);
	await_stored(fake, "./one ./two ");
}

static void a_submission_in_one_leaves_the_other_its_draft(void **state)
{
	const char *fake = fake_add_program(fake_new(), "one-again");
	struct screen *first = open_composer(fake);

	screen_play(first, "keys Enter\ntype ./one");
	await_stored(fake, "./one ");
	struct screen *second = open_composer(fake);

	screen_play(second,
		    "see Draft: ./one\nkeys Home\nsee you get a copy\nkeys Enter\n"
		    "type -again\nsee ./one-again\nsee Would run\nkeys Enter Enter\nsee 4107");
	screen_quit(second);
	crash(first);
	await_stored(fake, "./one ");
}

static void a_draft_of_another_login_node_is_copied_and_left_alone(void **state)
{
	const char *fake = fake_new();

	plant(fake, "draft-1@login2@4194303.yaml", "./far", 5);
	struct screen *screen = open_composer(fake);

	screen_play(screen, "see Draft: ./far\nkeys Home\nsee open in berth on login2\nkeys Enter\n"
			    "type -near\nsee ./far-near");
	screen_quit(screen);
	await_stored(fake, "./far ./far-near ");
}

static void going_on_with_a_draft_leaves_one_and_saving_it_none(void **state)
{
	const char *fake = fake_new();

	plant(fake, "draft-1.yaml", "./old", 5);
	struct screen *screen = open_composer(fake);

	screen_play(screen, "see Continue your draft\nkeys Enter\ntype er");
	await_stored(fake, "./older ");
	screen_play(screen, "keys ^S Enter\nsee Saved job.sh");
	screen_quit(screen);
	assert_string_equal(fake_shell(fake, "ls " STATE " | grep draft").out, "");
}

static void a_new_job_sets_the_draft_aside_and_only_del_twice_discards(void **state)
{
	const char *fake = fake_new();
	struct screen *screen = open_composer(fake);

	screen_play(screen,
		    "keys Enter\ntype ./one\nkeys Esc n Down Enter\ntype ./two\nkeys Esc n\n"
		    "see Draft: ./one\nkeys Down Del\nsee again discards\nkeys Down Up Del");
	await_stored(fake, "./one ./two ");
	screen_play(screen, "keys Del\ngone Draft: ./one");
	screen_quit(screen);
	await_stored(fake, "./two ");
}

static void the_one_draft_of_an_earlier_berth_opens_whole(void **state)
{
	const char *fake = fake_add_program(fake_new(), "train.py");

	test_shell("install -D tests/fixtures/stored-1/composer/draft-mpi.yaml %s/home/" STATE
		   "/draft.yaml",
		   fake);
	struct screen *screen = open_composer(fake);

	screen_play(screen, "see Continue your draft, mpi\nkeys Enter\nsee Would run\n"
			    "keys ^S Enter\nsee Saved mpi.sh");
	screen_quit(screen);
	const char *script = test_read(text("%s/home/mpi.sh", fake));

	assert_contains(script, "--nodes=2");
	assert_contains(script, "--ntasks=16");
	assert_contains(script, "--mem-per-cpu=2G");
	assert_contains(script, "\nsrun python train.py --größe \"a: b\"\n");
}

static void twenty_are_kept_and_those_in_a_form_go_last(void **state)
{
	const char *fake = fake_new(), *left = "./far ./new ";

	plant(fake, "draft-1@login2@7.yaml", "./far", 99);
	for (int age = 10; age < 29; age++) {
		plant(fake, text("draft-%d.yaml", age), text("./old%d", age), age);
		if (age < 28) {
			left = text("%s./old%d ", left, age);
		}
	}
	struct screen *screen = open_composer(fake);

	screen_play(screen, "see Continue your draft\nkeys Down Down Down\nsee keeps 20 drafts\n"
			    "keys Enter\ntype ./new\nsee │ ./new");
	screen_quit(screen);
	await_stored(fake, left);
}

static void a_draft_that_cannot_be_read_is_named_and_left(void **state)
{
	const char *fake = fake_new();

	plant(fake, "draft-1.yaml", "./good", 5);
	test_write(text("%s/home/" STATE "/draft-2.yaml", fake), "format: 1\nfields: [\n");
	struct screen *screen = open_composer(fake);

	screen_play(screen, "see A draft could not be read\nsee draft-2.yaml\nsee ./good");
	screen_quit(screen);
	assert_contains(test_read(text("%s/home/" STATE "/draft-2.yaml", fake)), "fields: [");
}

static void play_in_the_demo_is_not_stored(void **state)
{
	const char *fake = fake_new();
	struct screen *screen = screen_start(100, 30, fake_command(fake, "exec berth --demo new"));

	screen_play(screen, "see What kind\nkeys Enter\ntype ./one\nkeys Esc n Down Enter Esc "
			    "n\nsee Draft: ./one");
	screen_quit(screen);
	assert_string_equal(fake_shell(fake, "find .. -name 'draft*'").out, "");
}

/* tmpfs counts a directory among its files, as a quota does. */
static void a_full_home_is_named_as_the_cause_and_loses_nothing(void **state)
{
	const char *fake = fake_new();
	const char *command =
		small_disks_command("mkdir full; mount -t tmpfs -o nr_inodes=1 none full; "
				    "BERTH_CACHE_DIR=$FAKE/cache HOME=$PWD/full exec berth new");
	struct screen *screen = screen_start(200, 30, fake_command(fake, command));

	screen_play(screen,
		    "see What kind\nkeys Enter\ntype ./one\nsee No space left\nsee is kept in");
	screen_quit(screen);
	assert_contains(test_shell("cat %s/cache/draft*", fake).out, "./one");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_dashboards_keep_two_drafts),
		cmocka_unit_test(a_submission_in_one_leaves_the_other_its_draft),
		cmocka_unit_test(a_draft_of_another_login_node_is_copied_and_left_alone),
		cmocka_unit_test(going_on_with_a_draft_leaves_one_and_saving_it_none),
		cmocka_unit_test(a_new_job_sets_the_draft_aside_and_only_del_twice_discards),
		cmocka_unit_test(the_one_draft_of_an_earlier_berth_opens_whole),
		cmocka_unit_test(twenty_are_kept_and_those_in_a_form_go_last),
		cmocka_unit_test(a_draft_that_cannot_be_read_is_named_and_left),
		cmocka_unit_test(play_in_the_demo_is_not_stored),
		cmocka_unit_test(a_full_home_is_named_as_the_cause_and_loses_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
