/* What a slow controller answers after the banner has gone by is kept for the next one. */
#include "tests/support/fake.h"

/* Its squeue and scontrol answer only once the file "go" is in the home. */
static const char *held_controller(void)
{
	static const char *const programs[] = {"squeue", "scontrol"};
	const char *fake = fake_new();

	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		fake_instead(fake, programs[i],
			     text("echo $PPID $$ | xargs -n1 >>~/askers; until [[ -e ~/go ]]; do "
				  "sleep 0.05; done\n"
				  "FAKE=$FAKE/quick exec $FAKE/bin/%s \"$@\"\n",
				  programs[i]));
	}
	test_shell("cd %s && mkdir quick && ln -s ../demo quick", fake);
	return fake;
}

/* Until each process that asked the controller has ended. */
static void await_askers(const char *fake)
{
	test_await_ends(text("%s/home/askers", fake));
}

static void let_it_answer(const char *fake)
{
	fake_shell(fake, "touch go");
	await_askers(fake);
	fake_shell(fake, "rm go");
}

static void the_next_banner_is_filled(void **state)
{
	const char *fake = held_controller();
	/* Each pipe ends with the command, or this would wait for "go" itself. */
	struct ran first = fake_shell(fake, "set -o pipefail; berth status --brief 7>&1 | cat");

	assert_contains(first.out, "jobs unknown | budget unknown");
	assert_int_equal(first.status, 3);
	let_it_answer(fake);
	assert_int_equal(fake_calls(fake, "squeue"), 1);

	struct ran next = fake_shell(fake, "berth status --brief");

	assert_contains(next.out, "6 running");
	assert_contains(next.out, "climate 8,380 of 20,000 SU left");
	let_it_answer(fake);
}

static void logins_meanwhile_ask_nothing_more(void **state)
{
	const char *fake = held_controller();

	fake_shell(fake, "mkdir -p .config/berth; echo '{format: 1, name: harbor, poll: 1 h}' "
			 ">.config/berth/site.yaml; berth status --brief; berth status --brief");
	let_it_answer(fake);

	struct ran next = fake_shell(fake, "touch go; berth status --brief");

	assert_contains(next.out, "6 running");
	assert_contains(next.out, "climate 8,380 of 20,000 SU left");
	assert_int_equal(fake_calls(fake, "squeue"), 1);
	assert_string_equal(fake_shell(fake, "grep -c 'show config\\|assoc_mgr' ../calls").out,
			    "2\n");
}

static void a_signal_ends_the_asking_too(void **state)
{
	const char *fake = held_controller();
	struct ran ran = fake_shell(fake, "berth status & until [[ -s askers ]]; do sleep 0.05; "
					  "done; kill $!; wait $!; echo $?");

	assert_string_equal(ran.out, "143\n");
	await_askers(fake);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_next_banner_is_filled),
		cmocka_unit_test(logins_meanwhile_ask_nothing_more),
		cmocka_unit_test(a_signal_ends_the_asking_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
