#include "tests/support/reply.h"

#include <string.h>

const char *reply_step(const char *name, const char *output, int status, const char *error_text)
{
	return text("\n--" REPLY_TOKEN " step %s\n$\n%s\n--" REPLY_TOKEN
		    " exited %d\n%s\n--" REPLY_TOKEN " end\n",
		    name, output, status, error_text);
}

struct fetch_result reply_read(const struct reader *reader, struct snapshot *settings,
			       const char *steps)
{
	static const struct user alice = {.name = "alice", .uid = 1001};
	const char *bytes =
		text("berth transcript 1\ntoken " REPLY_TOKEN "\ntaken 1790000000000\n%s", steps);
	struct transcript transcript;
	struct error err;

	assert_true(transcript_open(&transcript, bytes, strlen(bytes), &err));
	struct fetch_result result = fetch_replay(
		&(struct fetch_params){.reader = reader, .user = &alice, .settings = settings},
		&transcript);

	arena_copy(&test_arena, &result.snapshot,
		   sizeof result.snapshot); /* reachable, so no leak */
	return result;
}
