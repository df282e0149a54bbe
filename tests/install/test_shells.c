/* The installed completions, module file and banner, in the real shells. */
#include "base/text.h"
#include "tests/support/fake.h"
#include "tests/support/screen.h"

#include <stdlib.h>

static const char *fake, *prefix; /* the latter is quoted */

static int install(void **state)
{
	fake = fake_new();
	prefix = test_quote(text("%s/R&D's apps", test_directory()));
	return fake_shell(
		       fake,
		       "set -e; mkdir -p runs .config/berth/{sites,themes}; touch train.sh 'my "
		       "job.sh' runt;"
		       "cd .config/berth; printf 'format: 1\\nname: mysite\\n' >sites/mysite.yaml;"
		       "touch themes/sepia.yaml 'themes/sepia$(id).yaml'")
		       .status ||
	       test_shell("src/packaging/install-files.sh install '' %s 1.2 $(command -v berth)",
			  prefix)
		       .status;
}

/* What is typed before Tab, and the words that the shell then has. */
static const char *const completions[][2] = {
	{"jo", "<jobs>"},
	{"--demo bud", "<--demo><budget>"},
	{"help doc", "<help><doctor>"},
	{"jobs --rev", "<jobs><--reverse>"},
	{"nodes --offl", "<nodes><--offline>"},
	{"jobs --filter state:held --sort cp", "<jobs><--filter><state:held><--sort><cpus>"},
	{"--site zar", "<--site><zaratan>"},
	{"--site=mys", "<--site=mysite>"},
	{"--site juno lim", "<--site><juno><limits>"},
	{"--theme sep", "<--theme><sepia>"},
	{"new --template note", "<new><--template><notebook>"},
	{"new --edit=tra", "<new><--edit=train.sh>"},
	{"sites mons", "<sites><monsoon>"},
	{"site ini", "<site><init>"},
	{"site add tra", "<site><add><train.sh>"},
	{"check train.sh my", "<check><train.sh><my job.sh>"},
	{"record ru", "<record><runs"},
	{"jobs train", "<jobs><train>"},
};

/* COMMAND starts a shell that completes berth and prompts with "ready". */
static void assert_completes(const char *command, size_t count)
{
	struct screen *screen = screen_start(120, 24, fake_command(fake, command));

	for (size_t i = 0; i < count; i++) {
		screen_play(screen,
			    text("see ready\ntype berth %s\nkeys Tab ^A\n"
				 "type clear; printf '<%%s>' %zu \nkeys Enter\nsee <%zu><berth>%s",
				 completions[i][0], i, i, completions[i][1]));
	}
	screen_play(screen, "see ready\ntype exit\nkeys Enter");
	screen_finish(screen);
	assert_string_equal(test_read(text("%s/calls", fake)), "");
}

static void bash_completes(void **state)
{
	const char *start = "echo \"PS1='ready '\" >.bashrc; echo %s >>.bashrc; exec bash";

	assert_completes(text(start, test_quote(text(". %s/share/bash-completion/completions/berth",
						     prefix))),
			 COUNT_OF(completions));
	assert_completes(text(start, test_quote("eval \"$(berth completion bash)\"")), 1);
}

static void zsh_completes(void **state)
{
	const char *start = "echo \"bindkey -e; PS1='ready '\" >.zshrc; echo %s >>.zshrc; "
			    "ZDOTDIR=~ exec zsh -d";

	test_require("zsh");
	assert_completes(text(start, test_quote("eval \"$(berth completion zsh)\"")), 1);
	assert_completes(text(start, test_quote(text("fpath+=(%s/share/zsh/site-functions); "
						     "autoload compinit; compinit -u -D",
						     prefix))),
			 COUNT_OF(completions));
}

static void fish_completes(void **state)
{
	const char *start = "mkdir -p .local/share/fish/generated_completions; %s exec fish -C "
			    "'function fish_prompt; echo \"ready \"; end; %s'";

	test_require("fish");
	assert_completes(text(start, text("XDG_DATA_DIRS=%s/share", prefix), ""),
			 COUNT_OF(completions));
	assert_completes(text(start, "", "berth completion fish | source"), 1);
}

/*
 * INIT gives bash the module command. The file is copied, as Lmod reads none with a blank in its
 * path.
 */
static void assert_module_loads(const char *init)
{
	struct ran ran =
		fake_shell(fake,
			   "PATH=/usr/bin:/bin; prefix=%s; . %s; export MANPATH=/usr/share/man;"
			   "cp -r \"$prefix/share/berth/modulefiles\" ~; module use ~/modulefiles; "
			   "module load berth; "
			   "berth --version;"
			   "[[ $MANPATH == \"$prefix/share/man:\"* ]] && echo has pages;"
			   "module whatis berth 2>&1; module unload berth; hash -r; command -v "
			   "berth || echo gone",
			   prefix, init);

	assert_contains(text("%s%s", ran.out, ran.err), "berth " BERTH_VERSION "\nhas pages\n");
	assert_contains(ran.out, "berth 1.2: dashboard");
	assert_contains(ran.out, "gone");
}

static void environment_modules_loads_it(void **state)
{
	/* Debian's place, and EL's. */
	const char *init = text_trim(test_shell("ls /usr/share/[mM]odules/init/bash").out);

	if (!*init) {
		test_skip("Environment Modules");
	}
	assert_module_loads(init);
}

/* Debian's package cannot be installed beside Environment Modules. */
static void lmod_loads_it(void **state)
{
	test_require("micromamba");
	struct ran made = test_shell("lmod=$(realpath \"$BERTH_TEST_BUILD\")/lmod; test -f "
				     "\"$lmod/lmod/lmod/init/bash\" || micromamba create -yq -p "
				     "\"$lmod\" --override-channels -c conda-forge lmod >&2 && "
				     "printf %%q \"$lmod/lmod/lmod/init/bash\"");

	assert_int_equal(made.status, 0);
	assert_module_loads(made.out);
}

/* What is on the terminal after COMMAND, in which $BANNER is the banner less its extension. */
static const char *greeting(const char *command)
{
	struct screen *screen = screen_start(
		200, 24,
		fake_command(fake, text("unset BERTH_GREETED; export BERTH_BANNER_SECONDS=600 "
					"BERTH_PATIENCE=100 "
					"BANNER=%s/share/berth/banner; %s; echo ended $?",
					prefix, command)));

	screen_play(screen, "see ended");
	const char *shown = screen_text(screen);

	screen_finish(screen);
	assert_contains(shown, "ended 0");
	return shown;
}

static void assert_silent(const char *command)
{
	assert_non_null(text_after(greeting(command), "|ended 0\n"));
}

static void the_banner_greets_each_shell(void **state)
{
	static const char *const logins[] = {
		"bash --norc -euic '. \"$BANNER.sh\"'",
		"dash -euic '. \"$BANNER.sh\"'",
		"zsh -feuic '. \"$BANNER.sh\"'",
		"echo 'source \"$BANNER.csh\"; exec true' >.tcshrc; tcsh -i",
	};

	test_require("dash");
	test_require("zsh");
	test_require("tcsh");
	for (size_t i = 0; i < COUNT_OF(logins); i++) {
		assert_contains(greeting(logins[i]), " | home ");
	}
}

static void the_banner_is_silent_where_nobody_wants_it(void **state)
{
	test_require("tcsh");
	assert_silent("bash -ec '. \"$BANNER.sh\"'");
	assert_silent("echo 'source \"$BANNER.csh\"' >.tcshrc; tcsh -c true");
	assert_silent("bash --norc -ic '. \"$BANNER.sh\"' >piped; cat piped");
	assert_silent("mkdir hushed; touch hushed/.hushlogin; HOME=~/hushed bash --norc -ic '. "
		      "\"$BANNER.sh\"'");
	assert_silent("bash --norc -ic '. \"$BANNER.sh\" >/dev/tty; clear; sh -ic \". "
		      "\\\"\\$BANNER.sh\\\"\"'");
}

static void no_broken_berth_holds_up_a_login(void **state)
{
	/* The last outlives any signal to it, as one on a dead mount would. */
	static const char *const berths[] = {
		"echo oh no >&2; exit 3",
		"kill -KILL $$",
		"trap '' TERM; exec sleep 600",
		"exec setsid -f sh -c 'while test -e \"$0\"; do sleep 1; done' \"$0\"",
	};
	const char *broken = test_directory(), *program = text("%s/bin/berth", broken);
	const char *login = text(
		"BERTH_BANNER_SECONDS=0.5 bash --norc -eic '. %s/share/berth/banner.sh'", broken);

	assert_int_equal(
		test_shell("src/packaging/install-files.sh install '' %s 1.2 /bin/true", broken)
			.status,
		0);
	for (size_t i = 0; i < COUNT_OF(berths); i++) {
		test_write(program, text("#!/bin/sh\n%s\n", berths[i]));
		assert_silent(login);
	}
	test_shell("rm %s", program);
	assert_silent(login);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bash_completes),
		cmocka_unit_test(zsh_completes),
		cmocka_unit_test(fish_completes),
		cmocka_unit_test(environment_modules_loads_it),
		cmocka_unit_test(lmod_loads_it),
		cmocka_unit_test(the_banner_greets_each_shell),
		cmocka_unit_test(the_banner_is_silent_where_nobody_wants_it),
		cmocka_unit_test(no_broken_berth_holds_up_a_login),
	};

	return cmocka_run_group_tests(tests, install, NULL);
}
