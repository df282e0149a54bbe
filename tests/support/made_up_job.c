#include "base/buf.h"
#include "tests/support/made_up.h"

#include <string.h>

struct writer {
	uint64_t *seed;
	struct buf out;
	const struct made_up_site *site;
	const struct made_up_kind *kind; /* the sizes are chosen near this one's */
	bool varies;			 /* its charge may depend on where it lands */
};

static bool chance(struct writer *writer, int percent)
{
	return made_up_chance(writer->seed, percent);
}

static void add(struct writer *writer, const char *option)
{
	buf_printf(&writer->out, "#SBATCH %s\n", option);
}

/* With a chance of PERCENT, adds PREFIX and one of CHOICES. */
static bool maybe(struct writer *writer, int percent, const char *prefix, const char *choices)
{
	bool chosen = chance(writer, percent);

	if (chosen) {
		add(writer, text("%s%s", prefix, made_up_pick(writer->seed, choices)));
	}
	return chosen;
}

/* PERCENT, if the site's Slurm is RELEASE or later; else rarely, as in a script from elsewhere. */
static bool chance_since(struct writer *writer, int release, int percent)
{
	return chance(writer, percent) && (writer->site->release >= release || chance(writer, 10));
}

/* Mostly small, often all there is, and sometimes just too much. */
static int up_to(struct writer *writer, int most)
{
	int roll = made_up_below(writer->seed, 100);

	most = most < 1 ? 1 : most;
	if (roll < 11) {
		return roll < 3 ? most + 1 : most;
	}
	return 1 + made_up_below(writer->seed, roll < 70 && most > 4 ? 4 : most);
}

static void add_queue(struct writer *writer)
{
	int queue = made_up_below(writer->seed, MADE_UP_QUEUES), kind;
	unsigned kinds = writer->site->queue_kinds[queue];

	do {
		kind = made_up_below(writer->seed, MADE_UP_KINDS);
	} while (!(kinds >> kind & 1));
	writer->kind = &writer->site->kinds[kind];
	writer->varies = writer->varies || (kinds & (kinds - 1));
	if (writer->site->has_class && chance(writer, 10)) {
		maybe(writer, 90, "--reservation=", "class");
		add(writer, "-p class");
		return;
	}
	if (maybe(writer, writer->site->has_standing ? 20 : 0, "--reservation=", "standing")) {
		writer->varies = true;
	}
	if (chance(writer, 7)) {
		add(writer, text("-p p%d,p%d", queue,
				 (queue + 1 + made_up_below(writer->seed, 3)) % MADE_UP_QUEUES));
		writer->varies = true;
	} else if (maybe(writer, 1, "-p ", "pp2 nowhere")) {
		writer->varies = true;
	} else if (queue || chance(writer, 30)) {
		add(writer, text("--partition=p%d", queue));
	}
	maybe(writer, 10, "-C ",
	      text("k%c k%c amd intel amd|intel ka|kb intel&k%c [amd|intel] kz", 'a' + kind,
		   'a' + kind, 'a' + kind));
	maybe(writer, 4, "-w ", text("%c1 %c1 %c[1-2] a1,b1", 'a' + kind, 'a' + kind, 'a' + kind));
	maybe(writer, 4, "-x ", "a1 b1 c1 a1,c1 d1");
}

/* Gives whether it set the CPUs of a task. */
static bool add_tasks(struct writer *writer)
{
	const struct made_up_kind *kind = writer->kind;
	int cpus = kind->sockets * kind->cores * kind->threads, nodes = up_to(writer, kind->nodes);
	int shape = made_up_below(writer->seed, 100);
	int each = chance(writer, 35) ? 2 + made_up_below(writer->seed, 3) : 1;
	int tasks = up_to(writer, cpus / each);

	if (chance_since(writer, 2302, 4)) {
		maybe(writer, 100, "--nodes=", "1,2 1,3 2,4 1,2,4 1-3:2 2-4:2");
		maybe(writer, 50, "", text("-n4 --ntasks-per-node=%d", tasks));
		writer->varies = true;
	} else if (chance_since(writer, 2411, writer->site->has_blocks ? 25 : 1)) {
		maybe(writer, 100, "--nodes=", "2 2 3 4 4");
		maybe(writer, 100, "--segment=", "1 2 2 2 4");
		writer->varies = true;
	} else if (shape < 35) {
		each = chance(writer, 80) ? up_to(writer, cpus) : 1;
		maybe(writer, 40, "", "-N1 -n1");
	} else if (shape < 55) {
		add(writer, text("--ntasks=%d", tasks * nodes));
		writer->varies = true;
	} else if (shape < 70) {
		add(writer, text("-N %d -n %d", nodes, tasks * nodes));
		writer->varies = writer->varies || nodes > 1;
	} else if (shape < 85) {
		add(writer, text("--nodes=%d --ntasks-per-node=%d", nodes, tasks));
	} else if (shape < 91) {
		add(writer, text("--nodes=%d", nodes));
	} else if (shape < 95) {
		add(writer, text("--ntasks=%d --ntasks-per-node=%d", tasks * nodes, tasks));
	} else {
		add(writer, text("--nodes=%d-%d", nodes, nodes + 1));
		maybe(writer, 50, "", text("-n%d --ntasks-per-node=%d", tasks * nodes + 1, tasks));
		writer->varies = true;
	}
	if (each > 1) {
		bool as_tres = chance_since(writer, 2311, 12);

		add(writer, text("%s%d", as_tres ? "--tres-per-task=cpu=" : "-c ", each));
	}
	return each > 1;
}

static bool add_gpus(struct writer *writer, bool has_cpus)
{
	const struct made_up_kind *kind = writer->kind;
	const char *type = chance(writer, 50) ? ""
			   : chance(writer, 12) || !kind->gpu_type
				   ? made_up_pick(writer->seed, "big: small: BIG:")
				   : text("%s:", kind->gpu_type);
	int count = up_to(writer, kind->gpus), way = made_up_below(writer->seed, 100);

	if (!chance(writer, kind->gpus ? 80 : 3)) {
		return false;
	}
	if (kind->shards && chance(writer, 40)) {
		add(writer, text("--gres=shard:%d", up_to(writer, kind->shards)));
		return false;
	}
	if (chance_since(writer, 2311, 12)) {
		add(writer, text("--tres-per-task=gres/gpu%s%.*s%s%s", *type ? ":" : "",
				 *type ? (int)strlen(type) - 1 : 0, type,
				 made_up_pick(writer->seed, "=1 =1 =2 :1"),
				 chance(writer, has_cpus ? 3 : 30) ? ",cpu=2" : ""));
	} else if (way < 55) {
		add(writer,
		    text("%s%s%d", way < 42 ? "--gres=gpu:" : "--gpus-per-node=", type, count));
	} else if (way < 88) {
		count *= up_to(writer, kind->nodes);
		add(writer, text("--gpus=%s%d", type, count));
		writer->varies = writer->varies || count > 1;
	} else {
		add(writer, text("--gpus-per-task=%s1", type));
	}
	writer->varies = writer->varies || (!*type && kind->other_gpu_type);
	maybe(writer, has_cpus ? 1 : 25, "--cpus-per-gpu=", "1 2 3 4 8");
	return true;
}

static void add_memory(struct writer *writer, bool has_gpus)
{
	int most = writer->kind->mem_mib;

	if (maybe(writer, has_gpus ? 15 : 1, "--mem-per-gpu=", "1G 4G 16G 40G") ||
	    maybe(writer, 25, "--mem-per-cpu=", "200M 500 1G 1G 1500M 2000 2G 3500M 5G 12G")) {
		return;
	}
	maybe(writer, 55, "--mem=",
	      text("500M 1G 1G 2G 2G 3G 4G 4G 6G 8G 12G 20G 40G 0 %d %d %dM", most / 2, most,
		   most + 1));
}

static void add_part(struct writer *writer)
{
	add_queue(writer);
	add_memory(writer, add_gpus(writer, add_tasks(writer)));
	if (chance(writer, 9)) {
		add(writer, "--exclusive");
	}
	maybe(writer, 7, "",
	      "--hint=nomultithread --hint=nomultithread --threads-per-core=1 --ntasks-per-core=1");
	maybe(writer, 4, "", "--tmp=5G --tmp=20G --mincpus=4 -Lsim:2 -Lsim:5 --licenses=sim");
	if (chance_since(writer, 2411, 3)) {
		maybe(writer, 100, "",
		      "--licenses=sim:1|cad:1 --oom-kill-step --prefer=amd --exclusive=user "
		      "--tres-per-task=license/sim=1 --oversubscribe");
		writer->varies = true;
	}
}

struct made_up_job made_up_job(const struct made_up_site *site, uint64_t *seed)
{
	struct writer writer = {.seed = seed, .site = site, .varies = site->rewrites_jobs};

	buf_add(&writer.out, "#!/bin/sh\n#SBATCH --output=/dev/null\n");
	if (chance_since(&writer, 2411, 6)) {
		maybe(&writer, site->needs_account ? 85 : 0, "--account=", "team");
		maybe(&writer, 100,
		      "--qos=", "high,long high,long normal,high long,normal normal,low");
		writer.varies = true;
	} else if (maybe(&writer, 22, "--account=",
			 "side side side side side side side side side team team team other "
			 "taem")) {
		maybe(&writer, 30, "--qos=", "normal normal low high");
	} else {
		maybe(&writer, site->needs_account ? 85 : 0, "--account=", "team");
		maybe(&writer, 40, "--qos=",
		      "high high high high high long long long long long normal normal low hihg");
	}
	maybe(&writer, 90, "--time=",
	      "5 5 10 10 15 20 30 30 45 1:00:00 1:00:00 61 90 2:00:00 2:00:00 4:00:00 8:00:00 "
	      "12:00:00 1-0 1-00:01 2-0 5-0 0");
	add_part(&writer);
	if (chance(&writer, 2)) {
		writer.varies = true; /* Slurm may bill a part by its request */
		add(&writer, "hetjob");
		add_part(&writer);
	} else {
		maybe(&writer, 7, "--array=", "1-2 0-3 1-6%2 1,3,5 0-8:2 48-52");
	}
	/* A fault of the text. With blocks, the oracle's dry run of no nodes crashes 24.11. */
	maybe(&writer, 3, "",
	      text("--tiem=5 --time=2h --nodes=%s -mem=1G \u2013\u2013requeue --mail-type=EDN "
		   "stray",
		   site->has_blocks && site->release < 2605 ? "x" : "0"));
	buf_add(&writer.out, "\ntrue\n");
	return (struct made_up_job){buf_finish(&writer.out, &test_arena), !writer.varies};
}
