#include "tests/support/small_disks.h"

#include <limits.h>
#include <stdlib.h>

const char *small_disks_command(const char *script)
{
	const char *top = test_directory();
	char tests[PATH_MAX];

	if (test_shell("unshare --map-root-user --mount mount -t tmpfs none %s", top).status != 0) {
		test_skip("user namespaces");
	}
	assert_non_null(realpath("tests", tests));
	return text("env FIXTURES=%s/fixtures %s/support/small-disks %s %s", test_quote(tests),
		    test_quote(tests), top, test_quote(script));
}

struct ran on_small_disks(const char *script)
{
	struct ran ran = test_shell("%s", small_disks_command(script));

	if (ran.status != 0) {
		test_fail("%s%s", ran.out, ran.err);
	}
	return ran;
}
