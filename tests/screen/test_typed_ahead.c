/* Keys that come before a draw, and questions that stay up across a poll. */
#include "tests/support/fake.h"
#include "tests/support/screen.h"

#define OPEN_FROM_THE_KINDS \
	"keys Esc\nsee Enter edit\nkeys n\nsee Continue your draft\nkeys ^O\nsee Open the " \
	"script\n"
#define BACK_TO_THE_KINDS "keys Esc\ngone Open the script\nsee Continue your draft\n"

static struct screen *open_demo(void)
{
	struct screen *screen =
		screen_start(80, 24, text("HOME=%s exec berth --demo", test_directory()));

	screen_play(screen, "see train-unet");
	return screen;
}

static void the_kinds_of_work_outlast_a_poll_behind_a_question(void **state)
{
	const char *fake = fake_new();

	fake_instead(fake, "sacctmgr",
		     "until [[ -e $FAKE/go ]]; do sleep 0.05; done; echo it-came-late >&2; exit 1");
	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth new"));

	screen_play(screen, "see What kind\nkeys Enter x\n" OPEN_FROM_THE_KINDS);
	test_write(text("%s/go", fake), "");
	screen_play(screen, "see it-came-late\n" BACK_TO_THE_KINDS);
	screen_quit(screen);
}

static void they_outlast_a_resize_too(void **state)
{
	struct screen *screen = open_demo();

	screen_play(screen, "keys n Enter x\n" OPEN_FROM_THE_KINDS
			    "size 160x50\nsee 7 History\n" BACK_TO_THE_KINDS);
	screen_quit(screen);
}

static void a_question_from_the_kinds_of_work_draws_no_stale_form(void **state)
{
	struct screen *screen = open_demo();

	screen_play(screen, "keys n Enter\nsee up to\n" OPEN_FROM_THE_KINDS BACK_TO_THE_KINDS);
	screen_quit(screen);
}

static void a_pager_can_be_scrolled_before_it_is_drawn(void **state)
{
	struct screen *screen = open_demo();

	screen_play(screen, "keys 2 C PgDn\nsee None yet\nkeys q\ngone None yet\n"
			    "keys v End PgDn Down PgUp Up Home\nsee #!/bin");
	screen_quit(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_kinds_of_work_outlast_a_poll_behind_a_question),
		cmocka_unit_test(they_outlast_a_resize_too),
		cmocka_unit_test(a_question_from_the_kinds_of_work_draws_no_stale_form),
		cmocka_unit_test(a_pager_can_be_scrolled_before_it_is_drawn),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
