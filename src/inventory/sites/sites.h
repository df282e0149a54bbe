/* The sites that berth has a profile of: what each is, and which could run a request. */
#ifndef BERTH_INVENTORY_SITES_SITES_H
#define BERTH_INVENTORY_SITES_SITES_H

#include "base/fact_list.h"
#include "base/table.h"
#include "model/request.h"
#include "session/cluster.h"

enum site_fit { FIT_UNASKED, FIT_YES, FIT_MAYBE, FIT_NO };

struct site_row {
	const char *name;
	const char *error_text; /* why its profile cannot be read, or NULL */
	struct profile profile;
	const struct adapter *adapter;	/* of its scheduler */
	struct cluster_options options; /* that open it */
	const char *transport;		/* as "ssh login1"; NULL for a profile alone */
	/* As published; UNKNOWN if any part of the sum is. */
	int64_t nodes, cores, gpus;
	struct limit longest_s;
	struct words gpu_types;
	/* Once it has been asked about a request. */
	enum site_fit fit;
	const char *why; /* where and at what price, or why not */
	struct cost cost;
};

struct site_rows {
	struct site_row *items;
	size_t count;
};

struct site_rows sites_read(const char *user, struct arena *arena);
/* Puts the clusters that can be asked at the head of ROWS, starting with the one of ORIGIN. */
void sites_add_transports(struct site_rows *rows, const struct cluster *cluster,
			  const struct cluster_options *origin, struct arena *arena);
struct site_row site_row_of(const struct profile *profile, struct arena *arena);
/* Checks REQUEST against each site's published figures and rules. */
void sites_check_request(struct site_rows *rows, const struct request *request,
			 struct arena *arena);
/* Takes a line such as "2 a100, 16 cores, 64G, 2 days". ROWS tell which words are GPUs. */
bool sites_parse_request(const struct site_rows *rows, const char *text, struct request *request,
			 struct arena *arena, struct error *err);
/* The stable name that JSON carries; NULL for FIT_UNASKED. */
const char *fit_name(enum site_fit fit);
enum tone fit_tone(enum site_fit fit);
struct table sites_table(const struct site_rows *rows);

/* All that a profile says but its nodes and queues, in words. */
struct fact_list site_describe(const struct site_row *row, struct arena *arena);

#endif
