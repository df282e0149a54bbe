#include "base/text.h"
#include "cluster/disks.h"
#include "storage/storage.h"
#include "tests/support/reply.h"

enum { NOW_S = 1790000000 };

enum {
	FILE_NAME,
	COMMAND,
	FILESYSTEM,
	BYTES,
	FILES = BYTES + 3,
	GRACE = FILES + 3,
	FILES_GRACE,
	EXIT
};

static struct fetch_result read_quota(const char *filesystem, const char *output, int status,
				      const char *complaint)
{
	const char *probe = text("path=/elsewhere\nmount=%s\ndevice=%s\nbytes=1000 600 300\n",
				 filesystem, filesystem);

	return reply_read(&storage_reader, NULL,
			  text("%s%s", reply_step("filesystem", probe, 0, ""),
			       reply_step("quota", output, status, complaint)));
}

static void assert_meter(const struct meter *meter, const char *const *figures, const char *grace)
{
	const struct limit limits[] = {meter->soft, meter->hard};

	assert_int_equal(meter->used, amount_parse(figures[0]));
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		assert_int_equal(limits[i].kind,
				 text_equal(figures[1 + i], "0") ? LIMIT_NONE : LIMIT_SET);
		assert_int_equal(limits[i].value, amount_parse(figures[1 + i]));
	}
	if (text_equal(grace, "expired")) {
		assert_in_range(meter->grace_end_s, 1, NOW_S);
	} else {
		assert_int_equal(amount_subtract(meter->grace_end_s, NOW_S), amount_parse(grace));
	}
}

static void each_sample_gives_its_figures(void **state)
{
	struct words rows =
		words_split(&test_arena, test_read("tests/fixtures/quota/expected.tsv"), "\n");

	assert_true(rows.count > 15);
	for (size_t i = 1; i < rows.count; i++) {
		const char *const *row = words_split(&test_arena, rows.items[i], "\t").items;
		struct fetch_result result = read_quota(
			row[FILESYSTEM], test_read(text("tests/fixtures/quota/%s", row[FILE_NAME])),
			(int)amount_parse(row[EXIT]), "");
		const struct quota *quota = &result.snapshot->quota;

		assert_int_equal(result.outcome, OUTCOME_COMPLETE);
		assert_int_equal(quota->basis,
				 text_equal(row[FILESYSTEM], "-") ? QUOTA_FILESYSTEM : QUOTA_USER);
		if (quota->basis == QUOTA_USER) {
			assert_meter(&quota->bytes, row + BYTES, row[GRACE]);
			assert_meter(&quota->files, row + FILES, row[FILES_GRACE]);
		}
	}
}

static void the_limit_that_bites_first_is_the_headline(void **state)
{
	const struct quota *quota =
		&read_quota("/work", test_read("tests/fixtures/quota/linux-wp-mountpoint.txt"), 1,
			    "")
			 .snapshot->quota;

	assert_ptr_equal(quota_headline(quota), &quota->files);
	assert_string_equal(quota_alarm(quota, NOW_S, &test_arena),
			    "Over the quota on files: writes will fail in 5h 30m.");
}

static void a_quota_that_cannot_be_read_is_not_an_absent_one(void **state)
{
	struct fetch_result refused =
		read_quota("/home", "", 1,
			   "quota: error while getting quota from filer:/home: Connection refused");

	assert_int_equal(refused.outcome, OUTCOME_PARTIAL);
	assert_contains(refused.snapshot->caveat, "Connection refused");
	assert_int_equal(refused.snapshot->quota.bytes.used, 600);
	assert_false(known(refused.snapshot->quota.files.used));
	assert_int_equal(read_quota("/home", "Welcome to our own quota tool\n", 0, "").outcome,
			 OUTCOME_PARTIAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_sample_gives_its_figures),
		cmocka_unit_test(the_limit_that_bites_first_is_the_headline),
		cmocka_unit_test(a_quota_that_cannot_be_read_is_not_an_absent_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
