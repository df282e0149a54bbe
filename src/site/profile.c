#include "site/profile.h"

#include "base/document.h"
#include "base/text.h"

enum { MAX_PLACES = 100, MAX_LISTED = 2000 };

struct profile profile_empty(void)
{
	return (struct profile){.teams.usual = team_none(), .published.settings.published = true};
}

static void read_text(struct document *doc, const char *key, const char **text)
{
	const char *found = document_text(doc, doc->root, key);

	if (found) {
		*text = text_or(text_trim(arena_strdup(doc->arena, found)), NULL);
	}
}

static void read_identity(struct profile *profile, struct document *doc)
{
	const struct entry *name = document_require(doc, doc->root, "name", ENTRY_TEXT);
	const struct entry *scheduler = document_get(doc, doc->root, "scheduler", ENTRY_TEXT);
	const struct entry *match = document_get(doc, doc->root, "match", ENTRY_MAP);

	if (name && !text_is_safe_name(name->text)) {
		document_fail(doc, name,
			      "a name has only letters, digits, '.', '_' and '-'; 'title' takes "
			      "any text");
	}
	if (scheduler) {
		profile->scheduler = scheduler->text;
		profile->scheduler_line =
			arena_printf(doc->arena, "%s:%zu", doc->name, scheduler->line);
	}
	/* The catalog reads these; here they are only checked. */
	document_allow(doc, match, "clusters hosts");
	document_names(doc, match, "clusters");
	document_names(doc, match, "hosts");
	read_text(doc, "title", &profile->title);
	read_text(doc, "about", &profile->about);
	read_text(doc, "url", &profile->url);
	read_text(doc, "network", &profile->network);
	read_text(doc, "login_host", &profile->login_host);
}

static void read_lists(struct profile *profile, struct document *doc)
{
	const struct entry *sources = document_get(doc, doc->root, "sources", ENTRY_MAP);

	words_merge(&profile->advice, doc->arena, document_words(doc, doc->root, "advice"));
	for (size_t i = 0; sources && i < sources->count; i++) {
		words_add_unique(&profile->sources, doc->arena,
				 text_or(document_text(doc, sources, sources->items[i].key), ""));
	}
	if (document_find(doc->root, "setup")) {
		profile->setup = document_words(doc, doc->root, "setup");
	}
}

static void check_keys(struct document *doc)
{
	document_allow(doc, doc->root,
		       "format name title about url scheduler match sources network login_host "
		       "advice setup "
		       "poll dry_runs recent_waits filter su_minutes credits team teams "
		       "balance " PUBLISHED_KEYS " " SITE_STORAGE_KEYS);
}

bool profile_read_teams(struct team_list *teams, struct document *doc)
{
	struct profile profile = profile_empty();

	check_keys(doc);
	read_identity(&profile, doc);
	teams_read(&profile.teams, doc);
	*teams = profile.teams;
	return !doc->failed;
}

bool profile_holds_only_teams(const struct document *doc)
{
	/* The other two are format and name. */
	return doc->root->count == 3 &&
	       (document_find(doc->root, "team") || document_find(doc->root, "teams"));
}

bool profile_add_layer(struct profile *profile, struct document *doc, const char *user)
{
	const struct entry *root = doc->root;

	check_keys(doc);
	/* Each item of these is compared with all the others, and each place is asked by a child.
	 */
	document_limit(doc, document_find(root, "advice"), MAX_LISTED);
	document_limit(doc, document_find(root, "sources"), MAX_LISTED);
	document_limit(doc, document_find(root, "queues"), MAX_LISTED);
	document_limit(doc, document_find(root, "storage"), MAX_PLACES);
	if (doc->failed) {
		return false;
	}
	read_identity(profile, doc);
	read_lists(profile, doc);
	profile->poll_floor_s = max64(profile->poll_floor_s, document_seconds(doc, root, "poll"));

	int64_t minutes = document_number(doc, root, "su_minutes");

	if (minutes == 0) {
		document_fail(doc, document_find(root, "su_minutes"), "'su_minutes' cannot be 0");
	} else if (known(minutes)) {
		profile->minutes_per_su = minutes;
	}
	profile_read_credits(profile, doc);
	/* As with "poll", no later layer may ask more of the controller. */
	profile->forbids_dry_runs |= !document_flag(doc, root, "dry_runs", true);
	profile->forbids_recent_waits |= !document_flag(doc, root, "recent_waits", true);
	profile_read_filter(profile, doc);
	published_read(&profile->published, doc);
	site_storage_read(&profile->storage, doc, user);
	teams_read(&profile->teams, doc);
	balance_source_read(&profile->balance, doc);
	words_add(&profile->files, doc->arena, doc->name);
	return !doc->failed;
}

struct words profile_commands(const struct profile *profile, struct arena *arena)
{
	struct words lines = {0};

	for (size_t i = 0; i < profile->storage.place_count; i++) {
		words_add(&lines, arena,
			  words_quote_shell(arena, profile->storage.places[i].command));
	}
	words_add(&lines, arena, words_quote_shell(arena, profile->balance.command));
	lines = words_without(arena, lines, "");
	words_add_all(&lines, arena, profile->setup);
	return lines;
}
