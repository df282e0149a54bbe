#include "tests/support/web.h"

#include "base/file.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static void answer(int client, const char *directory)
{
	char request[4096] = "";
	struct buf body = {0};
	struct error err;

	if (read(client, request, sizeof request - 1) < 5) {
		return;
	}
	const char *name = request + strlen("GET /");
	bool found = file_read(text("%s/%.*s", directory, (int)strcspn(name, " "), name), 1 << 24,
			       &body, &err);

	dprintf(client, "HTTP/1.0 %s\r\nContent-Length: %zu\r\n\r\n%s",
		found ? "200 OK" : "404 Not Found", body.length, buf_text(&body));
	buf_fini(&body);
}

const char *web_serve(const char *directory)
{
	struct sockaddr_in address = {.sin_family = AF_INET,
				      .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	socklen_t length = sizeof address;
	int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (server < 0 || bind(server, (struct sockaddr *)&address, length) != 0 ||
	    listen(server, 8) != 0 ||
	    getsockname(server, (struct sockaddr *)&address, &length) != 0) {
		test_fail("cannot listen on loopback");
	}
	if (fork() == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		for (int client; (client = accept(server, NULL, NULL)) >= 0; close(client)) {
			answer(client, directory);
		}
		_exit(1);
	}
	close(server);
	return text("http://127.0.0.1:%d", ntohs(address.sin_port));
}
