/* The server's settings and its queues. Their attributes are kept whole for the rules. */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/qsub/script.h"
#include "adapter/pbs/read/listing.h"
#include "adapter/pbs/server/resources.h"
#include "base/text.h"

#include <string.h>

static bool take_server(struct query *query, const char *name, struct native attributes)
{
	struct arena *arena = &query->snapshot->arena;
	struct settings *settings = &query->snapshot->settings;

	if (!native_get(attributes, "server_state")) {
		return false;
	}
	settings->native = listing_keep(attributes, arena);
	settings->cluster = arena_strdup(arena, name);
	settings->version = text_or(native_get(settings->native, "pbs_version"), "?");
	settings->lacks_prices = true;
	settings->hides_jobs = !pbs_true(native_get(attributes, "query_other_jobs"));
	return true;
}

static bool plan_server(struct query *query, struct command_spec *command)
{
	return listing_plan(query, command, "qstat -Bf", "Server:", take_server);
}

static enum outcome finish_server(struct query *query, const struct command_end *end,
				  struct error *err)
{
	enum outcome outcome = listing_finish(query, end, err);

	if (outcome == OUTCOME_COMPLETE && !query->snapshot->settings.cluster) {
		error_format(err, "qstat did not report on the server");
		return OUTCOME_FAILED;
	}
	return outcome;
}

/* Only qmgr lists the resources that a site has added. Not every site lets users run it. */
static bool plan_resources(struct query *query, struct command_spec *command)
{
	const struct pbs_listing *listing = query->state;

	listing_plan(query, command, "qmgr -c", "", NULL);
	words_add(&command->argv, &query->scratch, "print server");
	return listing->dialect == DIALECT_PRO;
}

/* "set resource ssd type = boolean" is kept as resource_type.ssd. "set server" lines follow. */
static bool take_resource(struct query *query, char *line)
{
	struct native *native = &query->snapshot->settings.native;
	struct arena *scratch = &query->scratch;
	struct words words = words_split(scratch, text_after(line, "set resource "), " =\r");

	if (words.count == 3) {
		native_add(native, &query->snapshot->arena,
			   arena_printf(scratch, "resource_%s.%s", words.items[1], words.items[0]),
			   words.items[2]);
	} else if (text_after(line, "set server ") && !native_get(*native, RESOURCES_LISTED)) {
		native_add(native, &query->snapshot->arena, RESOURCES_LISTED, "True");
	}
	return true;
}

PBS_READERS(pbs_settings_readers, struct pbs_listing, false,
	    {"server", plan_server, listing_record, finish_server},
	    {"resources", plan_resources, take_resource, listing_finish_optional});

/* The queue's own, or else the server's. */
static struct limit read_limit(const struct query *query, const struct queue *queue,
			       const char *family, const char *name)
{
	const char *own = pbs_attribute(queue->native, family, name);
	const char *text = text_or(own, pbs_attribute(query->settings->native, family, name));

	if (!text) {
		return NO_LIMIT;
	}
	return limit_of(pbs_amount(name, text),
			own ? arena_printf(&query->snapshot->arena, "queue %s", queue->name)
			    : "the server");
}

static struct access_list read_access(struct native attributes, const char *enable,
				      const char *list, struct arena *arena)
{
	struct words entries = words_split(arena, native_get(attributes, list), ", ");
	struct access_list access = {0};

	for (size_t i = 0; pbs_true(native_get(attributes, enable)) && i < entries.count; i++) {
		const char *name = entries.items[i] + strspn(entries.items[i], "+-");

		words_add(entries.items[i][0] == '-' ? &access.deny : &access.allow, arena,
			  arena_strcut(arena, name, "@"));
	}
	return access;
}

static const char *default_queue(struct query *query)
{
	struct qsub_script defaults = qsub_defaults(query->settings, &query->scratch);
	const char *queue = text_or(qsub_value(&defaults, 'q', NULL), "");

	return text_or(arena_strcut(&query->scratch, queue, "@"),
		       native_get(query->settings->native, "default_queue"));
}

static bool take_queue(struct query *query, const char *name, struct native attributes)
{
	struct arena *arena = &query->snapshot->arena;
	struct queue_list *queues = &query->snapshot->queues;

	if (!native_get(attributes, "queue_type")) {
		return false;
	}
	struct queue *queue = ARENA_PUSH(arena, queues->items, queues->count);

	queue->name = arena_strdup(arena, name);
	queue->native = listing_keep(attributes, arena);
	queue->is_default = text_equal(name, default_queue(query));
	queue->accepts_jobs = pbs_true(native_get(attributes, "enabled"));
	queue->starts_jobs = pbs_true(native_get(attributes, "started"));
	queue->native_state =
		arena_printf(arena, "%s, %s", queue->accepts_jobs ? "enabled" : "disabled",
			     queue->starts_jobs ? "started" : "stopped");
	queue->moves_to = words_split(arena, native_get(attributes, "route_destinations"), ", ");
	queue->max_wall_s = read_limit(query, queue, "resources_max", "walltime");
	queue->default_wall_s = read_limit(query, queue, "resources_default", "walltime");
	queue->max_nodes = read_limit(query, queue, "resources_max", "nodect");
	queue->min_nodes = read_limit(query, queue, "resources_min", "nodect");
	queue->max_cpus_per_node = NO_LIMIT;
	queue->whole_nodes = text_contains_nocase(
		pbs_attribute(attributes, "resources_default", "place"), "excl");
	queue->users = read_access(attributes, "acl_user_enable", "acl_users", arena);
	queue->groups = read_access(attributes, "acl_group_enable", "acl_groups", arena);
	return true;
}

static bool plan_queues(struct query *query, struct command_spec *command)
{
	return listing_plan_queues(query, command, take_queue);
}

/* A listing that is cut between two queues has no other sign of it. */
static enum outcome finish_queues(struct query *query, const struct command_end *end,
				  struct error *err)
{
	struct queue_list *queues = &query->snapshot->queues;
	const char *usual = native_get(query->settings->native, "default_queue");
	enum outcome outcome = listing_finish(query, end, err);

	queues->checks_groups = true; /* for -W group_list */
	if (outcome == OUTCOME_COMPLETE && usual && !strchr(usual, '@') &&
	    !queue_find(queues, usual)) {
		error_format(err,
			     "the reply of qstat was cut short: it lacks the default queue, %s",
			     usual);
		return OUTCOME_FAILED;
	}
	return outcome;
}

PBS_READERS(pbs_queues_readers, struct pbs_listing, true,
	    {"queues", plan_queues, listing_record, finish_queues});
