#include "run/path_probe.h"

#include "base/clock.h"
#include "base/patience.h"
#include "run/child.h"
#include "run/path_lookup.h"
#include "run/paths.h"
#include "run/signals.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* berth(1) promises these. */
enum { WAIT_MS = 3000, TOTAL_WAIT_MS = 5000, DEADLINE_MS = 20000 };

/* Once a path has hung, the others get a short wait. Only a slow answer counts toward the total. */
enum { SHORT_WAIT_MS = 500, SLOW_MS = 1000 };

/* For the dashboard. */
enum {
	OVERDUE_MS = 500,
	BETWEEN_CHILDREN_MS = 1000,
	FRESH_MS = 3000,
	LONG_FRESH_MS = 60000, /* for what is costly to ask: a glob, or a path that hung */
	UNUSED_MS = 300000,
};

enum { MAX_BATCHES = 3, MAX_REPLY_BYTES = 128 << 20 };

struct answer {
	struct path_query query;
	bool is_known, is_overdue;
	bool is_given_up; /* a command would have stopped waiting for it */
	bool is_fresh, is_wanted, is_running;
	int64_t used_ms, fresh_until_ms;
	int64_t number; /* with BYTES, as in struct path_reply */
	struct buf bytes;
	struct answer *next;
};

/* The queries that one child was given. */
struct lookup_batch {
	struct child *child;
	struct answer **answers; /* each becomes NULL when its reply has come */
	size_t count, reply_bytes;
	int64_t searching_ms; /* when it started, or last said that it is searching */
	struct buf unread;
};

/* One process sees one set of filesystems, whichever clusters it opens. */
static struct {
	void *tree;
	struct answer *answers;
	size_t wanted_count, pending_asks;
	struct lookup_batch batches[MAX_BATCHES];
	const struct answer *overdue;
	bool has_changed, awaits_follow_up;
	int64_t next_start_ms, waited_ms;
} probe;

static int compare_answers(const void *left, const void *right)
{
	const struct path_query *a = &((const struct answer *)left)->query,
				*b = &((const struct answer *)right)->query;

	if (a->call != b->call) {
		return a->call < b->call ? -1 : 1;
	}
	if (a->detail != b->detail) {
		return a->detail < b->detail ? -1 : 1;
	}
	return strcmp(a->path, b->path);
}

static struct answer *find_answer(struct path_query query)
{
	struct answer key = {.query = query}, **found = tfind(&key, &probe.tree, compare_answers);

	if (found) {
		return *found;
	}
	struct answer *answer = xcalloc(1, sizeof *answer);

	*answer = (struct answer){.query = query, .next = probe.answers};
	answer->query.path = xstrdup(query.path);
	probe.answers = answer;
	tsearch(answer, &probe.tree, compare_answers);
	return answer;
}

/* NULL while there is no answer. An old one serves until the new one comes. */
static const struct answer *ask(enum lookup_call call, const char *path, size_t detail)
{
	struct answer *answer = find_answer((struct path_query){call, path, detail});

	answer->used_ms = clock_steady_ms();
	if (!answer->is_fresh && !answer->is_wanted && !answer->is_running) {
		answer->is_wanted = true;
		probe.wanted_count++;
	}
	if (answer->is_overdue && !probe.overdue) {
		probe.overdue = answer;
	}
	probe.pending_asks += !answer->is_known && !answer->is_given_up;
	return answer->is_known ? answer : NULL;
}

enum path_kind path_probe_kind(const char *path)
{
	const struct answer *answer = ask(LOOKUP_STAT, path, 0);

	return answer ? (enum path_kind)answer->number : PATH_UNKNOWN;
}

const char *path_probe_read_bytes(const char *path, size_t max_bytes, size_t *length,
				  struct arena *arena)
{
	const struct answer *answer = ask(LOOKUP_READ, path, max_bytes);

	if (!answer || !answer->number) {
		return NULL;
	}
	*length = answer->bytes.length;
	return arena_copy(arena, buf_text(&answer->bytes), *length + 1);
}

const char *path_probe_read(const char *path, size_t max_bytes, struct arena *arena)
{
	size_t length;

	return path_probe_read_bytes(path, max_bytes, &length, arena);
}

bool path_probe_glob(const char *pattern, size_t *seen, struct words *paths, struct arena *arena)
{
	const struct answer *answer = *seen > FILES_MAX_NAMES ? NULL : ask(LOOKUP_GLOB, pattern, 0);

	*paths = (struct words){0};
	*seen += answer ? (size_t)answer->number : 0;
	if (!answer || *seen > FILES_MAX_NAMES) {
		return false;
	}
	*paths = words_split_nul(arena, answer->bytes.data, answer->bytes.length);
	return true;
}

bool path_probe_is_within(const char *path, const char *directory)
{
	const struct answer *inner = ask(LOOKUP_REALPATH, path, 0);
	const struct answer *outer = ask(LOOKUP_REALPATH, directory, 0);

	return path_probe_kind(directory) == PATH_DIRECTORY && inner && outer &&
	       inner->number == outer->number &&
	       path_within(buf_text(&inner->bytes), buf_text(&outer->bytes));
}

static struct path_rights probe_rights(const char *path)
{
	const struct answer *answer = ask(LOOKUP_RIGHTS, path, 0);
	struct path_rights rights = {PATH_UNKNOWN};

	if (answer && answer->bytes.length == sizeof rights) {
		memcpy(&rights, answer->bytes.data, sizeof rights);
	}
	return rights;
}

static const char *probe_syntax(enum shell_dialect dialect, const char *script, struct arena *arena)
{
	const struct answer *answer = ask(LOOKUP_SYNTAX, script, dialect);

	return answer && answer->number ? arena_strdup(arena, buf_text(&answer->bytes)) : NULL;
}

const struct files path_probe_files = {path_probe_kind, path_probe_read, path_probe_glob,
				       probe_rights, probe_syntax};

size_t path_probe_pending_asks(void)
{
	return probe.pending_asks;
}

const char *path_probe_take_overdue(struct arena *arena)
{
	const char *path = probe.overdue ? arena_strdup(arena, probe.overdue->query.path) : NULL;

	probe.overdue = NULL;
	return path;
}

static void settle(struct answer *answer)
{
	bool is_costly = answer->is_overdue || answer->query.call == LOOKUP_GLOB;

	answer->is_running = false;
	answer->is_fresh = true;
	answer->fresh_until_ms =
		answer->query.call == LOOKUP_SYNTAX && !answer->is_overdue
			? INT64_MAX
			: clock_steady_ms() + (is_costly ? LONG_FRESH_MS : FRESH_MS);
}

static void take_reply(struct answer *answer, const struct path_reply *reply, const char *bytes)
{
	if (!answer->is_known || answer->number != reply->number ||
	    answer->bytes.length != reply->length ||
	    memcmp(buf_text(&answer->bytes), bytes, reply->length) != 0) {
		probe.has_changed = true;
		answer->number = reply->number;
		buf_clear(&answer->bytes);
		buf_append(&answer->bytes, bytes, reply->length);
	}
	settle(answer); /* first, so that a slow path is not asked about again soon */
	answer->is_known = true;
	answer->is_overdue = answer->is_given_up = false;
}

static bool take_output(void *context, const char *bytes, size_t length)
{
	struct lookup_batch *batch = context;
	struct path_reply reply;
	size_t at = 0;

	buf_append(&batch->unread, bytes, length);
	for (; batch->unread.length - at >= sizeof reply; at += sizeof reply + reply.length) {
		memcpy(&reply, batch->unread.data + at, sizeof reply);
		if (reply.query == STILL_SEARCHING) {
			batch->searching_ms = clock_steady_ms();
			continue;
		}
		if (reply.query >= batch->count || !batch->answers[reply.query]) {
			return false; /* a worker was killed as it printed */
		}
		if (batch->unread.length - at - sizeof reply < reply.length) {
			break;
		}
		take_reply(batch->answers[reply.query], &reply,
			   batch->unread.data + at + sizeof reply);
		batch->answers[reply.query] = NULL;
	}
	if (at) {
		buf_splice(&batch->unread, 0, at, "");
	}
	batch->reply_bytes += length;
	return batch->reply_bytes <= MAX_REPLY_BYTES;
}

static void mark_overdue(const struct lookup_batch *batch, bool gives_up)
{
	for (size_t i = 0; i < batch->count; i++) {
		if (batch->answers[i] && gives_up && !batch->answers[i]->is_given_up) {
			batch->answers[i]->is_given_up = probe.has_changed = true;
		}
		if (batch->answers[i] && !batch->answers[i]->is_overdue) {
			batch->answers[i]->is_overdue = probe.has_changed = true;
			batch->answers[i]->is_known = false;
		}
	}
}

static void end_batch(struct lookup_batch *batch)
{
	mark_overdue(batch, true);
	for (size_t i = 0; i < batch->count; i++) {
		if (batch->answers[i]) {
			settle(batch->answers[i]);
		}
	}
	child_free(batch->child);
	free(batch->answers);
	buf_fini(&batch->unread);
	*batch = (struct lookup_batch){0};
}

/* A free one, or else the oldest, which is ended. */
static struct lookup_batch *make_room(void)
{
	struct lookup_batch *oldest = probe.batches;

	for (struct lookup_batch *batch = probe.batches; batch < probe.batches + MAX_BATCHES;
	     batch++) {
		if (!batch->child) {
			return batch;
		}
		if (batch->child->started_ms < oldest->child->started_ms) {
			oldest = batch;
		}
	}
	end_batch(oldest);
	return oldest;
}

static struct lookup_batch *start_batch(void)
{
	struct lookup_batch *batch = make_room();
	struct path_queries queries = {xcalloc(probe.wanted_count, sizeof *queries.items),
				       probe.wanted_count};

	batch->answers = xcalloc(queries.count, sizeof(struct answer *));
	batch->count = queries.count;
	for (struct answer *answer = probe.answers; answer; answer = answer->next) {
		if (answer->is_wanted) { /* the list has the newest first */
			batch->answers[--probe.wanted_count] = answer;
			queries.items[probe.wanted_count] = answer->query;
			answer->is_wanted = false;
			answer->is_running = true;
		}
	}
	batch->child = child_fork(path_lookup_all, &queries, DEADLINE_MS, take_output, batch);
	batch->searching_ms = clock_steady_ms();
	free(queries.items);
	return batch;
}

bool path_probe_wait(void)
{
	if (!probe.wanted_count) {
		return false;
	}
	int64_t patience_ms = min64(max64(patience_scale(WAIT_MS) - probe.waited_ms, SHORT_WAIT_MS),
				    patience_scale(TOTAL_WAIT_MS) - probe.waited_ms);

	signals_catch();
	struct lookup_batch *batch = start_batch();
	int64_t silent_ms = 0;

	while (!batch->child->ended && !signals_quit() && silent_ms < patience_ms) {
		children_wait(-1, patience_ms - silent_ms);
		silent_ms = clock_steady_ms() - batch->searching_ms;
	}
	probe.waited_ms += silent_ms >= min64(patience_ms, SLOW_MS) ? silent_ms : 0;
	end_batch(batch);
	signals_release();
	signals_die_if_asked();
	return true;
}

static void free_answer(struct answer *answer)
{
	tdelete(answer, &probe.tree, compare_answers);
	free((char *)answer->query.path);
	buf_fini(&answer->bytes);
	free(answer);
	probe.overdue = NULL;
}

static void age_answers(int64_t now_ms)
{
	for (struct answer **link = &probe.answers, *answer; (answer = *link);) {
		answer->is_fresh = answer->is_fresh && now_ms < answer->fresh_until_ms;
		if (!answer->is_wanted && !answer->is_running &&
		    now_ms - answer->used_ms > UNUSED_MS) {
			*link = answer->next;
			free_answer(answer);
		} else {
			link = &answer->next;
		}
	}
}

bool path_probe_poll(int64_t *wait_ms)
{
	int64_t now_ms = clock_steady_ms();

	age_answers(now_ms);
	/* Paths being typed are batched. A query that follows from an answer goes at once. */
	if (probe.wanted_count && (probe.awaits_follow_up || now_ms >= probe.next_start_ms)) {
		start_batch();
		probe.next_start_ms = now_ms + BETWEEN_CHILDREN_MS;
	} else if (probe.wanted_count) {
		*wait_ms = min64(*wait_ms, probe.next_start_ms - now_ms);
	}
	for (struct lookup_batch *batch = probe.batches; batch < probe.batches + MAX_BATCHES;
	     batch++) {
		int64_t left_ms = batch->child ? batch->child->started_ms + OVERDUE_MS - now_ms : 0;

		if (batch->child && batch->child->ended) {
			end_batch(batch);
		} else if (left_ms > 0) {
			*wait_ms = min64(*wait_ms, left_ms);
		} else {
			mark_overdue(batch, left_ms <= OVERDUE_MS - WAIT_MS);
		}
	}
	probe.awaits_follow_up = probe.has_changed;
	probe.has_changed = false;
	return probe.awaits_follow_up;
}

void path_probe_forget(void)
{
	for (size_t i = 0; i < MAX_BATCHES; i++) {
		end_batch(&probe.batches[i]);
	}
	for (struct answer *answer; (answer = probe.answers);) {
		probe.answers = answer->next;
		free_answer(answer);
	}
	probe.wanted_count = 0;
	probe.waited_ms = 0;
}
