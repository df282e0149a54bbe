#include "run/token.h"

#include "base/amount.h"
#include "base/file.h"
#include "base/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_TOKEN_BYTES = 65536 };

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

static bool is_one_word(const char *text)
{
	for (const char *c = text; *c; c++) {
		if (*c <= ' ' || *c > '~') {
			return false;
		}
	}
	return *text != '\0';
}

/* The claims are its second part. Only the server can tell whether they are true. */
static void read_claims(struct token *token, const char *const *user_claims, struct arena *arena)
{
	const char *c = text_or(strchr(token->secret, '.'), ".") + 1;
	SCOPED(buf_fini) struct buf text = {0};
	unsigned bits = 0, count = 0;

	for (const char *digit; *c && (digit = strchr(digits, *c)); c++) {
		bits = bits << 6 | (unsigned)(digit - digits);
		count += 6;
		if (count >= 8) {
			count -= 8;
			buf_add_char(&text, (char)(bits >> count));
		}
	}
	json_auto_t *claims = json_loadb(buf_text(&text), text.length, 0, NULL);
	const json_t *expiry = json_object_get(claims, "exp");

	token->expiry_s =
		json_is_number(expiry) ? amount_from_real(json_number_value(expiry)) : UNKNOWN;
	for (size_t i = 0; user_claims[i] && !token->user; i++) {
		const char *user = json_string_value(json_object_get(claims, user_claims[i]));

		token->user = user && is_one_word(user) ? arena_strdup(arena, user) : NULL;
	}
}

static bool read_private(struct arena *arena, const char *path, char **text, struct error *err)
{
	struct stat status;
	struct buf content = {0};

	if (stat(path, &status) == 0 && (status.st_uid != geteuid() || status.st_mode & 077)) {
		return error_set(err, "%s holds a token, so only you may read it: chmod 600 it",
				 path);
	}
	bool ok = file_read(path, MAX_TOKEN_BYTES, &content, err);

	*text = buf_finish(&content, arena);
	return ok;
}

/* It may have been saved as a shell assignment, or by an editor that adds a byte order mark. */
static const char *bare(char *text, const char *assignment)
{
	const char *const prefixes[] = {BYTE_ORDER_MARK, "export ", assignment};
	const char *rest = text_trim(text);

	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		if (text_after(rest, prefixes[i])) {
			rest += strlen(prefixes[i]);
		}
	}
	return rest;
}

bool token_load(struct token *token, const struct rest_auth *auth, struct arena *arena,
		const char *file, struct error *err)
{
	char *text = file ? NULL : arena_strdup(arena, text_or(getenv(auth->variable), NULL));

	if (file && text_after(file, "~/")) {
		file = arena_printf(arena, "%s%s", text_or(getenv("HOME"), ""), file + 1);
	} else if (!text && !file) {
		file = file_user_path(arena, USER_CONFIG, "token");
		if (!file_exists(file)) {
			return error_set(err,
					 "REST needs a token: run '%s' on the cluster, and set %s "
					 "or save it in %s",
					 auth->token_command, auth->variable, file);
		}
	}
	if (file && !read_private(arena, file, &text, err)) {
		return false;
	}
	*token = (struct token){.secret = bare(text, arena_printf(arena, "%s=", auth->variable)),
				.file = arena_strdup(arena, file)};
	if (!is_one_word(token->secret)) {
		return error_set(err, "%s does not hold a token, which is one word of plain text",
				 text_or(file, auth->variable));
	}
	read_claims(token, auth->user_claims, arena);
	return true;
}
