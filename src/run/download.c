#include "run/download.h"

#include "base/text.h"
#include "run/child.h"
#include "run/libcurl.h"
#include "run/signals.h"

#include <stdio.h>

enum { CONNECT_S = 10, WHOLE_S = 25, DEADLINE_MS = 30000, MAX_REDIRECTS = 5 };

bool download_is_url(const char *text)
{
	return text_after_nocase(text, "https://") || text_after_nocase(text, "http://");
}

/* CURLOPT_REDIR_PROTOCOLS, which is deprecated; but its successor needs 7.85, and EL8 has 7.61. */
static const CURLoption redirect_protocols = (CURLoption)(CURLOPTTYPE_LONG + 182);

int download_main(const char *url)
{
	struct libcurl curl;

	if (!download_is_url(url)) {
		fputs("an address must start with https:// or http://\n", stderr);
		return 1;
	}
	CURL *handle = libcurl_open(&curl);

	if (!handle) {
		fputs(LIBCURL_MISSING "\n", stderr);
		return 1;
	}
	curl.set(handle, CURLOPT_URL, url);
	curl.set(handle, CURLOPT_FAILONERROR, 1L);
	curl.set(handle, CURLOPT_FOLLOWLOCATION, 1L);
	curl.set(handle, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
	curl.set(
		handle, redirect_protocols,
		(long)(CURLPROTO_HTTPS | (text_after_nocase(url, "http://") ? CURLPROTO_HTTP : 0)));
	curl.set(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_S);
	curl.set(handle, CURLOPT_TIMEOUT, (long)WHOLE_S);

	CURLcode code = curl.perform(handle);

	if (code != CURLE_OK) {
		fprintf(stderr, "%s\n", text_or(curl.detail, curl.describe(code)));
	}
	curl.cleanup(handle);
	return code != CURLE_OK || fflush(stdout) != 0;
}

struct sink {
	struct buf *out;
	size_t max_bytes;
};

static bool take(void *context, const char *bytes, size_t length)
{
	struct sink *sink = context;

	buf_append(sink->out, bytes, length);
	return sink->out->length <= sink->max_bytes;
}

bool download(const char *url, size_t max_bytes, struct buf *out, struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct command_spec command = {.argv = WORDS(OWN_PROGRAM, DOWNLOAD_ARGUMENT, url),
				       .deadline_ms = DEADLINE_MS};
	struct sink sink = {out, max_bytes};

	signals_catch();

	struct child *child = child_start(&command, NULL, take, &sink);
	bool ended = child_await(child);
	struct command_end end = child->end;

	end.program = url;
	bool ok = ended ? command_outcome(&arena, &end, err) == OUTCOME_COMPLETE
			: error_set(err, "interrupted");

	child_free(child);
	signals_release();
	return ok;
}
