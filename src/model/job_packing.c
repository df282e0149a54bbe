#include "model/job_packing.h"

#include "base/map.h"

#include <string.h>

/* A text is one of these, or else FIRST_REPEAT plus its place among those already written. */
enum { NO_TEXT, NEW_TEXT, FIRST_REPEAT };

static uint64_t mix(uint64_t hash, uint64_t value)
{
	return (hash ^ value) * UINT64_C(0x100000001b3);
}

static uint64_t checksum(const char *bytes, size_t length)
{
	uint64_t hash = length;

	for (size_t i = 0; i < length; i++) {
		hash = mix(hash, (unsigned char)bytes[i]);
	}
	return hash;
}

uint64_t job_packing_layout(void)
{
	uint64_t hash = mix(map_hash(BERTH_VERSION), JOB_STATE_COUNT);

	for (size_t i = 0; i < job_member_count; i++) {
		hash = mix(mix(hash, job_members[i].offset), job_members[i].type);
	}
	return hash;
}

struct packer {
	struct buf *out;
	struct arena scratch;
	struct map texts; /* to each one's code */
};

/* Seven bits to a byte, so a small number takes one. */
static void put_number(struct buf *out, uint64_t number)
{
	for (; number > 0x7f; number >>= 7) {
		buf_add_char(out, (char)(number | 0x80));
	}
	buf_add_char(out, (char)number);
}

/* The rotation makes UNKNOWN small too. */
static void put_amount(struct buf *out, int64_t amount)
{
	put_number(out, (uint64_t)amount << 1 | (uint64_t)amount >> 63);
}

static void put_text(struct packer *packer, const char *text)
{
	uint64_t *code =
		text ? map_find_or_add(&packer->texts, &packer->scratch, text, sizeof *code) : NULL;

	if (!code || *code) {
		put_number(packer->out, code ? *code : NO_TEXT);
		return;
	}
	*code = FIRST_REPEAT + packer->texts.count - 1;
	put_number(packer->out, NEW_TEXT);
	buf_append(packer->out, text, strlen(text) + 1);
}

static void put_member(struct packer *packer, enum member_type type, const void *value)
{
	if (type == MEMBER_TEXT) {
		put_text(packer, *(const char *const *)value);
	} else if (type == MEMBER_AMOUNT) {
		put_amount(packer->out, *(const int64_t *)value);
	} else if (type == MEMBER_LIMIT) {
		put_number(packer->out, ((const struct limit *)value)->kind);
		put_amount(packer->out, ((const struct limit *)value)->value);
	} else {
		put_number(packer->out,
			   type == MEMBER_FLAG ? *(const bool *)value : *(const unsigned *)value);
	}
}

void job_packing_write(const struct job_list *jobs, struct buf *out)
{
	struct packer packer = {.out = out};

	put_number(out, jobs->count);
	put_number(out, jobs->hides_others);
	for (size_t i = 0; i < jobs->count; i++) {
		for (size_t j = 0; j < job_member_count; j++) {
			put_member(&packer, job_members[j].type,
				   job_member_of(jobs->items[i], &job_members[j]));
		}
	}
	uint64_t sum = checksum(out->data, out->length);

	buf_append(out, (const char *)&sum, sizeof sum);
	arena_fini(&packer.scratch);
}

struct unpacker {
	const char *at, *end;
	bool failed;
	struct arena *arena, scratch;
	struct words texts;
};

static uint64_t take_number(struct unpacker *from)
{
	uint64_t number = 0;

	for (int shift = 0; shift < 64 && from->at < from->end; shift += 7) {
		unsigned char byte = (unsigned char)*from->at++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80) {
			return number;
		}
	}
	from->failed = true;
	return 0;
}

static int64_t take_amount(struct unpacker *from)
{
	uint64_t number = take_number(from);

	return (int64_t)(number >> 1 | number << 63);
}

static const char *take_text(struct unpacker *from)
{
	uint64_t code = take_number(from);
	const char *end =
		code == NEW_TEXT ? memchr(from->at, '\0', (size_t)(from->end - from->at)) : NULL;

	if (end) {
		words_add(&from->texts, &from->scratch, arena_strdup(from->arena, from->at));
		from->at = end + 1;
		return from->texts.items[from->texts.count - 1];
	}
	if (code >= FIRST_REPEAT && code - FIRST_REPEAT < from->texts.count) {
		return from->texts.items[code - FIRST_REPEAT];
	}
	from->failed = from->failed || code != NO_TEXT;
	return NULL;
}

static void take_member(struct unpacker *from, enum member_type type, void *value)
{
	if (type == MEMBER_TEXT) {
		*(const char **)value = take_text(from);
	} else if (type == MEMBER_AMOUNT) {
		*(int64_t *)value = take_amount(from);
	} else if (type == MEMBER_LIMIT) {
		((struct limit *)value)->kind = (enum limit_kind)take_number(from);
		((struct limit *)value)->value = take_amount(from);
	} else if (type == MEMBER_FLAG) {
		*(bool *)value = take_number(from);
	} else {
		*(unsigned *)value = (unsigned)take_number(from);
	}
}

bool job_packing_read(const char *bytes, size_t length, struct job_list *jobs, struct arena *arena)
{
	uint64_t sum;

	if (length < sizeof sum) {
		return false;
	}
	length -= sizeof sum;
	memcpy(&sum, bytes + length, sizeof sum);
	struct unpacker from = {.at = bytes, .end = bytes + length, .arena = arena};
	uint64_t count = take_number(&from);

	if (sum != checksum(bytes, length) || count > length / job_member_count) {
		return false;
	}
	struct job *items = arena_alloc(arena, count * sizeof *items);
	struct job_detail *details = arena_alloc(arena, count * sizeof *details);

	*jobs = (struct job_list){.items = arena_alloc(arena, count * sizeof(struct job *)),
				  .count = count,
				  .hides_others = take_number(&from)};
	for (size_t i = 0; i < count && !from.failed; i++) {
		jobs->items[i] = &items[i];
		items[i].detail = &details[i];
		for (size_t j = 0; j < job_member_count; j++) {
			char *owner =
				job_members[j].in_detail ? (char *)&details[i] : (char *)&items[i];

			take_member(&from, job_members[j].type, owner + job_members[j].offset);
		}
	}
	arena_fini(&from.scratch);
	return !from.failed;
}
