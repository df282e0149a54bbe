/* Each file in pictures/ is keys, then the picture, on the demo at 80x24. */
#include "tests/support/screen.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void play(void **state)
{
	const char *path = *state;
	struct screen *screen = screen_start(
		80, 24, text("HOME=%s XDG_CONFIG_HOME= exec berth --demo", test_directory()));

	screen_play(screen, "see DEMO");
	const char *played = screen_play(screen, test_read(path));

	screen_quit(screen);
	if (getenv("BERTH_UPDATE_PICTURES")) {
		test_write(path, played);
		chmod(path, 0644);
	}
}

int main(void)
{
	struct CMUnitTest *tests = NULL;
	size_t count = 0;
	glob_t found;

	if (glob("tests/screen/pictures/*.screen", 0, NULL, &found) != 0) {
		return 1;
	}
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *path = text("%s", found.gl_pathv[i]);

		*ARENA_PUSH(&test_arena, tests, count) =
			(struct CMUnitTest){.name = path, .test_func = play, .initial_state = path};
	}
	globfree(&found);
	return _cmocka_run_group_tests("pictures", tests, count, NULL, NULL);
}
