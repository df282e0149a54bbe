/* libcurl, loaded on demand: linked in, it would add 5 ms to every start. */
#ifndef BERTH_RUN_LIBCURL_H
#define BERTH_RUN_LIBCURL_H

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#define LIBCURL_MISSING "HTTP needs libcurl (libcurl.so.4), which is not installed"

struct libcurl {
	CURLcode (*set)(CURL *, CURLoption, ...);
	CURLcode (*get)(CURL *, CURLINFO, ...);
	CURLcode (*perform)(CURL *);
	void (*cleanup)(CURL *);
	const char *(*describe)(CURLcode);
	char detail[CURL_ERROR_SIZE]; /* of the last failure */
};

/* Fills CURL, and gives a handle with berth's usual options; NULL if there is no library. */
CURL *libcurl_open(struct libcurl *curl);

#endif
