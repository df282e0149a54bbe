/* The templates: those that are built in, and the user's own. */
#ifndef BERTH_COMPOSE_TEMPLATES_H
#define BERTH_COMPOSE_TEMPLATES_H

#include "base/file.h"
#include "compose/draft.h"

struct template
{
	const char *name; /* of its file */
	struct draft draft;
};

struct templates {
	struct arena arena;
	struct template *items;
	size_t count;
	struct words complaints; /* about the user's files that could not be read */
};

/* The built-in ones in their order, then the user's; one of theirs hides one of the same name. */
void templates_load(struct templates *templates);
/* The same in two steps, of which the first is a task_work and takes no argument. */
bool templates_read_own(const void *unused, struct buf *packed, struct error *err);
void templates_unpack(struct templates *templates, const struct buf *packed);
void templates_fini(struct templates *templates);
/* Where the user's template NAME is kept; NULL, with ERR, if NAME will not do for a file. */
const char *template_path(const char *name, struct arena *arena, struct error *err);
bool template_save(const struct draft *draft, const char *path, enum file_mode mode,
		   struct error *err);

#endif
