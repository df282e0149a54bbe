/* Decides which of the figures that were read hold for a write in the place. */
#include "base/text.h"
#include "quota/formats/formats.h"
#include "quota/state.h"
#include "run/paths.h"

#include <string.h>

/* XFS reserves room for a new file's indexes, and df over NFS counts in blocks of up to 1 MiB. */
#define TRIAL_ROOM_BYTES (2 * MIB)

/* The size of a filesystem that shares a pool changes from one call to the next. */
static const double distinctly_smaller = 0.99;

/* "SIZE USED AVAILABLE". */
static struct quota_usage read_df(const struct query *query, const char *key)
{
	const char *text = text_or(quota_fact(query, key), "");
	struct quota_usage usage = QUOTA_USAGE_UNKNOWN;

	usage.size = quota_scan_amount(&text, BINARY);
	usage.used = quota_scan_amount(&text, BINARY);
	usage.hard = limit_of(amount_add(usage.used, quota_scan_amount(&text, BINARY)),
			      "the filesystem");
	return usage;
}

/* People choose 80M, 250G or 1536G; what a filesystem has left after its own needs is never so. */
static bool is_round(int64_t size, int64_t step)
{
	while (size >= 10000 && size % step == 0) {
		size /= step;
	}
	return size > 0 && size < 10000 &&
	       (size < 100 || size % 10 == 0 || size % 128 == 0 || size % 25 == 0);
}

/* Where the mount is itself the directory with the quota, there is nothing to compare df with. */
static bool shows_quota(const struct query *query, struct quota_usage here,
			struct quota_usage whole)
{
	if (!known(here.size) || !known(whole.size)) {
		return false;
	}
	return (double)here.size < (double)whole.size * distinctly_smaller ||
	       (quota_fact(query, "private_mount") && here.size < LARGEST_DF_QUOTA_BYTES &&
		(is_round(here.size, 1024) || is_round(here.size, 1000)));
}

static struct quota_usage df_as_quota(struct quota_usage df)
{
	struct quota_usage usage = QUOTA_USAGE_UNKNOWN;

	usage.used = df.used;
	usage.accuracy = df.used >= df.size ? USE_AT_LEAST : USE_EXACT;
	usage.hard = limit_of(df.size, "the quota");
	return usage;
}

void binding_read_df(struct query *query)
{
	struct quota_state *state = query->state;
	struct quota_usage bytes = read_df(query, "bytes"), files = read_df(query, "files");
	struct quota_usage all_bytes = read_df(query, "whole_bytes"),
			   all_files = read_df(query, "whole_files");
	bool limits_bytes = shows_quota(query, bytes, all_bytes);
	/* XFS and ZFS work out how many files they could hold from their free space. */
	bool limits_files = shows_quota(query, files, all_files) &&
			    (is_round(files.size, 1000) || is_round(files.size, 1024) ||
			     quota_fact(query, "project"));
	const char *absent = quota_fact(query, "absent");

	state->filesystem = (struct quota){
		.basis = quota_fact(query, "path") ? QUOTA_FILESYSTEM : QUOTA_ABSENT,
		.note = text_equal(absent, "yes") ? NULL : absent,
		.path = quota_fact(query, "path"),
		.real_path = quota_fact(query, "real"),
		.mount = quota_fact(query, "mount"),
		.filesystem_type = quota_fact(query, "type"),
		.bytes = limits_bytes ? all_bytes : bytes,
		.files = limits_files ? all_files : files,
	};
	if (limits_bytes && all_bytes.size == bytes.size) { /* the real filesystem cannot be seen */
		state->filesystem.bytes = state->filesystem.files = QUOTA_USAGE_UNKNOWN;
	}
	if (limits_bytes || limits_files) {
		state->directory = (struct quota){
			.basis = QUOTA_DIRECTORY,
			.from_df = true,
			.bytes = limits_bytes ? df_as_quota(bytes) : QUOTA_USAGE_UNKNOWN,
			.files = limits_files ? df_as_quota(files) : QUOTA_USAGE_UNKNOWN,
		};
	}
}

/* "USED SOFT HARD GRACE_END". */
static struct quota_usage read_kernel_usage(struct arena *arena, const char *text, bool is_enforced)
{
	struct words words = words_split(arena, text, " ");

	if (words.count != 4) {
		return QUOTA_USAGE_UNKNOWN;
	}
	struct quota_usage usage =
		quota_parse_usage(words.items[0], is_enforced ? words.items[1] : "0",
				  is_enforced ? words.items[2] : "0", BINARY);
	int64_t grace_end_s = amount_parse(words.items[3]);

	usage.grace_end_s = is_enforced && grace_end_s > 0 ? grace_end_s : UNKNOWN;
	return usage;
}

void binding_read_kernel(struct query *query, const char *text)
{
	struct arena *arena = &query->snapshot->arena;
	struct words cells = quota_split_cells(arena, text, "|");

	if (cells.count == 5 && quota_basis_named(cells.items[0]) != QUOTA_ABSENT) {
		bool is_enforced = text_equal(cells.items[2], "yes");

		binding_add(query,
			    &(struct quota){
				    .basis = quota_basis_named(cells.items[0]),
				    .owner = cells.items[1],
				    .volume = quota_fact(query, "mount"),
				    .bytes = read_kernel_usage(arena, cells.items[3], is_enforced),
				    .files = read_kernel_usage(arena, cells.items[4], is_enforced),
			    });
	}
}

static void list_add(struct query *query, struct quota_list *list, const struct quota *quota)
{
	*ARENA_PUSH(&query->scratch, list->items, list->count) = *quota;
}

/* Where the site's tool gave only the space, the filesystem's tool may add the files. */
static bool complete_earlier(struct quota_list list, const struct quota *quota)
{
	for (size_t i = 0; i < list.count; i++) {
		struct quota *earlier = &list.items[i];

		if (!earlier->volume && quota->owner && earlier->basis == quota->basis &&
		    text_equal(earlier->owner, quota->owner) && !known(earlier->files.used)) {
			earlier->files = quota->files;
			earlier->note = quota->note;
			return true;
		}
	}
	return false;
}

/* quota(1) writes a group that has no name as "#123". */
static bool is_charged(const struct query *query, const struct quota *quota)
{
	const char *charged = quota_fact(query, "group");

	return !charged || !quota->owner ||
	       text_equal(quota->owner + (*quota->owner == '#'), charged);
}

static bool is_of_other_fileset(const struct query *query, const struct quota *quota)
{
	const struct quota_state *state = query->state;
	const char *fileset = strchr(text_or(quota->volume, ""), ':');

	return state->source == FROM_GPFS && fileset && quota_fact(query, "project") &&
	       quota->basis != QUOTA_PROJECT &&
	       !text_equal(fileset + 1, quota_fact(query, "project"));
}

void binding_add(struct query *query, const struct quota *quota)
{
	struct quota_state *state = query->state;
	bool tells_use = quota->basis == QUOTA_USER ||
			 (quota->basis == QUOTA_DIRECTORY && !state->quotas.count);

	if (complete_earlier(state->quotas, quota) || complete_earlier(state->others, quota) ||
	    is_of_other_fileset(query, quota)) {
		return;
	}
	if (quota->basis == QUOTA_GROUP &&
	    (!(state->asking_charged || is_charged(query, quota)) || !quota_has_limit(quota))) {
		list_add(query, &state->others, quota);
	} else if (quota_has_limit(quota) || tells_use) {
		list_add(query, &state->quotas, quota);
	}
}

/* As "zt-cs100" names /scratch/zt1/project/cs100/user/ann, or ~/scratch.cs100. */
static bool names_path(struct query *query, const struct quota *quota)
{
	const char *dash = strchr(text_or(quota->owner, ""), '-');
	const char *paths =
		arena_printf(&query->scratch, "%s/%s", text_or(quota_fact(query, "path"), ""),
			     text_or(quota_fact(query, "real"), ""));

	return dash && words_contain(words_split(&query->scratch, paths, "/."), dash + 1);
}

void binding_choose_group(struct query *query)
{
	struct quota_state *state = query->state;
	struct quota_list all = state->quotas;
	const char *chosen = NULL;

	for (size_t i = 0; i < all.count; i++) {
		const struct quota *quota = &all.items[i];

		if (quota->basis == QUOTA_GROUP && !quota->volume &&
		    (text_equal(quota->owner, quota_fact(query, "group")) ||
		     (!chosen && names_path(query, quota)))) {
			chosen = quota->owner;
		}
	}
	state->quotas = (struct quota_list){0};
	for (size_t i = 0; i < all.count; i++) {
		bool is_other = chosen && all.items[i].basis == QUOTA_GROUP &&
				!all.items[i].volume && !text_equal(all.items[i].owner, chosen);

		list_add(query, is_other ? &state->others : &state->quotas, &all.items[i]);
	}
}

/* A site's report may go on to other filesystems than the WHOLE one that was asked about. */
static bool is_elsewhere(const struct quota *quota, const struct quota *whole)
{
	const char *volume = quota->volume;

	return path_within(volume, "/") && !path_within(volume, "/dev") &&
	       !path_within(quota->path, volume) && !path_within(whole->real_path, volume);
}

/* Copies LIST into the snapshot, each with the place's paths and leading to the next. */
static struct quota *chain(struct query *query, struct quota_list list)
{
	const struct quota *whole = &((const struct quota_state *)query->state)->filesystem;
	const struct site_place *place = query->place;
	struct quota *first = NULL;

	for (size_t i = list.count; i-- > 0;) {
		struct quota *quota =
			arena_copy(&query->snapshot->arena, &list.items[i], sizeof *quota);

		quota->next = first;
		first = quota;
		if (quota->basis == QUOTA_ABSENT) {
			continue;
		}
		quota->path =
			text_or(whole->path, place->paths.count ? place->paths.items[0] : NULL);
		if (site_place_has_report(place) && is_elsewhere(quota, whole)) {
			quota->path = quota->volume;
		} else {
			quota->real_path = whole->real_path;
			quota->mount = whole->mount;
			quota->filesystem_type = whole->filesystem_type;
			quota->is_shared = quota_fact(query, "shared") != NULL;
		}
	}
	return first;
}

static bool limits_directory(struct quota_list list)
{
	for (size_t i = 0; i < list.count; i++) {
		const struct quota *quota = &list.items[i];

		if ((quota->basis == QUOTA_PROJECT || quota->basis == QUOTA_DIRECTORY) &&
		    quota_has_limit(quota)) {
			return true;
		}
	}
	return false;
}

static bool is_in_doubt(const struct quota *quota, const struct quota_usage *usage)
{
	int64_t margin = usage == &quota->bytes ? TRIAL_ROOM_BYTES : 0;

	if (quota->from_df) {
		return quota_usage_room(usage) <= margin;
	}
	return quota_usage_room(usage) <= margin &&
	       quota_usage_fraction(usage) >= FILESYSTEM_FULL && !quota_usage_exceeded(usage) &&
	       quota->basis != QUOTA_FILESYSTEM;
}

/* False if the trial says nothing of USAGE. */
static bool apply_trial(const struct quota *quota, struct quota_usage *usage,
			enum write_trial trial)
{
	if (!is_in_doubt(quota, usage)) {
		return false;
	}
	if (trial == TRIAL_WRITTEN &&
	    quota_usage_exceeded(usage)) { /* so df showed the soft limit */
		usage->soft = usage->hard;
		usage->hard = (struct limit){0};
	}
	usage->trial = trial;
	return true;
}

static void add_trial(struct query *query, struct quota_list *rows)
{
	enum write_trial trial = ((const struct quota_state *)query->state)->trial;
	bool explained = false;

	for (struct quota *quota = rows->items;
	     trial != TRIAL_NONE && quota < rows->items + rows->count; quota++) {
		bool by_files = apply_trial(quota, &quota->files, trial);

		/* With no file to be had, the trial did not get as far as space. */
		explained = (by_files && trial == TRIAL_REFUSED) ||
			    apply_trial(quota, &quota->bytes, trial) || explained ||
			    (quota->basis == QUOTA_FILESYSTEM && quota_exceeded(quota));
	}
	if (trial == TRIAL_REFUSED && !explained) {
		struct quota hidden = {.basis = QUOTA_UNREPORTED,
				       .bytes = QUOTA_USAGE_UNKNOWN,
				       .files = QUOTA_USAGE_UNKNOWN};

		hidden.bytes.trial = trial;
		list_add(query, rows, &hidden);
	}
}

void binding_publish(struct query *query)
{
	const struct quota_state *state = query->state;
	bool is_report = site_place_has_report(query->place) && state->quotas.count;
	bool by_tool = limits_directory(state->quotas);
	bool by_df = state->directory.basis != QUOTA_ABSENT && !by_tool && !is_report;
	struct quota_list rows = {0}, others = {0};

	if (by_df) {
		list_add(query, &rows, &state->directory);
	}
	for (size_t i = 0; i < state->quotas.count; i++) {
		const struct quota *quota = &state->quotas.items[i];
		/* The user's figure is of the whole filesystem, and would read "no limit" here. */
		bool misleads = (by_df || by_tool) && !is_report && !quota_has_limit(quota);

		list_add(query, misleads ? &others : &rows, quota);
	}
	ARENA_APPEND(&query->scratch, others.items, others.count, state->others.items,
		     state->others.count);
	if (!rows.count || (!is_report && quota_usage_fraction(quota_headline(
						  &state->filesystem)) >= FILESYSTEM_FULL)) {
		list_add(query, &rows, &state->filesystem);
	}
	add_trial(query, &rows);

	struct quota *out = &query->snapshot->quota;

	*out = *chain(query, rows);
	out->others = chain(query, others);
	out->more_paths = state->more_paths;
	out->within = quota_fact(query, "place");
	out->within_path = quota_fact(query, "within_path");
}

bool binding_needs_trial(const struct query *query)
{
	bool doubted = false;

	for (const struct quota *quota = &query->snapshot->quota; quota; quota = quota->next) {
		if (!quota->from_df && quota_exceeded(quota)) {
			return false; /* a refusal could be this one's */
		}
		doubted = doubted || is_in_doubt(quota, &quota->bytes) ||
			  is_in_doubt(quota, &quota->files);
	}
	return doubted;
}
