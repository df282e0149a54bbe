/* What must hold of the checker for any script, tried on seeded ones. */
#include "base/text.h"
#include "tests/support/made_up.h"
#include "tests/support/recorded.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 400 };

static const char *const sites[] = {"zaratan", "ganymede", "ganymede2", "juno", "monsoon"};

static const char some_options[] =
	"-pgpu -pdebug -pnormal -pdev -pstandard,debug -qhigh -Acourse -N2 -N2-4 -N99 -n8 -n300 "
	"--ntasks-per-node=4 -c4 -c200 --mem=4 --mem=64G --mem=0 --mem=9T --mem-per-cpu=9G "
	"--mem-per-gpu=8G --gres=gpu:1 --gres=gpu:h100:2 --gpus=a100:9 --gpus-per-task=1 "
	"--cpus-per-gpu=4 --ntasks-per-gpu=2 --exclusive -t30 -t48:00 -t5-0 -t0 --time=2h -a1-9 "
	"-a0-5000 -Cintel -Camd|intel -Cnone --hint=nomultithread -wcompute[01-02] -xgpu1 -O "
	"--time-min=10 --tmp=1T --tiem=5 -o$HOME/log";

static const char *some_script(uint64_t *seed)
{
	const char *options = "-J job";

	for (int i = made_up_below(seed, 6); i >= 0; i--) {
		options = text("%s\n%s", options, made_up_pick(seed, some_options));
	}
	return script_with(options);
}

static void spoil(struct buf *script, uint64_t *seed)
{
	static const char *const pieces[] = {"\n",
					     "\r\n",
					     "\"",
					     "'",
					     "\\",
					     "#",
					     " ",
					     "=",
					     "-",
					     ":",
					     ",",
					     "[",
					     "]",
					     "(",
					     "*",
					     "%",
					     "$",
					     "${",
					     "0",
					     "65536",
					     "2147483647",
					     "9223372036854775807",
					     "99999999999999999999",
					     "\xff",
					     "\xe2\x80",
					     "\u2013",
					     "\033[2J",
					     "%s%n",
					     "\n#SBATCH hetjob\n",
					     "\n#PBS -l nodes=",
					     "\n#BSUB -n ",
					     "<<",
					     ""};
	const char *piece = pieces[test_random(seed, COUNT_OF(pieces))];
	size_t at = test_random(seed, script->length + 1);
	size_t removed = test_random(seed, 3) ? 0 : test_random(seed, script->length - at + 1) % 8;
	struct buf out = {0};

	buf_append(&out, script->data, at);
	buf_append(&out, piece, *piece ? strlen(piece) : 1);
	buf_append(&out, script->data + at + removed, script->length - at - removed);
	buf_fini(script);
	*script = out;
}

static void check_fixes(const struct checker *checker, const char *script, size_t length,
			size_t *count)
{
	struct fix_list fixes = advice_fixes(checker, script, length);

	for (size_t i = 0; i < fixes.count; i++, ++*count) {
		struct check_result again = result_of(checker, fixes.items[i].script);

		if (again.verdict > VERDICT_UNKNOWN ||
		    again.cost.max_msu != fixes.items[i].review.result.cost.max_msu) {
			test_fail("%s\nwas fixed into\n%s\n%s", script, fixes.items[i].script,
				  check_result_words(&again));
		}
	}
}

static void hostile_text_gets_a_reasoned_verdict(void **state)
{
	uint64_t seed = 1;
	size_t fixes = 0;

	(void)state;
	for (int i = 0; i < ROUNDS; i++) {
		struct checker checker = recorded_checker(sites[i % COUNT_OF(sites)]);
		struct buf spoilt = {0};

		buf_add(&spoilt, some_script(&seed));
		for (int k = made_up_below(&seed, 4); k >= 0; k--) {
			spoil(&spoilt, &seed);
		}
		const char *script = buf_text(&spoilt);
		struct check_result result = advice_check(&checker, script, spoilt.length).result;
		bool errs = result.finding_count && result.findings->severity == SEVERITY_ERROR;

		if (errs != (result.verdict > VERDICT_UNKNOWN || result.fails_at_once) ||
		    (result.cost.known &&
		     (result.cost.min_msu < 0 || result.cost.min_msu > result.cost.max_msu))) {
			test_fail("%s\n%s, %s", script, check_result_outline(&result),
				  cost_format(result.cost).text);
		}
		check_fixes(&checker, script, spoilt.length, &fixes);
		buf_fini(&spoilt);
	}
	assert_true(fixes > ROUNDS / 4);
}

static void a_doomed_job_gets_a_fix_that_checks_clean(void **state)
{
	uint64_t seed = 2;
	size_t doomed = 0, fixed = 0;

	(void)state;
	for (int i = 0; i < ROUNDS; i++) {
		struct checker checker = recorded_checker(sites[i % COUNT_OF(sites)]);
		const char *script = some_script(&seed);
		size_t fixes = 0;

		if (result_of(&checker, script).verdict > VERDICT_UNKNOWN) {
			check_fixes(&checker, script, strlen(script), &fixes);
			doomed++;
			fixed += fixes > 0;
		}
	}
	assert_true(doomed > ROUNDS / 4);
	assert_true(fixed * 10 >= doomed * 9);
}

static int64_t sometimes(uint64_t *seed, int most)
{
	return made_up_chance(seed, 50) ? 1 + made_up_below(seed, most) : 0;
}

static struct request some_request(uint64_t *seed)
{
	static const char *const names[] = {"plain",	  "two words",	 "a#b",	 "it's",
					    "say \"so\"", "back\\slash", "-t 5", "\u65e5\u672c"};
	struct request request = {.body = "./work"};

	request.name = names[test_random(seed, COUNT_OF(names))];
	request.queue = made_up_pick(seed, "gpu standard a,b");
	request.nodes = sometimes(seed, 9);
	request.tasks = sometimes(seed, 500);
	request.cpus_per_task = sometimes(seed, 64);
	request.memory.bytes = (1 + sometimes(seed, 9000)) * MIB;
	request.memory.per = made_up_chance(seed, 50) ? MEMORY_PER_NODE : MEMORY_PER_CPU;
	request.gpus.count = sometimes(seed, 8);
	request.wall_s = sometimes(seed, 20000) * MINUTE_S;
	request.whole_nodes = made_up_chance(seed, 20);
	request.array = made_up_chance(seed, 20) ? "1-9:2%3" : NULL;
	return request;
}

static const char *outline_of(const struct request *request)
{
	const char *outline = text("%s|%s|%d|%d|%s", request->name, request->queue,
				   request->whole_nodes, request->memory.per, request->body);

	for (enum field field = 0; field < FIELD_COUNT; field++) {
		outline = text("%s|%lld", outline, (long long)request_amount(request, field));
	}
	return outline;
}

static void what_is_written_reads_back(void **state)
{
	struct checker checker = recorded_checker("zaratan");
	const char *script = NULL;
	uint64_t seed = 3;

	(void)state;
	for (int i = 0; i < ROUNDS; i++) {
		struct request request = some_request(&seed);
		enum field fault;
		struct error err;

		/* Every other one is an edit of the one before. */
		script = advice_write(&checker, &request, i % 2 ? script : NULL, &fault, &err);
		if (!script) {
			test_fail("%s", err.text);
		}
		struct request read = advice_read(&checker, script, strlen(script));

		assert_string_equal(outline_of(&read), outline_of(&request));
		assert_string_equal(advice_write(&checker, &read, script, &fault, &err), script);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hostile_text_gets_a_reasoned_verdict),
		cmocka_unit_test(a_doomed_job_gets_a_fix_that_checks_clean),
		cmocka_unit_test(what_is_written_reads_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
