#include "run/fetch.h"

#include "base/clock.h"
#include "base/text.h"
#include "run/json_stream.h"
#include "run/remote.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* 50,000 jobs print about 20 MB; a QOS with 10,000 users is one record of 4 MB. */
enum { MAX_RECORD_BYTES = 16 << 20, MAX_OUTPUT_BYTES = 256 << 20, REPLAY_CHUNK_BYTES = 65536 };
/* Endless short records would fill a login node's memory long before those limits. */
enum { MAX_KEPT_BYTES = 512 << 20, MAX_BAD_RECORDS = 1000000 };

struct fetch {
	const struct remote *remote;
	const struct reader *reader;
	struct snapshot *settings;
	struct query query;
	size_t stage;
	struct command_spec command;
	struct buf pending; /* the start of a record that has not ended yet */
	struct json_stream json;
	size_t output_bytes, good_records, bad_records;
	off_t unparsed_at, unparsed_end; /* in the transcript; 0 unless parsing is deferred */
	struct child *child;
	struct transcript_writer writer;
	enum outcome outcome;
	struct error error;
};

static struct fetch *fetch_new(const struct fetch_params *params, const char *token,
			       int64_t taken_ms)
{
	struct fetch *fetch = xcalloc(1, sizeof *fetch);
	struct query *query = &fetch->query;

	fetch->remote = params->remote;
	fetch->reader = params->reader;
	fetch->settings = snapshot_hold(params->settings);
	query->snapshot = snapshot_new();
	query->snapshot->taken_ms = taken_ms;
	query->user = params->user;
	query->settings = params->settings ? &params->settings->settings : NULL;
	query->profile = params->profile;
	query->place = params->place;
	query->span = params->span;
	query->token = arena_strdup(&query->scratch, token);
	query->state = arena_alloc(&query->scratch, params->reader->state_size);
	fetch->writer = (struct transcript_writer){.fd = -1, .token = query->token};
	return fetch;
}

void fetch_free(struct fetch *fetch)
{
	if (fetch) {
		child_free(fetch->child);
		buf_fini(&fetch->pending);
		json_stream_fini(&fetch->json);
		arena_fini(&fetch->query.scratch);
		snapshot_free(fetch->query.snapshot);
		snapshot_free(fetch->settings);
		free(fetch);
	}
}

static bool is_blank(const char *text)
{
	return !text[strspn(text, " \t\r\n")];
}

static void take_record(struct fetch *fetch, char *text, size_t length)
{
	bool holds_nul = strlen(text) != length;

	if (!holds_nul && is_blank(text) && !fetch->command.keeps_blank_records) {
		return;
	}
	if (!holds_nul && fetch->reader->stages[fetch->stage].record(&fetch->query, text)) {
		fetch->good_records++;
	} else {
		fetch->bad_records++;
	}
}

static void split_json(struct fetch *fetch, const char *bytes, size_t length)
{
	const char *end = bytes + length;

	while (json_stream_next(&fetch->json, &bytes, end, &fetch->pending)) {
		take_record(fetch, fetch->pending.data, fetch->pending.length);
		buf_clear(&fetch->pending);
	}
}

static void split_text(struct fetch *fetch, const char *bytes, size_t length)
{
	struct buf *pending = &fetch->pending;
	const char *terminator = text_or(fetch->command.terminator, "\n");
	size_t mark = strlen(terminator), start = 0;
	size_t searched = pending->length > mark ? pending->length - mark : 0;

	buf_append(pending, bytes, length);
	for (char *end; (end = text_find_mark(pending->data + searched, pending->length - searched,
					      terminator));) {
		*end = '\0';
		take_record(fetch, pending->data + start, (size_t)(end - pending->data) - start);
		start = searched = (size_t)(end - pending->data) + mark;
	}
	buf_splice(pending, 0, start, "");
}

/* False once it is too much. */
static bool parse(struct fetch *fetch, const char *bytes, size_t length)
{
	if (fetch->command.json_list) {
		split_json(fetch, bytes, length);
	} else {
		split_text(fetch, bytes, length);
	}
	fetch->output_bytes += length;
	return fetch->pending.length + fetch->json.envelope.length <= MAX_RECORD_BYTES &&
	       fetch->output_bytes <= MAX_OUTPUT_BYTES && fetch->bad_records <= MAX_BAD_RECORDS &&
	       arena_size(&fetch->query.snapshot->arena) + arena_size(&fetch->query.scratch) <=
		       MAX_KEPT_BYTES;
}

static bool parse_deferred(struct fetch *fetch)
{
	static char bytes[REPLAY_CHUNK_BYTES];
	off_t at = fetch->unparsed_at, end = fetch->unparsed_end;

	fetch->unparsed_at = fetch->unparsed_end = 0;
	for (ssize_t got; at < end; at += got) {
		got = pread(fetch->writer.fd, bytes, (size_t)min64(end - at, sizeof bytes), at);
		if (got <= 0 || !parse(fetch, bytes, (size_t)got)) {
			return false;
		}
	}
	return true;
}

static bool take_output(void *context, const char *bytes, size_t length)
{
	struct fetch *fetch = context;

	transcript_add_output(&fetch->writer, bytes, length);
	if (fetch->unparsed_end && fetch->unparsed_end < MAX_OUTPUT_BYTES &&
	    !fetch->writer.failure) {
		fetch->unparsed_end += (off_t)length;
		return true;
	}
	return parse_deferred(fetch) && parse(fetch, bytes, length);
}

/* False when no stage is left to run. */
static bool plan_stage(struct fetch *fetch)
{
	for (; fetch->outcome <= OUTCOME_PARTIAL && fetch->stage < fetch->reader->stage_count;
	     fetch->stage++, fetch->query.repeats = 0) {
		fetch->command = (struct command_spec){0};
		if (fetch->reader->stages[fetch->stage].plan(&fetch->query, &fetch->command)) {
			buf_clear(&fetch->pending);
			json_stream_fini(&fetch->json);
			fetch->json.list = fetch->command.json_list;
			fetch->output_bytes = fetch->good_records = fetch->bad_records = 0;
			/* The parsers expect the C locale. */
			words_add(&fetch->command.set_variables, &fetch->query.scratch, "LC_ALL=C");
			return true;
		}
	}
	return false;
}

/* In a transcript, the repeats of "sacct" are "sacct-2" and so on. */
static const char *step_name(struct fetch *fetch)
{
	const char *name = fetch->reader->stages[fetch->stage].name;

	return fetch->query.repeats ? arena_printf(&fetch->query.scratch, "%s-%zu", name,
						   fetch->query.repeats + 1)
				    : name;
}

static void finish_stage(struct fetch *fetch, struct command_end end)
{
	struct snapshot *snapshot = fetch->query.snapshot;

	if (fetch->command.keeps_last_record && fetch->pending.length) {
		take_record(fetch, fetch->pending.data, fetch->pending.length);
		buf_clear(&fetch->pending);
	}
	end.program = fetch->command.argv.items[0];
	end.good_records = fetch->good_records;
	end.bad_records = fetch->bad_records;
	end.has_list = fetch->json.found_list;
	end.envelope = buf_text(&fetch->json.envelope);
	end.cut_short = fetch->json.depth > 0 || !is_blank(buf_text(&fetch->pending)) ||
			strlen(buf_text(&fetch->pending)) != fetch->pending.length;
	snapshot->bad_records += fetch->bad_records;

	enum outcome outcome =
		fetch->reader->stages[fetch->stage].finish(&fetch->query, &end, &fetch->error);

	fetch->stage += !fetch->query.repeats_stage;
	fetch->query.repeats = fetch->query.repeats_stage ? fetch->query.repeats + 1 : 0;
	fetch->query.repeats_stage = false;
	if (outcome == OUTCOME_PARTIAL) {
		snapshot->caveat = arena_strdup(&snapshot->arena, fetch->error.text);
	}
	if (outcome > fetch->outcome) {
		fetch->outcome = outcome;
	}
}

static struct fetch_result take_result(struct fetch *fetch)
{
	return (struct fetch_result){
		.outcome = fetch->outcome,
		.snapshot = fetch->outcome <= OUTCOME_PARTIAL ? snapshot_hold(fetch->query.snapshot)
							      : NULL,
		.error = fetch->error,
		.transcript_failure = fetch->writer.failure,
	};
}

static void start_stage(struct fetch *fetch)
{
	if (plan_stage(fetch)) {
		transcript_begin_stage(&fetch->writer, step_name(fetch), fetch->command.argv);
		fetch->child =
			remote_start(fetch->remote, &fetch->command, NULL, take_output, fetch);
	}
}

struct fetch *fetch_start(const struct fetch_params *params, int transcript_fd)
{
	static const char letters[] = "abcdefghijklmnopqrstuvwxyz234567";
	char token[TOKEN_LENGTH + 1] = "";
	uint64_t bits = clock_random();

	for (size_t i = 0; i < TOKEN_LENGTH; i++, bits >>= 5) {
		token[i] = letters[bits & 31];
	}
	struct fetch *fetch = fetch_new(params, token, clock_wall_ms());

	fetch->writer.fd = transcript_fd;
	transcript_begin(&fetch->writer, fetch->query.snapshot->taken_ms);
	fetch->query.prior = params->prior;
	start_stage(fetch);
	fetch->query.prior = (struct prior_facts){0};
	return fetch;
}

void fetch_defer_parsing(struct fetch *fetch)
{
	fetch->unparsed_at = fetch->unparsed_end = max64(lseek(fetch->writer.fd, 0, SEEK_CUR), 0);
}

bool fetch_is_about_to_parse(const struct fetch *fetch)
{
	return fetch->unparsed_end > fetch->unparsed_at && fetch->child->ended &&
	       fetch->child->end.how == ENDED_EXITED && fetch->child->end.status == 0;
}

bool fetch_advance(struct fetch *fetch, struct fetch_result *result)
{
	while (fetch->child && fetch->child->ended) {
		if (!parse_deferred(fetch)) {
			fetch->child->end.how = ENDED_FLOODED;
		}
		transcript_end_stage(&fetch->writer, &fetch->child->end);
		finish_stage(fetch, fetch->child->end);
		child_free(fetch->child);
		fetch->child = NULL;
		start_stage(fetch);
	}
	if (!fetch->child) {
		*result = take_result(fetch);
	}
	return !fetch->child;
}

struct fetch_result fetch_replay(const struct fetch_params *params,
				 const struct transcript *transcript)
{
	struct fetch *fetch = fetch_new(params, transcript->token, transcript->taken_ms);

	fetch->query.has_local_times = transcript->has_local_times;
	while (plan_stage(fetch)) {
		struct transcript_stage recorded =
			transcript_find(transcript, step_name(fetch), &fetch->query.scratch);

		for (size_t at = 0; at < recorded.output_length; at += REPLAY_CHUNK_BYTES) {
			size_t left = recorded.output_length - at;

			transcript_release(transcript, recorded.output + at);
			if (!parse(fetch, recorded.output + at,
				   left < REPLAY_CHUNK_BYTES ? left : REPLAY_CHUNK_BYTES)) {
				recorded.end.how = ENDED_FLOODED;
				break;
			}
		}
		finish_stage(fetch, recorded.end);
	}
	struct fetch_result result = take_result(fetch);

	fetch_free(fetch);
	return result;
}
