/* BERTH_PATIENCE, for a machine on which every answer is slow. */
#include "base/patience.h"
#include "run/task.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <unistd.h>

static void only_a_whole_number_up_to_a_hundred_counts(void **state)
{
	static const struct {
		const char *value;
		int64_t scaled;
	} cases[] = {{"20", 60}, {"5000", 300}, {"0", 3}, {"-2", 3}, {"", 3}, {"long", 3}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		setenv("BERTH_PATIENCE", cases[i].value, 1);
		assert_int_equal(patience_scale(3), cases[i].scaled);
	}
	unsetenv("BERTH_PATIENCE");
	assert_int_equal(patience_scale(3), 3);
}

static bool work_slowly(const void *argument, struct buf *output, struct error *err)
{
	return usleep((TASK_PATIENCE_MS + 200) * 1000) == 0;
}

static void a_slow_task_is_waited_for(void **state)
{
	struct task task = {0};
	struct error err;

	setenv("BERTH_PATIENCE", "100", 1);
	task_start(&task, work_slowly, NULL, TASK_PATIENCE_MS);
	assert_true(task_wait(&task, TASK_PATIENCE_MS));
	assert_true(task_succeeded(&task, "home", &err));
	task_fini(&task);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_whole_number_up_to_a_hundred_counts),
		cmocka_unit_test(a_slow_task_is_waited_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
