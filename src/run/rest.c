#include "run/rest.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "run/paths.h"

#include <arpa/inet.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A reply that is still arriving may take PATIENCE_FACTOR times the deadline. */
enum { MAX_AT_ONCE = 4, PATIENCE_FACTOR = 5, HTTP_NOT_FOUND = 404 };
/* After a timeout, other requests fail at once for this long, so that a command waits only once. */
enum { AFTER_SILENCE_MS = 1000 };

#define NAME_CHARACTERS ASCII_ALNUM ".-_"

struct exchange {
	struct rest *rest;
	struct arena arena;
	child_sink *sink;
	void *context;
};

/* NULL unless AUTHORITY is a plain host and port, in which libcurl can find no other host. */
static const char *host_of(struct arena *arena, const char *authority)
{
	bool bracketed = *authority == '[';
	const char *host = authority + bracketed;
	size_t length = strspn(host, bracketed ? "0123456789abcdefABCDEF:." : NAME_CHARACTERS);
	const char *rest = bracketed ? text_after(host + length, "]") : host + length;

	if (rest && *rest == ':') {
		rest++;
		int64_t port = amount_scan(&rest);

		if (port < 1 || port > UINT16_MAX) {
			return NULL;
		}
	}
	return length && rest && (!*rest || *rest == '/') &&
			       !rest[strspn(rest, NAME_CHARACTERS "/~%")]
		       ? arena_strndup(arena, host, length)
		       : NULL;
}

static bool is_loopback(const char *host)
{
	struct in_addr old;
	struct in6_addr new;

	if (inet_pton(AF_INET, host, &old) == 1) {
		return ntohl(old.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	}
	return inet_pton(AF_INET6, host, &new) == 1 ? IN6_IS_ADDR_LOOPBACK(&new)
						    : text_equal_nocase(host, "localhost");
}

bool rest_init(struct rest *rest, const struct rest_auth *auth, struct arena *arena,
	       const char *url, const char *token_file, const char *user, struct error *err)
{
	bool plain = text_after_nocase(url, "http://") != NULL;
	const char *authority = text_after_nocase(url, plain ? "http://" : "https://");
	const char *host = authority ? host_of(arena, authority) : NULL;

	if (!host) { /* it is not repeated, since it could hold a password */
		return error_set(err,
				 "a REST server's address has the form https://HOST[:PORT][/PATH]");
	}
	if (plain && !is_loopback(host)) {
		return error_set(
			err,
			"the token is not sent over plain HTTP to %s, where others could read "
			"it: use https://, or a tunnel to localhost",
			host);
	}
	*rest = (struct rest){.url = path_trim(arena, url), .auth = auth, .arena = arena};
	if (!token_load(&rest->token, auth, arena, token_file, err)) {
		return false;
	}
	rest->user = text_or(rest->token.user, user);
	return true;
}

static bool has_expired(const struct token *token)
{
	return known(token->expiry_s) && token->expiry_s <= clock_wall_ms() / 1000;
}

/* So that an open dashboard takes up a token that the user has saved since. */
static void renew_token(struct rest *rest)
{
	struct token newer;
	struct error ignored;

	if (rest->token.file && has_expired(&rest->token) &&
	    token_load(&newer, rest->auth, rest->arena, rest->token.file, &ignored) &&
	    text_equal(newer.user, rest->token.user)) {
		rest->token = newer;
	}
}

static bool take(void *context, const char *bytes, size_t length)
{
	const struct exchange *exchange = context;

	return exchange->sink(exchange->context, bytes, length);
}

/* A server may answer an expired token with any error, so only the token's own date tells. */
static void read_refusal(const struct rest *rest, struct child *child)
{
	const struct token *token = &rest->token;
	const char *said = child->end.error_text;

	child->end.status = (int)min64(max64(amount_scan(&said), 1), INT16_MAX);
	buf_clear(&child->error_text);
	if (has_expired(token) && child->end.status != HTTP_NOT_FOUND) {
		child->end.how = ENDED_UNSTARTED;
		child->end.status = EKEYEXPIRED;
		buf_printf(
			&child->error_text,
			"the token in %s expired %s ago: get a new one with '%s'",
			text_or(token->file, rest->auth->variable),
			format_age(amount_subtract(clock_wall_ms() / 1000, token->expiry_s)).text,
			rest->auth->token_command);
	}
}

static void conclude(void *context, struct child *child)
{
	struct exchange *exchange = context;
	struct command_end *end = &child->end;

	end->program = exchange->rest->url;
	if (end->how == ENDED_EXITED && end->status == REST_SILENT) {
		error_format(&exchange->rest->silence, "%s", end->error_text);
		exchange->rest->silence_ms = clock_steady_ms();
	}
	if (end->how == ENDED_EXITED && end->status == REST_REFUSED) {
		read_refusal(exchange->rest, child);
	} else if (end->how == ENDED_EXITED && end->status != REST_ANSWERED) {
		end->how = end->status == REST_UNSENT ? ENDED_UNSTARTED : ENDED_CUT_OFF;
		end->status = ENOTCONN;
	}
	arena_fini(&exchange->arena);
	free(exchange);
}

struct child *rest_start(struct rest *rest, const struct command_spec *command, child_sink *sink,
			 void *context)
{
	static const struct relay relay = {take, conclude, MAX_AT_ONCE};

	if (rest->silence_ms && clock_steady_ms() - rest->silence_ms < AFTER_SILENCE_MS &&
	    text_equal(command->argv.items[0], "GET")) {
		return child_refuse(command, ENOTCONN, rest->silence.text);
	}
	struct exchange *exchange = xcalloc(1, sizeof *exchange);
	struct arena *arena = &exchange->arena;
	struct command_spec carrier = {.deadline_ms = command->deadline_ms * PATIENCE_FACTOR};

	*exchange = (struct exchange){.rest = rest, .sink = sink, .context = context};
	renew_token(rest);
	command_add_words(&carrier, arena,
			  arena_printf(arena, OWN_PROGRAM " " REST_ARGUMENT " %" PRId64 " %s",
				       command->deadline_ms / 1000, command->argv.items[0]));
	for (size_t i = 1; i < command->argv.count; i++) {
		words_printf(&carrier.argv, arena, "%s%s", rest->url, command->argv.items[i]);
	}
	return child_start_relay(&carrier,
				 arena_printf(arena, "%s: %s\n%s: %s\n%s", rest->auth->user_header,
					      rest->user, rest->auth->token_header,
					      rest->token.secret, text_or(command->body, "")),
				 &relay, exchange);
}
