/* What berth saves for the user: a log is copied exactly, and a recording stays private. */
#include "tests/support/fake.h"
#include "tests/support/screen.h"

/* Sends the log of the demo's running job to the home directory; *PATH is then its name. */
static const char *running_job(const char *fake, const char **path)
{
	fake_shell(fake,
		   "sed -i \"s#/home/alice#$HOME#g; s/alice/$(id -un)/g\" ../demo/my-jobs.txt");

	const char *id = fake_shell(fake, "berth jobs --json | jq -j 'first(.jobs[] | select(.name "
					  "== \"train-unet\")).id'")
				 .out;

	*path = fake_shell(fake, "printf %%s $(berth logs %s --path)", id).out;
	assert_contains(*path, fake);
	return id;
}

static void a_whole_log_into_a_pipe_is_its_bytes(void **state)
{
	const char *fake = fake_new(), *path, *id = running_job(fake, &path);

	assert_int_equal(
		fake_shell(
			fake,
			"{ printf 'a\\tb\\0\\r\\n\\xff'; seq -s ' ' 400000; printf "
			"'\\033]0;title\\a10%%%%\\r90%%%%'; } | install -D /dev/stdin %s; "
			"berth logs %s --all | cmp - %s && berth logs %s -a >copy && cmp copy %s",
			path, id, path, id, path)
			.status,
		0);
	fake_shell(fake, "sed -i 2d %s", path);

	struct screen *screen =
		screen_start(80, 24, fake_command(fake, text("exec berth logs %s --all", id)));

	screen_play(screen, "see 90%");
	assert_lacks(screen_output(screen), "title");
	assert_int_equal(screen_finish(screen), 0);
}

static void a_recording_is_private(void **state)
{
	const char *fake = fake_new();

	assert_string_equal(fake_shell(fake,
				       "umask 0; mkdir old; berth record old >&2; berth record new "
				       ">&2; berth record --anonymize bug >&2; "
				       "find old new bug -printf '%%y %%m\\n' | sort -u")
				    .out,
			    "d 700\nf 600\n");
	assert_string_equal(
		fake_shell(fake, "mkdir -pm 755 used/x; chmod 755 used; berth record used; stat -c "
				 "%%a used")
			.out,
		"755\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_whole_log_into_a_pipe_is_its_bytes),
		cmocka_unit_test(a_recording_is_private),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
