#include "tests/support/dead_filesystem.h"

#include "tests/support/test.h"

const char *dead_filesystem(const char *fake)
{
	struct ran built = test_shell("cc -D_GNU_SOURCE -shared -fPIC -o %s/dead.so "
				      "tests/fixtures/dead_filesystem.c -ldl",
				      fake);

	assert_int_equal(built.status, 0);
	return text("env LD_PRELOAD=%s/dead.so ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0",
		    fake);
}

void dead_filesystem_revive(const char *fake)
{
	test_write(text("%s/revived", fake), "");
}
