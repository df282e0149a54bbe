/* Terminals of every kind, and every way of leaving. screen_finish checks that it is restored. */
#include "tests/support/fake.h"
#include "tests/support/screen.h"

#include <signal.h>
#include <string.h>

#define TOUR \
	"keys 2\nsee NODES OR REASON\nkeys 3\nsee FREE CPUS\nkeys 5\nsee " \
	"MEMBER\nkeys 6\nsee Space\n" \
	"keys n Enter\nsee Would run\nkeys ^R\nsee WOULD IT RUN\n"

static struct screen *demo(const char *environment)
{
	struct screen *screen = screen_start(80, 24, text("%s exec berth --demo", environment));

	screen_play(screen, "see train-unet");
	return screen;
}

static void every_exit_restores_the_terminal(void **state)
{
	static const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGABRT, SIGUSR1};
	struct screen *screen = demo("");

	screen_play(screen, "keys q");
	assert_int_equal(screen_finish(screen), 0);
	for (size_t i = 0; i < COUNT_OF(signals); i++) {
		screen = demo("ulimit -c 0;");
		kill(screen_pid(screen), signals[i]);
		assert_int_equal(screen_finish(screen), 128 + signals[i]);
	}
}

static void a_dropped_terminal_ends_berth_even_under_nohup(void **state)
{
	struct screen *screen = demo("trap '' HUP;");

	screen_hang_up(screen);
	assert_int_not_equal(screen_finish(screen), 99);
}

static void ctrl_z_gives_the_shell_back(void **state)
{
	struct screen *screen =
		screen_start(80, 24, "set -m; berth --demo; echo in the shell; read; fg");

	screen_play(screen, "see train-unet\nkeys ^Z\nsee in the shell\nkeys Enter\nsee "
			    "train-unet\nkeys 5\nsee MEMBER");
	screen_quit(screen);
}

static void no_color_and_mono_have_no_colour(void **state)
{
	static const char *const plain[] = {"NO_COLOR=1", "BERTH_THEME=mono"};
	static const char *const coloured[] = {"",
					       "BERTH_THEME=light",
					       "BERTH_THEME=high-contrast",
					       "BERTH_THEME=colour-blind",
					       "TERM=xterm",
					       "TERM=never-heard-of"};

	for (size_t i = 0; i < COUNT_OF(plain) + COUNT_OF(coloured); i++) {
		struct screen *screen =
			demo(i < COUNT_OF(plain) ? plain[i] : coloured[i - COUNT_OF(plain)]);

		assert_int_equal(screen_has_colour(screen), i >= COUNT_OF(plain));
		screen_quit(screen);
	}
}

static void a_faulty_theme_names_its_line(void **state)
{
	static const char *const faults[][2] = {
		{"gren", "'gren' is not a colour"},
		{"green black", "'black' is a second colour"},
		{"green on", "a background's colour must follow"},
	};
	const char *path = text("%s/mine.yaml", test_directory());

	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		test_write(path, text("format: 1\nstyles:\n  good: %s\n", faults[i][0]));
		struct screen *screen =
			screen_start(200, 24, text("berth --demo --theme %s", path));

		screen_play(screen, text("see mine.yaml:3: %s", faults[i][1]));
		assert_int_equal(screen_finish(screen), 2);
	}
}

static void help_and_advice_name_the_keys_as_they_are_bound(void **state)
{
	const char *home = test_directory();

	test_shell("mkdir %s/berth", home);
	test_write(text("%s/berth/config.yaml", home),
		   "format: 1\nkeys: {down: [Down, Ctrl-N], back: F2, right: F3}\n");
	struct screen *screen = demo(text("HOME=%s XDG_CONFIG_HOME=%s", home, home));

	screen_play(screen, "size 100x50");
	for (const char *key = "1234567c"; *key; key++) {
		screen_play(screen, text("keys %c ?\nsee Down, Ctrl-N\nsee F2 close", *key));
		assert_lacks(screen_text(screen), "(no key)");
		assert_lacks(screen_text(screen), "Esc");
		assert_lacks(screen_text(screen), "Right");
		screen_play(screen, "keys ?\ngone Help:");
	}
	screen_play(screen, "keys 2 /\ntype nothing\nsee F2 clears it");
	screen_quit(screen);
}

static void a_click_chooses_among_the_panels_of_a_budget(void **state)
{
	struct screen *screen = demo("");

	screen_play(screen,
		    "size 160x50\nkeys 5\nsee Most expensive jobs\nclick 100 30\nsee Right notes");
	screen_quit(screen);
}

static void themes_switch_and_keys_rebind(void **state)
{
	const char *home = test_directory();

	test_shell("mkdir -p %s/berth/themes", home);
	test_write(text("%s/berth/themes/own.yaml", home), "format: 1\nstyles: {accent: 201}\n");
	test_write(text("%s/berth/config.yaml", home),
		   "format: 1\ntheme: mono\nkeys:\n  new: [q, F2]\n  quit: Ctrl-Q\n");
	struct screen *screen = demo(text("XDG_CONFIG_HOME=%s", home));

	assert_false(screen_has_colour(screen));
	screen_play(screen,
		    "see q new job\nsee ^Q quit\nkeys t\nsee theme: own\nkeys n ?\nsee Help\n"
		    "keys PgDn\nsee Ctrl-Q, Ctrl-C\nkeys Esc\ngone Help\nkeys q\nsee What kind of "
		    "work");
	assert_contains(screen_output(screen), "38;5;201m");
	screen_play(screen, "keys ^Q");
	assert_int_equal(screen_finish(screen), 0);

	test_write(text("%s/berth/config.yaml", home), "format: 1\nkeys:\n  new: z\n  map: z\n");
	screen = screen_start(200, 24, text("XDG_CONFIG_HOME=%s berth --demo", home));
	screen_play(screen, "see config.yaml:4: z is also bound to 'new'");
	assert_int_equal(screen_finish(screen), 2);
}

static void a_locale_without_utf8_gets_ascii(void **state)
{
	struct screen *screen = demo("LC_ALL=C");

	screen_play(screen, "see + My jobs\n" TOUR);
	for (const char *at = screen_output(screen); *at; at++) {
		assert_true((unsigned char)*at < 0x80);
	}
	assert_lacks(screen_output(screen), "M-"); /* how ncurses shows a byte that it cannot */
	screen_quit(screen);
}

static void the_mouse_works(void **state)
{
	struct screen *screen = demo("");

	screen_play(
		screen,
		"click 16 1\nsee a show team\nclick 20 5\nclick 20 5\nsee Name      preprocess\n"
		"keys WheelDown\nsee Name      sweep\nclick 17 23\nsee Output of 44_1");
	screen_quit(screen);
}

static void a_low_window_keeps_the_jobs(void **state)
{
	struct screen *screen = screen_start(80, 12, "exec berth --demo");

	screen_play(screen, "see train-unet\nsee evaluate");
	screen_quit(screen);
}

static void pasted_text_is_not_taken_for_keys(void **state)
{
	struct screen *screen = demo("");

	screen_play(screen, "paste qn\\nx\\n\\n\nkeys 5\nsee MEMBER");
	screen_quit(screen);
}

static void any_keys_at_any_size_harm_nothing(void **state)
{
	static const char *const keys[] = {
		"1",	 "2",	"3",	 "4",	      "5",    "6",    "Enter", "Enter",
		"Enter", "Esc", "Tab",	 "Up",	      "Down", "Down", "Left",  "Right",
		"PgDn",	 "End", "Space", "Backspace", "n",    "a",    "s",     "S",
		"m",	 "/",	"?",	 "g",	      "中",   "^F",   "^R",    "^U"};
	struct screen *screen = demo(text("HOME=%s", test_directory()));
	uint64_t seed = 6;

	for (int round = 0; round < 60; round++) {
		screen_play(screen, text("size %dx%d", 1 + (int)test_random(&seed, 170),
					 1 + (int)test_random(&seed, 55)));
		for (int i = 0; i < 25; i++) {
			const char *key = keys[test_random(&seed, COUNT_OF(keys))];

			screen_play(screen, text("keys %s", key));
		}
		screen_play(screen, text("click %d %d\nkeys ^L", (int)test_random(&seed, 40),
					 2 + (int)test_random(&seed, 6)));
		screen_settle(screen);
	}
	screen_play(screen, "size 1x1\nsize 30x5\nsee larger window\nsize 100x30\nsee 1 "
			    "Overview\nclick 3 1\nsee Free now");
	screen_quit(screen);
}

static void with_no_scheduler_the_demo_is_offered_or_opened(void **state)
{
	const char *fake = fake_new();
	const char *unconfigured =
		"echo 'fatal: Could not establish a configuration source' >&2; exit 1";
	struct screen *screen = screen_start(
		80, 24, fake_command(fake, text("PATH=%s/bin exec berth", test_root())));

	screen_play(screen, "see No scheduler found\nkeys Enter\nsee DEMO\nsee train-unet");
	screen_quit(screen);
	fake_instead(fake, "squeue", unconfigured);
	fake_instead(fake, "scontrol", unconfigured);
	screen = screen_start(80, 24, fake_command(fake, "exec berth --or-demo"));
	screen_play(screen, "see DEMO\nsee train-unet");
	screen_quit(screen);
}

static void the_screen_never_waits_for_a_child(void **state)
{
	const char *fake = fake_new();

	fake_instead(fake, "squeue", "exec sleep 600");
	fake_instead(fake, "quota", "exec sleep 600");
	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(screen, "see SU left\nsee Asking the scheduler");
	assert_lacks(screen_text(screen), "updated"); /* the jobs have no age yet */
	screen_play(screen, "keys 3\nsee scavenger\nkeys "
			    "2\nsee Asking the scheduler");
	screen_quit(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_exit_restores_the_terminal),
		cmocka_unit_test(a_dropped_terminal_ends_berth_even_under_nohup),
		cmocka_unit_test(ctrl_z_gives_the_shell_back),
		cmocka_unit_test(no_color_and_mono_have_no_colour),
		cmocka_unit_test(a_faulty_theme_names_its_line),
		cmocka_unit_test(themes_switch_and_keys_rebind),
		cmocka_unit_test(help_and_advice_name_the_keys_as_they_are_bound),
		cmocka_unit_test(a_click_chooses_among_the_panels_of_a_budget),
		cmocka_unit_test(a_locale_without_utf8_gets_ascii),
		cmocka_unit_test(the_mouse_works),
		cmocka_unit_test(a_low_window_keeps_the_jobs),
		cmocka_unit_test(pasted_text_is_not_taken_for_keys),
		cmocka_unit_test(any_keys_at_any_size_harm_nothing),
		cmocka_unit_test(with_no_scheduler_the_demo_is_offered_or_opened),
		cmocka_unit_test(the_screen_never_waits_for_a_child),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
