#include "tests/support/lab.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MS = 120000 };

void lab_require(void)
{
	if (geteuid() != 0 || !getpwnam("alice") ||
	    test_shell("PATH=$PATH:/usr/sbin command -v slurmctld").status != 0) {
		skip();
	}
}

const char *lab_open(const char *site)
{
	const char *slash = strrchr(site, '/');
	const char *lab = text("%s/labs/%s", test_root(), slash ? slash + 1 : site);

	lab_require();
	if (!file_exists(text("%s/lab.env", lab))) {
		struct ran up = test_shell("tests/lab/slurm-lab up %s %s", lab, site);

		if (up.status != 0) {
			test_fail("%s", up.err);
		}
	}
	return lab;
}

const char *lab_command(const char *lab, const char *user, const char *command)
{
	if (text_equal(user, "root")) {
		return text("export SLURM_CONF=%s/etc/slurm.conf; %s", lab, command);
	}
	return text("exec tests/lab/slurm-lab as %s %s env -i PATH=%s/bin:/usr/bin:/bin "
		    "HOME=%s/home/%s SLURM_CONF=%s/etc/slurm.conf "
		    "BERTH_CACHE_DIR=%s/home/%s/.cache LANG=C.UTF-8 TERM=xterm-256color "
		    "ASAN_OPTIONS=$ASAN_OPTIONS UBSAN_OPTIONS=$UBSAN_OPTIONS bash -c %s",
		    lab, user, test_root(), lab, user, lab, lab, user, test_quote(command));
}

struct ran lab_shell(const char *lab, const char *user, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *command = arena_vprintf(&test_arena, format, args);
	va_end(args);
	return test_shell("%s", lab_command(lab, user, command));
}

void lab_await(const char *lab, const char *format, ...)
{
	int64_t until_ms = clock_steady_ms() + PATIENCE_MS;
	va_list args;

	va_start(args, format);
	const char *command = arena_vprintf(&test_arena, format, args);
	va_end(args);
	while (lab_shell(lab, "root", "%s", command).status != 0) {
		if (clock_steady_ms() > until_ms) {
			test_fail("this never came true: %s", command);
		}
		usleep(100000);
	}
}

void lab_empty(const char *lab)
{
	lab_await(lab,
		  "jobs=$(squeue -ah -o %%F) && "
		  "{ [[ -z $jobs ]] || { scancel --quiet $(sort -u <<<\"$jobs\"); false; }; }");
	test_shell("rm -rf %s/home/*/.cache", lab);
}
