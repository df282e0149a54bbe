/* What a job needs of nodes, once defaults are applied. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_JOB_RESOURCES_H
#define BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_JOB_RESOURCES_H

#include "check/allocation.h"
#include "check/node_fit.h"

enum { MAX_JOB_GRES = 6 };

/* SelectTypeParameters: the unit in which CPUs are allocated. */
enum cr_type { CR_CPU, CR_CORE, CR_SOCKET };

struct gres_request {
	const char *name, *type; /* TYPE is NULL for any */
	int64_t per_node, per_task, per_job;
	bool from_one_gpu; /* they are shares, and those on a node must be of the same GPU */
};

/* What sets the number of tasks that get CPUs (_get_task_count). */
enum task_count {
	TASKS_BY_CPUS,	/* as many as it takes to use every CPU that the job must have */
	TASKS_AS_ASKED, /* TASKS, if it is set */
	TASKS_BY_NODE,	/* the same, unless TASKS_PER_NODE is set */
};

/* A zero member asks for nothing. */
struct job_resources {
	int64_t min_nodes, max_nodes; /* both are set */
	bool takes_max_nodes;	      /* of that range, rather than as few as will do */
	bool lists_node_counts;	      /* as --nodes=2,4: it takes the most even with --gpus */
	bool takes_first_node; /* if it can use only one: the first that fits, not the tightest */
	bool one_node;	       /* the job itself says so, not some limit */
	int64_t tasks, tasks_per_node, tasks_per_socket, tasks_per_core;
	int64_t cpus_per_task;			   /* set */
	int64_t cpus, cpus_per_node, cpus_per_gpu; /* at least */
	bool gpu_cpus_by_default;		   /* the site gave CPUS_PER_GPU, not the job */
	bool gpu_cpus_bound_tasks; /* a node takes no more tasks than those CPUs cover, if it may */
	int64_t max_cpus_per_node, max_cpus_per_socket;
	int64_t sockets, cores_per_socket, threads_per_core;
	struct memory memory; /* per node or per CPU */
	int64_t mem_per_gpu_bytes;
	bool memory_follows_gpus; /* --mem-per-gpu sets what is given; MEMORY only has to fit */
	int64_t disk_bytes;
	struct gres_request gres[MAX_JOB_GRES];
	size_t gres_count;
	struct gres *licenses; /* which belong to no node */
	size_t license_count;
	enum cr_type cr_type;
	bool whole_nodes, counts_memory;
	bool overcommits;    /* tasks share CPUs */
	bool only_task_cpus; /* a node gives only CPUs that its tasks can use */
	enum task_count task_count;
	bool miscounts_memory; /* of whole nodes with threads, as Slurm does (_job_test) */
	bool spreads_sockets;  /* tasks go round the sockets, rather than fill one first */
};

/* The threads of a core that the scheduler counts as CPUs. */
int64_t kind_threads(const struct node_kind *kind);

bool gres_is_gpu(const struct gres_request *gres);
/* Whether OWN, of a node, has the name and type that are asked for. */
bool gres_matches(const struct gres *own, const struct gres_request *gres);
/* Whether the GRES of that NAME is a share of a GPU: shard or mps. */
bool gres_is_shared(const char *name);
int64_t kind_gres(const struct node_kind *kind, const struct gres_request *gres);
/* The fewest tasks that any of its nodes must hold. */
int64_t resources_tasks_per_node(const struct job_resources *resources);
/* The fewest of GRES that any of its nodes must have. */
int64_t resources_gres_per_node(const struct job_resources *resources,
				const struct gres_request *gres);
/* How many GPUs it needs on NODES nodes; with NODES 0, the fewest on any one. */
int64_t resources_gpus(const struct job_resources *resources, int64_t nodes);
/* The CPUs that --cpus-per-gpu adds for those. */
int64_t resources_gpu_cpus(const struct job_resources *resources, int64_t nodes);
/* Whether its tasks need more CPUs than go with its GPUs. */
bool resources_exceed_gpu_cpus(const struct job_resources *resources);

#endif
