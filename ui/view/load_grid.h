/* The load of every node at a glance. Where they outnumber the cells, a cell stands for several. */
#ifndef BERTH_UI_VIEW_LOAD_GRID_H
#define BERTH_UI_VIEW_LOAD_GRID_H

#include "inventory/capacity.h"
#include "ui/draw.h"

/* The height of a panel of that WIDTH in which each node has a bar. */
int load_grid_height(const struct node_group *group, int width);
/* GROUP must have nodes, and their load must be known. */
void load_grid_draw(const struct node_group *group, struct rect panel);

#endif
