#include "jobs/server_address.h"

#include "base/hostlist.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_PORT = 65535, SSH_PORT = 22, MAX_HOST = 253, MAX_PATH = 2000 };

/* Few programs use these, and no browser blocks them. */
enum { FIRST_LOCAL_PORT = 7100, LOCAL_PORTS = 800 };

#define HOST_LETTERS ASCII_ALNUM ".-_"
#define PATH_LETTERS ASCII_ALNUM "/?&=%+._~:-"

struct server_address server_address_parse(const char *text, struct arena *arena)
{
	const char *secure = text_after(text, "https://");
	const char *host = secure ? secure : text_or(text_after(text, "http://"), "");
	size_t length = strspn(host, HOST_LETTERS);
	const char *rest = host + length + (host[length] == ':');
	int64_t port = host[length] == ':' ? amount_scan(&rest) : UNKNOWN;
	size_t path = *rest == '/' || *rest == '?' ? strspn(rest, PATH_LETTERS) : 0;

	if (!length || length > MAX_HOST || *host == '-' || port < 1 || port > MAX_PORT ||
	    path > MAX_PATH) {
		return (struct server_address){0};
	}
	char *tail = arena_strndup(arena, rest, path);
	char *hidden = strstr(tail, "?token=..."); /* as Jupyter prints one that it was given */

	if (hidden) {
		*hidden = '\0';
	}
	return (struct server_address){secure ? "https" : "http",
				       arena_strndup(arena, host, length), port, tail};
}

bool server_is_on_loopback(struct server_address address)
{
	return text_equal(address.host, "localhost") ||
	       (text_after(address.host, "127.") &&
		!address.host[strspn(address.host, "0123456789.")]);
}

/* Many clusters give their nodes names that mean nothing outside. */
static bool is_public_name(const char *name)
{
	static const char *const private_names[] = {"localhost*", "*.local",   "*.localdomain",
						    "*.internal", "*.cluster", "*.lan",
						    "*.private"};

	for (size_t i = 0; i < COUNT_OF(private_names); i++) {
		if (fnmatch(private_names[i], name, FNM_CASEFOLD) == 0) {
			return false;
		}
	}
	return strchr(name, '.') != NULL;
}

static bool is_job_node(const char *host, const struct job *job, struct arena *arena)
{
	return hostlist_contains(job->nodes, host) ||
	       hostlist_contains(job->nodes, arena_strcut(arena, host, "."));
}

/* A node may have a second name or an address on the cluster's own network. */
static bool may_be_node(const char *host)
{
	struct in_addr address;

	if (inet_pton(AF_INET, host, &address) != 1) {
		return !is_public_name(host);
	}
	uint32_t bits = ntohl(address.s_addr);

	return bits >> 24 == 10 || bits >> 20 == (172 << 4 | 1) || bits >> 16 == (192 << 8 | 168);
}

struct server_address server_address_in_log(const char *log, const struct job *job,
					    struct arena *arena)
{
	struct server_address on_node = {0}, nearby = {0}, on_loopback = {0};

	for (const char *at = log; (at = strstr(at, "http")); at++) {
		struct server_address found = server_address_parse(at, arena);

		if (!found.host) {
			continue;
		}
		if (text_equal(found.host, "0.0.0.0") && hostlist_count(job->nodes) == 1) {
			found.host = hostlist_first(arena, job->nodes);
		}
		if (server_is_on_loopback(found)) {
			on_loopback = found;
		} else if (is_job_node(found.host, job, arena)) {
			on_node = found;
		} else if (strstr(found.path, "token=") && may_be_node(found.host)) {
			nearby = found;
		}
	}
	if (on_node.host) {
		return on_node;
	}
	return nearby.host ? nearby : on_loopback;
}

int64_t server_local_port(struct server_address address)
{
	int64_t port = FIRST_LOCAL_PORT + address.port % LOCAL_PORTS;

	return port == address.port ? port + 1 : port;
}

const char *server_local_url(struct server_address address, int64_t local_port, struct arena *arena)
{
	return arena_printf(arena, "%s://127.0.0.1:%" PRId64 "%s", address.scheme, local_port,
			    text_or(address.path, "/"));
}

struct ssh_login server_login(const char *user, const char *published, const char *name,
			      const char *connection, struct arena *arena)
{
	enum { SERVER_ADDRESS = 2, SERVER_PORT, WORD_COUNT };
	struct words words = words_split(arena, text_or(published, NULL) ? NULL : connection, " ");
	bool came_by_ssh = words.count == WORD_COUNT;
	int64_t port = came_by_ssh ? amount_parse(words.items[SERVER_PORT]) : UNKNOWN;
	const char *host =
		came_by_ssh && !is_public_name(name) ? words.items[SERVER_ADDRESS] : name;

	return (struct ssh_login){arena_printf(arena, "%s@%s", user, text_or(published, host)),
				  port == SSH_PORT ? UNKNOWN : port};
}

const char *server_ssh_command(struct server_address address, int64_t local_port,
			       struct ssh_login login, const char *node, struct arena *arena)
{
	struct words argv = words_split(arena, "ssh -N -L", " ");
	const char *port = known(login.port) ? arena_printf(arena, "%" PRId64, login.port) : NULL;

	words_printf(&argv, arena, "%" PRId64 ":%s:%" PRId64, local_port, address.host,
		     address.port);
	if (node) {
		words_add(&argv, arena, "-J");
		words_printf(&argv, arena, "%s%s%s", login.host, port ? ":" : "",
			     text_or(port, ""));
	} else if (port) {
		words_add_all(&argv, arena, WORDS("-p", port));
	}
	words_add(&argv, arena, text_or(node, login.host));
	return words_quote_shell(arena, argv);
}
