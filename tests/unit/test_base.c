#include "base/amount.h"
#include "base/document.h"
#include "base/file.h"
#include "base/hostlist.h"
#include "base/sort.h"
#include "base/table.h"
#include "base/text.h"
#include "base/units.h"
#include "tests/support/test.h"

#include <locale.h>
#include <string.h>

static void unknown_spreads_and_sums_saturate(void **state)
{
	assert_false(known(amount_add(UNKNOWN, 1)));
	assert_false(known(amount_multiply(0, UNKNOWN)));
	assert_true(amount_add(INT64_MAX, 1) == INT64_MAX);
	assert_true(amount_multiply(-INT64_MAX, 2) == -INT64_MAX);
	assert_false(known(amount_parse("99999999999999999999")));
	assert_false(known(amount_parse("12x")));
	assert_string_equal(format_bytes(UNKNOWN).text, "?");
	assert_string_equal(format_su(UNKNOWN).text, "?");
}

static void figures_are_written_for_people(void **state)
{
	assert_string_equal(format_count(-1234567).text, "-1,234,567");
	assert_string_equal(format_bytes(512000 * MIB).text, "500G");
	assert_string_equal(format_bytes(GIB + GIB / 2).text, "1.5G");
	assert_string_equal(format_su(13824000).text, "13,824");
	assert_string_equal(format_su(250).text, "0.25");
	assert_string_equal(format_duration(DAY_S + 12 * HOUR_S + 5).text, "1d 12h");
	assert_string_equal(format_long_duration(DAY_S + 2 * MINUTE_S).text, "1 day 2 minutes");
	assert_string_equal(format_percent(0.999).text, "99%");
	assert_string_equal(format_percent(0.001).text, "<1%");
}

static void times_and_sizes_are_read_as_people_type_them(void **state)
{
	static const struct {
		const char *text;
		int64_t seconds;
	} times[] = {{"2h", 7200},	 {"1.5 days", 129600}, {"1d 12h", 129600},
		     {"90 min", 5400},	 {"1h30m", 5400},      {" 2 HOURS ", 7200},
		     {"2:00:00", 7200},	 {"1-12", 129600},     {"1-00:30:15", 88215},
		     {"1 week", 604800}, {"45s", 45}};
	static const char *const bad_times[] = {"",    "48:00",	  "90", "h",	   "2x",
						"-1h", "1:2:3:4", "1-", "2 months"};
	static const char *const bad_sizes[] = {"", "4", "G", "4X", "-1G", "4GG", "1,5G"};
	struct error err;
	int64_t value;

	for (size_t i = 0; i < COUNT_OF(times); i++) {
		assert_true(parse_duration(times[i].text, &value, &err));
		assert_int_equal(value, times[i].seconds);
	}
	for (size_t i = 0; i < COUNT_OF(bad_times); i++) {
		assert_false(parse_duration(bad_times[i], &value, &err));
	}
	assert_true(parse_bytes("1.5G", &value, &err) && value == 1536 * MIB);
	assert_true(parse_bytes("2 gib", &value, &err) && value == 2 * GIB);
	assert_true(parse_bytes("500mb", &value, &err) && value == 500 * MIB);
	for (size_t i = 0; i < COUNT_OF(bad_sizes); i++) {
		assert_false(parse_bytes(bad_sizes[i], &value, &err));
	}
}

static const char *cleaned(const char *raw)
{
	struct buf out = {0};

	text_clean(&out, raw);
	return buf_finish(&out, &test_arena);
}

static const char *random_bytes(uint64_t *seed)
{
	static const char *const pieces[] = {"a",  " ",	   "'",	   "\"",   "\\",       "$(x)",
					     "\n", "\033", "\x7f", "\xff", "\xc2\x9b", "\xe4\xb8",
					     "中", "é",	   "*",	   "~"};
	const char *bytes = "";

	for (uint64_t count = test_random(seed, 12); count > 0; count--) {
		bytes = text("%s%s", bytes, pieces[test_random(seed, COUNT_OF(pieces))]);
	}
	return bytes;
}

static void cleaned_text_holds_no_control_and_fits_its_width(void **state)
{
	uint64_t seed = 1;

	assert_string_equal(cleaned("a|b\n\033]0;x\a\xe9\xe2\x80\xae中"),
			    "a|b\\n\\x1b]0;x\\x07\\xe9\\u202e中");
	assert_int_equal(text_width("a中é"), 4);
	for (int i = 0; i < 2000; i++) {
		const char *clean = cleaned(random_bytes(&seed));
		int columns = (int)test_random(&seed, 12);
		struct buf fitted = {0};

		for (const char *at = clean; *at;) {
			int32_t code = text_decode(&at);

			assert_true(code >= ' ' && (code < 0x7f || code >= 0xa0));
		}
		text_fit(&fitted, clean, columns);
		assert_true(text_width(buf_finish(&fitted, &test_arena)) <= columns);
	}
}

static void a_shell_reads_a_quoted_word_back(void **state)
{
	const char *words = "", *expected = "";
	uint64_t seed = 2;

	for (int i = 0; i < 200; i++) {
		const char *word = random_bytes(&seed);

		words = text("%s %s", words, test_quote(word));
		expected = text("%s<%s>", expected, word);
	}
	assert_string_equal(test_shell("LC_ALL=C; printf '<%%s>' %s", words).out, expected);
}

static void host_lists_are_matched_without_expansion(void **state)
{
	assert_true(hostlist_contains("cn[01-04,07],gpu1", "cn07"));
	assert_true(hostlist_contains("cn[8-12]", "cn10"));
	assert_true(hostlist_contains("r[1-2]n[01-99]", "r2n42"));
	assert_false(hostlist_contains("cn[01-04,07],gpu1", "cn7"));
	assert_false(hostlist_contains("gpu1", "gpu10"));
	assert_false(hostlist_contains("cn[1-", "cn1"));
	assert_int_equal(hostlist_count("n[1-1000000000],r[1-2]n[1-3],x"), 1000000007);
	assert_string_equal(hostlist_first(&test_arena, "r[08-10]n[7,9],x"), "r08n7");
	assert_false(known(hostlist_count("n[5-1]")));
	assert_false(known(hostlist_count("n[1")));
}

static void a_folded_host_list_holds_exactly_its_hosts(void **state)
{
	uint64_t seed = 3;

	for (int round = 0; round < 200; round++) {
		struct words all = {0}, chosen = {0};

		for (int i = 0; i < 40; i++) {
			words_add(&all, &test_arena,
				  i < 15   ? text("cn%d", i)
				  : i < 30 ? text("cn%02d", i - 15 + (i > 24) * 20)
					   : text("g%03d", i + 65));
			if (test_random(&seed, 3)) {
				words_add(&chosen, &test_arena, all.items[i]);
			}
		}
		const char *list = hostlist_fold(&test_arena, chosen);

		assert_int_equal(hostlist_count(list), chosen.count);
		for (size_t i = 0; i < all.count; i++) {
			assert_int_equal(hostlist_contains(list, all.items[i]),
					 words_contain(chosen, all.items[i]));
		}
	}
}

static void a_typo_finds_its_word_and_nonsense_none(void **state)
{
	struct words words = words_split(&test_arena, "status jobs nodes queues gpu-preempt", " ");

	assert_string_equal(words_nearest(words, "jbos"), "jobs");
	assert_string_equal(words_nearest(words, "gpu-preeempt"), "gpu-preempt");
	assert_string_equal(words_nearest(words, "sta"), "status");
	assert_null(words_nearest(words, "xyzzy"));
}

static const char *error_about(const char *yaml)
{
	struct document doc;
	struct error err = {""};

	if (document_parse(&doc, &test_arena, "f.yaml", yaml, strlen(yaml), 1, &err)) {
		document_allow(&doc, doc.root, "format name");
		document_text(&doc, doc.root, "name");
	}
	return text("%s", err.text);
}

static void yaml_faults_name_their_line_and_cause(void **state)
{
	assert_string_equal(error_about("\xef\xbb\xbf"
					"format: 1\r\nname: x\r\n"),
			    "");
	assert_string_equal(error_about("format: 1\nnmae: x\n"),
			    "f.yaml:2: unknown key 'nmae'; did you mean name?");
	assert_string_equal(error_about("format: 1\nname: a\nname: b\n"),
			    "f.yaml:3: 'name' is given twice");
	assert_string_equal(error_about("format: 1\nname: [a]\n"),
			    "f.yaml:2: 'name' must be a single value");
	assert_contains(error_about("format: 2\n"), "f.yaml:1: format 2 needs a newer berth");
	assert_contains(error_about("format: 1\nname:\n\t- x\n"),
			"f.yaml:3: not valid YAML: it has a tab");
	assert_contains(error_about("format:\xc2\xa0"
				    "1\nname: x\n"),
			"f.yaml:1: not valid YAML: it has a no-break space");
	assert_contains(error_about("format: 1\nname:\xc2\xa0x\n"),
			"f.yaml:2: not valid YAML: it has a no-break space");
	assert_contains(error_about(""), "'format: 1' is missing");
	assert_contains(error_about("format: 1\n\nname: caf\xe9\n"), "f.yaml:3: not valid YAML");
	assert_contains(error_about("format: 1\nname: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[["),
			"nested more than");
}

static void fill_cell(const void *rows, size_t row, size_t column, struct cell *cell)
{
	buf_printf(&cell->text, "%*s", (int)((const size_t *)rows)[column], "x");
}

static void a_table_never_exceeds_its_room(void **state)
{
	static const struct column columns[] = {{"A", .min_width = 4},
						{"B", .spare = 1},
						{"C", .min_width = 6, .spare = 2},
						{.title = "D"}};
	uint64_t seed = 4;

	for (int round = 0; round < 500; round++) {
		size_t sizes[COUNT_OF(columns)];
		struct table table = {columns, COUNT_OF(columns), 1, fill_cell, sizes};
		int room = 4 + (int)test_random(&seed, 90), widths[TABLE_MAX_COLUMNS],
		    total = -TABLE_GAP;

		for (size_t i = 0; i < COUNT_OF(sizes); i++) {
			sizes[i] = 1 + test_random(&seed, 40);
		}
		table_layout(&table, 0, 1, room, false, widths);
		for (size_t i = 0; i < COUNT_OF(sizes); i++) {
			total += widths[i] ? widths[i] + TABLE_GAP : 0;
		}
		assert_in_range(total, 1, room);
		table_layout(&table, 0, 1, 0, false, widths);
		assert_int_equal(widths[2], sizes[2]);
	}
}

static void replacing_a_file_keeps_its_mode_and_its_link(void **state)
{
	const char *directory = test_directory(), *link = text("%s/link", directory);
	struct error err;

	test_shell("cd %s && echo old >real && chmod 750 real && ln -s real link", directory);
	assert_false(file_write(link, "new", 3, FILE_CREATE, &err));
	assert_true(file_write(link, "new", 3, FILE_REPLACE, &err));
	assert_string_equal(test_shell("cd %s && stat -c '%%n %%a' * && cat real", directory).out,
			    "link 777\nreal 750\nnew");
}

static void sorting_by_key_is_stable_over_all_signs(void **state)
{
	struct keyed items[500];
	uint64_t seed = 3;

	for (size_t i = 0; i < COUNT_OF(items); i++) {
		int64_t key = ((int64_t)test_random(&seed, 9) - 4) *
			      ((int64_t)1 << test_random(&seed, 60));

		items[i] = (struct keyed){key, &items[i]};
	}
	sort_by_key(items, COUNT_OF(items));
	for (size_t i = 1; i < COUNT_OF(items); i++) {
		assert_true(items[i - 1].key < items[i].key || (items[i - 1].key == items[i].key &&
								items[i - 1].item < items[i].item));
	}
}

static const char *itself_or_null(const void *text)
{
	return *(const char *)text ? text : NULL;
}

static void sorting_by_text_is_stable_and_in_natural_order(void **state)
{
	static const char *const pieces[] = {"a", "-", "run_long", "é", "7", "12", "300"};
	struct keyed items[2000];
	uint64_t seed = 6;
	char *texts = arena_alloc(&test_arena, COUNT_OF(items) * 64);

	for (size_t i = 0; i < COUNT_OF(items); i++) {
		const char *made = "";

		for (uint64_t count = test_random(&seed, 6); count > 0; count--) {
			made = text("%s%s", made, pieces[test_random(&seed, COUNT_OF(pieces))]);
		}
		items[i].item = memcpy(texts + i * 64, made, strlen(made) + 1);
	}
	sort_by_text(items, COUNT_OF(items), itself_or_null);
	for (size_t i = 1; i < COUNT_OF(items); i++) {
		int order = text_compare_natural(items[i - 1].item, items[i].item);

		assert_true(order < 0 || (order == 0 && items[i - 1].item < items[i].item));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sorting_by_key_is_stable_over_all_signs),
		cmocka_unit_test(sorting_by_text_is_stable_and_in_natural_order),
		cmocka_unit_test(unknown_spreads_and_sums_saturate),
		cmocka_unit_test(figures_are_written_for_people),
		cmocka_unit_test(times_and_sizes_are_read_as_people_type_them),
		cmocka_unit_test(cleaned_text_holds_no_control_and_fits_its_width),
		cmocka_unit_test(a_shell_reads_a_quoted_word_back),
		cmocka_unit_test(host_lists_are_matched_without_expansion),
		cmocka_unit_test(a_folded_host_list_holds_exactly_its_hosts),
		cmocka_unit_test(a_typo_finds_its_word_and_nonsense_none),
		cmocka_unit_test(yaml_faults_name_their_line_and_cause),
		cmocka_unit_test(a_table_never_exceeds_its_room),
		cmocka_unit_test(replacing_a_file_keeps_its_mode_and_its_link),
	};

	setlocale(LC_CTYPE, "C.UTF-8");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
