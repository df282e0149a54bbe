#include "inventory/sites/sites.h"

#include "base/text.h"
#include "session/transport.h"
#include "site/catalog.h"

static void add_up_nodes(struct site_row *row, struct arena *arena)
{
	const struct published *published = &row->profile.published;
	const struct inventory *inventory = &published->inventory;

	row->nodes = (int64_t)inventory->node_count;
	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		int64_t count = (int64_t)kind->node_count;

		row->cores = amount_add(row->cores, amount_multiply(kind->cores, count));
		row->gpus = amount_add(row->gpus, amount_multiply(kind_gpus(kind, NULL), count));
		for (size_t j = 0; j < kind->gpu_count; j++) {
			if (kind->gpus[j].type) {
				words_add_unique(&row->gpu_types, arena, kind->gpus[j].type);
			}
		}
	}
	if (!published_is_whole(published)) {
		row->nodes = published->total_nodes ? published->total_nodes : UNKNOWN;
		row->gpus = published->total_gpus ? published->total_gpus : UNKNOWN;
		row->cores = UNKNOWN;
	}
}

struct site_row site_row_of(const struct profile *profile, struct arena *arena)
{
	struct error ignored; /* reported when the profile is loaded */
	struct site_row row = {.name = profile->name,
			       .profile = *profile,
			       .adapter = adapter_of_profile(profile, &ignored)};
	const struct queue_list *queues = &profile->published.queues;

	add_up_nodes(&row, arena);
	for (size_t i = 0; i < queues->count && row.longest_s.kind != LIMIT_NONE; i++) {
		struct limit own = queues->items[i].max_wall_s;

		if (own.kind == LIMIT_NONE || own.value > row.longest_s.value) {
			row.longest_s = own;
		}
	}
	return row;
}

struct site_rows sites_read(const char *user, struct arena *arena)
{
	struct catalog catalog = catalog_open(arena, false);
	struct words names = catalog_names(&catalog);
	struct site_rows rows = {0};

	for (size_t i = 0; i < names.count; i++) {
		struct profile profile;
		struct error err;
		bool ok = catalog_load(&catalog,
				       (struct site_choice){.name = names.items[i], .user = user},
				       &profile, &err) &&
			  adapter_of_profile(&profile, &err);
		struct site_row *row = ARENA_PUSH(arena, rows.items, rows.count);

		if (!ok) {
			profile = profile_empty();
		}
		*row = site_row_of(&profile, arena);
		row->name = names.items[i];
		row->options = (struct cluster_options){.site = row->name, .offline = true};
		row->error_text = ok ? NULL : arena_strdup(arena, err.text);
	}
	return rows;
}

static void add_transport(struct site_rows *rows, const char *name, const char *transport,
			  struct cluster_options options, struct arena *arena)
{
	*ARENA_PUSH(arena, rows->items, rows->count) =
		(struct site_row){.name = name,
				  .transport = transport,
				  .options = options,
				  .profile = profile_empty()};
}

void sites_add_transports(struct site_rows *rows, const struct cluster *cluster,
			  const struct cluster_options *origin, struct arena *arena)
{
	const char *remote = address_describe(&origin->address, arena);
	struct transports transports = cluster_transports(cluster, arena);
	struct site_rows all = {0};
	bool listed = false;

	if (origin->demo || origin->replay) {
		add_transport(&all, origin->demo ? "demo" : "replay", "a recording", *origin,
			      arena);
	} else {
		add_transport(&all, "here", "this machine",
			      origin->offline || remote ? (struct cluster_options){0} : *origin,
			      arena);
	}
	for (size_t i = 0; i < transports.count; i++) {
		add_transport(&all, transports.items[i].name, transports.items[i].how,
			      transports.items[i].options, arena);
		listed = listed || text_equal(transports.items[i].how, remote);
	}
	if (remote && !listed) {
		add_transport(&all,
			      text_or(origin->address.other_cluster,
				      text_or(origin->address.ssh, "rest")),
			      remote, *origin, arena);
	}
	all.items[0].error_text = transports.error_text;
	ARENA_APPEND(arena, all.items, all.count, rows->items, rows->count);
	*rows = all;
}

enum tone fit_tone(enum site_fit fit)
{
	static const enum tone tones[] = {TONE_PLAIN, TONE_GOOD, TONE_WARNING, TONE_BAD};

	return tones[fit];
}

const char *fit_name(enum site_fit fit)
{
	static const char *const names[] = {NULL, "yes", "maybe", "no"};

	return names[fit];
}

enum { NAME, FIT, COST, SCHEDULER, NODES, CORES, GPUS, LONGEST, TYPES, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
	{"SITE", .min_width = 12},
	{"FITS", .optional = true},
	{"COST", .right = true, .optional = true},
	{"SCHEDULER", .spare = 2},
	{"NODES", .right = true, .spare = 1},
	{"CORES", .right = true, .spare = 4},
	{"GPUS", .right = true, .spare = 1},
	{"LONGEST", .right = true, .spare = 3},
	{"GPU TYPES", .min_width = 18, .spare = 5, .optional = true},
};

static void fill(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct site_row *row = &((const struct site_rows *)context)->items[index];
	const int64_t figures[] = {row->nodes, row->cores, row->gpus};

	if (column == NAME) {
		buf_add(&cell->text, row->name);
		cell->tone = row->error_text ? TONE_BAD : TONE_STRONG;
	} else if (row->transport) {
		buf_add(&cell->text, column == SCHEDULER ? row->transport : "");
		cell->tone = TONE_ACCENT;
	} else if (column == FIT) {
		buf_add(&cell->text, text_or(fit_name(row->fit), ""));
		cell->tone = fit_tone(row->fit);
	} else if (column == COST) {
		buf_add(&cell->text, row->cost.known ? cost_format(row->cost).text : "");
	} else if (column == SCHEDULER) {
		buf_add(&cell->text, row->error_text ? "unreadable" : row->adapter->title);
	} else if (column == LONGEST) {
		buf_add(&cell->text, limit_format(row->longest_s, format_duration).text);
	} else if (column == TYPES) {
		for (size_t i = 0; i < row->gpu_types.count; i++) {
			buf_printf(&cell->text, "%s%s", i ? ", " : "", row->gpu_types.items[i]);
		}
		cell->tone = TONE_MUTED;
	} else {
		buf_add(&cell->text, format_count(figures[column - NODES]).text);
	}
}

struct table sites_table(const struct site_rows *rows)
{
	return (struct table){columns, COLUMN_COUNT, rows->count, fill, rows};
}

static void add_each(struct fact_list *facts, struct arena *arena, const char *label,
		     struct words texts)
{
	for (size_t i = 0; i < texts.count; i++) {
		fact_add(facts, arena, i ? "" : label, texts.items[i]);
	}
}

static const char *describe_size(const struct site_row *row, struct arena *arena)
{
	const struct published *published = &row->profile.published;
	struct buf out = {0};

	if (!known(row->nodes)) {
		return "not published";
	}
	buf_add(&out, format_counted(row->nodes, "node").text);
	if (known(row->cores)) {
		buf_printf(&out, ", %s", format_counted(row->cores, "core").text);
	}
	if (row->gpus > 0) {
		buf_printf(&out, ", %s", format_counted(row->gpus, "GPU").text);
	}
	if (!published_is_whole(published)) {
		buf_printf(&out, "; %zu nodes are described", published->inventory.node_count);
	}
	return buf_finish(&out, arena);
}

struct fact_list site_describe(const struct site_row *row, struct arena *arena)
{
	const struct profile *profile = &row->profile;
	struct fact_list facts = {0};

	if (row->error_text) {
		fact_add(&facts, arena, NULL, row->error_text);
		return facts;
	}
	if (row->transport) {
		fact_add(&facts, arena, NULL,
			 arena_printf(arena, "Jobs, nodes and budgets from %s.", row->transport));
		return facts;
	}
	fact_add(&facts, arena, NULL, profile->about);
	fact_add(&facts, arena, "Scheduler", row->adapter->title);
	fact_add(&facts, arena, "Size", describe_size(row, arena));
	fact_add(&facts, arena, "GPUs", words_join(arena, row->gpu_types, ", "));
	fact_add(&facts, arena, "Network", profile->network);
	add_each(&facts, arena, "Advice", profile->advice);
	add_each(&facts, arena, "In a job", profile->setup);
	fact_add(&facts, arena, "Web", profile->url);
	add_each(&facts, arena, "Sources", profile->sources);
	return facts;
}
