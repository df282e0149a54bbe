/*
 * berth check against a live HTCondor pool. BERTH_CONDOR_DIFFERENTIAL=SITES,JOBS,SEED sets how many
 * sets of site rules are made up, how many submit files for each, and the first seed.
 */
#include "base/amount.h"
#include "base/text.h"
#include "tests/support/pool.h"
#include "tests/support/requests.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_PLAN "2,15,1"

struct verdict_tally {
	int files, ran, refused, unknown, wrong;
};

static void write_file(const char *name, const char *lines)
{
	test_write(text("%s/%s.sub", pool_directory(), name),
		   text("executable = run.sh\n%s", lines));
}

static void write_programs(void)
{
	pool_output("cp run.sh noexec.sh; chmod -x noexec.sh; sed 's/$/\\r/' run.sh >crlf.sh;"
		    "echo true >noshebang.sh; chmod +x crlf.sh noshebang.sh; touch a.csv");
}

static void count(struct verdict_tally *tally, const struct pool_trial *trial)
{
	tally->files++;
	tally->ran += text_equal(trial->fate, "ran");
	tally->refused += text_equal(trial->fate, "refused");
	tally->unknown += text_equal(trial->verdict, "unknown");
	if (pool_trial_is_wrong(trial)) {
		tally->wrong++;
		printf("%s: berth said %s; fate: %s\n%s", trial->name, trial->verdict, trial->fate,
		       test_read(text("%s/%s.sub", pool_directory(), trial->name)));
	}
}

static void each_known_request_is_right_or_unknown(void **state)
{
	struct words rows =
		words_split(&test_arena, test_read("tests/fixtures/condor/requests.tsv"), "\n");
	struct words names = {0}, fates = {0};
	struct verdict_tally tally = {0};

	pool_open();
	write_programs();
	for (size_t i = 0; i < rows.count; i++) {
		struct words cells = words_split(&test_arena, rows.items[i], "\t");

		words_add(&names, &test_arena, cells.items[0]);
		words_add(&fates, &test_arena, cells.items[1]);
		write_file(
			cells.items[0],
			text("%s\nqueue\n",
			     words_join(&test_arena,
					(struct words){cells.items + 2, cells.count - 2}, "\n")));
	}
	struct pool_trial *trials = pool_try(names);

	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];

		assert_string_equal(text("%s %s", name, trials[i].fate),
				    text("%s %s", name, fates.items[i]));
		if (text_equal(name, "hold") || text_equal(name, "deferral")) { /* as they ask to */
			assert_contains(pool_output("berth check %s.sub 2>&1", name), "[waits]");
		} else {
			count(&tally, &trials[i]);
		}
	}
	assert_int_equal(tally.wrong, 0);
	assert_int_equal(tally.unknown, 2); /* parallel and concurrency */
}

/* A job that asks for nothing must pass them all, and match. */
static const char *const requirements[] = {
	"RequestCpus <= 32",
	"RequestMemory <= 131072",
	"(RequestGPUs ?: 0) <= 2",
	"RequestGPUs =?= undefined || ProjectName =!= \"Startup\"",
	"RequestMemory / RequestCpus <= 16384",
	"TARGET.JobUniverse == 5",
	"isUndefined(Length) || stringListMember(Length, \"short,long\")",
	"StreamOut =!= true",
	"isUndefined(AllowedExecuteDuration) || AllowedExecuteDuration <= 86400",
	"RequestCpus == 1 || RequestGPUs > 0",
	"RequestCpus < 16 || MY.TotalRunningJobs < 1000",
	"isUndefined(ContainerImage) && !regexp(\"^test\", JobBatchName ?: \"\")",
};

static const char *const transforms[] = {
	"REQUIREMENTS RequestMemory > 262144\nSET RequestMemory 262144",
	"REQUIREMENTS RequestCpus > 16\nEVALSET RequestCpus RequestCpus / 2",
	"EVALSET RequestMemory max({RequestMemory, RequestCpus * 6144})",
	"if defined MY.Length\nSET Requirements ($(MY.Requirements)) && TARGET.Cpus > 100\nendif",
	"REQUIREMENTS RequestGPUs > 0\nCOPY Requirements Own\n"
	"SET Requirements Own && TARGET.Machine == \"gpu2.pool.example\"",
	"DEFAULT Length \"short\"",
	"REQUIREMENTS ProjectName == \"Vision\"\nDEFAULT RequestGPUs 1",
	"most = 8\nEVALMACRO big RequestCpus > $(most)\nif $(big)\nSET Length \"wide\"\nelse\n"
	"DELETE Length\nendif",
	"REQUIREMENTS RequestDisk > 1000000000\nRENAME RequestDisk WantedDisk\nSET RequestDisk "
	"1024",
};

static const char *random_site(uint64_t *seed)
{
	const char *site = "";

	for (uint64_t i = test_random(seed, 4); i > 0; i--) {
		site = text("%sSUBMIT_REQUIREMENT_NAMES = $(SUBMIT_REQUIREMENT_NAMES) R%" PRIu64
			    "\nSUBMIT_REQUIREMENT_R%" PRIu64 " = %s\n",
			    site, i, i, requirements[test_random(seed, COUNT_OF(requirements))]);
		if (!test_random(seed, 5)) {
			site = text("%sSUBMIT_REQUIREMENT_R%" PRIu64 "_IS_WARNING = true\n", site,
				    i);
		}
	}
	for (uint64_t i = test_random(seed, 4); i > 0; i--) {
		site = text("%sJOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) T%" PRIu64
			    "\nJOB_TRANSFORM_T%" PRIu64 " @=end\n%s\n@end\n",
			    site, i, i, transforms[test_random(seed, COUNT_OF(transforms))]);
	}
	return test_random(seed, 3) ? site : text("%sSUBMIT_REQUIREMENT_Cores = true\n", site);
}

/* A file has a command once in RARITY times, or less often. */
static const struct {
	const char *key;
	uint64_t rarity;
	const char *values;
} commands[] = {
	{"request_cpus", 2, "1|1|2|4|4|8|8|16|17|32|33|64|65|128|129|0|2.0|4 * 4|$(n)|\"2\""},
	{"request_memory", 2,
	 "1|512|4GB|4 g|64GB|65537|128GB|256GB|262145|512GB|0.5T|513GB|4GiB|\"8GB\"|"
	 "RequestCpus * 4096|$INT(n) GB|TARGET.Memory / 2"},
	{"request_disk", 3, "1|1GB|400GB|401GB|1600GB|1601GB|1T|2TB|DiskUsage * 2"},
	{"request_gpus", 3, "0|1|1|1|2|3|4|5|undefined"},
	{"gpus_minimum_capability", 6, "7|7.5|8.0|8.6|\"8.0\""},
	{"gpus_maximum_capability", 12, "6.1|7.0|8.0"},
	{"gpus_minimum_memory", 6, "8GB|16GB|16144|39GB|40GB"},
	{"gpus_minimum_runtime", 10, "11.8|12|12.4|12.5"},
	{"require_gpus", 8,
	 "Capability >= 8|regexp(\"V100\", DeviceName)|GlobalMemoryMb > 20000 && Capability < 8|"
	 "DriverVersion >= 12.0|Missing > 1"},
	{"requirements", 3,
	 "Machine == \"cpu1.pool.example\"|Machine != \"cpu2.pool.example\"|Memory > 300000|"
	 "TARGET.Cpus >= 2 * RequestCpus|Missing != true|Missing =!= true|OpSys == \"linux\"|"
	 "regexp(\"^gpu\", Machine)|GPUs_Capability >= 8|MY.ProjectName == \"Startup\"|"
	 "MY.Length =?= \"short\"|TotalGPUs > 2|HasSingularity|false|Cpus >|Arch == \"arm\""},
	{"+ProjectName", 4, "\"Vision\"|\"Startup\"|Vision|undefined"},
	{"+Length", 5, "\"short\"|\"long\"|\"other\"|3"},
	{"batch_name", 6, "train|test1"},
	{"allowed_execute_duration", 6, "3600|86400|86401|1:00:00"},
	{"should_transfer_files", 8, "YES|NO|IF_NEEDED|maybe"},
	{"when_to_transfer_output", 12, "ON_EXIT|ON_EXIT_OR_EVICT|ON_SUCCESS"},
	{"transfer_input_files", 8, "a.csv|a.csv, run.sh|absent.csv|osdf:///none/x"},
	{"output", 4, "out.$(Cluster).$(Process)"},
	{"stream_output", 8, "true|false"},
	{"universe", 20, "vanilla|local|container|standard"},
	{"container_image", 20, "docker://example/none"},
	{"executable", 20, "noexec.sh|crlf.sh|noshebang.sh|absent.sh|/bin/true"},
	{"request_fpgas", 20, "0|1"},
	{"max_retries", 12, "0|2"},
	{"nice_user", 20, "false"},
};

static const char *random_file(uint64_t *seed)
{
	const char *lines = text("n = %s\n", text_or(any_of(seed, "1|4|40|100"), "2"));

	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		const char *value = test_random(seed, commands[i].rarity)
					    ? NULL
					    : any_of(seed, commands[i].values);

		if (value) {
			lines = text("%s%s = %s\n", lines, commands[i].key, value);
		}
	}
	return text("%squeue %s\n", lines,
		    test_random(seed, 4) ? ""
					 : text_or(any_of(seed, "2|n in (1 8)|n in (2, 70)"), "1"));
}

static void try_site(int64_t site_seed, int64_t files, struct verdict_tally *tally)
{
	uint64_t seed = (uint64_t)site_seed;
	const char *site = random_site(&seed);
	struct words names = {0};
	int wrong = tally->wrong;

	pool_open();
	pool_configure(site);
	write_programs();
	for (int64_t i = 0; i < files; i++) {
		words_printf(&names, &test_arena, "s%" PRId64 "-%" PRId64, site_seed, i);
		write_file(names.items[i], random_file(&seed));
	}
	struct pool_trial *trials = pool_try(names);

	for (size_t i = 0; i < names.count; i++) {
		count(tally, &trials[i]);
	}
	if (tally->wrong > wrong) {
		printf("BERTH_CONDOR_DIFFERENTIAL=1,%" PRId64 ",%" PRId64 " repeats this site:\n%s",
		       files, site_seed, site);
	}
}

static void no_firm_verdict_is_wrong(void **state)
{
	struct words plan = words_split(
		&test_arena, text_or(getenv("BERTH_CONDOR_DIFFERENTIAL"), DEFAULT_PLAN), ",");
	struct verdict_tally tally = {0};

	assert_int_equal(plan.count, 3);
	for (int64_t i = 0; i < amount_parse(plan.items[0]); i++) {
		try_site(amount_parse(plan.items[2]) + i, amount_parse(plan.items[1]), &tally);
	}
	printf("%d files: %d ran, %d were refused; %d verdicts unknown, %d wrong\n", tally.files,
	       tally.ran, tally.refused, tally.unknown, tally.wrong);
	assert_int_equal(tally.wrong, 0);
	assert_true(tally.ran && tally.unknown * 10 <= tally.files);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_known_request_is_right_or_unknown),
		cmocka_unit_test(no_firm_verdict_is_wrong),
	};

	return cmocka_run_group_tests(tests, NULL, pool_end_all);
}
