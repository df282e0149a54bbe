/* Each way to install berth, as a user with no root and no access to the checkout would go it. */
#include "base/text.h"
#include "base/words.h"
#include "tests/support/lab.h"
#include "tests/support/screen.h"
#include "tests/support/web.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SOURCE "berth-" BERTH_VERSION
/* These builds are about what is shipped and where it goes; optimising would only take longer. */
#define QUICK_MAKE "make -s -j$(nproc) CFLAGS=-O0"
/* The berth under test is left off the PATH, so that only an installed one can answer. */
#define BARE_PATH "PATH=/usr/bin:/bin; "
#define LIST_LOCAL "find .local ! -type d ! -path '.local/state/*'"

static const char *output_of(struct ran ran)
{
	if (ran.status != 0) {
		test_fail("exit status %d:\n%s%s", ran.status, ran.out, ran.err);
	}
	return text_trim(ran.out);
}

/* Runs make in the checkout, free of the make that started the tests. */
static struct ran make(const char *arguments)
{
	return test_shell("env -u MAKEFLAGS -u MAKELEVEL make -s BUILD=\"$BERTH_TEST_BUILD\" %s",
			  arguments);
}

/* Makes TARGET, and copies the file that it names last to where any user can read it. */
static const char *made(const char *target, const char *name)
{
	struct words lines = words_split(&test_arena, output_of(make(target)), "\n");
	const char *copy = text("%s/%s", test_directory(), name);

	output_of(
		test_shell("install -m 755 %s %s", test_quote(lines.items[lines.count - 1]), copy));
	return copy;
}

static const char *tarball(void)
{
	static const char *path;

	if (!path) {
		path = made("dist", "berth.tar.gz");
	}
	return path;
}

/* EL does not ship them. */
static void require_static_libraries(void)
{
	if (make("release-tools MICROMAMBA=true").status != 0) {
		test_skip("the static libraries of Debian's -dev packages");
	}
}

static const char *portable(void)
{
	static const char *path;

	test_require("micromamba");
	require_static_libraries();
	if (!path) {
		path = made("release", "berth");
	}
	return path;
}

static const char *lab(void)
{
	return lab_open("zaratan");
}

static const char *as_alice(const char *command)
{
	return output_of(lab_shell(lab(), "alice", BARE_PATH "set -e; %s", command));
}

/* PROGRAM is as alice would type it. */
static void assert_works(const char *program)
{
	struct screen *screen = screen_start(
		80, 24, lab_command(lab(), "alice", text(BARE_PATH "exec %s --demo", program)));

	screen_play(screen, "see DEMO\nsee train-unet");
	assert_true(screen_has_colour(screen));
	screen_quit(screen);
	assert_contains(as_alice(text("%s sites", program)), "ganymede");

	lab_empty(lab());
	as_alice(text("%s new --name installed --time 5m --submit -- sleep 300", program));
	assert_contains(as_alice("squeue -h -o %j"), "installed");
	assert_contains(as_alice(text("%s jobs --fresh", program)), "installed");
	lab_empty(lab());
}

static void the_tarball_holds_all_that_git_tracks_and_nothing_built(void **state)
{
	const char *listed = text("\n%s\n", output_of(test_shell("tar -tzf %s", tarball())));
	/* There is nothing to compare with where these tests are run from a tarball. */
	struct words tracked = words_split(
		&test_arena,
		test_shell("test -e .git && git -c safe.directory=\"$PWD\" -c core.quotePath=off "
			   "ls-files || echo Makefile")
			.out,
		"\n");

	for (size_t i = 0; i < tracked.count; i++) {
		if (!strstr(listed, text("\n" SOURCE "/%s\n", tracked.items[i]))) {
			test_fail("the tarball lacks %s; see SHIPPED in src/packaging/package.mk",
				  tracked.items[i]);
		}
	}
	assert_lacks(listed, "/.git/");
	assert_lacks(listed, SOURCE "/build/");
}

static void the_tarball_builds_and_installs_without_git(void **state)
{
	as_alice(text(
		"mkdir no-git; printf '#!/bin/sh\\ntouch ~/git-was-run; exit 127\\n' >no-git/git;"
		"chmod +x no-git/git; PATH=~/no-git:$PATH; tar -xzf %s; cd " SOURCE ";" QUICK_MAKE
		" install PREFIX=\"$HOME/from tarball\"; test ! -e ~/git-was-run",
		tarball()));
	as_alice("mv " SOURCE " built");
	assert_works("~/'from tarball'/bin/berth");
	as_alice("rm -r no-git 'from tarball'");
}

/* The repository is made from the tarball, since the checkout may be shallow or closed to alice. */
static void a_clone_installs_at_home_and_uninstalls(void **state)
{
	as_alice(text(
		"mkdir origin; cd origin; tar -xzf %s --strip-components=1; git init -q;"
		"git add .; git -c user.name=alice -c user.email=alice@example.org commit -qm All;"
		"cd; git clone -q file://$HOME/origin clone",
		tarball()));
	/* The objects of the last test will do, if the sources are the same. */
	as_alice("if test -d built; then diff -r -x build -x .git built clone; mkdir clone/build;"
		 "cp -r built/build/plain clone/build; rm -r built; fi");

	const char *before = as_alice("mkdir -p .local/bin; touch .local/bin/other;" LIST_LOCAL);

	assert_contains(as_alice("cd clone; umask 077; " QUICK_MAKE " install 'PREFIX=~/.local'"),
			"/home/alice/.local/bin to your PATH");
	assert_string_equal(as_alice("git -C clone status --porcelain"), "");
	assert_string_equal(as_alice("find .local/share .local/bin/berth ! -perm -o=r"), "");
	as_alice("for page in clone/man/*.[1-9]; do cmp $page "
		 ".local/share/man/man${page##*.}/${page##*/}; done");
	as_alice("mv clone away");
	assert_works("~/.local/bin/berth");

	as_alice("make -s -C away uninstall PREFIX=~/.local; test ! -e .local/share/berth");
	assert_string_equal(as_alice(LIST_LOCAL), before);

	struct ran refused =
		lab_shell(lab(), "alice", "make -s -C away install PREFIX=%s", test_directory());

	assert_int_not_equal(refused.status, 0);
	assert_contains(refused.err, "without root, try 'make install PREFIX=~/.local'");
	as_alice("rm -rf away origin .local");
}

static void a_staged_install_names_only_its_final_place(void **state)
{
	const char *stage = test_directory();
	const char *settings = text("DESTDIR=%s PREFIX=/opt/berth", stage);

	output_of(make(text("install %s", settings)));
	assert_contains(output_of(test_shell("%s/opt/berth/bin/berth --version", stage)),
			BERTH_VERSION);
	assert_contains(test_read(text("%s/opt/berth/share/berth/banner.sh", stage)),
			" /opt/berth/bin/berth ");
	assert_string_equal(test_shell("grep -rlF -e %s -e @PREFIX@ %s", stage, stage).out, "");
	output_of(make(text("uninstall %s", settings)));
	assert_string_equal(output_of(test_shell("find %s ! -type d", stage)), "");
}

static void without_micromamba_the_release_says_so(void **state)
{
	require_static_libraries();
	struct ran ran = make(text("release BUILD=%s MICROMAMBA=no-micromamba", test_directory()));

	assert_int_not_equal(ran.status, 0);
	assert_contains(ran.err, "make release needs micromamba");
}

static void the_release_needs_only_glibc_2_28(void **state)
{
	const char *dynamic = output_of(test_shell("readelf --dynamic %s", portable()));
	struct words versions = words_split(
		&test_arena,
		output_of(test_shell("readelf --version-info %s | grep -oP 'Name: \\K\\S+'",
				     portable())),
		"\n");

	assert_lacks(dynamic, "RPATH");
	assert_lacks(dynamic, "RUNPATH");
	assert_string_equal(
		output_of(test_shell("readelf --dynamic %s | grep -oP 'NEEDED.*\\[\\K[^]]+' | "
				     "grep -v '^ld-linux' | sort",
				     portable())),
		"libc.so.6\nlibdl.so.2");
	for (size_t i = 0; i < versions.count; i++) {
		const char *minor = text_after(versions.items[i], "GLIBC_2.");

		if (!minor || strtol(minor, NULL, 10) > 28) {
			test_fail("the release needs %s", versions.items[i]);
		}
	}
}

static void the_release_alone_is_enough(void **state)
{
	as_alice(text("cp %s lone-berth", portable()));
	assert_works("./lone-berth");
	assert_contains(as_alice("./lone-berth completion bash"), "complete -F");

	const char *site = test_directory();

	test_write(text("%s/far.yaml", site), "format: 1\nname: far\n");
	as_alice(text(
		"XDG_CONFIG_HOME=~/lone ./lone-berth site add %s/far.yaml; rm -r lone lone-berth",
		web_serve(site)));
}

/* A root with the release, the real glibc 2.28, and one terminal's description in TERMINFO. */
static const char *old_machine(const char *terminfo)
{
	const char *root = test_directory();

	if (geteuid() != 0) {
		test_skip("root, for chroot");
	}
	output_of(test_shell(
		"set -e; root=%s; cp %s $root; mkdir -p "
		"$root/{lib64,etc,proc/self,usr/lib/locale,dev,%s/x};"
		"sysroot=$(echo \"$BERTH_TEST_BUILD\"/toolchain/*/sysroot); test -f "
		"$sysroot/lib64/libc-2.28.so;"
		"cp -L $sysroot/lib64/{ld-linux*,libc.so.6,libdl.so.2,libnss_files.so.2} "
		"$root/lib64;"
		"mkdir -p $root/lib; cp $root/lib64/ld-linux* $root/lib;"
		"cp -r $sysroot/usr/lib/locale/C.utf8 $root/usr/lib/locale;"
		"cp $(ls {/lib,/usr/share}/terminfo/x/xterm-256color | head -n 1) $root/%s/x; "
		"touch $root/dev/null;"
		"ln -s /berth $root/proc/self/exe; echo old:x:0:0::/:/berth >$root/etc/passwd",
		root, portable(), terminfo, terminfo));
	return text("env -u TERMINFO -u TERMINFO_DIRS HOME=/ $(PATH=$PATH:/usr/sbin command -v "
		    "chroot) %s /berth",
		    root);
}

static void the_release_finds_the_terminals_of_debian_and_el(void **state)
{
	static const char *const places[] = {"lib/terminfo", "usr/share/terminfo"};

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		struct screen *screen = screen_start(
			80, 24, text("exec %s --demo --theme light", old_machine(places[i])));

		screen_play(screen, "see DEMO\nsee train-unet\nsee ╭");
		assert_true(screen_has_colour(screen));
		screen_quit(screen);
	}
}

static void on_glibc_2_28_only_http_misses_libcurl(void **state)
{
	const char *berth = old_machine("usr/share/terminfo");
	struct ran http = test_shell("%s site add %s/far.yaml", berth, web_serve(test_directory()));

	assert_contains(test_shell("%s --offline --site juno status --json", berth).out,
			"\"user\": \"old\"");
	assert_contains(output_of(test_shell("%s --demo new --time 1h -- true", berth)), "#SBATCH");
	assert_int_not_equal(http.status, 0);
	assert_contains(http.err, "HTTP needs libcurl");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_tarball_holds_all_that_git_tracks_and_nothing_built),
		cmocka_unit_test(a_staged_install_names_only_its_final_place),
		cmocka_unit_test(without_micromamba_the_release_says_so),
		cmocka_unit_test(the_release_needs_only_glibc_2_28),
		cmocka_unit_test(the_release_finds_the_terminals_of_debian_and_el),
		cmocka_unit_test(on_glibc_2_28_only_http_misses_libcurl),
		cmocka_unit_test(the_release_alone_is_enough),
		cmocka_unit_test(the_tarball_builds_and_installs_without_git),
		cmocka_unit_test(a_clone_installs_at_home_and_uninstalls),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
