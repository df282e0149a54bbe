#include "tests/support/fake.h"

#include <stdlib.h>
#include <unistd.h>

const char *fake_new(void)
{
	const char *fake = test_directory();
	struct ran made =
		test_shell("mkdir %s/{bin,home} && cp -r data/demo "
			   "tests/support/fake-slurm %s && cd %s && touch calls && "
			   "for name in squeue scontrol sacct sacctmgr sshare sbatch salloc "
			   "srun quota; do ln -s ../fake-slurm bin/$name; done",
			   fake, fake, fake);

	assert_int_equal(made.status, 0);
	return fake;
}

const char *fake_add_program(const char *fake, const char *name)
{
	test_write(text("%s/home/%s", fake, name), "#!/bin/sh\n");
	return fake;
}

const char *fake_command(const char *fake, const char *command)
{
	return text(
		"unset ${!SLURM_@} ${!SBATCH_@} ${!XDG_@} SCRATCH SCRATCHDIR MODULEPATH; "
		"export FAKE=%s PATH=%s/bin:$PATH HOME=%s/home BERTH_CACHE_DIR=%s/cache; cd; %s",
		fake, fake, fake, fake, command);
}

struct ran fake_shell(const char *fake, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *command = arena_vprintf(&test_arena, format, args);
	va_end(args);
	return test_shell("%s", fake_command(fake, command));
}

void fake_instead(const char *fake, const char *program, const char *script)
{
	const char *path = text("%s/%s.instead", fake, program);

	if (script) {
		test_write(path, script);
	} else {
		unlink(path);
	}
}

int fake_calls(const char *fake, const char *program)
{
	return (int)strtol(test_shell("grep -ac '^%s ' %s/calls", program, fake).out, NULL, 10);
}
