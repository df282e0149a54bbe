#include "ui/view/load_grid.h"

#include "base/text.h"

#include <string.h>

/* What a cell takes beside a node's name, gaps included. */
enum { MARK_WIDTH = 4, GAUGE_WIDTH = 10, LOAD_WIDTH = GAUGE_WIDTH + 4 };

struct grid {
	struct rect cells, labels;
	int cell_width, name_width, columns;
	size_t nodes_per_cell;
};

struct mark {
	const char *text;
	enum tone tone;
};

static struct mark load_mark(double load)
{
	static const enum tone tones[] = {TONE_GOOD, TONE_GOOD, TONE_ACCENT, TONE_ACCENT,
					  TONE_WARNING};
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
	struct mark mark = load_mark(load / (double)working);

	if (closed) {
		mark.tone = node_tone(closed->state);
	}
	return mark;
}

static int longest_name(const struct node_group *group)
{
	int longest = 0;

	for (size_t i = 0; i < group->count; i++) {
		longest = max_int(longest, (int)strlen(text_or(group->nodes[i]->name, "")));
	}
	return longest;
}

static int gauge_columns(const struct node_group *group, int width)
{
	return max_int(1, width / (longest_name(group) + LOAD_WIDTH));
}

int load_grid_height(const struct node_group *group, int width)
{
	int columns = gauge_columns(group, width - 4);

	return ((int)group->count + columns - 1) / columns + 2;
}

static void draw_gauges(const struct node_group *group, struct rect rect)
{
	int columns = gauge_columns(group, rect.w), name_width = longest_name(group);

	for (int i = 0; i < (int)group->count; i++) {
		const struct node *node = group->nodes[i];
		struct pen pen = pen_at(rect, i / columns);
		enum tone tone = cell_mark(&node, 1).tone;

		pen.x += i % columns * (rect.w / columns);
		pen_field(&pen, TONE_MUTED, text_or(node->name, ""), name_width + 1, false);
		if (node_takes_jobs(node) && node_load(node) >= 0) {
			pen_gauge(&pen, tone, node_load(node), GAUGE_WIDTH);
		} else {
			pen_put(&pen, tone, node_state_name(node->state));
		}
	}
}

/* The widest that fits: named marks, spaced ones, packed ones, or several nodes to a mark. */
static struct grid lay_out(const struct node_group *group, struct rect rect)
{
	struct grid grid = {.name_width = longest_name(group)};
	const int widths[] = {grid.name_width + MARK_WIDTH, 2, 1};
	size_t cells = 1;

	for (size_t i = 0; i < COUNT_OF(widths) && (i == 0 || group->count > cells); i++) {
		grid.cells = rect;
		/* Where cells are too small for names, each row has that of its first node. */
		grid.labels =
			take_left(&grid.cells, i ? min_int(grid.name_width + 1, rect.w / 5) : 0);
		grid.cell_width = widths[i];
		grid.columns = max_int(1, grid.cells.w / widths[i]);
		cells = (size_t)grid.columns * (size_t)max_int(1, rect.h);
	}
	grid.nodes_per_cell = 1 + (group->count - 1) / (cells ? cells : 1);
	return grid;
}

static void draw_marks(const struct grid *grid, const struct node_group *group)
{
	for (size_t first = 0; first < group->count; first += grid->nodes_per_cell) {
		int cell = (int)(first / grid->nodes_per_cell);
		const char *name = text_or(group->nodes[first]->name, "");
		struct mark mark = cell_mark(group->nodes + first,
					     min_size(group->count - first, grid->nodes_per_cell));
		struct pen pen = pen_at(grid->cells, cell / grid->columns);

		if (cell % grid->columns == 0) {
			struct pen label = pen_at(grid->labels, cell / grid->columns);

			pen_field(&label, TONE_MUTED, name, grid->labels.w - 1, false);
		}
		pen.x += cell % grid->columns * grid->cell_width;
		pen_put(&pen, mark.tone, mark.text);
		if (grid->cell_width > 2) {
			pen_printf(&pen, TONE_MUTED, " %s", name);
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

void load_grid_draw(const struct node_group *group, struct rect panel)
{
	struct rect rect = draw_panel(panel, TONE_STRONG, "Load");
	struct label note = format_counted((int64_t)group->count, "node");

	if (load_grid_height(group, panel.w) <= panel.h) {
		draw_gauges(group, rect);
	} else {
		draw_legend(pen_at(take_bottom(&rect, 1), 0));

		struct grid grid = lay_out(group, rect);

		draw_marks(&grid, group);
		if (grid.nodes_per_cell > 1) {
			note = label_printf("%s, %zu per cell", note.text, grid.nodes_per_cell);
		}
	}
	draw_top_note(panel, "Load", "%s", note.text);
}
