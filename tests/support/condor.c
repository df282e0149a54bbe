#include "tests/support/condor.h"

#include "tests/support/requests.h"

#include <stdlib.h>

struct checker condor_checker(const char *version)
{
	char *path = realpath(CONDOR_FIXTURES "/pool", NULL);
	struct checker checker = recorded_checker(path);
	struct settings *settings =
		arena_copy(&test_arena, checker.facts.settings, sizeof *settings);

	free(path);
	settings->version = version ? version : settings->version;
	checker.facts.settings = settings;
	return checker;
}

static int64_t some(uint64_t *seed, uint64_t maximum)
{
	return test_random(seed, 3) ? (int64_t)test_random(seed, maximum) + 1 : 0;
}

static const char *random_body(uint64_t *seed)
{
	const char *body = "";

	for (uint64_t lines = test_random(seed, 3) + 1; lines > 0; lines--) {
		body = text("%srun", body);
		for (uint64_t words = test_random(seed, 6); words > 0; words--) {
			const char *word = any_of(seed, "'a "
							"b'|\"it's\"|$(date)|$ENV(X)|$HOME|${x:-1}|"
							"\\|#|''|\"\"|größe|\tqueue|$((1+2))|a=b;");

			body = text("%s %s", body, word ? word : "");
		}
		body = text("%s\n", body);
	}
	return body;
}

struct request condor_random_request(uint64_t *seed)
{
	struct request request = {0};

	request.name = any_of(seed, "train|a b|it's|$(x) $INT(y)|x \"y\" z|# no|données|a\\b");
	request.account = any_of(seed, "LAB_Vision|TG-ABC 1");
	request.cpus_per_task = some(seed, 64);
	request.memory.bytes = some(seed, 100000) * MIB;
	request.memory.per = request.memory.bytes ? MEMORY_PER_NODE : MEMORY_UNSET;
	request.disk_bytes = some(seed, 100000000) * KIB;
	request.wall_s = some(seed, 1000000);
	request.features =
		any_of(seed, "OpSysMajorVer == 9|Arch == \"X86_64\" && regexp(\"\\d$\", Machine)");
	request.array = any_of(seed, "1-10|0-4|7|3-11:4|1,3,5-7|0-99%4");
	request.output = any_of(seed, "out.txt|%j.log|a b-%A_%a|100%%|%u");
	request.container = any_of(seed, "docker://a/b:1|osdf:///x/y.sif");
	request.inputs = any_of(seed, "a.csv|a b.csv, https://example.org/c");
	request.body = random_body(seed);
	request.gpus.count = some(seed, 4);
	if (request.gpus.count) {
		request.gpus.type = any_of(seed, "a100|gtx1060|t4");
		request.gpu_needs.capability = any_of(seed, "7.5|8.0|10.0");
		request.gpu_needs.cuda = any_of(seed, "11.8|12.10");
		request.gpu_needs.mem_bytes = some(seed, 80000) * MIB;
	}
	return request;
}
