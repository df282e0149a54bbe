/* --rest against a mock: replies captured from Slurm 25.11, and faults that are made up. */
#include "tests/support/mock_rest.h"

#include <string.h>

#define SCRIPT(options) "printf '%%s\\n' '#!/bin/bash' '#SBATCH " options "' hostname >a.sh; "

static void jobs_are_those_that_squeue_listed(void **state)
{
	const char *listed = test_shell("awk -F'|' '{print $4, $5, $6, $8, $15, $16, $17}' "
					"tests/fixtures/slurm-25.11/squeue.txt | sort")
				     .out;

	assert_contains(listed, "alice team1 bigmem RUNNING bigmem2 None relax-9\n");
	for (int api = 41; api <= 44; api += 3) {
		struct mock mock = mock_start(api);
		struct ran ran = mock_shell(
			mock,
			"berth --rest $URL jobs --all --json | jq -r '.jobs[] | [.user, .account, "
			".queue, .native_state, .nodes // \"\", .reason // \"None\", .name] | "
			"join(\" \")' | sort");

		assert_string_equal(ran.out, listed);
		ran = mock_shell(mock, "berth --rest $URL jobs --user carol --json | jq -c "
				       "'[.jobs[] | select(.array_id) | [.id, .tasks]] | sort'");
		assert_string_equal(ran.out, "[[\"11_1\",1],[\"11_2\",1],[\"11_[3-20%2]\",18]]\n");
		ran = mock_shell(mock,
				 "berth --rest $URL jobs --json | jq -c '[.jobs[].user] | unique'");
		assert_string_equal(ran.out, "[\"alice\"]\n");
	}
}

static void budgets_are_those_that_sshare_gave(void **state)
{
	struct ran ran =
		mock_shell(mock_start(44),
			   "berth --rest $URL budget --json | jq -c '.accounts[] | select(.name == "
			   "\"team1\") | [.limit_su, (.spent_su, .reserved_su | . * 60 | round)]'");

	assert_string_equal(ran.out, "[9000,161,38966]\n");
}

static const char *verdict(struct mock mock, const char *options)
{
	return mock_shell(
		       mock,
		       "printf '#!/bin/bash\\n#SBATCH %s\\nhostname\\n' >a.sh; berth --rest $URL "
		       "check --json a.sh | jq -r '.files[0] | .verdict, .cost_su, "
		       ".findings[].message'",
		       options)
		.out;
}

static void what_turns_on_unseen_settings_is_unknown(void **state)
{
	struct mock mock = mock_start(44);

	assert_contains(verdict(mock, "-p standard -t 10"), "runs\nnull\nThe price depends on");
	assert_contains(verdict(mock, "-p scavenger -q scavenger -t 10"), "\"max\": 0");
	assert_contains(verdict(mock_start(41), "-p standard -t 10"), "the QOS's GrpTRESMins");
	assert_contains(verdict(mock, "-p standrad"), "refused\n");
	assert_contains(verdict(mock, "-p gpu --gres=gpu:h100:9"), "refused\n");
	assert_contains(verdict(mock, "-t 10"), "does not report which is the default");

	const char *said = verdict(mock, "-p debug -t 60");

	assert_contains(said, "unknown\n");
	assert_contains(said, "It cannot run as it is");
	assert_int_equal(mock_shell(mock, "berth --rest $URL check a.sh").status, 1);
	assert_contains(verdict(mock, "-p standard -t 10 --image=x"), "unknown\n");
	said = verdict(mock, "-p standard -t 4-0");
	assert_contains(said, "unknown\n");
	assert_contains(said, "REST does not report whether the site enforces this");
}

static void directives_are_restated_in_a_submission(void **state)
{
	struct mock mock = mock_start(41);

	mock_answer(mock, "job/submit", 200, "{\"job_id\":77,\"errors\":[],\"warnings\":[]}");

	struct ran ran = mock_shell(
		mock, SCRIPT("-p gpu -t 1:30:00 --gres=gpu:a100:2 --mem=2G -n2 -c3 "
			     "--exclusive -D /work") "berth --rest $URL submit a.sh -- x");

	assert_contains(ran.out, "Submitted job 77.");
	ran = test_shell("jq -Sc .job <<<%s",
			 test_quote(strstr(mock_requests(mock), "{\"script\"")));
	assert_string_equal(ran.out, "{\"argv\":[\"a.sh\",\"x\"],\"cpus_per_task\":3,\"current_"
				     "working_directory\":\"/work\","
				     "\"environment\":[\"SLURM_GET_USER_ENV=1\"],\"memory_per_"
				     "node\":{\"infinite\":false,"
				     "\"number\":2048,\"set\":true},\"minimum_cpus\":6,\"name\":"
				     "\"a.sh\",\"partition\":\"gpu\","
				     "\"shared\":[\"none\"],\"tasks\":2,\"time_limit\":{"
				     "\"infinite\":false,\"number\":90,"
				     "\"set\":true},\"tres_per_node\":\"gres/gpu:a100:2\"}\n");

	ran = mock_shell(
		mock, SCRIPT("-p standard --hint=nomultithread") "berth --rest $URL submit a.sh");
	assert_contains(ran.err,
			"Nothing was submitted: line 2: --hint=nomultithread cannot be sent");
	ran = mock_shell(mock, SCRIPT("-p debug -t 60") "berth --rest $URL submit a.sh");
	assert_contains(ran.err, "not submitted, since it would not run");
	mock_answer(mock, "job/submit", 504, "<html>Gateway timeout</html>");
	ran = mock_shell(mock, SCRIPT("-p standard") "berth --rest $URL submit a.sh");
	assert_contains(ran.err, "outcome unknown");
	assert_string_equal(mock_shell(mock, "grep -o 'POST /' ../requests | wc -l").out, "2\n");
}

static void the_last_kinds_of_mail_count(void **state)
{
	struct mock mock = mock_start(44);

	mock_shell(mock,
		   SCRIPT("-p standard --mail-type=END --mail-type=BEGIN") "berth --rest $URL "
									   "submit a.sh");
	assert_contains(mock_requests(mock), "\"mail_type\":[\"BEGIN\"]");
}

static void expect_failure(struct mock mock, const char *setting, const char *message)
{
	struct ran ran = mock_shell(mock, "%s berth --rest $URL jobs --fresh --json", setting);

	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "\"jobs\": null");
	assert_contains(ran.err, message);
}

static void each_fault_has_its_own_message(void **state)
{
	struct mock mock = mock_start(44), elsewhere = mock_start(44);

	mock_answer(mock, "jobs", 200, "{\"jobs\":[],\"errors\":[{\"error\":\"Out of tea\"}]}");
	expect_failure(mock, "", "answered, but reported errors: Out of tea");
	mock_answer(mock, "jobs", 500,
		    "{\"jobs\":[],\"errors\":[{\"error\":\"Unspecified error\"}]}");
	expect_failure(mock, "SLURM_JWT=" MOCK_EXPIRED_TOKEN, "the token in SLURM_JWT expired");
	mock_answer(mock, "jobs", 401, "Authentication failure");
	expect_failure(mock, "", "refused the token");
	mock_answer_raw(mock, "jobs", "HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n{\"jobs\":[");
	expect_failure(mock, "", "was cut short");
	mock_answer_raw(mock, "jobs", "HTTP/1.1 200 OK\r\n\r\n{\"jobs\":[{\"job_id\":1}");
	expect_failure(mock, "", "was cut short");
	mock_answer(mock, "jobs", 200, "<html>Please sign in</html>");
	expect_failure(mock, "", "not slurmrestd's JSON");
	mock_answer(mock, "jobs", 200, "{\"errors\":[]}");
	expect_failure(mock, "", "lacks the list");
	mock_answer_raw(mock, "jobs",
			text("HTTP/1.1 302 Found\r\nLocation: %s/slurm/v0.0.44/jobs\r\n\r\n",
			     elsewhere.url));
	expect_failure(mock, "", "redirect");
	assert_string_equal(mock_requests(elsewhere), "");
	mock_answer(mock, "ping", 404, "");
	expect_failure(mock, "BERTH_CACHE_DIR=~/other", "no version of Slurm's API");
}

/* Through the child itself, which can be given less patience. */
static void a_silent_server_is_given_up_on(void **state)
{
	struct mock mock = mock_start(44);

	mock_answer_raw(mock, "jobs", "");
	assert_contains(mock_shell(mock, "printf 'X-SLURM-USER-NAME: alice\\nX-SLURM-USER-TOKEN: "
					 "t\\n' | berth --fetch-rest 1 GET $URL/slurm/v0.0.44/jobs")
				.err,
			"took the request, but gave no answer in 1 s");
}

static void a_certificate_must_be_trusted(void **state)
{
	test_require("openssl");
	struct ran ran = mock_shell(
		mock_start(44),
		"mkdir -p slurm/v0.0.45; for r in ping nodes; do sed '1,3d' ../reply-$r "
		">slurm/v0.0.45/$r; done\n"
		"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key "
		"-out cert -subj /CN=mock -addext subjectAltName=IP:127.0.0.1 2>/dev/null\n"
		"openssl s_server -WWW -accept 127.0.0.1:0 -key key -cert cert >log 2>&1 & "
		"server=$!\n"
		"until grep -qs ACCEPT log; do kill -0 $server || exit; sleep 0.05; done\n"
		"URL=https://$(sed -n 's/^ACCEPT //p' log); unset CURL_CA_BUNDLE SSL_CERT_FILE; "
		"export no_proxy='*'\n"
		"berth --rest $URL nodes >/dev/null; echo $?\n"
		"CURL_CA_BUNDLE=cert berth --rest $URL nodes --json | jq '.nodes | length'; kill "
		"$server");

	assert_string_equal(ran.out, "3\n33\n");
	assert_contains(ran.err, "is not trusted, so the token was not sent");
}

static void the_token_goes_only_to_the_server(void **state)
{
	struct mock mock = mock_start(44);

	mock_answer(mock, "jobs", 200,
		    "{\"jobs\":[{\"job_id\":5,\"job_state\":[\"PENDING\"],\"user_name\":\"alice\","
		    "\"name\":\"" MOCK_TOKEN "\"}]}");

	struct ran ran =
		mock_shell(mock, "berth --rest $URL jobs --json; berth --rest $URL record kept; "
				 "berth --replay kept nodes; cat cache/* kept/*");

	assert_contains(mock_requests(mock), "X-SLURM-USER-TOKEN: " MOCK_TOKEN "\r\n");
	assert_contains(ran.out, "\"id\": \"5\"");
	assert_contains(ran.out, "compute24");
	assert_contains(ran.out, "$ GET /slurm/v0.0.44/jobs");
	assert_lacks(ran.out, MOCK_TOKEN);
	assert_lacks(ran.err, MOCK_TOKEN);

	mock_answer_raw(mock, "jobs", "");
	ran = mock_shell(
		mock,
		": >../requests; berth --rest $URL jobs --fresh & berth=$!\n"
		"until grep -q /jobs ../requests; do kill -0 $berth || exit; sleep 0.05; done\n"
		"for status in $(grep -lsE \"^P?Pid:.$berth$\" /proc/*/status); do "
		"tr '\\0' ' ' <${status%%/*}/cmdline; done; kill $berth; wait");
	assert_contains(ran.out, "--fetch-rest");
	assert_lacks(ran.out, MOCK_TOKEN);
}

static void a_token_in_a_file_must_be_private(void **state)
{
	struct mock mock = mock_start(44);
	struct ran ran = mock_shell(mock, "mkdir -p .config/berth; printf 'SLURM_JWT=%%s\\r\\n' "
					  "$SLURM_JWT >token; unset SLURM_JWT; "
					  "printf 'format: 1\\nclusters:\\n- {name: far, rest: "
					  "\"%%s\", token_file: ~/token}' $URL "
					  ">.config/berth/config.yaml; berth --rest $URL jobs; "
					  "chmod 644 token; berth -M far jobs");

	assert_int_equal(ran.status, 2);
	assert_contains(ran.err, "REST needs a token");
	assert_contains(ran.err, "only you may read it");
	assert_string_equal(mock_requests(mock), "");
	assert_contains(mock_shell(mock, "chmod 600 token; SLURM_JWT= berth -M far jobs").out,
			"relax-9");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(jobs_are_those_that_squeue_listed),
		cmocka_unit_test(budgets_are_those_that_sshare_gave),
		cmocka_unit_test(what_turns_on_unseen_settings_is_unknown),
		cmocka_unit_test(directives_are_restated_in_a_submission),
		cmocka_unit_test(the_last_kinds_of_mail_count),
		cmocka_unit_test(each_fault_has_its_own_message),
		cmocka_unit_test(a_silent_server_is_given_up_on),
		cmocka_unit_test(a_certificate_must_be_trusted),
		cmocka_unit_test(the_token_goes_only_to_the_server),
		cmocka_unit_test(a_token_in_a_file_must_be_private),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
