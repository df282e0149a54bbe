/* Every profile that this machine has, and which of them make up a site's. */
#ifndef BERTH_SITE_CATALOG_H
#define BERTH_SITE_CATALOG_H

#include "site/profile.h"

/* In the order in which they are laid over each other. */
enum profile_layer { LAYER_BUILT_IN, LAYER_MACHINE, LAYER_TEAM, LAYER_USER };

struct catalog_file {
	enum profile_layer layer;
	const char *path;
	const char *name;	/* of its site; if it cannot be read, of the file */
	bool is_local;		/* it holds on this machine whatever the cluster is called */
	const char *error_text; /* why it cannot be read, or NULL */
	struct document *doc;
};

struct catalog {
	struct arena *arena;
	struct catalog_file *files;
	size_t count;
};

/* Never looks in the current directory. With BUILT_IN_ONLY, it looks nowhere on disk. */
struct catalog catalog_open(struct arena *arena, bool built_in_only);
/* Sorted. */
struct words catalog_names(struct catalog *catalog);
/* The site that claims this cluster or host, either of which may be NULL; NULL if none does. */
const char *catalog_detect(struct catalog *catalog, const char *cluster, const char *host);

struct site_choice {
	const char *name; /* NULL for no site in particular */
	const char *file; /* laid over all else, and then it names the site; or NULL */
	bool is_here;	  /* it is this machine's site, so the machine's own files hold too */
	const char *user;
	char *const *environment; /* that user's; NULL for this process's */
};

bool catalog_load(struct catalog *catalog, struct site_choice choice, struct profile *profile,
		  struct error *err);
/* Sets CHOICE's name or file from what a user typed; an unknown name gets a suggestion. */
bool catalog_choose(struct catalog *catalog, const char *typed, struct site_choice *choice,
		    struct error *err);
/* Where the user's own profile of SITE is kept. */
const char *catalog_site_path(struct arena *arena, const char *site);
/* The user's file that holds the team NAME of SITE, or else a free name for one. */
const char *catalog_team_path(struct catalog *catalog, const char *site, const char *name);
/* Fails on any of the user's team files that is invalid, since it may be meant for any site. */
bool catalog_check_teams(struct catalog *catalog, struct error *err);

#endif
