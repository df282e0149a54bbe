/* Every node at a glance, by load. Where they outnumber the cells, a cell stands for several. */
#ifndef BERTH_UI_VIEW_NODE_MAP_H
#define BERTH_UI_VIEW_NODE_MAP_H

#include "inventory/capacity.h"
#include "ui/draw.h"
#include "ui/input.h"

struct node_map {
	size_t cursor; /* a node, by its place in the pool */
	bool focused;

	/* As last drawn. */
	struct rect grid, labels;
	int cell_width, name_width, columns;
	size_t nodes_per_cell;
};

/* The height of a panel of that WIDTH in which each node has a gauge. */
int node_map_height(const struct pool *group, int width);
void node_map_draw(struct node_map *map, const struct pool *group, struct rect panel,
		   const char *title, struct arena *arena);
/* True if EVENT moved the cursor; *OPENED if it was Enter, or a click on the cursor. */
bool node_map_handle(struct node_map *map, const struct pool *group, const struct event *event,
		     bool *opened);

#endif
