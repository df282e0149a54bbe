/* At a large site, the composer works out its fixes, hints and ranking after each key's frame. */
#include "tests/support/screen.h"
#include "tests/support/test.h"

static void what_follows_a_key_comes_with_no_other_key(void **state)
{
	const char *site = test_directory();

	(void)state;
	assert_int_equal(test_shell("tests/bench/varied-site %s 1", site).status, 0);

	struct screen *screen = screen_start(
		160, 45, text("XDG_STATE_HOME=%s/state exec berth --replay %s new", site, site));

	screen_play(screen,
		    "see One core\nkeys Enter\ntype ./work\nsee up to 128\nsee Where it could run");
	screen_play(screen, "keys Tab Tab Tab\ntype 30d\nsee Shorten it to 3 days\nsee allows 7d");
	/* The fixes must be there for a key that comes right behind the change. */
	screen_play(screen, "keys ^U 2 0 d ^F\nsee each checked\nkeys Enter\nsee "
			    "--time=3-00:00:00\nsee ./work");
	screen_quit(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_follows_a_key_comes_with_no_other_key),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
