#include "site/profile.h"

#include "base/amount.h"
#include "base/document.h"
#include "base/embedded.h"

enum { PROFILE_FORMAT = 1 };

static bool read_layer(struct profile *profile, struct document *doc, const char *user)
{
	const struct entry *team = document_get(doc, doc->root, "team", ENTRY_MAP);

	document_allow(doc, doc->root, "format name team " SITE_STORAGE_KEYS);
	site_storage_read(&profile->storage, doc, user);
	if (team) {
		document_allow(doc, team, "name members storage");
		profile->team.name = document_text(doc, team, "name");
		profile->team.members = document_words(doc, team, "members");
		profile->team.storage_bytes = document_bytes(doc, team, "storage");
	}
	return !doc->failed;
}

bool profile_load(struct profile *profile, struct arena *arena, const char *site, const char *user,
		  struct error *err)
{
	const struct embedded_file *file = embedded_find("data/sites/default.yaml");
	struct document doc;

	*profile = (struct profile){.team.storage_bytes = UNKNOWN};
	if (!document_parse(&doc, arena, file->path, file->text, file->length, PROFILE_FORMAT,
			    err) ||
	    !read_layer(profile, &doc, user)) {
		return false;
	}
	return !site || (document_read(&doc, arena, site, PROFILE_FORMAT, err) &&
			 read_layer(profile, &doc, user));
}
