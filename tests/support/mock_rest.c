#include "tests/support/mock_rest.h"

#include "base/file.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define NOT_FOUND "HTTP/1.1 404 NOT FOUND\r\nContent-Length: 2\r\n\r\nNo"

static const char *reply_path(struct mock mock, const char *resource, size_t length)
{
	char *name = arena_strndup(&test_arena, resource, length);

	for (char *slash; (slash = strchr(name, '/'));) {
		*slash = '-';
	}
	return text("%s/reply-%s", mock.directory, name);
}

static bool is_whole(const char *request)
{
	const char *body = strstr(request, "\r\n\r\n"),
		   *length = strstr(request, "Content-Length: ");

	return body && strlen(body + 4) >= (length ? strtoul(strchr(length, ' '), NULL, 10) : 0);
}

static void answer(struct mock mock, int client, int log)
{
	const char *version = text("/v0.0.%d/", mock.api);
	struct buf request = {0};
	char bytes[4096];

	for (ssize_t got;
	     !is_whole(buf_text(&request)) && (got = read(client, bytes, sizeof bytes)) > 0;) {
		buf_append(&request, bytes, (size_t)got);
	}
	file_write_fd(log, buf_text(&request), request.length);

	const char *found = strstr(buf_text(&request), version);
	const char *resource = found ? found + strlen(version) : "";
	const char *path = reply_path(mock, resource, strcspn(resource, " ?"));
	const char *reply = file_exists(path) ? test_read(path) : NOT_FOUND;

	if (*reply) {
		file_write_fd(client, reply, strlen(reply));
		close(client);
	}
}

static _Noreturn void serve(struct mock mock, int listener)
{
	int log = open(text("%s/requests", mock.directory), O_WRONLY | O_APPEND);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGPIPE, SIG_IGN);
	for (int client; (client = accept(listener, NULL, NULL)) >= 0;) {
		answer(mock, client, log);
	}
	_exit(1);
}

struct mock mock_start(int api)
{
	static const char *const resources[] = {"ping", "jobs",		"nodes", "partitions",
						"qos",	"associations", "shares"};
	struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
	socklen_t length = sizeof address;
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	assert_int_equal(bind(listener, (struct sockaddr *)&address, length), 0);
	assert_int_equal(listen(listener, SOMAXCONN), 0);
	assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &length), 0);

	struct mock mock = {test_directory(), text("http://127.0.0.1:%d", ntohs(address.sin_port)),
			    api};

	test_write(text("%s/requests", mock.directory), "");
	for (size_t i = 0; i < COUNT_OF(resources); i++) {
		mock_answer(mock, resources[i], 200,
			    test_read(text("tests/fixtures/slurm-25.11/rest-%d-%s.json", api,
					   resources[i])));
	}
	mock_answer(mock, "reservations", 200, "{\"reservations\":[],\"errors\":[]}");
	if (fork() == 0) {
		serve(mock, listener);
	}
	close(listener);
	return mock;
}

void mock_answer_raw(struct mock mock, const char *resource, const char *bytes)
{
	test_write(reply_path(mock, resource, strlen(resource)), bytes);
}

void mock_answer(struct mock mock, const char *resource, int status, const char *body)
{
	mock_answer_raw(
		mock, resource,
		text("HTTP/1.1 %d X\r\nContent-Length: %zu\r\n\r\n%s", status, strlen(body), body));
}

const char *mock_requests(struct mock mock)
{
	return test_read(text("%s/requests", mock.directory));
}

struct ran mock_shell(struct mock mock, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *command = arena_vprintf(&test_arena, format, args);
	va_end(args);
	return test_shell(
		"unset ${!XDG_@}; export HOME=%s/home BERTH_CACHE_DIR=%s/home/cache URL=%s "
		"SLURM_JWT=" MOCK_TOKEN "; mkdir -p ~ && cd && { %s\n}",
		mock.directory, mock.directory, mock.url, command);
}
