#include "run/libcurl.h"

#include "base/text.h"

#include <dlfcn.h>
#include <stdlib.h>

CURL *libcurl_open(struct libcurl *curl)
{
	const char *authorities = text_or(getenv("CURL_CA_BUNDLE"), getenv("SSL_CERT_FILE"));
	void *library = dlopen("libcurl.so.4", RTLD_NOW);
	CURL *(*init)(void);

	if (!library) {
		return NULL;
	}
	*(void **)&init = dlsym(library, "curl_easy_init");
	*(void **)&curl->set = dlsym(library, "curl_easy_setopt");
	*(void **)&curl->get = dlsym(library, "curl_easy_getinfo");
	*(void **)&curl->perform = dlsym(library, "curl_easy_perform");
	*(void **)&curl->cleanup = dlsym(library, "curl_easy_cleanup");
	*(void **)&curl->describe = dlsym(library, "curl_easy_strerror");

	bool whole =
		init && curl->set && curl->get && curl->perform && curl->cleanup && curl->describe;
	CURL *handle = whole ? init() : NULL;

	if (handle) {
		curl->detail[0] = '\0';
		curl->set(handle, CURLOPT_ERRORBUFFER, curl->detail);
		curl->set(handle, CURLOPT_USERAGENT, "berth/" BERTH_VERSION);
	}
	if (handle && text_or(authorities, NULL)) { /* curl reads these; its library does not */
		curl->set(handle, CURLOPT_CAINFO, authorities);
	}
	return handle;
}
