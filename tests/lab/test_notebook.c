/* A real JupyterLab in a job, reached from another user's "laptop" through the lab's sshd. */
#include "base/file.h"
#include "tests/support/lab.h"
#include "tests/support/screen.h"

#include <string.h>

#define JUPYTER "/opt/berth/jupyter/bin"
/* Waits for a URL, which is in the file "url" so that no command line has its token. */
#define FETCH \
	"sed 's/^/url = /' url | curl -sSf --noproxy '*' --retry 120 --retry-delay 1 " \
	"--retry-all-errors -K -"

static const char *start(void **state)
{
	const char *lab = lab_open("zaratan");

	if (!file_exists("/usr/sbin/sshd") || !file_exists(JUPYTER "/jupyter-lab")) {
		test_skip("sshd and JupyterLab");
	}
	*state = (void *)lab;
	lab_empty(lab);
	lab_shell(lab, "alice", "rm -rf .local");
	return lab;
}

static int tidy(void **state)
{
	const char *lab = *state;

	if (lab) {
		lab_empty(lab);
		test_shell("tests/lab/ssh-lab down %s/ssh; rm -rf %s/ssh "
			   "%s/home/*/{.local,.jupyter,.ipython,url,said,token}",
			   lab, lab, lab);
	}
	return 0;
}

static struct ran on_laptop(const char *lab, const char *command)
{
	return lab_shell(lab, "bob", "unset SLURM_CONF; PATH=%s/ssh/bin:$PATH; %s", lab, command);
}

static const char *line_of(const char *said, const char *start)
{
	const char *line = strstr(said, text("\n%s", start));

	if (!line) {
		test_fail("no line starts with '%s' in:\n%s", start, said);
	}
	return arena_strndup(&test_arena, line + 1, strcspn(line + 1, "\n"));
}

static void assert_token_is_private(const char *lab, const char *url)
{
	const char *token = strstr(url, "token=") + strlen("token=");
	const char *file = text("%s/token", test_directory());

	assert_int_equal(strlen(token), 32);
	test_write(file, token);
	assert_contains(test_shell("grep -rlFf %s %s/home/alice", file, lab).out, "/servers/");
	assert_string_equal(test_shell("grep -lsaFf %s /proc/[0-9]*/{cmdline,environ}", file).out,
			    "");
	assert_string_equal(test_shell("setpriv --reuid=carol --regid=carol --clear-groups grep "
				       "-rlsF -D skip -f - %s <%s",
				       lab, file)
				    .out,
			    "");
	assert_string_equal(test_shell("grep -lFf %s %s/home/alice/*.out", file, lab).out, "");
}

static void jupyter_answers_through_the_printed_tunnel(void **state)
{
	const char *lab = start(state);

	assert_int_equal(test_shell("tests/lab/ssh-lab up %s/ssh %s", lab, lab).status, 0);

	struct ran ran = lab_shell(lab, "alice",
				   "PATH=$PATH:" JUPYTER " berth new --template notebook --submit");
	const char *id = lab_shell(lab, "alice", "squeue -h -o %%i | tr -d '\\n'").out;

	assert_int_equal(ran.status, 0);
	lab_await(lab, "squeue -h -t running | grep -q .");
	if (!strstr(ran.out, "is ready")) { /* on a busy machine, it outlasted berth's patience */
		lab_await(lab, "grep -q 'is running at' %s/home/alice/*%s.out", lab, id);
		ran = lab_shell(lab, "alice", "berth connect %s", id);
	}
	const char *ssh = line_of(ran.out, "ssh "), *url = line_of(ran.out, "http://");

	assert_contains(ssh, text(" alice@%s", test_shell("hostname -f | tr -d '\\n'").out));
	assert_string_equal(
		lab_shell(lab, "alice", "berth connect %s --json | jq -j '.ssh, \" \", .url'", id)
			.out,
		text("%s %s", ssh, url));
	assert_token_is_private(lab, url);

	test_write(text("%s/home/bob/url", lab), url);
	/* If its port came free only later, the next two tunnels would differ. */
	ran = on_laptop(lab, text("%s >/dev/null & trap \"kill $!; wait\" EXIT; " FETCH "; echo; "
				  "curl -s --noproxy '*' -o /dev/null -w 'without a token: "
				  "%%{http_code}' $(sed 's,/lab.*,/api/contents,' url)",
				  ssh));
	assert_contains(ran.out, "<title>JupyterLab</title>");
	assert_contains(ran.out, "without a token: 403");

	ran = on_laptop(lab, text("rm url; berth --ssh lab connect %s --json >said; jq -r .url "
				  "said >url; jq -c '[.tunnel, .answers]' said; "
				  "jq -r .ssh said; " FETCH
				  "; berth --ssh lab connect %s | grep -cxFf url",
				  id, id));
	assert_contains(ran.out, "[true,true]\nssh -N -L ");
	assert_contains(ran.out, " lab\n");
	assert_contains(ran.out, "<title>JupyterLab</title>");
	assert_int_equal(ran.status, 0);

	/* As plain scancel, but the job is not killed if it takes longer than KillWait to tidy up.
	 */
	lab_shell(lab, "alice", "scancel --full --signal=TERM %s", id);
	lab_await_no_jobs(lab, "");
	assert_false(file_exists(text("%s/home/alice/.local/state/berth/servers/%s", lab, id)));
	ran = lab_shell(lab, "alice", "berth connect %s", id);
	assert_int_equal(ran.status, 1);
	assert_contains(ran.err, "has ended");
}

/* A plain web server stands in for JupyterLab here, since it starts at once. */
static void the_composer_leads_to_both_lines_whole(void **state)
{
	const char *lab = start(state), *bin = test_directory();

	test_shell("chmod 755 %s", bin);
	test_write(text("%s/jupyter", bin),
		   "#!/bin/bash\nexec " JUPYTER
		   "/python -m http.server -b \"${3#*=}\" \"${4#*=}\" -d /var/empty\n");

	struct screen *screen = screen_start(
		80, 24, lab_command(lab, "alice", text("PATH=$PATH:%s exec berth", bin)));

	screen_play(screen,
		    "see You have no jobs\nkeys n\nsee Notebook\nkeys End\nsee JupyterLab\n"
		    "keys Enter\nsee Would run\nkeys Enter\nsee Review\nkeys Enter\nsee is ready");

	const char *said = lab_shell(lab, "alice", "berth connect $(squeue -h -o %%i)").out;
	const char *both =
		text("see %s\nsee %s\n", line_of(said, "ssh "), line_of(said, "http://"));

	screen_play(screen, text("%skeys Esc\nsee My jobs\nkeys b\n%skeys Enter\nsee Enter returns "
				 "to berth\n%skeys Enter\nsee as plain text",
				 both, both, both));
	screen_quit(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(jupyter_answers_through_the_printed_tunnel, tidy),
		cmocka_unit_test_teardown(the_composer_leads_to_both_lines_whole, tidy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
