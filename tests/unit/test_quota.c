#include "base/text.h"
#include "quota/reader.h"
#include "storage/disks.h"
#include "storage/mounts.h"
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

/* As the tools of a filesystem of TYPE, with no profile. More of the probe's lines may follow TYPE.
 */
static struct fetch_result read_mount(const char *type, const char *steps)
{
	const char *probe = text("path=/work/a\nreal=/work/a\nmount=/work\ndevice=gpfs1\n"
				 "group=team1\nbytes=1000 600 300\ntype=%s\n",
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

static void space_in_doubt_counts_against_the_hard_limit(void **state)
{
	const char *heading = words_split(&test_arena, sample("gpfs-Y.txt"), "\n").items[0];
	const char *row = "mmlsquota:user:0:1:::gpfs1:USR:1:alice:8388608:10485760:10485760:"
			  "2097152:none:5:0:0:0:none::1:home:";
	const struct quota *quota =
		&read_mount("gpfs", reply_step("quota", text("%s\n%s\n", heading, row), 0, ""))
			 .snapshot->quota;

	assert_string_equal(quota_usage_describe(quota, &quota->bytes).text, "8G+2G of 10G");
	assert_contains(quota_alarm(quota, NOW_S, &test_arena), "in doubt");
	quota = &read_report(FROM_GPFS, sample("gpfs-plain.txt"), 0, "").snapshot->quota;
	assert_int_equal(quota->bytes.in_doubt, 20 * MIB);
	assert_string_equal(quota_usage_describe(quota, &quota->bytes).text, "7G of 10G");
}

static void only_the_charged_group_of_a_list_binds(void **state)
{
	const char *list = "alice 1 user pool 1000/0 5/0\nteam1 2 group pool 10/400 1/100\nlab 3 "
			   "group pool 400/400 1/100\n";
	const struct quota *quota =
		&read_mount("beegfs", reply_step("quota", list, 0, "")).snapshot->quota;

	assert_string_equal(quota_tightest(quota)->owner, "team1");
	assert_null(quota->next->next);
	assert_contains(quota_notes(quota, &test_arena), "group lab on this filesystem is used up");

	list = "Disk quotas for group domain users (gid 5):\n/work 9* 5 9 0 1 0 0 0\n";
	quota = &read_mount("nfs\ngroup=domain users", reply_step("quota", list, 1, ""))
			 .snapshot->quota;
	assert_true(quota->basis == QUOTA_GROUP && quota_exceeded(quota));
}

static void lustres_pool_and_the_other_groups_are_asked(void **state)
{
	const char *unlimited = reply_step("quota", "/work 900 0 0 - 5 0 0 -\n", 0, "");
	const char *full = "Disk quotas for grp audio (gid 1):\n/work 8* 8 8 - 5 0 0 -\n";
	const struct quota *quota =
		&read_mount("lustre",
			    text("%s%s%s", unlimited, reply_step("groups", "team1 audio\n", 0, ""),
				 reply_step("other-group", full, 0, "")))
			 .snapshot->quota;

	assert_false(quota_exceeded(quota_tightest(quota)));
	assert_contains(quota_notes(quota, &test_arena), "group audio");
	quota = quota_tightest(
		&read_mount("lustre",
			    text("%s%s%s", unlimited, reply_step("pool", "flash\n", 0, ""),
				 reply_step("pool-quota", "/work 8* 8 8 - 5 0 0 -\n", 0, "")))
			 .snapshot->quota);
	assert_string_equal(quota->volume, "pool flash");
	assert_true(quota_exceeded(quota));
}

/* Lustre's statfs stops at a project's soft limit. */
static void a_project_in_grace_is_not_a_full_filesystem(void **state)
{
	const struct quota *quota =
		&read_mount("lustre\nproject=7\nbytes=8192 8192 0\nwhole_bytes=900000 5 899995",
			    text("%s%s", reply_step("quota", "/work 9 0 0 - 5 0 0 -\n", 0, ""),
				 reply_step("project", "/work 9* 8 20 6d 5 0 0 -\n", 0, "")))
			 .snapshot->quota;

	assert_null(quota->next);
	assert_string_equal(quota_alarm(quota, NOW_S, &test_arena),
			    "Over the quota on space: writes will fail in 6d.");
}

static void an_export_of_ones_own_is_a_quota_only_if_its_size_is_round(void **state)
{
	const char *own = "nfs\nprivate_mount=yes\nbytes=%1$s 5 7\nwhole_bytes=%1$s 5 7";

	assert_int_equal(read_mount(text(own, "107374182400"), "").snapshot->quota.basis,
			 QUOTA_DIRECTORY);
	assert_int_equal(read_mount(text(own, "21988085071872"), "").snapshot->quota.basis,
			 QUOTA_FILESYSTEM);
}

static void moosefs_3_is_known_and_a_parents_quota_binds(void **state)
{
	const char *child = "/work/a: (current values | soft quota | hard quota) ; soft quota "
			    "grace period: default\n size | 4096 | - | - |\n";
	const struct quota *quota =
		&read_mount("fuse\ndevice=mfs\\043master:9421",
			    reply_step("quota",
				       text("%s%s", child, sample("moosefs-3.0.117-n.txt")), 0, ""))
			 .snapshot->quota;

	assert_string_equal(quota->volume, "/mfs/home/ann");
	assert_string_equal(quota_usage_describe(quota, &quota->bytes).text, "6M of 4.8M");
	assert_contains(quota_alarm(quota, NOW_S, &test_arena), "writes fail");
}

static void of_two_beegfs_mounts_each_gets_its_own_address(void **state)
{
	const char *top = test_directory();
	const struct mntent mount = {.mnt_opts = text("rw,cfgFile=%s/b.conf", top)};

	test_shell("cd %s; mkdir -p clients/{a,b}; for n in a b; do printf 'cfgFile = "
		   "%%s\\t\\nsysMgmtdHost = 192.0.2.1\\n"
		   "connMgmtdGrpcPort = 8010\\n' $PWD/$n.conf >clients/$n/config; echo "
		   "\"sysMgmtdHost=mgmt-$n\" >$n.conf; done",
		   top);
	assert_string_equal(mount_beegfs_address(&mount, text("%s/clients", top), &test_arena),
			    "mgmt-b:8010");
	test_shell("rm -r %s/clients/a", top);
	assert_null(mount_beegfs_address(&mount, text("%s/clients", top), &test_arena));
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
		cmocka_unit_test(space_in_doubt_counts_against_the_hard_limit),
		cmocka_unit_test(only_the_charged_group_of_a_list_binds),
		cmocka_unit_test(lustres_pool_and_the_other_groups_are_asked),
		cmocka_unit_test(a_project_in_grace_is_not_a_full_filesystem),
		cmocka_unit_test(an_export_of_ones_own_is_a_quota_only_if_its_size_is_round),
		cmocka_unit_test(moosefs_3_is_known_and_a_parents_quota_binds),
		cmocka_unit_test(of_two_beegfs_mounts_each_gets_its_own_address),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
