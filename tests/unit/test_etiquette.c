#include "jobs/login_load.h"
#include "tests/support/test.h"

/* A watch whose look has just ended, having printed FOUND. */
static struct login_load watch_after(const char *found)
{
	struct command_spec command = {.argv = words_split(&test_arena, "sh", " ")};
	struct login_load watch = {.next_look_ms = INT64_MAX,
				   .child = child_refuse(&command, 0, "")};

	buf_add(&watch.output, found);
	login_load_update(&watch, NULL);
	return watch;
}

static void the_busiest_process_becomes_a_job_with_room_to_spare(void **state)
{
	struct login_load watch = watch_after("7 60 1024\tgzip\t/a\tgzip b\n"
					      "8 99 many\tdamaged\t/a\tx\n"
					      "9 390 12884901888\tpython\t/b\tpython a.py\n");
	struct draft draft = {0};

	assert_string_equal(login_load_describe(&watch, &test_arena),
			    "python (process 9) needs 3.9 cores and uses 12G; 1 more is heavy");
	login_load_draft(&watch, &draft);
	assert_string_equal(draft_get(&draft, FIELD_COMMAND), "python a.py");
	assert_string_equal(draft_get(&draft, FIELD_CPUS), "4");
	assert_string_equal(draft_get(&draft, FIELD_MEMORY), "19G");
	draft_fini(&draft);
	login_load_fini(&watch);
}

static void an_idle_process_is_named_for_its_memory(void **state)
{
	struct login_load watch = watch_after("9 0 5368709120\tR\t/b\tR\n");

	assert_string_equal(login_load_describe(&watch, &test_arena), "R (process 9) uses 5G");
	login_load_fini(&watch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_busiest_process_becomes_a_job_with_room_to_spare),
		cmocka_unit_test(an_idle_process_is_named_for_its_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
