/* The child that makes the HTTP requests. */
#include "base/file.h"
#include "base/text.h"
#include "run/libcurl.h"
#include "run/rest.h"

#include <string.h>

/* A shorter token could be taken for a word of the reply. */
enum { CONNECT_S = 10, MAX_INPUT_BYTES = 64 << 20, SHORTEST_SECRET = 12 };

struct http_client {
	struct libcurl curl;
	CURL *handle;
	const char *token;
	long silence_s;
	struct buf held; /* the end of the reply so far, in which the token could be starting */
	size_t received;
};

/* A server may echo the token, and what is printed here goes into the cache and recordings. */
static size_t print_reply(char *bytes, size_t size, size_t count, void *context)
{
	struct http_client *client = context;
	struct buf *held = &client->held;
	size_t length = strlen(client->token);

	client->received += size * count;
	buf_append(held, bytes, size * count);
	for (char *at = held->data;
	     length >= SHORTEST_SECRET &&
	     (at = memmem(at, held->length - (size_t)(at - held->data), client->token, length));
	     at += length) {
		memset(at, '*', length);
	}
	if (held->length > length) {
		fwrite(held->data, 1, held->length - length, stdout);
		buf_splice(held, 0, held->length - length, "");
	}
	return size * count;
}

static enum rest_exit explain(const struct http_client *client, const char *server, CURLcode code)
{
	const char *detail = text_or(client->curl.detail, client->curl.describe(code));
	long sent = 0;

	client->curl.get(client->handle, CURLINFO_REQUEST_SIZE, &sent);
	if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
		fprintf(stderr,
			"the certificate of %s is not trusted, so the token was not sent; "
			"CURL_CA_BUNDLE can name your site's CA certificate (%s)\n",
			server, detail);
	} else if (!sent) {
		fprintf(stderr, "cannot connect to %s (%s)\n", server, detail);
	} else if (client->received || code == CURLE_PARTIAL_FILE) {
		fprintf(stderr, "the reply from %s was cut short (%s)\n", server, detail);
	} else if (code == CURLE_OPERATION_TIMEDOUT) {
		fprintf(stderr, "%s took the request, but gave no answer in %ld s\n", server,
			client->silence_s);
		return REST_SILENT;
	} else {
		fprintf(stderr, "%s closed the connection without answering (%s)\n", server,
			detail);
	}
	return sent ? REST_CUT_OFF : REST_UNSENT;
}

static enum rest_exit request(struct http_client *client, const char *url)
{
	const char *host = strchr(url, '/') + 2;
	char server[256];
	long status = 0;

	snprintf(server, sizeof server, "%.*s", (int)strcspn(host, "/"), host);
	client->received = 0;
	client->curl.set(client->handle, CURLOPT_URL, url);

	CURLcode code = client->curl.perform(client->handle);

	fwrite(buf_text(&client->held), 1, client->held.length, stdout);
	buf_clear(&client->held);
	if (code != CURLE_OK) {
		return explain(client, server, code);
	}
	client->curl.get(client->handle, CURLINFO_RESPONSE_CODE, &status);
	if (status / 100 != 2) {
		fprintf(stderr, "%ld\n", status);
	}
	return status / 100 == 2 ? REST_ANSWERED : REST_REFUSED;
}

/* libcurl checks certificates and follows no redirect, unless it is told otherwise. */
static void set_options(struct http_client *client, const char *method, const char *url,
			const char *body)
{
	CURLcode (*set)(CURL *, CURLoption, ...) = client->curl.set;
	CURL *handle = client->handle;

	set(handle, CURLOPT_CUSTOMREQUEST, method);
	set(handle, CURLOPT_WRITEFUNCTION, print_reply);
	set(handle, CURLOPT_WRITEDATA, client);
	set(handle, CURLOPT_ACCEPT_ENCODING, "");
	set(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_S);
	set(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
	set(handle, CURLOPT_LOW_SPEED_TIME, client->silence_s);
	set(handle, CURLOPT_FORBID_REUSE, 1L); /* on an old connection, it may send twice */
	if (*body) {
		set(handle, CURLOPT_POSTFIELDS, body);
	}
	if (!text_after_nocase(url, "https:")) { /* a proxy would see the token */
		set(handle, CURLOPT_NOPROXY, "*");
	}
}

static enum rest_exit run(struct http_client *client, struct words arguments, char *input,
			  struct arena *arena)
{
	char *user_header = strsep(&input, "\n");
	char *token_header = arena_strdup(arena, text_or(strsep(&input, "\n"), ""));
	enum rest_exit worst = REST_ANSWERED;

	client->token = text_or(strchr(token_header, ' '), " ") + 1;
	client->silence_s = (long)max64(amount_parse(arguments.items[0]), 1);

	struct curl_slist headers[] = {
		{user_header, &headers[1]},
		{token_header, &headers[2]},
		{arena_strdup(arena, "Accept: application/json"), &headers[3]},
		{arena_strdup(arena, "Expect:"), input && *input ? &headers[4] : NULL},
		{arena_strdup(arena, "Content-Type: application/json"), NULL},
	};

	set_options(client, arguments.items[1], arguments.items[2], text_or(input, ""));
	client->curl.set(client->handle, CURLOPT_HTTPHEADER, headers);
	for (size_t i = 2; i < arguments.count && worst <= REST_REFUSED; i++) {
		enum rest_exit ended = request(client, arguments.items[i]);

		if (ended == REST_UNSENT && i > 2) {
			ended = REST_CUT_OFF;
		}
		if (ended > worst) {
			worst = ended;
		}
		fputs(arguments.count > 3 ? REPLY_END : "", stdout);
	}
	return worst;
}

int rest_main(int count, char *const *arguments)
{
	struct http_client client = {0};
	SCOPED(arena_fini) struct arena arena = {0};
	SCOPED(buf_fini) struct buf input = {0};
	struct words given = {0};
	struct error err = {"this is for berth's own use"};
	enum rest_exit code = REST_UNSENT;

	for (int i = 0; i < count && (i < 2 || strstr(arguments[i], "://")); i++) {
		words_add(&given, &arena, arguments[i]);
	}
	if (given.count < 3 || !file_read("-", MAX_INPUT_BYTES, &input, &err)) {
		fprintf(stderr, "%s\n", err.text);
	} else if ((client.handle = libcurl_open(&client.curl)) == NULL) {
		fputs(LIBCURL_MISSING "\n", stderr);
	} else {
		code = run(&client, given, arena_strdup(&arena, buf_text(&input)), &arena);
		client.curl.cleanup(client.handle);
	}
	buf_fini(&client.held);
	return (int)code;
}
