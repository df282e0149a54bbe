/* The tools that fill a home directory, where they put things, and what sends them elsewhere. */
#ifndef BERTH_STORAGE_CACHES_KINDS_H
#define BERTH_STORAGE_CACHES_KINDS_H

#include "base/words.h"

enum cache_id {
	CACHE_CONDA,
	CACHE_CONDA_ENVS,
	CACHE_HUGGING_FACE,
	CACHE_DEEPSPEED,
	CACHE_TORCH,
	CACHE_TRITON,
	CACHE_PIP,
	CACHE_UV,
	CACHE_APPTAINER,
	CACHE_COUNT
};

struct cache_kind {
	const char *name;
	const char *directory; /* its name on scratch */
	const char *usual;     /* where it is by default, under home; blank-separated */
	const char *variables; /* that name the directory; the tool obeys the first */
	/* Those that outweigh it where they are set, as "NAME=" or, for a part, "NAME=/part". */
	const char *overrides;
	const char *parts;	 /* if not NULL, only these directories in it are caches */
	const char *conda_key;	 /* the list in .condarc that is set instead, or NULL */
	const char *inner;	 /* the tool keeps things in this part of the directory, or NULL */
	bool feeds_environments; /* they hold hard links to its files */
	bool stays;		 /* what is there holds its own path, and cannot be moved */
};

extern const struct cache_kind cache_kinds[CACHE_COUNT + 1]; /* ended by a NULL name */

/* The Hugging Face login, which must not follow the cache to a shared disk. */
#define TOKEN_VARIABLE "HF_TOKEN_PATH"
#define TOKEN_FILES "token stored_tokens"

struct cache_override {
	const char *variable, *part; /* PART is "" or starts with a slash */
};

/* Sets *OUT to the override of KIND at INDEX; false past the last. */
bool cache_override(const struct cache_kind *kind, size_t index, struct arena *arena,
		    struct cache_override *out);
/* KIND's usual places, in full, whether or not they exist. */
struct words cache_usual_paths(const struct cache_kind *kind, struct arena *arena);
/* The name of the variable that the tool obeys, or NULL. */
const char *cache_variable(const struct cache_kind *kind, struct arena *arena);
/* Whether A and B are one path once links are followed. */
bool cache_path_is_same(struct arena *arena, const char *a, const char *b);
/* PATH as one word of any shell, with "$HOME" for the home directory. */
const char *cache_path_word(struct arena *arena, const char *path);
/* PATH as people write it, with ~ for the home directory. */
const char *cache_path_shown(struct arena *arena, const char *path);
/* PATH with a ~ or $HOME at its start filled in. */
const char *cache_path_expand(struct arena *arena, const char *path);
/* $HOME without a last slash. */
const char *cache_home(struct arena *arena);

#endif
