/* The detail panes of the Cluster view. */
#ifndef BERTH_UI_VIEW_NODE_DETAILS_H
#define BERTH_UI_VIEW_NODE_DETAILS_H

#include "inventory/capacity.h"
#include "ui/widget/sheet.h"

void details_add_queue(struct sheet *sheet, const struct queue_row *row,
		       const struct cluster *cluster);
/* Nodes of one kind, or a single node. */
void details_add_nodes(struct sheet *sheet, const struct node_group *group,
		       const struct cluster *cluster);

#endif
