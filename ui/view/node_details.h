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

/* queue_outlook.c */
void details_add_outlook(struct sheet *sheet, const struct queue_row *row,
			 const struct cluster *cluster);
/* Nothing where the site has no fair share. With LABELLED, it is an entry among others. */
void details_add_fair_share(struct sheet *sheet, const struct queue_row *row,
			    const struct cluster *cluster, bool labelled);
/* Whether the scheduler is asked for the past jobs that a chart needs. */
bool load_chart_is_possible(const struct cluster *cluster);
void load_chart_draw(const struct queue_row *row, const struct cluster *cluster, struct rect panel,
		     struct arena *arena);

#endif
