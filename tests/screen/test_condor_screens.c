/* The dashboard on the recorded HTCondor pool. */
#include "tests/support/condor.h"
#include "tests/support/screen.h"

static struct screen *open_pool(int columns, int lines)
{
	return screen_start(
		columns, lines,
		text("HOME=%s exec berth --replay " CONDOR_FIXTURES "/pool", test_directory()));
}

static void matches_are_counted_while_one_types(void **state)
{
	struct screen *screen = open_pool(80, 24);

	screen_play(
		screen,
		"see train\nkeys 4\nsee What kind of work\nkeys Down Down Enter\ntype true\n"
		"see 11 of 19 machines match, 10 with room now\n"
		"keys Tab Tab Tab\ntype 9.0\nsee 2 of 19 machines match\nsee excludes 9 machines\n"
		"keys Tab\ntype 200G\nsee Would never start");
	screen_quit(screen);
}

static void no_screen_speaks_of_what_a_pool_lacks(void **state)
{
	static const char *const steps[] = {
		"see train", "keys 2 Enter Down\nsee 101.1", "keys 3\nsee all nodes",
		"keys 5\nsee fair share",
		"keys 4\nsee What kind of work\nkeys Enter\nsee Requires"};
	static const char *const words[] = {"Slurm", "artition", "QOS", "Queue ", "queue none"};
	struct screen *screen = open_pool(160, 50);

	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		screen_play(screen, steps[i]);
		for (size_t j = 0; j < COUNT_OF(words); j++) {
			assert_lacks(screen_text(screen), words[j]);
		}
	}
	screen_quit(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(matches_are_counted_while_one_types),
		cmocka_unit_test(no_screen_speaks_of_what_a_pool_lacks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
