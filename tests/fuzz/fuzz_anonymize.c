/* Any transcript is made anonymous or refused, and still gives the same figures. */
#include "base/text.h"
#include "record/anonymize.h"
#include "session/state.h"
#include "tests/fuzz/fuzz.h"

static void anonymize(const struct input *input)
{
	const struct poller *poller = input->subject;
	struct name_map name_map = {0};
	struct visitor learner = name_map_learner(&name_map);
	struct fetch_params params = poller->params;
	struct user user = {.name = params.user->name, .uid = UNKNOWN};
	struct transcript transcript;
	struct words kept = {0};
	struct buf out = {0};
	struct error err;

	if (!transcript_open(&transcript, input->text, input->length, &err)) {
		return;
	}
	params.user = &user;
	struct fetch_result before = fetch_replay(&params, &transcript);

	visit_text(&learner, ROLE_USER, user.name);
	if (before.snapshot) {
		visit_snapshot(&learner, poller->source, before.snapshot);
	}
	if (redact(&name_map, poller->source, &params, &transcript, &out, &kept, &err)) {
		user.name = name_map_rename(&name_map, user.name, ROLE_USER);
		require(transcript_open(&transcript, out.data, out.length, &err));
		struct fetch_result after = fetch_replay(&params, &transcript);

		require(after.outcome == before.outcome);
		require(!after.snapshot || !before.snapshot ||
			after.snapshot->bad_records == before.snapshot->bad_records);
		snapshot_free(after.snapshot);
	}
	snapshot_free(before.snapshot);
	buf_fini(&out);
	arena_fini(&name_map.arena);
}

static void add_scene(const char *name, struct cluster *cluster)
{
	for (size_t i = 0; i < cluster->poller_count; i++) {
		if (cluster->pollers[i].snapshot) {
			fuzz_add(arena_printf(&fuzz_arena, "%s %s", name, cluster->pollers[i].name),
				 anonymize, &cluster->pollers[i]);
		}
	}
}

void fuzz_set_up(void)
{
	scenes_open(add_scene);
}
