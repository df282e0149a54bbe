#include "record/anonymize.h"

#include "base/file.h"
#include "run/signals.h"
#include "session/state.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *uid_text(struct cluster *cluster)
{
	return arena_printf(&cluster->arena, "%" PRId64, max64(cluster->user.uid, -1));
}

static void learn(struct name_map *name_map, struct cluster *cluster)
{
	struct visitor learner = name_map_learner(name_map);
	const struct team_list *teams = &cluster->profile.teams;

	TEXTS(&learner, ROLE_USER, cluster->user.name, uid_text(cluster));
	visit_words(&learner, ROLE_GROUP, cluster->user.groups);
	visit_words(&learner, ROLE_PUBLIC, cluster->places);
	for (size_t i = 0; i < teams->count; i++) {
		visit_text(&learner, ROLE_PROSE, teams->items[i].name);
		visit_text(&learner, ROLE_ACCOUNT, teams->items[i].account);
		visit_words(&learner, ROLE_USER, teams->items[i].members);
	}
	for (size_t i = 0; i < cluster->poller_count; i++) {
		if (cluster->pollers[i].snapshot) {
			visit_snapshot(&learner, cluster->pollers[i].source,
				       cluster->pollers[i].snapshot);
		}
	}
}

static struct words rename_all(struct name_map *name_map, struct words words, struct arena *arena)
{
	struct words renamed = {0};

	for (size_t i = 0; i < words.count; i++) {
		words_add(&renamed, arena, name_map_rename(name_map, words.items[i], ROLE_GROUP));
	}
	return words_copy(arena, renamed);
}

/* What the index and the recorded profile say. */
static void rename_user(struct name_map *name_map, struct cluster *cluster)
{
	struct arena *arena = &cluster->arena;
	struct user *user = &cluster->user;

	user->uid = amount_parse(name_map_rename(name_map, uid_text(cluster), ROLE_GROUP));
	user->name = arena_strdup(arena, name_map_rename(name_map, user->name, ROLE_GROUP));
	user->groups = rename_all(name_map, user->groups, arena);
	cluster->places = rename_all(name_map, cluster->places, arena);
	for (size_t i = 0; i < cluster->profile.teams.count; i++) {
		struct team *team = &cluster->profile.teams.items[i];

		team->name = arena_strdup(arena, name_map_rename(name_map, team->name, ROLE_PROSE));
		team->account =
			arena_strdup(arena, name_map_rename(name_map, team->account, ROLE_GROUP));
		team->members = rename_all(name_map, team->members, arena);
	}
}

/* OUT stays empty where the recording has no such transcript. */
static bool redact_poller(struct name_map *name_map, struct cluster *cluster,
			  const struct poller *poller, struct buf *out, struct words *kept,
			  struct error *err)
{
	const char *name = arena_printf(&cluster->arena, "%s.txt", poller->recorded_in);
	struct transcript transcript;
	SCOPED(buf_fini) struct buf text = {0};

	if (!poller->params.reader || !recording_has(&cluster->recording, name) ||
	    (poller->params.reader->needs_settings && !poller->params.settings)) {
		return true;
	}
	bool ok = recording_transcript(&cluster->recording, poller->recorded_in, &text, &transcript,
				       err) &&
		  redact(name_map, poller->source, &poller->params, &transcript, out, kept, err);

	return ok || error_set(err, "cannot anonymize %s: %s", poller->name, err->text);
}

static bool write_all(struct cluster *cluster, const char *directory, const struct buf *texts,
		      struct error *err)
{
	struct arena *arena = &cluster->arena;

	for (size_t i = 0; i < cluster->poller_count; i++) {
		const char *path =
			i < SOURCE_STORAGE
				? arena_printf(arena, "%s/%s.txt", directory,
					       cluster->pollers[i].name)
				: arena_printf(arena, "%s/storage-%s.txt", directory,
					       cluster->places.items[i - SOURCE_STORAGE]);

		if (texts[i].length &&
		    !file_write(path, texts[i].data, texts[i].length, FILE_CREATE, err)) {
			return false;
		}
	}
	cluster->origin.record_into = directory;
	return cluster_finish_recording(cluster, err);
}

bool cluster_anonymize(struct cluster *cluster, const char *directory, struct arena *arena,
		       struct words *kept, struct error *err)
{
	struct buf *texts = xcalloc(cluster->poller_count, sizeof *texts);
	struct name_map name_map = {0};
	struct words names = {0};
	bool ok = true;

	cluster_fetch(cluster, WANT_EVERYTHING, INT32_MAX);
	learn(&name_map, cluster);
	name_map_rename(&name_map, cluster->user.name, ROLE_USER); /* so as to be user1 */
	for (size_t i = 0; ok && i < cluster->poller_count; i++) {
		ok = redact_poller(&name_map, cluster, &cluster->pollers[i], &texts[i], &names,
				   err) &&
		     (!signals_quit() || error_set(err, "interrupted"));
	}
	if (ok) {
		rename_user(&name_map, cluster);
		ok = write_all(cluster, directory, texts, err);
	}
	*kept = words_copy(arena, names);
	for (size_t i = 0; i < cluster->poller_count; i++) {
		buf_fini(&texts[i]);
	}
	free(texts);
	arena_fini(&name_map.arena);
	return ok;
}
