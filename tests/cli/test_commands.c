/* The contract with scripts, and what people see, on the demo's recording. */
#include "base/text.h"
#include "base/words.h"
#include "tests/support/fake.h"
#include "tests/support/screen.h"

#include <string.h>

static void assert_json(const char *command, const char *test)
{
	struct ran ran = test_shell(
		"berth --demo --json %s | jq -e %s", command,
		test_quote(
			text("def all_have($names): length > 0 and all(.[]; $names - keys == []); "
			     ".format == 1 and .mode == \"demo\" and (%s)",
			     test)));

	if (ran.status != 0) {
		test_fail("berth %s --json fails: %s\n%s", command, test, ran.err);
	}
}

static void json_has_the_promised_fields(void **state)
{
	assert_json("jobs --all",
		    ".jobs | all_have([\"id\", \"name\", \"user\", \"account\", \"queue\", "
		    "\"state\", \"reason\"]) and all(.[]; .id | type == \"string\")");
	assert_json("jobs", "[.jobs[] | select(.name == \"sweep\" and .state == \"pending\") | "
			    ".tasks] == [46]");
	assert_json("nodes", ".nodes | all_have([\"name\", \"queues\", \"features\", \"cores\", "
			     "\"cpus\", \"cpus_free\", \"mem_bytes\", \"gpus\"])");
	assert_json("nodes", "[.nodes[].gpus[]] | all_have([\"type\", \"total\", \"free\"])");
	assert_json("budget", ".accounts | all_have([\"name\", \"limit_su\", \"spent_su\", "
			      "\"reserved_su\", \"left_su\", \"members\"])");
	assert_json("budget", "[.accounts[].members[]] | all_have([\"user\", \"spent_su\"])");
	assert_json("quota",
		    ".filesystems | all_have([\"name\", \"path\", \"used_bytes\", \"soft_bytes\", "
		    "\"hard_bytes\", \"used_files\", \"soft_files\", \"hard_files\"])");
	assert_json("queues", ".queues[] | select(.name == \"standard\") | .max_time_s == 259200 "
			      "and .queue_max_time_s == 604800");
	assert_json("limits -p gpu -q normal",
		    "[.limits[] | select(.resource == \"wall\") | [.source, .value]] == [[\"QOS "
		    "part_gpu\", 172800]]");
	assert_json("status", ".cluster == \"harbor\" and .job_counts.stuck == 1");
	assert_json("doctor", ".checks | all_have([\"name\", \"status\", \"detail\"])");
	assert_json("new -t 9d -p standard -- true",
		    ".files | all_have([\"path\", \"verdict\", \"cost_su\", \"findings\"])");
	assert_json("new -t 9d -p standard -- true", ".files[0].findings | all_have([\"severity\", "
						     "\"rule\", \"line\", \"message\", \"fix\"])");
}

static void choices_narrow_the_lists(void **state)
{
	assert_json("jobs --team", "[.jobs[].user] | unique == [\"alice\", \"bob\"]");
	assert_json("jobs -u carol", "[.jobs[].user] | unique == [\"carol\"]");
	assert_json("jobs --filter 'state:pending gpu'", "[.jobs[].name] == [\"evaluate\"]");
	assert_json("jobs -a --filter '!state:run user:alice,bob' --sort name",
		    "[.jobs[].name] | . == sort and index(\"long-run\") and (index(\"train-unet\") "
		    "| not)");
	assert_json("nodes --gpu a100",
		    "[.nodes[].name] == [\"gpu1\", \"gpu2\", \"gpu3\", \"gpu4\"]");
	assert_json("nodes -f intel --feature avx512 -g any --free",
		    ".nodes | length > 0 and all(.[]; .gpus[0].type == \"h100\" and .gpus[0].free "
		    "> 0)");
	assert_json("nodes", "[.nodes[] | select(.name == \"cpu17\" ) | "
			     ".cpus_free, .cpus_used] == [0, 0]");
}

static void assert_usage_error(const char *arguments, const char *said)
{
	struct ran ran = test_shell("berth %s", arguments);

	assert_int_equal(ran.status, 2);
	assert_string_equal(ran.out, "");
	assert_contains(ran.err, said);
}

static void a_mistake_gets_a_suggestion(void **state)
{
	assert_usage_error("jbos", "did you mean 'jobs'?");
	assert_usage_error("jobs --taem", "did you mean '--team'?");
	assert_usage_error("jobs -all", "did you mean '--all'?");
	assert_usage_error("nodes --gpu", "--gpu needs a value");
	assert_usage_error("check", "check needs FILE");
	assert_usage_error("--demo limits -p gpus", "did you mean 'gpu'?");
	assert_usage_error("--demo new --time 48:00", "could be hours or minutes");
	assert_usage_error("--demo check /nonexistent", "cannot read /nonexistent");
	assert_usage_error("--replay /nonexistent jobs", "'berth record DIR' makes a recording");
	assert_contains(test_shell("berth --demo nodes --gpu a10").err, "did you mean 'a100'?");
}

static void tables_fit_a_terminal_and_a_pipe_gets_all(void **state)
{
	static const char *const lists[] = {"status", "jobs --all", "nodes",  "nodes --kinds",
					    "queues", "limits",	    "budget", "quota",
					    "--help", "new --help"};

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		struct screen *screen = screen_start(
			80, 24, text("NO_COLOR=1 berth --demo %s; echo finished", lists[i]));

		screen_play(screen, "see finished");
		struct words lines = words_split(&test_arena, screen_output(screen), "\r\n");

		for (size_t j = 0; j < lines.count; j++) {
			assert_in_range(text_width(lines.items[j]), 1, 80);
		}
		assert_lacks(screen_output(screen), "\033");
		screen_finish(screen);
	}
	const char *piped = test_shell("COLUMNS=20 berth --demo jobs --all").out;

	assert_contains(piped, "ACCOUNT");
	assert_contains(piped, "a100_1g.5gb");
	assert_lacks(piped, "…");
	assert_lacks(piped, "\033");
}

static void new_writes_what_people_type_and_overwrites_nothing(void **state)
{
	const char *fake = fake_add_program(fake_new(), "train.py");
	const char *ask = "berth new -G 1 --gpu-type h100 -t '1.5 hours' --mem 1.5G --module cuda "
			  "--conda 'my env' -o a.sh -- python train.py";

	assert_int_equal(fake_shell(fake, "%s", ask).status, 0);
	assert_string_equal(fake_shell(fake, "berth check --json a.sh | jq -c '.files[0] | "
					     "[.queue, .time_limit_s, .cost_su.max]'")
				    .out,
			    "[\"gpu\",5400,216]\n");
	assert_contains(test_read(text("%s/home/a.sh", fake)), "--mem=1536M");
	assert_contains(test_read(text("%s/home/a.sh", fake)),
			"conda activate 'my env'\npython train.py\n");
	assert_int_equal(fake_shell(fake, "%s", ask).status, 2);
}

static void new_submits_what_it_writes(void **state)
{
	const char *fake = fake_new();

	assert_string_equal(
		fake_shell(fake, "berth new --submit --json -- echo 'a b' | jq -r .job_id").out,
		"4107\n");
	assert_contains(test_read(text("%s/submitted", fake)), "\necho 'a b'\n");
}

static void typed_text_cannot_become_a_directive_or_a_command(void **state)
{
	static const char *const attempts[] = {
		"--name $'x\\n#SBATCH -N 9'",	"--log $'x\\nreboot'",
		"--modules $'x\\nreboot'",	"-- '#SBATCH -N 9'",
		"-- $'true\\n#PBS -l nodes=9'",
	};

	for (size_t i = 0; i < COUNT_OF(attempts); i++) {
		struct ran ran = test_shell("berth --demo new %s", attempts[i]);

		assert_int_equal(ran.status, 2);
		assert_string_equal(ran.out, "");
	}
	assert_contains(
		test_shell("berth --demo new --modules 'a;reboot' --container '$(reboot)' -- true")
			.out,
		"module load 'a;reboot'\napptainer exec '$(reboot)' true\n");
}

static void a_repeated_brief_follows_actions_and_circumstances(void **state)
{
	const char *fake = fake_new();

	/* Under a floor, so that no answer grows old during the test. */
	fake_shell(fake, "mkdir -p .config/berth; echo '{format: 1, name: harbor, poll: 1 h}' "
			 ">.config/berth/site.yaml; berth status");
	struct ran ran = fake_shell(
		fake, "berth status --brief && berth status --brief && sed -i s/running/marked!/ "
		      "../cache/*repeat && "
		      "berth status --brief && OTHER=1 berth status --brief && sed -i "
		      "s/running/marked!/ ../cache/*repeat && "
		      "berth new --submit -- true >/dev/null && OTHER=1 berth status --brief");
	struct words lines = words_split(&test_arena, ran.out, "\n");

	assert_int_equal(lines.count, 5);
	assert_string_equal(lines.items[1], lines.items[0]);
	assert_contains(lines.items[2], "6 marked!");
	assert_contains(lines.items[3], "6 running");
	assert_contains(lines.items[4], "6 running");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(json_has_the_promised_fields),
		cmocka_unit_test(choices_narrow_the_lists),
		cmocka_unit_test(a_repeated_brief_follows_actions_and_circumstances),
		cmocka_unit_test(a_mistake_gets_a_suggestion),
		cmocka_unit_test(tables_fit_a_terminal_and_a_pipe_gets_all),
		cmocka_unit_test(new_writes_what_people_type_and_overwrites_nothing),
		cmocka_unit_test(new_submits_what_it_writes),
		cmocka_unit_test(typed_text_cannot_become_a_directive_or_a_command),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
