#include "ui/view/node_map.h"

#include "base/text.h"

#include <string.h>

/* What a cell takes beside a node's name: its mark and gaps; and a gauge with its figure. */
enum {
	MARK_WIDTH = 4,
	GAUGE_WIDTH = 8,
	FIGURE_WIDTH = 5,
	LOAD_WIDTH = GAUGE_WIDTH + FIGURE_WIDTH + 2
};

struct mark {
	const char *text;
	enum tone tone;
};

static struct mark load_mark(double load)
{
	static const enum tone tones[] = {TONE_GOOD, TONE_GOOD, TONE_ACCENT, TONE_ACCENT,
					  TONE_WARNING};
	if (load < 0) {
		return (struct mark){"?", TONE_MUTED};
	}
	int step = load > 0 ? min_int(1 + (int)(load * 3), 4) : 0;

	return (struct mark){glyph(GLYPH_LOAD_0 + (unsigned)step), tones[step]};
}

static struct mark closed_mark(enum node_state state)
{
	static const char *const marks[NODE_STATE_COUNT] = {
		[NODE_DOWN] = "x", [NODE_DRAINING] = "d", [NODE_RESERVED] = "r"};

	return (struct mark){text_or(marks[state], "?"), node_tone(state)};
}

/* The mean load of those that take jobs, unless most do not. */
static struct mark cell_mark(const struct node *const *nodes, size_t count)
{
	const struct node *closed = NULL;
	size_t working = 0;
	double load = 0;

	for (size_t i = 0; i < count; i++) {
		if (node_takes_jobs(nodes[i]) && node_load(nodes[i]) >= 0) {
			load += node_load(nodes[i]);
			working++;
		} else {
			closed = nodes[i];
		}
	}
	if (closed && working * 2 <= count) {
		return closed_mark(closed->state);
	}
	struct mark mark = load_mark(working ? load / (double)working : -1);

	if (closed) {
		mark.tone = node_tone(closed->state);
	}
	return mark;
}

static int longest_name(const struct pool *group)
{
	int longest = 0;

	for (size_t i = 0; i < group->count; i++) {
		longest = max_int(longest, (int)strlen(text_or(group->nodes[i]->name, "")));
	}
	return longest;
}

int node_map_height(const struct pool *group, int width)
{
	int columns = max_int(1, (width - 4) / (longest_name(group) + MARK_WIDTH + LOAD_WIDTH));

	return ((int)group->count + columns - 1) / columns + 3;
}

/* The widest layout that fits: gauges, names, spaced marks, packed ones, or several nodes to a
 * mark. */
static void lay_out(struct node_map *map, const struct pool *group, struct rect rect)
{
	int longest = map->name_width = longest_name(group);
	const int widths[] = {longest + MARK_WIDTH + LOAD_WIDTH, longest + MARK_WIDTH, 2, 1};
	size_t cells = 1;

	for (size_t i = 0; i < COUNT_OF(widths) && (i == 0 || group->count > cells); i++) {
		map->grid = rect;
		/* Cells too small for names get the name of each row's first. */
		map->labels = take_left(&map->grid,
					widths[i] <= 2 ? min_int(longest + 1, rect.w / 5) : 0);
		map->cell_width = widths[i];
		map->columns = max_int(1, map->grid.w / widths[i]);
		cells = (size_t)map->columns * (size_t)max_int(1, rect.h);
	}
	if (map->cell_width == widths[0]) {
		map->cell_width = max_int(widths[0], rect.w / map->columns);
	}
	map->nodes_per_cell = 1 + (group->count - 1) / (cells ? cells : 1);
}

static size_t cell_size(const struct node_map *map, const struct pool *group, size_t first)
{
	return group->count - first < map->nodes_per_cell ? group->count - first
							  : map->nodes_per_cell;
}

static void draw_load(struct pen *pen, const struct node *node, enum tone tone)
{
	if (node_takes_jobs(node)) {
		pen_gauge(pen, tone, node_load(node), GAUGE_WIDTH);
		pen_field(pen, TONE_MUTED, format_percent(node_load(node)).text, FIGURE_WIDTH,
			  true);
	} else {
		pen_put(pen, tone, node_state_name(node->state));
	}
}

static void draw_cells(const struct node_map *map, const struct pool *group)
{
	for (size_t first = 0, cell = 0; first < group->count;
	     first += map->nodes_per_cell, cell++) {
		struct mark mark = cell_mark(group->nodes + first, cell_size(map, group, first));
		struct pen pen = pen_at(map->grid, (int)cell / map->columns);
		bool chosen = map->focused && map->cursor / map->nodes_per_cell == cell;

		if ((int)cell % map->columns == 0) {
			struct pen label = pen_at(map->labels, (int)cell / map->columns);

			pen_field(&label, TONE_MUTED, text_or(group->nodes[first]->name, ""),
				  map->labels.w - 1, false);
		}
		pen.x += (int)cell % map->columns * map->cell_width;
		if (chosen && map->cell_width <= 2) { /* a reversed block looks like another load */
			mark = (struct mark){"@", TONE_BADGE};
		}
		pen_put(&pen, mark.tone, mark.text);
		if (map->cell_width > 2) {
			pen.x++;
			pen_field(&pen, chosen ? TONE_BADGE : TONE_MUTED,
				  text_or(group->nodes[first]->name, ""), map->name_width + 1,
				  false);
		}
		if (map->cell_width > map->name_width + MARK_WIDTH) {
			draw_load(&pen, group->nodes[first], mark.tone);
		}
	}
}

static void draw_legend(struct pen pen)
{
	const struct {
		struct mark mark;
		const char *meaning;
	} keys[] = {
		{load_mark(0), " idle  "},
		{load_mark(0.2), ""},
		{load_mark(0.5), ""},
		{load_mark(0.8), " in use  "},
		{load_mark(1), " full  "},
		{closed_mark(NODE_DRAINING), " draining  "},
		{closed_mark(NODE_RESERVED), " reserved  "},
		{closed_mark(NODE_DOWN), " down"},
	};

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		pen_put(&pen, keys[i].mark.tone, keys[i].mark.text);
		pen_put(&pen, TONE_MUTED, keys[i].meaning);
	}
}

static void draw_chosen(const struct node_map *map, const struct pool *group, struct pen pen,
			struct arena *arena)
{
	size_t first = map->cursor - map->cursor % map->nodes_per_cell;
	struct pool cell = {0};
	struct buf gpus = {0};

	for (size_t i = 0; i < cell_size(map, group, first); i++) {
		node_group_add(&cell, group->nodes[first + i], arena);
	}
	pen_put(&pen, TONE_STRONG, node_group_hosts(&cell, arena));
	for (enum node_state state = 0; state < NODE_STATE_COUNT; state++) {
		if (cell.states[state] && cell.count == 1) {
			pen_printf(&pen, node_tone(state), "  %s", node_state_name(state));
		} else if (cell.states[state] && state >= NODE_RESERVED) {
			pen_printf(&pen, node_tone(state), "  %s %s",
				   format_count(cell.states[state]).text, node_state_name(state));
		}
	}
	node_group_describe_gpus(&cell, &gpus);
	pen_put(&pen, TONE_MUTED, "  free: ");
	pen_printf(&pen, TONE_PLAIN, "%s %s, %s%s%s",
		   availability_format(cell.cpus, format_count).text, node_group_cpu_word(&cell),
		   availability_format(cell.mem_bytes, format_bytes).text, gpus.length ? ", " : "",
		   buf_text(&gpus));
	buf_fini(&gpus);
}

void node_map_draw(struct node_map *map, const struct pool *group, struct rect panel,
		   const char *title, struct arena *arena)
{
	struct rect rect = draw_panel(panel, TONE_STRONG, title);

	if (!group->count) {
		draw_empty(rect, TONE_PLAIN, "No nodes here.", NULL);
		return;
	}
	if (!node_group_load_is_known(group)) {
		draw_empty(rect, TONE_MUTED, "The load of these nodes is unknown.", NULL);
		return;
	}
	draw_legend(pen_at(take_bottom(&rect, 1), 0));

	struct pen chosen = pen_at(take_bottom(&rect, map->focused), 0);

	map->cursor = map->cursor < group->count ? map->cursor : group->count - 1;
	lay_out(map, group, rect);
	draw_cells(map, group);
	draw_chosen(map, group, chosen, arena);
	draw_panel_note(panel, false, title,
			map->nodes_per_cell > 1
				? label_printf("%s, %zu to a cell",
					       format_counted((int64_t)group->count, "node").text,
					       map->nodes_per_cell)
					  .text
				: format_counted((int64_t)group->count, "node").text);
}

bool node_map_handle(struct node_map *map, const struct pool *group, const struct event *event,
		     bool *opened)
{
	int64_t step = max64(1, (int64_t)map->nodes_per_cell),
		last = ((int64_t)group->count - 1) / step;
	int64_t from = (int64_t)map->cursor / step, to = from;

	if (event->kind == EVENT_CLICK && rect_holds(map->grid, event->x, event->y)) {
		to = (event->y - map->grid.y) * map->columns +
		     min_int((event->x - map->grid.x) / map->cell_width, map->columns - 1);
	} else if (event->action == DO_LEFT || event->action == DO_RIGHT) {
		to += event->action == DO_LEFT ? -1 : 1;
	} else if (event->action == DO_UP || event->action == DO_DOWN) {
		to += event->action == DO_UP ? -map->columns : map->columns;
	} else if (event->action == DO_FIRST || event->action == DO_LAST) {
		to = event->action == DO_FIRST ? 0 : last;
	} else if (event->action != DO_OPEN) {
		return false;
	}
	*opened = group->count && to == from &&
		  (event->action == DO_OPEN || event->kind == EVENT_CLICK);
	map->cursor = (size_t)((to >= 0 && to <= last ? to : from) * step);
	return true;
}
