/* Drafts on disk: the built-in templates, the user's own, and the draft in hand. */
#ifndef BERTH_CLUSTER_COMPOSE_STORE_H
#define BERTH_CLUSTER_COMPOSE_STORE_H

#include "base/words.h"
#include "cluster/cluster.h"
#include "cluster/compose/draft.h"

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
void templates_fini(struct templates *templates);
/* Where the user's template NAME is kept; NULL, with ERR, if NAME will not do for a file. */
const char *template_path(const char *name, struct arena *arena, struct error *err);
bool template_save(const struct draft *draft, const char *name, bool replace, struct error *err);

/* Keeps DRAFT for the next run. If home cannot take it, the cache does, and ERR says so. */
bool draft_keep(const struct draft *draft, const struct cluster *cluster, struct error *err);
/* False with an empty ERR if none was kept. One that cannot be read is moved aside. */
bool draft_restore(struct draft *draft, const struct cluster *cluster, struct error *err);
void draft_forget(const struct cluster *cluster);

#endif
