/* The README's pictures are what the program draws. */
#include "base/text.h"
#include "tests/support/screen.h"
#include "tests/support/svg.h"

enum { COLUMNS = 80, LINES = 24, MAX_LOOKS = 200 };

static void assert_drawn(const char *file, const char *script)
{
	const char *kept = test_read(file);
	struct screen *screen =
		screen_start(COLUMNS, LINES,
			     text("unset ${!XDG_@}; HOME=%s exec berth --demo", test_directory()));
	bool same = false;

	screen_play(screen, text("see ? help\n%s", script));
	for (int look = 0; look < MAX_LOOKS && !same; look++) {
		screen_settle(screen);
		same = text_equal(svg_of_terminal(screen_output(screen), COLUMNS, LINES, false),
				  kept);
	}
	screen_quit(screen);
	if (!same) {
		test_fail("%s is not what 'berth --demo' draws; 'make picture' renews it", file);
	}
}

static void the_pictures_are_of_this_program(void **state)
{
	assert_drawn("man/overview.svg", "");
	assert_drawn("man/composer.svg", "keys n Down Down Down Enter\ntype python train.py\nsee "
					 "python train.py\nsee Forecast");
	assert_drawn("man/failure.svg", "keys 7\nsee f fix\nkeys Enter\nsee CUDA");
}

static void text_stays_text_and_lines_become_shapes(void **state)
{
	const char *svg = svg_of_terminal("╭──╮ \033[1;38;5;75m<a & 語>", 20, 1, false);

	assert_contains(svg, "textLength=\"72\" fill=\"#5fafff\" font-weight=\"bold\">"
			     "&#60;a &#38; &#35486;&#62;</text>");
	assert_contains(svg, "d=\"M23 23h18v1H23z\"");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_pictures_are_of_this_program),
		cmocka_unit_test(text_stays_text_and_lines_become_shapes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
