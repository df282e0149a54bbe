/* berth beside quota(1), xfs_quota and real writes, on real ext4, XFS and NFS; see quota-cases. */
#include "base/amount.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "tests/support/test.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The words of an oracle's line, for bytes and then again for files. */
enum { USED, SOFT, HARD, GRACE_END, FIGURE_COUNT };

/* What the guest printed. It boots once, for the first test that needs it. */
static const char *guest_output(void)
{
	static struct ran ran;
	char berth[PATH_MAX], cases[PATH_MAX];

	if (!ran.out) {
		if (test_shell("tests/lab/quota-lab installed").status != 0) {
			test_skip("the quota lab of 'make test-deps'");
		}
		const char *script = text("%s/script", test_directory());

		/* With sanitizers, it would take an emulated CPU seconds to start. */
		assert_non_null(realpath(
			text("%s/berth", text_or(getenv("BERTH_TEST_BUILD"), "build")), berth));
		assert_non_null(realpath("tests/lab/quota-cases", cases));
		test_write(script, text("exec %s %s\n", test_quote(cases), test_quote(berth)));
		ran = test_shell("QUOTA_LAB_SECONDS=3000 tests/lab/quota-lab run %s root", script);
	}
	if (ran.status != 0) {
		test_fail("the lab gave status %d: %s", ran.status, ran.err);
	}
	return ran.out;
}

/* What follows KEY in the case NAME. */
static const char *said(const char *name, const char *key)
{
	const char *start = strstr(guest_output(), text("== %s\n", name));
	const char *end = start ? strstr(start, "\n== ") : NULL;
	const char *line = start ? strstr(start, text("\n%s ", key)) : NULL;

	if (!line || (end && line > end)) {
		test_fail("the case '%s' has no '%s'", name, key);
	}
	line += strlen(key) + 2;
	return arena_strndup(&test_arena, line, strcspn(line, "\n"));
}

static void expect(const char *name, const char *what, const char *got, const char *wanted)
{
	if (!text_equal(got, wanted)) {
		test_fail("%s: %s is %s, not %s\n%s\n%s", name, what, text_or(got, "missing"),
			  wanted, said(name, "json"), said(name, "errors"));
	}
}

/* KEY of the first quota of PLACE whose basis is BASIS, as text; NULL if there is none. */
static const char *member(const char *name, const char *place, const char *basis, const char *key)
{
	json_t *root = json_loads(said(name, "json"), 0, NULL), *row;
	const char *value = NULL;
	size_t index;

	json_array_foreach(json_object_get(root, "filesystems"), index, row)
	{
		if (!value &&
		    (!place ||
		     text_equal(json_string_value(json_object_get(row, "name")), place)) &&
		    text_equal(json_string_value(json_object_get(row, "basis")), basis)) {
			char *dumped = json_dumps(json_object_get(row, key), JSON_ENCODE_ANY);

			value = arena_strdup(&test_arena, dumped);
			free(dumped);
		}
	}
	json_decref(root);
	return value;
}

static int64_t oracle(const char *name, bool of_files, size_t figure)
{
	struct words words = words_split(&test_arena, said(name, "oracle"), " ");

	assert_int_equal(words.count, 2 * FIGURE_COUNT);
	return amount_parse(words.items[(of_files ? FIGURE_COUNT : 0) + figure]) *
	       (of_files || figure == GRACE_END ? 1 : KIB);
}

static void expect_figures(const char *name, const char *place, const char *basis)
{
	static const char *const keys[][FIGURE_COUNT] = {
		{"used_bytes", "soft_bytes", "hard_bytes", "bytes_grace_end"},
		{"used_files", "soft_files", "hard_files", "files_grace_end"},
	};

	for (size_t kind = 0; kind < COUNT_OF(keys); kind++) {
		for (size_t figure = 0; figure < FIGURE_COUNT; figure++) {
			int64_t value = oracle(name, kind, figure);
			const char *got = member(name, place, basis, keys[kind][figure]);
			const char *zero = figure == GRACE_END ? "null" : "\"unlimited\"";

			/* rquotad sends the seconds that are left, so each call rounds differently.
			 */
			if (figure == GRACE_END && value &&
			    llabs(amount_parse(got) - value) < MINUTE_S) {
				continue;
			}
			expect(name, keys[kind][figure], got,
			       value || figure == USED ? text("%jd", (intmax_t)value) : zero);
		}
	}
}

/* The name of a case says what it was meant to be; the real write shows that it was. */
static void expect_outcome(const char *name)
{
	bool fails = strstr(name, "past grace") || strstr(name, "hard limit");

	expect(name, "a real write", said(name, "write"), fails ? "fails" : "succeeds");
	expect(name, "the status", said(name, "status"),
	       fails || strstr(name, "in grace") ? "1" : "0");
}

static void user_quotas_agree_with_quota_locally_and_over_nfs(void **state)
{
	static const char *const users[] = {"ann", "ben"};
	static const char *const states[] = {"bytes below",
					     "bytes in grace",
					     "bytes past grace",
					     "bytes at the hard limit",
					     "files below",
					     "files at the soft limit",
					     "files in grace",
					     "files past grace",
					     "files at the hard limit"};

	for (size_t i = 0; i < COUNT_OF(users) * COUNT_OF(states); i++) {
		const char *name =
			text("%s %s", users[i / COUNT_OF(states)], states[i % COUNT_OF(states)]);

		expect_figures(name, NULL, "user-quota");
		expect_outcome(name);
		expect(name, "the status beside quota's", said(name, "status"),
		       said(name, "oracle-status"));
	}
}

/* A user sees only the first limit of a directory, and no use beyond it. NFS rounds to blocks. */
static void expect_directory(const char *name, int64_t block_bytes)
{
	for (int of_files = 0; of_files < 2; of_files++) {
		const char *unit = of_files ? "files" : "bytes";
		int64_t soft = oracle(name, of_files, SOFT), used = oracle(name, of_files, USED);
		int64_t limit = soft ? soft : oracle(name, of_files, HARD);
		bool is_known_soft = strstr(name, text("%s in grace", unit)) != NULL;
		const char *got = member(name, NULL, "directory-quota", text("used_%s", unit));

		expect(name, "the limit",
		       member(name, NULL, "directory-quota",
			      text("%s_%s", is_known_soft ? "soft" : "hard", unit)),
		       text("%jd", (intmax_t)limit));
		if (of_files || llabs(amount_parse(got) - min64(used, limit)) >= block_bytes) {
			expect(name, "the use", got, text("%jd", (intmax_t)min64(used, limit)));
		}
		expect(name, "the accuracy",
		       member(name, NULL, "directory-quota", text("%s_accuracy", unit)),
		       used >= limit ? "\"at-least\"" : "\"exact\"");
	}
	expect_outcome(name);
}

static void a_home_that_is_a_directory_quota_agrees_with_xfs_quota(void **state)
{
	expect_directory("cat bytes below", 1);
	expect_directory("cat bytes at the hard limit", 1);
	expect_directory("cat files below", 1);
	expect_directory("cat files at the hard limit", 1);
	expect("cat bytes below", "scratch",
	       member("cat bytes below", "scratch", "directory-quota", "used_bytes"), "0");
	assert_null(member("cat bytes below", "home", "user-quota", "name"));
}

static void a_directory_in_grace_is_told_from_one_past_it(void **state)
{
	static const char *const states[] = {"bytes below", "bytes in grace", "bytes past grace",
					     "files in grace", "files past grace"};

	for (size_t i = 0; i < COUNT_OF(states); i++) {
		expect_directory(text("scratch %s", states[i]), 1);
		expect_directory(text("NFS scratch %s", states[i]), MIB);
	}
}

static void a_project_of_ext4_is_read(void **state)
{
	expect_outcome("project below");
	expect("project below", "the limit",
	       member("project below", NULL, "directory-quota", "hard_bytes"), "7340032");
	expect_outcome("project in grace");
	expect("project in grace", "the limit",
	       member("project in grace", NULL, "directory-quota", "soft_bytes"), "7340032");
	assert_null(member("project in grace", NULL, "filesystem", "name"));
}

static void only_the_group_that_is_charged_counts(void **state)
{
	expect_figures("group at the hard limit", NULL, "group-quota");
	expect_outcome("group at the hard limit");
	expect_outcome("group not charged");
	expect_outcome("group not charged over NFS");
	expect("cat bytes below", "the group's directory",
	       member("cat bytes below", "project", "group-quota", "path"),
	       "\"/scratch/home/cat/project\"");
}

static void a_limit_that_is_not_enforced_raises_no_alarm(void **state)
{
	expect_outcome("limits not enforced");
}

static void caches_move_under_real_quotas(void **state)
{
	assert_string_equal(said("caches in a full home", "model"), "weights");
	assert_contains(said("caches in a full home", "real"), "/scratch/ann/");
	assert_string_equal(said("caches after another user's failed write", "status"), "0");
}

static void nfs_without_rquotad_is_answered_by_df_or_a_write(void **state)
{
	const char *name = "no rquotad, directory";

	expect(name, "the status", said(name, "status"), "0");
	expect(name, "the limit", member(name, "scratch", "directory-quota", "hard_bytes"),
	       "83886080");
	name = "no rquotad, user";
	expect(name, "the status", said(name, "status"), "0");
	assert_contains(member(name, NULL, "filesystem", "note"), "yours is unknown");
	expect_outcome("no rquotad, user at the hard limit");
}

static void a_dead_mount_leaves_only_its_own_row_unknown(void **state)
{
	const char *name = "dead NFS";

	expect(name, "the status", said(name, "status"), "0");
	expect(name, "home", member(name, "home", "user-quota", "hard_bytes"), "10485760");
	name = "link to dead NFS";
	expect(name, "the status", said(name, "status"), "3");
	expect(name, "home", member(name, "home", "directory-quota", "hard_bytes"), "10485760");
	expect(name, "project", member(name, "project", "group-quota", "path"),
	       "\"/scratch/home/cat/project\"");
	assert_contains(said(name, "errors"), "/scratch/home/cat/project.old");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(user_quotas_agree_with_quota_locally_and_over_nfs),
		cmocka_unit_test(a_home_that_is_a_directory_quota_agrees_with_xfs_quota),
		cmocka_unit_test(a_directory_in_grace_is_told_from_one_past_it),
		cmocka_unit_test(a_project_of_ext4_is_read),
		cmocka_unit_test(only_the_group_that_is_charged_counts),
		cmocka_unit_test(a_limit_that_is_not_enforced_raises_no_alarm),
		cmocka_unit_test(caches_move_under_real_quotas),
		cmocka_unit_test(nfs_without_rquotad_is_answered_by_df_or_a_write),
		cmocka_unit_test(a_dead_mount_leaves_only_its_own_row_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
