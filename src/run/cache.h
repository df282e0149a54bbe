/*
 * The last good transcript of each source, for one user and one cluster. It lives on node-local
 * disk, since home may be full or slow. Nothing here is ever fatal: without a cache, berth asks.
 */
#ifndef BERTH_RUN_CACHE_H
#define BERTH_RUN_CACHE_H

#include "base/arena.h"
#include "run/fetch.h"

struct cache {
	int directory_fd; /* -1 if there is no cache */
	const char *path;
	const char *trouble; /* why there is none */
	uint64_t identity;
};

/* Where the cache is; and a short path for what cannot go there. */
const char *cache_path(struct arena *arena);
const char *cache_fallback_path(struct arena *arena);
/* Makes the directory PATH if need be, and tells whether it is the user's alone. */
bool cache_is_private(const char *path);

/* IDENTITY is any text that differs from one cluster to another. */
void cache_open(struct cache *cache, struct arena *arena, const char *identity);
/*
 * Keeps the transcripts where every login of the user's finds them, whatever its variables and
 * after it ends, as a polling floor needs. The path stays, for what else is kept there.
 */
void cache_share_across_logins(struct cache *cache, struct arena *arena);
void cache_close(struct cache *cache);

/* The snapshot kept under NAME (of up to 32 bytes) if it was taken after SINCE_MS, or NULL. */
struct snapshot *cache_load(const struct cache *cache, const char *name, int64_t since_ms,
			    const struct fetch_params *params);

/* Reads up to ROOM of the bytes kept under NAME; 0 if there are none. */
size_t cache_read(const struct cache *cache, const char *name, void *bytes, size_t room);

/* Maps the whole of FILE, a name in the cache's directory; NULL if that fails. */
char *cache_map(const struct cache *cache, const char *file, size_t *length);

/* A lock on one source, so that a user's instances share a poll. */
struct cache_lock {
	int lock_fd, draft_fd; /* -1 where there is none */
};

/* False while another instance has the lock. LOCK is then empty, and can still be released. */
bool cache_lock(const struct cache *cache, const char *name, struct cache_lock *lock);
/* Opens a file for the new transcript, if LOCK is held. */
void cache_open_draft(const struct cache *cache, const char *name, struct cache_lock *lock);
/* Completes the draft of the transcript that gave SNAPSHOT. False if it is not to be kept. */
bool cache_seal_draft(const struct cache_lock *lock, const struct snapshot *snapshot);
void cache_unlock(const struct cache *cache, const char *name, struct cache_lock *lock,
		  bool keep_draft);

/* When NAME was last written, by any instance; 0 if never. */
int64_t cache_written_ms(const struct cache *cache, const char *name);
/* Writes a short TEXT as NAME. */
void cache_note(const struct cache *cache, const char *name, const char *text);
/* Notes that asking for NAME has just failed; and tells when it last did (0 if never), and why. */
void cache_note_failure(const struct cache *cache, const char *name, const char *why);
int64_t cache_last_failure_ms(const struct cache *cache, const char *name, struct error *why);
/* Notes that the user has just submitted or changed a job; and when they last did, or 0. */
void cache_note_action(const struct cache *cache);
int64_t cache_last_action_ms(const struct cache *cache);

#endif
