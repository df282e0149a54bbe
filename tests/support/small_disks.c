#include "tests/support/small_disks.h"

struct ran on_small_disks(const char *script)
{
	if (test_shell("unshare --map-root-user --mount true").status != 0) {
		skip();
	}
	struct ran ran = test_shell("FIXTURES=$PWD/tests/fixtures tests/support/small-disks %s %s",
				    test_directory(), test_quote(script));

	if (ran.status != 0) {
		test_fail("%s%s", ran.out, ran.err);
	}
	return ran;
}
