#include "base/text.h"
#include "quota/reader.h"
#include "storage/disks.h"
#include "tests/support/reply.h"

#include <string.h>

enum { NOW_S = 1790000000 };

enum { FILE_NAME, COMMAND, VOLUME, BYTES, FILES = BYTES + 3, GRACE = FILES + 3, FILES_GRACE, EXIT };

static const char *sample(const char *name)
{
	return test_read(text("tests/fixtures/quota/%s", name));
}

static struct fetch_result replay(struct site_place place, const char *steps)
{
	static const struct user alice = {.name = "alice", .uid = 1001};
	const char *bytes =
		text("berth transcript 1\ntoken " REPLY_TOKEN "\ntaken 1790000000000\n%s", steps);
	struct transcript transcript;
	struct error err;

	place.described = true;
	assert_true(transcript_open(&transcript, bytes, strlen(bytes), &err));
	struct fetch_result result = fetch_replay(
		&(struct fetch_params){.reader = &storage_reader, .user = &alice, .place = &place},
		&transcript);

	/* Reachable, so no leak. */
	arena_copy(&test_arena, &result.snapshot, sizeof result.snapshot);
	return result;
}

/* As a profile's command, for a directory that does not exist. */
static struct fetch_result read_report(enum quota_source source, const char *output, int status,
				       const char *error_text)
{
	return replay((struct site_place){.source = source,
					  .command = words_split(&test_arena, "wrapper", " ")},
		      text("%s%s", reply_step("filesystem", "absent=yes\n", 0, ""),
			   reply_step("site", output, status, error_text)));
}

/* As the tools of a filesystem of TYPE, with no profile. */
static struct fetch_result read_mount(const char *type, const char *steps)
{
	const char *probe = text("path=/work/a\nreal=/work/a\nmount=/work\ndevice=gpfs1\ntype=%s\n"
				 "group=team1\nbytes=1000 600 300\n",
				 type);

	return replay((struct site_place){0},
		      text("%s%s", reply_step("filesystem", probe, 0, ""), steps));
}

static enum quota_source source_of(const char *file)
{
	static const char *const prefixes[FROM_COUNT] = {
		[FROM_LINUX] = "linux",
		[FROM_LUSTRE] = "lustre",
		[FROM_GPFS] = "gpfs",
		[FROM_BEEGFS] = "beegfs",
		[FROM_AFS] = "afs",
		[FROM_CEPH] = "ceph",
		[FROM_ZFS] = "zfs",
		[FROM_MOOSEFS] = "moosefs",
		[FROM_SCRATCH_QUOTA] = "zaratan",
		[FROM_STATVFS] = "df",
	};

	for (enum quota_source source = 0; source < FROM_COUNT; source++) {
		if (prefixes[source] && text_after(file, prefixes[source])) {
			return source;
		}
	}
	test_fail("no source for %s", file);
}

static void assert_meter(const struct quota_usage *usage, const char *const *figures,
			 const char *grace)
{
	const struct limit limits[] = {usage->soft, usage->hard};

	assert_int_equal(usage->used, amount_parse(figures[0]));
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		int64_t value = amount_parse(figures[1 + i]);

		assert_int_equal(limits[i].kind, !known(value) ? LIMIT_UNKNOWN
						 : value       ? LIMIT_SET
							       : LIMIT_NONE);
		assert_true(value <= 0 || limits[i].value == value);
	}
	if (text_equal(grace, "expired")) {
		assert_in_range(usage->grace_end_s, 1, NOW_S);
	} else {
		assert_int_equal(amount_subtract(usage->grace_end_s, NOW_S), amount_parse(grace));
	}
}

/* As a Windows editor saves it: a byte order mark, CRLF, and no last line end. */
static const char *resaved(const char *output)
{
	return text("\xef\xbb\xbf%s",
		    words_join(&test_arena, words_split(&test_arena, output, "\n"), "\r\n"));
}

static const struct quota *read_sample(const char *const *row, bool named, bool resave)
{
	const char *output = sample(row[FILE_NAME]);
	bool is_error_line = strstr(row[FILE_NAME], ".stderr") != NULL;
	enum quota_source source = source_of(row[FILE_NAME]);
	struct fetch_result result =
		read_report(named || source == FROM_STATVFS ? source : FROM_ANY,
			    is_error_line ? ""
			    : resave	  ? resaved(output)
					  : output,
			    (int)max64(amount_parse(row[EXIT]), 0), is_error_line ? output : "");

	if (text_equal(row[VOLUME], "-")) {
		assert_int_equal(result.outcome, OUTCOME_FAILED);
		assert_contains(result.error.text, "wrapper reported no quota");
		return NULL;
	}
	if (result.outcome != OUTCOME_COMPLETE) {
		test_fail("%s: %s", row[FILE_NAME], result.error.text);
	}
	return &result.snapshot->quota;
}

static void check_samples(bool named, bool resave)
{
	struct words rows = words_split(&test_arena, sample("expected.tsv"), "\n");
	const struct quota *quota = NULL;
	const char *file = NULL;

	assert_true(rows.count > 50);
	for (size_t i = 1; i < rows.count; i++) {
		const char *const *row = words_split(&test_arena, rows.items[i], "\t").items;

		if (!text_equal(file, row[FILE_NAME])) {
			assert_null(quota);
			file = row[FILE_NAME];
			quota = read_sample(row, named, resave);
		}
		if (!text_equal(row[VOLUME], "-")) {
			if (!quota) {
				test_fail("%s has too few quotas", file);
			}
			assert_meter(&quota->bytes, row + BYTES, row[GRACE]);
			assert_meter(&quota->files, row + FILES, row[FILES_GRACE]);
			quota = quota->next;
		}
	}
	assert_null(quota);
}

static void each_sample_gives_its_figures(void **state)
{
	check_samples(true, false);
}

static void a_wrappers_format_is_recognised(void **state)
{
	check_samples(false, false);
}

static void line_ends_and_a_byte_order_mark_change_nothing(void **state)
{
	check_samples(true, true);
}

static void damaged_output_is_survived(void **state)
{
	struct words rows = words_split(&test_arena, sample("expected.tsv"), "\n");
	uint64_t seed = 4;

	for (size_t i = 0; i < 3000; i++) {
		const char *row = rows.items[1 + test_random(&seed, rows.count - 1)];
		const char *file = words_split(&test_arena, row, "\t").items[FILE_NAME];
		char *output = text("%s ", sample(file));

		for (int changes = 0; changes < 3; changes++) {
			output[test_random(&seed, strlen(output))] =
				" \n|:9E/.*"[test_random(&seed, 9)];
		}
		output[1 + test_random(&seed, strlen(output))] = '\0';

		struct fetch_result result = read_report(source_of(file), output, 0, "");

		assert_true(result.snapshot ? result.snapshot->quota.basis > QUOTA_FILESYSTEM
					    : *result.error.text);
	}
}

static void a_row_that_is_cut_short_is_reported(void **state)
{
	char *output = text("%s", sample("linux-wp.txt"));

	*strstr(output, " 912") = '\0';

	struct fetch_result result = read_report(FROM_LINUX, output, 1, "");

	assert_int_equal(result.outcome, OUTCOME_PARTIAL);
	assert_contains(result.snapshot->caveat, "/dev/sdd1");
}

static void the_limit_that_bites_first_is_the_headline(void **state)
{
	const struct quota *first =
		&read_report(FROM_LINUX, sample("linux-wp-mountpoint.txt"), 1, "").snapshot->quota;
	const struct quota *quota = quota_tightest(first);

	assert_string_equal(quota->path, "/work");
	assert_ptr_equal(quota_headline(quota), &quota->files);
	assert_string_equal(quota_alarm(quota, NOW_S, &test_arena),
			    "Over the quota on files: writes will fail in 5h 30m.");

	first = &read_report(FROM_LINUX, "/group 950 1000 1000 1 0 0\n/mine 8 10 10 1 0 0\n", 0, "")
			 .snapshot->quota;
	assert_string_equal(quota_tightest(first)->volume, "/mine");
}

static void an_unreliable_figure_is_marked(void **state)
{
	const struct quota *quota =
		&read_report(FROM_LUSTRE, sample("lustre-errors.txt"), 0, "").snapshot->quota;

	assert_string_equal(quota_usage_describe(quota, &quota->bytes).text, "96M? of 400G");
	assert_contains(quota_notes(quota, &test_arena), "unreliable");
}

static void only_the_directorys_own_fileset_counts(void **state)
{
	const struct quota *quota =
		&read_mount("gpfs",
			    text("%s%s", reply_step("fileset", "fileset name:    scratch\n", 0, ""),
				 reply_step("quota", sample("gpfs-Y.txt"), 0, "")))
			 .snapshot->quota;

	assert_string_equal(quota->volume, "gpfs1:scratch");
	assert_null(quota->next);
}

static void a_quota_that_cannot_be_read_is_not_an_absent_one(void **state)
{
	const char *refusal = "quota: error while getting quota from filer:/a: Connection refused";
	struct fetch_result refused = read_mount("nfs", reply_step("quota", "", 1, refusal));

	assert_int_equal(refused.outcome, OUTCOME_PARTIAL);
	assert_contains(refused.snapshot->caveat, "Connection refused");
	assert_int_equal(refused.snapshot->quota.basis, QUOTA_FILESYSTEM);
	assert_int_equal(refused.snapshot->quota.bytes.used, 600);
	assert_false(known(refused.snapshot->quota.files.used));
	assert_int_equal(read_mount("nfs", reply_step("quota", "Our own tool\n", 0, "")).outcome,
			 OUTCOME_PARTIAL);
	assert_int_equal(read_mount("nfs", reply_step("quota", "", 1, "")).outcome,
			 OUTCOME_COMPLETE);
	assert_int_equal(
		read_mount("gpfs", reply_step("quota", sample("gpfs-Y-header-only.txt"), 0, ""))
			.outcome,
		OUTCOME_PARTIAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_sample_gives_its_figures),
		cmocka_unit_test(a_wrappers_format_is_recognised),
		cmocka_unit_test(line_ends_and_a_byte_order_mark_change_nothing),
		cmocka_unit_test(damaged_output_is_survived),
		cmocka_unit_test(a_row_that_is_cut_short_is_reported),
		cmocka_unit_test(the_limit_that_bites_first_is_the_headline),
		cmocka_unit_test(an_unreliable_figure_is_marked),
		cmocka_unit_test(only_the_directorys_own_fileset_counts),
		cmocka_unit_test(a_quota_that_cannot_be_read_is_not_an_absent_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
