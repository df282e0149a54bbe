/*
 * usage: picture BERTH COLUMNSxLINES THEME [KEY...]
 *
 * Prints an SVG of the demo after those keys, which are named as in support/screen.h. A word that
 * starts with "+" is typed.
 */
#include "base/text.h"
#include "tests/support/screen.h"
#include "tests/support/svg.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_CELLS = 1000 };

int main(int argc, char **argv)
{
	char home[] = "/tmp/berth-picture.XXXXXX", *rest = "";
	long columns = argc > 3 ? strtol(argv[2], &rest, 10) : 0;
	long lines = *rest == 'x' ? strtol(rest + 1, NULL, 10) : 0;

	if (columns < 1 || columns > MAX_CELLS || lines < 1 || lines > MAX_CELLS) {
		fputs("usage: picture BERTH COLUMNSxLINES THEME [KEY...]\n", stderr);
		return 2;
	}
	if (!mkdtemp(home)) {
		perror(home);
		return 1;
	}
	setenv("BERTH_TEST_ROOT", home, 1);

	struct screen *screen =
		screen_start((int)columns, (int)lines,
			     text("unset ${!XDG_@}; HOME=%s exec %s --demo --theme %s", home,
				  test_quote(argv[1]), test_quote(argv[3])));

	screen_play(screen, "see  berth ");
	for (int i = 4; i < argc; i++) {
		const char *typed = text_after(argv[i], "+");

		screen_play(screen, typed ? text("type %s", typed) : text("keys %s", argv[i]));
		screen_settle(screen);
	}
	screen_settle(screen);
	fputs(svg_of_terminal(screen_output(screen), (int)columns, (int)lines,
			      text_equal(argv[3], "light")),
	      stdout);
	screen_quit(screen);
	return system(text("rm -r %s", home)) != 0;
}
