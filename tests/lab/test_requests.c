/*
 * berth check, as a user, beside what Slurm really did with each row of a site's requests*.tsv.
 * BERTH_REQUESTS=SITE,... picks among the sites that have rows for the running release.
 */
#include "base/text.h"
#include "base/words.h"
#include "tests/support/check_reply.h"
#include "tests/support/lab.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct site {
	const char *name, *file;
	int first_release, last_release;
	const char *directory; /* in which its users work */
	bool has_filter;
	const char *templates; /* those that it can run */
} all_sites[] = {
	{"genome", "requests.tsv", 2205, 2205, "groups/team/tmp02", true,
	 "serial threads mpi gpu array shell notebook"},
	{"national", "requests.tsv", 2205, 2205, ".", true,
	 "serial threads mpi array shell notebook"},
	{"campus", "requests.tsv", 2205, 2205, ".", false,
	 "serial threads mpi gpu array shell notebook"},
	{"drift", "requests-22.05.tsv", 2205, 2205, "."},
	{"drift", "requests-24.11.tsv", 2411, 2411, "."},
	{"drift", "requests-26.05.tsv", 2605, INT_MAX, "."},
	{"modern", "requests-24.11.tsv", 2411, 2411, "."},
	{"modern", "requests-26.05.tsv", 2605, INT_MAX, "."},
	{"blocks", "requests-26.05.tsv", 2605, INT_MAX, "."},
};

struct counts {
	int rows, unknown, wrong, blocked, templates, refused_templates;
};

struct row {
	const char *options, *verdict, *detail;
	double cost_su;
};

static const struct site *sites[COUNT_OF(all_sites)];

static struct row read_row(const char *line)
{
	char *rest = arena_strdup(&test_arena, line);
	const char *cells[5];

	for (size_t i = 0; i < COUNT_OF(cells); i++) {
		cells[i] = text_or(strsep(&rest, "\t"), "");
	}
	return (struct row){cells[0], cells[2], cells[4], strtod(cells[3], NULL)};
}

static const char *script_of(const char *options)
{
	const char *part = strstr(options, " hetjob ");

	if (part) {
		options = text("%.*s\n#SBATCH hetjob\n#SBATCH %s", (int)(part - options), options,
			       part + strlen(" hetjob "));
	}
	return text("#!/bin/sh\n#SBATCH %s\ntrue\n", options);
}

/* berth learns what a filter does from the user's earlier jobs, so each row becomes one. */
static void add_to_history(const char *lab, const char *directory, struct row row)
{
	struct ran sent = lab_shell(lab, "alice", "cd %s && sbatch --parsable ~/job.sh", directory);
	const char *id = text_trim(sent.out);

	assert_int_equal(sent.status != 0, text_equal(row.verdict, "refused"));
	if (sent.status != 0) {
		return;
	}
	if (text_equal(row.verdict, "runs")) {
		lab_await(lab, "sacct -nX -j %s -o State | grep -q COMPLETED", id);
	}
	lab_empty(lab);
}

/* The rows give hundredths. */
static bool is_quoted(double cost_su, struct quoted_price price)
{
	return cost_su >= price.min - 0.01 && cost_su <= price.max + 0.01;
}

static void try_row(const char *lab, const struct site *site, struct row row, struct counts *counts)
{
	const char *directory = strstr(row.detail, "from home") ? "." : site->directory;

	test_write(text("%s/home/alice/job.sh", lab), script_of(row.options));

	struct check_reply said = check_reply_read(
		lab_shell(lab, "alice", "cd %s && berth check --fresh --json ~/job.sh", directory));
	bool runs = text_equal(row.verdict, "runs");
	const char *fault = NULL;

	counts->rows++;
	if (runs && said.blocks) {
		fault = "blocked", counts->blocked++;
	} else if (said.verdict != VERDICT_UNKNOWN &&
		   !text_equal(verdict_name(said.verdict), row.verdict)) {
		fault = "wrong verdict", counts->wrong++;
	} else if (runs && said.quote.count && !is_quoted(row.cost_su, said.quote.prices[0])) {
		fault = "wrong charge", counts->wrong++;
	} else if (said.verdict == VERDICT_UNKNOWN || (runs && !said.quote.count)) {
		fault = "unknown", counts->unknown++;
	}
	if (fault) {
		printf("---- %s at %s: %s\n  berth: %s, %s\n%s  Slurm: %s, %g SU; %s\n", fault,
		       site->name, row.options, verdict_name(said.verdict),
		       quote_describe(said.quote), said.findings, row.verdict, row.cost_su,
		       row.detail);
		fflush(stdout);
	}
	if (site->has_filter) {
		add_to_history(lab, directory, row);
	}
}

/* As bob, who is new here. The shell's template gives srun's options, which sbatch takes too. */
static void try_template(const char *lab, const struct site *site, const char *name,
			 struct counts *counts)
{
	const char *command =
		text_equal(name, "shell") || text_equal(name, "notebook") ? "" : "true";
	struct ran ran = lab_shell(
		lab, "bob",
		"cd %s && { berth new --fresh --template %s -- %s | tee new.sh; } && "
		"sed -i -e '1s/^srun/exec sbatch/' -e 's/--pty .*/--wrap true/' new.sh && "
		"if grep -q '^exec sbatch' new.sh; then sh new.sh; else sbatch new.sh; fi",
		site->directory, name, command);

	counts->templates++;
	if (ran.status != 0 || !strstr(ran.out, "Submitted batch job")) {
		counts->refused_templates++;
		printf("---- template %s refused at %s:\n%s%s", name, site->name, ran.out, ran.err);
		fflush(stdout);
	}
	lab_empty(lab);
}

static void try_site(size_t index, void *counts)
{
	const struct site *site = sites[index];
	const char *lab = lab_open(site->name);
	struct words templates = words_split(&test_arena, site->templates, " ");
	struct words lines =
		words_split(&test_arena,
			    test_read(text("tests/lab/sites/%s/%s", site->name, site->file)), "\n");

	for (size_t i = 1; i < lines.count; i++) {
		try_row(lab, site, read_row(lines.items[i]), counts);
	}
	for (size_t i = 0; i < templates.count; i++) {
		try_template(lab, site, templates.items[i], counts);
	}
	lab_close(lab);
}

static void each_request_is_right_or_unknown(void **state)
{
	struct words wanted = words_split(&test_arena, getenv("BERTH_REQUESTS"), ",");
	size_t count = 0, failed;
	bool all_hold = true;

	(void)state;
	lab_require();

	int release = lab_release();

	for (const struct site *site = all_sites; site < all_sites + COUNT_OF(all_sites); site++) {
		if (release >= site->first_release && release <= site->last_release &&
		    (!wanted.count || words_contain(wanted, site->name))) {
			sites[count++] = site;
		}
	}
	assert_true(count > 0);

	const struct counts *counts =
		lab_side_by_side(count, count, sizeof *counts, try_site, &failed);

	for (size_t i = 0; i < count; i++, counts++) {
		printf("%s: of %d rows, %d wrong, %d blocked and %d unknown; %d of %d templates "
		       "refused\n",
		       sites[i]->name, counts->rows, counts->wrong, counts->blocked,
		       counts->unknown, counts->refused_templates, counts->templates);
		all_hold = all_hold && counts->unknown * 10 < counts->rows &&
			   counts->wrong + counts->blocked + counts->refused_templates == 0;
	}
	fflush(stdout);
	assert_int_equal(failed, 0);
	assert_true(all_hold);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(each_request_is_right_or_unknown)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
