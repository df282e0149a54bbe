#include "adapter/pbs/server/chunk_search.h"

#include "adapter/pbs/server/resources.h"
#include "base/text.h"
#include "check/published.h"

static bool may_have_published(const struct node_kind *kind, const char *feature,
			       struct arena *arena)
{
	const char *value = feature_value(feature);

	for (size_t i = 0; i < kind->gpu_count; i++) {
		const char *type = kind->gpus[i].type;

		if (type ? text_equal_nocase(type, text_or(value, feature)) : value != NULL) {
			return true;
		}
	}
	return value ? !resource_names_gpu(feature_name(feature, arena))
		     : !kind->features.count || words_contain(kind->features, feature);
}

/* A resource that no node reports may still be one that the scheduler does not place by. */
static bool places_by(const struct pbs_queue_test *test, const char *feature)
{
	const struct inventory *inventory = test->facts->inventory;
	const char *name = feature_name(feature, test->report.arena);
	bool reported = !feature_value(feature) || facts_published(test->facts) ||
			test->script->dialect == DIALECT_TORQUE ||
			pbs_nodes_report(inventory, name);

	return reported && !pbs_list_has(NOT_OF_NODES ",host,vnode", name);
}

static bool has_feature(const struct pbs_queue_test *test, const struct node_kind *kind,
			const char *feature)
{
	return !places_by(test, feature) ||
	       (facts_published(test->facts) ? may_have_published
					     : pbs_kind_has)(kind, feature, test->report.arena);
}

bool search_serves(const struct chunk_search *search, const struct node_kind *kind)
{
	const struct pbs_queue_test *test = search->test;

	if (search->reservation) {
		return kind_in_queue(kind, search->reservation);
	}
	if (test->script->dialect == DIALECT_TORQUE || facts_published(test->facts)) {
		return search->as_torque_checks || kind_in_queue(kind, test->queue->name);
	}
	return pbs_kind_serves(test->facts->inventory, kind, test->queue->name);
}

static bool has_features(const struct chunk_search *search, const struct node_kind *kind,
			 const struct chunk *chunk)
{
	for (size_t i = 0; i < chunk->features.count; i++) {
		if (!has_feature(search->test, kind, chunk->features.items[i])) {
			return false;
		}
	}
	return true;
}

static bool suits(const struct chunk_search *search, const struct node_kind *kind,
		  const struct chunk *chunk)
{
	return search_serves(search, kind) && has_features(search, kind, chunk);
}

/* Where Torque wants a count, it takes the name of a node or of a property. */
static bool is_named(const struct node *node, const char *host)
{
	const char *rest = host && node->name ? text_after(host, node->name) : "";

	return (rest && (!*rest || *rest == '.')) || words_contain(node->kind->features, host);
}

const char *search_host_of(const struct chunk *chunk)
{
	return text_or(features_get(chunk->features, "host"),
		       features_get(chunk->features, "vnode"));
}

static bool counts(const struct chunk_search *search, const struct node *node)
{
	return search->counted == ALL_NODES ||
	       (search->counted == NOT_OFFLINE
			? !pbs_list_has(node->native_state, "offline")
			: node->state != NODE_DOWN && node->state != NODE_DRAINING);
}

int64_t search_chunk_cpus(const struct chunk *chunk)
{
	return max64(chunk->cpus, 1);
}

int64_t search_chunk_bytes(const struct chunk_search *search, const struct chunk *chunk)
{
	return search->as_torque_checks ? 0 : chunk->mem_bytes;
}

bool search_is_one_per_node(const struct chunk_search *search, const struct chunk *chunk)
{
	return search->one_each || chunk->count == 1;
}

int64_t search_chunks_on(const struct chunk_search *search, const struct chunk *chunk,
			 const struct node_kind *kind, const struct node *node)
{
	int64_t cpus = node ? node_free_cpus(node) : kind->cpus;
	int64_t bytes = node ? node_free_mem_bytes(node) : kind_usable_bytes(kind);
	int64_t gpus = 0, count = max64(cpus, 0) / search_chunk_cpus(chunk);

	if (node && search->test->shape.exclusive && cpus < kind->cpus) {
		return 0;
	}
	for (size_t i = 0; i < kind->gpu_count; i++) {
		gpus += max64(node ? node_free_gpus(node, i) : kind->gpus[i].count, 0);
	}
	if (search_chunk_bytes(search, chunk) > 0) {
		count = min64(count, max64(bytes, 0) / search_chunk_bytes(search, chunk));
	}
	if (chunk->gpus > 0) {
		count = min64(count, gpus / chunk->gpus);
	}
	return search_is_one_per_node(search, chunk) ? min64(count, 1) : count;
}

static void add_amounts(struct chunk *sum, struct chunk part)
{
	sum->cpus = amount_add(sum->cpus, max64(part.cpus, 0));
	sum->gpus = amount_add(sum->gpus, max64(part.gpus, 0));
	sum->mem_bytes = amount_add(sum->mem_bytes, part.mem_bytes);
}

/* What VNODE offers a chunk: all of it, the part in the job's reservation, or what is free. */
static struct chunk offer_of(const struct chunk_search *search, const struct node *vnode,
			     struct arena *arena)
{
	const struct node_kind *kind = vnode->kind;
	struct chunk offer = {
		.cpus = kind->cpus, .gpus = kind_gpus(kind, NULL), .mem_bytes = kind->mem_bytes};
	struct chunk reserved = {0};

	if (search->counted == FREE_NOW) {
		offer.cpus = node_free_cpus(vnode);
		offer.gpus = kind->gpu_count ? node_free_gpus(vnode, 0) : 0;
		offer.mem_bytes = node_free_mem_bytes(vnode);
	}
	for (size_t i = 0; i < vnode->reserved.count; i++) {
		struct chunks parts;
		struct error ignored;

		if (text_equal(vnode->reserved.items[i].key, search->reservation)) {
			chunks_parse(vnode->reserved.items[i].value, true, arena, &parts, &ignored);
			add_amounts(&reserved, *parts.items);
		}
	}
	/* What a reservation does not ask for, its jobs may have all of. */
	return (struct chunk){.cpus = reserved.cpus ? reserved.cpus : offer.cpus,
			      .gpus = reserved.gpus ? reserved.gpus : offer.gpus,
			      .mem_bytes =
				      reserved.mem_bytes ? reserved.mem_bytes : offer.mem_bytes};
}

/* One chunk on the hosts of one kind, which have vnodes. */
struct vnode_search {
	const struct chunk_search *search;
	const struct chunk *chunk;
	struct node_fit *fit;
	struct node_kind whole;
	const bool *suitable; /* for each vnode of such a host */
	int64_t room;
};

/* A node that has just OFFER. GPUS is room for its one entry. */
static struct node_kind kind_of(const struct vnode_search *self, struct chunk offer,
				struct gres *gpus)
{
	struct node_kind kind = self->whole;

	*gpus = (struct gres){RESOURCE_GPU, NULL, offer.gpus};
	kind.cpus = offer.cpus;
	if (known(offer.mem_bytes)) {
		kind.mem_bytes = offer.mem_bytes;
	}
	kind.gpus = gpus;
	kind.gpu_count = offer.gpus > 0;
	return kind;
}

static void add_offer(struct vnode_search *self, struct chunk offer)
{
	struct node_fit *fit = self->fit;
	struct arena *arena = fit->report->arena;
	struct fit_nodes *last = fit->count ? &fit->items[fit->count - 1] : NULL;
	struct gres gpus;
	struct node_kind kind = kind_of(self, offer, &gpus);

	self->room =
		amount_add(self->room, search_chunks_on(self->search, self->chunk, &kind, NULL));
	if (last && last->kind->cpus == kind.cpus && last->kind->mem_bytes == kind.mem_bytes &&
	    kind_gpus(last->kind, NULL) == offer.gpus) {
		last->count++;
	} else if (self->search->counted != FREE_NOW) {
		kind.gpus = arena_copy(arena, &gpus, sizeof gpus);
		node_fit_add(fit, arena_copy(arena, &kind, sizeof kind), 1);
	}
}

static bool may_use(const struct vnode_search *self, const struct node *host,
		    const struct node *vnode)
{
	const struct chunk_search *search = self->search;
	const struct qsub_shape *shape = &search->test->shape;
	const char *named = features_get(self->chunk->features, "vnode");
	bool is_taken = shape->exclusive && (shape->takes_whole_hosts ? host : vnode)->cpus_used;

	return counts(search, vnode) && (!named || text_equal(named, vnode->name)) &&
	       (!search->reservation || native_get(vnode->reserved, search->reservation)) &&
	       (search->counted != FREE_NOW || !is_taken);
}

/* A chunk may span the vnodes of a host, except with vscatter. */
static void try_host(struct vnode_search *self, const struct node *host)
{
	const struct vnode_set *vnodes = &host->vnodes;
	struct chunk sum = {0};

	for (size_t i = 0; i < vnodes->count; i++) {
		if (self->suitable[i] && may_use(self, host, vnodes->items[i])) {
			add_amounts(&sum, offer_of(self->search, vnodes->items[i],
						   self->fit->report->arena));
		}
		if (self->search->test->shape.scatters_by_vnode || i + 1 == vnodes->count) {
			if (sum.cpus) {
				add_offer(self, sum);
			}
			sum = (struct chunk){0};
		}
	}
}

static int64_t find_vnodes(const struct chunk_search *search, const struct chunk *chunk,
			   const struct node_kind *kind, struct node_fit *fit)
{
	const struct vnode_set *vnodes = &kind->nodes[0]->vnodes;
	struct arena *arena = fit->report->arena;
	bool *suitable = arena_alloc(arena, vnodes->count * sizeof *suitable);
	struct vnode_search self = {
		search,	  chunk,
		fit,	  assumed_node(kind, search->at_best, &(struct node_request){0}, arena),
		suitable, 0};
	const char *host = features_get(chunk->features, "host");

	for (size_t i = 0; i < vnodes->count; i++) {
		suitable[i] = (search->reservation ? has_features
						   : suits)(search, vnodes->items[i]->kind, chunk);
	}
	for (size_t i = 0; i < kind->node_count; i++) {
		if (is_named(kind->nodes[i], host)) {
			try_host(&self, kind->nodes[i]);
		}
	}
	return self.room;
}

int64_t search_find_nodes(const struct chunk_search *search, const struct chunk *chunk,
			  struct node_fit *fit)
{
	const struct inventory *inventory = search->test->facts->inventory;
	struct arena *arena = fit->report->arena;
	const char *host = search_host_of(chunk);
	bool by_node = host || search->counted != ALL_NODES;
	int64_t room = 0;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *real = inventory->kinds[i];
		int64_t count = by_node ? 0 : (int64_t)real->node_count;

		if (!facts_published(search->test->facts) && real->node_count &&
		    real->nodes[0]->vnodes.count) {
			room = amount_add(room, find_vnodes(search, chunk, real, fit));
			continue;
		}
		if (!suits(search, real, chunk)) {
			continue;
		}
		struct node_kind *kind = arena_alloc(arena, sizeof *kind);

		*kind = assumed_node(real, search->at_best, &(struct node_request){0}, arena);
		for (size_t k = 0; by_node && k < real->node_count; k++) {
			const struct node *node = real->nodes[k];

			if (!counts(search, node) || !is_named(node, host)) {
				continue;
			}
			if (search->counted == FREE_NOW) {
				room = amount_add(room,
						  search_chunks_on(search, chunk, kind, node));
			} else {
				count++;
			}
		}
		if (count) {
			node_fit_add(fit, kind, count);
			room = amount_add(
				room, amount_multiply(count,
						      search_chunks_on(search, chunk, kind, NULL)));
		}
	}
	return room;
}

bool search_chunk_fits(const struct chunk_search *search, const struct chunk *chunk)
{
	struct report unused = report_new(search->test->report.arena);

	return search_find_nodes(search, chunk, &(struct node_fit){.report = &unused}) >=
	       chunk->count;
}

static bool covers(const struct chunk *large, const struct chunk *small)
{
	for (size_t i = 0; i < small->features.count; i++) {
		if (!words_contain(large->features, small->features.items[i])) {
			return false;
		}
	}
	return large->cpus >= small->cpus && large->gpus >= small->gpus &&
	       large->mem_bytes >= small->mem_bytes;
}

struct chunk search_with_larger(const struct chunk_search *search, size_t index)
{
	struct chunk chunk = search->chunks.items[index];

	for (size_t i = 0; i < search->chunks.count; i++) {
		const struct chunk *other = &search->chunks.items[i];

		if (i != index && covers(other, &chunk)) {
			chunk.count = amount_add(chunk.count, other->count);
		}
	}
	return chunk;
}

size_t search_first_unplaced(const struct chunk_search *search)
{
	for (int together = 0; together <= (search->chunks.count > 1); together++) {
		for (size_t i = 0; i < search->chunks.count; i++) {
			struct chunk chunk =
				together ? search_with_larger(search, i) : search->chunks.items[i];

			if (!search_chunk_fits(search, &chunk)) {
				return i;
			}
		}
	}
	return search->chunks.count;
}

bool search_fits(struct chunk_search search, enum nodes_counted counted)
{
	search.counted = counted;
	return search_first_unplaced(&search) == search.chunks.count;
}
