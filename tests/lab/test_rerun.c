/*
 * Random sbatch command lines, really submitted and then resubmitted, both while the controller
 * knows them and after it has forgotten them. Each job reports what it had, and a rerun has to
 * report the same. BERTH_RERUNS=JOBS,SEED sets the size.
 */
#include "base/amount.h"
#include "base/text.h"
#include "base/words.h"
#include "tests/support/lab.h"
#include "tests/support/lab_forget.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_JOBS = 40, USUAL_JOBS = 12 };

/* What Slurm says of the job, and then what the job itself was given. */
static const char report[] =
	"#!/bin/bash\n"
	"{ squeue -h -j $SLURM_JOB_ID -O 'Name:|,Partition:|,Account:|,QOS:|,TimeLimit:|,"
	"tres-alloc:|,MinMemory:|,NumTasks:|,cpus-per-task:|,tres-per-node:|,tres-per-job:|,"
	"Feature:|,Comment:|,Requeue:|,Nice:|,StdOut:|,StdErr:|' | "
	"sed \"s/slurm-$SLURM_JOB_ID.out/default/g\"\n"
	"printf '[%s]' \"$PWD\" \"${A-unset}\" \"${B-unset}\" $# \"$@\"; echo\n"
	"} >~/rerun/reports/$SLURM_JOB_ID\n";

static const char *const scripts[] = {"job.sh",	 "prep.sh", "my job.sh", "-x.sh",
				      "it's.sh", "my",	    "sub/job.sh"};

/* Sizes that Slurm records in terms other than those that they were asked in. */
static const char shapes[] =
	"-p gpu --gres=gpu:a100_1g.5gb:1|-p gpu -G a100:2|-p gpu -N2 --gpus-per-node=a100:1|"
	"-N2 --ntasks-per-node=3|-N2 -c4 --mem=3G|-N1-3|-n130|-n130 --mem=2G|--exclusive|"
	"--mem-per-cpu=300M -n3|--mem=0|--no-requeue --nice=5|--mincpus=3";

struct job_case {
	const char *line, *arguments; /* for bash, each word after a blank */
	bool is_plain; /* it has no blanks, at most one argument, and nothing after --export */
	const char *id;
};

struct counts {
	int same, same_with_arguments, refused;
};

static const char *lab;

static const char *pick(uint64_t *seed, const char *choices)
{
	struct words words = words_split(&test_arena, choices, "|");
	const char *word = words.items[test_random(seed, words.count)];

	return text_equal(word, "EMPTY") ? "" : word;
}

static void add_word(struct job_case *job, const char *word)
{
	job->line = text("%s %s", job->line, test_quote(word));
	job->is_plain = job->is_plain && *word && !strchr(word, ' ');
}

/* In each of the ways that getopt takes. */
static void add_option(struct job_case *job, uint64_t *seed, const char *letter, const char *name,
		       const char *value)
{
	uint64_t spelling = test_random(seed, *letter ? 5 : 2);

	if (spelling == 0 || spelling == 3) {
		add_word(job,
			 spelling ? text("-%s%s", letter, value) : text("--%s=%s", name, value));
		return;
	}
	add_word(job, spelling == 1 ? text("--%s", name)
				    : text("-%s%s", spelling == 4 ? "v" : "", letter));
	add_word(job, value);
}

static void add_options(struct job_case *job, uint64_t *seed)
{
	static const struct {
		const char *letter, *name, *values;
	} options[] = {
		{"J", "job-name", "fit|my run|run prep.sh|a -c 4|it's \"x\"|two  blanks|a#b|x\\y"},
		{"c", "cpus-per-task", "1|2|4"},
		{"n", "ntasks", "1|2"},
		{"", "mem", "500M|8G"},
		{"t", "time", "3|1:00:00"},
		{"p", "partition", "standard|bigmem"},
		{"A", "account", "team1"},
		{"q", "qos", "normal|scavenger"},
		{"o", "output", "out.txt|out dir.txt|log-%x.txt|a prep.sh|o'k.log"},
		{"e", "error", "err.txt|my errors.txt"},
		{"C", "constraint", "amd|amd&milan"},
		{"D", "chdir", "sub|other dir"},
		{"", "comment", "note|after prep.sh finished|use --mem 3G|say \"hi\""},
		{"", "export",
		 "ALL|ALL,A=1|ALL,A=x y,B=2|ALL,A=see prep.sh|ALL,A=--lr 0.1 -v|ALL,A=x -c 7|"
		 "ALL,A=x -o y|ALL,A=it is  so ,B=a\\b|ALL,A='p,q',B=$HOME"},
	};
	bool used[COUNT_OF(options)] = {0}, exported = false;

	for (uint64_t left = test_random(seed, 6); left > 0; left--) {
		size_t i = test_random(seed, COUNT_OF(options) + 2);

		i = i < COUNT_OF(options) ? i : i % 2 * (COUNT_OF(options) - 1);
		if (!used[i]) {
			job->is_plain = job->is_plain && !exported;
			add_option(job, seed, options[i].letter, options[i].name,
				   pick(seed, options[i].values));
			exported = exported || text_equal(options[i].name, "export");
		}
		used[i] = true;
	}
	if (!used[1] && !used[2] && !used[3] && !used[5] && !exported && test_random(seed, 2)) {
		job->line = text("%s %s", job->line, pick(seed, shapes));
	}
}

static struct job_case make_case(uint64_t *seed)
{
	struct job_case job = {.line = "", .arguments = "", .is_plain = true};
	uint64_t kind = test_random(seed, 12);

	if (kind > 0) {
		add_options(&job, seed);
	}
	if (kind < 2) {
		add_option(&job, seed, "", "wrap",
			   text("~/rerun/report %s",
				pick(seed, "x|x y z|\"a  b\" c|-c 1|-n 5|--mem 2G|x; true|-J "
					   "wrap|-n 2 x|-c 2|-t 15")));
		if (kind == 0) {
			add_options(&job, seed);
		}
		return job;
	}
	const char *script =
		scripts[test_random(seed, 2) ? 0 : test_random(seed, COUNT_OF(scripts))];
	uint64_t count = test_random(seed, 2) ? test_random(seed, 4) : 0;

	job.line = text("%s%s", job.line, *script == '-' ? " --" : "");
	add_word(&job, script);
	for (uint64_t i = 0; i < count; i++) {
		const char *word =
			pick(seed, "in1|2|one arg|EMPTY|-c|prep.sh|job.sh|it's|\"q\"|$x*");

		add_word(&job, word);
		job.arguments = text("%s %s", job.arguments, test_quote(word));
		job.is_plain = job.is_plain && i == 0 && !strstr(word, ".sh");
	}
	return job;
}

static struct ran alice(const char *command)
{
	return lab_shell(lab, "alice", "cd rerun/work && %s", command);
}

static void write_scripts(void)
{
	lab_shell(lab, "alice",
		  "rm -rf rerun .local; mkdir -p rerun/{reports,work/{sub,'other dir'}}");
	test_write(text("%s/home/alice/rerun/report", lab), report);
	for (size_t i = 0; i < COUNT_OF(scripts); i++) {
		test_write(text("%s/home/alice/rerun/work/%s", lab, scripts[i]),
			   text("#!/bin/bash\n#SBATCH -t 5\nexec ~/rerun/report script%zu \"$@\"\n",
				i));
	}
	/* A file written in the second of a submission may have changed since. */
	lab_await(lab, "(($(date +%%s) > $(stat -c %%Z %s/home/alice/rerun/work/sub/job.sh) + 1))",
		  lab);
}

/* Held at first, so that all start in one pass of the scheduler. */
static void submit_all(struct job_case *jobs, size_t count)
{
	struct words ids = {0};

	for (size_t i = 0; i < count; i++) {
		struct ran ran = alice(text("sbatch --parsable --hold%s", jobs[i].line));

		if (ran.status != 0) {
			test_fail("sbatch%s: %s", jobs[i].line, ran.err);
		}
		jobs[i].id = text_trim(ran.out);
		words_add(&ids, &test_arena, jobs[i].id);
	}
	lab_await(lab, "sacct -nPX -j %s -o SubmitLine | grep -q sbatch", jobs[count - 1].id);

	const char *list = words_join(&test_arena, ids, ",");

	assert_int_equal(alice(text("scontrol release %s", list)).status, 0);
	lab_await_no_jobs(lab, "");
	lab_await_record(lab, list);
}

/* The new job's id, or NULL if it was refused with a reason. */
static const char *resubmit(const struct job_case *job, struct counts *counts)
{
	const char *command = text("cd / && berth resubmit --same --yes %s", job->id);
	struct ran ran = alice(command);
	bool asks = strstr(ran.err, "Give them again with the same quotes") != NULL;

	if (asks) {
		ran = alice(text("%s --%s", command, job->arguments));
	}
	if (ran.status == 0) {
		*(asks ? &counts->same_with_arguments : &counts->same) += 1;
		return text("%.*s", (int)strspn(ran.out + strlen("Submitted job "), "0123456789"),
			    ran.out + strlen("Submitted job "));
	}
	if (job->is_plain || ran.status != 3 || *ran.out ||
	    (!strstr(ran.err, "may not be the same job") && !strstr(ran.err, "is not available"))) {
		test_fail("sbatch%s\nwas refused with %d: %s", job->line, ran.status, ran.err);
	}
	printf("refused: sbatch%s\n", job->line);
	counts->refused++;
	return NULL;
}

static const char *report_of(const char *id)
{
	return test_read(text("%s/home/alice/rerun/reports/%s", lab, id));
}

static void resubmit_all(const struct job_case *jobs, size_t count, struct counts *counts)
{
	const char *ids[BATCH_JOBS];

	for (size_t i = 0; i < count; i++) {
		ids[i] = resubmit(&jobs[i], counts);
	}
	lab_await_no_jobs(lab, "");
	for (size_t i = 0; i < count; i++) {
		if (ids[i] && !text_equal(report_of(ids[i]), report_of(jobs[i].id))) {
			test_fail("sbatch%s\nhad\n%sbut its rerun had\n%s", jobs[i].line,
				  report_of(jobs[i].id), report_of(ids[i]));
		}
	}
}

static void run_batch(uint64_t *seed, size_t count, struct counts *known, struct counts *forgotten)
{
	struct job_case jobs[BATCH_JOBS];

	for (size_t i = 0; i < count; i++) {
		jobs[i] = make_case(seed);
	}
	submit_all(jobs, count);
	resubmit_all(jobs, count, known);
	lab_forget_ended_jobs(lab);
	resubmit_all(jobs, count, forgotten);
}

static void a_rerun_is_the_same_job_or_is_refused(void **state)
{
	const char *size = text_or(getenv("BERTH_RERUNS"), text("%d,1", USUAL_JOBS));
	int total = (int)amount_scan(&size);
	uint64_t seed = (uint64_t)amount_parse(size + 1);
	struct counts known = {0}, forgotten = {0};

	lab = lab_open("zaratan");
	lab_empty(lab);
	write_scripts();
	for (int done = 0; done < total; done += BATCH_JOBS) {
		run_batch(&seed, (size_t)min64(total - done, BATCH_JOBS), &known, &forgotten);
	}
	printf("of %d jobs: the same, the same once given its arguments, refused\n"
	       "  known to the controller: %d, %d, %d\n  forgotten: %d, %d, %d\n",
	       total, known.same, known.same_with_arguments, known.refused, forgotten.same,
	       forgotten.same_with_arguments, forgotten.refused);
	assert_true(known.same * 2 >= total && known.refused * 5 <= total);
	assert_true(forgotten.same * 5 >= total * 2 && forgotten.refused * 5 <= total * 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_rerun_is_the_same_job_or_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
