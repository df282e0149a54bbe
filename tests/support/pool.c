#include "tests/support/pool.h"

#include "base/text.h"

#include <pwd.h>
#include <unistd.h>

static struct words started;
static const char *own_pool, *directory;
static bool is_configured;

static void must(struct ran ran)
{
	if (ran.status != 0) {
		test_fail("exit status %d:\n%s%s", ran.status, ran.out, ran.err);
	}
}

const char *pool_start(const char *name, const char *machines)
{
	const char *pool = text("%s/pools/%d%s", test_root(), getpid(), name);

	if (geteuid() != 0 || !getpwnam("alice") || test_shell(POOL_SCRIPT " installed").status) {
		test_skip("root, and the HTCondor and users of 'make test-deps'");
	}
	must(test_shell("CONDOR_POOL_MACHINES=%s " POOL_SCRIPT " up %s && "
			"install -m 644 tests/support/pool-functions %s",
			test_quote(text_or(machines, "")), pool, pool));
	words_add(&started, &test_arena, pool);
	return pool;
}

const char *pool_open(void)
{
	static int opened;

	if (!own_pool) {
		own_pool = pool_start("", NULL);
	}
	if (is_configured) {
		pool_configure("");
		is_configured = false;
	}
	directory = text("%s/home/alice/%d", own_pool, ++opened);
	must(test_shell("install -d -o alice %s", directory));
	pool_output("printf '#!/bin/sh\\nsleep \"${1:-0}\"\\n' >run.sh; chmod +x run.sh;"
		    "condor_rm -all &>/dev/null || true; await prints '' condor_q -af ProcId;"
		    "await is_quiet");
	return own_pool;
}

int pool_end_all(void **state)
{
	int status = 0;

	for (size_t i = 0; i < started.count; i++) {
		status |= test_shell(POOL_SCRIPT " down %s", started.items[i]).status;
	}
	return status;
}

void pool_configure(const char *settings)
{
	is_configured = true;
	must(test_shell(POOL_SCRIPT " configure %s <<<%s && rm -rf %s/.cache", own_pool,
			test_quote(settings), directory));
}

const char *pool_directory(void)
{
	return directory;
}

static struct ran run(const char *start, const char *commands)
{
	return test_shell(
		"env -i PATH=%s/bin:/usr/sbin:/usr/bin:/bin LANG=C.UTF-8 BERTH_PATIENCE=20 "
		"ASAN_OPTIONS=$ASAN_OPTIONS BERTH_CACHE_DIR=%s/.cache " POOL_SCRIPT
		" as %s alice bash -c %s",
		test_root(), directory, own_pool,
		test_quote(text("cd %s; . %s/pool-functions; %s\n%s", directory, own_pool, start,
				commands)));
}

struct ran pool_run(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *commands = arena_vprintf(&test_arena, format, args);
	va_end(args);
	return run("", commands);
}

const char *pool_output(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *commands = arena_vprintf(&test_arena, format, args);
	va_end(args);

	struct ran ran = run("set -e; trap 'echo \"failed: $BASH_COMMAND\" >&2' ERR", commands);

	must(ran);
	return text_trim(ran.out);
}

struct pool_trial *pool_try(struct words names)
{
	const char *list = words_join(&test_arena, names, " ");
	struct pool_trial *trials = arena_alloc(&test_arena, names.count * sizeof *trials);
	struct words said = words_split(
		&test_arena,
		pool_run("berth --fresh check --json %s.sub | jq -r '.files[] | .verdict, "
			 "any(.findings[]; .severity != \"note\")'",
			 words_join(&test_arena, names, ".sub "))
			.out,
		"\n");
	struct words fates = words_split(&test_arena, pool_run("fates %s", list).out, "\n");

	assert_int_equal(said.count, 2 * names.count);
	assert_int_equal(fates.count, names.count);
	for (size_t i = 0; i < names.count; i++) {
		trials[i] = (struct pool_trial){names.items[i], said.items[2 * i],
						text_equal(said.items[2 * i + 1], "true"),
						fates.items[i]};
	}
	return trials;
}

bool pool_trial_is_wrong(const struct pool_trial *trial)
{
	bool was_held = text_equal(trial->fate, "held");

	if (text_equal(trial->verdict, "runs")) {
		return !text_equal(trial->fate, "ran") && !(was_held && trial->was_warned);
	}
	if (text_equal(trial->verdict, "never-starts")) {
		return !text_equal(trial->fate, "idle") && !was_held;
	}
	return !text_equal(trial->verdict, "unknown") && !text_equal(trial->fate, "refused");
}
