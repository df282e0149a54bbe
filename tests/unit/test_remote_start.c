#include "run/remote.h"
#include "run/signals.h"
#include "tests/support/test.h"

static void a_command_in_a_directory_is_named_after_it_has_ended(void **state)
{
	struct command_spec command = {.deadline_ms = 60000, .directory = "/"};
	struct buf output = {0};

	command_add_words(&command, &test_arena, "pwd");
	signals_catch();
	struct child *child =
		remote_start(&(struct remote){0}, &command, NULL, child_collect, &output);

	assert_true(child_await(child));
	assert_string_equal(buf_text(&output), "/\n");
	assert_string_equal(text("%s", child->end.program), "sh");
	child_free(child);
	signals_release();
	buf_fini(&output);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_command_in_a_directory_is_named_after_it_has_ended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
