/* Connecting to a live cluster: the user there, its scheduler, and its cache. */
#include "base/text.h"
#include "run/signals.h"
#include "session/host.h"
#include "session/login_node.h"
#include "session/state.h"
#include "session/transport.h"

/* A command goes on without a connection, so that it can report the failure in its own format. */
static bool connect_by_ssh(struct cluster *cluster, const char *host, struct error *err)
{
	struct ssh *ssh = arena_alloc(&cluster->arena, sizeof *ssh);
	struct login_node node = {.user = {.name = "?", .uid = UNKNOWN}};

	if (!ssh_init(ssh, &cluster->arena, host, err)) {
		return false;
	}
	signals_catch();

	bool reached = ssh_connect(ssh, &cluster->scheduler_error) &&
		       login_node_survey(&node, ssh, &cluster->scheduler_error);

	signals_release();
	cluster->remote.ssh = ssh;
	cluster->adapter = node.adapter;
	cluster->user = node.user;
	cluster->host_name = node.name;
	cluster->environment = ssh->environment;
	if (!reached) {
		ssh->failure = arena_strdup(&cluster->arena, cluster->scheduler_error.text);
	} else if (node.adapter) {
		cluster->scheduler_error.text[0] = '\0';
	}
	return reached || !cluster->origin.show_old || error_set(err, "%s", ssh->failure);
}

static bool connect_by_rest(struct cluster *cluster, const struct address *address,
			    struct error *err)
{
	struct rest *rest = arena_alloc(&cluster->arena, sizeof *rest);
	const struct adapter *const *adapter = adapters;

	while (adapter[1] && !(*adapter)->over_rest) {
		adapter++;
	}
	if (!rest_init(rest, (*adapter)->rest_auth, &cluster->arena, address->rest,
		       address->token_file, host_user(&cluster->arena).name, err)) {
		return false;
	}
	cluster->remote.rest = rest;
	cluster->user = (struct user){.name = rest->user, .uid = UNKNOWN};
	cluster->adapter = (*adapter)->over_rest;
	return true;
}

/* A text that differs for each cluster and user, which names their files in the cache. */
static const char *identity(struct cluster *cluster)
{
	const struct remote *remote = &cluster->remote;
	struct arena *arena = &cluster->arena;
	const char *place;

	if (remote->ssh) {
		place = arena_printf(arena, "%s%s", remote->ssh->identity,
				     words_join(arena, remote->ssh->exports, "\n"));
	} else {
		place = remote->rest ? remote->rest->url : host_identity(arena, cluster->adapter);
	}
	return arena_printf(arena, "%s\n%s\n%s\n%s", place, text_or(remote->other_cluster, ""),
			    cluster->user.name, cluster->adapter ? cluster->adapter->name : "");
}

bool cluster_connect(struct cluster *cluster, const struct address *address, struct error *err)
{
	struct arena *arena = &cluster->arena;
	bool ok = true;

	if (address->ssh) {
		ok = connect_by_ssh(cluster, address->ssh, err);
	} else if (address->rest) {
		ok = connect_by_rest(cluster, address, err);
	} else {
		cluster->user = host_user(arena);
		cluster->adapter = host_scheduler(true, arena, &cluster->scheduler_error);
		cluster->host_name = host_name(arena);
	}
	if (!ok || (cluster->mode == CLUSTER_LIVE &&
		    !cluster_choose_listed(cluster, address->other_cluster, err))) {
		return false;
	}
	struct address reached = *address;

	reached.other_cluster = address->other_cluster && cluster->multi.listed.count == 1
					? address->other_cluster
					: cluster->remote.other_cluster;
	cluster->transport = address_describe(&reached, arena);
	cache_open(&cluster->origin.cache, arena, identity(cluster));
	return true;
}
