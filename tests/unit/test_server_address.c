/* From a server's URL to the lines that reach it. The logs are made up, in Jupyter's words. */
#include "jobs/server_address.h"
#include "tests/support/test.h"

static const char *url_in(const char *log)
{
	struct job job = {.nodes = "cn07"};
	struct server_address found = server_address_in_log(log, &job, &test_arena);

	return found.host ? text("%s:%d%s", found.host, (int)found.port, found.path) : "none";
}

static void the_log_gives_the_server_on_the_jobs_node(void **state)
{
	assert_string_equal(url_in("[I ServerApp] http://cn07.ib:8888/lab?token=ab12\n"
				   "[I ServerApp]     http://127.0.0.1:8888/lab?token=ab12\n"),
			    "cn07.ib:8888/lab?token=ab12");
	assert_string_equal(url_in("http://cn07:8888/\nhttp://cn07:8889/\n"), "cn07:8889/");
	assert_string_equal(url_in("Serving at http://0.0.0.0:6006/ (Press CTRL+C)"), "cn07:6006/");
	assert_string_equal(url_in("http://localhost:8888/lab?token=...\n"), "localhost:8888/lab");
	assert_string_equal(url_in("Fetching https://mirror.example.org:8443/a and http://cn07/b"),
			    "none");
}

static void another_hosts_url_is_not_the_jobs_server(void **state)
{
	assert_string_equal(url_in("GET https://data.example.org:8443/a?token=1"), "none");
	assert_string_equal(url_in("http://192.0.2.7:80/?token=1 http://127.example.org:80/"),
			    "none");
	assert_string_equal(url_in("http://cn07:8888/ http://db:5000/?token=1"), "cn07:8888/");
	assert_string_equal(url_in("http://cn07-ib:8888/?token=1"), "cn07-ib:8888/?token=1");
	assert_string_equal(url_in("http://172.20.0.7:8888/?token=1"), "172.20.0.7:8888/?token=1");
}

static void a_url_brings_nothing_into_a_command(void **state)
{
	static const char *const bad[] = {"",
					  "http://",
					  "http://:80",
					  "http://a:0",
					  "http://a:65536",
					  "http://-oX:80/",
					  "http://$(id):80/",
					  "http://a b:80",
					  "ftp://a:80/",
					  "http://a:"};

	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		assert_null(server_address_parse(bad[i], &test_arena).host);
	}
	assert_string_equal(server_address_parse("http://a:80/x\033]0;y\a", &test_arena).path,
			    "/x");
}

static const char *command_for(const char *published, const char *name, const char *connection,
			       const char *node)
{
	struct server_address address = server_address_parse(
		node ? "http://localhost:24567" : "http://cn07:24567", &test_arena);

	return server_ssh_command(address, server_local_port(address),
				  server_login("alice", published, name, connection, &test_arena),
				  node, &test_arena);
}

static void the_login_host_is_one_that_works_from_outside(void **state)
{
	const char *usual = "192.0.2.9 50000 192.0.2.1 22", *odd = "192.0.2.9 50000 192.0.2.1 2222";

	assert_string_equal(command_for(NULL, "login1.example.edu", usual, NULL),
			    "ssh -N -L 7667:cn07:24567 alice@login1.example.edu");
	assert_string_equal(command_for(NULL, "login1.cm.cluster", odd, NULL),
			    "ssh -N -L 7667:cn07:24567 -p 2222 alice@192.0.2.1");
	assert_string_equal(command_for(NULL, "login1", "", NULL),
			    "ssh -N -L 7667:cn07:24567 alice@login1");
	assert_string_equal(command_for("hpc.example.edu", "login1", odd, NULL),
			    "ssh -N -L 7667:cn07:24567 alice@hpc.example.edu");
	assert_string_equal(
		command_for(NULL, "login1.example.edu", odd, "alice@cn07"),
		"ssh -N -L 7667:localhost:24567 -J alice@login1.example.edu:2222 alice@cn07");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_log_gives_the_server_on_the_jobs_node),
		cmocka_unit_test(another_hosts_url_is_not_the_jobs_server),
		cmocka_unit_test(a_url_brings_nothing_into_a_command),
		cmocka_unit_test(the_login_host_is_one_that_works_from_outside),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
