#include "adapter/slurm/sbatch/request.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

static const struct sbatch_option *stands_for(enum tres_kind kind, const struct sbatch_gres *tres)
{
	if (kind == TRES_GRES) {
		return OPTION(text_equal(tres->name, RESOURCE_GPU) ? OPT_GPUS_PER_TASK : OPT_GRES);
	}
	return OPTION(kind == TRES_CPU ? OPT_CPUS_PER_TASK : OPT_LICENSES);
}

static const char *joined(struct words items, struct arena *arena)
{
	return items.count ? words_join(arena, items, ",") : NULL;
}

struct tres_per_task tres_per_task_read(const char *list, struct arena *arena)
{
	struct words items = words_split(arena, list, ",");
	struct words gpus = {0}, other_gres = {0}, licenses = {0};
	const char *cpus = NULL;

	for (size_t i = 0; i < items.count; i++) {
		struct sbatch_gres tres;
		enum tres_kind kind;

		if (!sbatch_tres(items.items[i], &kind, &tres, arena) || !tres.count) {
			continue;
		}
		const char *amount = arena_printf(arena, "%s%s%" PRId64, text_or(tres.type, ""),
						  tres.type ? ":" : "", tres.count);

		if (kind == TRES_CPU) {
			cpus = text_or(cpus, amount); /* the first counts */
		} else if (stands_for(kind, &tres) == OPTION(OPT_GPUS_PER_TASK)) {
			words_add(&gpus, arena, amount);
		} else {
			words_printf(kind == TRES_GRES ? &other_gres : &licenses, arena, "%s:%s",
				     tres.name, amount);
		}
	}
	return (struct tres_per_task){cpus, joined(gpus, arena), joined(other_gres, arena),
				      joined(licenses, arena)};
}

/* 23.02 takes only the form with colons, as in "gres:gpu:2". */
static void add_items(struct words *items, const struct sbatch_option *option, const char *value,
		      bool colons, struct arena *arena)
{
	struct words amounts = words_split(arena, value, ",");
	const char *gpu = colons ? "gres:gpu" : "gres/gpu";
	const char *name = option == OPTION(OPT_CPUS_PER_TASK) ? "cpu" : gpu;

	for (size_t i = 0; i < amounts.count; i++) {
		struct sbatch_gres gres;

		sbatch_gres(amounts.items[i], name, &gres, arena);
		words_printf(items, arena, "%s%s%s%c%" PRId64, name, gres.type ? ":" : "",
			     text_or(gres.type, ""), colons ? ':' : '=', gres.count);
	}
}

const char *tres_per_task_with(const char *list, const struct sbatch_option *option,
			       const char *value, struct arena *arena)
{
	struct words items = words_split(arena, list, ","), kept = {0};
	bool colons = list && !strpbrk(list, "=/");

	for (size_t i = 0; i < items.count; i++) {
		struct sbatch_gres tres;
		enum tres_kind kind;

		if (sbatch_tres(items.items[i], &kind, &tres, arena) &&
		    stands_for(kind, &tres) == option) {
			add_items(&kept, option, value, colons, arena);
			value = NULL;
		} else {
			words_add(&kept, arena, items.items[i]);
		}
	}
	add_items(&kept, option, value, colons, arena);
	return joined(kept, arena);
}
