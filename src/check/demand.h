/* What a job needs of nodes, once defaults are applied, and what one node could give it. */
#ifndef BERTH_CHECK_DEMAND_H
#define BERTH_CHECK_DEMAND_H

#include "check/allocation.h"

enum { MOST_DEVICES = 6 };

/* The smallest piece of a node that is handed out. */
enum grain { GRAIN_THREAD, GRAIN_CORE, GRAIN_SOCKET };

struct device_demand {
	const char *name, *type; /* TYPE is NULL for any */
	int64_t per_node, per_task, per_job;
};

/* A zero member asks for nothing. */
struct demand {
	int64_t min_nodes, max_nodes; /* both are set */
	bool takes_most_nodes;	      /* of that range, rather than as few as will do */
	bool one_node;		      /* the job itself says so, not some limit */
	int64_t tasks, tasks_per_node, tasks_per_socket, tasks_per_core;
	int64_t cpus_per_task;			   /* set */
	int64_t cpus, cpus_per_node, cpus_per_gpu; /* at least */
	bool gpu_cpus_by_default; /* so CPUS_PER_GPU does not cap what a node gives */
	/* Its nodes must have a GPU, which it is not given, and these CPUs. */
	int64_t idle_gpu_cpus;
	int64_t room_for_tasks; /* on each node, though it may be given fewer */
	int64_t max_cpus_per_node;
	int64_t sockets, cores_per_socket, threads_per_core;
	struct memory memory; /* per node or per CPU */
	int64_t mem_per_gpu_bytes;
	bool memory_follows_gpus; /* that figure is what is given; MEMORY only has to fit */
	int64_t disk_bytes;
	struct device_demand devices[MOST_DEVICES];
	size_t device_count;
	struct device *licenses; /* which belong to no node */
	size_t license_count;
	enum grain grain;
	bool whole_nodes, counts_memory;
	bool overcommits;	/* tasks share CPUs */
	bool whole_tasks;	/* CPUs that make up no whole task are not given */
	bool miscounts_threads; /* as Slurm 22.05 does, on nodes with several to a core */
	bool spreads_sockets;	/* tasks go round the sockets, rather than fill one first */
};

struct offer {
	const struct node_kind *kind;
	int64_t cpus;	 /* that count toward the job's; 0 if it cannot use the node */
	int64_t ceiling; /* the most that it would be given */
	int64_t tasks;	 /* the most that its devices or its own limit allow */
	int64_t threads; /* that it uses of each core */
	int64_t devices[MOST_DEVICES];
};

/* Like nodes. The first REQUIRED of them were asked for by name. */
struct pool {
	struct offer offer;
	int64_t count, required;
};

struct pools {
	struct pool *items;
	size_t count;
};

/* What NODE has free; with no NODE, what an idle one of KIND has. */
struct offer offer_make(const struct demand *demand, const struct node_kind *kind,
			const struct node *node);

/* The threads of a core that the scheduler counts as CPUs. */
int64_t kind_threads(const struct node_kind *kind);
int64_t kind_usable_bytes(const struct node_kind *kind);
int64_t kind_devices(const struct node_kind *kind, const struct device_demand *device);
/* The fewest tasks that any of its nodes must hold. */
int64_t demand_tasks_on_node(const struct demand *demand);
/* The fewest of DEVICE that any of its nodes must have. */
int64_t demand_devices_on_node(const struct demand *demand, const struct device_demand *device);
/* How many GPUs it needs on NODES nodes; with NODES 0, the fewest on any one. */
int64_t demand_gpus(const struct demand *demand, int64_t nodes);
/* Whether its tasks need more CPUs than it allows for its GPUs. */
bool demand_outgrows_gpus(const struct demand *demand);

static inline int64_t divide_up(int64_t amount, int64_t divisor)
{
	return amount / divisor + (amount % divisor > 0);
}

#endif
